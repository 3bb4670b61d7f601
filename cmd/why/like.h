/* Which jobs are alike by their own ads, and in what order their schedd offers them. */
#ifndef ELBOWROOM_WHY_LIKE_H
#define ELBOWROOM_WHY_LIKE_H

#include "question.h"

bool goes_before(struct inquiry *inquiry, const struct classad *a, const struct classad *b);

/* Returns the names of what the job asks for, and of each of its own attributes that this reads. */
struct index shared_attributes(const struct inquiry *inquiry, const struct classad *ad,
                               struct arena *arena);

/* Adds a text that is equal for ads that agree in those attributes. */
void add_likeness(struct text *text, const struct index *attributes, const struct classad *ad);

/* Sets `like_ahead` of each idle job, with one query for each owner on a schedd. */
int count_like_ahead(struct inquiry *inquiry, struct error *error);

#endif
