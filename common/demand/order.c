#include "demand/order.h"

#include "base/text.h"
#include "base/units.h"

#include <string.h>

int by_urgency(const void *left, const void *right)
{
    const struct demand *a = left;
    const struct demand *b = right;
    if (a->wide != b->wide)
        return a->wide ? -1 : 1;
    if (a->priority != b->priority)
        return a->priority > b->priority ? -1 : 1;
    if (a->queued != b->queued)
        return (a->queued == 0 ? NEVER : a->queued) < (b->queued == 0 ? NEVER : b->queued) ? -1 : 1;
    const int order = strcmp(or_blank(a->id), or_blank(b->id));
    return order != 0 ? order : (a->count < b->count) - (a->count > b->count);
}

bool has_turn_before(const struct demand_plan *a, const struct demand_plan *b)
{
    if (a->demand->priority != b->demand->priority)
        return a->demand->priority > b->demand->priority;
    if (a->owner->machines != b->owner->machines)
        return a->owner->machines < b->owner->machines;
    if (a->owner->last_served != b->owner->last_served)
        return a->owner->last_served < b->owner->last_served;
    /* Nor does an owner's one size of job keep their others waiting. */
    const bool a_served = (a->owner->widths & width_bit(a->demand->shape)) != 0;
    const bool b_served = (b->owner->widths & width_bit(b->demand->shape)) != 0;
    return a->owner == b->owner && a_served != b_served ? b_served : a < b;
}
