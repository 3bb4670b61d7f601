/* Makes a plan of `lift` actions from a snapshot, and has apply-drain carry it out. */
#include "ads/ask_snapshot.h"
#include "base/child.h"
#include "config/home.h"
#include "demand/backoff.h"
#include "stream/stream.h"

#include <stdlib.h>

enum { FLAG_DRY_RUN };
static const struct flag flags[] = {
    {"dry-run", NULL, "print the commands, and change nothing in the pool", false},
};

static struct plan plan_lifts(const struct pool *pool, const char *name,
                              const struct settings *settings, struct arena *arena)
{
    struct plan plan = {.cycle = pool->cycle};
    for (const struct machine *at = pool->machines; at < pool->machines + pool->machine_count;
         at++) {
        const char *words = lifts_for(at, name, settings, pool->cycle.time, arena);
        if (!is_blank(words) && ARENA_PUSH(arena, plan.actions, plan.action_count) != NULL)
            plan.actions[plan.action_count - 1] =
                (struct action){.verb = VERB_LIFT,
                                .machine = at->name,
                                .startd = at->startd,
                                .address = at->address,
                                .shares_startd = at->type == SLOT_SHARED,
                                .code = "lifted",
                                .reason = arena_printf(arena, "the backoff of %s is lifted", name),
                                .reservations[PLACE_CLEARING].lifted = words};
    }
    return plan;
}

static int plan_as_text(const struct plan *plan, const char **text, struct arena *arena,
                        struct error *error)
{
    char *bytes = NULL;
    size_t length = 0;
    FILE *memory = open_memstream(&bytes, &length);
    if (memory == NULL)
        return fail_memory(error);
    int status = plan_write(plan, STREAM_PLAN, "csv", memory, arena, error);
    const bool lost = ferror(memory) != 0;
    if ((fclose(memory) != 0 || lost) && status == 0)
        status = fail_memory(error);
    *text = status == 0 ? arena_strdup(arena, bytes) : NULL;
    free(bytes);
    return status < 0 ? -1 : arena_check(arena, error);
}

static int show_outcomes(struct child *child, struct error *error)
{
    fputs(child_output_text(child), stdout);
    return child->status == 0 ? 0 : fail(error, "%s", child->problem);
}

/* It is no cycle, so it stays out of the ledger. */
static int apply(const struct invocation *call, const struct plan *plan, struct error *error)
{
    struct arena *arena = call->arena;
    struct child child = {.command = {.arena = arena}, .timeout = call->settings.deadline};
    command_add(&child.command, arena_printf(arena, "%s/apply-drain", program_folder(arena)),
                "--format", "text", "--ledger", "");
    if (flag_value(call, FLAG_DRY_RUN) != NULL)
        command_add(&child.command, "--dry-run");
    if (!is_blank(call->settings.path))
        command_add(&child.command, "--config", call->settings.path);
    if (plan_as_text(plan, &child.input, arena, error) < 0)
        return -1;
    return children_run(&child, 1, 1, show_outcomes, error);
}

static enum status run(struct invocation *call, struct error *error)
{
    if (call->operands.count != 1 || is_blank(call->operands.values[0])) {
        error_set(error, "name one submitter or machine; `elbowroom status` lists the backoffs");
        return STATUS_USAGE;
    }
    const char *name = call->operands.values[0];
    static const struct given no_flags[SNAPSHOT_FLAG_COUNT];
    struct invocation live = *call;
    struct pool pool = {0};
    live.given = no_flags;
    if (ask_snapshot(&live, NULL, &pool, error) < 0)
        return STATUS_FAILED;
    const struct plan plan = plan_lifts(&pool, name, &call->settings, call->arena);
    if (arena_check(call->arena, error) < 0)
        return STATUS_FAILED;
    if (plan.action_count == 0) {
        error_set(error, "%s has no backoff now; `elbowroom status` lists those of the last cycle",
                  name);
        return STATUS_FAILED;
    }
    return apply(call, &plan, error) < 0 ? STATUS_FAILED : STATUS_DONE;
}

int main(int argc, char *argv[])
{
    static const char *const formats[] = {"text", NULL};
    static const struct program program = {
        .name = "lift",
        .summary = "Ends the backoff of one submitter or machine, from the next cycle on.\n"
                   "`elbowroom status` lists them.",
        .operands = "NAME",
        .flags = flags,
        .flag_count = COUNT_OF(flags),
        .formats = formats,
        .run = run,
    };
    return program_main(&program, argc, argv);
}
