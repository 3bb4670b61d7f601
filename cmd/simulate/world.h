/*
 * The state of one simulation. `pool` is what a snapshot would show, and all that the planner
 * sees. What only the simulator knows, such as when each job will end, stands beside it.
 */
#ifndef ELBOWROOM_SIMULATE_WORLD_H
#define ELBOWROOM_SIMULATE_WORLD_H

#include "classad/eval.h"
#include "forecast/estimates.h"
#include "reservation/clearing.h"
#include "run.h"

#define NO_JOB SIZE_MAX
#define SCHEDD_NAME "simulated"

/* An owner, as the negotiator's accountant sees them. */
struct submitter {
    const char *name;
    struct group_quota *group;
    double priority;    /* the lower, the sooner served and the larger the share */
    int64_t usage;      /* cores */
    struct queue *idle; /* in a negotiation cycle: its queues that may yet start a job */
};

/* The idle jobs of one group, oldest first. */
struct queue {
    const struct group *group;
    struct submitter *submitter;
    struct queue *next_idle; /* of that submitter */
    struct demand demand;    /* all but what changes from cycle to cycle */
    size_t head, tail;       /* submissions, linked by world.next_job */
    int64_t count;
    int64_t limit;        /* that its next job declares */
    bool listed;          /* in world.waiting */
    size_t kin;           /* queues of one owner and shape share this, and so may share a claim */
    uint64_t drawn;       /* an endless queue's jobs started so far, */
    int64_t next_seconds; /* and the run time of the next */
    /* If its jobs come in clusters: that of the next job, and how many of it are left after that.
     */
    struct origin origin;
    uint64_t cluster, cluster_seed;
    int64_t cluster_left;
};

/* The hidden side of a running job. */
struct slot {
    struct queue *queue;
    size_t submission; /* NO_JOB if it came from an endless queue */
    int64_t claimed;
    int64_t ends;
};

struct node {
    struct machine *machine;             /* as it is */
    struct machine *ad;                  /* as the collector has it, in `pool` */
    int64_t ad_due;                      /* when the ad is next sent */
    struct slot *slots;                  /* in step with machine->jobs */
    struct reservation enforced[PLACES]; /* the machine's own, or a peer's after its drain */
    int64_t next_event;                  /* when a job next ends or is killed, */
    size_t next_slot;                    /* and which */
    int64_t counted;                     /* its idle cores are in the sums up to this time */
    int64_t due, due_said;  /* when its reservation's room was due, or 0; and as of when */
    struct shape due_shape; /* that room */
    bool ordered;           /* condor_defrag has been told to drain it */
    bool unmarked;          /* its latest drain was a peer's */

    struct section *section;  /* whose booking has it, or NULL */
    struct booked booked;     /* what machine->booked points to */
    bool drained_for_booking; /* it stays drained once it is empty */
    int64_t back_at;          /* when the work on it ends; or 0 */
};

struct world {
    const struct trial *trial;
    struct result *result;
    const struct workload *workload;
    const struct knobs *knobs;
    struct settings settings;
    struct arena arena;
    struct index strings;

    struct pool pool;
    struct node *nodes;
    struct queue *queues;   /* in step with the workload's groups */
    struct queue **waiting; /* those that are not endless and may have jobs */
    size_t waiting_count;
    struct queue **endless;
    size_t endless_count;
    uint64_t clusters; /* that those have submitted */
    struct submitter *submitters;
    size_t submitter_count;
    int64_t cpus;

    /* The negotiator's working lists. */
    struct node **scratch;
    struct queue **offered;
    struct submitter **line;

    size_t submitted; /* how many of the workload's jobs have come */
    size_t *next_job;
    int64_t *first_started; /* of each submission; 0 if it has yet to */
    int64_t wide_idle;      /* jobs */

    struct runtime *history; /* a ring of the latest settings.history_jobs */
    size_t finished;
    int64_t longest_run;

    /* booked.h */
    struct section *sections;
    size_t section_count;
    size_t named_jobs; /* small ones, which need an id only if a booking picks them */

    /* cycle.c */
    struct demand *demands;
    struct estimates *estimates;
    struct arena estimates_arena, cycle_arena;
    int64_t learned;

    /* daemon.c */
    int64_t orders_lapse;
    double drain_credit;
    struct shape widest; /* of all the workload's wide jobs */

    /* due.c: the time that each room took, as a percentage of the time that it was due in */
    int64_t *due_percents;
    size_t due_count;

    double clearing_core_seconds, idle_core_seconds;
    int64_t clearings, killed;
};

/* world.c. Call world_free whether or not world_init succeeds. */
int world_init(struct world *world, const struct trial *trial, struct error *error);
void world_free(struct world *world);
/* These fill in all that an expression sees. */
void describe_machine(struct classad *ad, const struct machine *machine);
void describe_job(struct classad *ad, const struct group *group);

/* queue.c */
void queues_receive(struct world *world, int64_t now);
void queue_draw(struct world *world, struct queue *queue);
size_t queue_take(struct world *world, struct queue *queue);
void queue_put_back(struct world *world, struct queue *queue, size_t submission);
int64_t queue_oldest(const struct world *world, const struct queue *queue);
/* The run time and the declared limit of the job that would start next. */
int64_t queue_seconds(const struct world *world, const struct queue *queue);
int64_t queue_limit(const struct world *world, const struct queue *queue);
/* Drops the empty queues from `waiting`, and puts the rest in the negotiator's order. */
void queues_sort(struct world *world);

/* node.c. Call node_count_idle before anything about a machine changes. */
void node_count_idle(struct world *world, struct node *node, int64_t now);
bool node_keeps_room(const struct node *node);
bool node_admits(const struct world *world, const struct node *node, const struct queue *queue,
                 bool negotiated, int64_t now);
/* Returns the booking that has the machine, if that picks the queue's jobs; or NULL. */
const char *node_booking_of(const struct node *node, const struct queue *queue);
/* Call it after the change: it notes, as the startd does, since when left room is free. */
void node_note_room(struct node *node, int64_t now);
/* `age` is for jobs that were running before the simulation began. */
void node_start_job(struct world *world, struct node *node, struct queue *queue, int64_t now,
                    int64_t age);
void node_advance(struct world *world, struct node *node, int64_t now);
void node_drain(struct world *world, struct node *node, const char *reason, int64_t now);
void node_stop_drain(struct world *world, struct node *node, int64_t now);

/* ads.c. A command to a startd has its ad sent at once. */
void ad_outdate(const struct world *world, struct node *node, int64_t now);
void ad_send(struct node *node);

/* books.c. `cpus` is negative when a job ends. */
int books_init(struct world *world, struct error *error);
void books_charge(struct submitter *submitter, int64_t cpus);
/* Lists the priorities of those whose jobs wait, for the planner. */
void books_rank_submitters(struct world *world);

/* due.c. Check whenever cores come free or the marks change. */
void due_begin(struct node *node, int64_t now);
void due_check(struct world *world, struct node *node, int64_t now);

/* negotiator.c */
void negotiate(struct world *world, int64_t now);
/* Starts jobs of the endless queue on every core, each part-way through its run. */
void fill_pool(struct world *world, int64_t now);

/* daemon.c: one poll of condor_defrag, or of the script that stands in its place. */
void daemon_poll(struct world *world, int64_t now);
bool shape_is_wider(struct shape a, struct shape b);
/* After a peer's drain, keeps the room as execute.conf does after one of ours. */
void daemon_keep_room(const struct world *world, struct node *node, int64_t now);

/* cycle.c: one run of elbowroom. */
int elbowroom_cycle(struct world *world, int64_t now, struct error *error);

#endif
