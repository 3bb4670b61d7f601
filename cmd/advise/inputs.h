/* All that is known of a pool: its daemons' configuration, its machines and its jobs. */
#ifndef ELBOWROOM_ADVISE_INPUTS_H
#define ELBOWROOM_ADVISE_INPUTS_H

#include "ads/history.h"
#include "ads/slots.h"
#include "conf.h"
#include "knobs.h"

/* One daemon's configuration; or what the ads of some like machines show of theirs. */
struct daemon {
    enum role role;
    const char *where; /* for people; starts with a word of ours, so a spreadsheet sees text */
    const struct conf *conf;
    struct scope scope;
    const struct classad *ad;      /* of an emptied machine that it speaks for, or NULL */
    const struct machine *machine; /* the same machine, or NULL */
    int slot_type;                 /* the N of the SLOT_TYPE_N_ knobs that apply, or 0 */
    size_t count;                  /* of the hosts or machines that it speaks for */
    bool from_ads;
    bool fragment;  /* a file that is not all of its host's configuration */
    unsigned lacks; /* of a ROLE_HOST: the ROLE_BITs of the daemons that it does not run */
};

struct inputs {
    struct arena *arena;
    const struct settings *settings;
    const char *collector; /* the one of the setting that is asked */
    struct ad_rules rules;
    struct classad_store store;
    struct slots slots;
    struct pool pool;
    struct index slots_read; /* each startd that answered, with the kind of its slot */

    struct daemon *daemons;
    size_t daemon_count;
    const char **failures; /* each question that the pool did not answer */
    size_t failure_count;

    bool queue_seen;
    int64_t widest;      /* the most cores that a job asks for and a machine has */
    int64_t widest_idle; /* likewise, of the jobs that wait */
    struct past_jobs past;
    struct history history;
};

#define EACH_DAEMON(inputs, at)                                                                    \
    for (const struct daemon *(at) = (inputs)->daemons;                                            \
         (at) < (inputs)->daemons + (inputs)->daemon_count; (at)++)

/* They must not move. Call inputs_end whether or not it succeeds. */
int inputs_start(struct inputs *inputs, const struct settings *settings, struct arena *arena,
                 struct error *error);
void inputs_end(struct inputs *inputs);

/* Call it once `slots` has read every ad, and before any job is read. */
int inputs_settle_machines(struct inputs *inputs, struct error *error);

/* Returns a reading of the output of `condor_q -long`. */
struct classad_reading inputs_queue_reading(struct inputs *inputs);

/* Returns an empty configuration, or NULL if memory ran out. */
struct conf *inputs_new_conf(struct inputs *inputs);

void inputs_add_daemon(struct inputs *inputs, struct daemon daemon);

/* Adds a startd that speaks for one of the machines. */
void inputs_add_startd(struct inputs *inputs, struct daemon startd, size_t machine);

#define ROLE_BIT(role) (1U << (role))
#define ALL_ROLES (ROLE_BIT(ROLE_COUNT) - 1)

/*
 * Adds each daemon that the host runs, of the `wanted` roles. The checks read knobs only through
 * a daemon, so this alone decides on which hosts a knob counts.
 */
void inputs_add_host(struct inputs *inputs, const char *where, const struct conf *conf,
                     unsigned wanted);

/* Returns whether the knob is unset, or set to HTCondor's default. */
bool is_default(const struct daemon *daemon, enum knob knob);

/* Returns the name under which the daemon's slots take a knob: START, or SLOT_TYPE_2_START. */
const char *knob_name(const struct daemon *daemon, enum knob knob);

/* Returns whether the daemon is a fragment without that knob, and the machines' ads were seen. */
bool leaves_to_ads(const struct inputs *inputs, const struct daemon *daemon, enum knob knob);

/* Returns text that is equal for machines whose ads show the same configuration. */
const char *inputs_machine_kind(struct inputs *inputs, size_t machine);

/* After the last host: adds the startds that were not asked. */
void inputs_complete(struct inputs *inputs);

/* Returns the first daemon of that role whose configuration was seen, or NULL. */
const struct daemon *inputs_first(const struct inputs *inputs, enum role role);

#endif
