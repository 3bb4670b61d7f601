#include "demand/backoff.h"

#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define BACKOFFS_PER_MACHINE 8
#define SUBMITTER_BYTES 100
#define GROWTH 4   /* with the default of 2h, a submitter costs at most three clearings a day */
#define LONGEST 16 /* times the setting */
#define REMEMBERED (2 * DAY) /* after it has run out, so that a repeat counts */

struct backoff {
    const char *name; /* RECORD+SIZE */
    int64_t failures;
    int64_t until;
    const char *submitter; /* for people; may be NULL */
};

/* A backoff, as its record has it. */
struct penalty {
    const char *size;
    int64_t until;
    struct penalty *next;
};

/* Reads the next NAME:FAILURES:UNTIL:SUBMITTER that is not forgotten, and passes over all else. */
static bool next_backoff(const char **rest, struct backoff *backoff, int64_t now,
                         struct arena *arena)
{
    for (const char *word; (word = list_next(arena, rest, " ")) != NULL;) {
        backoff->name = list_next(arena, &word, ":");
        backoff->failures =
            strtonum(or_blank(list_next(arena, &word, ":")), 1, QUANTITY_MAX - 1, NULL);
        backoff->until = strtonum(or_blank(list_next(arena, &word, ":")), 1, QUANTITY_MAX, NULL);
        backoff->submitter = list_next(arena, &word, ":");
        if (backoff->failures > 0 && backoff->until + REMEMBERED > now)
            return true;
    }
    return false;
}

/* A word of `lifted` is all that tells one backoff from another, so that a later one counts. */
#define LIFT_WORD_SIZE 128
static const char *lift_word(const struct backoff *backoff, char word[LIFT_WORD_SIZE])
{
    snprintf(word, LIFT_WORD_SIZE, "%" PRId64 ":%" PRId64 ":%s", backoff->until, backoff->failures,
             or_blank(backoff->name));
    return word;
}

/* Stands for the rest after that clearing, whatever the setting makes its length. */
static struct backoff rest_after(const struct reservation *marks)
{
    return (struct backoff){.name = "rest", .until = marks->ended};
}

static bool is_lifted(const char *lifted, struct backoff backoff)
{
    char word[LIFT_WORD_SIZE];
    return !is_blank(lifted) && list_has(lifted, " ", lift_word(&backoff, word));
}

/* A shorter setting takes effect at once, and 0 lifts every backoff. */
static bool counts(const struct backoff *backoff, const struct machine *machine,
                   const struct settings *settings, int64_t now)
{
    return settings->backoff > 0 && backoff->until <= now + settings->backoff * LONGEST &&
           !is_lifted(marks_of(machine)->lifted, *backoff);
}

/* Returns the name as it can stand in a word of the marks, and be typed. */
static const char *submitter_word(const char *name, struct arena *arena)
{
    struct text word = {.arena = arena};
    for (const char *at = abridged(arena, name, SUBMITTER_BYTES); *at != '\0'; at++)
        text_add_bytes(&word, *at == ' ' || *at == ':' ? "_" : at, 1);
    return text_string(&word);
}

static const char *whose(const struct backoff *backoff)
{
    return backoff->submitter != NULL ? backoff->submitter : backoff->name;
}

/* Sizes that differ by less than a factor of two in memory are held back by the same things. */
static const char *size_name(struct shape shape, struct arena *arena)
{
    return arena_printf(
        arena, "%" PRId64 "c%dm%" PRId64 "g", shape.cpus,
        __builtin_ctzll(width_bit((struct shape){.cpus = MAX(shape.memory_mb - 1, 0) / 1024})),
        shape.gpus);
}

static struct track_record *record_named(struct backoffs *backoffs, const char *name)
{
    struct arena *arena = backoffs->names.arena;
    const size_t number = index_add(&backoffs->names, name);
    if (number < backoffs->count)
        return backoffs->records[number];
    struct track_record *record = arena_alloc(arena, 1, sizeof *record);
    if (arena->failed ||
        arena_push(arena, &backoffs->records, &backoffs->count, sizeof(void *)) == NULL)
        return NULL;
    record->name = backoffs->names.entries[number].key;
    return backoffs->records[number] = record;
}

static void impose(struct track_record *record, const char *size, const struct backoff *backoff,
                   struct arena *arena)
{
    struct penalty *penalty = arena_alloc(arena, 1, sizeof *penalty);
    if (record == NULL || penalty == NULL)
        return;
    *penalty = (struct penalty){size, backoff->until, record->penalty};
    record->penalty = penalty;
    record->failures = MAX(record->failures, backoff->failures);
}

