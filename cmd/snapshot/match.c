#include "match.h"

#include "gpu_shortfall.h"

/* condor_submit puts this in Requirements, but the startd holds a job to it in any case. */
#define GPU_CLAUSE "countMatches(MY.RequireGPUs,TARGET.AvailableGPUs) >= RequestGPUs"

/* How much of a clause a reason quotes. */
#define QUOTE_LIMIT 240

int matcher_start(struct matcher *matcher, const struct slots *slots,
                  const struct classad *const *ads, const struct pool *pool, struct names *names,
                  struct error *error)
{
    *matcher = (struct matcher){.pool = pool,
                                .gpu_clause = {GPU_CLAUSE, NULL, slots->arena},
                                .gpu_models = &slots->gpu_models};
    probe_start(&matcher->probe, slots, ads, pool->machine_count, names);
    if (arena_check(slots->arena, error) < 0 ||
        request_reader_start(&matcher->request_reader, &matcher->probe, pool, error) < 0)
        return -1;
    slot_sizes_start(&matcher->sizes, &matcher->probe, pool);
    requirements_cache_start(&matcher->cache, &matcher->probe);
    return probe_must_stop(&matcher->probe) ? fail_memory(error) : 0;
}

void matcher_end(struct matcher *matcher)
{
    probe_end(&matcher->probe);
}

/* One job's way through the checks. */
struct search {
    struct matcher *matcher;
    uint64_t *open;  /* not ruled out so far */
    uint64_t *sure;  /* of those, the ones that have had no unknown answer */
    uint64_t *after; /* room to work in */
    uint64_t *large_enough;
    struct numbers timed;
    int64_t gpus;
    const char *unknown;
    const char *nowhere;
};

static const char *quoted(struct arena *arena, const char *clause)
{
    size_t length = strnlen(clause, QUOTE_LIMIT);
    while (length > 0 && ((unsigned char)clause[length] & 0xC0) == 0x80)
        length--; /* not in the middle of a character */
    return arena_printf(arena, "%.*s%s", (int)length, clause, clause[length] != '\0' ? "..." : "");
}

/* Says why the machines that are still open all fall at this check. */
static const char *explain(struct search *search, size_t check, const uint64_t *refused)
{
    struct probe *probe = &search->matcher->probe;
    struct arena *scratch = &probe->scratch;
    const size_t first = bits_first(search->open, 0, probe->words);
    const size_t count = bits_count(search->open, probe->words);
    const char *clause =
        quoted(scratch, check_refusing_clause(&search->matcher->cache, check, first));
    if (check < search->matcher->cache.machine_count)
        return arena_printf(scratch, "every slot that suits it refuses it: %s requires %s",
                            search->matcher->pool->machines[first].name, clause);
    if (search->gpus > 0 && strcasestr(clause, "RequireGPUs") != NULL &&
        classad_text(probe->job, "RequireGPUs") != NULL)
        return gpu_shortfall(probe, search->gpus, search->matcher->gpu_models);
    if (bits_count(refused, probe->words) == probe->count)
        return arena_printf(scratch, "no machine meets its requirement %s", clause);
    return arena_printf(
        scratch, "no slot that is large enough%s meets its requirement %s",
        count < bits_count(search->large_enough, probe->words) ? " and suits it otherwise" : "",
        clause);
}

static void apply_check(struct search *search, size_t check)
{
    struct requirements_cache *cache = &search->matcher->cache;
    struct probe *probe = cache->probe;
    struct check_result result;
    if (search->nowhere != NULL || !check_evaluate(cache, check, NULL, &result))
        return;
    if (result.timed)
        add_number(&probe->scratch, &search->timed, check);
    if (bits_within(search->open, result.refused, probe->words))
        search->nowhere = explain(search, check, result.refused);
    size_t doubtful = NOT_FOUND;
    for (size_t i = probe->words; i-- > 0;) {
        const uint64_t open = search->open[i] &= ~result.refused[i];
        search->sure[i] &= open & ~result.unknown[i];
        if ((open & result.unknown[i]) != 0)
            doubtful = bits_first(&(uint64_t){open & result.unknown[i]}, 0, 1) + 64 * i;
    }
    if (doubtful == NOT_FOUND || search->unknown != NULL)
        return;
    search->unknown =
        check >= cache->machine_count
            ? arena_printf(&probe->scratch, "Requirements: %s", result.why)
            : arena_printf(&probe->scratch, "START of %s: %s",
                           search->matcher->pool->machines[doubtful].name, result.why);
}

static void apply_expression(struct search *search, struct classad_definition *definition)
{
    if (definition == NULL)
        return;
    const struct numbers checks = checks_of_job(&search->matcher->cache, definition);
    for (size_t i = 0; i < checks.count; i++)
        apply_check(search, checks.items[i]);
}

static bool is_smaller(struct shape a, struct shape b)
{
    for (size_t i = 0; i < resource_count; i++) {
        if (a.of[i] != b.of[i])
            return a.of[i] < b.of[i];
    }
    return false;
}

