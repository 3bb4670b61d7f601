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
