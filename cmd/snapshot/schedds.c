/* Asks each schedd by name, several at a time. The first question has one timeout, the rest
 * another. */
#include "bookings.h"
#include "survey.h"

#include <inttypes.h>
#include <time.h>

/* In the order asked. A schedd has answered once it is past the factories. */
enum question { IDLE_JOBS, FACTORIES, RUNNING_JOBS, HISTORY, QUESTION_COUNT };

struct questions {
    struct survey *survey;
    const char *idle_attributes, *running_attributes, *history_attributes;
    const char *running_constraint, *history_limit;
};

struct interview {
    const struct questions *questions;
    struct schedd *schedd;
    enum question question;
    int64_t deadline;
};

static int64_t clock_seconds(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec;
}

static struct command command_for(const struct interview *interview)
{
    const struct questions *questions = interview->questions;
    const enum question question = interview->question;
    struct command command =
        pool_command(questions->survey, question == HISTORY ? "condor_history" : "condor_q");
    command_add(&command, "-name", interview->schedd->name);
    if (question == IDLE_JOBS)
        command_add(&command, "-allusers", "-constraint", ("JobStatus == 1 && " JOB_ON_OFFER),
                    "-group-by", "-long", "-attributes", questions->idle_attributes);
    else if (question == FACTORIES) /* in full: only -group-by adds what attributes refer to */
        command_add(&command, "-allusers", "-factory", "-long");
    else if (question == RUNNING_JOBS)
        command_add(&command, "-allusers", "-constraint", questions->running_constraint, "-long",
                    "-attributes", questions->running_attributes);
    else
        command_add(&command, "-limit", questions->history_limit, "-long", "-attributes",
                    questions->history_attributes);
    return command;
}

static int read_answer(const struct child *child, struct error *error)
{
    const struct interview *interview = child->context;
    struct survey *survey = interview->questions->survey;
    if (child->status != 0)
        return fail(error, "%s", child->problem);
    /* Its jobs cannot be judged. If the schedd is down, condor_q has said that more plainly. */
    const char *unjudged = policy_of(survey, interview->schedd->name)->problem;
    if (unjudged != NULL)
        return fail(error, "%s", unjudged);
    survey->queue.schedd = interview->schedd->name;
    struct classad_reading reading =
        interview->question == HISTORY        ? history_reading(&survey->history)
        : interview->question == RUNNING_JOBS ? running_jobs_reading(&survey->queue)
                                              : queue_reading(&survey->queue);
    return classad_read_descriptor(&reading, child->output, child->command.words[0], error);
}

static int take_answer(struct child *child, struct error *error)
{
    struct interview *interview = child->context;
    const struct invocation *call = interview->questions->survey->call;
    struct schedd *schedd = interview->schedd;
    struct error problem;
    if (read_answer(child, &problem) < 0) {
        /* It has nothing on offer here, so nothing that waits is hidden. */
        if (!schedd_is_offering(&interview->questions->survey->flocking, schedd->name)) {
            schedd->answered = true;
            return arena_check(call->arena, error);
        }
        if (!schedd->answered)
            schedd->reason = arena_strdup(call->arena, problem.message);
        else
            program_warn(call, "run times will be less exact without the %s of schedd %s: %s",
                         interview->question == HISTORY ? "history" : "running jobs", schedd->name,
                         problem.message);
        if (!schedd->answered || child->timed_out)
            return arena_check(call->arena, error);
    }
    schedd->answered = interview->question >= FACTORIES;
    interview->question++;
    if (interview->question == (call->settings.history_jobs > 0 ? QUESTION_COUNT : HISTORY))
        return 0;
    if (interview->deadline == 0)
        interview->deadline = clock_seconds() + call->settings.timeout;
    const int64_t left = interview->deadline - clock_seconds();
    child->timeout = left > 1 ? left : 1;
    child->command = command_for(interview);
    return 1;
}

/* condor_q finds no job unless all that the constraint reads is asked for too. */
#define CONSTRAINT_ATTRIBUTES "CpusProvisioned,MemoryProvisioned,GPUsProvisioned,LastJobStatus"

/* A job that was running when idle jobs were asked for, and is idle now, must not be missed. */
#define RUNS_OR_JUST_RAN                                                                           \
    "JobStatus == 2 || JobStatus == 1 && LastJobStatus == 2 && EnteredCurrentStatus >= %" PRId64

/* The claim was made for a larger job. Less than 128 MB is the startd's rounding. */
#define CLAIM_IS_LARGER                                                                            \
    "CpusProvisioned > RequestCpus || GPUsProvisioned > (RequestGPUs ?: 0) || "                    \
    "MemoryProvisioned >= RequestMemory + 128"

int ask_schedds(struct survey *survey, struct error *error)
{
    const struct settings *settings = &survey->call->settings;
    struct arena *arena = survey->call->arena;
    struct pool *pool = &survey->pool;
    if (is_blank(pool->schedds[0].name))
        return 0;
    if (ask_for_policies(survey, error) < 0)
        return -1;
    const struct questions questions = {
        .survey = survey,
        .idle_attributes =
            mentions_projection(&survey->names, IDLE_JOB_ATTRIBUTES, &survey->queue.relevant),
        .running_attributes =
            projection_with(survey, RUNNING_JOB_ATTRIBUTES "," CONSTRAINT_ATTRIBUTES, true),
        .history_attributes = projection_with(survey, HISTORY_ATTRIBUTES, false),
        /* Of the others, their slots say all there is to know. */
        .running_constraint =
            arena_printf(arena,
                         "(" RUNS_OR_JUST_RAN ") && (%s(%s) =!= undefined || (%s) || "
                         "isUndefined(RequestCpus + RequestMemory) || "
                         "JobMaxVacateTime > 0 || KillSigTimeout > 0 || %s)",
                         pool->cycle.time, or_booked(survey),
                         classad_unparse(arena, survey->rules.runtime_limit),
                         classad_unparse(arena, survey->rules.wide), CLAIM_IS_LARGER),
        .history_limit = arena_printf(arena, "%" PRId64, settings->history_jobs),
    };
    struct interview *interviews = arena_alloc(arena, pool->schedd_count, sizeof *interviews);
    struct child *children = arena_alloc(arena, pool->schedd_count, sizeof *children);
    if (interviews == NULL || children == NULL)
        return fail_memory(error);
    size_t count = 0;
    for (size_t i = 0; i < pool->schedd_count; i++) {
        pool->schedds[i].answered = !schedd_is_present(&survey->flocking, pool->schedds[i].name);
        if (pool->schedds[i].answered)
            continue;
        interviews[i] = (struct interview){.questions = &questions, .schedd = &pool->schedds[i]};
        children[count++] = (struct child){.command = command_for(&interviews[i]),
                                           .timeout = settings->timeout,
                                           .context = &interviews[i]};
    }
    return children_run(children, count, (size_t)settings->parallel, take_answer, error);
}
