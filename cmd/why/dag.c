#include "dag.h"

#include "census.h"
#include "like.h"
#include "state.h"

#include <inttypes.h>
#include <string.h>

#define PARENT "DAGManJobId"

struct sub_dag {
    int64_t cluster, parent;
};

struct dag {
    struct inquiry *inquiry;
    struct listing *listing;
    struct sub_dag *others; /* each of the schedd */
    size_t other_count;
    struct index members;  /* the clusters of its own DAGMan jobs */
    struct index kinds;    /* of its idle jobs */
    size_t first_question; /* that of the first kind */
    struct arena scratch;
};

static bool is_dagman(struct inquiry *inquiry, const struct classad *ad)
{
    const char *program = classad_string(&inquiry->rules.evaluator, ad, "Cmd", "");
    const char *slash = strrchr(program, '/');
    return !job_takes_slot(&inquiry->rules, ad) &&
           starts_with(slash != NULL ? slash + 1 : program, "condor_dagman");
}

static bool is_member(const struct dag *dag, int64_t cluster)
{
    return index_find_bytes(&dag->members, &cluster, sizeof cluster) != NOT_FOUND;
}

static int take_sub_dag(const struct classad *ad, const char *schedd, void *context,
                        struct error *error)
{
    struct dag *dag = context;
    struct inquiry *inquiry = dag->inquiry;
    (void)schedd, (void)error;
    if (is_dagman(inquiry, ad) &&
        ARENA_PUSH(inquiry->call->arena, dag->others, dag->other_count) != NULL)
        dag->others[dag->other_count - 1] =
            (struct sub_dag){ad_number(inquiry, ad, "ClusterId"), ad_number(inquiry, ad, PARENT)};
    return 0;
}

static int find_members(struct dag *dag, int64_t cluster, struct error *error)
{
    struct inquiry *inquiry = dag->inquiry;
    struct command command = {.arena = inquiry->call->arena};
    command_add(&command, "condor_q", "-allusers", "-attributes",
                ("ClusterId,JobUniverse,Cmd," PARENT), "-constraint",
                ("JobUniverse == 7 && " PARENT " > 0"));
    if (read_jobs(&inquiry->schedds, command, dag->listing->schedd, take_sub_dag, dag, error) < 0)
        return -1;
    index_add_bytes(&dag->members, &cluster, sizeof cluster);
    for (size_t known = 0; known < dag->members.count;) {
        known = dag->members.count;
        for (size_t i = 0; i < dag->other_count; i++) {
            if (is_member(dag, dag->others[i].parent))
                index_add_bytes(&dag->members, &dag->others[i].cluster, sizeof cluster);
        }
    }
    return 0;
}

/* Machines may read any attribute of a job, so only jobs of one cluster are taken to be alike. */
static const char *kind_of(struct dag *dag, const struct classad *ad)
{
    struct ad_rules *rules = &dag->inquiry->rules;
    arena_reset(&dag->scratch);
    const struct index attributes = shared_attributes(dag->inquiry, ad, &dag->scratch);
    struct text text = {.arena = &dag->scratch};
    double priority = 0;
    (void)classad_as_real(classad_eval(&rules->evaluator, rules->priority, ad, NULL), &priority);
    text_printf(&text, "%" PRId64 " %d %a\n", ad_number(dag->inquiry, ad, "ClusterId"),
                classad_is_true(classad_eval(&rules->evaluator, rules->wide, ad, NULL)), priority);
    add_likeness(&text, &attributes, ad);
    return text_string(&text);
}

static int take_node(const struct classad *ad, const char *schedd, void *context,
                     struct error *error)
{
    struct dag *dag = context;
    struct inquiry *inquiry = dag->inquiry;
    struct arena *arena = inquiry->call->arena;
    const enum state state = state_of(inquiry, ad);
    if (!is_member(dag, ad_number(inquiry, ad, PARENT)) ||
        (state == STATE_RUNNING && is_dagman(inquiry, ad)))
        return 0;
    count_jobs(inquiry, ad, schedd, &dag->listing->jobs);
    if (state != STATE_IDLE || !job_takes_slot(&inquiry->rules, ad))
        return 0;
    const size_t number = index_add(&dag->kinds, kind_of(dag, ad));
    if (number == NOT_FOUND || arena_check(&dag->scratch, error) < 0 ||
        (dag->first_question + number == inquiry->count &&
         ARENA_PUSH(arena, inquiry->questions, inquiry->count) == NULL))
        return fail_memory(error);
    struct question *node = &inquiry->questions[dag->first_question + number];
    if (node->found == NULL && ARENA_PUSH(arena, node->found, node->found_count) == NULL)
        return fail_memory(error);
    if (node->dag_jobs++ == 0 || goes_before(inquiry, ad, node->found->ad))
        *node->found = (struct found_job){schedd, classad_keep(&inquiry->store, ad, NULL, NULL)};
    node->operand = dag->listing->operand;
    node->cluster = ad_number(inquiry, ad, "ClusterId");
    node->answer.state = STATE_IDLE;
    node->silent = true;
    return 0;
}

static int find_nodes(struct dag *dag, struct error *error)
{
    struct arena *arena = dag->inquiry->call->arena;
    struct text clusters = {.arena = arena};
    for (size_t i = 0; i < dag->members.count; i++) {
        int64_t cluster = 0;
        memcpy(&cluster, dag->members.entries[i].key, sizeof cluster);
        text_printf(&clusters, "%s%" PRId64, i > 0 ? "," : "", cluster);
    }
    struct command command = {.arena = arena};
    command_add(&command, "condor_q", "-allusers", "-constraint",
                arena_printf(arena, "member(" PARENT ", {%s})", text_string(&clusters)));
    return read_jobs(&dag->inquiry->schedds, command, dag->listing->schedd, take_node, dag, error);
}

static int open_dag(struct inquiry *inquiry, struct question *question, struct error *error)
{
    struct arena *arena = inquiry->call->arena;
    struct listing *listing = ARENA_PUSH(arena, inquiry->listings, inquiry->listing_count);
    if (listing == NULL)
        return fail_memory(error);
    const int64_t cluster = question->cluster;
    const char *owner = classad_string(&inquiry->rules.evaluator, question->found->ad, "Owner", "");
    *listing = (struct listing){.operand = question->operand,
                                .subject = SUBJECT_DAG,
                                .name = arena_printf(arena, "%" PRId64 " of %s", cluster, owner),
                                .schedd = question->found->schedd};
    /* Otherwise DAGMan's own state is part of the answer. */
    question->silent = question->answer.state == STATE_RUNNING;
    struct dag dag = {.inquiry = inquiry,
                      .listing = listing,
                      .members = {.arena = arena},
                      .kinds = {.arena = arena},
                      .first_question = inquiry->count};
    const bool failed = find_members(&dag, cluster, error) < 0 || find_nodes(&dag, error) < 0;
    arena_free(&dag.scratch);
    listing->sub_dags = failed ? 0 : (int64_t)dag.members.count - 1;
    return failed ? -1 : 0;
}

int open_dags(struct inquiry *inquiry, struct error *error)
{
    for (size_t i = 0, asked = inquiry->count; i < asked; i++) {
        struct question *question = &inquiry->questions[i];
        if (question->answer.state >= STATE_IDLE && is_dagman(inquiry, question->found->ad) &&
            open_dag(inquiry, question, error) < 0)
            return -1;
    }
    return 0;
}
