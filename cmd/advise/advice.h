/* What the checks have to say, and the means by which they read a daemon. */
#ifndef ELBOWROOM_ADVISE_ADVICE_H
#define ELBOWROOM_ADVISE_ADVICE_H

#include "base/units.h"
#include "inputs.h"

#include <inttypes.h>

/* In the order of printing. The first two are findings. */
enum level {
    LEVEL_ERROR,
    LEVEL_WARNING,
    LEVEL_NOT_CHECKED,
    LEVEL_INFO,
    LEVEL_READY,
    LEVEL_NOT_READY,
    LEVEL_COUNT
};

#define PLACES_SHOWN 3
#define OUR_SETTINGS "elbowroom.ini" /* as a `paste_on` */

struct remark {
    enum level level;
    const char *check;
    const char *text;
    const char *fix;      /* lines to paste, or NULL */
    const char *paste_on; /* by default, the hosts of the daemon's role */
    const char *snippet;  /* under etc/condor, or NULL */

    const char *places[PLACES_SHOWN];
    size_t place_count;
    const char *last_place;
    size_t more; /* hosts and machines beyond those in `places` */
};

/* What a method can need of the pool. */
enum need {
    NEED_SLOTS,
    NEED_CLAUSE,
    NEED_CLOSING_CLAIMS,
    NEED_HARMLESS_DRAIN, /* where evict = no finds none, it clears by the reservation alone */
    NEED_DAEMON,
    NEED_COUNT
};

struct need_state {
    bool met;          /* somewhere */
    const char *unmet; /* the first place where it is not, or NULL */
    const char *lack;  /* what is missing there */
};

struct advice {
    struct inputs *inputs;
    struct arena *arena;
    const char *check; /* the one that is running */
    struct index keys; /* they number `remarks` */
    struct remark *remarks;
    size_t count;
    struct need_state needs[NEED_COUNT];
};

#define WORDS(advice, ...) arena_printf((advice)->arena, __VA_ARGS__)

/* Equal remarks about several daemons become one. `daemon` is NULL for the pool as a whole. */
void remark(struct advice *advice, const struct daemon *daemon, struct remark said);

/* Says that the running check could not be made. */
void not_checked(struct advice *advice, const struct daemon *daemon, const char *why);

/* `lack` says what is missing, or is NULL if the need is met. */
void note_need(struct advice *advice, const struct daemon *daemon, enum need need,
               const char *lack);

/*
 * Each gives a knob's value, or its default. If that cannot be known, it says "not checked" and
 * returns NULL or false. So it does, silently, for a malformed value, which check_values reports.
 */
const char *macro_text(struct advice *advice, const struct daemon *daemon, const char *name);
const char *knob_text(struct advice *advice, const struct daemon *daemon, enum knob knob);
const struct classad_expr *knob_expr(struct advice *advice, const struct daemon *daemon,
                                     enum knob knob, const char *if_blank);
bool knob_number(struct advice *advice, const struct daemon *daemon, enum knob knob,
                 double *number);

/* Reads a number or a switch as HTCondor does. */
bool as_number(struct advice *advice, const char *text, double *number);

/* For a knob that only adds detail: never says anything. */
double number_or(struct advice *advice, const struct daemon *daemon, const char *name,
                 double otherwise);

/* Returns "NAME = value\n", under the very name that wins for this daemon, such as STARTD.START. */
const char *macro_line(struct advice *advice, const struct daemon *daemon, const char *name,
                       const char *value);
const char *knob_line(struct advice *advice, const struct daemon *daemon, enum knob knob,
                      const char *value);

/* Whether its rate is above 0, so that it drains by the site's own settings. */
bool drains_by_itself(struct advice *advice, const struct daemon *defrag);

/* Returns a condor_defrag that does, or NULL. */
const struct daemon *defrag_set_to_drain(struct advice *advice);

/* Whether the startd has this release's execute.conf. Any other counts as none. */
bool has_execute_conf(struct advice *advice, const struct daemon *startd);

#endif
