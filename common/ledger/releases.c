#include "ledger/releases.h"

#include "base/text.h"
#include "base/units.h"

#include <sys/param.h>

/* A job that was released and started between two cycles this close did not wait. */
#define CLOSE_CYCLES (2 * MINUTE)

void note_release(struct item *item, int64_t time)
{
    if (item->standing && item->entry.released != 0) {
        item->released = item->entry.released;
        item->released_until = NEVER;
    } else {
        item->released_until = MIN(item->released_until, time);
    }
}

/* Memory is left out, since a started job has its slot's. */
static bool are_alike(const struct entry *a, const struct entry *b)
{
    return a->shape.cpus == b->shape.cpus && a->shape.gpus == b->shape.gpus &&
           same_text(a->owner, b->owner) && same_text(a->accounting_group, b->accounting_group);
}

int64_t queued_since_release(const struct ledger_day *day, const struct entry *start, int64_t now)
{
    /* The queue shows a job as running before its slot does. */
    const int64_t matched = start->since - STARTING_SECONDS;
    bool watched =
        now - day->cycle.time <= CLOSE_CYCLES && start->since >= day->cycle.time - STARTING_SECONDS;
    int64_t latest = 0;
    for (size_t i = 0; i < day->item_count; i++) {
        const struct item *item = day->items[i];
        watched &= item->entry.kind != ENTRY_SILENT || !item->standing;
        if (item->released_until >= matched && item->released <= start->since &&
            are_alike(&item->entry, start))
            latest = MAX(latest, item->released);
    }
    return latest == 0 && watched ? start->since : latest;
}
