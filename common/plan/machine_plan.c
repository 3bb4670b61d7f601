#include "plan/machine_plan.h"

#include "plan/expected.h"

bool is_foreign(const struct machine_plan *machine)
{
    return machine->clearing.whose == OTHERS || machine->clearing.drain == OTHERS;
}

static void count(struct budget *budget, struct machine_plan *machine, int64_t sign)
{
    struct request *request = machine->assignment.request;
    if (!machine->counted)
        return;
    budget_count(budget, &machine->assignment, sign);
    budget->starts_left -= machine->begins ? sign : 0;
    if (request == NULL)
        return;
    if (machine->begins)
        request->owner->last_served = machine->clearing.marks.since;
    supply_changed(request);
}

void commit(struct budget *budget, struct machine_plan *machine, struct machine_plan draft)
{
    count(budget, machine, -1);
    *machine = draft;
    machine->counted = machine->clearing.phase == PHASE_HOLDS;
    count(budget, machine, 1);
}

void give_clearing(struct machine_plan *draft, struct request *request)
{
    struct reservation *marks = &draft->clearing.marks;
    const struct machine *machine = draft->clearing.machine;
    reservation_give(marks, request, machine);
    marks->spare_gpus = marks->shape.gpus == 0 ? machine->total.gpus : 0;
    draft->assignment.request = request;
}

void begin_clearing(const struct given *given, struct machine_plan *draft, struct request *request)
{
    struct clearing *clearing = &draft->clearing;
    const char *backoffs = backoffs_to_carry(clearing->marks.backoffs, given->now, given->arena);
    draft->verb = clearing_begin(clearing, method_on(clearing->machine, given->settings),
                                 &given->pool->cycle);
    draft->begins = true;
    clearing->marks.backoffs = backoffs;
    clearing->marks.earlier_starts =
        starts_to_carry(clearing->machine, given->settings, given->now, given->arena);
    give_clearing(draft, request);
}

void end_clearing(const struct given *given, struct machine_plan *draft, enum ending ending,
                  struct reason reason)
{
    draft->verb = clearing_end(&draft->clearing, ending, given->now);
    forecaster_set_clearing(given->forecaster, draft->clearing.machine, 0,
                            given->settings->max_duration);
    draft->assignment.request = NULL;
    draft->clearing.marks.cause = reason.code;
    draft->reason = reason;
    draft->record.marks = draft->clearing.marks;
    draft->record.code = reason.code;
    draft->record.reason = reason.text;
}

const char *first_silent_schedd(const struct pool *pool)
{
    for (size_t i = 0; i < pool->schedd_count; i++) {
        if (!pool->schedds[i].answered)
            return pool->schedds[i].name;
    }
    return NULL;
}
