#include "csv/formula.h"

#include <ctype.h>
#include <stdlib.h>

/* An apostrophe counts too, so that the reader can take exactly one off. */
static bool starts_like_formula(const char *text)
{
    while (*text == ' ' || *text == '\t' || *text == '\r' || *text == '\n')
        text++;
    return *text == '=' || *text == '+' || *text == '-' || *text == '@' || *text == '\'';
}

static bool is_negative_number(const char *text)
{
    char *end = NULL;
    return text[0] == '-' && isdigit((unsigned char)text[1]) && strtod(text, &end) < 0 &&
           *end == '\0';
}

const char *formula_guard(const char *text, struct arena *arena)
{
    return starts_like_formula(text) && !is_negative_number(text) ? arena_printf(arena, "'%s", text)
                                                                  : text;
}

const char *formula_unguard(const char *cell)
{
    return cell + (cell[0] == '\'' && starts_like_formula(cell + 1));
}
