/*
 * The pool at one moment: what `snapshot` writes and `analyze-demand` adds its verdicts to.
 *
 * Throughout the model, times are Unix seconds and durations are seconds; a time or limit of 0
 * and a blank string mean "none" or "not known"; and numbers lie within QUANTITY_MAX of zero.
 * An `accounting_group` is a job's AccountingGroup, such as "group_cms.mcore.ann", without a
 * domain.
 */
#ifndef ELBOWROOM_MODEL_POOL_H
#define ELBOWROOM_MODEL_POOL_H

#include "model/booking.h"
#include "model/books.h"
#include "model/origin.h"

/* Why something is so: a stable code for scripts, and words for people. */
struct reason {
    const char *code; /* NULL for no reason; docs/codes.md lists them */
    const char *text;
};

#define REASON(arena, code, ...) ((struct reason){(code), arena_printf((arena), __VA_ARGS__)})

/* The name under which the negotiator keeps a job's usage and priority, without the domain. */
static inline const char *submitter_name(const char *owner, const char *accounting_group)
{
    if (accounting_group != NULL && accounting_group[0] != '\0')
        return accounting_group;
    return owner != NULL ? owner : "";
}

/* Names the line in which a schedd keeps one submitter's idle jobs. */
static inline const char *line_name(struct arena *arena, const char *schedd, const char *owner,
                                    const char *accounting_group)
{
    return arena_printf(arena, "%s\n%s", or_blank(schedd), submitter_name(owner, accounting_group));
}

struct job {
    const char *id; /* GlobalJobId; needed for wide jobs, and on booked machines */
    const char *owner;
    const char *accounting_group;
    const char *concurrency_limits;
    const char *bookings; /* the one that has its machine, if that picks it */
    struct shape shape;   /* of its slot */
    struct origin origin;
    int64_t queued; /* when it last became idle; not known if it has been held: ads/waits.h */
    int64_t started;
    int64_t claimed;     /* the earliest at which its claim can have been given it, if before */
    int64_t limit;       /* its declared run time */
    double rank;         /* by the machine's RANK */
    int64_t retirement;  /* what is left at the snapshot's time: the ad's age is taken off */
    int64_t unused_cpus; /* of its slot, which was claimed for a larger job */
    bool wide;
    bool limit_unknown; /* it declares one that its slot cannot evaluate */
    bool on_wide_claim; /* it is small, and its slot would be wide */
};

enum slot_type {
    SLOT_PARTITIONABLE,
    SLOT_SHARED,  /* partitionable, and its startd has other slots; see model/startd.h */
    SLOT_STATIC,  /* runs one job; all of it is free, or none */
    SLOT_BACKFILL /* runs jobs that agree to be evicted, on what the other slots have free */
};
extern const char *const slot_type_words[];

#define CONF_VERSION 3           /* execute.conf's ElbowroomVersion */
#define DEFAULT_KEEP_SECONDS 210 /* its ELBOWROOM_KEEP_SECONDS */

enum daemon_state { DAEMON_UNKNOWN, DAEMON_OFF, DAEMON_ON };
extern const char *const daemon_state_words[];

enum service { SERVICE_NORMAL, SERVICE_OFFLINE, SERVICE_SHUTTING_DOWN };
extern const char *const service_words[];

struct machine {
    const char *name;    /* the slot's Name, which condor_drain takes */
    const char *startd;  /* the name that condor_update_machine_ad takes */
    const char *address; /* the startd's MyAddress */
    const char *node;    /* its host's Machine, if there are bookings; see node_name */
    enum slot_type type;
    const struct machine *first_slot, *next_slot; /* of its startd; NULL if it has no other */
    bool lends;           /* of a first slot: its startd has a backfill slot */
    int64_t class_number; /* machines that answer every demand alike share one, from 0 up */
    struct shape total;
    struct shape free;
    bool no_retirement;    /* a drain would evict a new job there at once */
    int64_t vacate;        /* MachineMaxVacateTime */
    int64_t heard;         /* when its ad was last renewed */
    int64_t accepts_until; /* from then on its START refuses every job, as a pilot's does */
    bool closed;           /* it has free cores, and is in Owner state or its START is false */
    bool excluded;         /* by the `machines` setting */
    bool has_owners;       /* its RANK depends on the job */
    bool has_elbowroom;    /* it obeys reservations: this release's execute.conf is in its START */
    int64_t conf_version;  /* of its execute.conf; 0 without one */
    int64_t slot_type_id;  /* the N of SLOT_TYPE_N_START, if its START lacks that term */
    int64_t keep_seconds;  /* for which execute.conf keeps room that nobody takes */

