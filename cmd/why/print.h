/* The answers, for people or as CSV. */
#ifndef ELBOWROOM_WHY_PRINT_H
#define ELBOWROOM_WHY_PRINT_H

#include "question.h"

/* To standard output, which program_main checks. `now` is the snapshot's time. */
void print_answers(const struct inquiry *inquiry, int64_t now);

#endif
