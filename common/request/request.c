#include "request/request.h"

#include <sys/param.h>

struct request *first_with_id(const struct requests *requests, const char *id)
{
    const size_t number = index_find(&requests->ids, or_blank(id));
    return number == NOT_FOUND ? NULL : requests->first_with_id[number];
}

bool request_may_use(const struct request *request, const struct machine *machine)
{
    return request->demand->verdict == VERDICT_UNKNOWN ||
           demand_match(request->demand, machine) != NULL ||
           demand_match_now(request->demand, machine) != NULL;
}

struct request *first_on_machine(const struct requests *requests, const char *id,
                                 const struct machine *machine)
{
    struct request *request = first_with_id(requests, id);
    while (request != NULL && !request_may_use(request, machine))
        request = request->same_id;
    return request;
}

int64_t unserved(const struct request *request)
{
    return MAX(MIN(request->blocked - request->coming, request->rooms - request->held), 0);
}

bool takes_any_room(const struct request *request, int64_t now)
{
    return request->from <= now && request->together <= 1 && request->demand->lead.cpus == 0;
}

bool like_runs(const struct request *request)
{
    const struct likes *likes = request->standing.likes;
    const struct shape *need = likes != NULL ? demand_need(request->demand, likes->machine) : NULL;
    return need != NULL && is_as_large(likes->job, likes->machine, *need);
}

void reservation_give(struct reservation *marks, const struct request *request,
                      const struct machine *machine)
{
    const struct demand *demand = request->demand;
    const struct match *match = demand_match(demand, machine);
    marks->demand = demand->id;
    marks->owner = demand->owner;
    marks->accounting_group = demand->accounting_group;
    marks->schedd = demand->schedd;
    marks->shape = match != NULL ? match->shape : demand->shape;
    marks->lead = match != NULL ? demand->lead : (struct shape){0};
    marks->rank = match != NULL ? match->rank : 0;
    marks->together = request->together;
    marks->closes = request->closes_claims;
    marks->starved = request->starved;
    marks->jobs = 1;
    marks->unseen = marks->ready = 0;
}
