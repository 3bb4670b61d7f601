#include "print.h"

#include "print_listing.h"
#include "words.h"

#include "base/text.h"
#include "base/units.h"
#include "csv/writer.h"

#include <inttypes.h>
#include <sys/param.h>

static const char *const state_words[] = {"missing", "ambiguous", "unknown", "finished",
                                          "idle",    "running",   "held",    "leaving"};

static const char *ahead_text(const struct answer *answer, struct arena *arena)
{
    const int64_t others = answer->ahead - answer->own_ahead;
    if (answer->ahead == 0)
        return answer->verdict == VERDICT_SMALL ? NULL : "no job";
    struct text text = {.arena = arena};
    if (answer->own_ahead > 0)
        text_printf(&text, "%" PRId64 " similar job%s of the same owner%s", answer->own_ahead,
                    plural(answer->own_ahead), others > 0 ? ", and " : "");
    if (others > 0)
        text_printf(&text, "%" PRId64 " other wide job%s", others, plural(others));
    return text_string(&text);
}

static const char *start_text(const struct answer *answer, const struct cycle *cycle,
                              struct arena *arena)
{
    const int64_t now = cycle->time;
    const struct estimate known = answer->expected;
    if (answer->verdict == VERDICT_FITS && known.time <= now)
        return arena_printf(
            arena,
            "in the next negotiation cycle, unless something that elbowroom cannot see stops it%s",
            cycle->saved ? " (saved ads do not show a schedd's START_VANILLA_UNIVERSE)" : "");
    if (known.time == 0 && answer->verdict != VERDICT_BLOCKED &&
        answer->verdict != VERDICT_WAITING_TURN)
        return NULL;
    struct text text = {.arena = arena};
    if (known.time == 0)
        text_add(&text, "not known yet");
    else
        text_printf(&text, "in about %s", wait_text(known.time, now, arena));
    if (plan_is_sooner(answer))
        text_printf(&text, "; in about %s if the planned clearing begins",
                    wait_text(answer->expected_planned.time, now, arena));
    if (start_is_guessed(answer))
        text_add(&text, " (a guess: " NO_HISTORY ")");
    return text_string(&text);
}

static void print_text(const struct answer *answer, const struct cycle *cycle, struct arena *arena)
{
    struct text title = {.arena = arena};
    text_printf(&title, "job %s", answer->job);
    if (!is_blank(answer->owner))
        text_printf(&title, " of %s", answer->owner);
    if (!is_blank(answer->schedd))
        text_printf(&title, " at %s", answer->schedd);
    text_printf(&title, ": %s", state_words[answer->state]);
    if (answer->verdict != VERDICT_NONE)
        text_printf(&title, ", asks for %s", size_text(answer, arena));
    printf("%s\n", printable(arena, text_string(&title)));
    print_line(arena, "verdict", verdict_words[answer->verdict]);
    print_line(arena, "cause", answer->cause.text);
    if (answer->verdict == VERDICT_NONE)
        return;
    const char *quota = answer->quota.group != NULL ? quota_text(answer->quota, arena) : "";
    print_line(arena, "quota", starts_with(answer->cause.text, quota) ? NULL : quota);
    for (const struct room *at = answer->rooms.items;
         at < answer->rooms.items + answer->rooms.count; at++)
        print_line(arena, at->planned ? "planned" : "clearing",
                   arena_printf(arena, "%s: %s", at->machine, at->text));
    print_line(arena, "booked", answer->booked);
    if (answer->no_room.code != NULL)
        print_line(arena, "not done",
                   arena_printf(arena, "no room is made for this job: %s", answer->no_room.text));
    if (answer->verdict != VERDICT_NOWHERE && answer->verdict != VERDICT_UNKNOWN &&
        answer->verdict != VERDICT_LIMITED)
        print_line(arena, "ahead", ahead_text(answer, arena));
    print_line(arena, "start", start_text(answer, cycle, arena));
    print_line(arena, "to try", answer->backfill_advice);
    print_line(arena, "to try", answer->fit_advice);
}

