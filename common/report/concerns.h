/* What needs a hand, in words that say what to do. */
#ifndef ELBOWROOM_REPORT_CONCERNS_H
#define ELBOWROOM_REPORT_CONCERNS_H

#include "report/words.h"

struct topic {
    struct term term;
    bool is_fault; /* something is broken, as against a job's own request or a choice of the site's
                    */
};

struct concern {
    const struct topic *topic;
    const char *name; /* the machine, schedd or owner, if there is one */
    struct interval when;
    const char *text;
};

struct concerns {
    struct concern *items; /* topic by topic; within each, the weightiest first */
    size_t count;
};

/* Running out of memory sticks to the report's arena. */
struct concerns concerns_find(const struct report *report);

#endif
