#include "like.h"

#include "ads/offer.h"

#include <ctype.h>

#define NAME_SEPARATORS " \t()[]{},;.?:!=<>&|+-*/%\""

bool goes_before(struct inquiry *inquiry, const struct classad *a, const struct classad *b)
{
    const struct offer_key first = offer_key_of(&inquiry->rules.evaluator, a);
    const struct offer_key second = offer_key_of(&inquiry->rules.evaluator, b);
    return in_offer_order(&first, &second) < 0;
}

struct index shared_attributes(const struct inquiry *inquiry, const struct classad *ad,
                               struct arena *arena)
{
    struct index names = {.arena = arena};
    const char *roots = "Owner AccountingGroup ConcurrencyLimits Requirements RequireGPUs "
                        "JobUniverse MinHosts Managed";
    const char *limit = classad_unparse(arena, inquiry->rules.runtime_limit);
    for (const char *name; (name = list_next(arena, &roots, " ")) != NULL;)
        index_add(&names, name);
    for (const char *name; (name = list_next(arena, &limit, NAME_SEPARATORS)) != NULL;) {
        if (isalpha((unsigned char)name[0]))
            index_add(&names, name);
    }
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

void add_likeness(struct text *text, const struct index *attributes, const struct classad *ad)
{
    for (size_t i = 0; i < attributes->count; i++) {
        text_add(text, attributes->entries[i].key);
        text_add(text, "=");
        text_add(text, or_blank(classad_text(ad, attributes->entries[i].key)));
        text_add(text, "\n");
    }
}

/* A job that was asked about. */
struct asker {
    struct question *question;
    struct offer_key key;
    struct asker *next; /* of the same likeness */
};

/* Those of one owner on one schedd. */
struct line {
    struct inquiry *inquiry;
    const char *schedd, *owner;
    struct index projection; /* every attribute of the lists */
    struct index list_names; /* most jobs have one list of shared attributes */
    struct index *lists;
    size_t list_count;
    struct index likenesses;
    struct asker **askers; /* by likeness */
    size_t likeness_count;
    struct text scratch;
};

static const char *likeness(struct line *line, const struct index *list, const struct classad *ad)
{
    text_clear(&line->scratch);
    add_likeness(&line->scratch, list, ad);
    return text_string(&line->scratch);
}

static void add_asker(struct line *line, struct question *question)
{
    struct arena *arena = line->inquiry->call->arena;
    const struct classad *ad = question->found->ad;
    const struct index list = shared_attributes(line->inquiry, ad, arena);
    if (index_add(&line->list_names, likeness(line, &list, NULL)) == line->list_count &&
        ARENA_PUSH(arena, line->lists, line->list_count) != NULL)
        line->lists[line->list_count - 1] = list;
    for (size_t i = 0; i < list.count; i++)
        index_add(&line->projection, list.entries[i].key);
    const size_t number = index_add(&line->likenesses, likeness(line, &list, ad));
    if (number == line->likeness_count)
        arena_push(arena, &line->askers, &line->likeness_count, sizeof(void *));
    struct asker *asker = arena_alloc(arena, 1, sizeof *asker);
    if (asker == NULL || number >= line->likeness_count)
        return;
    *asker = (struct asker){question, offer_key_of(&line->inquiry->rules.evaluator, ad),
                            line->askers[number]};
    line->askers[number] = asker;
}

static int count_if_ahead(const struct classad *ad, const char *schedd, void *context,
                          struct error *error)
{
    struct line *line = context;
    (void)schedd, (void)error;
    if (ad_number(line->inquiry, ad, "JobStatus") != JOB_IDLE)
        return 0;
    const struct offer_key key = offer_key_of(&line->inquiry->rules.evaluator, ad);
    for (size_t i = 0; i < line->list_count; i++) {
        const size_t number = index_find(&line->likenesses, likeness(line, &line->lists[i], ad));
        for (const struct asker *at = number < line->likeness_count ? line->askers[number] : NULL;
             at != NULL; at = at->next)
            at->question->like_ahead += in_offer_order(&key, &at->key) < 0;
    }
    return 0;
}

static int read_line(struct line *line, struct error *error)
{
    struct arena *arena = line->inquiry->call->arena;
    struct text attributes = {.arena = arena};
    text_add(&attributes, "JobStatus," OFFER_KEY_PRIORITIES ",ClusterId,ProcId");
    for (size_t i = 0; i < line->projection.count; i++)
        text_printf(&attributes, ",%s", line->projection.entries[i].key);
    struct command command = {.arena = arena};
    command_add(
        &command, "condor_q", "-allusers", "-attributes", text_string(&attributes), "-constraint",
        arena_printf(arena, "JobStatus == 1 && Owner =?= %s", classad_quote(arena, line->owner)));
    return read_jobs(&line->inquiry->schedds, command, line->schedd, count_if_ahead, line, error);
}

int count_like_ahead(struct inquiry *inquiry, struct error *error)
{
    struct arena *arena = inquiry->call->arena;
    struct index names = {.arena = arena};
    struct line *lines = NULL;
    size_t count = 0;
    EACH_QUESTION (inquiry, at) {
        const struct answer *answer = &at->answer;
        if (answer->state != STATE_IDLE)
            continue;
        const size_t number =
            index_add(&names, line_name(arena, answer->schedd, answer->owner, NULL));
        if (number == count && ARENA_PUSH(arena, lines, count) != NULL)
            lines[number] = (struct line){.inquiry = inquiry,
                                          .schedd = answer->schedd,
                                          .owner = answer->owner,
                                          .projection.arena = arena,
                                          .list_names.arena = arena,
                                          .likenesses.arena = arena,
                                          .scratch.arena = arena};
        if (number < count)
            add_asker(&lines[number], at);
    }
    for (size_t i = 0; i < count; i++) {
        if (read_line(&lines[i], error) < 0)
            return -1;
    }
    return arena_check(arena, error);
}
