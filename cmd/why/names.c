#include "names.h"

#include <string.h>

#define GROUP_PREFIX "group_" /* HTCondor's convention */
#define SUGGESTION_LIMIT 8

static const char *last_part(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot != NULL ? dot + 1 : name;
}

static const char *without_prefix(const char *group)
{
    const size_t length = strlen(GROUP_PREFIX);
    return strncasecmp(group, GROUP_PREFIX, length) == 0 ? group + length : group;
}

bool is_in_group(const char *name, const char *group)
{
    const size_t length = strlen(group);
    return strncasecmp(name, group, length) == 0 && (name[length] == '\0' || name[length] == '.');
}

/* A user is an owner, or the accounting_group_user of jobs that a shared account owns. */
bool listing_has(const struct listing *listing, const char *owner, const char *accounting_group)
{
    const char *submitter = or_blank(accounting_group);
    if (listing->subject == SUBJECT_GROUP)
        return is_in_group(submitter, listing->name);
    return same_text(owner, listing->name) || same_text(submitter, listing->name) ||
           same_text(last_part(submitter), listing->name);
}

/* The names in the queues, and the negotiator's groups. */
struct known {
    struct arena *arena;
    struct index users, groups; /* a group's case does not count */
    struct name {
        enum subject subject;
        const char *text;
    } * names;
    size_t count;
};

static void add_name(struct known *known, enum subject subject, const char *text)
{
    const bool group = subject == SUBJECT_GROUP;
    struct index *index = group ? &known->groups : &known->users;
    const size_t before = index->count;
    if (!is_blank(text) &&
        index_add(index, group ? lower_case(known->arena, text) : text) == before &&
        ARENA_PUSH(known->arena, known->names, known->count) != NULL)
        known->names[known->count - 1] = (struct name){subject, text};
}

static void add_submitter(struct known *known, const char *name)
{
    for (const char *dot = strchr(name, '.'); dot != NULL; dot = strchr(dot + 1, '.'))
        add_name(known, SUBJECT_GROUP, arena_strndup(known->arena, name, (size_t)(dot - name)));
    if (index_find(&known->groups, lower_case(known->arena, name)) != NOT_FOUND)
        return;
    add_name(known, SUBJECT_USER, last_part(name));
    add_name(known, SUBJECT_USER, name);
}

static struct known known_names(const struct census *census, const struct books *books,
                                struct arena *arena)
{
    struct known known = {.arena = arena, .users = {.arena = arena}, .groups = {.arena = arena}};
    for (size_t i = 0; i < books->group_count; i++) {
        if (!same_text(books->groups[i].name, ROOT_GROUP))
            add_name(&known, SUBJECT_GROUP, books->groups[i].name);
    }
    for (size_t i = 0; i < census->count; i++) {
        add_name(&known, SUBJECT_USER, census->entries[i].owner);
        add_submitter(&known, census->entries[i].accounting_group);
    }
    return known;
}

enum closeness {
    UNRELATED,
    SIMILAR, /* is only suggested */
    LIKELY,  /* is answered if there is no other */
    SAME     /* each is answered */
};

static enum closeness closeness_of(struct name name, const char *word, struct arena *arena)
{
    const bool group = name.subject == SUBJECT_GROUP;
    const char *bare = group ? without_prefix(name.text) : name.text;
    if (group ? strcasecmp(name.text, word) == 0 || strcasecmp(bare, word) == 0
              : strcmp(name.text, word) == 0)
        return SAME;
    if (!group && strchr(name.text, '.') != NULL) /* its group and its user are names too */
        return strcasecmp(name.text, word) == 0 ? LIKELY : UNRELATED;
    if (strcasecmp(last_part(bare), word) == 0 ||
        strcasecmp(bare, arena_strndup(arena, word, length_without_domain(word))) == 0)
        return LIKELY;
    const size_t slips = strlen(without_prefix(word)) > 4 ? 2 : 1;
    return strcasestr(bare, word) != NULL || edit_distance(bare, without_prefix(word)) <= slips
               ? SIMILAR
               : UNRELATED;
}

static int refuse(const char *word, const struct name *names, size_t count, struct arena *arena,
                  struct error *error)
{
    struct text text = {.arena = arena};
    for (size_t i = 0; i < count && i < SUGGESTION_LIMIT; i++)
        text_printf(&text, "%s%.80s", i == 0 ? "" : i + 1 < count ? ", " : " or ", names[i].text);
    text_add(&text, count > SUGGESTION_LIMIT ? " or another?" : count > 0 ? "?" : "");
    return fail(error, "\"%.100s\" is no accounting group, and no user with a job in the queue%s%s",
                word, count > 0 ? "; did you mean " : "", text_string(&text));
}

static void add_listing(struct inquiry *inquiry, size_t operand, struct name name,
                        const struct census *census)
{
    struct listing *listing =
        ARENA_PUSH(inquiry->call->arena, inquiry->listings, inquiry->listing_count);
    if (listing == NULL)
        return;
    *listing = (struct listing){.operand = operand, .subject = name.subject, .name = name.text};
    for (size_t i = 0; i < census->count; i++) {
        if (listing_has(listing, census->entries[i].owner, census->entries[i].accounting_group))
            headcount_add(&listing->jobs, census->entries[i].jobs);
    }
}

int resolve_name(struct inquiry *inquiry, size_t operand, const struct census *census,
                 const struct books *books, struct error *error)
{
    struct arena *arena = inquiry->call->arena;
    const char *word = inquiry->call->operands.values[operand];
    struct known known = known_names(census, books, arena);
    enum closeness best = SIMILAR;
    size_t count = 0; /* the closest gather at the front */
    for (size_t i = 0; i < known.count; i++) {
        const enum closeness closeness = closeness_of(known.names[i], word, arena);
        if (closeness < best)
            continue;
        count = closeness > best ? 0 : count;
        best = closeness;
        known.names[count++] = known.names[i];
    }
    if (best == SIMILAR || (best == LIKELY && count > 1))
        return refuse(word, known.names, count, arena, error);
    for (size_t i = 0; i < count; i++)
        add_listing(inquiry, operand, known.names[i], census);
    return 0;
}
