#include "config/program.h"
#include "plan/planner.h"
#include "stream/stream.h"

static int make_plan(struct invocation *call, struct plan *plan, struct error *error)
{
    struct pool pool;
    if (pool_read(&pool, STREAM_DEMAND, "-", call->arena, error) < 0)
        return -1;
    const struct estimates *estimates = estimates_learn(&pool, call->arena);
    if (estimates == NULL)
        return fail_memory(error);
    if (plan_drain(&pool, &call->settings, estimates, machine_cost, plan, call->arena, error) < 0)
        return -1;
    return plan_account(&pool, &call->settings, plan, call->arena, error);
}

static enum status run(struct invocation *call, struct error *error)
{
    struct plan plan;
    if (make_plan(call, &plan, error) < 0 ||
        plan_write(&plan, STREAM_PLAN, call->format, stdout, call->arena, error) < 0)
        return STATUS_FAILED;
    return STATUS_DONE;
}

int main(int argc, char *argv[])
{
    static const struct program program = {
        .name = "plan-drain",
        .summary = "Decides where to make room and where to stop. Changes nothing.\n"
                   "  elbowroom snapshot | elbowroom analyze-demand | elbowroom plan-drain",
        .reads_stdin = true,
        .run = run,
    };
    return program_main(&program, argc, argv);
}
