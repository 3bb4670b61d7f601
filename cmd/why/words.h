/* What the answer for a job and the lines of a listing have in common. */
#ifndef ELBOWROOM_WHY_WORDS_H
#define ELBOWROOM_WHY_WORDS_H

#include "answer.h"

#define NO_HISTORY "no history says how long the jobs before it run"

/* Prints nothing for a blank text. */
void print_line(struct arena *arena, const char *label, const char *text);

/* Both need a time, or an answer that has a verdict. */
const char *wait_text(int64_t time, int64_t now, struct arena *arena);
const char *size_text(const struct answer *answer, struct arena *arena);

#endif
