/* Finds the jobs that were asked about by their ids. */
#ifndef ELBOWROOM_WHY_QUEUE_H
#define ELBOWROOM_WHY_QUEUE_H

#include "question.h"

/* Gives each question its ads and its state. */
int find_jobs(struct inquiry *inquiry, struct error *error);

#endif
