/* The answers, for people or as CSV. */
#ifndef ELBOWROOM_WHY_PRINT_H
#define ELBOWROOM_WHY_PRINT_H

#include "question.h"

/* To standard output, which program_main checks. `cycle` is the snapshot's. */
void print_answers(const struct inquiry *inquiry, const struct cycle *cycle);

#endif
