/* The `from` and `until` of a booking, in the host's time zone. */
#ifndef ELBOWROOM_CONFIG_WINDOW_H
#define ELBOWROOM_CONFIG_WINDOW_H

#include "base/error.h"
#include "model/booking.h"

#include <time.h>

struct moment {
    enum { MOMENT_NONE, MOMENT_DATE, MOMENT_WEEKLY, MOMENT_DAILY } kind;
    struct tm clock; /* with the date, or the day of the week */
};

int moment_parse(const char *text, struct moment *moment, struct error *error);

static inline bool is_repeated(const struct moment *moment)
{
    return moment->kind == MOMENT_WEEKLY || moment->kind == MOMENT_DAILY;
}

/* Sets the window that is open at `now`, or else the next, or else the last. */
int window_at(const struct moment *from, const struct moment *until, int64_t now,
              struct window *window, struct error *error);

/* "Thu 2027-01-14 09:00 CET" */
const char *format_local(struct arena *arena, int64_t time);

#endif
