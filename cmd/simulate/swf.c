/* Reads a trace in the Standard Workload Format of the Parallel Workloads Archive. */
#include "workload.h"

#include "base/lines.h"
#include "base/units.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FIELD_COUNT 18
#define MEGABYTE (1024.0 * 1024.0)
#define FIELD_MAX 1e15 /* room for memory in bytes */

/* The fields that are used, numbered from 1 as the format does. -1 means "not known". */
enum {
    SUBMIT_TIME = 2,
    RUN_TIME = 4,
    ALLOCATED_CPUS = 5,
    REQUESTED_CPUS = 8,
    REQUESTED_TIME = 9,
    REQUESTED_MEMORY = 10,
    STATUS = 11,
    USER = 12
};

static const char *const field_names[FIELD_COUNT + 1] = {
    [1] = "job number",
    [SUBMIT_TIME] = "submit time",
    [RUN_TIME] = "run time",
    [ALLOCATED_CPUS] = "allocated processors",
    [REQUESTED_CPUS] = "requested processors",
    [REQUESTED_TIME] = "requested time",
    [REQUESTED_MEMORY] = "requested memory",
    [STATUS] = "status",
};

int swf_memory_parse(const char *text, enum swf_memory *memory, struct error *error)
{
    static const char *const words[] = {"kb-per-core", "bytes-per-job", "ignore"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        *memory = (enum swf_memory)i;
        if (strcasecmp(text, words[i]) == 0)
            return 0;
    }
    return fail(error, "\"%.60s\" is not kb-per-core, bytes-per-job or ignore", text);
}

static int parse_field(const char *text, size_t field, double *value, struct error *error)
{
    char *end = NULL;
    *value = strtod(text, &end);
    const double most = field == REQUESTED_MEMORY ? FIELD_MAX : (double)QUANTITY_MAX;
    if (*end != '\0' || text[strspn(text, "0123456789.eE+-")] != '\0')
        return fail(error, "field %zu (%s): \"%.40s\" is not a number%s", field, field_names[field],
                    text, field == 1 ? "; a heading or comment must start with ;" : "");
    if (fabs(*value) > most)
        return fail(error, "field %zu (%s): %.40s is out of range", field, field_names[field],
                    text);
    return 0;
}

/* Fills in the numbers that are used, and the user. Fields past the standard ones are ignored. */
static int split_record(char *line, double fields[FIELD_COUNT + 1], const char **user,
                        struct error *error)
{
    const bool delimited =
        line[strcspn(line, " \t,;")] == ',' || line[strcspn(line, " \t;")] == ';';
    size_t count = 0;
    char *rest = NULL;
    if (delimited)
        return fail(error, "commas or semicolons between fields; SWF has spaces or tabs");
    for (const char *word = strtok_r(line, " \t", &rest); word != NULL && count < FIELD_COUNT;
         word = strtok_r(NULL, " \t", &rest)) {
        count++;
        if (count == USER)
            *user = word;
        if (field_names[count] != NULL && parse_field(word, count, &fields[count], error) < 0)
            return -1;
    }
    if (count < FIELD_COUNT)
        return fail(error, "only %zu of the %d fields of an SWF record", count, FIELD_COUNT);
    if (fields[SUBMIT_TIME] < 0)
        return fail(error, "field %d (%s) is negative", SUBMIT_TIME, field_names[SUBMIT_TIME]);
    return 0;
}

static int64_t memory_mb(double field, double cpus, enum swf_memory memory)
{
    if (field <= 0 || memory == SWF_IGNORED)
        return 0;
    const double bytes = memory == SWF_KB_PER_CORE ? field * 1024 * cpus : field;
    return llround(fmin(ceil(bytes / MEGABYTE), (double)QUANTITY_MAX));
}

static int add_record(struct workload *workload, char *line, enum swf_memory memory,
                      struct error *error)
{
    double fields[FIELD_COUNT + 1] = {0};
    const char *user = "";
    if (split_record(line, fields, &user, error) < 0)
        return -1;
    /* These are parts of a checkpointed job, which has a record of its own as a whole. */
    if (fields[STATUS] >= 2 && fields[STATUS] <= 4)
        return 0;
    const double cpus =
        ceil(fields[REQUESTED_CPUS] > 0 ? fields[REQUESTED_CPUS] : fields[ALLOCATED_CPUS]);
    if (cpus < 1 || fields[RUN_TIME] <= 0) {
        workload->never_ran++;
        return 0;
    }
    char owner[64];
    snprintf(owner, sizeof owner, "user%s", user);
    const struct group group = {
        .owner = owner,
        .shape = {.cpus = llround(cpus),
                  .memory_mb = memory_mb(fields[REQUESTED_MEMORY], cpus, memory)},
        .limit = llround(fmax(fields[REQUESTED_TIME], 0))};
    workload_add(workload, group, llround(fields[SUBMIT_TIME]), llround(ceil(fields[RUN_TIME])));
    return 0;
}

static int read_records(struct workload *workload, struct lines *lines, enum swf_memory memory,
                        struct error *error)
{
    int got = 0;
    while (!workload_is_overfull(workload) && (got = lines_next(lines, error)) > 0) {
        char *line = trim(lines->line);
        if (strchr(line, '\r') != NULL)
            return fail_at(lines, error, "lines end in CR alone; save the file with LF or CRLF");
        if (*line == '\0' || *line == ';' || *line == '#')
            continue;
        if (add_record(workload, line, memory, error) < 0)
            return fail_in(error, "%s:%ld", lines->name, lines->number);
    }
    return got < 0 ? -1 : 0;
}

/* Some logs give field 10 in other units; read as the standard's, it rules most jobs out. */
static bool memory_looks_wrong(const struct workload *workload)
{
    size_t ruled_out = 0;
    for (size_t i = 0; i < workload->job_count; i++) {
        const struct shape shape = workload->groups[workload->jobs[i].group].shape;
        ruled_out += !workload_fits(workload, shape) &&
                     workload_fits(workload, (struct shape){.cpus = shape.cpus});
    }
    return ruled_out > workload->job_count / 2;
}

int swf_load(struct workload *workload, const char *path, enum swf_memory memory,
             struct error *error)
{
    struct lines lines;
    int result = lines_open(&lines, path, error);
    if (result == 0)
        result = read_records(workload, &lines, memory, error);
    if (result == 0 && memory == SWF_KB_PER_CORE && memory_looks_wrong(workload))
        result = fail(error,
                      "%s: most jobs ask for more memory than any machine has; if field 10 is not "
                      "KB per processor, give --swf-memory bytes-per-job or ignore",
                      lines.name);
    lines_close(&lines);
    return result;
}
