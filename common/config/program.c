#include "config/program.h"

#include "base/text.h"
#include "config/home.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The flags of every program, which follow its own. */
enum { FLAG_CONFIG, FLAG_FORMAT, FLAG_HELP, FLAG_VERSION, COMMON_FLAG_COUNT };
#define FIRST_OPTION 256 /* getopt_long's value for flag 0: past every character */

static const char *const stream_formats[] = {"csv", "text", NULL};

struct parser {
    const struct program *program;
    const char *const *formats;
    struct flag *flags;
    struct given *given;
    struct given operands;
    size_t count;
    struct arena *arena;
};

static const char *join_formats(const struct parser *parser)
{
    struct text text = {.arena = parser->arena};
    for (const char *const *format = parser->formats; *format != NULL; format++)
        text_printf(&text, "%s%s", text.length > 0 ? "|" : "", *format);
    return text_string(&text);
}

static int list_flags(struct parser *parser, struct error *error)
{
    const struct program *program = parser->program;
    parser->formats = program->formats != NULL ? program->formats : stream_formats;
    parser->count = program->flag_count + COMMON_FLAG_COUNT;
    parser->flags = arena_alloc(parser->arena, parser->count, sizeof *parser->flags);
    parser->given = arena_alloc(parser->arena, parser->count, sizeof *parser->given);
    if (parser->flags == NULL || parser->given == NULL)
        return fail_memory(error);
    for (size_t i = 0; i < program->flag_count; i++)
        parser->flags[i] = program->flags[i];
    struct flag *common = parser->flags + program->flag_count;
    common[FLAG_CONFIG] = (struct flag){
        "config", "FILE", "settings (default: $ELBOWROOM_CONFIG, else the installed file)", false};
    common[FLAG_FORMAT] = (struct flag){
        "format", join_formats(parser),
        program->formats == NULL ? "default: text on a terminal, else csv"
                                 : arena_printf(parser->arena, "default: %s", parser->formats[0]),
        false};
    common[FLAG_HELP] = (struct flag){"help", NULL, "print this help", false};
    common[FLAG_VERSION] = (struct flag){"version", NULL, "print the version", false};
    return 0;
}

static int add_value(struct given *given, const char *value, struct arena *arena,
                     struct error *error)
{
    const char **slot = ARENA_PUSH(arena, given->values, given->count);
    if (slot == NULL)
        return fail_memory(error);
    *slot = or_blank(value);
    return 0;
}

static int give(struct parser *parser, size_t flag, const char *value, struct error *error)
{
    struct given *given = &parser->given[flag];
    if (given->count > 0 && parser->flags[flag].value != NULL && !parser->flags[flag].many)
        return fail(error, "--%s is given twice", parser->flags[flag].name);
    return add_value(given, value, parser->arena, error);
}

static int parse_flags(struct parser *parser, int argc, char *argv[], struct error *error)
{
    struct option *options = arena_alloc(parser->arena, parser->count + 1, sizeof *options);
    if (options == NULL)
        return fail_memory(error);
    for (size_t i = 0; i < parser->count; i++)
        options[i] = (struct option){parser->flags[i].name, parser->flags[i].value != NULL, NULL,
                                     FIRST_OPTION + (int)i};
    size_t flag = parser->program->flag_count;
    for (int got = 0; (got = getopt_long(argc, argv, "-:h", options, NULL)) != -1;) {
        if (got == ':')
            return fail(error, "%s needs a value", argv[optind - 1]);
        if (got == '?' && optopt > 0 && optopt < FIRST_OPTION)
            return fail(error, "unknown flag -%c; flags start with two dashes", optopt);
        if (got == '?')
            return fail(error, "unknown flag %s", argv[optind - 1]);
        if (got == 1 && parser->program->operands != NULL) {
            if (add_value(&parser->operands, optarg, parser->arena, error) < 0)
                return -1;
            continue;
        }
        if (got == 1 && !parser->flags[flag].many)
            return fail(error, "unexpected argument \"%s\"%s", optarg,
                        parser->program->reads_stdin ? "; the input is standard input" : "");
        if (got != 1)
            flag =
                got == 'h' ? parser->program->flag_count + FLAG_HELP : (size_t)got - FIRST_OPTION;
        if (give(parser, flag, optarg, error) < 0)
            return -1;
    }
    /* What follows "--". */
    for (; parser->program->operands != NULL && optind < argc; optind++) {
        if (add_value(&parser->operands, argv[optind], parser->arena, error) < 0)
            return -1;
    }
    return optind < argc ? fail(error, "unexpected argument \"%s\"", argv[optind]) : 0;
}

