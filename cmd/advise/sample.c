#include "sample.h"

#include "checks.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#define MEMORY_PER_CORE 2048
#define QUOTE_LIMIT 160

const struct classad_expr *parsed(struct advice *advice, const char *text)
{
    const struct classad_expr *expr = NULL;
    struct error ignored;
    return classad_parse(advice->arena, text, &expr, &ignored) == 0 ? expr : NULL;
}

struct classad_value value_of(struct advice *advice, const struct classad_expr *expr,
                              const struct classad *my, const struct classad *target)
{
    struct classad_evaluator *evaluator = &advice->inputs->rules.evaluator;
    classad_evaluator_reset(evaluator);
    return classad_eval(evaluator, expr, my, target);
}

bool holds(struct advice *advice, const struct classad_expr *expr, const struct classad *my,
           const struct classad *target)
{
    return classad_is_true(value_of(advice, expr, my, target));
}

struct search {
    const char *pattern;
    bool found;
};

static void look_at(const struct classad_expr *node, void *context)
{
    struct search *search = context;
    char name[128];
    if (node->kind != CLASSAD_REFERENCE)
        return;
    snprintf(name, sizeof name, "%.*s", (int)node->name.length, node->name.text);
    search->found |= fnmatch(search->pattern, name, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

bool mentions(const struct classad_expr *expr, const char *pattern)
{
    struct search search = {pattern, false};
    classad_walk(expr, look_at, &search);
    return search.found;
}

const char *quoted(struct advice *advice, const struct classad_expr *expr)
{
    const char *text = classad_unparse(advice->arena, expr);
    int length = (int)strnlen(text, QUOTE_LIMIT);
    while (length > 0 && ((unsigned char)text[length] & 0xC0) == 0x80)
        length--;
    return WORDS(advice, "`%.*s%s`", length, text, text[length] != '\0' ? "..." : "");
}

void add_clause(struct text *text, const struct classad_expr *clause)
{
    const bool loose = clause->kind == CLASSAD_OR || clause->kind == CLASSAD_CHOICE ||
                       clause->kind == CLASSAD_ELVIS;
    text_printf(text, "%s%s%s%s", text->length > 0 ? " && " : "", loose ? "(" : "",
                classad_unparse(text->arena, clause), loose ? ")" : "");
}

struct classad sample_job(struct advice *advice, int64_t cpus)
{
    struct classad job = {.arena = advice->arena};
    classad_set_integer(&job, "RequestCpus", cpus);
    classad_set_integer(&job, "RequestMemory", cpus * MEMORY_PER_CORE);
    classad_set_integer(&job, "RequestDisk", 1024);
    classad_set_integer(&job, "JobUniverse", 5);
    classad_set_string(&job, "Owner", "someone");
    classad_set_string(&job, "User", "someone@somewhere");
    const char *rest = "MemoryUsage DiskUsage ImageSize ResidentSetSize";
    for (const char *name; (name = list_next(advice->arena, &rest, " ")) != NULL;)
        classad_set_integer(&job, name, 1);
    return job;
}

struct classad sample_machine(struct advice *advice)
{
    static const char *const fixed[][2] = {
        {"PartitionableSlot", "true"},
        {"SlotType", "\"Partitionable\""},
        {"State", "\"Unclaimed\""},
        {"Activity", "\"Idle\""},
        {"SlotID", "1"},
        {"Rank", "0"},
        {"KFlops", "1000000"},
        {"Mips", "20000"},
        {"Cpus", "TotalSlotCpus"},
        {"TotalCpus", "TotalSlotCpus"},
        {"DetectedCpus", "TotalSlotCpus"},
        {"Memory", "TotalSlotMemory"},
        {"TotalMemory", "TotalSlotMemory"},
        {"DetectedMemory", "TotalSlotMemory"},
        {"Disk", "TotalSlotDisk"},
        {"TotalDisk", "TotalSlotDisk"},
        {"TotalSlotDisk", "1024 * TotalSlotMemory"},
    };
    struct classad *machine = arena_alloc(advice->arena, 1, sizeof *machine);
    if (machine == NULL)
        return (struct classad){.arena = advice->arena};
    machine->arena = advice->arena;
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        classad_set(machine, fixed[i][0], fixed[i][1]);
    classad_set_integer(machine, "TotalSlotCpus", SAMPLE_CORES);
    classad_set_integer(machine, "TotalSlotMemory", SAMPLE_CORES * MEMORY_PER_CORE);
    return sample_in_use(advice, advice->arena, machine, SAMPLE_CORES);
}

struct classad sample_in_use(struct advice *advice, struct arena *arena,
                             const struct classad *empty, int64_t free)
{
    struct ad_rules *rules = &advice->inputs->rules;
    const int64_t cpus = MAX(ad_quantity(rules, empty, "Cpus", 1), 1), used = MAX(cpus - free, 0);
    struct classad machine = {.arena = arena, .base = empty};
    const char *rest = "Cpus Memory Disk";
    for (const char *name; (name = list_next(arena, &rest, " ")) != NULL;) {
        const int64_t all = ad_quantity(rules, empty, name, 0);
        const int64_t taken = (int64_t)((double)all * (double)used / (double)cpus);
        classad_set_integer(&machine, name, all - taken);
        classad_set(&machine, arena_printf(arena, "Child%s", name),
                    used > 0 ? arena_printf(arena, "{%" PRId64 "}", taken) : "{}");
    }
    rest = "NumDynamicSlots TotalLoadAvg TotalCondorLoadAvg";
    for (const char *name; (name = list_next(arena, &rest, " ")) != NULL;)
        classad_set_integer(&machine, name, used);
    rest = "ChildName ChildState ChildActivity ChildRemoteUser ChildRemoteOwner";
    for (const char *name; (name = list_next(arena, &rest, " ")) != NULL;)
        classad_set(&machine, name, used > 0 ? "{\"\"}" : "{}");
    classad_set_integer(&machine, "TotalSlots", used + 1);
    classad_set(&machine, "SlotWeight", "Cpus");
    return machine;
}

struct classad sample_node(struct advice *advice, const struct daemon *daemon)
{
    struct classad node = daemon->ad != NULL
                              ? (struct classad){.arena = advice->arena, .base = daemon->ad}
                              : sample_machine(advice);
    const char *list =
        daemon->ad != NULL ? "" : conf_get(daemon->conf, daemon->scope, "STARTD_ATTRS").text;
    for (const char *name; (name = list_next(advice->arena, &list, WORD_SEPARATORS)) != NULL;) {
        const struct expansion value = conf_get(daemon->conf, daemon->scope, name);
        if (value.why_unknown == NULL && !is_blank(value.text))
            classad_set(&node, name, value.text);
    }
    /* The site's expressions are judged with no reservation in force. */
    classad_set(&node, "ElbowroomLeased", "false");
    return node;
}

struct classad sample_claim(struct advice *advice, const struct daemon *startd)
{
    struct classad slot = sample_node(advice, startd);
    const char *rest = "JobStart JobCurrentStartDate EnteredCurrentState EnteredCurrentActivity";
    for (const char *name; (name = list_next(advice->arena, &rest, " ")) != NULL;)
        classad_set_integer(&slot, name, advice->inputs->pool.cycle.time);
    classad_set_integer(&slot, "TotalJobRunTime", 0);
    classad_set_integer(&slot, "Cpus", 1);
    classad_set_integer(&slot, "CpusUsage", 1);
    classad_set_integer(&slot, "Memory", MEMORY_PER_CORE);
    classad_set_string(&slot, "State", "Claimed");
    classad_set_string(&slot, "Activity", "Busy");
    classad_set_string(&slot, "JobState", "Running");
    classad_hide(&slot, "PartitionableSlot");
    const bool fixed = slot_kind(advice, startd) == SLOT_STATIC;
    classad_set_string(&slot, "SlotType", fixed ? "Static" : "Dynamic");
    if (!fixed)
        classad_set(&slot, "DynamicSlot", "true");
    return slot;
}
