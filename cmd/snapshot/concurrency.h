/* The concurrency limits of the pool's books: maxima from the negotiator, use from the slots. */
#ifndef ELBOWROOM_SNAPSHOT_CONCURRENCY_H
#define ELBOWROOM_SNAPSHOT_CONCURRENCY_H

#include "ads/rules.h"
#include "base/lines.h"

#define LIMITS_COMMAND "condor_config_val -negotiator -dump -expand LIMIT"

/*
 * Reads the output of that command, and adds each limit that an idle job names. The pool has its
 * machines and demands. On failure it adds none.
 */
int read_concurrency_limits(struct lines *lines, struct ad_rules *rules, struct pool *pool,
                            struct arena *arena, struct error *error);

#endif