static const char *common_value(const struct parser *parser, size_t flag)
{
    const struct given *given = &parser->given[parser->program->flag_count + flag];
    return given->count > 0 ? given->values[0] : NULL;
}

static void print_help(const struct parser *parser)
{
    const int column = 24;
    const char *operands = parser->program->operands;
    printf("usage: elbowroom %s [FLAGS]%s%s\n\n%s\n\n", parser->program->name,
           operands != NULL ? " " : "", or_blank(operands), parser->program->summary);
    for (const struct flag *flag = parser->flags; flag < parser->flags + parser->count; flag++) {
        int used = printf("  --%s%s%s%s", flag->name, flag->value != NULL ? " " : "",
                          or_blank(flag->value), flag->many && operands == NULL ? "..." : "");
        if (used >= column) {
            putchar('\n');
            used = 0;
        }
        printf("%*s%s\n", column - used, "", flag->help);
    }
    printf("\nMore: man elbowroom-%s\n", parser->program->name);
}

static int choose_format(const struct parser *parser, const char **chosen, struct error *error)
{
    const char *asked = common_value(parser, FLAG_FORMAT);
    if (asked == NULL)
        asked =
            parser->program->formats == NULL && isatty(STDOUT_FILENO) ? "text" : parser->formats[0];
    for (const char *const *format = parser->formats; *format != NULL; format++) {
        *chosen = *format;
        if (strcasecmp(asked, *format) == 0)
            return 0;
    }
    return fail(error, "--format %s: choose one of %s", asked, join_formats(parser));
}

static enum status run(const struct program *program, struct invocation *call, int argc,
                       char *argv[], struct error *error)
{
    struct parser parser = {.program = program, .arena = call->arena};
    if (list_flags(&parser, error) < 0)
        return STATUS_FAILED;
    if (parse_flags(&parser, argc, argv, error) < 0 ||
        choose_format(&parser, &call->format, error) < 0) {
        strlcat(error->message, " (see --help)", sizeof error->message);
        return STATUS_USAGE;
    }
    if (common_value(&parser, FLAG_HELP) != NULL) {
        print_help(&parser);
        return STATUS_DONE;
    }
    if (common_value(&parser, FLAG_VERSION) != NULL) {
        printf("%s (elbowroom) %s\n", program->name, ELBOWROOM_VERSION);
        return STATUS_DONE;
    }
    const char *config = common_value(&parser, FLAG_CONFIG);
    if (settings_load(&call->settings, config != NULL ? config : default_config(call->arena),
                      call->arena, error) < 0)
        return STATUS_USAGE;
    if (program->reads_stdin && isatty(STDIN_FILENO)) {
        error_set(error, "reads a stream on standard input, not a terminal (see --help)");
        return STATUS_USAGE;
    }
    call->given = parser.given;
    call->operands = parser.operands;
    return program->run(call, error);
}

int program_main(const struct program *program, int argc, char *argv[])
{
    struct arena arena = {0};
    struct error error = {""};
    struct invocation call = {.name = program->name, .arena = &arena};
    /* stdio's own 4 KB would take a system call for every few rows of a stream. */
    static char block[64 * 1024];
    if (!isatty(STDOUT_FILENO))
        setvbuf(stdout, block, _IOFBF, sizeof block);
    enum status status = run(program, &call, argc, argv, &error);
    const bool reported = error.message[0] != '\0';
    if (reported && program->tell_error != NULL)
        status = (enum status)program->tell_error(error.message, &arena);
    else if (reported)
        program_warn(&call, "%s", error.message);
    const bool damaged = ferror(stdout) != 0;
    if ((fclose(stdout) != 0 || damaged) && (status == STATUS_DONE || !reported)) {
        program_warn(&call, "cannot write to standard output: %s", strerror(errno));
        status = STATUS_FAILED;
    }
    arena_free(&arena);
    return (int)status;
}

const char *flag_value(const struct invocation *call, size_t flag)
{
    return call->given[flag].count > 0 ? call->given[flag].values[0] : NULL;
}

void program_warn(const struct invocation *call, const char *format, ...)
{
    struct arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    const char *message = printable(&arena, arena_vprintf(&arena, format, arguments));
    va_end(arguments);
    fprintf(stderr, "%s: %s\n", call->name, arena.failed ? "out of memory" : message);
    arena_free(&arena);
}
