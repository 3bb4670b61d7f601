#include "census.h"

#include "state.h"

#include <inttypes.h>
#include <string.h>

void headcount_add(struct headcount *sum, struct headcount more)
{
    sum->idle += more.idle;
    sum->running += more.running;
    sum->held += more.held;
    sum->slotless += more.slotless;
    if (sum->held_job == NULL) {
        sum->held_job = more.held_job;
        sum->held_at = more.held_at;
    }
}

/* An ad of -group-by has JobIds = "2.0 ... 12.1". */
static const char *first_id(struct inquiry *inquiry, const struct classad *ad)
{
    struct arena *arena = inquiry->call->arena;
    const char *ids = classad_string(&inquiry->rules.evaluator, ad, "JobIds", "");
    if (classad_text(ad, "ProcId") == NULL)
        return arena_strndup(arena, ids, strcspn(ids, " "));
    return arena_printf(arena, "%" PRId64 ".%" PRId64, ad_number(inquiry, ad, "ClusterId"),
                        ad_number(inquiry, ad, "ProcId"));
}

void count_jobs(struct inquiry *inquiry, const struct classad *ad, const char *schedd,
                struct headcount *jobs)
{
    const enum state state = state_of(inquiry, ad);
    const int64_t count =
        classad_text(ad, "ProcId") != NULL ? 1 : ad_quantity(&inquiry->rules, ad, "JobCount", 0);
    if (state == STATE_LEAVING || count == 0)
        return;
    if (state == STATE_HELD && jobs->held == 0) {
        jobs->held_job = first_id(inquiry, ad);
        jobs->held_at = schedd;
    }
    *(state == STATE_HELD                    ? &jobs->held
      : !job_takes_slot(&inquiry->rules, ad) ? &jobs->slotless
      : state == STATE_IDLE                  ? &jobs->idle
                                             : &jobs->running) += count;
}

struct counting {
    struct inquiry *inquiry;
    struct census *census;
    struct index keys;
    struct text key;
};

static int take_ad(const struct classad *ad, const char *schedd, void *context, struct error *error)
{
    struct counting *counting = context;
    struct inquiry *inquiry = counting->inquiry;
    struct census *census = counting->census;
    struct arena *arena = inquiry->call->arena;
    const char *owner = classad_string(&inquiry->rules.evaluator, ad, "Owner", "");
    const char *group = classad_string(&inquiry->rules.evaluator, ad, "AccountingGroup", "");
    text_clear(&counting->key);
    text_printf(&counting->key, "%s\n%s", owner, group);
    const size_t number = index_add(&counting->keys, text_string(&counting->key));
    if (number == census->count && ARENA_PUSH(arena, census->entries, census->count) != NULL)
        census->entries[number] = (struct census_entry){
            .owner = arena_strdup(arena, owner), .accounting_group = arena_strdup(arena, group)};
    if (number >= census->count)
        return fail_memory(error);
    count_jobs(inquiry, ad, schedd, &census->entries[number].jobs);
    return 0;
}

int take_census(struct inquiry *inquiry, struct census *census, struct error *error)
{
    struct arena *arena = inquiry->call->arena;
    struct counting counting = {inquiry, census, {.arena = arena}, {.arena = arena}};
    struct command command = {.arena = arena};
    command_add(&command, "condor_q", "-allusers", "-group-by", "-attributes",
                "Owner,AccountingGroup,JobStatus,JobUniverse");
    return read_jobs(&inquiry->schedds, command, NULL, take_ad, &counting, error);
}
