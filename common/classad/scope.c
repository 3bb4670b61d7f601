/* What a name stands for. */
#include "classad/run.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct classad_binding unbound = {.value = {.type = CLASSAD_UNDEFINED}};

static struct classad_binding built_in(struct classad_value value)
{
    return (struct classad_binding){.found = true, .value = value};
}

static struct classad_binding whole_ad(const struct classad_scope *scope)
{
    return scope == NULL ? unbound : built_in((struct classad_value){CLASSAD_AD, .nested = scope});
}

static const struct classad_scope *outermost(const struct classad_scope *scope)
{
    while (scope->parent != NULL)
        scope = scope->parent;
    return scope;
}

static struct classad_definition *find(struct classad_run *run, const struct classad_scope *scope,
                                       const struct classad_name *name)
{
    const struct classad_evaluator *evaluator = run->evaluator;
    struct classad_definition *found = classad_find(scope->ad, name);
    run->steps += 1 + name->length / CLASSAD_BYTES_PER_STEP;
    if (evaluator->observe != NULL && scope->parent == NULL && scope->ad != NULL)
        evaluator->observe(evaluator->context, scope->ad, name, found);
    return found;
}

/* HTCondor matches two ads inside ads of its own, whose contents differ from daemon to daemon. */
static struct classad_binding around_the_match(struct classad_run *run, const char *name)
{
    return built_in(run_give_up(run, "'%s' is not supported while matching", name));
}

static struct classad_binding search_built_in(struct classad_run *run,
                                              const struct classad_scope *scope,
                                              const struct classad_name *name)
{
    if (IS_NAMED(name, "CurrentTime")) {
        run->evaluator->read_clock = true;
        return built_in(integer_value(run->evaluator->now));
    }
    if (IS_NAMED(name, "MY") || IS_NAMED(name, "self"))
        return whole_ad(scope);
    if (IS_NAMED(name, "parent"))
        return scope->parent == NULL && scope->other != NULL ? around_the_match(run, "parent")
                                                             : whole_ad(scope->parent);
    if (IS_NAMED(name, "root") || IS_NAMED(name, "toplevel"))
        return outermost(scope)->other != NULL ? around_the_match(run, name->text)
                                               : whole_ad(outermost(scope));
    return unbound;
}

struct classad_binding run_search(struct classad_run *run, const struct classad_scope *scope,
                                  const struct classad_name *name)
{
    for (;; scope = scope->parent) {
        struct classad_definition *definition = find(run, scope, name);
        if (definition != NULL)
            return (struct classad_binding){
                .found = true, .definition = definition, .scope = scope};
        const struct classad_binding binding = search_built_in(run, scope, name);
        if (binding.found)
            return binding;
        if (scope->parent == NULL)
            return IS_NAMED(name, "TARGET") || IS_NAMED(name, "other") ? whole_ad(scope->other)
                                                                       : unbound;
    }
}

/* `whole.name`. Of a list, it is the list of that attribute of each item. */
static struct classad_binding select_from(struct classad_run *run, struct classad_value whole,
                                          const struct classad_name *name,
                                          const struct classad_scope *scope)
{
    if (whole.type == CLASSAD_AD)
        return run_search(run, whole.nested, name);
    if (whole.type == CLASSAD_UNDEFINED)
        return unbound;
    if (whole.type != CLASSAD_LIST)
        return built_in(ERROR_VALUE);
    const size_t count = whole.list->count;
    struct classad_value *items = run_allocate(run, count, sizeof *items);
    if (++run->depth > CLASSAD_DEPTH_LIMIT)
        run_give_up(run, "a list contains itself");
    for (size_t i = 0; i < count && items != NULL && run->unknown == NULL; i++) {
        const struct classad_value item = run_item(run, whole.list, i, scope);
        items[i] = run_bound(run, select_from(run, item, name, scope), name);
    }
    run->depth--;
    return built_in(run_list(run, items, count));
}

/* MY and TARGET are ordinary names, so an attribute that is called Target hides the other ad. */
static struct classad_binding resolve_prefixed(struct classad_run *run,
                                               const struct classad_expr *expr,
                                               const struct classad_scope *scope)
{
    const bool mine = expr->scope == CLASSAD_MY;
    const struct classad_name prefix =
        mine ? classad_name_of("MY", 2) : classad_name_of("TARGET", 6);
    if (scope->parent != NULL || classad_find(scope->ad, &prefix) != NULL)
        return select_from(run, run_bound(run, run_search(run, scope, &prefix), &prefix),
                           &expr->name, scope);
    scope = mine ? scope : scope->other;
    return scope == NULL ? unbound : run_search(run, scope, &expr->name);
}

