/* The report's tables as CSV. Rows are written as they come, so that none is ever cut short. */
#include "formats.h"

#include "base/text.h"
#include "base/units.h"
#include "csv/writer.h"
#include "report/concerns.h"

#include <math.h>
#include <strings.h>

struct rows {
    FILE *file;
    const char *header; /* until it is written */
    struct arena arena; /* of one row */
    const char **cells;
    size_t count;
    bool failed;
};

static void put_text(struct rows *rows, const char *text)
{
    const char **cell = ARENA_PUSH(&rows->arena, rows->cells, rows->count);
    if (cell != NULL)
        *cell = text;
}

/* A negative number is not known, nor is NAN. */
static void put_real(struct rows *rows, double value)
{
    char text[DECIMAL_SIZE];
    put_text(rows, isnan(value) || value < 0
                       ? ""
                       : arena_strdup(&rows->arena, decimal_text(value, 4, text)));
}

static void put_number(struct rows *rows, int64_t value)
{
    put_real(rows, (double)value);
}

static void put_time(struct rows *rows, int64_t time)
{
    put_number(rows, time == 0 ? -1 : time);
}

static void put_owner_and_shape(struct rows *rows, const struct entry *row)
{
    const bool known = row->shape.cpus > 0;
    put_text(rows, row->owner);
    put_number(rows, known ? row->shape.cpus : -1);
    put_number(rows, known ? row->shape.memory_mb : -1);
    put_number(rows, known ? row->shape.gpus : -1);
}

static void put_custom(struct rows *rows, struct shape shape)
{
    char text[CUSTOM_TEXT_SIZE];
    put_text(rows, arena_strdup(&rows->arena, custom_format(shape.of, text)));
}

static void write_header(struct rows *rows)
{
    if (rows->header != NULL)
        fprintf(rows->file, "%s\n", rows->header);
    rows->header = NULL;
}

static void end_row(struct rows *rows)
{
    write_header(rows);
    if (!rows->failed && !rows->arena.failed)
        csv_write_row(rows->file, rows->cells, rows->count, &rows->arena);
    rows->failed |= rows->arena.failed;
    arena_reset(&rows->arena);
    rows->cells = NULL;
    rows->count = 0;
}

static void write_summary(struct rows *rows, const struct report *report)
{
    summary_write(report, rows->file);
}

static void write_attention(struct rows *rows, const struct report *report)
{
    const struct concerns concerns = concerns_find(report);
    for (size_t i = 0; i < concerns.count; i++) {
        const struct concern *concern = &concerns.items[i];
        put_text(rows, concern->topic->term.word);
        put_text(rows, concern->name);
        put_time(rows, concern->when.begin);
        put_time(rows, concern->when.end);
        put_text(rows, concern->text);
        end_row(rows);
    }
}

static void write_clearing(void *context, const struct reported_clearing *clearing)
{
    struct rows *rows = context;
    const struct entry *row = &clearing->row;
    put_text(rows, row->machine);
    put_text(rows, row->ours ? "yes" : "no");
    put_text(rows, method_words[row->method]);
    put_text(rows, row->demand);
    put_owner_and_shape(rows, row);
    put_time(rows, row->since);
    put_time(rows, row->ended);
    put_number(rows, clearing->until - row->since);
    put_real(rows, clearing->idle_core_seconds / HOUR);
    put_number(rows, expected_room_seconds(clearing));
    put_number(rows, actual_room_seconds(clearing));
    put_text(rows, result_terms[clearing->result].word);
    put_text(rows, row->reason);
    put_text(rows, row->code);
    put_text(rows, row->accounting_group);
    put_custom(rows, row->shape);
    end_row(rows);
}

static void put_jobs(struct rows *rows, const struct tally *tally)
{
    put_number(rows, tally->count);
    put_number(rows, tally_mean_wait(tally));
    put_number(rows, tally->waits > 0 ? tally->wait_max : -1);
    put_number(rows, tally->peak);
    put_number(rows, tally->at_end);
    put_real(rows, tally->seconds / HOUR);
    put_real(rows, tally_room_seconds(tally) / HOUR);
    put_real(rows, tally->job_seconds[VERDICT_LIMITED] / HOUR);
}

#define JOB_COLUMNS                                                                                \
    "started,wait_mean_seconds,wait_max_seconds,waiting_peak,waiting,waiting_job_hours,"           \
    "room_job_hours,limited_job_hours"

static void write_wide(struct rows *rows, const struct report *report)
{
    for (size_t i = 0; i < report->wide.count; i++) {
        const struct tally *tally = &report->wide.items[i];
        put_owner_and_shape(rows, &tally->row);
        put_jobs(rows, tally);
        put_text(rows, tally->row.accounting_group);
        put_custom(rows, tally->row.shape);
        end_row(rows);
    }
}

