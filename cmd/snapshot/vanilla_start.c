#include "vanilla_start.h"

#include <string.h>

/* How much of a clause its name quotes. */
#define LABEL_LIMIT 160

#define CANNOT_TELL "its schedd's " VANILLA_START " reads it, and its value is not known"

/* Each attribute of OWNER that is a number, as a sum over the ad of condor_qusers. */
static const struct {
    const char *name, *terms[2];
} owner_counts[] = {
    {"OWNER.JobsIdle", {"NumIdle"}},
    {"OWNER.JobsHeld", {"NumHeld"}},
    {"OWNER.JobsRunning", {"NumRunning", "NumSuspended"}},
};
#define OWNER_NAME "OWNER.Name"

struct rewriting {
    struct vanilla_start *start;
    struct queue *queue;
    struct arena *arena;
};

static const struct classad_expr undefined = {.kind = CLASSAD_LITERAL,
                                              .value = {.type = CLASSAD_UNDEFINED}};

static const struct classad_expr *kept(struct arena *arena, struct classad_expr expr)
{
    struct classad_expr *copy = arena_alloc(arena, 1, sizeof *copy);
    if (copy == NULL)
        return &undefined;
    *copy = expr;
    return copy;
}

static const struct classad_expr *reference(struct arena *arena, enum classad_prefix scope,
                                            struct classad_name name)
{
    return kept(arena,
                (struct classad_expr){.kind = CLASSAD_REFERENCE, .scope = scope, .name = name});
}

/* Returns the text as an attribute's name, by which a verdict's reason will quote it. */
static const char *label(struct arena *arena, const char *text)
{
    struct text name = {.arena = arena};
    for (const char *at = text; *at != '\0' && name.length < LABEL_LIMIT; at++) {
        const bool is_plain = *at >= ' ' && *at <= '~' && *at != '\'' && *at != '\\';
        text_add_bytes(&name, is_plain ? at : "?", 1);
    }
    text_add(&name, strlen(text) > LABEL_LIMIT ? "..." : "");
    return text_string(&name);
}

/*
 * Returns a look-up of an attribute that is unknown until something else sets it. It is a
 * subscript, which a demand's name does not follow: that must not change with an owner's counts.
 */
static const struct classad_expr *unknown_yet(const struct rewriting *rewriting, const char *text,
                                              const char *why)
{
    struct arena *arena = rewriting->arena;
    const char *name = label(arena, text);
    classad_set_expr(&rewriting->start->attributes, name,
                     kept(arena, (struct classad_expr){.kind = CLASSAD_LITERAL,
                                                       .value = {CLASSAD_UNKNOWN, .why = why}}));
    return classad_parsed(&(struct classad_definition){
        .text = arena_printf(arena, "MY[%s]", classad_quote(arena, name)), .arena = arena});
}

static const struct classad_expr *of_owner(const struct rewriting *rewriting, const char *name)
{
    bool exists = strcasecmp(name, OWNER_NAME) == 0;
    for (size_t i = 0; i < COUNT_OF(owner_counts); i++)
        exists |= strcasecmp(name, owner_counts[i].name) == 0;
    if (!exists)
        return &undefined;
    rewriting->start->reads_owner = true;
    mentions_add_name(rewriting->queue->names, &rewriting->queue->relevant, "User");
    return unknown_yet(rewriting, name, CANNOT_TELL);
}

static bool is_bare(const struct classad_expr *expr, const char *name)
{
    return expr->kind == CLASSAD_REFERENCE && expr->scope == CLASSAD_BARE &&
           is_named(&expr->name, name);
}

/* Whether it could read the schedd's four ads otherwise than as JOB.Name, SLOT.Name or OWNER.Name.
 */
static bool is_opaque(const struct classad_expr *expr)
{
    return expr->kind == CLASSAD_RECORD ||
           (expr->kind == CLASSAD_CALL && is_named(&expr->name, "eval")) ||
           (expr->kind == CLASSAD_SELECT && is_bare(expr->operands[0], "SCHEDD")) ||
           (expr->kind == CLASSAD_REFERENCE &&
            (is_named(&expr->name, "JOB") || is_named(&expr->name, "SLOT") ||
             is_named(&expr->name, "OWNER") || is_named(&expr->name, "SCHEDD")));
}

