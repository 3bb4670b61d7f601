#include "accepts_until.h"

static bool refuses_at(struct probe *probe, const struct clause *clause, size_t machine,
                       int64_t time)
{
    probe->ahead = time - probe->evaluator->now;
    const struct classad_value value = probe_eval(probe, clause->expr, SIDE_MACHINE, machine);
    probe->ahead = 0;
    return value.type == CLASSAD_BOOLEAN && !value.boolean;
}

static int64_t time_read(struct probe *probe, size_t read, size_t machine)
{
    const struct classad_name name = probe->names->items[probe->reads[read]].name;
    return quantity_of(classad_get_named(probe->evaluator, name, probe->ads[machine], NULL), 0);
}

/* Returns the first second at which the clause refuses every job, or 0. */
static int64_t closing_time(struct probe *probe, const struct clause *clause, size_t machine)
{
    int64_t open = probe->evaluator->now;
    int64_t closed = open + FAR_AHEAD;
    probe->evaluator->read_clock = false;
    const bool is_closed = refuses_at(probe, clause, machine, open);
    if (!probe->evaluator->read_clock)
        return 0;
    for (int64_t i = 0; i < FAR_SAMPLES; i++) {
        if (!refuses_at(probe, clause, machine, closed + i * FAR_STEP))
            return 0;
    }
    if (is_closed)
        return open;
    int64_t guess = 0;
    for (size_t i = 0; i < probe->read_count; i++) {
        const int64_t time = time_read(probe, i, machine);
        guess = time > open ? time : guess;
    }
    /* Most close at a time that they read, so the seconds around it are tried first. */
    while (open + 1 < closed) {
        const int64_t near = closed == guess ? guess - 1 : open == guess ? guess + 1 : guess;
        const int64_t next = near > open && near < closed ? near : open + (closed - open) / 2;
        *(refuses_at(probe, clause, machine, next) ? &closed : &open) = next;
    }
    return closed;
}

static void apply_clause(struct probe *probe, const struct clause *clause, uint64_t *left,
                         uint64_t *alike, struct pool *pool)
{
    bits_copy(left, clause->holders, probe->words);
    for (size_t machine = 0; !probe_must_stop(probe);) {
        machine = bits_first(left, machine, probe->words);
        if (machine == NOT_FOUND)
            return;
        probe_next_round(probe);
        const int64_t time = closing_time(probe, clause, machine);
        probe_move_alike(probe, machine, left, time != 0 ? alike : NULL);
        for (size_t at = machine;
             time != 0 && (at = bits_first(alike, at, probe->words)) != NOT_FOUND;) {
            int64_t *until = &pool->machines[at].accepts_until;
            *until = *until != 0 && *until < time ? *until : time;
            bits_flip(alike, at);
        }
    }
}

void find_accepts_until(struct requirements_cache *cache, struct pool *pool)
{
    static const struct classad no_job;
    struct probe *probe = cache->probe;
    uint64_t *left = probe_new_set(probe);
    uint64_t *alike = probe_new_set(probe);
    probe->job = &no_job;
    for (size_t check = 0; check < cache->machine_count && !probe_must_stop(probe); check++) {
        for (size_t i = 0; cache->items[check].ignores_job && i < cache->items[check].clause_count;
             i++)
            apply_clause(probe, &cache->items[check].clauses[i], left, alike, pool);
    }
    struct classad_definition stays = {
        .text = "MY.DaemonShutdown =!= true && MY.DaemonShutdownFast =!= true",
        .arena = &probe->scratch};
    if (!probe_must_stop(probe))
        apply_clause(probe, &(struct clause){.expr = classad_parsed(&stays), .holders = probe->all},
                     left, alike, pool);
}
