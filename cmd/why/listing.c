#include "listing.h"

#include "names.h"
#include "place.h"

#include "base/units.h"

#include <stdlib.h>
#include <sys/param.h>

static void add_kind(const struct stages *stages, struct job_place place, int64_t count,
                     const char *job, struct listing *listing)
{
    struct answer *kind = ARENA_PUSH(stages->arena, listing->kinds, listing->kind_count);
    if (kind == NULL)
        return;
    *kind = (struct answer){.job = job,
                            .schedd = place.job->schedd,
                            .owner = place.job->owner,
                            .state = STATE_IDLE,
                            .count = count};
    answer_from(stages, place, kind);
}

static void list_demands(const struct inquiry *inquiry, const struct stages *stages,
                         struct listing *listing)
{
    const struct pool *pool = &stages->analysed;
    for (const struct demand *at = pool->demands; at < pool->demands + pool->demand_count; at++) {
        if (schedd_is_wanted(&inquiry->schedds, at->schedd) &&
            (listing->subject == SUBJECT_WIDE
                 ? at->wide
                 : listing_has(listing, at->owner, at->accounting_group)))
            add_kind(stages, first_place_in(stages, at), at->count, at->first_job, listing);
    }
}

/* A DAG's jobs that have one answer. */
struct share {
    struct job_place place; /* of the first */
    const char *job;
    int64_t count;
};

struct shares {
    struct index keys;
    struct share *items;
    size_t count;
};

static void add_share(struct shares *shares, struct share share, struct arena *arena)
{
    const struct demand *job = share.place.job;
    struct text key = {.arena = arena};
    text_printf(&key, "%p %s\n", (const void *)share.place.part, or_blank(job->bookings));
    if (job->exception_count > 0)
        text_add_bytes(&key, (const char *)job->exceptions,
                       job->exception_count * sizeof *job->exceptions);
    const size_t number = index_add_bytes(&shares->keys, text_string(&key), key.length);
    if (number == shares->count)
        (void)ARENA_PUSH(arena, shares->items, shares->count);
    if (number >= shares->count)
        return;
    struct share *known = &shares->items[number];
    const int64_t count = known->count + share.count;
    if (known->count == 0 || share.place.number < known->place.number)
        *known = share;
    known->count = count;
}

/* The jobs of one node follow each other in their group, whose parts may have other verdicts. */
static void list_nodes(const struct inquiry *inquiry, const struct stages *stages,
                       struct listing *listing)
{
    struct shares shares = {.keys = {.arena = stages->arena}};
    EACH_QUESTION (inquiry, at) {
        for (int64_t done = 0; at->operand == listing->operand && done < at->dag_jobs;) {
            const struct job_place place = find_place(stages, at, at->like_ahead + done);
            if (place.part == NULL)
                break;
            const int64_t left = at->dag_jobs - done;
            const int64_t count = place.last ? left : MIN(left, place.part->count - place.number);
            add_share(&shares, (struct share){place, at->answer.job, count}, stages->arena);
            done += count;
        }
    }
    for (size_t i = 0; i < shares.count; i++)
        add_kind(stages, shares.items[i].place, shares.items[i].count, shares.items[i].job,
                 listing);
}

/* The queue shows idle jobs that the pool does not. */
static void list_rest(const struct inquiry *inquiry, struct listing *listing)
{
    int64_t listed = 0;
    for (size_t i = 0; i < listing->kind_count; i++)
        listed += listing->kinds[i].count;
    const int64_t rest = listing->jobs.idle - listed;
    listing->jobs.idle = MAX(listing->jobs.idle, listed);
    if (rest > 0 && inquiry->schedds.silent.count == 0 &&
        ARENA_PUSH(inquiry->call->arena, listing->kinds, listing->kind_count) != NULL)
        listing->kinds[listing->kind_count - 1] =
            (struct answer){.state = STATE_IDLE, .count = rest, .cause = not_on_offer};
}

static int by_name(const void *a, const void *b)
{
    return strcasecmp(((const struct group_use *)a)->group, ((const struct group_use *)b)->group);
}

/* A group's are its own and its subgroups'. Anybody else's are those of its idle jobs. */
static void list_quotas(const struct stages *stages, struct listing *listing)
{
    const struct group_tree *tree = &stages->accounts->tree;
    for (size_t i = 0; i < tree->names.count && listing->subject != SUBJECT_WIDE; i++) {
        const struct group_use use = group_use_of(stages->accounts, &tree->nodes[i]);
        bool bears =
            listing->subject == SUBJECT_GROUP && is_in_group(or_blank(use.group), listing->name);
        for (size_t kind = 0; kind < listing->kind_count && !bears; kind++)
            bears = listing->kinds[kind].quota.group == use.group;
        if (use.group != NULL && bears &&
            ARENA_PUSH(stages->arena, listing->quotas, listing->quota_count) != NULL)
            listing->quotas[listing->quota_count - 1] = use;
    }
    if (listing->quota_count > 1)
        qsort(listing->quotas, listing->quota_count, sizeof *listing->quotas, by_name);
}

void fill_listing(const struct inquiry *inquiry, const struct stages *stages,
                  struct listing *listing)
{
    if (listing->subject == SUBJECT_DAG)
        list_nodes(inquiry, stages, listing);
    else
        list_demands(inquiry, stages, listing);
    list_rest(inquiry, listing);
    list_quotas(stages, listing);
}

static int64_t start_or_never(const struct answer *answer)
{
    const int64_t time = soonest_start(answer);
    return time != 0 ? time : NEVER;
}

static int by_start(const void *left, const void *right)
{
    const struct answer *a = left;
    const struct answer *b = right;
    if (start_or_never(a) != start_or_never(b))
        return start_or_never(a) < start_or_never(b) ? -1 : 1;
    if (wants_room(a->verdict) != wants_room(b->verdict))
        return wants_room(a->verdict) ? -1 : 1;
    if (a->part == NULL || b->part == NULL)
        return (a->part == NULL) - (b->part == NULL);
    return (a->part > b->part) - (a->part < b->part);
}

void sort_listing(struct listing *listing)
{
    if (listing->kind_count > 1)
        qsort(listing->kinds, listing->kind_count, sizeof *listing->kinds, by_start);
}