// NOLINTNEXTLINE(misc-no-recursion): the parser limits the height
static const struct classad_expr *rewritten(const struct rewriting *rewriting,
                                            const struct classad_expr *expr)
{
    struct arena *arena = rewriting->arena;
    const bool selects = expr->kind == CLASSAD_SELECT;
    if (selects && is_bare(expr->operands[0], "JOB")) {
        mentions_add_name(rewriting->queue->names, &rewriting->queue->relevant, expr->name.text);
        return reference(arena, CLASSAD_MY, expr->name);
    }
    if (selects && is_bare(expr->operands[0], "SLOT"))
        return reference(arena, CLASSAD_TARGET, expr->name);
    if (selects && is_bare(expr->operands[0], "OWNER"))
        return of_owner(rewriting, classad_unparse(arena, expr));
    if (is_opaque(expr))
        return unknown_yet(rewriting, classad_unparse(arena, expr), CANNOT_TELL);
    /* The schedd evaluates it in an ad that has nothing else. */
    if (expr->kind == CLASSAD_REFERENCE)
        return is_bare(expr, "CurrentTime") ? expr : &undefined;
    const struct classad_expr **operands = arena_alloc(arena, expr->count, sizeof(void *));
    if (operands == NULL)
        return &undefined;
    for (size_t i = 0; i < expr->count; i++)
        operands[i] = rewritten(rewriting, expr->operands[i]);
    struct classad_expr copy = *expr;
    copy.operands = operands;
    return kept(arena, copy);
}

/* The clause becomes an attribute whose name says where it is from, since its owner never wrote it.
 */
static void add_clause(const struct rewriting *rewriting, const char *quote,
                       const struct classad_expr *expr)
{
    struct arena *arena = rewriting->arena;
    struct vanilla_start *start = rewriting->start;
    const char *name = label(arena, arena_printf(arena, VANILLA_START ": %s", quote));
    if (classad_text(&start->attributes, name) != NULL)
        name = arena_printf(arena, "%s (%u)", name, (unsigned)start->attributes.count);
    classad_set(&start->attributes, name, classad_unparse(arena, expr));
    start->clauses = arena_printf(arena, "%s && '%s'", or_blank(start->clauses), name);
}

void vanilla_start_set(struct vanilla_start *start, const char *value, struct queue *queue)
{
    struct arena *arena = queue->arena;
    const struct rewriting rewriting = {start, queue, arena};
    const struct classad_expr *expr = NULL;
    struct error problem;
    if (classad_parse(arena, value, &expr, &problem) < 0) {
        add_clause(&rewriting, value,
                   unknown_yet(&rewriting, VANILLA_START, arena_strdup(arena, problem.message)));
        return;
    }
    const struct classad_clauses clauses = classad_conjuncts(arena, expr);
    for (size_t i = 0; i < clauses.count; i++)
        add_clause(&rewriting, classad_unparse(arena, clauses.items[i]),
                   rewritten(&rewriting, clauses.items[i]));
}

void vanilla_start_take_user(struct vanilla_start *start, struct ad_rules *rules,
                             const struct classad *ad)
{
    struct arena *arena = start->users.arena;
    const char *user = classad_string(&rules->evaluator, ad, "User", NULL);
    if (user == NULL || index_add(&start->users, user) != start->owner_count)
        return;
    struct classad *owner = ARENA_PUSH(arena, start->owners, start->owner_count);
    if (owner == NULL)
        return;
    *owner = (struct classad){.arena = arena};
    classad_set_string(owner, OWNER_NAME, user);
    for (size_t i = 0; i < COUNT_OF(owner_counts); i++) {
        const char *const *terms = owner_counts[i].terms;
        const int64_t count = ad_quantity(rules, ad, terms[0], -1);
        if (count >= 0)
            classad_set_integer(owner, owner_counts[i].name,
                                count +
                                    (terms[1] != NULL ? ad_quantity(rules, ad, terms[1], 0) : 0));
    }
}

static void put_all(struct classad *ad, const struct classad *more)
{
    for (uint32_t i = 0; more != NULL && i < more->count; i++)
        classad_put(ad, more->attributes[i].name, more->attributes[i].definition);
}

void vanilla_start_apply(const struct vanilla_start *start, struct queue *queue,
                         struct group *group)
{
    /* The dedicated scheduler does not ask it. */
    if (start->clauses == NULL || group->terms.hosts > 0)
        return;
    struct classad *ad = arena_alloc(queue->arena, 1, sizeof *ad);
    if (ad == NULL)
        return;
    arena_reset(&queue->scratch);
    const size_t user =
        index_find(&start->users, classad_string(&queue->rules->evaluator, group->ad, "User", ""));
    struct classad own = {.arena = &queue->scratch,
                          .base = user < start->owner_count ? &start->owners[user] : NULL};
    const char *requirements = classad_text(group->ad, "Requirements");
    classad_set(&own, "Requirements",
                arena_printf(&queue->scratch, "(%s)%s",
                             requirements != NULL ? requirements : "true", start->clauses));
    /* No overlay, since the matcher tells jobs apart by their own attributes. */
    *ad = (struct classad){.arena = queue->arena};
    put_all(ad, group->ad);
    put_all(ad, &start->attributes);
    put_all(ad, classad_keep(&queue->store, &own, NULL, NULL));
    queue->arena->failed |= queue->scratch.failed;
    group->ad = ad;
}
