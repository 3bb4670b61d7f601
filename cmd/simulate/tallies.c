/* Prints what each window of a bookings file cost, under elbowroom and under condor_drain. */
#include "study.h"

#include "base/text.h"
#include "base/units.h"
#include "stream/table.h"

#include <sys/param.h>
#include <time.h>

static const char *const text_headings[] = {"booking", "from",  "by",      ">idle",
                                            ">before", ">took", "in time", NULL};
static const char *const csv_headings[] = {"booking",
                                           "from",
                                           "by",
                                           "idle_core_hours",
                                           "idle_before_core_hours",
                                           "seconds",
                                           "lead_seconds",
                                           "late_seconds",
                                           "in_time",
                                           "wanted",
                                           "done",
                                           "jobs_killed",
                                           NULL};

static void add_seconds(struct table *table, bool known, int64_t seconds)
{
    if (known)
        table_number(table, seconds);
    else
        table_text(table, "");
}

static const char *local_minute(struct arena *arena, int64_t time)
{
    const time_t then = (time_t)time;
    struct tm clock;
    char text[32];
    return localtime_r(&then, &clock) != NULL &&
                   strftime(text, sizeof text, "%m-%d %H:%M", &clock) > 0
               ? arena_strdup(arena, text)
               : "";
}

static void add_text(struct table *table, const struct tally *tally, const char *by)
{
    struct arena *arena = table->arena;
    const int64_t from = tally->window.from;
    table_text(table, from != 0 ? local_minute(arena, from) : "-");
    table_text(table, by);
    table_printf(table, "%.0f", tally->idle_core_hours);
    table_text(table, from != 0 ? arena_printf(arena, "%.0f", tally->idle_before) : "-");
    table_text(table, tally->finished != 0 ? format_duration(arena, tally->finished - tally->began)
                                           : "unfinished");
    if (from == 0 || tally->ready == 0)
        table_text(table, from == 0 ? "-" : "no");
    else if (tally->ready == from)
        table_text(table, "yes");
    else
        table_printf(table, "%s late", format_duration(arena, tally->ready - from));
}

static void add_csv(struct table *table, const struct tally *tally, const char *by)
{
    const int64_t from = tally->window.from;
    add_seconds(table, from != 0, from);
    table_text(table, by);
    table_printf(table, "%.2f", tally->idle_core_hours);
    table_printf(table, "%.2f", tally->idle_before);
    add_seconds(table, tally->finished != 0, tally->finished - tally->began);
    add_seconds(table, from != 0 && tally->began != 0, MAX(from - tally->began, 0));
    add_seconds(table, from != 0 && tally->ready != 0, tally->ready - from);
    table_text(table, from == 0 ? "" : tally->ready == from ? "yes" : "no");
    table_number(table, tally->wanted);
    table_number(table, tally->done);
}

static void warn_of(const struct booking *booking, const struct result *result,
                    const struct invocation *call)
{
    const struct tally *tally = result->tallies;
    const struct tally *end = tally + result->tally_count;
    while (tally < end && !same_text(tally->booking, booking->name))
        tally++;
    if (tally == end)
        program_warn(call, "[%s] has no window in the simulated days; see --start and --days",
                     booking->name);
    else if (tally->wanted == 0)
        program_warn(call, "[%s] picks no machine; the simulated ones have made-up names",
                     booking->name);
    else if (tally->guessed)
        program_warn(call, "[%s] `machines` is undefined on simulated machines, so it picks them",
                     booking->name);
}

int tallies_print(const struct study *study, const struct result *results,
                  const struct invocation *call, struct error *error)
{
    const bool csv = same_text(call->format, "csv");
    const char *headings[1 + SWEEP_LIMIT + COUNT_OF(csv_headings)] = {"simulation"};
    size_t count = csv;
    for (size_t i = 0; i < study->sweep_count; i++)
        headings[count++] = study->sweeps[i].name;
    for (const char *const *at = csv ? csv_headings : text_headings; *at != NULL; at++)
        headings[count++] = *at;
    headings[count] = NULL;
    struct table table = {.arena = call->arena, .headings = headings};
    for (size_t i = 0; i < study->booking_count; i++)
        warn_of(&study->bookings[i], results, call);
    for (size_t point = 0; point < study->point_count; point++) {
        /* The windows do not depend on how they are served. */
        for (size_t row = 0; row < results[point].tally_count * study->policy_count; row++) {
            const size_t policy = row % study->policy_count;
            const struct result *result = &results[policy * study->point_count + point];
            const struct tally *tally = &result->tallies[row / study->policy_count];
            if (csv)
                table_text(&table, study->workload.name);
            for (size_t i = 0; i < study->sweep_count; i++)
                table_text(&table, study_value(study, point, i));
            table_text(&table, tally->booking);
            (csv ? add_csv : add_text)(&table, tally, study->policies[policy].name);
            if (csv)
                table_number(&table, result->killed);
        }
    }
    return print_figures(
        study, &table, results[0].wide_jobs,
        "Idle is the core-hours that the booking kept free, and before is the part of\n"
        "those before its window. It took from the first machine's being taken until all\n"
        "was ready, or in a roll until the last host was back.",
        call, error);
}
