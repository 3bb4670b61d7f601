/* The last cycle as the one line of a Nagios plugin. */
#include "status.h"

#include "base/text.h"

#include <inttypes.h>

/* NRPE passes on 1,024 bytes, and the performance data has to fit too. */
#define TEXT_LIMIT 700

void nagios_write_state(enum health health, const char *text, struct arena *arena, FILE *file)
{
    fprintf(file, "ELBOWROOM %s - ", health_words[health]);
    for (const char *at = abridged(arena, readable(arena, text), TEXT_LIMIT); *at != '\0'; at++)
        fputc(*at == '|' ? '/' : *at, file); /* a bar would begin the data */
}

static const char *summary(const struct last_cycle *last)
{
    const struct report *report = &last->report;
    struct text text = {.arena = report->arena};
    for (size_t i = 0; i < last->faults.count; i++) {
        const struct concern *concern = &last->faults.items[i];
        text_printf(&text, "%s%s: %s", text.length > 0 ? ". " : "", concern->topic->term.phrase,
                    concern->text);
    }
    if (text.length == 0)
        text_printf(&text, "last cycle %s ago, %s, %s waiting",
                    length_text(report, last->now - report->latest.time),
                    counted(report, report->ours[RESULT_UNDER_WAY].count, "clearing"),
                    counted(report, report->all_wide.at_end, "wide job"));
    if (last->health == HEALTH_OK && report->bookings.count > 0)
        text_printf(&text, ", %s", counted(report, (int64_t)report->bookings.count, "booking"));
    text_printf(&text, "%s%s", report->latest.dry_run ? " (dry run)" : "",
                report->latest.paused ? " (paused)" : "");
    return text_string(&text);
}

static void write_count(const char *name, int64_t count, FILE *file)
{
    fprintf(file, " %s=%" PRId64 ";;;0", name, count);
}

void status_write_nagios(const struct last_cycle *last, FILE *file)
{
    const struct report *report = &last->report;
    nagios_write_state(last->health, summary(last), report->arena, file);
    fputs(" |", file);
    if (report->latest.time != 0) {
        fprintf(file, " age=%" PRId64 "s;;%" PRId64 ";0", last->now - report->latest.time,
                last->lease);
        write_count("clearings", report->ours[RESULT_UNDER_WAY].count, file);
        write_count("clearing_idle_cores", (int64_t)report->core_seconds[USE_CLEARING], file);
        write_count("waiting_jobs", report->all_wide.at_end, file);
        write_count("limited_jobs", (int64_t)report->all_wide.job_seconds[VERDICT_LIMITED], file);
        write_count("failed_actions", report->failed_actions, file);
        write_count("old_conf_machines", report->latest.totals.old_conf_machines, file);
        write_count("booked_idle_cores", (int64_t)report->core_seconds[USE_BOOKED], file);
    }
    write_count("needs_a_hand", (int64_t)last->faults.count, file);
    fputc('\n', file);
}
