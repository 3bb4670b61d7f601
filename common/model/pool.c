#include "model/pool.h"

#include "base/index.h"
#include "base/text.h"
#include "base/units.h"

#include <sys/param.h>

const char *const method_words[] = {"", "defrag", "drain", "reserve", NULL};
const char *const ending_words[] = {"", "taken", "unneeded", "timed-out", "unused", "failed", NULL};
const char *const slot_type_words[] = {"partitionable", "shared", "static", "backfill", NULL};
const char *const verdict_words[] = {"",        "small",   "fits",    "blocked", "waiting-turn",
                                     "nowhere", "unknown", "limited", NULL};
const char *const surplus_words[] = {"no", "byquota", "regroup", NULL};
const char *const limit_type_words[] = {"ceiling", "concurrency", "schedd", NULL};
const char *const service_words[] = {"", "offline", "shutting-down", NULL};
const char *const daemon_state_words[] = {"unknown", "off", "on", NULL};

struct shape room_without_smaller(const struct machine *machine, struct shape need)
{
    struct shape room = machine->total;
    for (size_t i = 0; i < machine->job_count; i++) {
        if (is_as_large(&machine->jobs[i], machine, need))
            room = shape_minus(room, machine->jobs[i].shape);
    }
    return room;
}

const struct match *demand_match_now(const struct demand *demand, const struct machine *machine)
{
    for (size_t i = 0; i < demand->exception_count; i++) {
        const struct match *match = &demand->exceptions[i];
        if (class_set_has(match->classes, machine->class_number))
            return match->shape.cpus > 0 ? match : NULL;
    }
    return demand_match(demand, machine);
}

int64_t accepted_for(const struct demand *demand, const struct machine *machine, int64_t now)
{
    int64_t seconds = machine->accepts_until == 0 ? NEVER : machine->accepts_until - now;
    for (size_t i = 0; i < demand->closing_count; i++) {
        if (class_set_has(demand->closings[i].classes, machine->class_number))
            seconds = MIN(seconds, demand->closings[i].until - now);
    }
    return seconds;
}

uint64_t closings_key(const struct demand *demand)
{
    return demand->closing_count == 0
               ? 0
               : hash_bytes(demand->closings, demand->closing_count * sizeof *demand->closings);
}

bool demand_may_clear(const struct demand *demand, const struct machine *machine)
{
    return is_blank(demand->machines) || list_has(demand->machines, " ", machine->name);
}

int64_t idle_claims(const struct machine *machine, const char *owner, struct shape need)
{
    int64_t count = 0;
    for (const struct job *job = machine->jobs; job < machine->jobs + machine->job_count; job++)
        count += job->started == 0 && !is_blank(owner) && same_text(job->owner, owner) &&
                 shape_covers(job->shape, need);
    return count;
}

int64_t class_set_seek(const struct class_set *set, int64_t number, bool present)
{
    for (; set != NULL && (size_t)number / 64 < set->word_count; number = (number / 64 + 1) * 64) {
        const uint64_t word = set->words[number / 64];
        const uint64_t wanted = (present ? word : ~word) >> (number % 64);
        if (wanted != 0)
            return number + __builtin_ctzll(wanted);
    }
    return present ? NO_CLASS : number;
}

bool has_bookings(const struct pool *pool)
{
    bool any = pool->booking_count > 0 || pool->taken_count > 0;
    for (size_t i = 0; i < pool->machine_count && !any; i++)
        any = pool->machines[i].booked != NULL;
    return any;
}
