#include "study.h"

#include "base/lines.h"
#include "base/text.h"
#include "base/units.h"
#include "config/bookings.h"

#include <string.h>
#include <sys/param.h>
#include <time.h>

#define DEFAULT_START "2026-01-05"
#define DAYS_BEFORE 2 /* the first date of a bookings file */

static const struct policy policies[] = {
    {"none", PEER_NONE, METHOD_NONE, false, false},
    {"always-on", PEER_ALWAYS_ON, METHOD_NONE, false, false},
    {"switched", PEER_SWITCHED, METHOD_NONE, false, false},
    {"most-small-first", PEER_MOST_SMALL, METHOD_NONE, false, false},
    {"one-per-job", PEER_ONE_PER_JOB, METHOD_NONE, false, false},
    {"defrag", PEER_NONE, METHOD_DEFRAG, false, false},
    {"drain", PEER_NONE, METHOD_DRAIN, false, false},
    {"reserve", PEER_NONE, METHOD_RESERVE, false, false},
    {"foresight", PEER_NONE, METHOD_RESERVE, true, false},
};

static const char *trimmed(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc(arena, length + 1, 1);
    return copy == NULL ? "" : trim(memcpy(copy, text, length));
}

static struct words split_commas(struct arena *arena, const char *text)
{
    struct words words = {0};
    for (const char *at = text;; at++) {
        const size_t length = strcspn(at, ",");
        const char **word = ARENA_PUSH(arena, words.items, words.count);
        if (word != NULL)
            *word = trimmed(arena, at, length);
        at += length;
        if (*at == '\0')
            return words;
    }
}

static int add_policy(struct study *study, const char *name, struct arena *arena,
                      struct error *error)
{
    struct text names = {.arena = arena};
    const size_t before = study->policy_count;
    for (size_t i = 0; i < COUNT_OF(policies); i++) {
        text_printf(&names, "%s, ", policies[i].name);
        if (strcasecmp(name, policies[i].name) != 0 && strcasecmp(name, "all") != 0)
            continue;
        struct policy *added = ARENA_PUSH(arena, study->policies, study->policy_count);
        if (added == NULL)
            return fail_memory(error);
        *added = policies[i];
    }
    if (study->policy_count == before)
        return fail(error, "--policy: \"%.60s\" is not one of %sor all", name, text_string(&names));
    return 0;
}

static int choose_policies(struct study *study, const struct invocation *call, struct error *error)
{
    const struct given *given = &call->given[FLAG_POLICY];
    /* These take one policy: unless told otherwise, the one that the site has configured. */
    const char *fallback =
        flag_value(call, FLAG_LEDGER) != NULL || flag_value(call, FLAG_BOOKINGS) != NULL
            ? method_words[call->settings.method]
            : "all";
    if (given->count == 0)
        return add_policy(study, fallback, call->arena, error);
    for (size_t i = 0; i < given->count; i++) {
        const struct words names = split_commas(call->arena, given->values[i]);
        for (size_t j = 0; j < names.count; j++) {
            if (add_policy(study, names.items[j], call->arena, error) < 0)
                return -1;
        }
    }
    return 0;
}

static int split_assignment(const char *text, const char **name, const char **value,
                            struct arena *arena, struct error *error)
{
    const char *equals = strchr(text, '=');
    if (equals == NULL)
        return fail(error, "\"%.60s\" is not of the form NAME=VALUE", text);
    *name = trimmed(arena, text, (size_t)(equals - text));
    *value = trimmed(arena, equals + 1, strlen(equals + 1));
    return 0;
}

static int add_sweep(struct study *study, const char *text, struct arena *arena,
                     struct error *error)
{
    const char *values = NULL;
    if (study->sweep_count == SWEEP_LIMIT)
        return fail(error, "more settings than the limit of %d", SWEEP_LIMIT);
    struct sweep *sweep = &study->sweeps[study->sweep_count++];
    if (split_assignment(text, &sweep->name, &values, arena, error) < 0)
        return -1;
    for (const struct sweep *other = study->sweeps; other < sweep; other++) {
        if (strcasecmp(other->name, sweep->name) == 0)
            return fail(error, "%s is swept twice", sweep->name);
    }
    sweep->values = split_commas(arena, values);
    for (size_t i = 0; i < sweep->values.count; i++) {
        struct knobs knobs = study->knobs;
        if (knobs_set(&knobs, sweep->name, sweep->values.items[i], arena, error) < 0)
            return -1;
    }
    study->point_count *= sweep->values.count;
    if (study->point_count * study->policy_count > TRIAL_LIMIT)
        return fail(error, "more runs than the limit of %d", TRIAL_LIMIT);
    return 0;
}

