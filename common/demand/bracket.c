#include "demand/bracket.h"

#include "base/text.h"

static void widen(int64_t *low, int64_t *high)
{
    if (*low <= 1)
        return;
    *high = INT64_C(1) << (64 - __builtin_clzll((uint64_t)*low - 1));
    *low = *high / 2 + 1;
}

void bracket_of(const struct demand *demand, struct bracket *bracket)
{
    memset(bracket, 0, sizeof *bracket);
    if (demand->match_count != 1 || !is_blank(demand->machines))
        return;
    bracket->classes = demand->matches[0].classes;
    bracket->closings = closings_key(demand);
    bracket->low = bracket->high = demand->matches[0].shape;
    widen(&bracket->low.memory_mb, &bracket->high.memory_mb);
    widen(&bracket->low.disk_kb, &bracket->high.disk_kb);
}
