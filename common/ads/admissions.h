/* Which jobs the `for` of each booking picks. */
#ifndef ELBOWROOM_ADS_ADMISSIONS_H
#define ELBOWROOM_ADS_ADMISSIONS_H

#include "classad/eval.h"
#include "model/booking.h"

struct admissions {
    struct admission {
        const char *booking;
        const struct classad_expr *admits;
    } * items;
    size_t count;
};

void admissions_add(struct admissions *admissions, const struct booking *booking,
                    struct arena *arena);

/* Returns the bookings that pick the job, with commas. Asks `only` that one, unless it is NULL. */
const char *admitted_by(const struct admissions *admissions, const char *only,
                        struct classad_evaluator *evaluator, const struct classad *job,
                        struct arena *arena);

#endif
