/* Finds which demand gets the next clearing. The order changes each time that one is served. */
#ifndef ELBOWROOM_DEMAND_TURNS_H
#define ELBOWROOM_DEMAND_TURNS_H

#include "demand/demand_plan.h"

/* Demands whose order cannot change form a line. Only the first of each line is in the heap. */
struct turns {
    const struct demand_plans *demands;
    struct demand_plan **behind; /* in step with the demands: the next in line, or NULL */
    struct demand_plan **firsts, **heap;
    size_t lines, count;
};

struct turns turns_new(const struct demand_plans *demands, struct arena *arena);

/* Lines all the demands up again. */
void turns_restart(struct turns *turns);

/* Returns NULL if none is left. */
struct demand_plan *turns_first(const struct turns *turns);
void turns_drop_first(struct turns *turns);

/* Call it when a demand has been served. */
void turns_reorder(struct turns *turns);

#endif
