/* One row of the ledger, and its columns. docs/ledger.md describes the format. */
#ifndef ELBOWROOM_LEDGER_ENTRY_H
#define ELBOWROOM_LEDGER_ENTRY_H

#include "base/record.h"
#include "model/plan.h"

/* Rises only when an older release would misread a day. New columns and kinds do not raise it. */
#define LEDGER_VERSION 1

/* The first word of the DrainReason that condor_defrag gives. */
#define SITE_DEFRAG_REASON "Defrag"

enum entry_kind {
    ENTRY_UNKNOWN,
    ENTRY_CYCLE,
    ENTRY_CLEARING,
    ENTRY_WAITING,
    ENTRY_SILENT,
    ENTRY_ACTION,
    ENTRY_START,
    ENTRY_END,
    ENTRY_BOOKING,
    ENTRY_BACKOFF,
    ENTRY_RUNNING
};

/* The table in entry.c says which kinds use which fields. */
struct entry {
    enum entry_kind kind;
    int64_t time;
    int64_t number; /* of an item: something that stands from cycle to cycle; 0 for an event */
    int64_t level;  /* idle cores, the cores of running jobs, jobs that wait, or failures */
    int64_t queued, released;
    enum quota_use quota_use;
    bool outdated; /* no column: `reason` or `detail` has had other figures since `time` */

    const char *machine;
    const char *owner, *accounting_group;
    const char *demand;
    const char *schedd;
    const char *code, *reason;
    const char *detail;
    struct shape shape;
    int64_t since, expected, ready, ended;
    struct room_progress progress;
    int64_t due;
    int64_t until; /* of a backoff */
    int64_t job;
    bool ours;
    enum method method;
    enum ending ending;
    enum verdict verdict;
    enum verb verb;
    enum outcome outcome;

    const char *booking; /* in a booking's own row, blank for a file that cannot be used */
    struct window window;
    int64_t wanted_count, ready_count, done_count;
    bool needs_hand;

    int64_t version;
    const char *host;
    bool dry_run, paused;
    enum daemon_state defrag;
    struct totals totals;
    int64_t routine; /* renewals and marks that did not fail, which get no row */

    const char *changes;
};

/* The columns of one file, which another release may have begun. */
struct layout {
    const struct ledger_column **columns; /* NULL for one that this release does not know */
    size_t count;
};

/* Appends the column of that name. */
int layout_add(struct layout *layout, const char *name, struct arena *arena, struct error *error);

/* Returns the position of a known column, or NOT_FOUND. */
size_t layout_find(const struct layout *layout, const char *name);

/* Returns a column of this release that the layout lacks, or NULL. */
const char *layout_missing(const struct layout *layout);

/* Writes one line. Text must be free of control characters. The caller checks ferror. */
void entry_write(const struct entry *entry, const struct layout *layout, FILE *file,
                 struct arena *scratch);

/* Sets the field at `position` from a cell. Text goes in `strings`, but `changes` is the cell. */
int entry_parse(struct entry *entry, const struct layout *layout, size_t position, const char *cell,
                struct index *strings, struct error *error);

#endif
