/* The operators that evaluate all their operands. Whole numbers wrap around at 64 bits. */
#include "classad/run.h"

#include <math.h>
#include <string.h>
#include <strings.h>

struct classad_value classad_unary(enum classad_kind kind, struct classad_value value)
{
    const bool whole = value.type == CLASSAD_INTEGER, real = value.type == CLASSAD_REAL;
    if (value.type == CLASSAD_UNDEFINED)
        return value;
    if (kind == CLASSAD_NOT && is_number(value))
        return boolean_value(!classad_is_true(value));
    if (kind == CLASSAD_PLUS && (whole || real))
        return value;
    if (kind == CLASSAD_NEGATE && whole)
        return integer_value((int64_t)(0 - (uint64_t)value.integer));
    if (kind == CLASSAD_NEGATE && real)
        return real_value(-value.real);
    if (kind == CLASSAD_BIT_NOT && whole)
        return integer_value(~value.integer);
    return ERROR_VALUE;
}

static struct classad_value identical(struct classad_run *run, struct classad_value left,
                                      struct classad_value right)
{
    if (left.type != right.type)
        return boolean_value(false);
    switch (left.type) {
    case CLASSAD_BOOLEAN:
        return boolean_value(left.boolean == right.boolean);
    case CLASSAD_INTEGER:
        return boolean_value(left.integer == right.integer);
    case CLASSAD_REAL:
        return boolean_value(left.real == right.real);
    case CLASSAD_STRING:
        return boolean_value(strcmp(left.string, right.string) == 0);
    case CLASSAD_LIST:
        /* Error or false, by how HTCondor happens to store each list. */
        if (left.list->written == NULL || right.list->written == NULL)
            return run_give_up(run, "=?= between two lists is not supported");
        return ERROR_VALUE;
    case CLASSAD_AD:
        return ERROR_VALUE;
    default:
        return boolean_value(true);
    }
}

/* None of the three holds for a real that is not a number. */
static struct classad_value ordered(enum classad_kind kind, bool less, bool equal, bool greater)
{
    switch (kind) {
    case CLASSAD_EQUAL:
        return boolean_value(equal);
    case CLASSAD_NOT_EQUAL:
        return boolean_value(!equal);
    case CLASSAD_LESS:
        return boolean_value(less);
    case CLASSAD_AT_MOST:
        return boolean_value(less || equal);
    case CLASSAD_GREATER:
        return boolean_value(greater);
    case CLASSAD_AT_LEAST:
        return boolean_value(greater || equal);
    default:
        return ERROR_VALUE;
    }
}

static struct classad_value on_reals(enum classad_kind kind, double a, double b)
{
    double result = 0;
    switch (kind) {
    case CLASSAD_ADD:
        result = a + b;
        break;
    case CLASSAD_SUBTRACT:
        result = a - b;
        break;
    case CLASSAD_MULTIPLY:
        result = a * b;
        break;
    case CLASSAD_DIVIDE:
        result = a / b;
        break;
    default:
        return ordered(kind, (a < b), a == b, (a > b));
    }
    /* Minus infinity is a value to HTCondor. */
    return result == HUGE_VAL ? ERROR_VALUE : real_value(result);
}

static struct classad_value on_integers(enum classad_kind kind, int64_t a, int64_t b)
{
    const bool overflows = a == INT64_MIN && b == -1;
    switch (kind) {
    case CLASSAD_ADD:
        return integer_value((int64_t)((uint64_t)a + (uint64_t)b));
    case CLASSAD_SUBTRACT:
        return integer_value((int64_t)((uint64_t)a - (uint64_t)b));
    case CLASSAD_MULTIPLY:
        return integer_value((int64_t)((uint64_t)a * (uint64_t)b));
    case CLASSAD_DIVIDE:
        return b == 0 ? ERROR_VALUE : integer_value(overflows ? INT64_MAX : a / b);
    case CLASSAD_REMAINDER:
        return b == 0 ? ERROR_VALUE : integer_value(overflows ? 0 : a % b);
    default:
        return ordered(kind, (a < b), a == b, (a > b));
    }
}

/* A shift counts modulo 64, as on the processors that HTCondor runs on, save where noted. */
static struct classad_value on_bits(enum classad_kind kind, int64_t a, int64_t b)
{
    const uint64_t bits = (uint64_t)a, count = (uint64_t)b % 64;
    switch (kind) {
    case CLASSAD_BIT_OR:
        return integer_value(a | b);
    case CLASSAD_BIT_XOR:
        return integer_value(a ^ b);
    case CLASSAD_BIT_AND:
        return integer_value(a & b);
    case CLASSAD_SHIFT_LEFT:
        return integer_value((int64_t)(bits << count));
    case CLASSAD_SHIFT_RIGHT:
        /* A negative number moves one place at a time. */
        return integer_value(a >= 0 ? a >> count : a >> (b < 0 ? 0 : b > 63 ? 63 : b));
    case CLASSAD_SHIFT_RIGHT_UNSIGNED:
        /* A negative number moves one place, and then the rest. */
        return integer_value((int64_t)(a >= 0 ? bits >> count : bits >> 1 >> (count + 63) % 64));
    default:
        return on_integers(kind, a, b);
    }
}

struct classad_value classad_binary(struct classad_run *run, enum classad_kind kind,
                                    struct classad_value left, struct classad_value right)
{
    if (kind == CLASSAD_IS)
        return identical(run, left, right);
    if (kind == CLASSAD_ISNT)
        return classad_unary(CLASSAD_NOT, identical(run, left, right));
    if (left.type == CLASSAD_ERROR || right.type == CLASSAD_ERROR)
        return ERROR_VALUE;
    if (left.type == CLASSAD_UNDEFINED || right.type == CLASSAD_UNDEFINED)
        return UNDEFINED_VALUE;
    if (kind == CLASSAD_SUBSCRIPT)
        return run_subscript(run, left, right);
    if (left.type == CLASSAD_INTEGER && right.type == CLASSAD_INTEGER)
        return on_bits(kind, left.integer, right.integer);
    if (left.type == CLASSAD_STRING && right.type == CLASSAD_STRING) {
        const int order = strcasecmp(left.string, right.string);
        return ordered(kind, (order < 0), order == 0, (order > 0));
    }
    if (left.type == CLASSAD_REAL || right.type == CLASSAD_REAL) {
        double a = 0, b = 0;
        return classad_as_real(left, &a) && classad_as_real(right, &b) ? on_reals(kind, a, b)
                                                                       : ERROR_VALUE;
    }
    int64_t a = 0, b = 0;
    return classad_as_integer(left, &a) && classad_as_integer(right, &b) ? on_integers(kind, a, b)
                                                                         : ERROR_VALUE;
}
