/* The language's functions on numbers. */
#include "classad/call.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

enum rounding { DOWN, UP, NEAREST };

struct classad_value classad_to_real(struct classad_value value)
{
    double real = 0;
    if (value.type == CLASSAD_STRING) {
        char *end = NULL;
        real = strtod(value.string, &end);
        return end == value.string ? ERROR_VALUE : real_value(real);
    }
    if (value.type == CLASSAD_UNDEFINED)
        return value;
    return classad_as_real(value, &real) ? real_value(real) : ERROR_VALUE;
}

struct classad_value run_truncate(struct classad_run *run, double real)
{
    if (real >= -0x1p63 && real < 0x1p63)
        return integer_value((int64_t)real);
    return run_give_up(run, "a real number does not fit in a whole number");
}

static struct classad_value to_real(const struct classad_call *call)
{
    return classad_to_real(call->arguments[0]);
}

static struct classad_value to_integer(const struct classad_call *call)
{
    if (call->arguments[0].type == CLASSAD_INTEGER)
        return call->arguments[0];
    const struct classad_value real = to_real(call);
    if (real.type == CLASSAD_REAL)
        return run_truncate(call->run, real.real);
    return real;
}

static struct classad_value to_boolean(const struct classad_call *call)
{
    const struct classad_value value = call->arguments[0];
    if (value.type != CLASSAD_STRING)
        return is_number(value) ? boolean_value(classad_is_true(value)) : ERROR_VALUE;
    const bool yes = strcasecmp(value.string, "true") == 0;
    return yes || strcasecmp(value.string, "false") == 0 ? boolean_value(yes) : UNDEFINED_VALUE;
}

static struct classad_value rounded(const struct classad_call *call)
{
    static double (*const ways[])(double) = {[DOWN] = floor, [UP] = ceil, [NEAREST] = rint};
    if (call->arguments[0].type == CLASSAD_INTEGER)
        return call->arguments[0];
    const struct classad_value real = to_real(call);
    return real.type == CLASSAD_REAL ? run_truncate(call->run, ways[call->variant](real.real))
                                     : ERROR_VALUE;
}

static struct classad_value power(const struct classad_call *call)
{
    const struct classad_value *given = call->arguments;
    const struct classad_value base = to_real(call), exponent = classad_to_real(given[1]);
    if (base.type != CLASSAD_REAL || exponent.type != CLASSAD_REAL)
        return ERROR_VALUE;
    const double result = pow(base.real, exponent.real);
    const bool whole =
        given[0].type == CLASSAD_INTEGER && given[1].type == CLASSAD_INTEGER && exponent.real >= 0;
    return whole ? run_truncate(call->run, result + 0.5) : real_value(result);
}

static struct classad_value next_multiple(struct classad_run *run, struct classad_value amount,
                                          struct classad_value step)
{
    const struct classad_value size = classad_to_real(step);
    if (size.type != CLASSAD_REAL)
        return ERROR_VALUE;
    if (fabs(size.real) <= 1e-8)
        return amount;
    if (amount.type != CLASSAD_INTEGER || step.type != CLASSAD_INTEGER)
        return real_value(ceil(classad_to_real(amount).real / size.real) * size.real);
    const struct classad_value top =
        integer_value((int64_t)((uint64_t)amount.integer + (uint64_t)step.integer - 1));
    return classad_binary(run, CLASSAD_MULTIPLY, classad_binary(run, CLASSAD_DIVIDE, top, step),
                          step);
}

/* With a list of steps: the first that is large enough, or else a multiple of the last. */
static struct classad_value quantize(const struct classad_call *call)
{
    const struct classad_value amount = to_real(call), steps = call->arguments[1];
    if (amount.type != CLASSAD_REAL)
        return ERROR_VALUE;
    if (steps.type != CLASSAD_LIST)
        return next_multiple(call->run, call->arguments[0], steps);
    struct classad_value step = integer_value(0);
    for (size_t i = 0; i < steps.list->count; i++) {
        step = run_item(call->run, steps.list, i, call->scope);
        const struct classad_value size = classad_to_real(step);
        if (size.type != CLASSAD_REAL)
            return ERROR_VALUE;
        if (size.real >= amount.real)
            return step;
    }
    return next_multiple(call->run, call->arguments[0], step);
}

/* Seconds as days+hh:mm:ss, without the leading parts that are 0. */
static struct classad_value interval(const struct classad_call *call)
{
    const struct classad_value whole = to_integer(call);
    if (whole.type != CLASSAD_INTEGER)
        return ERROR_VALUE;
    const int total = (int32_t)(uint32_t)whole.integer;
    const int parts[] = {total / 86400, total / 3600 % 24, total / 60 % 60, total % 60};
    struct text text = {.arena = call->run->arena};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (text.length > 0)
            text_printf(&text, "%c%02d", i == 1 ? '+' : ':', abs(parts[i]));
        else if (parts[i] != 0 || i == COUNT_OF(parts) - 1)
            text_printf(&text, "%d", parts[i]);
    }
    run_charge(call->run, 16);
    return string_value(text_string(&text));
}

const struct classad_function classad_number_functions[] = {
    {"int", "x", PASSED, 0, to_integer},
    {"real", "x", PASSED, 0, to_real},
    {"bool", "x", UNDEFINED_WINS, 0, to_boolean},
    {"floor", "x", PASSED, DOWN, rounded},
    {"ceil", "x", PASSED, UP, rounded},
    {"ceiling", "x", PASSED, UP, rounded},
    {"round", "x", PASSED, NEAREST, rounded},
    {"pow", "xx", PASSED, 0, power},
    {"quantize", "xx", PASSED, 0, quantize},
    {"interval", "x", PASSED, 0, interval},
    {0},
};
