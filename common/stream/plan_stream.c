/* The plan, and apply-drain's outcomes. */
#include "stream/fields.h"
#include "stream/view.h"

#include "base/text.h"
#include "reservation/booked.h"

#include <string.h>

#define PROGRESS_FIELDS(type)                                                                      \
    {"short", FIELD_TEXT, offsetof(type, progress.resource), NULL},                                \
        {"short_free", FIELD_OPTIONAL, offsetof(type, progress.free), NULL},                       \
    {                                                                                              \
        "short_needed", FIELD_OPTIONAL, offsetof(type, progress.needed), NULL                      \
    }

static const struct field action_fields[] = {
    {"action", FIELD_WORD, offsetof(struct action, verb), verb_words},
    {"machine", FIELD_TEXT, offsetof(struct action, machine), NULL},
    {"code", FIELD_TEXT, offsetof(struct action, code), NULL},
    {"reason", FIELD_TEXT, offsetof(struct action, reason), NULL},
    {"startd", FIELD_TEXT, offsetof(struct action, startd), NULL},
    {"address", FIELD_TEXT, offsetof(struct action, address), NULL},
    {"drain_id", FIELD_TEXT, offsetof(struct action, drain_id), NULL},
    {"machines", FIELD_TEXT, offsetof(struct action, machines), NULL},
    {"expected_idle_core_hours", FIELD_REAL, offsetof(struct action, expected_idle_core_hours),
     NULL},
    {"shares_startd", FIELD_SWITCH, offsetof(struct action, shares_startd), NULL},
    {"start_terms", FIELD_TEXT, offsetof(struct action, start_terms), NULL},
    {"node", FIELD_TEXT, offsetof(struct action, taken.node), NULL},
    {"startds", FIELD_OPTIONAL, offsetof(struct action, taken.startds), NULL},
    {"occasion", FIELD_OPTIONAL, offsetof(struct action, taken.occasion), NULL},
    {"run", FIELD_TEXT, offsetof(struct action, run), NULL},
    PROGRESS_FIELDS(struct action),
    {0},
};

static const struct field outcome_fields[] = {
    {"outcome", FIELD_WORD, offsetof(struct action, outcome), outcome_words},
    {"detail", FIELD_TEXT, offsetof(struct action, detail), NULL},
    {"detail_code", FIELD_TEXT, offsetof(struct action, detail_code), NULL},
    {0},
};

static const struct field note_fields[] = {
    {"demand", FIELD_TEXT, offsetof(struct note, demand), NULL},
    {"machine", FIELD_TEXT, offsetof(struct note, machine), NULL},
    {"owner", FIELD_TEXT, offsetof(struct note, owner), NULL},
    {"accounting_group", FIELD_TEXT, offsetof(struct note, accounting_group), NULL},
    {"count", FIELD_OPTIONAL, offsetof(struct note, count), NULL},
    {"expected", FIELD_OPTIONAL, offsetof(struct note, expected), NULL},
    {"code", FIELD_TEXT, offsetof(struct note, code), NULL},
    {"reason", FIELD_TEXT, offsetof(struct note, reason), NULL},
    {0},
};

static const struct field waiting_fields[] = {
    {"owner", FIELD_TEXT, offsetof(struct waiting, owner), NULL},
    {"accounting_group", FIELD_TEXT, offsetof(struct waiting, accounting_group), NULL},
    {"verdict", FIELD_WORD, offsetof(struct waiting, verdict), verdict_words},
    {"count", FIELD_NUMBER, offsetof(struct waiting, count), NULL},
    {"queued", FIELD_OPTIONAL, offsetof(struct waiting, queued), NULL},
    {"code", FIELD_TEXT, offsetof(struct waiting, code), NULL},
    {"reason", FIELD_TEXT, offsetof(struct waiting, reason), NULL},
    {"released", FIELD_OPTIONAL, offsetof(struct waiting, released), NULL},
    {"quota_use", FIELD_WORD, offsetof(struct waiting, quota_use), quota_use_words},
    {0},
};

static const struct field running_fields[] = {
    {"owner", FIELD_TEXT, offsetof(struct running, owner), NULL},
    {"accounting_group", FIELD_TEXT, offsetof(struct running, accounting_group), NULL},
    {"cpus", FIELD_NUMBER, offsetof(struct running, cpus), NULL},
    {0},
};

static const struct field clearing_fields[] = {
    {"machine", FIELD_TEXT, offsetof(struct clearing_record, machine), NULL},
    {"ours", FIELD_SWITCH, offsetof(struct clearing_record, ours), NULL},
    {"idle_cpus", FIELD_NUMBER, offsetof(struct clearing_record, idle_cpus), NULL},
    {"code", FIELD_TEXT, offsetof(struct clearing_record, code), NULL},
    {"reason", FIELD_TEXT, offsetof(struct clearing_record, reason), NULL},
    {"due", FIELD_OPTIONAL, offsetof(struct clearing_record, due), NULL},
    PROGRESS_FIELDS(struct clearing_record),
    {0},
};

