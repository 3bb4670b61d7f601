#include "ads/rules.h"

#include "base/units.h"
#include "reservation/start_rule.h"

#include <math.h>
#include <strings.h>

static void check_is_about_size(const struct classad_expr *node, void *by_size)
{
    bool is_size = false;
    for (size_t i = 0; node->kind == CLASSAD_REFERENCE && i < RESOURCE_DISK; i++)
        is_size |= strcasecmp(node->name.text, resources[i].request) == 0;
    if (node->kind == CLASSAD_CALL || (node->kind == CLASSAD_REFERENCE && !is_size))
        *(bool *)by_size = false;
}

int ad_rules_start(struct ad_rules *rules, const struct settings *settings, struct arena *arena,
                   struct error *error)
{
    *rules = (struct ad_rules){0};
    if (classad_parse(arena, settings->wide, &rules->wide, error) < 0 ||
        classad_parse(arena, settings->priority, &rules->priority, error) < 0 ||
        classad_parse(arena, settings->runtime_limit, &rules->declared_limit, error) < 0 ||
        classad_parse(arena, job_limit_expression(settings, arena), &rules->runtime_limit, error) <
            0 ||
        classad_parse(arena, settings->machines, &rules->machines, error) < 0)
        return fail_in(error, "an expression in the settings");
    rules->wide_by_size = true;
    classad_walk(rules->wide, check_is_about_size, &rules->wide_by_size);
    return 0;
}

int64_t quantity_of(struct classad_value value, int64_t otherwise)
{
    double real = 0;
    if (!classad_as_real(value, &real) || isnan(real))
        return otherwise;
    return real <= 0 ? 0 : real >= (double)QUANTITY_MAX ? QUANTITY_MAX : (int64_t)ceil(real);
}

double ad_rank(struct classad_value value)
{
    double rank = 0;
    return classad_as_real(value, &rank) && isfinite(rank) ? rank : 0;
}

int64_t ad_limit(struct ad_rules *rules, const struct classad *ad)
{
    return quantity_of(classad_eval(&rules->evaluator, rules->runtime_limit, ad, NULL), 0);
}

bool job_takes_slot(struct ad_rules *rules, const struct classad *job)
{
    enum { SCHEDULER = 7, GRID = 9, LOCAL = 12 };
    const int64_t universe = ad_quantity(rules, job, "JobUniverse", 0);
    return universe != SCHEDULER && universe != GRID && universe != LOCAL;
}

static bool has(const struct classad *ad, const char *name)
{
    return classad_text(ad, name) != NULL;
}

/* Output cut down with -attributes has no MyType. */
static const char *type_of(struct ad_rules *rules, const struct classad *ad)
{
    const char *type = classad_string(&rules->evaluator, ad, "MyType", NULL);
    if (type != NULL)
        return strcasecmp(type, "Slot") == 0 ? "Machine" : type;
    if (has(ad, "JobStatus") || has(ad, "JobCount") || has(ad, "ClusterId"))
        return "Job";
    if (has(ad, "Name") && has(ad, "Cpus"))
        return "Machine";
    return has(ad, "RequestCpus") ? "Job" : NULL;
}

static int expect(const char *found, const char *wanted, const char *command, struct error *error)
{
    if (found == NULL || strcasecmp(found, wanted) == 0)
        return 0;
    return fail(error, "this is a %.40s ad, where %s ads should be; save the output of `%s`", found,
                wanted, command);
}

int expect_slot_ad(struct ad_rules *rules, const struct classad *ad, struct error *error)
{
    return expect(type_of(rules, ad), "Machine", MACHINES_COMMAND, error);
}

int expect_job_ad(struct ad_rules *rules, const struct classad *ad, const char *command,
                  struct error *error)
{
    return expect(type_of(rules, ad), "Job", command, error);
}
