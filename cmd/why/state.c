#include "state.h"

#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>

static struct reason ambiguity(const struct question *question, struct arena *arena)
{
    struct text names = {.arena = arena};
    for (size_t i = 0; i < question->found_count; i++)
        text_printf(&names, "%s--schedd %s", i > 0 ? " or " : "", question->found[i].schedd);
    return REASON(arena, "which-schedd", "%zu schedds have such a job; which one? Add %s",
                  question->found_count, text_string(&names));
}

static struct reason how_it_ended(struct ad_rules *rules, const struct classad *ad,
                                  struct arena *arena)
{
    const int64_t when = ad_quantity(rules, ad, "EnteredCurrentStatus", 0);
    const char *at = when == 0 ? "" : arena_printf(arena, " at %s", format_utc(arena, when));
    const int64_t code = ad_quantity(rules, ad, "ExitCode", -1);
    if (ad_quantity(rules, ad, "JobStatus", 0) != JOB_COMPLETED)
        return REASON(arena, "removed", "it was removed%s", at);
    return REASON(arena, "completed", "it completed%s%s", at,
                  code < 0 ? "" : arena_printf(arena, ", with exit code %" PRId64, code));
}

static struct reason cause_in_ad(struct ad_rules *rules, enum state state, const struct classad *ad,
                                 struct arena *arena)
{
    const char *host = classad_string(&rules->evaluator, ad, "RemoteHost", "");
    if (state == STATE_RUNNING)
        return REASON(arena, "running", "it has started%s%s", is_blank(host) ? "" : " on ", host);
    if (state == STATE_HELD)
        return REASON(arena, "held", "it will not start before condor_release: %s",
                      classad_string(&rules->evaluator, ad, "HoldReason", "no reason is given"));
    if (state != STATE_IDLE)
        return how_it_ended(rules, ad, arena);
    if (job_takes_slot(rules, ad))
        return (struct reason){0};
    return (struct reason){"takes-no-slot", "jobs of its universe do not run on the pool's "
                                            "machines, so it does not wait for room"};
}

enum state state_of(struct inquiry *inquiry, const struct classad *ad)
{
    static const enum state states[] = {STATE_LEAVING, STATE_IDLE, STATE_RUNNING, STATE_LEAVING,
                                        STATE_LEAVING, STATE_HELD, STATE_RUNNING, STATE_RUNNING};
    const uint64_t status = (uint64_t)ad_number(inquiry, ad, "JobStatus");
    return status < COUNT_OF(states) ? states[status] : STATE_LEAVING;
}

void describe_state(struct inquiry *inquiry, struct question *question)
{
    struct arena *arena = inquiry->call->arena;
    struct ad_rules *rules = &inquiry->rules;
    struct answer *answer = &question->answer;
    if (answer->state == STATE_MISSING && question->unmaterialized) {
        answer->cause = (struct reason){
            "no-such-job", "its cluster has yet to put it in the queue; see condor_q -factory"};
    } else if (answer->state == STATE_MISSING) {
        answer->cause = (struct reason){"no-such-job", "it is not in the queue"};
    } else if (answer->state == STATE_UNKNOWN) {
        answer->cause =
            (struct reason){"silent-schedd", "it is not in the queue of any schedd that answered"};
    } else if (answer->state == STATE_AMBIGUOUS) {
        answer->cause = ambiguity(question, arena);
    } else {
        const struct classad *ad = question->found->ad;
        answer->job = arena_printf(arena, "%" PRId64 ".%" PRId64, question->cluster,
                                   ad_quantity(rules, ad, "ProcId", 0));
        answer->schedd = question->found->schedd;
        answer->owner = arena_strdup(arena, classad_string(&rules->evaluator, ad, "Owner", ""));
        answer->cause = cause_in_ad(rules, answer->state, ad, arena);
        if (answer->state == STATE_FINISHED)
            answer->cause.text =
                arena_printf(arena, "it is not in the queue: %s", answer->cause.text);
    }
}
