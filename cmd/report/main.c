#include "formats.h"

#include "base/text.h"
#include "config/program.h"

#include <strings.h>
#include <time.h>

enum {
    FLAG_LEDGER,
    FLAG_DAY,
    FLAG_MONTH,
    FLAG_FROM,
    FLAG_TO,
    FLAG_COMPARE_FROM,
    FLAG_COMPARE_TO,
    FLAG_TABLE,
    FLAGS
};

static const struct flag flags[FLAGS] = {
    [FLAG_LEDGER] = {"ledger", "DIR", "the ledger's directory (default: the ledger setting)",
                     false},
    [FLAG_DAY] = {"day", "DAY", "YYYY-MM-DD, today or yesterday (the default), in local time",
                  false},
    [FLAG_MONTH] = {"month", "YYYY-MM", "a whole month", false},
    [FLAG_FROM] = {"from", "DAY", "the first day of a range", false},
    [FLAG_TO] = {"to", "DAY", "its last day (default: yesterday)", false},
    [FLAG_COMPARE_FROM] = {"compare-from", "DAY",
                           "the first day of an earlier range to set beside it", false},
    [FLAG_COMPARE_TO] = {"compare-to", "DAY",
                         "its last day (default: the day before the report's first)", false},
    [FLAG_TABLE] =
        {"table", "NAME",
         "for csv: summary (the default), attention, clearings, wide, groups, bookings, defrag, "
         "actions or gaps",
         false},
};

static const char *const formats[] = {"text", "csv", "html", "prometheus", NULL};

/* Leaves `date` alone if the flag was not given. */
static int read_date(const struct invocation *call, size_t flag, int64_t now, int64_t *date,
                     struct error *error)
{
    const char *text = flag_value(call, flag);
    if (text != NULL && date_parse(text, now, date, error) < 0)
        return fail_in(error, "--%s", flags[flag].name);
    return 0;
}

static int read_range(const struct invocation *call, int64_t now, struct range *range,
                      struct error *error)
{
    const bool from = flag_value(call, FLAG_FROM) != NULL, to = flag_value(call, FLAG_TO) != NULL;
    const char *month = flag_value(call, FLAG_MONTH);
    if ((flag_value(call, FLAG_DAY) != NULL) + (month != NULL) + (from || to) > 1)
        return fail(error, "give either --day, or --month, or --from and --to");
    if (month != NULL)
        return range_set_month(range, month, error) < 0 ? fail_in(error, "--month") : 0;
    if (to && !from)
        return fail(error, "--to needs --from");
    int64_t last = 0;
    if (date_parse("yesterday", now, &last, error) < 0 ||
        read_date(call, to ? FLAG_TO : FLAG_DAY, now, &last, error) < 0)
        return -1;
    int64_t first = last;
    if (read_date(call, FLAG_FROM, now, &first, error) < 0)
        return -1;
    return range_set(range, first, !to && first > last ? first : last, error);
}

/* Returns 1, or 0 if no comparison is asked for, or -1. */
static int read_earlier_range(const struct invocation *call, int64_t now, const struct range *later,
                              struct range *range, struct error *error)
{
    if (flag_value(call, FLAG_COMPARE_FROM) == NULL)
        return flag_value(call, FLAG_COMPARE_TO) == NULL
                   ? 0
                   : fail(error, "--compare-to needs --compare-from");
    const char *table = flag_value(call, FLAG_TABLE);
    if (same_text(call->format, "prometheus") ||
        (table != NULL && strcasecmp(table, "summary") != 0))
        return fail(error, "--compare-from is for text, html and the CSV table summary");
    int64_t first = 0, last = later->first - 1;
    if (read_date(call, FLAG_COMPARE_FROM, now, &first, error) < 0 ||
        read_date(call, FLAG_COMPARE_TO, now, &last, error) < 0)
        return -1;
    if (first >= later->first || last >= later->first)
        return fail(error, "the range to compare with must end before %s",
                    date_text(call->arena, "%F", later->first));
    if (first > last)
        return fail(error, "--compare-from is later than --compare-to");
    return range_set(range, first, last, error) < 0 ? -1 : 1;
}

/* Some formats have no place for what needs a hand. */
static void warn_unreadable(const struct invocation *call, const struct report *report)
{
    for (size_t i = 0; i < report->unreadable_count; i++)
        program_warn(call, "a day is left out: %s", report->unreadable[i].message);
}

static const struct csv_table *read_table(const struct invocation *call, struct error *error)
{
    const char *name = flag_value(call, FLAG_TABLE);
    if (name == NULL || same_text(call->format, "csv"))
        return csv_table_find(name, call->arena, error);
    error_set(error, "--table needs --format csv");
    return NULL;
}

static int write_report(struct report *report, const char *format, const struct csv_table *table,
                        int64_t now, struct error *error)
{
    if (same_text(format, "csv"))
        return csv_report(report, table, now, stdout, error);
    if (report_gather(report, now, error) < 0)
        return -1;
    if (same_text(format, "text"))
        return text_write(report, stdout, error);
    if (same_text(format, "html"))
        return html_write(report, stdout, error);
    prometheus_write(report, stdout);
    return 0;
}

static enum status run(struct invocation *call, struct error *error)
{
    const char *ledger = flag_value(call, FLAG_LEDGER);
    struct report report = {.arena = call->arena,
                            .directory = ledger != NULL ? ledger : call->settings.ledger};
    const int64_t now = time(NULL);
    tzset();
    const struct csv_table *table = read_table(call, error);
    if (table == NULL || read_range(call, now, &report.range, error) < 0)
        return STATUS_USAGE;
    struct report earlier = {.arena = call->arena, .directory = report.directory};
    const int compare = read_earlier_range(call, now, &report.range, &earlier.range, error);
    if (compare < 0)
        return STATUS_USAGE;
    report.earlier = compare > 0 ? &earlier : NULL;
    if (is_blank(report.directory)) {
        error_set(error, "no ledger is named: give --ledger DIR, or set [apply] ledger");
        return STATUS_USAGE;
    }
    int status = compare > 0 ? report_gather(&earlier, now, error) : 0;
    if (status == 0)
        status = write_report(&report, call->format, table, now, error);
    if (status == 0) {
        warn_unreadable(call, &earlier);
        warn_unreadable(call, &report);
    }
    report_free(&earlier);
    report_free(&report);
    return status < 0 || arena_check(call->arena, error) < 0 ? STATUS_FAILED : STATUS_DONE;
}

int main(int argc, char *argv[])
{
    static const struct program program = {
        .name = "report",
        .summary = "Reports from the ledger what needs a hand, what making room cost, and what it "
                   "bought.\n\n    elbowroom report --day today",
        .flags = flags,
        .flag_count = FLAGS,
        .formats = formats,
        .run = run};
    return program_main(&program, argc, argv);
}
