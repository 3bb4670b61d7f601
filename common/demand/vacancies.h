/* The room that is free now, given out to demands in turn. */
#ifndef ELBOWROOM_DEMAND_VACANCIES_H
#define ELBOWROOM_DEMAND_VACANCIES_H

#include "base/index.h"
#include "config/settings.h"

/* A heap-ordered tree over some vacancies. Each node has the most of each resource below it. */
struct vacancy_tree {
    struct vacancy *items;
    size_t count, leaves;
    struct shape *most;
};

struct vacancies {
    struct vacancy_tree kept, open;    /* by any reservation; the rest */
    struct index waiting;              /* numbers the wide demands' ids */
    const struct reservation *weakest; /* of the clearings, the easiest to outrank */
};

/* Failure sticks to the arena, and leaves none. */
struct vacancies list_vacancies(const struct pool *pool, const struct settings *settings,
                                struct arena *arena);

/* Takes room for up to `most` jobs, and returns for how many. Sets `first` to a machine's name. */
int64_t place(struct vacancies *vacancies, const struct demand *demand, int64_t most,
              const char **first);

bool has_vacancy(const struct vacancies *vacancies, const struct demand *demand);

/* Says where the demand would have room but for a reservation, or returns NULL. */
const char *room_kept_from(const struct vacancies *vacancies, const struct demand *demand,
                           struct arena *arena);

bool room_is_cleared(const struct machine *machine, int64_t now);

#endif
