#include "queue.h"

#include "ads/offer.h"
#include "ads/tools.h"
#include "base/text.h"
#include "classad/reader.h"

#include <inttypes.h>
#include <string.h>

#define JOBS_COMMAND "condor_q -allusers -long"
#define HISTORY_SCAN_LIMIT "50000" /* or a mistyped id has the schedd read all of its history */
#define NAME_SEPARATORS " \t()[]{},;.?:!=<>&|+-*/%\""

struct search {
    struct inquiry *inquiry;
    const struct given *files;
    const char *wanted; /* --schedd, or NULL */
    const char *collector;
    struct classad_store store;
    struct index schedds;
    bool silence;

    const char *schedd; /* whose answer is being read; NULL to go by GlobalJobId */
    struct question *question;
    struct index attributes; /* that the question's like jobs share with it */
};

static int64_t number(const struct search *search, const struct classad *ad, const char *name)
{
    return classad_integer(&search->inquiry->rules.evaluator, ad, name, 0);
}

/* A host's short name will do. */
static bool is_wanted(const struct search *search, const char *schedd)
{
    const size_t length = strlen(or_blank(search->wanted));
    return length == 0 || (strncasecmp(schedd, search->wanted, length) == 0 &&
                           (schedd[length] == '\0' || schedd[length] == '.'));
}

static const char *schedd_of(struct search *search, const struct classad *ad)
{
    const char *id = classad_string(&search->inquiry->rules.evaluator, ad, "GlobalJobId", "");
    const size_t at = search->schedd != NULL
                          ? index_add(&search->schedds, search->schedd)
                          : index_add_bytes(&search->schedds, id, strcspn(id, "#"));
    return at == NOT_FOUND ? "" : search->schedds.entries[at].key;
}

static bool goes_before(const struct search *search, const struct classad *a,
                        const struct classad *b)
{
    const struct offer_key first = offer_key_of(&search->inquiry->rules.evaluator, a);
    const struct offer_key second = offer_key_of(&search->inquiry->rules.evaluator, b);
    return in_offer_order(&first, &second) < 0;
}

static void keep_job(struct search *search, struct question *question, const struct classad *ad,
                     const char *schedd)
{
    struct found_job *found = question->found;
    while (found < question->found + question->found_count && found->schedd != schedd)
        found++;
    if (found == question->found + question->found_count) {
        found = ARENA_PUSH(search->store.arena, question->found, question->found_count);
    } else {
        const bool idle = number(search, ad, "JobStatus") == JOB_IDLE;
        const bool was_idle = number(search, found->ad, "JobStatus") == JOB_IDLE;
        if (idle != was_idle ? was_idle : !goes_before(search, ad, found->ad))
            return;
    }
    if (found != NULL)
        *found = (struct found_job){schedd, classad_keep(&search->store, ad, NULL, NULL)};
}

/* `proc` is -1 for any job of the factory. */
static bool is_yet_to_make(const struct search *search, const struct classad *factory, int64_t proc)
{
    const int64_t next = number(search, factory, "JobMaterializeNextProcId");
    proc = proc < 0 ? next : proc;
    return proc >= next && proc < number(search, factory, "TotalSubmitProcs");
}

static int take_job(const struct classad *ad, void *context, struct error *error)
{
    struct search *search = context;
    classad_evaluator_reset(&search->inquiry->rules.evaluator);
    if (search->schedd == NULL) {
        if (expect_job_ad(&search->inquiry->rules, ad, JOBS_COMMAND, error) < 0)
            return -1;
        if (classad_text(ad, "ProcId") == NULL && classad_text(ad, "JobCount") != NULL)
            return fail(error, "-group-by leaves out single jobs; save `" JOBS_COMMAND "`");
    }
    const char *schedd = schedd_of(search, ad);
    if (!is_wanted(search, schedd))
        return 0;
    const int64_t cluster = number(search, ad, "ClusterId");
    const int64_t proc = number(search, ad, "ProcId");
    EACH_QUESTION (search->inquiry, at) {
        if (at->answer.state != STATE_MISSING || at->cluster != cluster)
            continue;
        if (classad_text(ad, "ProcId") == NULL)
            at->unmaterialized |= is_yet_to_make(search, ad, at->proc);
        else if (at->proc < 0 || at->proc == proc)
            keep_job(search, at, ad, schedd);
    }
    return arena_check(search->store.arena, error);
}

