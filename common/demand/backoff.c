#include "demand/backoff.h"

#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#define BACKOFFS_PER_MACHINE 8
#define MOST_DOUBLINGS 4
#define REMEMBERED (2 * DAY) /* after it has run out, so that a repeat counts */

struct backoff {
    const char *demand;
    int64_t failures;
    int64_t until;
};

/* Reads the next DEMAND:FAILURES:UNTIL that is not forgotten. Anything else is passed over. */
static bool next_backoff(const char **rest, struct backoff *backoff, int64_t now,
                         struct arena *arena)
{
    for (const char *word; (word = list_next(arena, rest, " ")) != NULL;) {
        backoff->demand = list_next(arena, &word, ":");
        backoff->failures =
            strtonum(or_blank(list_next(arena, &word, ":")), 1, QUANTITY_MAX - 1, NULL);
        backoff->until = strtonum(or_blank(list_next(arena, &word, ":")), 1, QUANTITY_MAX, NULL);
        if (backoff->failures > 0 && backoff->until + REMEMBERED > now)
            return true;
    }
    return false;
}

static void impose(struct demand_plans *plans, const struct backoff *backoff)
{
    for (struct demand_plan *plan = first_with_id(plans, backoff->demand); plan != NULL;
         plan = plan->same_id) {
        plan->failures = MAX(plan->failures, backoff->failures);
        plan->backoff_until = MAX(plan->backoff_until, backoff->until);
    }
}

void backoffs_read(struct demand_plans *plans, const struct pool *pool,
                   const struct settings *settings, struct arena *arena)
{
    /* So that a shorter setting takes effect at once, and 0 lifts every backoff. */
    const int64_t latest = pool->cycle.time + (settings->backoff << MOST_DOUBLINGS);
    for (size_t i = 0; i < pool->machine_count; i++) {
        const char *rest = pool->machines[i].marks.backoffs;
        for (struct backoff backoff; next_backoff(&rest, &backoff, pool->cycle.time, arena);) {
            if (backoff.until <= latest)
                impose(plans, &backoff);
        }
    }
}

static void write_backoff(struct text *text, const struct backoff *backoff)
{
    text_printf(text, "%s%s:%" PRId64 ":%" PRId64, text->length > 0 ? " " : "", backoff->demand,
                backoff->failures, backoff->until);
}

static const char *rewrite(const char *rest, const struct backoff *newest, int64_t now,
                           struct arena *arena)
{
    struct text text = {.arena = arena};
    struct backoff backoff;
    if (newest != NULL)
        write_backoff(&text, newest);
    for (size_t count = newest != NULL;
         count < BACKOFFS_PER_MACHINE && next_backoff(&rest, &backoff, now, arena);) {
        if (newest == NULL || !same_text(backoff.demand, newest->demand)) {
            write_backoff(&text, &backoff);
            count++;
        }
    }
    return text_string(&text);
}

const char *backoffs_to_carry(const char *backoffs, int64_t now, struct arena *arena)
{
    return rewrite(backoffs, NULL, now, arena);
}

const char *backoff_extend(struct demand_plans *plans, const struct marks *marks,
                           const struct settings *settings, int64_t now, struct arena *arena)
{
    const struct demand_plan *plan = first_with_id(plans, marks->demand);
    /* Several rooms that go unused together are one failure. */
    if (plan == NULL || plan->backoff_until > now)
        return marks->backoffs;
    const int64_t length = settings->backoff << MIN(plan->failures, MOST_DOUBLINGS);
    const struct backoff backoff = {marks->demand, plan->failures + 1,
                                    MIN(now + length, QUANTITY_MAX)};
    impose(plans, &backoff);
    return rewrite(marks->backoffs, &backoff, now, arena);
}
