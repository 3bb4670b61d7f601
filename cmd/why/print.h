/* The answers, for people or as CSV. */
#ifndef ELBOWROOM_WHY_PRINT_H
#define ELBOWROOM_WHY_PRINT_H

#include "question.h"

/* In the order of the operands, to standard output, which program_main checks. */
void print_answers(const struct inquiry *inquiry, const struct pool *snapshot);

#endif
