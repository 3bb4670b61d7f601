#include "closings.h"

/*
 * The planner looks at every machine once for each distinct list of closings. So there are few, and
 * a new one is charged for, which keeps one owner from having them all.
 */
#define ANSWER_LIMIT 250
#define ANSWER_STEPS_PER_MACHINE 200

void foresight_start(struct foresight *foresight, struct requirements_cache *cache)
{
    *foresight = (struct foresight){.cache = cache, .answers = {.arena = cache->probe->arena}};
    int64_t ahead = 5 * MINUTE;
    for (size_t i = 0; i < NEAR_SAMPLES; i++, ahead += ahead / 4)
        foresight->moments[i].ahead = ahead;
    for (int64_t i = 0; i < FAR_SAMPLES; i++)
        foresight->moments[NEAR_SAMPLES + i].ahead = FAR_AHEAD + i * FAR_STEP;
}

static void find_refusing(struct foresight *foresight, struct numbers checks, size_t moment,
                          uint64_t *refusing)
{
    const size_t words = foresight->cache->probe->words;
    struct check_result result;
    bits_clear(refusing, words);
    for (size_t i = 0; i < checks.count; i++) {
        if (check_evaluate(foresight->cache, checks.items[i], &foresight->moments[moment], &result))
            bits_join(refusing, result.refused, words);
    }
}

/* A machine is closed at a moment if it refuses the job then, and at every later one. */
static void walk_back(struct foresight *foresight, struct matching *matching)
{
    struct probe *probe = foresight->cache->probe;
    uint64_t *closed = probe_new_set(probe);
    uint64_t *matched = probe_new_set(probe); /* those of them that match now */
    uint64_t *refusing = probe_new_set(probe);
    if (probe_must_stop(probe))
        return;
    bits_copy(closed, probe->all, probe->words);
    for (size_t i = 0; i < matching->place_count; i++)
        bits_join(matched, bits_at(&probe->sets, matching->places[i].machines), probe->words);
    for (size_t i = COUNT_OF(foresight->moments); i-- > 0;) {
        find_refusing(foresight, matching->timed, i, refusing);
        const bool is_new =
            matching->closing_count == 0 || !bits_within(matched, refusing, probe->words);
        bits_keep(closed, refusing, probe->words);
        bits_keep(matched, refusing, probe->words);
        if (bits_none(matched, probe->words))
            return;
        if (i >= NEAR_SAMPLES)
            continue;
        if (is_new &&
            ARENA_PUSH(&probe->scratch, matching->closings, matching->closing_count) == NULL)
            return;
        matching->closings[matching->closing_count - 1] =
            (struct closed){probe->evaluator->now + (i > 0 ? foresight->moments[i - 1].ahead : 0),
                            probe_keep_set(probe, closed)};
    }
}

void find_closings(struct foresight *foresight, bool deferred, uint64_t budget,
                   struct matching *matching)
{
    struct probe *probe = foresight->cache->probe;
    /* Its own Requirements end just after its room is wanted, which is too fine for the moments. */
    struct numbers *checks = &matching->timed; /* the job's come first */
    while (deferred && checks->count > 0 && checks->items[0] >= foresight->cache->machine_count)
        *checks = (struct numbers){checks->items + 1, checks->count - 1};
    if (matching->unknown || matching->timed.count == 0)
        return;
    probe->stop_at = probe_work(probe) + budget;
    walk_back(foresight, matching);
    if (matching->closing_count == 0)
        return;
    const size_t bytes = matching->closing_count * sizeof *matching->closings;
    const bool is_new =
        index_find_bytes(&foresight->answers, matching->closings, bytes) == NOT_FOUND;
    probe->overhead += is_new ? ANSWER_STEPS_PER_MACHINE * probe->count : 0;
    if (probe_must_stop(probe) || (is_new && foresight->answers.count >= ANSWER_LIMIT))
        matching->closing_count = 0;
    else
        index_add_bytes(&foresight->answers, matching->closings, bytes);
}
