/* The machines to simulate: from a spec, or from saved ads. */
#include "workload.h"

#include "ads/ads.h"
#include "base/lines.h"
#include "base/units.h"
#include "model/startd.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_MB_PER_CORE 4096
#define POOL_CORE_LIMIT 4000000
#define SPEC_FORM "COUNTxCORES[:MEMORY[:GPUS]], such as 100x32,8x128:512G"

bool is_machine_spec(const char *source)
{
    const char *first = source + strspn(source, " ");
    return *first == '\0' || (isdigit((unsigned char)*first) && strchr(source, '/') == NULL &&
                              access(source, F_OK) < 0);
}

static int add_machines(struct workload *workload, int64_t count, struct shape size,
                        struct error *error)
{
    if (size.cpus > CORE_LIMIT)
        return fail(error, "a machine has more cores than the limit of %d", CORE_LIMIT);
    if (workload->machine_count + (size_t)count > MACHINE_LIMIT)
        return fail(error, "more machines than the limit of %d", MACHINE_LIMIT);
    size.disk_kb = 0;
    for (; count > 0; count--) {
        struct shape *added =
            ARENA_PUSH(workload->arena, workload->machines, workload->machine_count);
        if (added == NULL)
            return fail_memory(error);
        *added = size;
    }
    return 0;
}

static int parse_memory(const char *text, int64_t *megabytes, struct error *error)
{
    static const char units[] = "MGT";
    const size_t digits = strspn(text, "0123456789.");
    char *end = NULL;
    const double amount = strtod(text, &end);
    const char *unit = text + digits + strspn(text + digits, " ");
    const char *letter = *unit == '\0' ? NULL : strchr(units, toupper((unsigned char)*unit));
    if (digits == 0 || end != text + digits || amount > 1e9 || letter == NULL ||
        (unit[1] != '\0' && strcasecmp(unit + 1, "B") != 0 && strcasecmp(unit + 1, "iB") != 0))
        return fail(error, "\"%.40s\" is not an amount of memory; write it like 4096M or 64G",
                    text);
    *megabytes = llround(amount * pow(1024, (double)(letter - units)));
    return 0;
}

static int add_part(struct workload *workload, char *part, struct error *error)
{
    char *count_text = strsep(&part, "xX");
    char *cpus = strsep(&part, ":");
    char *memory = strsep(&part, ":");
    int64_t count = 0;
    struct shape size = {0};
    if (cpus == NULL)
        return fail(error, "\"%.40s\" is not " SPEC_FORM, count_text);
    if (parse_integer(trim(count_text), 1, MACHINE_LIMIT, &count, error) < 0)
        return fail_in(error, "number of machines");
    if (parse_integer(trim(cpus), 1, CORE_LIMIT, &size.cpus, error) < 0)
        return fail_in(error, "cores");
    size.memory_mb = size.cpus * DEFAULT_MB_PER_CORE;
    if (memory != NULL && parse_memory(trim(memory), &size.memory_mb, error) < 0)
        return -1;
    if (part != NULL && parse_integer(trim(part), 0, CORE_LIMIT, &size.gpus, error) < 0)
        return fail_in(error, "GPUs");
    return add_machines(workload, count, size, error);
}

static int add_spec(struct workload *workload, const char *spec, struct error *error)
{
    const size_t size = strlen(spec) + 1;
    char *rest = arena_alloc(workload->arena, size, 1);
    if (rest == NULL)
        return fail_memory(error);
    memcpy(rest, spec, size);
    for (char *part = NULL; (part = strsep(&rest, ",")) != NULL;) {
        if (add_part(workload, part, error) < 0)
            return -1;
    }
    return 0;
}

static int add_saved(struct workload *workload, const char *path, const struct settings *settings,
                     struct error *error)
{
    struct pool pool = {0};
    if (ads_read_machines(path, settings, &pool, workload->arena, error) < 0)
        return -1;
    for (size_t i = 0; i < pool.machine_count; i++) {
        const struct machine *machine = &pool.machines[i];
        if (!slot_can_be_cleared(machine) || machine->total.cpus < 1)
            workload->other_slots++;
        else if (add_machines(workload, 1, machine->total, error) < 0)
            return fail_in(error, "%s", path);
    }
    if (workload->machine_count == 0)
        return fail(error, "%s: no startd with a partitionable slot", path);
    return 0;
}

int machines_load(struct workload *workload, const char *source, const struct settings *settings,
                  struct error *error)
{
    if ((is_machine_spec(source) ? add_spec(workload, source, error)
                                 : add_saved(workload, source, settings, error)) < 0)
        return -1;
    if (workload_cpus(workload) > POOL_CORE_LIMIT)
        return fail(error, "more cores in all than the limit of %d", POOL_CORE_LIMIT);
    return 0;
}
