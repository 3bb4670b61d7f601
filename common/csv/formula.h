/* Users choose the names of their jobs and groups, and a spreadsheet would run one like "=cmd()".
 */
#ifndef ELBOWROOM_CSV_FORMULA_H
#define ELBOWROOM_CSV_FORMULA_H

#include "base/arena.h"

/* Returns the text, with an apostrophe in front if it starts like a formula and is no number. */
const char *formula_guard(const char *text, struct arena *arena);

/* Takes that apostrophe off again. One that formula_guard cannot have put there stays. */
const char *formula_unguard(const char *cell);

#endif
