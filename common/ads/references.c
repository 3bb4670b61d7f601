#include "ads/references.h"

#include <string.h>
#include <strings.h>

#define REFERENCE_LIMIT 200 /* followed from one expression; they may form a circle */

struct search {
    const struct classad *ad;
    const char *prefix;
    struct classad_definition *pending[REFERENCE_LIMIT];
    size_t count;
    bool found;
};

static void take_reference(const struct classad_expr *node, void *context)
{
    struct search *search = context;
    if (search->found || node->kind != CLASSAD_REFERENCE || node->scope == CLASSAD_TARGET)
        return;
    search->found = strncasecmp(node->name.text, search->prefix, strlen(search->prefix)) == 0;
    struct classad_definition *definition = classad_find(search->ad, &node->name);
    for (size_t i = 0; i < search->count; i++) {
        if (search->pending[i] == definition)
            return;
    }
    if (definition != NULL && search->count < REFERENCE_LIMIT)
        search->pending[search->count++] = definition;
}

bool refers_to(const struct classad *ad, const struct classad_expr *expr, const char *prefix)
{
    struct search search = {.ad = ad, .prefix = prefix};
    if (expr != NULL)
        classad_walk(expr, take_reference, &search);
    for (size_t i = 0; i < search.count && !search.found; i++)
        classad_walk(classad_parsed(search.pending[i]), take_reference, &search);
    return search.found;
}

static const struct classad no_job;

static void note_job_read(void *read, const struct classad *ad, const struct classad_name *name,
                          struct classad_definition *found)
{
    (void)name;
    (void)found;
    *(bool *)read |= ad == &no_job;
}

/* Without a job, TARGET.Owner =?= "ann" is false too, though the machine takes ann's jobs. */
bool is_false_for_every_job(struct classad_evaluator *evaluator, const struct classad *ad,
                            const struct classad_expr *expr)
{
    const struct classad_expr *terms[REFERENCE_LIMIT] = {expr};
    size_t count = expr != NULL;
    bool found = false;
    bool read = false;
    evaluator->observe = note_job_read;
    evaluator->context = &read;
    for (size_t i = 0; i < count && !found; i++) {
        const struct classad_expr *term = classad_unbracketed(terms[i]);
        double value = 1;
        read = false;
        if (!classad_as_real(classad_eval(evaluator, term, ad, &no_job), &value) || value != 0)
            continue;
        found = !read;
        for (size_t at = 0; term->kind == CLASSAD_AND && at < term->count; at++) {
            if (count < REFERENCE_LIMIT)
                terms[count++] = term->operands[at];
        }
        struct classad_definition *named =
            term->kind == CLASSAD_REFERENCE ? classad_find(ad, &term->name) : NULL;
        if (named != NULL && count < REFERENCE_LIMIT)
            terms[count++] = classad_parsed(named);
    }
    evaluator->observe = NULL;
    evaluator->context = NULL;
    return found;
}
