#include "model/pool.h"

#include "base/text.h"

const char *const method_words[] = {"", "defrag", "drain", "reserve", NULL};
const char *const ending_words[] = {"", "taken", "unneeded", "timed-out", "unused", "failed", NULL};
const char *const slot_type_words[] = {"partitionable", "shared", "static", NULL};
const char *const verdict_words[] = {"",        "small",   "fits",    "blocked", "waiting-turn",
                                     "nowhere", "unknown", "limited", NULL};
const char *const surplus_words[] = {"no", "byquota", "regroup", NULL};
const char *const limit_type_words[] = {"ceiling", "concurrency", "schedd", NULL};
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

bool demand_may_clear(const struct demand *demand, const struct machine *machine)
{
    return is_blank(demand->machines) || list_has(demand->machines, " ", machine->name);
}
