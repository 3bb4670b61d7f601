/* How many machines may clear, how often one may begin, and how much room wide jobs may have. */
#include "policy/planner.h"

#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define STARTS_PER_MACHINE 128

/* Shares such as 10% are not exact, and must not round 3 up to 4. */
#define SLACK 1e-9

/* 5 an hour is 5 starts in any hour; 0.5 is one in any two; 2.5 is two in any 48 minutes. */
static double starts_per_window(const struct settings *settings)
{
    return settings->per_hour == 0 ? 0 : MAX(floor(settings->per_hour), 1);
}

static int64_t window(const struct settings *settings)
{
    if (settings->per_hour == 0 || isinf(settings->per_hour))
        return 0;
    const double seconds = starts_per_window(settings) / settings->per_hour * (double)HOUR;
    return (int64_t)MIN(ceil(seconds - SLACK), (double)QUANTITY_MAX);
}

struct starts {
    int64_t after;
    int64_t times[STARTS_PER_MACHINE];
    size_t count;
};

static void add_start(struct starts *starts, int64_t time)
{
    for (size_t i = 0; i < starts->count; i++) {
        if (starts->times[i] == time)
            return;
    }
    if (time > MAX(starts->after, 0) && time <= QUANTITY_MAX && starts->count < STARTS_PER_MACHINE)
        starts->times[starts->count++] = time;
}

/* The drain that a clearing began with is the same start as its marks tell of. */
static void list_starts(const struct planner *planner, const struct machine *machine,
                        struct starts *starts)
{
    const struct marks *marks = &machine->marks;
    const bool same = marks->since != 0 && marks->until == 0 &&
                      machine->drain_started >= marks->since &&
                      (marks->ended == 0 || machine->drain_started <= marks->ended);
    starts->after = planner->now - window(planner->settings);
    starts->count = 0;
    add_start(starts, machine->drain_started);
    if (!same)
        add_start(starts, marks->since);
    char *end = NULL;
    for (const char *at = or_blank(marks->earlier_starts);; at = end) {
        const int64_t time = strtoll(at, &end, 10);
        if (end == at)
            break;
        add_start(starts, time);
    }
}

const char *starts_to_carry(const struct planner *planner, const struct site *site)
{
    if (window(planner->settings) == 0)
        return NULL;
    struct starts starts;
    struct text text = {.arena = planner->arena};
    list_starts(planner, site->machine, &starts);
    for (size_t i = 0; i < starts.count; i++)
        text_printf(&text, "%s%" PRId64, i > 0 ? " " : "", starts.times[i]);
    return text_string(&text);
}

static void set_rate(struct planner *planner)
{
    const struct settings *settings = planner->settings;
    planner->starts_left = (int64_t)MIN(starts_per_window(settings), (double)QUANTITY_MAX);
    planner->next_start = planner->now + window(settings);
    for (size_t i = 0; i < planner->site_count && window(settings) > 0; i++) {
        struct starts starts;
        list_starts(planner, planner->sites[i].machine, &starts);
        planner->starts_left -= (int64_t)starts.count;
        for (size_t j = 0; j < starts.count; j++)
            planner->next_start = MIN(planner->next_start, starts.times[j] + window(settings));
    }
}

void set_limits(struct planner *planner)
{
    const struct settings *settings = planner->settings;
    int64_t machines = 0;
    int64_t cpus = 0;
    int64_t queue = 0;
    for (size_t i = 0; i < planner->site_count; i++) {
        const struct machine *machine = planner->sites[i].machine;
        machines += machine->type != SLOT_STATIC;
        cpus += machine->total.cpus;
        for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count;
             job++) {
            if (!job->wide)
                continue;
            queue++;
            planner->jobs_left--;
            planner->cores_left -= job->shape.cpus;
            planner->widest_running = MAX(planner->widest_running, job->shape.cpus);
        }
    }
    for (const struct want *want = planner->wants; want < planner->wants + planner->want_count;
         want++) {
        if (want->backoff_until > planner->now)
            continue;
        queue += want->idle;
        planner->jobs_left -= want->fitting;
        planner->cores_left -= want->fitting * want->demand->shape.cpus;
    }
    const struct amount most = settings->max_concurrent;
    planner->machine_limit =
        (int64_t)(most.is_share ? ceil(most.value * (double)machines - SLACK) : most.value);
    planner->job_target = MAX((int64_t)ceil(settings->queue_ratio * (double)queue - SLACK), 1);
    planner->core_limit = (int64_t)(settings->max_share * (double)cpus + SLACK);
    planner->machines_left += planner->machine_limit;
    planner->jobs_left += planner->job_target;
    planner->cores_left += planner->core_limit;
    set_rate(planner);
}

const char *start_refusal(const struct planner *planner)
{
    struct arena *arena = planner->arena;
    if (planner->pool->cycle.paused)
        return arena_printf(arena, "nothing new starts while %s exists",
                            planner->settings->pause_file);
    if (planner->machines_left <= 0)
        return arena_printf(arena, "max_concurrent lets %" PRId64 " machine%s clear at once",
                            planner->machine_limit, plural(planner->machine_limit));
    if (planner->settings->per_hour == 0)
        return "per_hour is 0";
    if (planner->starts_left <= 0)
        return arena_printf(arena, "per_hour = %g allows no other start before %s",
                            planner->settings->per_hour, format_utc(arena, planner->next_start));
    return NULL;
}

/* Narrower jobs pass their room on to each other, and could keep the share full for ever. */
static bool is_starving(const struct planner *planner, const struct want *want)
{
    const struct demand *demand = want->demand;
    return demand->shape.cpus > planner->widest_running && demand->queued != 0 &&
           planner->now - demand->queued > planner->settings->max_duration &&
           planner->machines_left == planner->machine_limit && want->fitting == 0;
}

const char *share_refusal(const struct planner *planner, const struct want *want)
{
    const struct settings *settings = planner->settings;
    if (planner->cores_left == planner->core_limit || is_starving(planner, want))
        return NULL;
    if (planner->jobs_left <= 0)
        return arena_printf(planner->arena,
                            "queue_ratio = %g%% aims at %" PRId64
                            " wide job%s, and so many run or have room coming",
                            settings->queue_ratio * 100, planner->job_target,
                            plural(planner->job_target));
    if (planner->cores_left < want->demand->shape.cpus)
        return arena_printf(planner->arena,
                            "max_share = %g%% gives wide jobs %" PRId64 " cores, and %" PRId64
                            " are in use or coming",
                            settings->max_share * 100, planner->core_limit,
                            planner->core_limit - planner->cores_left);
    return NULL;
}