static void add_place(struct probe *probe, struct matching *matching, struct shape shape,
                      double rank, bool rounded, const uint64_t *machines)
{
    if (!bits_none(machines, probe->words) &&
        ARENA_PUSH(&probe->scratch, matching->places, matching->place_count) != NULL)
        matching->places[matching->place_count - 1] =
            (struct placing){shape, probe_keep_set(probe, machines), rank, rounded};
}

/* Returns the least request that some machine is left for, or NULL. */
static const struct request *least_request(const struct requests *requests, size_t words)
{
    const struct request *least = NULL;
    for (const struct request *at = requests->items; at < requests->items + requests->count; at++) {
        if (!bits_none(at->machines, words) &&
            (least == NULL || is_smaller(at->asked, least->asked)))
            least = at;
    }
    return least;
}

static void add_places(struct search *search, const struct requests *requests,
                       struct matching *matching)
{
    struct probe *probe = &search->matcher->probe;
    for (size_t i = 0; i < requests->count; i++)
        bits_keep(requests->items[i].machines, search->sure, probe->words);
    const struct request *least = least_request(requests, probe->words);
    if (least == NULL)
        return;
    matching->shape = least->asked;
    for (const struct request *at = requests->items; at < requests->items + requests->count; at++) {
        if (bits_none(at->machines, probe->words))
            continue;
        const struct shape slot = at->slot;
        const bool rounded = !shape_covers(at->taken, slot) && shape_equal(at->taken, least->asked);
        /* A startd that is too small for the rounded request takes the job as it is. */
        bits_copy(search->after, at->machines, probe->words);
        slot_sizes_keep_covering(&search->matcher->sizes, slot, search->after);
        bits_remove(at->machines, search->after, probe->words);
        add_place(probe, matching, slot, at->rank, rounded, search->after);
        add_place(probe, matching, at->taken, at->rank, false, at->machines);
        probe->overhead += probe->count / 4; /* each new set is laid over the pool later */
    }
}

static void search_pool(struct search *search, const struct requests *requests,
                        struct matching *matching)
{
    struct matcher *matcher = search->matcher;
    struct probe *probe = &matcher->probe;
    const struct request *least = least_request(requests, probe->words);
    for (const struct request *request = requests->items;
         request < requests->items + requests->count; request++) {
        slot_sizes_keep_covering(&matcher->sizes, request->taken, request->machines);
        bits_join(search->open, request->machines, probe->words);
    }
    bits_copy(search->sure, search->open, probe->words);
    bits_copy(search->large_enough, search->open, probe->words);
    if (bits_none(search->open, probe->words))
        search->nowhere =
            requests->not_a_number != NULL
                ? arena_printf(&probe->scratch, "its %s is not a number", requests->not_a_number)
                : slot_sizes_shortfall(&matcher->sizes,
                                       least != NULL ? least->taken : matching->shape);

    const struct classad_name requirements = classad_name("Requirements");
    apply_expression(search, classad_find(probe->job, &requirements));
    const char *wanted_gpus = classad_text(probe->job, "RequireGPUs");
    if (matching->shape.gpus > 0 && wanted_gpus != NULL &&
        strcasecmp(wanted_gpus, "undefined") != 0)
        apply_expression(search, &matcher->gpu_clause);
    for (size_t check = 0; check < matcher->cache.machine_count; check++)
        apply_check(search, check);
}

struct matching match_job(struct matcher *matcher, const struct classad *job, uint64_t budget,
                          const char *exhausted)
{
    struct probe *probe = &matcher->probe;
    arena_reset(&probe->scratch);
    probe->stop_at = probe_work(probe) + budget;
    requirements_cache_set_job(&matcher->cache, job);
    const struct requests requests = requests_of_job(&matcher->request_reader);
    struct matching matching = {.shape = {.cpus = 1}, .unknown = true, .reason = exhausted};
    memcpy(matching.varies, requests.varies, sizeof matching.varies);
    for (size_t i = 0; i < requests.count; i++) {
        if (i == 0 || is_smaller(requests.items[i].asked, matching.shape))
            matching.shape = requests.items[i].asked;
    }
    if (requests.unknown != NULL) {
        matching.reason = requests.unknown;
        return matching;
    }
    struct search search = {.matcher = matcher,
                            .open = probe_new_set(probe),
                            .sure = probe_new_set(probe),
                            .after = probe_new_set(probe),
                            .large_enough = probe_new_set(probe),
                            .gpus = matching.shape.gpus};
    if (!probe_must_stop(probe))
        search_pool(&search, &requests, &matching);
    if (probe_must_stop(probe)) {
        matching.reason = search.unknown != NULL ? search.unknown : exhausted;
        return matching;
    }
    add_places(&search, &requests, &matching);
    matching.large_enough = search.large_enough;
    matching.timed = search.timed;
    matching.unknown = matching.place_count == 0 && search.nowhere == NULL;
    matching.reason = matching.place_count > 0 ? NULL
                      : matching.unknown       ? search.unknown
                                               : search.nowhere;
    return matching;
}