static void write_groups(struct rows *rows, const struct report *report)
{
    for (size_t i = 0; i < report->groups.count; i++) {
        const struct tally *group = &report->groups.items[i];
        put_text(rows, group->row.accounting_group);
        put_jobs(rows, group);
        put_number(rows, group->clearings);
        put_real(rows, group->idle_core_seconds / HOUR);
        put_real(rows, group_core_seconds(report, group) / HOUR);
        put_real(rows, group_below_quota_seconds(report, group) / HOUR);
        end_row(rows);
    }
}

static void put_interval(struct rows *rows, struct interval interval)
{
    put_time(rows, interval.begin);
    put_time(rows, interval.end);
    put_number(rows, interval.end - interval.begin);
}

static void write_defrag(struct rows *rows, const struct report *report)
{
    for (size_t i = 0; i < report->defrag_run_count; i++) {
        const struct defrag_run *run = &report->defrag_runs[i];
        put_interval(rows, run->when);
        put_text(rows, run->dry_run ? "yes" : "no");
        put_text(rows, run->why_on);
        put_text(rows, run->why_off);
        end_row(rows);
    }
}

static void write_actions(struct rows *rows, const struct report *report)
{
    for (size_t i = 0; i < report->actions.count; i++) {
        const struct tally *tally = &report->actions.items[i];
        put_text(rows, verb_words[tally->row.verb]);
        put_text(rows, tally->row.machine);
        put_text(rows, outcome_words[tally->row.outcome]);
        put_number(rows, tally->count);
        put_time(rows, tally->first);
        put_time(rows, tally->last);
        put_text(rows, tally->row.detail);
        put_text(rows, tally->row.booking);
        end_row(rows);
    }
}

static void write_bookings(struct rows *rows, const struct report *report)
{
    for (size_t i = 0; i < report->bookings.count; i++) {
        const struct tally *tally = &report->bookings.items[i];
        put_text(rows, tally->row.booking);
        put_text(rows, tally->row.code);
        put_number(rows, tally->row.wanted_count);
        put_number(rows, tally->row.ready_count);
        put_number(rows, tally->row.done_count);
        put_time(rows, tally->first);
        put_time(rows, tally->last);
        put_real(rows, tally->idle_core_seconds / HOUR);
        end_row(rows);
    }
}

static void write_gaps(struct rows *rows, const struct report *report)
{
    for (size_t i = 0; i < report->gap_count; i++) {
        put_interval(rows, report->gaps[i]);
        end_row(rows);
    }
}

static const struct csv_table {
    const char *name;
    const char *header;
    void (*write)(struct rows *rows, const struct report *report); /* NULL: write_clearing */
} tables[] = {
    {"summary", "metric,value", write_summary},
    {"attention", "topic,name,first,last,message", write_attention},
    {"clearings",
     "machine,ours,method,demand,owner,cpus,memory_mb,gpus,since,ended,seconds,idle_core_hours,"
     "expected_seconds,actual_seconds,ending,reason,code,accounting_group,custom",
     NULL},
    {"wide", "owner,cpus,memory_mb,gpus," JOB_COLUMNS ",accounting_group,custom", write_wide},
    {"groups",
     "accounting_group," JOB_COLUMNS ",clearings,idle_core_hours,wide_core_hours,below_quota_hours",
     write_groups},
    {"defrag", "begin,end,seconds,dry_run,why_on,why_off", write_defrag},
    {"actions", "action,machine,outcome,count,first,last,detail,booking", write_actions},
    {"gaps", "begin,end,seconds", write_gaps},
    {"bookings", "booking,code,wanted,ready,done,first,last,idle_core_hours", write_bookings},
};

const struct csv_table *csv_table_find(const char *name, struct arena *arena, struct error *error)
{
    struct text names = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (name == NULL || strcasecmp(name, tables[i].name) == 0)
            return &tables[i];
        text_printf(&names, "%s%s", i > 0 ? ", " : "", tables[i].name);
    }
    error_set(error, "--table: \"%.60s\" is not one of %s", name, text_string(&names));
    return NULL;
}

int csv_report(struct report *report, const struct csv_table *table, int64_t now, FILE *file,
               struct error *error)
{
    struct rows rows = {.file = file,
                        .header = report->earlier != NULL ? "metric,value,earlier" : table->header};
    report->each_clearing = table->write == NULL ? write_clearing : NULL;
    report->context = &rows;
    const int status = report_gather(report, now, error);
    report->context = NULL;
    if (status == 0)
        write_header(&rows);
    if (status == 0 && table->write != NULL)
        table->write(&rows, report);
    arena_free(&rows.arena);
    return rows.failed ? fail_memory(error) : status;
}
