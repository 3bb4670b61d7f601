/* What the ledger says of the last cycle. Every format is a view of this. */
#ifndef ELBOWROOM_STATUS_STATUS_H
#define ELBOWROOM_STATUS_STATUS_H

#include "ledger/day.h"
#include "ledger/directory.h"
#include "report/concerns.h"

/* The values are the exit codes of a Nagios plugin. */
enum health { HEALTH_OK, HEALTH_WARNING, HEALTH_CRITICAL, HEALTH_UNKNOWN };
extern const char *const health_words[];

/* Set `now`, `lease`, and the report's `directory` and `arena`. */
struct last_cycle {
    int64_t now;
    int64_t lease; /* with no cycle for this long, cycles have stopped */

    struct report report;       /* of that cycle; `latest.time` is 0 if none can be read */
    struct ledger_day day;      /* as it stood then */
    struct failed_cycle failed; /* if one has failed since */
    struct entry *actions;
    size_t action_count;

    struct concerns faults;  /* what needs a hand */
    struct concerns notices; /* what is worth knowing, though nothing is broken */
    enum health health;      /* for every format: OK if and only if there is no fault */
};

/* Fails if no cycle up to `now` can be read, unless one has left word that it failed. */
int last_cycle_read(struct last_cycle *last, struct error *error);

/* Call it whether or not last_cycle_read succeeds. */
void last_cycle_free(struct last_cycle *last);

/* Returns the rows of one kind that stood in that cycle, and sets `count`. */
struct entry *last_cycle_rows(const struct last_cycle *last, enum entry_kind kind, size_t *count);

/* The caller checks ferror, and the report's arena. */
void status_write_text(const struct last_cycle *last, FILE *file);
void status_write_nagios(const struct last_cycle *last, FILE *file);
void status_write_prometheus(const struct last_cycle *last, FILE *file);

/* Writes the start of a plugin's line, and does not end it. */
void nagios_write_state(enum health health, const char *text, struct arena *arena, FILE *file);

#endif
