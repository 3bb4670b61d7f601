#include "plan/machine_plan.h"

#include "demand/backoff.h"

bool is_foreign(const struct machine_plan *machine)
{
    return machine->clearing.whose == OTHERS || machine->clearing.drain == OTHERS;
}

void begin_clearing(const struct given *given, struct machine_plan *machine,
                    struct demand_plan *demand, struct budget *budget)
{
    struct clearing *clearing = &machine->clearing;
    const char *backoffs = backoffs_to_carry(clearing->marks.backoffs, given->now, given->arena);
    machine->verb = clearing_begin(clearing, given->settings->method, &given->pool->cycle);
    machine->begins = true;
    clearing->marks.backoffs = backoffs;
    clearing->marks.earlier_starts =
        starts_to_carry(clearing->machine, given->settings, given->now, given->arena);
    clearing_give(clearing, demand->demand, given->now);
    demand->owner->last_served = given->now;
    budget->starts_left--;
    clearing_count(budget, &machine->assignment, demand);
}

void end_clearing(const struct given *given, struct machine_plan *machine, enum ending ending,
                  struct reason reason)
{
    machine->verb = clearing_end(&machine->clearing, ending, given->now);
    machine->clearing.marks.cause = reason.code;
    machine->reason = reason;
    machine->record.marks = machine->clearing.marks;
    machine->record.code = reason.code;
    machine->record.reason = reason.text;
}

const char *first_silent_schedd(const struct pool *pool)
{
    for (size_t i = 0; i < pool->schedd_count; i++) {
        if (!pool->schedds[i].answered)
            return pool->schedds[i].name;
    }
    return NULL;
}