static int choose_settings(struct study *study, const struct invocation *call, struct error *error)
{
    if (knobs_init(&study->knobs, &call->settings, call->arena, error) < 0)
        return -1;
    for (size_t i = 0; i < call->given[FLAG_SET].count; i++) {
        const char *name = NULL;
        const char *value = NULL;
        if (split_assignment(call->given[FLAG_SET].values[i], &name, &value, call->arena, error) <
                0 ||
            knobs_set(&study->knobs, name, value, call->arena, error) < 0)
            return fail_in(error, "--set");
    }
    study->point_count = 1;
    for (size_t i = 0; i < call->given[FLAG_SWEEP].count; i++) {
        if (add_sweep(study, call->given[FLAG_SWEEP].values[i], call->arena, error) < 0)
            return fail_in(error, "--sweep");
    }
    return 0;
}

static int parse_start(const char *text, int64_t *start, struct error *error)
{
    /* A smaller number is more likely a date without its dashes than a time in 1970. */
    const int64_t earliest = 365 * DAY;
    const int64_t latest = INT64_C(32503680000); /* the year 3000 */
    struct tm date = {0};
    const char *end = strptime(text, "%Y-%m-%d", &date);
    const int day = date.tm_mday;
    if (end != NULL && *end == '\0')
        *start = timegm(&date);
    else if (parse_integer(text, 0, QUANTITY_MAX, start, error) < 0)
        *start = 0;
    if (*start < earliest || *start > latest || (end != NULL && day != date.tm_mday))
        return fail(error, "--start: \"%.60s\" is neither a date, YYYY-MM-DD, nor Unix seconds",
                    text);
    return 0;
}

/* The policy runs twice: with the bookings, and with condor_drain in their place. */
static int add_bookings(struct study *study, const struct invocation *call, struct error *error)
{
    const char *path = flag_value(call, FLAG_BOOKINGS);
    if (study->policy_count > 1 || study->policies[0].method == METHOD_NONE)
        return fail(error,
                    "--bookings takes one --policy, of defrag, drain, reserve and foresight");
    if (bookings_read(path, study->start, &study->bookings, &study->booking_count, call->arena,
                      error) < 0)
        return -1;
    if (study->booking_count == 0)
        return fail(error, "%s: no booking in it", path);
    int64_t first = NEVER;
    for (const struct booking *at = study->bookings; at < study->bookings + study->booking_count;
         at++) {
        const int64_t date = at->window.from != 0 ? at->window.from : at->window.until;
        if (at->occasion == 0 && date != 0)
            first = MIN(first, date);
    }
    if (first != NEVER && flag_value(call, FLAG_START) == NULL)
        study->start = (first / DAY - DAYS_BEFORE) * DAY;
    if (ARENA_PUSH(call->arena, study->policies, study->policy_count) == NULL)
        return fail_memory(error);
    study->policies[1] = study->policies[0];
    study->policies[0].name = "elbowroom";
    study->policies[1].name = "condor_drain";
    study->policies[1].plain_drain = true;
    return 0;
}

int study_from_flags(struct study *study, const struct invocation *call, struct error *error)
{
    const char *start = flag_value(call, FLAG_START);
    if (choose_policies(study, call, error) < 0 || choose_settings(study, call, error) < 0 ||
        parse_start(start != NULL ? start : DEFAULT_START, &study->start, error) < 0)
        return -1;
    if (flag_value(call, FLAG_LEDGER) != NULL && study->policy_count * study->point_count > 1)
        return fail(error, "--ledger records one run: give one --policy and no --sweep");
    if (flag_value(call, FLAG_BOOKINGS) != NULL && add_bookings(study, call, error) < 0)
        return -1;
    return arena_check(call->arena, error);
}

const char *study_value(const struct study *study, size_t point, size_t sweep)
{
    for (size_t later = study->sweep_count - 1; later > sweep; later--)
        point /= study->sweeps[later].values.count;
    return study->sweeps[sweep].values.items[point % study->sweeps[sweep].values.count];
}

int study_knobs(const struct study *study, size_t point, struct knobs *knobs, struct arena *arena,
                struct error *error)
{
    *knobs = study->knobs;
    for (size_t i = 0; i < study->sweep_count; i++) {
        if (knobs_set(knobs, study->sweeps[i].name, study_value(study, point, i), arena, error) < 0)
            return -1;
    }
    return 0;
}
