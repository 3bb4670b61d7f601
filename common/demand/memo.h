/*
 * Remembers what a look at the machines found for a demand, and for which amounts of memory and
 * disk it would have found the same. So a queue of many sizes costs few such looks.
 */
#ifndef ELBOWROOM_DEMAND_MEMO_H
#define ELBOWROOM_DEMAND_MEMO_H

#include "base/index.h"
#include "base/text.h"
#include "model/pool.h"

/* For one question. */
struct memo {
    struct index kinds;
    struct text key;
    struct memo_entry **newest; /* numbered as the kinds */
    size_t count;
};

struct memo_entry {
    void *answer; /* zeroed at first */
    bool known;   /* the caller sets it, once it has the answer */
    struct range *ranges;
    struct memo_entry *older;
};

struct memo memo_new(struct arena *arena);

/* Returns an entry whose answer holds for the demand, or else a new one; NULL if memory ran out.
 * `also` is whatever else the answer depends on, and may be NULL. */
struct memo_entry *memo_find(struct memo *memo, const struct demand *demand, const void *also,
                             size_t also_length, size_t answer_size);

/* Says that a new entry's answer depends on what the machine has, has free, or could have free. */
void memo_looked_at(struct memo_entry *entry, const struct demand *demand,
                    const struct machine *machine);

/* Whether some machine passes the test, which may ask of it only what memo_looked_at says. */
typedef bool machine_test(const void *context, const struct demand *demand,
                          const struct machine *machine);
bool some_machine(struct memo *memo, const struct pool *pool, const struct demand *demand,
                  machine_test *test, const void *context);

#endif
