#include "words.h"

#include "base/units.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

/* Much of the text comes from ads that users write. */
void print_line(struct arena *arena, const char *label, const char *text)
{
    if (!is_blank(text))
        printf("  %-10s%s\n", label, printable(arena, text));
}

const char *wait_text(int64_t time, int64_t now, struct arena *arena)
{
    return format_duration(arena, MAX(time - now, MINUTE));
}

const char *size_text(const struct answer *answer, struct arena *arena)
{
    const struct demand *job = answer->demand;
    const char *size = shape_text(arena, job->shape);
    return job->hosts > 1 ? arena_printf(arena, "%s on each of %" PRId64 " hosts", size, job->hosts)
                          : size;
}
