#include "model/plan.h"

const char *const verb_words[] = {"",        "defrag-on", "defrag-off", "drain", "cancel",
                                  "reserve", "renew",     "unreserve",  "mark",  "keep",
                                  "run",     "lift",      NULL};
const char *const quota_use_words[] = {"", "below", "reached", NULL};
const char *const outcome_words[] = {"", "done", "dry-run", "skipped", "failed", NULL};

bool action_writes(const struct action *action, enum place place)
{
    return place == PLACE_CLEARING ? action->verb != VERB_KEEP && action->verb != VERB_LIFT
                                   : action->reservations[place].until != 0;
}

bool pool_is_unready(const struct totals *totals)
{
    return totals->unready_machines > 0 && totals->unready_machines == totals->machines;
}

bool action_starts_clearing(const struct action *action, const struct cycle *cycle)
{
    const struct reservation *marks = &action->reservations[PLACE_CLEARING];
    return action->verb == VERB_DRAIN || action->verb == VERB_RESERVE || action->verb == VERB_RUN ||
           (action->verb == VERB_MARK && marks->since >= cycle->time && marks->ended == 0);
}