static const char *machines_text(const struct answer *answer, bool planned, struct arena *arena)
{
    struct text names = {.arena = arena};
    for (const struct room *at = answer->rooms.items;
         at < answer->rooms.items + answer->rooms.count; at++) {
        if (at->planned == planned)
            text_printf(&names, "%s%s", names.length > 0 ? " " : "", at->machine);
    }
    return text_string(&names);
}

static const char *number_text(int64_t number, bool known, struct arena *arena)
{
    return known ? arena_printf(arena, "%" PRId64, number) : NULL;
}

static const char *cores_text(double cores, bool known, struct arena *arena)
{
    return known ? arena_printf(arena, "%.10g", cores) : NULL;
}

/* Prints the answer's row; or, if `heading`, the columns' names. */
static void print_csv(const struct answer *answer, const char *asked, bool heading,
                      struct arena *arena)
{
    const bool sized = answer->demand != NULL;
    const struct shape size = sized ? answer->demand->shape : (struct shape){0};
    const struct group_use quota = answer->quota;
    const char *const row[][2] = {
        {"job", answer->job},
        {"schedd", answer->schedd},
        {"owner", answer->owner},
        {"state", state_words[answer->state]},
        {"verdict", verdict_words[answer->verdict]},
        {"code", answer->cause.code},
        {"reason", answer->cause.text},
        {"clearing", machines_text(answer, false, arena)},
        {"planned", machines_text(answer, true, arena)},
        {"refusal_code", answer->no_room.code},
        {"refusal", answer->no_room.text},
        {"ahead", number_text(answer->ahead, answer->verdict != VERDICT_NONE, arena)},
        {"expected", number_text(answer->expected.time, answer->expected.time != 0, arena)},
        {"fit_cpus", number_text(answer->fit_cpus, answer->fit_cpus != 0, arena)},
        {"fit_memory_mb", number_text(answer->fit_memory_mb, answer->fit_cpus != 0, arena)},
        {"backfill_limit_s",
         number_text(answer->backfill_limit, answer->backfill_limit != 0, arena)},
        {"booking", answer->booking},
        {"expected_planned",
         number_text(answer->expected_planned.time, plan_is_sooner(answer), arena)},
        {"guess", start_is_guessed(answer) ? "yes" : "no"},
        {"asked", asked},
        {"count", number_text(answer->count, true, arena)},
        {"cpus", number_text(size.cpus, sized, arena)},
        {"memory_mb", number_text(size.memory_mb, sized, arena)},
        {"gpus", number_text(size.gpus, sized, arena)},
        {"accounting_group", answer->accounting_group},
        {"quota_group", quota.group},
        {"quota_used", cores_text(quota.used, quota.group != NULL, arena)},
        {"quota", cores_text(quota.quota, quota.group != NULL, arena)},
    };
    const char *cells[COUNT_OF(row)];
    for (size_t i = 0; i < COUNT_OF(row); i++)
        cells[i] = row[i][heading ? 0 : 1];
    csv_write_row(stdout, cells, COUNT_OF(cells), arena);
}

static void begin_paragraph(bool *begun)
{
    printf("%s", *begun ? "\n" : "");
    *begun = true;
}

void print_answers(const struct inquiry *inquiry, const struct pool *snapshot)
{
    const struct invocation *call = inquiry->call;
    const bool csv = same_text(call->format, "csv");
    bool begun = false;
    if (csv)
        print_csv(&(struct answer){0}, NULL, true, call->arena);
    for (size_t operand = 0; operand < MAX(call->operands.count, 1); operand++) {
        const char *asked = operand < call->operands.count ? call->operands.values[operand] : NULL;
        EACH_QUESTION (inquiry, at) {
            if (at->operand != operand || at->silent)
                continue;
            if (csv) {
                print_csv(&at->answer, asked, false, call->arena);
            } else {
                begin_paragraph(&begun);
                print_text(&at->answer, &snapshot->cycle, call->arena);
            }
        }
        EACH_LISTING(inquiry, at)
        {
            if (at->operand != operand)
                continue;
            for (size_t i = 0; csv && i < at->kind_count; i++)
                print_csv(&at->kinds[i], asked, false, call->arena);
            if (!csv) {
                begin_paragraph(&begun);
                print_listing(inquiry, at, snapshot);
            }
        }
    }
}