static const char *running_key(const char *owner, const char *accounting_group, const char *size,
                               struct arena *arena)
{
    return arena_printf(arena, "%s %s", submitter_name(owner, accounting_group), size);
}

static void count_like(struct backoffs *backoffs, const struct machine *machine,
                       const struct job *job)
{
    struct arena *arena = backoffs->names.arena;
    const size_t number =
        index_add(&backoffs->running, running_key(job->owner, job->accounting_group,
                                                  size_name(job->shape, arena), arena));
    if (number == backoffs->likes_count &&
        ARENA_PUSH(arena, backoffs->likes, backoffs->likes_count) != NULL)
        backoffs->likes[number] = (struct likes){.number = number, .job = job, .machine = machine};
    if (number >= backoffs->likes_count)
        return;
    backoffs->likes[number].jobs++;
    backoffs->likes[number].cores += job->shape.cpus - job->unused_cpus;
}

struct backoffs backoffs_read(const struct pool *pool, const struct settings *settings,
                              struct arena *arena)
{
    struct backoffs backoffs = {.names = {.arena = arena}, .running = {.arena = arena}};
    for (const struct machine *at = pool->machines; at < pool->machines + pool->machine_count;
         at++) {
        for (const struct job *job = at->jobs; job < at->jobs + at->job_count; job++) {
            if (job->wide)
                count_like(&backoffs, at, job);
        }
        const char *rest = at->reservations[PLACE_CLEARING].backoffs;
        for (struct backoff backoff; next_backoff(&rest, &backoff, pool->cycle.time, arena);) {
            const char *size = backoff.name;
            const char *name = or_blank(list_next(arena, &size, "+"));
            if (counts(&backoff, at, settings, pool->cycle.time) && starts_with(size, "+"))
                impose(record_named(&backoffs, name), size + 1, &backoff, arena);
        }
    }
    return backoffs;
}

struct standing standing_of(struct backoffs *backoffs, const struct demand *demand)
{
    struct arena *arena = backoffs->names.arena;
    const char *submitter = submitter_name(demand->owner, demand->accounting_group);
    const char *key =
        arena_printf(arena, "%s\n%s", submitter, or_blank(demand->concurrency_limits));
    const char *name = arena_printf(arena, "%012" PRIx64, hash_bytes(key, strlen(key)) >> 16);
    const char *size = size_name(demand->shape, arena);
    const char *running = running_key(demand->owner, demand->accounting_group, size, arena);
    const size_t number = index_find(&backoffs->running, running);
    const struct likes *likes = number < backoffs->likes_count ? &backoffs->likes[number] : NULL;
    struct track_record *record = record_named(backoffs, name);
    if (record != NULL)
        record->submitter = submitter;
    return (struct standing){record, size, likes != NULL, likes};
}

/* A failure spares the submitter's other sizes of job that run. */
int64_t backoff_until(const struct standing *standing)
{
    int64_t until = 0;
    for (const struct penalty *at = standing->record != NULL ? standing->record->penalty : NULL;
         at != NULL; at = at->next) {
        if (!standing->runs || same_text(at->size, standing->size))
            until = MAX(until, at->until);
    }
    return until;
}

struct index backed_off_demands(const struct pool *pool, const struct settings *settings,
                                struct arena *arena)
{
    struct index ids = {.arena = arena};
    struct backoffs backoffs = backoffs_read(pool, settings, arena);
    const bool any = backoffs.count > 0;
    for (const struct demand *at = pool->demands; any && at < pool->demands + pool->demand_count;
         at++) {
        const struct standing standing =
            at->wide ? standing_of(&backoffs, at) : (struct standing){0};
        if (backoff_until(&standing) > pool->cycle.time)
            index_add(&ids, or_blank(at->id));
    }
    return ids;
}

static void write_backoff(struct text *text, const struct backoff *backoff)
{
    text_printf(text, "%s%s:%" PRId64 ":%" PRId64, text->length > 0 ? " " : "", backoff->name,
                backoff->failures, backoff->until);
    if (!is_blank(backoff->submitter))
        text_printf(text, ":%s", backoff->submitter);
}

static const char *rewrite(const char *rest, const struct backoff *newest, int64_t now,
                           struct arena *arena)
{
    struct text text = {.arena = arena};
    struct backoff backoff;
    if (newest != NULL)
        write_backoff(&text, newest);
    for (size_t count = newest != NULL;
         count < BACKOFFS_PER_MACHINE && next_backoff(&rest, &backoff, now, arena);) {
        if (newest == NULL || !same_text(backoff.name, newest->name)) {
            write_backoff(&text, &backoff);
            count++;
        }
    }
    return text_string(&text);
}

