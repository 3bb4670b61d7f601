#include "queue.h"

#include "like.h"
#include "state.h"

#include "base/text.h"

#include <inttypes.h>

#define HISTORY_SCAN_LIMIT "50000" /* or a mistyped id has the schedd read all of its history */

static void keep_job(struct inquiry *inquiry, struct question *question, const struct classad *ad,
                     const char *schedd)
{
    struct found_job *found = question->found;
    while (found < question->found + question->found_count && found->schedd != schedd)
        found++;
    if (found == question->found + question->found_count) {
        found = ARENA_PUSH(inquiry->call->arena, question->found, question->found_count);
    } else {
        const bool idle = ad_number(inquiry, ad, "JobStatus") == JOB_IDLE;
        const bool was_idle = ad_number(inquiry, found->ad, "JobStatus") == JOB_IDLE;
        if (idle != was_idle ? was_idle : !goes_before(inquiry, ad, found->ad))
            return;
    }
    if (found != NULL)
        *found = (struct found_job){schedd, classad_keep(&inquiry->store, ad, NULL, NULL)};
}

/* `proc` is -1 for any job of the factory. */
static bool is_yet_to_make(struct inquiry *inquiry, const struct classad *factory, int64_t proc)
{
    const int64_t next = ad_number(inquiry, factory, "JobMaterializeNextProcId");
    proc = proc < 0 ? next : proc;
    return proc >= next && proc < ad_number(inquiry, factory, "TotalSubmitProcs");
}

static int take_job(const struct classad *ad, const char *schedd, void *context,
                    struct error *error)
{
    struct inquiry *inquiry = context;
    if (classad_text(ad, "ProcId") == NULL && classad_text(ad, "JobCount") != NULL &&
        inquiry->schedds.files->count > 0)
        return fail(error, "-group-by leaves out single jobs; save `" JOBS_COMMAND "`");
    const int64_t cluster = ad_number(inquiry, ad, "ClusterId");
    const int64_t proc = ad_number(inquiry, ad, "ProcId");
    EACH_QUESTION (inquiry, at) {
        if (at->answer.state != STATE_MISSING || at->cluster != cluster)
            continue;
        if (classad_text(ad, "ProcId") == NULL)
            at->unmaterialized |= is_yet_to_make(inquiry, ad, at->proc);
        else if (at->proc < 0 || at->proc == proc)
            keep_job(inquiry, at, ad, schedd);
    }
    return 0;
}

enum source { QUEUES, HISTORIES, FACTORIES };

static int look_for_missing(struct inquiry *inquiry, enum source source, struct error *error)
{
    struct arena *arena = inquiry->call->arena;
    struct text constraint = {.arena = arena};
    size_t count = 0;
    EACH_QUESTION (inquiry, at) {
        if (at->answer.state != STATE_MISSING)
            continue;
        text_printf(&constraint, "%sClusterId == %" PRId64, count++ > 0 ? " || " : "", at->cluster);
        if (at->proc >= 0 && source != FACTORIES)
            text_printf(&constraint, " && ProcId == %" PRId64, at->proc);
    }
    struct command command = {.arena = arena};
    if (source == HISTORIES)
        command_add(&command, "condor_history", "-scanlimit", HISTORY_SCAN_LIMIT, "-attributes",
                    "ClusterId,ProcId,Owner,JobStatus,EnteredCurrentStatus,ExitCode");
    else
        command_add(&command, "condor_q", "-allusers");
    if (source == FACTORIES)
        command_add(&command, "-factory");
    command_add(&command, "-constraint", text_string(&constraint));
    return count == 0 ? 0 : read_jobs(&inquiry->schedds, command, NULL, take_job, inquiry, error);
}

static enum state state_in_queue(struct inquiry *inquiry, const struct question *question)
{
    if (question->found_count == 0)
        return inquiry->schedds.silent.count > 0 ? STATE_UNKNOWN : STATE_MISSING;
    return question->found_count > 1 ? STATE_AMBIGUOUS : state_of(inquiry, question->found->ad);
}

int find_jobs(struct inquiry *inquiry, struct error *error)
{
    const bool live = inquiry->schedds.files->count == 0;
    if (look_for_missing(inquiry, QUEUES, error) < 0)
        return -1;
    EACH_QUESTION (inquiry, at)
        at->answer.state = state_in_queue(inquiry, at);
    if (live && look_for_missing(inquiry, HISTORIES, error) < 0)
        return -1;
    EACH_QUESTION (inquiry, at) {
        if (at->answer.state == STATE_MISSING && at->found_count > 0)
            at->answer.state = at->found_count > 1 ? STATE_AMBIGUOUS : STATE_FINISHED;
    }
    return live ? look_for_missing(inquiry, FACTORIES, error) : 0;
}
