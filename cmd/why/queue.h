/* Finds the jobs that were asked about, in the schedds or in saved ads. */
#ifndef ELBOWROOM_WHY_QUEUE_H
#define ELBOWROOM_WHY_QUEUE_H

#include "question.h"

/*
 * Gives each question its ads, its state and `like_ahead`. Without `files`, asks the pool. `schedd`
 * may be NULL. A schedd that does not answer gets a warning, and is no failure.
 */
int find_jobs(struct inquiry *inquiry, const struct given *files, const char *schedd,
              struct error *error);

#endif