    const char *start_terms; /* see reservation/start_rule.h */

    enum service service;
    bool draining;
    const char *drain_reason;
    const char *drain_id;
    int64_t drain_started; /* these two outlast the drain */
    int64_t drain_stopped;
    enum daemon_state drain_daemon; /* whether the condor_defrag that drains it still runs */
    bool jobs_protected;            /* execute.conf says that a drain would evict none */

    struct reservation reservations[PLACES];
    const struct booked *booked; /* a booking's reservation, or NULL */
    int64_t room_left; /* since when left room has been free, if the startd has noted it */
    struct job *jobs;  /* they add up to total less free, except on a backfill slot */
    size_t job_count;
};

static inline const char *node_name(const struct machine *machine)
{
    return !is_blank(machine->node)     ? machine->node
           : !is_blank(machine->startd) ? machine->startd
                                        : machine->name;
}

/* Returns the room that the job's leaving alone makes. */
static inline struct shape room_left_by(const struct job *job, const struct machine *machine)
{
    struct shape left = job->shape;
    /* Small jobs take free cores at once, but spare memory and disk stay spare. */
    if (job->wide) {
        left.memory_mb += machine->free.memory_mb;
        left.disk_kb += machine->free.disk_kb;
    }
    return left;
}

/* Whether that is room for `need`, so that clearing it gains nothing. */
static inline bool is_as_large(const struct job *job, const struct machine *machine,
                               struct shape need)
{
    return job->shape.cpus >= need.cpus && !job->on_wide_claim &&
           shape_covers(room_left_by(job, machine), need);
}

/* Returns what would be free once every job smaller than `need` had left. */
struct shape room_without_smaller(const struct machine *machine, struct shape need);

/* Returns for how many jobs of `need` the owner holds claims there that run nothing. */
int64_t idle_claims(const struct machine *machine, const char *owner, struct shape need);

/* A set of machine classes. Equal sets should be one object: work is cached by its address. */
struct class_set {
    uint64_t *words;
    size_t word_count;
};

static inline bool class_set_has(const struct class_set *set, int64_t number)
{
    const size_t word = (size_t)number / 64;
    return set != NULL && word < set->word_count && (set->words[word] >> (number % 64) & 1) != 0;
}

/* Returns the first class from `number` on that is in the set, or not in it; else NO_CLASS. */
#define NO_CLASS INT64_MAX
int64_t class_set_seek(const struct class_set *set, int64_t number, bool present);

/* The machines where a demand's jobs would match once there is room, and the room they take. */
struct match {
    struct shape shape; /* after the startd's rounding */
    const struct class_set *classes;
    double rank; /* that those machines give it */
    /* 1 if it is the demand's own shape rounded up. Not a bool: matches are compared as bytes. */
    uint64_t rounded;
};

/* From this time on, a demand's jobs cannot count on matching those machines. */
struct closing {
    int64_t until;
    const struct class_set *classes;
};

enum verdict {
    VERDICT_NONE, /* not analysed yet */
    VERDICT_SMALL,
    VERDICT_FITS,
    VERDICT_BLOCKED,
    VERDICT_WAITING_TURN,
    VERDICT_NOWHERE,
    VERDICT_UNKNOWN,
    VERDICT_LIMITED /* the negotiator would not start it, even with room */
};
extern const char *const verdict_words[];

#define HOSTS_LIMIT INT64_C(100000)

/* A group of like idle jobs. The parts of a group that was split share its id. */
struct demand {
    const char *id; /* the same in every cycle; letters, digits, '.', '_' and '-' only */
    const char *schedd;
    const char *owner;
    const char *accounting_group;
    const char *concurrency_limits; /* such as "db,licence:2" */
    const char *bookings;           /* whose `for` picks it, with commas; only if it is wide */
    const char *first_job;          /* such as "12.0", for people */
    int64_t count;
    struct shape shape; /* as requested; the least, if that depends on the machine */
    int64_t queued;     /* since when one of its jobs has been idle without a break */
    bool deferred;      /* it has a deferral time, which may have come */
    int64_t released;   /* when the latest of those that have been held became idle */
    int64_t limit;
    int64_t not_before; /* when a deferred job may match */
    int64_t hosts;      /* that each job needs at once, if it is of the parallel universe */
    int64_t
        hosts_ready;   /* from `analyze-demand`: those that the first job has room or a claim for */
    int64_t ahead;     /* its submitter's jobs before its first, if too many for it to be offered */
    struct shape lead; /* from `analyze-demand`, which adds it to the matches: demand/leads.h */
    double priority;
    bool wide;
    /* One, unless the request depends on the machine; none if it matches nowhere. */
    struct match *matches;
    size_t match_count;
    /* Machines with room that answer otherwise as they are now. With no cores, it is a refusal. */
    struct match *exceptions;
    size_t exception_count;
    /* Deadlines that depend on the job. The earliest that names a machine holds there. */
    struct closing *closings;
    size_t closing_count;
    /* Each program and batch of its jobs. They are blank if the queue has too many for START. */
    struct origin *origins;
    size_t origin_count;
    /* From `snapshot`: VERDICT_UNKNOWN or VERDICT_NONE, and why, if it has no match. */
    enum verdict verdict;
    const char *code;
    const char *reason;
    /* From `analyze-demand`, if the negotiator's books are known. */
    int64_t turn;         /* its place in the negotiator's order, from 1 */
    const char *machines; /* room helps only on these, whose jobs hold its quota; with spaces */
};