static const struct field backoff_fields[] = {
    {"machine", FIELD_TEXT, offsetof(struct backoff_record, machine), NULL},
    {"submitter", FIELD_TEXT, offsetof(struct backoff_record, submitter), NULL},
    {"until", FIELD_OPTIONAL, offsetof(struct backoff_record, until), NULL},
    {"count", FIELD_OPTIONAL, offsetof(struct backoff_record, failures), NULL},
    {"ending", FIELD_WORD, offsetof(struct backoff_record, ending), ending_words},
    {"code", FIELD_TEXT, offsetof(struct backoff_record, code), NULL},
    {"begins", FIELD_SWITCH, offsetof(struct backoff_record, begins), NULL},
    {0},
};

static const struct field booking_fields[] = {
    {"booking", FIELD_TEXT, offsetof(struct booking_state, booking), NULL},
    {"node", FIELD_TEXT, offsetof(struct booking_state, node), NULL},
    {"code", FIELD_TEXT, offsetof(struct booking_state, code), NULL},
    {"reason", FIELD_TEXT, offsetof(struct booking_state, reason), NULL},
    {"window_from", FIELD_OPTIONAL, offsetof(struct booking_state, window.from), NULL},
    {"window_until", FIELD_OPTIONAL, offsetof(struct booking_state, window.until), NULL},
    {"count", FIELD_NUMBER, offsetof(struct booking_state, wanted), NULL},
    {"ready_count", FIELD_NUMBER, offsetof(struct booking_state, ready), NULL},
    {"done_count", FIELD_NUMBER, offsetof(struct booking_state, done), NULL},
    {"expected", FIELD_OPTIONAL, offsetof(struct booking_state, expected), NULL},
    {"idle_cpus", FIELD_NUMBER, offsetof(struct booking_state, idle_cpus), NULL},
    {"machines", FIELD_TEXT, offsetof(struct booking_state, machines), NULL},
    {"needs_hand", FIELD_SWITCH, offsetof(struct booking_state, needs_hand), NULL},
    {0},
};

static const struct record_type booking_type = {
    "booking", sizeof(struct booking_state), {{booking_fields, 0}}};
static const struct record_type backoff_type = {
    "backoff", sizeof(struct backoff_record), {{backoff_fields, 0}}};
static const struct record_type action_type = {
    "action",
    sizeof(struct action),
    {{action_fields, 0},
     {marks_fields, offsetof(struct action, reservations)},
     {keep_fields, offsetof(struct action, reservations)},
     {booked_fields, offsetof(struct action, booked)}},
};
static const struct record_type outcome_type = {
    "action",
    sizeof(struct action),
    {{action_fields, 0},
     {outcome_fields, 0},
     {marks_fields, offsetof(struct action, reservations)},
     {keep_fields, offsetof(struct action, reservations)},
     {booked_fields, offsetof(struct action, booked)}},
};
static const struct record_type note_type = {
    "note",
    sizeof(struct note),
    {{note_fields, 0}, {shape_fields, offsetof(struct note, shape)}},
};
static const struct record_type totals_type = {
    "totals", sizeof(struct totals), {{totals_fields, 0}}};
static const struct record_type waiting_type = {
    "waiting",
    sizeof(struct waiting),
    {{waiting_fields, 0}, {shape_fields, offsetof(struct waiting, shape)}},
};
static const struct record_type running_type = {
    "running", sizeof(struct running), {{running_fields, 0}}};
static const struct record_type start_type = {"start", sizeof(struct start), JOB_ON_MACHINE_GROUPS};
static const struct record_type clearing_type = {
    "clearing",
    sizeof(struct clearing_record),
    {{clearing_fields, 0}, {marks_fields, offsetof(struct clearing_record, marks)}},
};

enum row {
    HEADING,
    ACTION,
    NOTE,
    SCHEDD,
    TOTALS,
    WAITING,
    RUNNING,
    START,
    CLEARING,
    BOOKING,
    BACKOFF
};
static const struct record_type *const plan_types[] = {
    &heading_type, &action_type, &note_type,     &schedd_type,  &totals_type,  &waiting_type,
    &running_type, &start_type,  &clearing_type, &booking_type, &backoff_type,
};
static const struct record_type *const outcome_types[] = {&heading_type, &outcome_type};
static const char plan_leading[] =
    "action machine reason demand cpus memory_mb gpus since until backfill_until stream "
    "version time host saved paused defrag defrag_since startd drain_id machines "
    "expected_idle_core_hours disk_kb backfill_owners jobs owner schedd method expected ready "
    "ended ending earlier_starts backoffs count answered machine_count busy_cpus wide_cpus "
    "clearing_cpus stranded_cpus unwanted_cpus max_share verdict queued job started limit_s "
    "retirement_s wide ours idle_cpus";
