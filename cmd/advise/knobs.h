/* The HTCondor knobs that the checks read. Each is one row of the table in knobs.c. */
#ifndef ELBOWROOM_ADVISE_KNOBS_H
#define ELBOWROOM_ADVISE_KNOBS_H

/* The daemon that reads a knob. ROLE_HOST is a host's configuration as a whole. */
enum role { ROLE_DEFRAG, ROLE_NEGOTIATOR, ROLE_STARTD, ROLE_SCHEDD, ROLE_HOST };
#define ROLE_COUNT ROLE_HOST /* of daemons */

struct role_words {
    const char *subsystem; /* in DAEMON_LIST, and in front of a knob */
    const char *program;
    const char *host; /* where it runs, for people */
};
extern const struct role_words roles[ROLE_HOST + 1];

#define SLOT_TYPE_LIMIT 10 /* HTCondor's MAX_SLOT_TYPES */

/* In DAEMON_LIST, a macro of ours that stands for what files which were not read have listed. */
#define EARLIER_DAEMONS "EarlierDaemons"

enum knob {
    KNOB_DEFRAG_NAME,
    KNOB_DEFRAG_INTERVAL,
    KNOB_DEFRAG_RATE,
    KNOB_DEFRAG_SCHEDULE,
    KNOB_DEFRAG_MAX_DRAINING,
    KNOB_DEFRAG_MAX_WHOLE,
    KNOB_DEFRAG_WHOLE,
    KNOB_DEFRAG_REQUIREMENTS,
    KNOB_DEFRAG_START,
    KNOB_DEPTH_FIRST,
    KNOB_PRE_JOB_RANK,
    KNOB_POST_JOB_RANK,
    KNOB_START,
    KNOB_RANK,
    KNOB_RETIREMENT,
    KNOB_VACATE,
    KNOB_CLAIM_WORKLIFE,
    KNOB_NUM_SLOTS,
    KNOB_HAS_ELBOWROOM,
    KNOB_UPLOADS_PER_USER,
    KNOB_COUNT
};

struct knob_type {
    const char *name;
    enum role role;
    enum { KNOB_IS_TEXT, KNOB_IS_NUMBER, KNOB_IS_EXPRESSION } kind; /* a switch is a number */
    const char *by_default;                                         /* HTCondor's default */
    const char *attribute; /* where a slot's ad shows it, or NULL */
};
extern const struct knob_type knob_types[KNOB_COUNT];

/* Returns HTCondor's default for a knob or for a macro that knobs commonly use, or NULL. */
const char *default_value(const char *name);

#endif
