/* The jobs of a DAG, and of the DAGs within it. */
#ifndef ELBOWROOM_WHY_DAG_H
#define ELBOWROOM_WHY_DAG_H

#include "question.h"

/* For each question that is about a DAGMan job, adds a listing, and questions for its idle jobs. */
int open_dags(struct inquiry *inquiry, struct error *error);

#endif
