/* The streams as tables for people. */
#ifndef ELBOWROOM_STREAM_VIEW_H
#define ELBOWROOM_STREAM_VIEW_H

#include "stream/stream.h"

int pool_view(const struct pool *pool, enum stream stream, FILE *file, struct arena *arena,
              struct error *error);
int plan_view(const struct plan *plan, enum stream stream, FILE *file, struct arena *arena,
              struct error *error);

#endif
