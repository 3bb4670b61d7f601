#include "config/program.h"
#include "demand/verdicts.h"
#include "stream/stream.h"

static enum status run(struct invocation *call, struct error *error)
{
    struct pool pool;
    if (pool_read(&pool, STREAM_SNAPSHOT, "-", call->arena, error) < 0 ||
        analyze_demand(&pool, &call->settings, call->arena, error) < 0 ||
        pool_write(&pool, STREAM_DEMAND, call->format, stdout, call->arena, error) < 0)
        return STATUS_FAILED;
    return STATUS_DONE;
}

int main(int argc, char *argv[])
{
    static const struct program program = {
        .name = "analyze-demand",
        .summary = "Says why each group of idle jobs waits, and whether making room would help.\n"
                   "  elbowroom snapshot | elbowroom analyze-demand",
        .reads_stdin = true,
        .run = run,
    };
    return program_main(&program, argc, argv);
}
