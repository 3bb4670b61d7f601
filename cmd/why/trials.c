#include "trials.h"

#include "base/text.h"

#include <inttypes.h>
#include <string.h>

#define EVERY_COUNT_UP_TO 32 /* cores; above that, only multiples of 8 are tried */
#define MOST_CORES 256
#define MEMORY_PARTS 8

static void add_variant(struct question *question, int64_t cpus, int64_t memory_mb,
                        struct arena *arena)
{
    struct variant *variant = ARENA_PUSH(arena, question->variants, question->variant_count);
    if (variant != NULL)
        *variant = (struct variant){.cpus = cpus, .memory_mb = memory_mb};
}

/* Returns that part of the memory, in a startd's steps. */
static int64_t memory_part(int64_t memory_mb, int64_t parts, int64_t of)
{
    const int64_t step = resources[RESOURCE_MEMORY].step;
    return memory_mb * parts / of / step * step;
}

/* Fewer cores; then less memory; then both, in proportion. */
static void list_variants(struct question *question, struct ad_rules *rules, struct arena *arena)
{
    const struct classad *ad = question->found->ad;
    const int64_t cpus = ad_quantity(rules, ad, "RequestCpus", MOST_CORES + 1);
    const int64_t memory_mb = ad_quantity(rules, ad, "RequestMemory", 0);
    for (int64_t fewer = cpus > MOST_CORES ? MOST_CORES : cpus - 1; fewer > 0; fewer--) {
        if (fewer <= EVERY_COUNT_UP_TO || fewer % 8 == 0)
            add_variant(question, fewer, 0, arena);
    }
    const size_t core_counts = question->variant_count;
    for (int64_t parts = MEMORY_PARTS - 1; parts > 0; parts--) {
        if (memory_part(memory_mb, parts, MEMORY_PARTS) > 0)
            add_variant(question, 0, memory_part(memory_mb, parts, MEMORY_PARTS), arena);
    }
    for (size_t i = 0; i < core_counts; i++) {
        const int64_t fewer = question->variants[i].cpus;
        if (memory_part(memory_mb, fewer, cpus) > 0)
            add_variant(question, fewer, memory_part(memory_mb, fewer, cpus), arena);
    }
}

/* In an ad, a later line replaces an earlier one of the same name. */
static void add_ad(struct text *ads, const struct found_job *job, struct variant variant)
{
    for (uint32_t i = 0; i < job->ad->count; i++)
        text_printf(ads, "%s = %s\n", job->ad->attributes[i].name->text,
                    job->ad->attributes[i].definition->text);
    if (!is_blank(job->schedd))
        text_printf(
            ads, "GlobalJobId = %s\n",
            classad_quote(ads->arena, arena_printf(ads->arena, "%s#%s.%s#%s", job->schedd,
                                                   or_blank(classad_text(job->ad, "ClusterId")),
                                                   or_blank(classad_text(job->ad, "ProcId")),
                                                   or_blank(classad_text(job->ad, "QDate")))));
    if (variant.cpus > 0)
        text_printf(ads, "RequestCpus = %" PRId64 "\n", variant.cpus);
    if (variant.memory_mb > 0)
        text_printf(ads, "RequestMemory = %" PRId64 "\n", variant.memory_mb);
    text_add(ads, "\n");
}

const char *list_trials(struct inquiry *inquiry)
{
    struct arena *arena = inquiry->call->arena;
    struct text ads = {.arena = arena};
    size_t count = 0;
    EACH_QUESTION (inquiry, at) {
        if (at->answer.state != STATE_IDLE || !job_takes_slot(&inquiry->rules, at->found->ad))
            continue;
        at->trial = ++count;
        add_ad(&ads, at->found, (struct variant){0});
    }
    /* Last, since an owner's jobs share a limit on the work of matching. */
    EACH_QUESTION (inquiry, at) {
        if (at->trial != 0 && !at->silent)
            list_variants(at, &inquiry->rules, arena);
        for (size_t i = 0; i < at->variant_count; i++) {
            at->variants[i].trial = ++count;
            add_ad(&ads, at->found, at->variants[i]);
        }
    }
    return text_string(&ads);
}
