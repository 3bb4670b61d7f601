/* Prints a row for each run, as a table or as CSV. */
#include "study.h"

#include "base/text.h"
#include "base/units.h"
#include "stream/table.h"

#include <inttypes.h>

#define PAGE_WIDTH 80

enum type { CORE_HOURS, WAIT, COUNT };

static const struct column {
    const char *name;
    const char *heading; /* NULL for CSV only */
    enum type type;
    size_t offset;
} columns[] = {
    {"clearing_idle_core_hours", ">waste", CORE_HOURS,
     offsetof(struct result, clearing_idle_core_hours)},
    {"idle_core_hours", ">all idle", CORE_HOURS, offsetof(struct result, idle_core_hours)},
    {"mean_wait_seconds", ">mean wait", WAIT, offsetof(struct result, mean_wait)},
    {"p95_wait_seconds", ">95% wait", WAIT, offsetof(struct result, p95_wait)},
    {"wide_jobs", NULL, COUNT, offsetof(struct result, wide_jobs)},
    {"never_started", ">unstarted", COUNT, offsetof(struct result, never_started)},
    {"jobs_killed", ">killed", COUNT, offsetof(struct result, killed)},
    {"clearings", NULL, COUNT, offsetof(struct result, clearings)},
    {"rooms_due", NULL, COUNT, offsetof(struct result, rooms_due)},
    {"rooms_in_time", NULL, COUNT, offsetof(struct result, rooms_in_time)},
    {"p10_percent_of_due", NULL, COUNT, offsetof(struct result, due_p10)},
    {"p90_percent_of_due", NULL, COUNT, offsetof(struct result, due_p90)},
};

static void add_cell(struct table *table, const struct column *column, const struct result *result,
                     bool csv)
{
    const void *value = (const char *)result + column->offset;
    if (column->type == CORE_HOURS)
        table_printf(table, "%.*f", csv ? 2 : 0, *(const double *)value);
    else if (column->type == WAIT && result->wide_jobs == 0)
        table_text(table, csv ? "" : "-");
    else if (column->type == WAIT && !csv)
        table_text(table, format_duration(table->arena, *(const int64_t *)value));
    else
        table_number(table, *(const int64_t *)value);
}

static void print_title(const struct study *study, int64_t wide_jobs, struct arena *arena)
{
    const struct workload *workload = &study->workload;
    const double days = (double)workload->length / DAY;
    const char *title = arena_printf(
        arena,
        "Simulation of %s: %g day%s, %zu machine%s, %" PRId64 " cores, %" PRId64 " wide job%s",
        printable(arena, workload->name), days, days == 1 ? "" : "s", workload->machine_count,
        plural((long long)workload->machine_count), workload_cpus(workload), wide_jobs,
        plural(wide_jobs));
    print_wrapped(stdout, title, 0, PAGE_WIDTH);
    putchar('\n');
}

int print_figures(const struct study *study, const struct table *table, int64_t wide_jobs,
                  const char *legend, const struct invocation *call, struct error *error)
{
    if (arena_check(call->arena, error) < 0)
        return -1;
    if (same_text(call->format, "csv")) {
        table_print_csv(table, stdout);
        return arena_check(call->arena, error);
    }
    print_title(study, wide_jobs, call->arena);
    table_print(table, stdout);
    printf("\n%s\n", legend);
    return arena_check(call->arena, error);
}

int results_print(const struct study *study, const struct result *results,
                  const struct invocation *call, struct error *error)
{
    const bool csv = same_text(call->format, "csv");
    const char *headings[2 + SWEEP_LIMIT + COUNT_OF(columns) + 1] = {0};
    size_t count = 0;
    if (csv)
        headings[count++] = "simulation";
    headings[count++] = "policy";
    for (size_t i = 0; i < study->sweep_count; i++)
        headings[count++] = study->sweeps[i].name;
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        if (csv || columns[i].heading != NULL)
            headings[count++] = csv ? columns[i].name : columns[i].heading;
    }
    struct table table = {.arena = call->arena, .headings = headings};
    for (size_t row = 0; row < study->policy_count * study->point_count; row++) {
        if (csv)
            table_text(&table, study->workload.name);
        table_text(&table, study->policies[row / study->point_count].name);
        for (size_t i = 0; i < study->sweep_count; i++)
            table_text(&table, study_value(study, row % study->point_count, i));
        for (size_t i = 0; i < COUNT_OF(columns); i++) {
            if (csv || columns[i].heading != NULL)
                add_cell(&table, &columns[i], &results[row], csv);
        }
    }
    return print_figures(
        study, &table, results[0].wide_jobs,
        "Waste is idle core-hours on machines being cleared; all idle is those of the\n"
        "whole pool. Waits are of wide jobs, the unstarted ones' counted up to the end.",
        call, error);
}