struct classad_binding run_resolve(struct classad_run *run, const struct classad_expr *expr,
                                   const struct classad_scope *scope)
{
    if (scope == run->stray.from)
        scope = run->stray.to;
    if (expr->kind == CLASSAD_SELECT)
        return select_from(run, run_evaluate(run, expr->operands[0], scope), &expr->name, scope);
    if (expr->scope == CLASSAD_ROOT)
        return outermost(scope)->other != NULL ? around_the_match(run, ".name")
                                               : run_search(run, outermost(scope), &expr->name);
    if (expr->scope != CLASSAD_BARE)
        return resolve_prefixed(run, expr, scope);
    const struct classad_binding own = run_search(run, scope, &expr->name);
    return own.found || scope->other == NULL ? own : run_search(run, scope->other, &expr->name);
}

struct classad_value run_bound(struct classad_run *run, struct classad_binding binding,
                               const struct classad_name *name)
{
    if (binding.definition == NULL)
        return binding.value;
    const struct classad_expr *expr = classad_parsed(binding.definition);
    if (expr->kind == CLASSAD_LITERAL && expr->value.type == CLASSAD_UNKNOWN)
        return run_give_up(run, "%.100s: %s", name->text, expr->value.why);
    /* Short of the limit itself, so that the message can have a name. */
    if (run->depth > CLASSAD_DEPTH_LIMIT - CLASSAD_HEIGHT_LIMIT)
        return run_give_up(run, "%.100s refers to itself, or references nest too deep", name->text);
    const struct classad_stray stray = run->stray;
    run->stray = (struct classad_stray){0};
    const struct classad_value value = run_evaluate(run, expr, binding.scope);
    run->stray = stray;
    return value;
}

struct classad_value run_item(struct classad_run *run, const struct classad_list *list,
                              size_t index, const struct classad_scope *scope)
{
    if (list->written != NULL)
        return run_evaluate(run, list->written[index], scope);
    return run_charge(run, 1) ? list->items[index] : ERROR_VALUE;
}

struct classad_value run_subscript(struct classad_run *run, struct classad_value whole,
                                   struct classad_value index)
{
    if (whole.type == CLASSAD_LIST && index.type == CLASSAD_INTEGER) {
        /* HTCondor keeps only the low 32 bits. */
        const uint32_t at = (uint32_t)index.integer;
        return at < whole.list->count ? run_item(run, whole.list, at, whole.list->scope)
                                      : ERROR_VALUE;
    }
    if (whole.type != CLASSAD_AD || index.type != CLASSAD_STRING)
        return ERROR_VALUE;
    /* In the scratch arena, because an observer may keep the pointer for as long as a result. */
    struct classad_name *name = run_allocate(run, 1, sizeof *name);
    if (name == NULL)
        return ERROR_VALUE;
    *name = classad_name(index.string);
    struct classad_binding binding = unbound;
    binding.definition = find(run, whole.nested, name);
    binding.scope = whole.nested;
    return run_bound(run, binding, name);
}

/* Returns 1 or 0 as run_elvis_is_tight does, or -1 if the ad has no version. */
static int tight_by_version(struct classad_run *run, const struct classad_scope *scope)
{
    static const char start[] = "\"$CondorVersion: ";
    const struct classad_name name = classad_name("CondorVersion");
    const struct classad_definition *version = scope == NULL ? NULL : find(run, scope, &name);
    if (version == NULL || !starts_with(version->text, start))
        return -1;
    char *rest = NULL;
    const long major = strtol(version->text + strlen(start), &rest, 10);
    return major > 23 || (major == 23 && *rest == '.' && strtol(rest + 1, NULL, 10) >= 10);
}

int run_elvis_is_tight(struct classad_run *run, const struct classad_scope *scope)
{
    const int mine = tight_by_version(run, outermost(scope));
    const int theirs = tight_by_version(run, outermost(scope)->other);
    if (mine < 0 || theirs < 0)
        return mine < 0 ? theirs : mine;
    return mine == theirs ? mine : -1;
}
