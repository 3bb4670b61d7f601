/* Turns the queue's groups into the pool's demands. */
#ifndef ELBOWROOM_SNAPSHOT_DEMANDS_H
#define ELBOWROOM_SNAPSHOT_DEMANDS_H

#include "queue.h"

/* After slots_finish. Also gives each machine its class. */
int find_demands(struct queue *queue, struct pool *pool, struct error *error);

#endif
