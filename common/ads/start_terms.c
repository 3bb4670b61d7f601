#include "ads/start_terms.h"

#include "base/text.h"
#include "reservation/start_rule.h"

static const struct classad_expr *from_other_side(const struct classad_expr *reference, void *arena)
{
    const bool scoped = reference->scope == CLASSAD_MY || reference->scope == CLASSAD_TARGET;
    struct classad_expr *turned = scoped ? arena_alloc(arena, 1, sizeof *turned) : NULL;
    if (turned == NULL)
        return reference;
    *turned = *reference;
    turned->scope = reference->scope == CLASSAD_MY ? CLASSAD_TARGET : CLASSAD_MY;
    return turned;
}

/* A startd rounds a request with the job as MY, but START has the slot as MY. */
static void add_rounding(const struct classad *ad, size_t resource, struct text *terms)
{
    const char *request = resources[resource].request;
    const struct classad_expr *rounding =
        classad_lookup(ad, arena_printf(terms->arena, ROUNDING_PREFIX "%s", request));
    const struct classad_expr *turned =
        rounding == NULL ? NULL
                         : classad_rewrite(terms->arena, rounding, from_other_side, terms->arena);
    if (turned != rounding)
        text_printf(terms, TERM_ASKED "%s = (%s) ?: (TARGET.%s ?: 0); ", resources[resource].name,
                    classad_unparse(terms->arena, turned), request);
}

const char *start_terms_of(struct slots *slots, const struct classad *ad, const struct gpus *gpus)
{
    struct text terms = {.arena = &slots->scratch};
    for (size_t i = 0; i < RESOURCE_FIRST_CUSTOM; i++) {
        if (!is_optional(i))
            add_rounding(ad, i, &terms);
    }
    if (gpus != NULL)
        gpus_start_terms(gpus, &terms);
    return terms.length == 0 ? ""
                             : index_intern(&slots->strings,
                                            arena_printf(terms.arena, "[%s]", text_string(&terms)));
}
