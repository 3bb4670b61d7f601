/* Calling a function, and the functions that deal with evaluation itself. */
#include "classad/call.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* No value here is a time: the functions that make one are not supported. */
#define TIME_TYPE CLASSAD_UNKNOWN

static struct classad_value has_type(const struct classad_call *call)
{
    return boolean_value((int)call->arguments[0].type == call->variant);
}

static struct classad_value if_then_else(const struct classad_call *call)
{
    return run_choose(call->run, call->expr, call->scope);
}

static struct classad_value current_time(const struct classad_call *call)
{
    call->run->evaluator->read_clock = true;
    return integer_value(call->run->evaluator->now);
}

static struct classad_value first_argument(const struct classad_call *call)
{
    return call->arguments[0];
}

static struct classad_value evaluate_text(const struct classad_call *call)
{
    const char *text = call->arguments[0].string;
    const struct classad_expr *expr = NULL;
    struct error error;
    /* A tree takes far more memory than its text. */
    if (!run_charge(call->run, 4 * (uint64_t)strlen(text)))
        return ERROR_VALUE;
    const enum classad_parse_result result =
        classad_parse_dialect(call->run->arena, text, CLASSAD_ESCAPED, &expr, &error);
    if (result == CLASSAD_PAST_LIMIT)
        return run_give_up(call->run, "eval() cannot read its text (%s)", error.message);
    return expr == NULL ? ERROR_VALUE : run_evaluate(call->run, expr, call->scope);
}

static const struct classad_function basic_functions[] = {
    {"ifThenElse", "xxx", UNEVALUATED, 0, if_then_else},
    {"isUndefined", "x", PASSED, CLASSAD_UNDEFINED, has_type},
    {"isError", "x", PASSED, CLASSAD_ERROR, has_type},
    {"isBoolean", "x", PASSED, CLASSAD_BOOLEAN, has_type},
    {"isInteger", "x", PASSED, CLASSAD_INTEGER, has_type},
    {"isReal", "x", PASSED, CLASSAD_REAL, has_type},
    {"isString", "x", PASSED, CLASSAD_STRING, has_type},
    {"isList", "x", PASSED, CLASSAD_LIST, has_type},
    {"isClassAd", "x", PASSED, CLASSAD_AD, has_type},
    {"isAbsTime", "x", PASSED, TIME_TYPE, has_type},
    {"isRelTime", "x", PASSED, TIME_TYPE, has_type},
    {"time", "", PASSED, 0, current_time},
    {"eval", "t", PASSED, 0, evaluate_text},
    {"debug", "x", PASSED, 0, first_argument},
    {0},
};

const struct classad_function *classad_function_named(const char *name)
{
    static const struct classad_function *const tables[] = {
        basic_functions,          classad_string_functions,      classad_list_functions,
        classad_number_functions, classad_string_list_functions, classad_pattern_functions,
    };
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct classad_function *each = tables[i]; each->name != NULL; each++)
            if ((*each->name | 0x20) == (*name | 0x20) && strcasecmp(each->name, name) == 0)
                return each;
    return NULL;
}

const char *call_string(const struct classad_call *call, size_t index, const char *otherwise)
{
    const bool given = index < call->count && call->arguments[index].type == CLASSAD_STRING;
    return given ? call->arguments[index].string : otherwise;
}

static bool takes_count(const char *signature, size_t count)
{
    return *signature == '*' ||
           (count <= strlen(signature) && !islower((unsigned char)signature[count]));
}

static bool conform(struct classad_run *run, char letter, struct classad_value *value)
{
    switch (letter | 0x20) {
    case 't':
        *value = run_to_string(run, *value);
        return value->type == CLASSAD_STRING;
    case 's':
        return value->type == CLASSAD_STRING;
    case 'u':
        return value->type == CLASSAD_STRING || value->type == CLASSAD_UNDEFINED;
    case 'i':
        return value->type == CLASSAD_INTEGER;
    case 'l':
        return value->type == CLASSAD_LIST;
    default:
        return true;
    }
}

struct classad_value run_call(struct classad_run *run, const struct classad_expr *expr,
                              const struct classad_scope *scope)
{
    const struct classad_function *function = expr->function;
    if (function == NULL)
        return run_give_up(run, "the function %.100s() is not supported", expr->name.text);
    if (!takes_count(function->signature, expr->count))
        return ERROR_VALUE;
    struct classad_call call = {run, expr, scope, NULL, expr->count, function->variant};
    if (function->strictness == UNEVALUATED)
        return function->body(&call);

    struct classad_value few[4] = {0};
    struct classad_value *arguments =
        call.count <= COUNT_OF(few) ? few : run_allocate(run, call.count, sizeof *arguments);
    if (arguments == NULL)
        return ERROR_VALUE;
    bool undefined = false, error = false;
    for (size_t i = 0; i < call.count; i++) {
        arguments[i] = run_evaluate(run, expr->operands[i], scope);
        undefined |= arguments[i].type == CLASSAD_UNDEFINED;
        error |= arguments[i].type == CLASSAD_ERROR;
    }
    if (undefined && function->strictness != PASSED)
        return error && function->strictness == ERROR_WINS ? ERROR_VALUE : UNDEFINED_VALUE;
    for (size_t i = 0; i < call.count && *function->signature != '*'; i++)
        if (!conform(run, function->signature[i], &arguments[i]))
            return ERROR_VALUE;
    call.arguments = arguments;
    return run->unknown == NULL ? function->body(&call) : ERROR_VALUE;
}
