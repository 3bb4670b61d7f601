#include "checks.h"
#include "conf_file.h"
#include "live.h"
#include "print.h"

#include "config/program.h"

#define DEFAULT_NODES 10

enum { FLAG_DUMP, FLAG_MACHINES, FLAG_JOBS, FLAG_HISTORY, FLAG_NODES, FLAGS };

static const struct flag flags[FLAGS] = {
    [FLAG_DUMP] = {"dump", "FILE", "a host's `condor_config_val -dump`, config file or config.d",
                   true},
    [FLAG_MACHINES] = {"machines", "FILE", "saved `condor_status -long`", true},
    [FLAG_JOBS] = {"jobs", "FILE", "saved `condor_q -allusers -long`, for the widest job", true},
    [FLAG_HISTORY] = {"history", "FILE", "saved `condor_history -long`, for run times", true},
    [FLAG_NODES] = {"nodes", "N", "live: ask at most N startds for their config (default: 10)",
                    false},
};

static const char *const formats[] = {"text", "csv", NULL};

static int read_ads(const struct given *files, struct classad_reading reading, struct error *error)
{
    for (size_t i = 0; i < files->count; i++) {
        struct classad_reading fresh = reading;
        if (classad_read_path(&fresh, files->values[i], error) < 0)
            return -1;
    }
    return 0;
}

static int read_files(struct inputs *inputs, const struct given given[], struct error *error)
{
    for (size_t i = 0; i < given[FLAG_DUMP].count; i++) {
        const char *path = given[FLAG_DUMP].values[i];
        struct conf *conf = inputs_new_conf(inputs);
        if (conf == NULL)
            return fail_memory(error);
        if (conf_read_path(conf, path, error) < 0)
            return -1;
        inputs_add_host(inputs,
                        same_text(path, "-") ? "standard input"
                                             : arena_printf(inputs->arena, "file %s", path),
                        conf, ALL_ROLES);
    }
    for (size_t i = 0; i < given[FLAG_MACHINES].count; i++) {
        if (slots_read_path(&inputs->slots, given[FLAG_MACHINES].values[i], error) < 0)
            return -1;
    }
    inputs->queue_seen = given[FLAG_JOBS].count > 0;
    if (inputs_settle_machines(inputs, error) < 0 ||
        read_ads(&given[FLAG_JOBS], inputs_queue_reading(inputs), error) < 0)
        return -1;
    return read_ads(&given[FLAG_HISTORY], history_reading(&inputs->history), error);
}

static bool reads_files(const struct invocation *call)
{
    return call->given[FLAG_DUMP].count + call->given[FLAG_MACHINES].count > 0;
}

static int read_flags(const struct invocation *call, int64_t *nodes, struct error *error)
{
    const char *text = flag_value(call, FLAG_NODES);
    if (!reads_files(call) && call->given[FLAG_JOBS].count + call->given[FLAG_HISTORY].count > 0)
        return fail(error, "--jobs and --history go with --dump or --machines");
    if (text != NULL && reads_files(call))
        return fail(error, "--nodes is for a live pool, not for --dump or --machines");
    if (text != NULL && parse_integer(text, 0, QUANTITY_MAX, nodes, error) < 0)
        return fail_in(error, "--nodes");
    return 0;
}

static enum status advise(struct invocation *call, struct inputs *inputs, struct error *error)
{
    struct advice advice = {.inputs = inputs, .arena = call->arena, .keys.arena = call->arena};
    inputs_complete(inputs);
    checks_run(&advice);
    if (arena_check(call->arena, error) < 0)
        return STATUS_FAILED;
    if (same_text(call->format, "csv"))
        advice_print_csv(&advice, stdout);
    else
        advice_print(&advice, stdout);
    return arena_check(call->arena, error) < 0 || advice_count(&advice, LEVEL_ERROR) > 0
               ? STATUS_FAILED
               : STATUS_DONE;
}

static enum status run(struct invocation *call, struct error *error)
{
    int64_t nodes = DEFAULT_NODES;
    if (read_flags(call, &nodes, error) < 0)
        return STATUS_USAGE;
    struct inputs inputs;
    int result = inputs_start(&inputs, &call->settings, call->arena, error);
    if (result == 0)
        result = reads_files(call) ? read_files(&inputs, call->given, error)
                                   : inputs_ask(&inputs, (size_t)nodes, error);
    const enum status status = result < 0 ? STATUS_FAILED : advise(call, &inputs, error);
    inputs_end(&inputs);
    return status;
}

int main(int argc, char *argv[])
{
    static const struct program program = {
        .name = "advise",
        .summary =
            "Finds what in HTCondor's configuration starves wide jobs, and prints the lines\n"
            "that fix it. It asks the live pool, unless it is given files. It exits 1 if\n"
            "it finds an error.\n\n"
            "    elbowroom advise --dump manager.dump node.dump --machines machines.ads",
        .flags = flags,
        .flag_count = FLAGS,
        .formats = formats,
        .run = run};
    return program_main(&program, argc, argv);
}
