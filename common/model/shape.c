#include "model/shape.h"

#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>
#include <sys/param.h>

int64_t shape_count(struct shape room, struct shape need)
{
    if (!shape_covers(room, need))
        return 0;
    int64_t count = MIN(JOBS_PER_MACHINE_LIMIT, room.cpus);
    for (size_t i = 0; i < resource_count; i++)
        count = need.of[i] > 0 ? MIN(count, room.of[i] / need.of[i]) : count;
    return count;
}

const char *shape_text(struct arena *arena, struct shape shape)
{
    struct text text = {.arena = arena};
    text_printf(&text, "%" PRId64 " core%s, %s", shape.cpus, plural(shape.cpus),
                format_megabytes(arena, shape.memory_mb));
    if (shape.gpus > 0)
        text_printf(&text, ", %" PRId64 " GPU%s", shape.gpus, plural(shape.gpus));
    for (size_t i = custom_after(NOT_FOUND); i != NOT_FOUND; i = custom_after(i)) {
        if (shape.of[i] > 0 && !is_gpu_kind(i))
            text_printf(&text, ", %" PRId64 " %s", shape.of[i], resources[i].name);
    }
    return text_string(&text);
}

const char *shape_text_with_disk(struct arena *arena, struct shape shape)
{
    return arena_printf(arena, "%s, %s", shape_text(arena, shape), disk_text(arena, shape.disk_kb));
}

const char *disk_text(struct arena *arena, int64_t disk_kb)
{
    return disk_kb % 1024 == 0
               ? arena_printf(arena, "%s of disk", format_megabytes(arena, disk_kb / 1024))
               : arena_printf(arena, "%" PRId64 " KB of disk", disk_kb);
}

size_t main_resource(struct shape need, struct shape total)
{
    size_t most = 0;
    for (size_t i = 1; i < resource_count; i++) {
        if (total.of[i] > 0 && (double)need.of[i] * (double)total.of[most] >
                                   (double)need.of[most] * (double)total.of[i])
            most = i;
    }
    return most;
}