static const char outcome_leading[] =
    "action machine outcome detail stream version time host saved paused defrag defrag_since "
    "reason startd drain_id machines expected_idle_core_hours demand cpus memory_mb gpus "
    "disk_kb since until backfill_until backfill_owners jobs owner schedd method expected "
    "ready ended ending earlier_starts backoffs";
static const struct sheet_type plan_sheet = {plan_types, COUNT_OF(plan_types), plan_leading, false};
static const struct sheet_type outcome_sheet = {outcome_types, COUNT_OF(outcome_types),
                                                outcome_leading, false};

static void write_observations(struct sheet_writer *writer, const struct plan *plan)
{
    for (size_t i = 0; i < plan->note_count; i++)
        sheet_write(writer, NOTE, &plan->notes[i]);
    for (size_t i = 0; i < plan->schedd_count; i++)
        sheet_write(writer, SCHEDD, &plan->schedds[i]);
    sheet_write(writer, TOTALS, &plan->totals);
    for (size_t i = 0; i < plan->waiting_count; i++)
        sheet_write(writer, WAITING, &plan->waiting[i]);
    for (size_t i = 0; i < plan->running_count; i++)
        sheet_write(writer, RUNNING, &plan->running[i]);
    for (size_t i = 0; i < plan->start_count; i++)
        sheet_write(writer, START, &plan->starts[i]);
    for (size_t i = 0; i < plan->clearing_count; i++)
        sheet_write(writer, CLEARING, &plan->clearings[i]);
    for (size_t i = 0; i < plan->booking_count; i++)
        sheet_write(writer, BOOKING, &plan->bookings[i]);
    for (size_t i = 0; i < plan->backoff_count; i++)
        sheet_write(writer, BACKOFF, &plan->backoffs[i]);
}

int plan_write(const struct plan *plan, enum stream stream, const char *format, FILE *file,
               struct arena *arena, struct error *error)
{
    if (strcmp(format, "text") == 0)
        return plan_view(plan, stream, file, arena, error);
    struct sheet_writer *writer =
        sheet_writer_new(stream == STREAM_PLAN ? &plan_sheet : &outcome_sheet, file, arena);
    if (writer == NULL)
        return fail_memory(error);
    sheet_write_header(writer);
    sheet_write(writer, HEADING, &(struct heading){stream, STREAM_VERSION, plan->cycle});
    for (size_t i = 0; i < plan->action_count; i++)
        sheet_write(writer, ACTION, &plan->actions[i]);
    if (stream == STREAM_PLAN)
        write_observations(writer, plan);
    return sheet_write_end(writer, error);
}

struct reading {
    struct plan *plan;
    action_check check;
    const void *context;
    struct arena *arena;
};

static int take_action(const struct reading *reading, const struct action *action,
                       struct error *error)
{
    struct plan *plan = reading->plan;
    if (action->verb == VERB_NONE)
        return fail(error, "column action: it is empty or missing");
    if (reading->check != NULL && reading->check(reading->context, action, error) < 0)
        return -1;
    return KEEP(reading->arena, plan->actions, plan->action_count, action, error);
}

static int take_row(void *context, size_t row, const void *record, struct error *error)
{
    const struct reading *reading = context;
    struct plan *plan = reading->plan;
    if (row != HEADING && need_heading(&plan->cycle, STREAM_PLAN, error) < 0)
        return -1;
    if (row == SHEET_END)
        return 0;
    switch ((enum row)row) {
    case HEADING:
        return take_heading(record, STREAM_PLAN, &plan->cycle, error);
    case ACTION:
        return take_action(reading, record, error);
    case NOTE:
        return KEEP(reading->arena, plan->notes, plan->note_count, record, error);
    case SCHEDD:
        return KEEP(reading->arena, plan->schedds, plan->schedd_count, record, error);
    case TOTALS:
        plan->totals = *(const struct totals *)record;
        return 0;
    case WAITING:
        return KEEP(reading->arena, plan->waiting, plan->waiting_count, record, error);
    case RUNNING:
        return KEEP(reading->arena, plan->running, plan->running_count, record, error);
    case START:
        return KEEP(reading->arena, plan->starts, plan->start_count, record, error);
    case BOOKING:
        return KEEP(reading->arena, plan->bookings, plan->booking_count, record, error);
    case BACKOFF:
        return KEEP(reading->arena, plan->backoffs, plan->backoff_count, record, error);
    case CLEARING:
        break;
    }
    return KEEP(reading->arena, plan->clearings, plan->clearing_count, record, error);
}

int plan_read(struct plan *plan, const char *path, action_check check, const void *context,
              struct arena *arena, struct error *error)
{
    struct reading reading = {plan, check, context, arena};
    *plan = (struct plan){0};
    return sheet_read(&plan_sheet, path, stream_source(STREAM_PLAN), take_row, &reading, arena,
                      error);
}
