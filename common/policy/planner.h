/* What the planner's steps share while they make one plan. docs/planner.md tells the rules. */
#ifndef ELBOWROOM_POLICY_PLANNER_H
#define ELBOWROOM_POLICY_PLANNER_H

#include "base/index.h"
#include "policy/forecast.h"

struct owner {
    int64_t machines;    /* being cleared for them */
    int64_t last_served; /* when their latest clearing began */
    uint64_t widths;     /* a bit for each size of job that those machines are for */
};

/* A wide demand that could run or has a clearing, with the parts that the analysis split joined. */
struct want {
    const struct demand *demand;
    struct want *same_id; /* the next with this id, which matches other machines */
    struct owner *owner;
    struct lane *lane;
    int64_t idle, fitting, blocked, in_turn; /* jobs */

    int64_t held;           /* jobs that clearings are for */
    int64_t coming;         /* those of them whose room is not free for the taking yet */
    struct site *clearings; /* linked by `next` */
    int64_t strikes, backoff_until;

    const char *refusal; /* why the rest get nothing */
    bool closed;         /* for this plan */
    int64_t expected;    /* when room that wide jobs leave should come; 0 if not known */
};

/* Why a machine cannot begin a clearing. The words are in obstacles.c. */
enum obstacle {
    OBSTACLE_NONE,
    OBSTACLE_CLEARING,
    OBSTACLE_KILLS,
    OBSTACLE_NO_CLAUSE,
    OBSTACLE_EXCLUDED,
    OBSTACLE_SHARED,
    OBSTACLE_FOREIGN,
    OBSTACLE_STALE,
    OBSTACLE_RESTING,
    OBSTACLE_HAS_ROOM,
    OBSTACLE_IN_TURN,
    OBSTACLE_COUNT
};

/* A machine, and what the plan does with it. */
struct site {
    const struct machine *machine;
    struct marks marks; /* as they will stand */
    enum verb verb;
    const char *reason;
    double expected_idle_core_hours;

    bool our_drain;
    bool live;    /* a clearing of ours goes on after this plan */
    bool foreign; /* somebody else drains or reserves it */
    bool stale;
    enum obstacle obstacle;

    struct want *want;
    struct site *next;
    int64_t taken; /* jobs that have started in its room */
    int64_t row;   /* 1 + its place among the plan's clearings, or 0 */

    const struct sketch *sketch;
    const uint64_t *ends;
    struct forecast *forecast; /* the last one asked for */
};

struct planner {
    const struct pool *pool;
    const struct settings *settings;
    struct plan *plan;
    struct arena *arena;
    int64_t now;
    struct forecaster forecaster;

    struct site *sites; /* one for each machine */
    size_t site_count;
    struct want *wants; /* most urgent first */
    size_t want_count;
    struct index want_ids, owner_names;
    struct want **first_with_id;
    struct owner *owners;
    const struct schedd *silent; /* one that did not answer, or NULL */
    const char *awaited_schedd;  /* one whose silence keeps a clearing going, or NULL */

    /* The limits, and what is left of them. */
    int64_t machine_limit, machines_left;
    int64_t starts_left, next_start;
    int64_t job_target, jobs_left;
    int64_t core_limit, cores_left;
    int64_t widest_running; /* in cores */

    struct filler *fillers; /* the shortest first */
    size_t filler_count;
    struct rankings *rankings;
    struct leavers *leavers;
};

/* wants.c */
void list_wants(struct planner *planner);
struct want *first_want(const struct planner *planner, const char *id);
struct owner *find_owner(const struct planner *planner, const char *name);
/* Blocked jobs that no clearing is for. */
int64_t unserved(const struct want *want);
uint64_t width_bit(struct shape shape);
/* Counts a live clearing, as its marks stand, towards a want and against the limits; or no more. */
void enlist(struct planner *planner, struct site *site, struct want *want);
void discharge(struct planner *planner, struct site *site);

/* survey.c: sorts the machines into ours, others' and free, and lists the clearings seen. */
void survey(struct planner *planner);
/* Brings the site's row among the plan's clearings up to date with its marks. */
void record_clearing(struct planner *planner, struct site *site, const char *reason);
/* Seconds for which a drain is sure to kill no job there. */
int64_t protection(const struct planner *planner, const struct machine *machine);

/* review.c */
void stop_clearings(struct planner *planner);
/* Gives each clearing that is left to its own demand, or to another, or else ends it. */
void assign_clearings(struct planner *planner);

/* steps.c: the actions on one machine. */
void start_clearing(struct planner *planner, struct site *site, struct want *want);
void dedicate(struct site *site, const struct want *want);
void end_clearing(struct planner *planner, struct site *site, enum ending ending,
                  const char *reason);
void end_to_protect(struct planner *planner, struct site *site);
/* Gives each clearing that goes on the action it needs, if any. */
void tend_clearings(struct planner *planner);
/* Jobs that the site's clearing has yet to make room for. */
int64_t pending(const struct site *site);
const struct forecast *site_forecast(struct planner *planner, struct site *site, struct shape need);

/* limits.c */
void set_limits(struct planner *planner);
/* Returns why no machine may begin, or NULL. */
const char *start_refusal(const struct planner *planner);
/* Returns why no room may be made for one more of the want's jobs, or NULL. */
const char *share_refusal(const struct planner *planner, const struct want *want);
/* Returns the machine's starts that will still count against per_hour under new marks. */
const char *starts_to_carry(const struct planner *planner, const struct site *site);

/* backoff.c */
void read_backoffs(struct planner *planner);
void strike(struct planner *planner, struct site *site);
/* Returns the site's backoffs without those that are forgotten. */
const char *backoffs_to_carry(const struct planner *planner, const struct site *site);

/* backfill.c */
void list_fillers(struct planner *planner);
/* Returns the owners whose undeclared small jobs should end before the room is due. */
const char *backfill_owners(const struct planner *planner, const struct marks *marks);

/* obstacles.c */
enum obstacle find_obstacle(const struct planner *planner, const struct site *site);
enum obstacle obstacle_for(const struct site *site, struct shape need);
const char *explain_obstacles(const struct planner *planner, const struct want *want);

/* ranking.c: up to `most` machines that could begin for the want, the most promising first. */
size_t short_list(struct planner *planner, const struct want *want, struct site **list,
                  size_t most);

/* supply.c: the room that a want's jobs get without one more clearing. */
struct supply {
    int64_t first;    /* seconds until the next job should start, or NEVER */
    int64_t last;     /* and until the last one should */
    int64_t run_time; /* after which a job's room serves another, or NEVER */
};
struct supply expect_supply(struct planner *planner, struct want *want);

/* choose.c */
void choose_machines(struct planner *planner);

/* daemon.c */
void switch_daemon(struct planner *planner);

/* notes.c */
void write_notes(struct planner *planner);

#endif