static struct command pool_command(const struct search *search, const char *program)
{
    return pool_tool(search->inquiry->call->arena, program, search->collector);
}

static int list_schedds(struct search *search, struct error *error)
{
    const struct invocation *call = search->inquiry->call;
    const char *names = call->settings.schedds;
    const char *separators = is_blank(names) ? "\n" : ", \t";
    if (find_collector(&call->settings, call->arena, &search->collector, error) < 0)
        return -1;
    struct command command = pool_command(search, "condor_status");
    command_add(&command, "-schedd", "-af", "Name");
    if (is_blank(names) && command_run(&command, call->settings.timeout, &names, error) < 0)
        return fail_in(error, "cannot ask the collector");
    for (const char *name; (name = list_next(call->arena, &names, separators)) != NULL;)
        index_add(&search->schedds, name);
    return search->schedds.count > 0 ? 0 : fail(error, "the collector lists no schedd");
}

struct query {
    struct search *search;
    const char *schedd;
    struct classad_reading reading;
};

static int take_answer(struct child *child, struct error *error)
{
    struct query *query = child->context;
    struct search *search = query->search;
    search->schedd = query->schedd;
    if (child->status == 0)
        return classad_read_descriptor(&query->reading, child->output, child->command.words[0],
                                       error);
    search->silence = true;
    program_warn(search->inquiry->call, "schedd %s did not answer: %s", query->schedd,
                 child->problem);
    return 0;
}

/* Reads the saved files, or runs the command on one schedd or, if that is NULL, on each. */
static int read_ads(struct search *search, struct command command, const char *schedd,
                    int (*each)(const struct classad *, void *, struct error *),
                    struct error *error)
{
    const struct invocation *call = search->inquiry->call;
    for (size_t i = 0; i < search->files->count; i++) {
        struct classad_reading reading = {.each = each, .context = search, .command = JOBS_COMMAND};
        if (classad_read_path(&reading, search->files->values[i], error) < 0)
            return -1;
    }
    if (search->files->count > 0)
        return 0;
    struct query *queries = arena_alloc(call->arena, search->schedds.count, sizeof *queries);
    struct child *children = arena_alloc(call->arena, search->schedds.count, sizeof *children);
    size_t count = 0;
    if (queries == NULL || children == NULL)
        return fail_memory(error);
    for (size_t i = 0; i < search->schedds.count; i++) {
        const char *name = search->schedds.entries[i].key;
        if (schedd != NULL ? name != schedd : !is_wanted(search, name))
            continue;
        queries[count] =
            (struct query){search, name, {.each = each, .context = search, .lenient = true}};
        children[count] = (struct child){.command = pool_command(search, command.words[0]),
                                         .timeout = call->settings.timeout,
                                         .context = &queries[count]};
        command_add(&children[count].command, "-name", name, "-long");
        for (size_t word = 1; word < command.count; word++)
            command_add(&children[count].command, command.words[word]);
        count++;
    }
    return children_run(children, count, (size_t)call->settings.parallel, take_answer, error);
}

enum source { QUEUES, HISTORIES, FACTORIES };