/* Returns the origin of all its jobs, or a blank one if they have several. */
static inline struct origin demand_origin(const struct demand *demand)
{
    return demand->origin_count == 1 ? demand->origins[0] : (struct origin){0};
}

/* Returns NULL if the demand's jobs cannot run on machines of that class. */
static inline const struct match *demand_match_in(const struct demand *demand, int64_t class_number)
{
    for (size_t i = 0; i < demand->match_count; i++) {
        if (class_set_has(demand->matches[i].classes, class_number))
            return &demand->matches[i];
    }
    return NULL;
}

static inline const struct match *demand_match(const struct demand *demand,
                                               const struct machine *machine)
{
    return demand_match_in(demand, machine->class_number);
}

/* The same for the machine as it is now, if it has room. The others go by the emptied machine. */
const struct match *demand_match_now(const struct demand *demand, const struct machine *machine);

/* Returns the room that one job of `demand` takes on `machine`, or NULL if it cannot run there. */
static inline const struct shape *demand_need(const struct demand *demand,
                                              const struct machine *machine)
{
    const struct match *match = demand_match(demand, machine);
    return match != NULL ? &match->shape : NULL;
}

static inline bool same_matches(const struct demand *a, const struct demand *b)
{
    return a->match_count == b->match_count &&
           (a->match_count == 0 ||
            memcmp(a->matches, b->matches, a->match_count * sizeof *a->matches) == 0);
}

/* Returns for how many seconds the machine will still accept the demand's jobs, or NEVER. */
int64_t accepted_for(const struct demand *demand, const struct machine *machine, int64_t now);

/* Returns a number that demands with the same closings share; 0 if there are none. */
uint64_t closings_key(const struct demand *demand);

/* Whether room on the machine would help, as far as the demand's quota goes. */
bool demand_may_clear(const struct demand *demand, const struct machine *machine);

/* Returns the least room in which a job starts: a startd does not round up what would not fit. */
static inline const struct shape *match_least(const struct match *match,
                                              const struct demand *demand)
{
    return match->rounded ? &demand->shape : &match->shape;
}

/* A job that finished lately. */
struct runtime {
    const char *owner;
    const char *accounting_group;
    int64_t cpus;
    int64_t limit;
    int64_t seconds;
    int64_t ended;
    struct origin origin;
};

/* A wide job that the queue has just begun to show as running, and no slot does. */
struct starting_job {
    const char *owner;
    int64_t started;
};

/* A slot shows its job within this, or has refused it. */
#define STARTING_SECONDS INT64_C(60)

struct schedd {
    const char *name;
    bool answered;
    const char *reason; /* why not */
};

/* When and how the pool was seen. Every stream starts with it. */
struct cycle {
    int64_t time;
    const char *host; /* this elbowroom's name in marks */
    bool saved;       /* read from files, which are taken to hold the whole queue */
    bool paused;
    enum daemon_state defrag;
    int64_t defrag_since; /* when the daemon started */
};

struct pool {
    struct cycle cycle;
    struct schedd *schedds;
    size_t schedd_count;
    struct machine *machines; /* in strcmp order of their names, which differ */
    size_t machine_count;
    struct demand *demands;
    size_t demand_count;
    struct starting_job *starting;
    size_t starting_count;
    struct runtime *runtimes;
    size_t runtime_count;
    struct books books;
    struct booking *bookings; /* in the file's order */
    size_t booking_count;
    struct taken_node *taken;
    size_t taken_count;
};

/* Whether there is any booking, or anything that one has left behind. */
bool has_bookings(const struct pool *pool);

#endif