const char *backoffs_to_carry(const char *marked, int64_t now, struct arena *arena)
{
    return rewrite(marked, NULL, now, arena);
}

const char *backoff_extend(struct standing *standing, const char *marked,
                           const struct settings *settings, int64_t now, struct arena *arena)
{
    struct track_record *record = standing->record;
    /* Several rooms that go unused together are one failure. */
    if (backoff_until(standing) > now)
        return marked;
    int64_t times = 1;
    for (int64_t i = 0; i < record->failures && times < LONGEST; i++)
        times *= GROWTH;
    const struct backoff backoff = {arena_printf(arena, "%s+%s", record->name, standing->size),
                                    record->failures + 1,
                                    MIN(now + times * settings->backoff, QUANTITY_MAX),
                                    submitter_word(record->submitter, arena)};
    impose(record, standing->size, &backoff, arena);
    return rewrite(marked, &backoff, now, arena);
}

/* Without a rest, a machine that ran out of time would begin again at once. */
int64_t rest_until(const struct reservation *marks, const struct settings *settings)
{
    const bool went_wrong = marks->ending == ENDING_TIMED_OUT ||
                            same_text(marks->cause, CODE_NOT_HOLDING) ||
                            same_text(marks->cause, CODE_REFUSED) ||
                            (marks->ending == ENDING_FAILED && marks->method != METHOD_RESERVE &&
                             !same_text(marks->cause, "lapsed"));
    return went_wrong && !is_lifted(marks->lifted, rest_after(marks))
               ? marks->ended + settings->backoff
               : 0;
}

static void add_record(struct plan *plan, struct backoff_record record, struct arena *arena)
{
    if (ARENA_PUSH(arena, plan->backoffs, plan->backoff_count) != NULL)
        plan->backoffs[plan->backoff_count - 1] = record;
}

void backoffs_list(const struct clearing *clearing, const struct settings *settings, int64_t now,
                   struct plan *plan, struct arena *arena)
{
    const struct reservation *marks = &clearing->marks, *was = marks_of(clearing->machine);
    const char *machine = clearing->machine->name, *rest = marks->backoffs;
    if (rest_until(marks, settings) > now)
        add_record(plan,
                   (struct backoff_record){.machine = machine,
                                           .until = rest_until(marks, settings),
                                           .ending = marks->ending,
                                           .code = marks->cause,
                                           .begins = marks->ended != was->ended},
                   arena);
    for (struct backoff backoff; next_backoff(&rest, &backoff, now, arena);) {
        struct text word = {.arena = arena};
        if (backoff.until <= now || !counts(&backoff, clearing->machine, settings, now))
            continue;
        write_backoff(&word, &backoff);
        add_record(
            plan,
            (struct backoff_record){.machine = machine,
                                    .submitter = whose(&backoff),
                                    .until = backoff.until,
                                    .failures = backoff.failures,
                                    .ending = ENDING_UNUSED,
                                    .code = "unused",
                                    .begins = !list_has(was->backoffs, " ", text_string(&word))},
            arena);
    }
}

static void add_lift(struct text *words, struct backoff backoff)
{
    char word[LIFT_WORD_SIZE];
    text_printf(words, "%s%s", words->length > 0 ? " " : "", lift_word(&backoff, word));
}

const char *lifts_for(const struct machine *machine, const char *name,
                      const struct settings *settings, int64_t now, struct arena *arena)
{
    const struct reservation *marks = marks_of(machine);
    const char *rest = marks->backoffs;
    struct text words = {.arena = arena};
    if (rest_until(marks, settings) > now &&
        (same_text(name, machine->name) || same_text(name, machine->startd)))
        add_lift(&words, rest_after(marks));
    for (struct backoff backoff; next_backoff(&rest, &backoff, now, arena);) {
        if (counts(&backoff, machine, settings, now) &&
            (same_text(whose(&backoff), name) ||
             same_text(whose(&backoff), submitter_word(name, arena))))
            add_lift(&words, backoff);
    }
    return text_string(&words);
}

const char *lifted_with(const struct reservation *marks, const char *more, int64_t now,
                        struct arena *arena)
{
    const char *all = arena_printf(arena, "%s %s", or_blank(marks->lifted), or_blank(more));
    const char *rest = marks->backoffs;
    struct text words = {.arena = arena};
    if (is_lifted(all, rest_after(marks)))
        add_lift(&words, rest_after(marks));
    for (struct backoff backoff; next_backoff(&rest, &backoff, now, arena);) {
        if (is_lifted(all, backoff))
            add_lift(&words, backoff);
    }
    return text_string(&words);
}
