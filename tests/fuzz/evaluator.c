/* The input is an expression. It is evaluated between two ads, and may refer to itself as X. */
#include "classad/eval.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

static const char *const attributes[][2] = {
    {"Cpus", "8"},
    {"Memory", "16384"},
    {"Load", "0.75"},
    {"Idle", "true"},
    {"OpSys", "\"LINUX\""},
    {"Fits", "TARGET.Cpus <= MY.Cpus"},
    {"Sizes", "{1, Cpus, X}"},
    {"SiteNames", "\"a, linux,B\""},
    {"Gpu0", "[Id = \"GPU-0\"; Capability = 7.5; inner = [depth = parent.Capability]]"},
    {"Gpus", "{Gpu0, [Capability = 8.6]}"},
    {"RequireGpus", "Capability >= 8"},
    {"Loop", "{Loop, TARGET.Loop}"},
};

static void require(bool held, const char *what, const char *first, const char *second)
{
    if (held)
        return;
    warnx("%s:\n    %s\n    %s", what, first, second);
    abort();
}

/* Messages and knobs quote expressions, so what is written must read back as the same thing. */
static void check_writing(struct arena *arena, const struct classad_expr *expr)
{
    const char *written = classad_unparse(arena, expr);
    const struct classad_expr *again = NULL;
    struct error error;
    require(classad_parse(arena, written, &again, &error) == 0, "it does not read back", written,
            error.message);
    const char *rewritten = classad_unparse(arena, again);
    require(strcmp(written, rewritten) == 0, "it reads back changed", written, rewritten);
}

static void check_quoting(struct classad_evaluator *evaluator, struct arena *arena,
                          const char *string)
{
    struct classad ad = {.arena = arena};
    classad_set_string(&ad, "X", string);
    const char *back = classad_string(evaluator, &ad, "X", NULL);
    require(back != NULL && strcmp(back, string) == 0, "quoting changes it", string,
            classad_text(&ad, "X"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct classad_evaluator evaluator = {.now = 1800000000};
    struct classad my = {.arena = &arena};
    for (size_t i = 0; i < COUNT_OF(attributes); i++)
        classad_set(&my, attributes[i][0], attributes[i][1]);
    const char *text = arena_strndup(&arena, (const char *)data, size);
    classad_set(&my, "X", text);
    struct classad target = {.arena = &arena, .base = &my};
    classad_hide(&target, "Gpus");

    const struct classad_expr *expr = NULL;
    struct error error;
    if (classad_parse(&arena, text, &expr, &error) == 0) {
        classad_value_text(&arena, classad_eval(&evaluator, expr, &my, NULL));
        const struct classad_value value = classad_eval(&evaluator, expr, &my, &target);
        classad_value_text(&arena, classad_member(&evaluator, value, "Id"));
        classad_conjuncts(&arena, expr);
        check_writing(&arena, expr);
    }
    check_quoting(&evaluator, &arena, text);
    classad_evaluator_free(&evaluator);
    arena_free(&arena);
    return 0;
}
