/* Values that HTCondor cannot read. */
#include "checks.h"

#include "sample.h"

#include <ctype.h>
#include <string.h>

/* Returns what is wrong with a value, or NULL. */
static const char *fault_in(struct advice *advice, enum knob knob, const char *text)
{
    const struct classad_expr *expr = NULL;
    struct error error;
    double number = 0;
    if (knob_types[knob].kind == KNOB_IS_NUMBER && !as_number(advice, text, &number))
        return "neither a number nor true or false";
    if (knob_types[knob].kind == KNOB_IS_EXPRESSION &&
        classad_parse(advice->arena, text, &expr, &error) < 0)
        return WORDS(advice, "no ClassAd expression (%s)", error.message);
    if (expr != NULL && text[0] == '"' && !mentions(expr, "*") &&
        value_of(advice, expr, NULL, NULL).type == CLASSAD_STRING)
        return "a string, not an expression";
    if (knob == KNOB_DEFRAG_SCHEDULE && !lists_word(advice->arena, "graceful quick fast", text))
        return "not graceful, quick or fast";
    return NULL;
}

/* The mistakes that are hard to see, or right in other kinds of config file. */
static const char *likely_cause(const char *value)
{
    for (const char *byte = value; *byte != '\0'; byte++) {
        if (!isascii((unsigned char)*byte))
            return " It has a character that is not ASCII, such as a no-break space or a curly "
                   "quote.";
    }
    if (strchr(value, '#') != NULL)
        return " A comment needs a line of its own.";
    return value[0] == '"' ? " Quotes around a value become part of it." : "";
}

/* Undoes those mistakes, and closes open brackets. Returns "" if a condition could be lost. */
static const char *repaired(struct arena *arena, const char *value)
{
    static const char *const lookalikes[][2] = {
        {"\u00a0", " "}, {"\u201c", "\""}, {"\u201d", "\""}};
    struct text text = {.arena = arena};
    int depth = 0;
    for (bool in_string = false; *value != '\0';) {
        char byte = *value;
        size_t length = 1;
        for (size_t i = 0; i < COUNT_OF(lookalikes); i++) {
            if (starts_with(value, lookalikes[i][0])) {
                byte = lookalikes[i][1][0];
                length = strlen(lookalikes[i][0]);
            }
        }
        in_string ^= byte == '"';
        if (byte == '#' && !in_string) {
            /* A later line may have put the value, and so the comment, in brackets. */
            length = depth > 0 ? strcspn(value, ")") : strlen(value);
            if (strcspn(value, "&|") < length)
                return "";
        } else {
            depth += in_string ? 0 : (byte == '(') - (byte == ')');
            text_add_bytes(&text, byte == '\n' ? " " : &byte, 1);
        }
        value += length;
    }
    for (; depth > 0; depth--)
        text_add(&text, ")");
    const char *result = trimmed(arena, text_string(&text), text.length);
    const size_t length = strlen(result);
    return length > 1 && result[0] == '"' && strchr(result + 1, '"') == result + length - 1
               ? trimmed(arena, result + 1, length - 2)
               : result;
}

/* An expression that cannot be repaired gets no line: the default would drop the site's policy. */
static const char *value_fix(struct advice *advice, const struct daemon *daemon, enum knob knob)
{
    const struct macro *macro = conf_find(daemon->conf, daemon->scope, knob_name(daemon, knob));
    const char *value = repaired(advice->arena, macro != NULL ? macro->value : "");
    const char *expanded = conf_expand(daemon->conf, daemon->scope, value).text;
    if (!is_blank(expanded) && fault_in(advice, knob, expanded) == NULL)
        return WORDS(advice, "# Check that this is what you meant:\n%s",
                     knob_line(advice, daemon, knob, value));
    return knob_types[knob].kind == KNOB_IS_EXPRESSION
               ? NULL
               : WORDS(advice, "# This goes back to the default:\n%s",
                       knob_line(advice, daemon, knob, knob_types[knob].by_default));
}

/* Returns whether the knob is only bad because it takes in another bad one, as $(OTHER). */
static bool inherits_fault(const struct daemon *daemon, const char *const bad[], enum knob knob)
{
    for (enum knob other = 0; other < KNOB_COUNT; other++) {
        if (other == knob || bad[other] == NULL || strstr(bad[knob], bad[other]) == NULL)
            continue;
        if (conf_find(daemon->conf, daemon->scope, knob_name(daemon, knob)) == NULL ||
            (conf_uses(daemon->conf, knob_types[other].name) &&
             (other < knob || !same_text(bad[knob], bad[other]))))
            return true;
    }
    return false;
}

void check_values(struct advice *advice, const struct daemon *daemon)
{
    const char *faults[KNOB_COUNT] = {0}, *bad[KNOB_COUNT] = {0};
    for (enum knob knob = 0; knob < KNOB_COUNT; knob++) {
        const struct knob_type *type = &knob_types[knob];
        const struct expansion value =
            conf_get(daemon->conf, daemon->scope, knob_name(daemon, knob));
        if (type->role == daemon->role && value.why_unknown == NULL && !is_blank(value.text))
            faults[knob] = fault_in(advice, knob, value.text);
        bad[knob] = faults[knob] != NULL ? value.text : NULL;
    }
    for (enum knob knob = 0; knob < KNOB_COUNT; knob++) {
        if (bad[knob] != NULL && !inherits_fault(daemon, bad, knob))
            remark(advice, daemon,
                   (struct remark){
                       .level = LEVEL_ERROR,
                       .text = WORDS(
                           advice,
                           "%s is `%.200s`, which is %s, so %s cannot use it and may not start.%s "
                           "Mend it where it is set.",
                           knob_name(daemon, knob), bad[knob], faults[knob],
                           roles[daemon->role].program, likely_cause(bad[knob])),
                       .fix = value_fix(advice, daemon, knob)});
    }
}
