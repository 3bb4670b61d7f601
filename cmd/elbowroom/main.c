/* The one command on an administrator's PATH. It runs the programs that lie beside it. */
#include "base/text.h"
#include "config/home.h"
#include "config/program.h"

#include <paths.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum kind {
    PROGRAM, /* reads all of its own flags */
    SCRIPT,  /* --config and --version are handled here, so that no script repeats them */
    BUILT_IN
};

struct verb {
    const char *name;
    enum kind kind;
    const char *summary;
    const char *heading; /* in --help, before the first of a group */
};

static const struct verb verbs[] = {
    {"demo", SCRIPT, "run the pipeline on a recorded pool; needs no HTCondor", "To begin"},
    {"advise", PROGRAM, "find what in HTCondor's configuration starves wide jobs", NULL},
    {"simulate", PROGRAM, "compare the waste and wait of each method on a workload", NULL},
    {"cycle", SCRIPT, "run the whole pipeline once, under a lock and a deadline", "From cron"},
    {"daily-report", SCRIPT, "write and mail yesterday's report; remove old files", NULL},
    {"snapshot", PROGRAM, "read the pool's machines and jobs", "The pipeline, in order"},
    {"analyze-demand", PROGRAM, "say why each group of idle jobs waits", NULL},
    {"plan-drain", PROGRAM, "decide how much room to make, and where", NULL},
    {"apply-drain", PROGRAM, "carry out a plan, and append it to the ledger", NULL},
    {"why", PROGRAM, "say why a job, or the jobs of a user, group or DAG, wait",
     "To look things up"},
    {"bookings", PROGRAM, "check bookings.ini, and say how each booking stands", NULL},
    {"report", PROGRAM, "say what making room cost and bought", NULL},
    {"status", PROGRAM, "say how the last cycle went, also to Nagios or Prometheus", NULL},
    {"setting", BUILT_IN, "print the value of each setting named", NULL},
    {"lift", PROGRAM, "end the backoff of one submitter or machine", "To step in"},
};

struct request {
    const struct verb *verb; /* NULL until one is named */
    bool help, version;
    char **words; /* what is passed on; the first is kept free for the program's name */
    size_t count;
};

static void print_help(void)
{
    printf("usage: elbowroom [--config FILE] COMMAND [FLAGS]\n\n"
           "Makes room for wide jobs in an HTCondor pool, only while they wait.\n");
    for (const struct verb *verb = verbs; verb < verbs + COUNT_OF(verbs); verb++) {
        if (verb->heading != NULL)
            printf("\n%s:\n", verb->heading);
        printf("  %-16s%s\n", verb->name, verb->summary);
    }
    printf("\nFlags:\n"
           "  --config FILE   settings (default: $ELBOWROOM_CONFIG, else the installed file)\n"
           "  --help          print this help; after a command, that command's\n"
           "  --version       print the version\n"
           "\nMore: man elbowroom\n");
}

static int find_verb(const char *name, const struct verb **found, struct error *error)
{
    const struct verb *nearest = verbs;
    size_t least = SIZE_MAX;
    for (const struct verb *verb = verbs; verb < verbs + COUNT_OF(verbs); verb++) {
        if (strcmp(name, verb->name) == 0) {
            *found = verb;
            return 0;
        }
        const bool is_part = strlen(name) > 2 && strstr(verb->name, name) != NULL;
        const size_t distance = is_part ? 1 : edit_distance(name, verb->name);
        if (distance < least) {
            least = distance;
            nearest = verb;
        }
    }
    if (least <= 1 + strlen(nearest->name) / 4)
        return fail(error, "unknown command \"%s\" (did you mean %s?)", name, nearest->name);
    return fail(error, "unknown command \"%s\" (see --help)", name);
}

/* The environment carries the choice to every program that a script runs. */
static int choose_config(const char *path, struct error *error)
{
    if (is_blank(path))
        return fail(error, "--config needs a value (see --help)");
    return setenv("ELBOWROOM_CONFIG", path, 1) == 0 ? 0 : fail_memory(error);
}

