#include "model/plan.h"

const char *const verb_words[] = {"",      "defrag-on", "defrag-off", "drain", "cancel", "reserve",
                                  "renew", "unreserve", "mark",       "keep",  NULL};
const char *const outcome_words[] = {"", "done", "dry-run", "skipped", "failed", NULL};

bool action_starts_clearing(const struct action *action, const struct cycle *cycle)
{
    return action->verb == VERB_DRAIN || action->verb == VERB_RESERVE ||
           (action->verb == VERB_MARK && action->marks.since >= cycle->time &&
            action->marks.ended == 0);
}
