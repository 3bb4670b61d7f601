#include "model/shape.h"

#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>
#include <sys/param.h>

static int64_t at_most(int64_t count, int64_t room, int64_t need)
{
    return need > 0 ? MIN(count, room / need) : count;
}

int64_t shape_count(struct shape room, struct shape need)
{
    if (!shape_covers(room, need))
        return 0;
    int64_t count = at_most(JOBS_PER_MACHINE_LIMIT, room.cpus, MAX(need.cpus, 1));
    count = at_most(count, room.memory_mb, need.memory_mb);
    count = at_most(count, room.gpus, need.gpus);
    return at_most(count, room.disk_kb, need.disk_kb);
}

const char *shape_text(struct arena *arena, struct shape shape)
{
    struct text text = {.arena = arena};
    text_printf(&text, "%" PRId64 " core%s, %s", shape.cpus, plural(shape.cpus),
                format_megabytes(arena, shape.memory_mb));
    if (shape.gpus > 0)
        text_printf(&text, ", %" PRId64 " GPU%s", shape.gpus, plural(shape.gpus));
    return text_string(&text);
}