/* Moves the words that are passed on to the front of `argv`. */
static int read_request(struct request *request, char *argv[], struct error *error)
{
    static const char config_equals[] = "--config=";
    *request = (struct request){.words = argv, .count = 1};
    for (char **word = argv + 1; *word != NULL; word++) {
        const struct verb *verb = request->verb;
        const bool ours = verb == NULL || verb->kind != PROGRAM;
        int result = 0;
        if (ours && strcmp(*word, "--config") == 0)
            result = choose_config(*++word, error);
        else if (ours && starts_with(*word, config_equals))
            result = choose_config(*word + strlen(config_equals), error);
        else if (ours && strcmp(*word, "--version") == 0)
            request->version = true;
        else if (ours && (strcmp(*word, "--help") == 0 || strcmp(*word, "-h") == 0 ||
                          (verb == NULL && strcmp(*word, "help") == 0)))
            request->help = true;
        else if (verb != NULL)
            request->words[request->count++] = *word;
        else if (**word == '-')
            result = fail(error, "unknown flag %s; a command's flags go after it", *word);
        else
            result = find_verb(*word, &request->verb, error);
        if (result < 0)
            return -1;
    }
    request->words[request->count] = NULL;
    return 0;
}

static enum status print_settings(const struct request *request, struct arena *arena,
                                  struct error *error)
{
    if (request->help) {
        printf("usage: elbowroom setting NAME...\n\n"
               "Prints each setting's value on a line, durations in seconds. With no name, only\n"
               "checks the config file and says which it is.\n\nMore: man elbowroom.ini\n");
        return STATUS_DONE;
    }
    struct settings settings;
    if (settings_load(&settings, default_config(arena), arena, error) < 0)
        return STATUS_USAGE;
    struct text lines = {.arena = arena};
    if (request->count == 1 && is_blank(settings.path))
        text_add(&lines, "no config file: every setting has its default\n");
    else if (request->count == 1)
        text_printf(&lines, "%s: no errors\n", settings.path);
    for (size_t i = 1; i < request->count; i++) {
        const char *value = NULL;
        if (settings_get(&settings, request->words[i], &value, arena, error) < 0)
            return STATUS_USAGE;
        text_printf(&lines, "%s\n", value);
    }
    if (arena_check(arena, error) < 0)
        return STATUS_FAILED;
    fputs(text_string(&lines), stdout);
    return STATUS_DONE;
}

/* Returns only if the program cannot be started. */
static void become(const struct request *request, struct arena *arena, struct error *error)
{
    const char *folder = program_folder(arena);
    if (is_blank(folder)) {
        error_set(error, "cannot find its own folder: /proc is not mounted");
        return;
    }
    const char *inherited = getenv("PATH");
    const char *search =
        arena_printf(arena, "%s:%s", folder, is_blank(inherited) ? _PATH_STDPATH : inherited);
    struct text path = {.arena = arena};
    text_printf(&path, "%s/%s", folder, request->verb->name);
    if (arena_check(arena, error) < 0)
        return;
    char help[] = "--help";
    char *help_words[] = {NULL, help, NULL};
    char **words = request->help ? help_words : request->words;
    words[0] = path.bytes;
    if (setenv("PATH", search, 1) == 0)
        execv(path.bytes, words);
    error_set_errno(error, "cannot run %s", path.bytes);
}

static enum status run(char *argv[], struct arena *arena, struct error *error)
{
    struct request request;
    if (read_request(&request, argv, error) < 0)
        return STATUS_USAGE;
    if (request.version) {
        printf("elbowroom %s\n", ELBOWROOM_VERSION);
        return STATUS_DONE;
    }
    if (request.verb == NULL) {
        print_help();
        if (!request.help)
            error_set(error, "name a command");
        return request.help ? STATUS_DONE : STATUS_USAGE;
    }
    if (request.verb->kind == BUILT_IN)
        return print_settings(&request, arena, error);
    become(&request, arena, error);
    return STATUS_FAILED;
}

int main(int argc, char *argv[])
{
    struct arena arena = {0};
    struct error error = {""};
    enum status status = argc > 0 ? run(argv, &arena, &error) : STATUS_USAGE;
    const bool damaged = ferror(stdout) != 0;
    if ((fclose(stdout) != 0 || damaged) && status == STATUS_DONE) {
        error_set_errno(&error, "cannot write to standard output");
        status = STATUS_FAILED;
    }
    if (status != STATUS_DONE)
        program_warn(&(struct invocation){.name = "elbowroom"}, "%s", error.message);
    arena_free(&arena);
    return (int)status;
}
