/* Writing expressions as text, and what the fuzzers have found. */
#include "../lib/check.h"
#include "classad/eval.h"

/* An expression, and how it is written. What is written must read back as itself. */
static const char *const writings[][2] = {
    {"a+b*(c-1)", "a + b * (c - 1)"},
    {"my.A is target.B", "MY.A =?= TARGET.B"},
    {"f({1,2.0},[a=\"x\\\"\"].a,l[0])", "f({1, 2.0}, [a = \"x\\\"\"].a, l[0])"},
    {"a?b:c?:!d", "a ? b : c ?: !d"},
    {"'true' || 'a b'", "'true' || 'a b'"},
    {"--00", "- 0"},
    {"- 1[0]", "- 1[0]"},
};

static const char *rewritten(struct arena *arena, const char *text)
{
    const struct classad_expr *expr = NULL;
    struct error error;
    return classad_parse(arena, text, &expr, &error) < 0 ? arena_strdup(arena, error.message)
                                                         : classad_unparse(arena, expr);
}

int main(void)
{
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(writings); i++) {
        CHECK_TEXT(rewritten(&arena, writings[i][0]), writings[i][1]);
        CHECK_TEXT(rewritten(&arena, writings[i][1]), writings[i][1]);
    }
    arena_free(&arena);
    return check_status();
}
