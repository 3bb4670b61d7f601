/*
 * max_share and queue_ratio bound what making room takes from small jobs. They do not decide
 * between wide jobs: one that comes first may pass them, and then the room that others leave is not
 * kept.
 */
#ifndef ELBOWROOM_REQUEST_SHARE_H
#define ELBOWROOM_REQUEST_SHARE_H

#include "request/request.h"

/* Works out whose place each request may take, where the share has so many cores. */
void find_precedence(struct requests *requests, const struct pool *pool, int64_t cores,
                     struct arena *arena);

#endif
