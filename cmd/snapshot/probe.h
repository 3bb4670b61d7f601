/*
 * Evaluates an expression for a job on one machine, and notes what it read. Every machine that
 * agrees with that one in what was read would give the same answer, and need not be asked.
 */
#ifndef ELBOWROOM_SNAPSHOT_PROBE_H
#define ELBOWROOM_SNAPSHOT_PROBE_H

#include "ads/slots.h"
#include "bits.h"
#include "names.h"

/* Whose expression it is. */
enum side { SIDE_JOB, SIDE_MACHINE };

struct probe {
    struct arena *arena;
    struct arena scratch; /* lasts for one group */
    struct names *names;
    struct classad_evaluator *evaluator;
    const struct classad *const *ads;
    size_t count; /* of machines */
    size_t words; /* in a set of them */
    const uint64_t *all;
    struct index sets; /* each distinct set that is kept, once */

    const struct classad *job;
    /* Optional: told of each name that is sought in the job's ad. */
    void (*job_read)(void *context, size_t name);
    void *context;

    /*
     * Seconds by which the clock is put forward. What then reads a past time of the machine's is
     * unknown, as that time may be renewed: `time() - LastHealthCheck < 600` will not turn false.
     */
    int64_t ahead;
    bool read_past;

    uint64_t round;
    size_t *reads; /* the numbers of the machine's attributes that this round has read */
    size_t read_count;
    bool read_machine;            /* only the caller clears it */
    struct partition *partitions; /* by the number of a machine's attribute; made on demand */
    uint64_t *alike;              /* room to work in */

    uint64_t overhead; /* work besides the evaluator's, in its steps */
    uint64_t excused;  /* work that counts against no job */
    uint64_t stop_at;
};

/* After slots_finish. Failure sticks to the arenas. */
void probe_start(struct probe *probe, const struct slots *slots, const struct classad *const *ads,
                 size_t count, struct names *names);
void probe_end(struct probe *probe);

/* Returns an empty set that lasts for this group, or NULL. */
uint64_t *probe_new_set(struct probe *probe);

/* Returns the number of the lasting copy of a set, or NOT_FOUND. */
size_t probe_keep_set(struct probe *probe, const uint64_t *set);

/* Forgets what has been read, and ends the life of the values returned so far. */
void probe_next_round(struct probe *probe);

/* `machine` is a machine's ad, or an overlay on one. */
struct classad_value probe_eval_on(struct probe *probe, const struct classad_expr *expr,
                                   enum side side, const struct classad *machine);

static inline struct classad_value probe_eval(struct probe *probe, const struct classad_expr *expr,
                                              enum side side, size_t machine)
{
    return probe_eval_on(probe, expr, side, probe->ads[machine]);
}

/*
 * Takes out of `from` every machine that agrees with `machine` in all that this round has read,
 * and adds them to `to`, which may be NULL.
 */
void probe_move_alike(struct probe *probe, size_t machine, uint64_t *from, uint64_t *to);

uint64_t probe_work(const struct probe *probe);

/* Returns true once the work has reached `stop_at`, or memory has run out. */
bool probe_must_stop(const struct probe *probe);

#endif