static int look_for_missing(struct search *search, enum source source, struct error *error)
{
    struct arena *arena = search->store.arena;
    struct text constraint = {.arena = arena};
    size_t count = 0;
    EACH_QUESTION (search->inquiry, at) {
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
    if (arena_check(arena, error) < 0)
        return -1;
    return count == 0 ? 0 : read_ads(search, command, NULL, take_job, error);
}

static enum state state_in_queue(const struct search *search, const struct question *question)
{
    static const enum state states[] = {STATE_LEAVING, STATE_IDLE, STATE_RUNNING, STATE_LEAVING,
                                        STATE_LEAVING, STATE_HELD, STATE_RUNNING, STATE_RUNNING};
    if (question->found_count == 0)
        return search->silence ? STATE_UNKNOWN : STATE_MISSING;
    if (question->found_count > 1)
        return STATE_AMBIGUOUS;
    const uint64_t status = (uint64_t)number(search, question->found->ad, "JobStatus");
    return status < COUNT_OF(states) ? states[status] : STATE_LEAVING;
}

/* What the job asks for, and each of its own attributes that this names. */
static struct index shared_attributes(const struct classad *ad, struct arena *arena)
{
    struct index names = {.arena = arena};
    const char *roots = "Owner AccountingGroup ConcurrencyLimits Requirements RequireGPUs "
                        "JobUniverse MinHosts Managed";
    for (const char *name; (name = list_next(arena, &roots, " ")) != NULL;)
        index_add(&names, name);
    for (size_t i = 0; i < resource_count; i++)
        index_add(&names, resources[i].request);
    for (size_t i = 0; i < names.count; i++) {
        const char *text = classad_text(ad, names.entries[i].key);
        for (const char *name; (name = list_next(arena, &text, NAME_SEPARATORS)) != NULL;) {
            if (classad_text(ad, name) != NULL)
                index_add(&names, name);
        }
    }
    return names;
}

static int count_if_ahead(const struct classad *ad, void *context, struct error *error)
{
    struct search *search = context;
    const struct found_job *job = search->question->found;
    classad_evaluator_reset(&search->inquiry->rules.evaluator);
    bool ahead = schedd_of(search, ad) == job->schedd &&
                 number(search, ad, "JobStatus") == JOB_IDLE && goes_before(search, ad, job->ad);
    for (size_t i = 0; ahead && i < search->attributes.count; i++) {
        const char *name = search->attributes.entries[i].key;
        ahead = same_text(classad_text(ad, name), classad_text(job->ad, name));
    }
    search->question->like_ahead += ahead;
    return arena_check(search->store.arena, error);
}

static int count_like_ahead(struct search *search, struct question *question, struct error *error)
{
    struct arena *arena = search->store.arena;
    const struct classad *ad = question->found->ad;
    struct text attributes = {.arena = arena};
    search->question = question;
    search->attributes = shared_attributes(ad, arena);
    text_add(&attributes, "JobStatus," OFFER_KEY_PRIORITIES ",ClusterId,ProcId");
    for (size_t i = 0; i < search->attributes.count; i++)
        text_printf(&attributes, ",%s", search->attributes.entries[i].key);
    const char *owner = classad_string(&search->inquiry->rules.evaluator, ad, "Owner", "");
    struct command command = {.arena = arena};
    command_add(&command, "condor_q", "-allusers", "-attributes", text_string(&attributes),
                "-constraint",
                arena_printf(arena, "JobStatus == 1 && Owner =?= %s", classad_quote(arena, owner)));
    if (arena_check(arena, error) < 0)
        return -1;
    return read_ads(search, command, question->found->schedd, count_if_ahead, error);
}

static int check_wanted(const struct search *search, struct error *error)
{
    struct text names = {.arena = search->store.arena};
    for (size_t i = 0; i < search->schedds.count; i++) {
        if (is_wanted(search, search->schedds.entries[i].key))
            return 0;
        text_printf(&names, "%s %s", i > 0 ? "," : "", search->schedds.entries[i].key);
    }
    return names.length == 0 ? 0
                             : fail(error, "--schedd %.200s: no such schedd; choose from%.700s",
                                    search->wanted, text_string(&names));
}

int find_jobs(struct inquiry *inquiry, const struct given *files, const char *schedd,
              struct error *error)
{
    struct arena *arena = inquiry->call->arena;
    const bool live = files->count == 0;
    struct search search = {.inquiry = inquiry,
                            .files = files,
                            .wanted = schedd,
                            .store = {.arena = arena},
                            .schedds = {.arena = arena}};
    if ((live && list_schedds(&search, error) < 0) ||
        look_for_missing(&search, QUEUES, error) < 0 || check_wanted(&search, error) < 0)
        return -1;
    EACH_QUESTION (inquiry, at)
        at->answer.state = state_in_queue(&search, at);
    if (live && look_for_missing(&search, HISTORIES, error) < 0)
        return -1;
    EACH_QUESTION (inquiry, at) {
        if (at->answer.state == STATE_MISSING && at->found_count > 0)
            at->answer.state = at->found_count > 1 ? STATE_AMBIGUOUS : STATE_FINISHED;
        if (at->answer.state == STATE_IDLE && count_like_ahead(&search, at, error) < 0)
            return -1;
    }
    return live ? look_for_missing(&search, FACTORIES, error) : 0;
}
