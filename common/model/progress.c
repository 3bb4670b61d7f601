#include "model/progress.h"

#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>
#include <sys/param.h>

/* Any job that ends frees a core, so one missing core counts only if nothing else lacks. */
static size_t scarcest_resource(struct shape need, struct shape free)
{
    struct shape missing = shape_minus(need, free);
    missing.cpus = missing.cpus > 1 ? missing.cpus : 0;
    need.cpus = MAX(need.cpus, 1);
    return main_resource(missing, need);
}

struct room_progress progress_of(struct shape need, struct shape free)
{
    const size_t resource = scarcest_resource(need, free);
    return (struct room_progress){resources[resource].name, MAX(free.of[resource], 0),
                                  need.of[resource]};
}

static bool is_of(struct room_progress progress, size_t resource)
{
    return same_text(progress.resource, resources[resource].name);
}

const char *progress_words(struct arena *arena, struct room_progress progress)
{
    const int64_t needed = progress.needed;
    if (progress.free >= needed)
        return "all resources";
    if (is_of(progress, RESOURCE_MEMORY))
        return arena_printf(arena, "%s of the %s of memory", format_megabytes(arena, progress.free),
                            format_megabytes(arena, needed));
    if (is_of(progress, RESOURCE_DISK))
        return arena_printf(arena, "%s of the %s", format_megabytes(arena, progress.free / 1024),
                            disk_text(arena, needed));
    const char *unit = is_of(progress, RESOURCE_CPUS)                    ? "core"
                       : is_of(progress, RESOURCE_GPUS)                  ? "GPU"
                       : starts_with(progress.resource, GPU_KIND_PREFIX) ? "suitable GPU"
                                                                         : NULL;
    return arena_printf(arena, "%" PRId64 " of the %" PRId64 " %s%s", progress.free, needed,
                        unit != NULL ? unit : or_blank(progress.resource),
                        unit != NULL ? plural(needed) : "");
}

const char *progress_text(struct arena *arena, struct shape need, struct shape free)
{
    return progress_words(arena, progress_of(need, free));
}
