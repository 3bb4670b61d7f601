#include "caveats.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Each queue statement of a parallel job is a proc. A grouped ad has JobIds = "2.0 ... 2.1". */
static bool has_later_proc(struct ad_rules *rules, const struct classad *job)
{
    const char *last = strrchr(classad_string(&rules->evaluator, job, "JobIds", ""), '.');
    return last != NULL ? strcmp(last, ".0") != 0 : ad_quantity(rules, job, "ProcId", 0) > 0;
}

static const char *fractional_request(struct ad_rules *rules, const struct classad *job)
{
    for (size_t i = RESOURCE_FIRST_CUSTOM; i < resource_count; i++) {
        double amount = 0;
        if (classad_as_real(classad_get(&rules->evaluator, resources[i].request, job, NULL),
                            &amount) &&
            amount > floor(amount))
            return resources[i].name;
    }
    return NULL;
}

void note_caveats(const char *warnings[CAVEATS], struct ad_rules *rules, const struct classad *job,
                  struct job_terms terms, int64_t cluster, struct arena *arena)
{
    if (warnings[CAVEAT_STATEMENTS] == NULL && terms.hosts > 0 && has_later_proc(rules, job))
        warnings[CAVEAT_STATEMENTS] = arena_printf(
            arena,
            "parallel job %" PRId64 " has several queue statements; each is judged alone, so one "
            "may be said to fit while the job cannot start",
            cluster);
    const char *name = warnings[CAVEAT_FRACTION] == NULL ? fractional_request(rules, job) : NULL;
    if (name != NULL)
        warnings[CAVEAT_FRACTION] = arena_printf(
            arena,
            "job %" PRId64 " asks for a fraction of %s, which counts as a whole unit, so it may "
            "be said to lack room that it has",
            cluster, name);
}
