/* Remembers, in the marks of the machine concerned, which demands left their room unused. */
#include "policy/planner.h"

#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define BACKOFFS_PER_MACHINE 8
#define MOST_DOUBLINGS 4
#define REMEMBERED (2 * DAY) /* after it has run out, so that a repeat counts */

struct backoff {
    const char *demand;
    int64_t strikes;
    int64_t until;
};

/* Reads the next DEMAND:STRIKES:UNTIL. Anything else ends the list. */
static bool next_backoff(const char **at, struct backoff *backoff, struct arena *arena)
{
    const char *word = *at + strspn(*at, " ");
    const size_t length = strcspn(word, ": ");
    char *end = NULL;
    if (word[length] != ':')
        return false;
    backoff->strikes = strtoll(word + length + 1, &end, 10);
    if (*end != ':')
        return false;
    backoff->until = strtoll(end + 1, &end, 10);
    backoff->demand = arena_strndup(arena, word, length);
    *at = end;
    return backoff->strikes > 0 && backoff->strikes < QUANTITY_MAX && backoff->until > 0 &&
           backoff->until <= QUANTITY_MAX;
}

static void impose(const struct planner *planner, const struct backoff *backoff)
{
    for (struct want *want = first_want(planner, backoff->demand); want != NULL;
         want = want->same_id) {
        want->strikes = MAX(want->strikes, backoff->strikes);
        want->backoff_until = MAX(want->backoff_until, backoff->until);
    }
}

void read_backoffs(struct planner *planner)
{
    /* So that a shorter setting takes effect at once, and 0 lifts every backoff. */
    const int64_t latest = planner->now + (planner->settings->backoff << MOST_DOUBLINGS);
    for (size_t i = 0; i < planner->site_count; i++) {
        struct backoff backoff;
        for (const char *at = or_blank(planner->sites[i].marks.backoffs);
             next_backoff(&at, &backoff, planner->arena);) {
            if (backoff.until + REMEMBERED > planner->now && backoff.until <= latest)
                impose(planner, &backoff);
        }
    }
}

static void write_backoff(struct text *text, const struct backoff *backoff)
{
    text_printf(text, "%s%s:%" PRId64 ":%" PRId64, text->length > 0 ? " " : "", backoff->demand,
                backoff->strikes, backoff->until);
}

static const char *rewrite(const struct planner *planner, const struct site *site,
                           const struct backoff *newest)
{
    struct text text = {.arena = planner->arena};
    struct backoff backoff;
    if (newest != NULL)
        write_backoff(&text, newest);
    const char *at = or_blank(site->marks.backoffs);
    for (size_t count = newest != NULL;
         count < BACKOFFS_PER_MACHINE && next_backoff(&at, &backoff, planner->arena);) {
        if (backoff.until + REMEMBERED > planner->now &&
            (newest == NULL || !same_text(backoff.demand, newest->demand))) {
            write_backoff(&text, &backoff);
            count++;
        }
    }
    return text_string(&text);
}

const char *backoffs_to_carry(const struct planner *planner, const struct site *site)
{
    return rewrite(planner, site, NULL);
}

void strike(struct planner *planner, struct site *site)
{
    const struct want *want = first_want(planner, site->marks.demand);
    /* Several rooms that go unused together are one strike. */
    if (want == NULL || want->backoff_until > planner->now)
        return;
    const int64_t length = planner->settings->backoff << MIN(want->strikes, MOST_DOUBLINGS);
    const struct backoff backoff = {site->marks.demand, want->strikes + 1,
                                    MIN(planner->now + length, QUANTITY_MAX)};
    impose(planner, &backoff);
    site->marks.backoffs = rewrite(planner, site, &backoff);
}
