#include "report/words.h"

#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

const struct term use_terms[USES] = {
    [USE_WIDE] = {"wide", "running wide jobs"},
    [USE_SMALL] = {"small", "running small jobs"},
    [USE_BACKFILL] = {"backfill", "backfilled by evictable jobs"},
    [USE_CLEARING] = {"clearing", "idle while clearing"},
    [USE_DRAINED] = {"drained", "drained by an administrator"},
    [USE_BOOKED] = {"booked", "idle for bookings"},
    [USE_CLOSED] = {"closed", "on machines that take no job"},
    [USE_LIMITED] = {"limited", "idle for a quota or limit"},
    [USE_STRANDED] = {"stranded", "stranded for lack of memory"},
    [USE_CLAIMED] = {"claimed", "claimed, but more than the job asked for"},
    [USE_UNWANTED] = {"unwanted", "free, no waiting job can use them"},
    [USE_UNSEEN] = {"unseen", "free, while a schedd did not answer"},
    [USE_UNMATCHED] = {"unmatched", "free, awaiting a match"},
};

const struct term result_terms[RESULTS] = {
    [ENDING_NONE] = {"", ""},
    [ENDING_TAKEN] = {"taken", "taken by a wide job"},
    [ENDING_UNNEEDED] = {"unneeded", "no longer needed"},
    [ENDING_TIMED_OUT] = {"timed-out", "timed out"},
    [ENDING_UNUSED] = {"unused", "room left unused"},
    [ENDING_FAILED] = {"failed", "failed"},
    [RESULT_ENDED] = {"ended", "ended"},
    [RESULT_UNDER_WAY] = {"under-way", "still under way"},
    [RESULT_LOST] = {"lost", "end not seen"},
};

const char *decimal_text(double value, int places, char text[DECIMAL_SIZE])
{
    int length = snprintf(text, DECIMAL_SIZE, "%.*f", places, value);
    while (text[length - 1] == '0')
        length--;
    text[length - (text[length - 1] == '.')] = '\0';
    return text;
}

const char *count_text(const struct report *report, int64_t count)
{
    const char *digits = arena_printf(report->arena, "%" PRId64, count);
    struct text text = {.arena = report->arena};
    for (size_t left = strlen(digits); left > 0; left--) {
        text_add_bytes(&text, digits++, 1);
        if (left > 1 && left % 3 == 1)
            text_add(&text, ",");
    }
    return text_string(&text);
}

const char *counted(const struct report *report, int64_t count, const char *noun)
{
    return arena_printf(report->arena, "%s %s%s", count_text(report, count), noun, plural(count));
}

const char *amount_text(const struct report *report, double amount)
{
    if (amount == 0 || amount >= 99.95)
        return count_text(report, llround(MIN(amount, (double)NEVER)));
    if (amount < 0.005)
        return "<0.01";
    return arena_printf(report->arena, "%.*f", amount < 0.995 ? 2 : 1, amount);
}

const char *hours_text(const struct report *report, double seconds)
{
    return isnan(seconds) ? "" : amount_text(report, seconds / HOUR);
}

double pool_share(const struct report *report, double core_seconds)
{
    return report->pool_core_seconds > 0 ? MIN(1, core_seconds / report->pool_core_seconds) : 0;
}

const char *percent_text(const struct report *report, double share)
{
    return arena_printf(report->arena, "%s%%", amount_text(report, 100 * share));
}

const char *length_text(const struct report *report, int64_t seconds)
{
    if (seconds < 0)
        return "";
    if (seconds >= 10 * MINUTE)
        seconds = (seconds + MINUTE / 2) / MINUTE * MINUTE;
    return format_duration(report->arena, seconds);
}

const char *clock_text(const struct report *report, int64_t time)
{
    return range_clock(report->arena, &report->range, time);
}

const char *between_text(const struct report *report, int64_t first, int64_t last)
{
    const char *from = clock_text(report, first), *to = clock_text(report, last);
    if (same_text(from, to))
        return arena_printf(report->arena, "at %s", from);
    return arena_printf(report->arena, "from %s to %s", from, to);
}

const char *group_name(const struct tally *tally)
{
    return is_blank(tally->row.accounting_group) ? "<none>" : tally->row.accounting_group;
}

const char *submitter_text(const struct report *report, const struct entry *row)
{
    if (is_blank(row->accounting_group))
        return row->owner;
    const char *user = strrchr(row->accounting_group, '.');
    if (is_blank(row->owner) || (user != NULL && same_text(user + 1, row->owner)))
        return row->accounting_group;
    return arena_printf(report->arena, "%s as %s", row->owner, row->accounting_group);
}

const char *demand_text(const struct report *report, const struct entry *row)
{
    const char *shape = shape_text(report->arena, row->shape);
    return is_blank(row->owner)
               ? shape
               : arena_printf(report->arena, "%s (%s)", submitter_text(report, row), shape);
}

const char *purpose_text(const struct report *report, const struct entry *row)
{
    if (row->ours)
        return row->shape.cpus > 0 ? demand_text(report, row) : "any wide job";
    if (is_site_defrag(row))
        return "the site's condor_defrag";
    if (is_blank(row->reason))
        return "someone else";
    return arena_printf(report->arena, "someone else (%s)", row->reason);
}
