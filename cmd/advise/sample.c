#include "sample.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#define MEMORY_PER_CORE 2048
#define NODE_CORES 64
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

struct watch {
    const struct classad *job;
    bool read;
};

static void note_search(void *context, const struct classad *ad, const struct classad_name *name,
                        struct classad_definition *found)
{
    struct watch *watch = context;
    (void)name;
    (void)found;
    watch->read |= ad == watch->job;
}

bool reads_job(struct advice *advice, const struct classad_expr *expr,
               const struct classad *machine)
{
    const struct classad job = sample_job(advice, 1);
    struct watch watch = {&job, false};
    struct classad_evaluator evaluator = {.observe = note_search, .context = &watch};
    classad_eval(&evaluator, expr, machine, &job);
    classad_evaluator_free(&evaluator);
    return watch.read;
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
    return job;
}

struct classad sample_machine(struct advice *advice, int64_t cpus, int64_t free)
{
    struct classad machine = {.arena = advice->arena};
    classad_set(&machine, "PartitionableSlot", "true");
    classad_set(&machine, "SlotType", "\"Partitionable\"");
    classad_set(&machine, "State", "\"Unclaimed\"");
    classad_set(&machine, "Activity", "\"Idle\"");
    classad_set(&machine, "SlotID", "1");
    classad_set(&machine, "Rank", "0");
    classad_set_integer(&machine, "Cpus", free);
    classad_set_integer(&machine, "Memory", free * MEMORY_PER_CORE);
    classad_set_integer(&machine, "NumDynamicSlots", cpus - free);
    classad_set_integer(&machine, "TotalSlotCpus", cpus);
    classad_set_integer(&machine, "TotalSlotMemory", cpus * MEMORY_PER_CORE);
    classad_set(&machine, "TotalCpus", "TotalSlotCpus");
    classad_set(&machine, "TotalMemory", "TotalSlotMemory");
    return machine;
}

struct classad sample_node(struct advice *advice, const struct daemon *daemon)
{
    if (daemon->ad != NULL)
        return (struct classad){.arena = advice->arena, .base = daemon->ad};
    struct classad node = sample_machine(advice, NODE_CORES, NODE_CORES);
    const char *list = conf_get(daemon->conf, daemon->scope, "STARTD_ATTRS").text;
    for (const char *name; (name = list_next(advice->arena, &list, WORD_SEPARATORS)) != NULL;) {
        const struct expansion value = conf_get(daemon->conf, daemon->scope, name);
        if (value.why_unknown == NULL && !is_blank(value.text))
            classad_set(&node, name, value.text);
    }
    return node;
}
