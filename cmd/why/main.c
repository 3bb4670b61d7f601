#include "advice.h"
#include "dag.h"
#include "like.h"
#include "listing.h"
#include "names.h"
#include "place.h"
#include "print.h"
#include "queue.h"
#include "state.h"
#include "trials.h"

#include "ads/ask_snapshot.h"
#include "base/units.h"

#include <string.h>

#define OPERAND_LIMIT 50

enum { FLAG_SCHEDD = SNAPSHOT_FLAG_COUNT, FLAG_ALL };
static const struct flag flags[] = {
    SNAPSHOT_FLAGS,
    {"schedd", "NAME", "look only at this schedd", false},
    {"all", NULL, "list every wide job that waits, by expected start", false},
};

/* Any other word is a name. */
static bool is_meant_as_id(const char *word)
{
    const char after_digits = word[strspn(word, "0123456789")];
    return after_digits == '\0' || after_digits == '.';
}

static int parse_job(const char *word, struct question *question, struct arena *arena,
                     struct error *error)
{
    const char *dot = strchr(word, '.');
    if (parse_integer(arena_strndup(arena, word, strcspn(word, ".")), 1, INT32_MAX,
                      &question->cluster, error) < 0 ||
        (dot != NULL && parse_integer(dot + 1, 0, INT32_MAX, &question->proc, error) < 0))
        return fail(error, "\"%.100s\" is no job id, such as 1234.0 (see --help)", word);
    return 0;
}

static int read_call(struct inquiry *inquiry, struct error *error)
{
    const struct invocation *call = inquiry->call;
    const bool all = flag_value(call, FLAG_ALL) != NULL;
    if (all == (call->operands.count > 0))
        return fail(
            error,
            "name a job such as 1234.0, a DAG, a user or a group; or give only --all (see --help)");
    if (call->operands.count > OPERAND_LIMIT)
        return fail(error, "more jobs and names than the limit of %d", OPERAND_LIMIT);
    if (all && ARENA_PUSH(call->arena, inquiry->listings, inquiry->listing_count) != NULL)
        inquiry->listings->subject = SUBJECT_WIDE;
    for (size_t i = 0; i < call->operands.count; i++) {
        const char *word = call->operands.values[i];
        if (!is_meant_as_id(word))
            continue;
        struct question *question = ARENA_PUSH(call->arena, inquiry->questions, inquiry->count);
        if (question == NULL)
            return fail_memory(error);
        *question =
            (struct question){.operand = i, .proc = -1, .answer = {.job = word, .count = 1}};
        if (parse_job(word, question, call->arena, error) < 0)
            return -1;
    }
    return check_snapshot_flags(call, error);
}

static bool owns_jobs(const struct census *census, const char *name)
{
    for (size_t i = 0; i < census->count; i++) {
        if (same_text(census->entries[i].owner, name))
            return true;
    }
    return false;
}

/* Sets which operands are names. A number that is no job's may be a user's. */
static int find_names(struct inquiry *inquiry, struct census *census, bool named[OPERAND_LIMIT],
                      struct error *error)
{
    const struct given *words = &inquiry->call->operands;
    bool wanted = false;
    for (size_t i = 0; i < words->count; i++) {
        named[i] = !is_meant_as_id(words->values[i]);
        wanted = wanted || named[i];
    }
    EACH_QUESTION (inquiry, at)
        wanted = wanted || (at->proc < 0 && at->answer.state == STATE_MISSING);
    if (wanted && take_census(inquiry, census, error) < 0)
        return -1;
    EACH_QUESTION (inquiry, at) {
        if (at->answer.state == STATE_MISSING && owns_jobs(census, at->answer.job))
            at->silent = named[at->operand] = true;
    }
    return 0;
}

static int look_at_pool(struct inquiry *inquiry, bool any_name, struct stages *stages,
                        struct error *error)
{
    const struct pool *pool = &stages->snapshot;
    const char *trials = list_trials(inquiry);
    if (arena_check(stages->arena, error) < 0)
        return -1;
    if (is_blank(trials) && !any_name && inquiry->listing_count == 0)
        return 0;
    if (ask_snapshot(inquiry->call, trials, &stages->snapshot, error) < 0)
        return -1;
    for (const struct schedd *at = pool->schedds; at < pool->schedds + pool->schedd_count; at++) {
        index_add(&inquiry->schedds.names, or_blank(at->name));
        if (!at->answered && schedd_is_wanted(&inquiry->schedds, at->name))
            schedd_is_silent(&inquiry->schedds, or_blank(at->name), at->reason);
    }
    return check_wanted_schedd(&inquiry->schedds, error) < 0 ? -1
                                                             : run_stages(stages, inquiry, error);
}

