/* method = reserve: execute.conf turns small jobs away for as long as the lease runs. */
#include "clearing/clearing.h"

/* This is how execute.conf tells, whatever the mark `method` says. */
bool marks_reserve(const struct marks *marks)
{
    return marks->until != 0;
}

/* After a third of it, so that a cycle or two may fail. */
bool lease_needs_renewal(const struct marks *marks, const struct settings *settings, int64_t now)
{
    return 3 * (marks->until - now) < 2 * settings->lease;
}

void reservation_end(struct marks *marks, int64_t now)
{
    if (!marks_reserve(marks) || marks->until > now)
        marks->until = now;
    if (marks->ended == 0)
        marks->ended = now;
    if (marks->ending == ENDING_NONE)
        marks->ending = ENDING_UNNEEDED;
}
