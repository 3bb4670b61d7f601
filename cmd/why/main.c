#include "advice.h"
#include "print.h"
#include "queue.h"
#include "state.h"
#include "trials.h"

#include "ads/ask_snapshot.h"
#include "base/text.h"
#include "base/units.h"

#include <string.h>

#define JOB_LIMIT 50

enum { FLAG_SCHEDD = SNAPSHOT_FLAG_COUNT };
static const struct flag flags[] = {
    SNAPSHOT_FLAGS,
    {"schedd", "NAME", "the schedd that has the jobs, if several have such an id", false},
};

static int parse_job(const char *word, struct question *question, struct arena *arena,
                     struct error *error)
{
    const char *dot = strchr(word, '.');
    *question = (struct question){.proc = -1, .answer.job = word};
    if (parse_integer(arena_strndup(arena, word, strcspn(word, ".")), 1, INT32_MAX,
                      &question->cluster, error) < 0 ||
        (dot != NULL && parse_integer(dot + 1, 0, INT32_MAX, &question->proc, error) < 0))
        return fail(error, "\"%.100s\" is no job id, such as 1234.0 (see --help)", word);
    return 0;
}

static int read_call(struct inquiry *inquiry, struct error *error)
{
    const struct invocation *call = inquiry->call;
    if (call->operands.count == 0)
        return fail(error, "name a job, such as 1234.0 (see --help)");
    if (call->operands.count > JOB_LIMIT)
        return fail(error, "more jobs than the limit of %d", JOB_LIMIT);
    for (size_t i = 0; i < call->operands.count; i++) {
        struct question *question = ARENA_PUSH(call->arena, inquiry->questions, inquiry->count);
        if (question == NULL)
            return fail_memory(error);
        if (parse_job(call->operands.values[i], question, call->arena, error) < 0)
            return -1;
    }
    return check_snapshot_flags(call, error);
}

static int answer_all(struct inquiry *inquiry, struct error *error)
{
    const struct invocation *call = inquiry->call;
    struct stages stages = {.settings = &call->settings, .arena = call->arena};
    if (find_jobs(inquiry, &call->given[FLAG_JOBS], flag_value(call, FLAG_SCHEDD), error) < 0)
        return -1;
    EACH_QUESTION (inquiry, at)
        describe_state(inquiry, at);
    const char *trials = list_trials(inquiry);
    if (arena_check(call->arena, error) < 0 ||
        (!is_blank(trials) && (ask_snapshot(call, trials, &stages.snapshot, error) < 0 ||
                               run_stages(&stages, inquiry, error) < 0)))
        return -1;
    EACH_QUESTION (inquiry, at) {
        const struct demand *trial = trial_in(&stages.snapshot, at->trial, call->arena);
        if (trial == NULL)
            continue;
        place_job(&stages, trial, at);
        if (advise_owner(&stages, trial, at, error) < 0)
            return -1;
    }
    if (arena_check(call->arena, error) < 0)
        return -1;
    print_answers(inquiry, &stages.snapshot.cycle);
    return arena_check(call->arena, error);
}

static enum status run(struct invocation *call, struct error *error)
{
    struct inquiry inquiry = {.call = call};
    if (read_call(&inquiry, error) < 0 ||
        ad_rules_start(&inquiry.rules, &call->settings, call->arena, error) < 0)
        return STATUS_USAGE;
    const int result = answer_all(&inquiry, error);
    classad_evaluator_free(&inquiry.rules.evaluator);
    if (result < 0)
        return STATUS_FAILED;
    enum status status = STATUS_DONE;
    EACH_QUESTION (&inquiry, at) {
        if (at->answer.state < STATE_IDLE)
            status = STATUS_FAILED;
    }
    return status;
}

int main(int argc, char *argv[])
{
    static const char *const formats[] = {"text", "csv", NULL};
    static const struct program program = {
        .name = "why",
        .summary = "Says why each job is not running, what is being done for it, when it should\n"
                   "start, and what its owner could change. Needs only READ, and changes nothing:\n"
                   "    elbowroom why 1234.0",
        .operands = "JOB...",
        .flags = flags,
        .flag_count = COUNT_OF(flags),
        .formats = formats,
        .run = run,
    };
    return program_main(&program, argc, argv);
}
