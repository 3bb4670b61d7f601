/* The advice for people, and as CSV. The caller checks ferror. */
#ifndef ELBOWROOM_ADVISE_PRINT_H
#define ELBOWROOM_ADVISE_PRINT_H

#include "advice.h"

#include <stdio.h>

void advice_print(const struct advice *advice, FILE *file);
void advice_print_csv(const struct advice *advice, FILE *file);

size_t advice_count(const struct advice *advice, enum level level);

#endif