struct answers {
    struct answer **items;
    size_t count;
};

static void gather(struct answers *answers, struct answer *answer, struct arena *arena)
{
    if (answer->part != NULL &&
        arena_push(arena, &answers->items, &answers->count, sizeof(void *)) != NULL)
        answers->items[answers->count - 1] = answer;
}

static int answer_all(struct inquiry *inquiry, const struct stages *stages, struct error *error)
{
    struct answers answers = {0};
    EACH_QUESTION (inquiry, at) {
        if (at->trial != 0 && !at->silent)
            answer_from(stages, find_place(stages, at, at->like_ahead), &at->answer);
        gather(&answers, &at->answer, stages->arena);
    }
    EACH_LISTING(inquiry, at)
    {
        fill_listing(inquiry, stages, at);
        for (size_t i = 0; i < at->kind_count; i++)
            gather(&answers, &at->kinds[i], stages->arena);
    }
    if (explain_free_room(stages, answers.items, answers.count, error) < 0)
        return -1;
    EACH_QUESTION (inquiry, at) {
        if (advise_size(stages, at, error) < 0)
            return -1;
    }
    EACH_LISTING(inquiry, at)
    sort_listing(at);
    return arena_check(stages->arena, error);
}

/* Clears `whole` if something that was asked about is not answered for. */
static int inquire(struct inquiry *inquiry, bool *whole, struct error *error)
{
    const struct invocation *call = inquiry->call;
    struct stages stages = {.settings = &call->settings, .arena = call->arena};
    struct census census = {0};
    bool named[OPERAND_LIMIT] = {0};
    if (find_jobs(inquiry, error) < 0 || find_names(inquiry, &census, named, error) < 0 ||
        open_dags(inquiry, error) < 0)
        return -1;
    EACH_QUESTION (inquiry, at) {
        describe_state(inquiry, at);
        *whole = *whole && (at->silent || at->answer.state >= STATE_IDLE);
    }
    if (count_like_ahead(inquiry, error) < 0 ||
        look_at_pool(inquiry, memchr(named, true, sizeof named) != NULL, &stages, error) < 0)
        return -1;
    for (size_t i = 0; i < call->operands.count; i++) {
        struct error problem;
        if (named[i] && resolve_name(inquiry, i, &census, &stages.snapshot.books, &problem) < 0) {
            program_warn(call, "%s", printable(call->arena, problem.message));
            *whole = false;
        }
    }
    *whole = *whole && (inquiry->listing_count == 0 || inquiry->schedds.silent.count == 0);
    if (answer_all(inquiry, &stages, error) < 0)
        return -1;
    print_answers(inquiry, &stages.snapshot);
    return arena_check(call->arena, error);
}

static enum status run(struct invocation *call, struct error *error)
{
    struct inquiry inquiry = {.call = call,
                              .schedds = {.call = call,
                                          .rules = &inquiry.rules,
                                          .files = &call->given[FLAG_JOBS],
                                          .wanted = flag_value(call, FLAG_SCHEDD),
                                          .names = {.arena = call->arena},
                                          .silent = {.arena = call->arena}},
                              .store = {.arena = call->arena}};
    if (read_call(&inquiry, error) < 0 ||
        ad_rules_start(&inquiry.rules, &call->settings, call->arena, error) < 0)
        return STATUS_USAGE;
    bool whole = true;
    const int result = inquire(&inquiry, &whole, error);
    classad_evaluator_free(&inquiry.rules.evaluator);
    return result == 0 && whole ? STATUS_DONE : STATUS_FAILED;
}

int main(int argc, char *argv[])
{
    static const char *const formats[] = {"text", "csv", NULL};
    static const struct program program = {
        .name = "why",
        .summary =
            "Says why jobs are not running, what is being done for them, and when they should\n"
            "start. Name a job, a DAG's id, a user or an accounting group. Needs only READ,\n"
            "and changes nothing:\n"
            "    elbowroom why 1234.0\n"
            "    elbowroom why atlas",
        .operands = "JOB|NAME...",
        .flags = flags,
        .flag_count = COUNT_OF(flags),
        .formats = formats,
        .run = run,
    };
    return program_main(&program, argc, argv);
}
