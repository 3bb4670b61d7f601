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

const char *progress_text(struct arena *arena, struct shape need, struct shape free)
{
    if (shape_covers(free, need))
        return "all resources";
    const size_t resource = scarcest_resource(need, free);
    const int64_t needed = need.of[resource];
    const int64_t had = MAX(free.of[resource], 0);
    if (resource == RESOURCE_MEMORY)
        return arena_printf(arena, "%s of the %s of memory", format_megabytes(arena, had),
                            format_megabytes(arena, needed));
    if (resource == RESOURCE_DISK)
        return arena_printf(arena, "%s of the %s", format_megabytes(arena, had / 1024),
                            disk_text(arena, needed));
    const char *unit = resource == RESOURCE_CPUS   ? arena_printf(arena, "core%s", plural(needed))
                       : resource == RESOURCE_GPUS ? arena_printf(arena, "GPU%s", plural(needed))
                       : is_gpu_kind(resource)
                           ? arena_printf(arena, "suitable GPU%s", plural(needed))
                           : resources[resource].name;
    return arena_printf(arena, "%" PRId64 " of the %" PRId64 " %s", had, needed, unit);
}
