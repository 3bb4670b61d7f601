#include "gpu_shortfall.h"

#include <inttypes.h>
#include <stdlib.h>

#define MODELS_NAMED 6

/* condor_submit puts the numbers in attributes of their own, such as GPUsMinMemory. */
static const struct classad_expr *value_in_job(const struct classad_expr *reference, void *probe)
{
    struct classad_definition *own = classad_find(((struct probe *)probe)->job, &reference->name);
    return own != NULL && classad_parsed(own)->kind == CLASSAD_LITERAL ? classad_parsed(own)
                                                                       : reference;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *gpu_shortfall(struct probe *probe, int64_t count, const struct index *models)
{
    struct arena *scratch = &probe->scratch;
    const struct classad_expr *wanted = classad_lookup(probe->job, "RequireGPUs");
    const char **names = arena_alloc(scratch, models->count, sizeof *names);
    struct text text = {.arena = scratch};
    if (names == NULL)
        return "";
    text_printf(&text,
                "it asks for %" PRId64 " GPU%s with %.240s, and no slot that suits it has %s",
                count, plural(count),
                classad_unparse(scratch, classad_rewrite(scratch, wanted, value_in_job, probe)),
                count == 1 ? "one" : "as many");
    for (size_t i = 0; i < models->count; i++)
        names[i] = models->entries[i].key;
    qsort(names, models->count, sizeof *names, by_text);
    for (size_t i = 0; i < models->count && i < MODELS_NAMED; i++)
        text_printf(&text, "%s%s", i == 0 ? ". The pool has: " : "; ", names[i]);
    if (models->count > MODELS_NAMED)
        text_printf(&text, "; and %zu more", models->count - MODELS_NAMED);
    return text_string(&text);
}
