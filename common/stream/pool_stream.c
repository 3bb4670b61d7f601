/* The snapshot and the demand stream. */
#include "model/startd.h"
#include "stream/booking_rows.h"
#include "stream/books_rows.h"
#include "stream/class_text.h"
#include "stream/fields.h"
#include "stream/view.h"

#include <stdlib.h>
#include <string.h>

struct marks_row {
    const char *machine;
    struct reservation marks;
};

struct match_row {
    const char *demand;
    const char *classes;
    struct shape shape;
    bool rounded;
    double rank;
    int64_t until; /* of a closing */
};

struct origin_row {
    const char *demand;
    struct origin origin;
};

static const struct field machine_fields[] = {
    {"machine", FIELD_TEXT, offsetof(struct machine, name), NULL},
    {"startd", FIELD_TEXT, offsetof(struct machine, startd), NULL},
    {"address", FIELD_TEXT, offsetof(struct machine, address), NULL},
    {"slot_type", FIELD_WORD, offsetof(struct machine, type), slot_type_words},
    {"class", FIELD_NUMBER, offsetof(struct machine, class_number), NULL},
    {"free_cpus", FIELD_NUMBER, offsetof(struct machine, free.cpus), NULL},
    {"free_memory_mb", FIELD_NUMBER, offsetof(struct machine, free.memory_mb), NULL},
    {"free_gpus", FIELD_NUMBER, offsetof(struct machine, free.gpus), NULL},
    {"free_disk_kb", FIELD_NUMBER, offsetof(struct machine, free.disk_kb), NULL},
    {"no_retirement", FIELD_SWITCH, offsetof(struct machine, no_retirement), NULL},
    {"vacate_s", FIELD_NUMBER, offsetof(struct machine, vacate), NULL},
    {"heard", FIELD_OPTIONAL, offsetof(struct machine, heard), NULL},
    {"excluded", FIELD_SWITCH, offsetof(struct machine, excluded), NULL},
    {"has_elbowroom", FIELD_SWITCH, offsetof(struct machine, has_elbowroom), NULL},
    {"draining", FIELD_SWITCH, offsetof(struct machine, draining), NULL},
    {"drain_reason", FIELD_TEXT, offsetof(struct machine, drain_reason), NULL},
    {"drain_id", FIELD_TEXT, offsetof(struct machine, drain_id), NULL},
    {"drain_started", FIELD_OPTIONAL, offsetof(struct machine, drain_started), NULL},
    {"drain_stopped", FIELD_OPTIONAL, offsetof(struct machine, drain_stopped), NULL},
    {"free_custom", FIELD_CUSTOM, offsetof(struct machine, free.of), NULL},
    {"accepts_until", FIELD_OPTIONAL, offsetof(struct machine, accepts_until), NULL},
    {"conf_version", FIELD_OPTIONAL, offsetof(struct machine, conf_version), NULL},
    {"slot_type_id", FIELD_OPTIONAL, offsetof(struct machine, slot_type_id), NULL},
    {"keep_s", FIELD_OPTIONAL, offsetof(struct machine, keep_seconds), NULL},
    {"room_left", FIELD_OPTIONAL, offsetof(struct machine, room_left), NULL},
    {"has_owners", FIELD_SWITCH, offsetof(struct machine, has_owners), NULL},
    {"jobs_protected", FIELD_SWITCH, offsetof(struct machine, jobs_protected), NULL},
    {"drain_daemon", FIELD_WORD, offsetof(struct machine, drain_daemon), daemon_state_words},
    {"service", FIELD_WORD, offsetof(struct machine, service), service_words},
    {"start_terms", FIELD_TEXT, offsetof(struct machine, start_terms), NULL},
    {"node", FIELD_TEXT, offsetof(struct machine, node), NULL},
    {"closed", FIELD_SWITCH, offsetof(struct machine, closed), NULL},
    {0},
};

static const struct field demand_fields[] = {
    {"demand", FIELD_TEXT, offsetof(struct demand, id), NULL},
    {"schedd", FIELD_TEXT, offsetof(struct demand, schedd), NULL},
    {"owner", FIELD_TEXT, offsetof(struct demand, owner), NULL},
    {"accounting_group", FIELD_TEXT, offsetof(struct demand, accounting_group), NULL},
    {"concurrency_limits", FIELD_TEXT, offsetof(struct demand, concurrency_limits), NULL},
    {"job", FIELD_TEXT, offsetof(struct demand, first_job), NULL},
    {"count", FIELD_NUMBER, offsetof(struct demand, count), NULL},
    {"queued", FIELD_OPTIONAL, offsetof(struct demand, queued), NULL},
    {"limit_s", FIELD_OPTIONAL, offsetof(struct demand, limit), NULL},
    {"not_before", FIELD_OPTIONAL, offsetof(struct demand, not_before), NULL},
    {"hosts", FIELD_OPTIONAL, offsetof(struct demand, hosts), NULL},
    {"hosts_ready", FIELD_OPTIONAL, offsetof(struct demand, hosts_ready), NULL},
    {"priority", FIELD_REAL, offsetof(struct demand, priority), NULL},
    {"wide", FIELD_SWITCH, offsetof(struct demand, wide), NULL},
    {"verdict", FIELD_WORD, offsetof(struct demand, verdict), verdict_words},
    {"code", FIELD_TEXT, offsetof(struct demand, code), NULL},
    {"reason", FIELD_TEXT, offsetof(struct demand, reason), NULL},
    {"turn", FIELD_OPTIONAL, offsetof(struct demand, turn), NULL},
    {"machines", FIELD_TEXT, offsetof(struct demand, machines), NULL},
    {"booking", FIELD_TEXT, offsetof(struct demand, bookings), NULL},
    {"ahead", FIELD_OPTIONAL, offsetof(struct demand, ahead), NULL},
    {"lead_cpus", FIELD_OPTIONAL, offsetof(struct demand, lead.cpus), NULL},
    {"lead_memory_mb", FIELD_OPTIONAL, offsetof(struct demand, lead.memory_mb), NULL},
    {"lead_disk_kb", FIELD_OPTIONAL, offsetof(struct demand, lead.disk_kb), NULL},
    {"released", FIELD_OPTIONAL, offsetof(struct demand, released), NULL},
    {"deferred", FIELD_SWITCH, offsetof(struct demand, deferred), NULL},
    {0},
};

static const struct field match_fields[] = {
    {"demand", FIELD_TEXT, offsetof(struct match_row, demand), NULL},
    {"classes", FIELD_TEXT, offsetof(struct match_row, classes), NULL},
    {"rounded", FIELD_SWITCH, offsetof(struct match_row, rounded), NULL},
    {"rank", FIELD_REAL, offsetof(struct match_row, rank), NULL},
    {0},
};

static const struct field closing_fields[] = {
    {"demand", FIELD_TEXT, offsetof(struct match_row, demand), NULL},
    {"classes", FIELD_TEXT, offsetof(struct match_row, classes), NULL},
    {"accepts_until", FIELD_OPTIONAL, offsetof(struct match_row, until), NULL},
    {0},
};

static const struct field runtime_fields[] = {
    {"owner", FIELD_TEXT, offsetof(struct runtime, owner), NULL},
    {"accounting_group", FIELD_TEXT, offsetof(struct runtime, accounting_group), NULL},
    {"cpus", FIELD_NUMBER, offsetof(struct runtime, cpus), NULL},
    {"limit_s", FIELD_OPTIONAL, offsetof(struct runtime, limit), NULL},
    {"runtime_s", FIELD_NUMBER, offsetof(struct runtime, seconds), NULL},
    {"ended", FIELD_OPTIONAL, offsetof(struct runtime, ended), NULL},
    {0},
};

static const struct field origin_fields[] = {
    {"program", FIELD_TEXT, offsetof(struct origin, program), NULL},
    {"batch", FIELD_TEXT, offsetof(struct origin, batch), NULL},
    {"cluster", FIELD_TEXT, offsetof(struct origin, cluster), NULL},
    {0},
};

static const struct field of_demand_fields[] = {
    {"demand", FIELD_TEXT, offsetof(struct origin_row, demand), NULL},
    {0},
};

static const struct field starting_fields[] = {
    {"owner", FIELD_TEXT, offsetof(struct starting_job, owner), NULL},
    {"started", FIELD_OPTIONAL, offsetof(struct starting_job, started), NULL},
    {0},
};

static const struct record_type starting_type = {
    "starting", sizeof(struct starting_job), {{starting_fields, 0}}};
static const struct record_type machine_type = {
    "machine",
    sizeof(struct machine),
    {{machine_fields, 0},
     {shape_fields, offsetof(struct machine, total)},
     {keep_fields, offsetof(struct machine, reservations)}},
};
static const struct record_type marks_type = {
    "marks",
    sizeof(struct marks_row),
    {{on_machine_fields, 0}, {marks_fields, offsetof(struct marks_row, marks)}},
};
static const struct record_type job_type = {
    "job",
    sizeof(struct start),
    {{on_machine_fields, 0},
     {job_fields, offsetof(struct start, job)},
     {shape_fields, offsetof(struct start, job.shape)},
     {origin_fields, offsetof(struct start, job.origin)}},
};
static const struct record_type group_type = {
    "group",
    sizeof(struct demand),
    {{demand_fields, 0}, {shape_fields, offsetof(struct demand, shape)}},
};
static const struct record_type demand_type = {
    "demand",
    sizeof(struct demand),
    {{demand_fields, 0}, {shape_fields, offsetof(struct demand, shape)}},
};
static const struct record_type match_type = {
    "match",
    sizeof(struct match_row),
    {{match_fields, 0}, {shape_fields, offsetof(struct match_row, shape)}},
};
static const struct record_type exception_type = {
    "exception",
    sizeof(struct match_row),
    {{match_fields, 0}, {shape_fields, offsetof(struct match_row, shape)}},
};
static const struct record_type closing_type = {
    "closing", sizeof(struct match_row), {{closing_fields, 0}}};
static const struct record_type runtime_type = {
    "runtime",
    sizeof(struct runtime),
    {{runtime_fields, 0}, {origin_fields, offsetof(struct runtime, origin)}}};
static const struct record_type origin_type = {
    "origin",
    sizeof(struct origin_row),
    {{of_demand_fields, 0}, {origin_fields, offsetof(struct origin_row, origin)}}};

enum row {
    HEADING,
    SCHEDD,
    MACHINE,
    MARKS,
    JOB,
    GROUP,
    DEMAND,
    MATCH,
    STARTING,
    RUNTIME,
    QUOTA,
    SUBMITTER,
    LIMIT,
    EXCEPTION,
    CLOSING,
    ORIGIN,
    BOOKING,
    BOOKED,
    TAKEN
};
static const struct record_type *const types[] = {
    &heading_type, &schedd_type,      &machine_type,    &marks_type,     &job_type,
    &group_type,   &demand_type,      &match_type,      &starting_type,  &runtime_type,
    &quota_type,   &submitter_type,   &limit_type,      &exception_type, &closing_type,
    &origin_type,  &booking_row_type, &booked_row_type, &taken_row_type,
};
static const char first_columns[] =
    "machine demand owner count cpus memory_mb gpus disk_kb verdict reason stream version "
    "time host saved paused defrag defrag_since schedd answered startd slot_type class "
    "free_cpus free_memory_mb free_gpus free_disk_kb vacate_s heard excluded has_elbowroom "
    "draining drain_reason drain_id drain_started drain_stopped since until backfill_until "
    "backfill_owners jobs method expected ready ended ending earlier_starts backoffs job "
    "queued started limit_s retirement_s wide priority classes runtime_s";
/* A machine that has lost its column `draining`, say, must not read as free to use. */
static const struct sheet_type pool_sheet = {types, COUNT_OF(types), first_columns, true};

static void write_machine(struct sheet_writer *writer, const struct machine *machine)
{
    sheet_write(writer, MACHINE, machine);
    if (!marks_equal(PLACE_CLEARING, machine->reservations, (struct reservation[PLACES]){0}))
        sheet_write(writer, MARKS,
                    &(struct marks_row){machine->name, machine->reservations[PLACE_CLEARING]});
    if (machine->booked != NULL)
        sheet_write(writer, BOOKED, &(struct booked_row){machine->name, *machine->booked});
    for (size_t i = 0; i < machine->job_count; i++)
        sheet_write(writer, JOB, &(struct start){machine->name, machine->jobs[i]});
}

static void write_demand(struct sheet_writer *writer, enum row row, const struct demand *demand,
                         struct text *classes)
{
    sheet_write(writer, row, demand);
    for (size_t i = 0; i < demand->match_count + demand->exception_count; i++) {
        const bool is_match = i < demand->match_count;
        const struct match *match =
            is_match ? &demand->matches[i] : &demand->exceptions[i - demand->match_count];
        class_set_format(match->classes, classes);
        sheet_write(writer, is_match ? MATCH : EXCEPTION,
                    &(struct match_row){demand->id, text_string(classes), match->shape,
                                        match->rounded != 0, match->rank, 0});
    }
    for (size_t i = 0; i < demand->closing_count; i++) {
        class_set_format(demand->closings[i].classes, classes);
        sheet_write(writer, CLOSING,
                    &(struct match_row){.demand = demand->id,
                                        .classes = text_string(classes),
                                        .until = demand->closings[i].until});
    }
    for (size_t i = 0; i < demand->origin_count; i++)
        sheet_write(writer, ORIGIN, &(struct origin_row){demand->id, demand->origins[i]});
}

static void write_books(struct sheet_writer *writer, const struct books *books)
{
    for (size_t i = 0; i < books->group_count; i++)
        sheet_write(writer, QUOTA, &books->groups[i]);
    for (size_t i = 0; i < books->submitter_count; i++)
        sheet_write(writer, SUBMITTER, &books->submitters[i]);
    for (size_t i = 0; i < books->limit_count; i++)
        sheet_write(writer, LIMIT, &books->limits[i]);
}

static void write_bookings(struct sheet_writer *writer, const struct pool *pool,
                           struct text *classes)
{
    for (size_t i = 0; i < pool->booking_count; i++) {
        class_set_format(pool->bookings[i].classes, classes);
        sheet_write(writer, BOOKING,
                    &(struct booking_row){pool->bookings[i], text_string(classes)});
    }
    for (size_t i = 0; i < pool->taken_count; i++)
        sheet_write(writer, TAKEN, &pool->taken[i]);
}

int pool_write(const struct pool *pool, enum stream stream, const char *format, FILE *file,
               struct arena *arena, struct error *error)
{
    if (strcmp(format, "text") == 0)
        return pool_view(pool, stream, file, arena, error);
    struct text classes = {.arena = arena};
    /* Every column costs every row a comma. */
    struct sheet_type sheet = pool_sheet;
    sheet.type_count = has_bookings(pool) ? sheet.type_count : BOOKING;
    struct sheet_writer *writer = sheet_writer_new(&sheet, file, arena);
    if (writer == NULL)
        return fail_memory(error);
    sheet_write_header(writer);
    sheet_write(writer, HEADING, &(struct heading){stream, STREAM_VERSION, pool->cycle});
    for (size_t i = 0; i < pool->schedd_count; i++)
        sheet_write(writer, SCHEDD, &pool->schedds[i]);
    for (size_t i = 0; i < pool->demand_count; i++)
        write_demand(writer, stream == STREAM_SNAPSHOT ? GROUP : DEMAND, &pool->demands[i],
                     &classes);
    for (size_t i = 0; i < pool->machine_count; i++)
        write_machine(writer, &pool->machines[i]);
    for (size_t i = 0; i < pool->starting_count; i++)
        sheet_write(writer, STARTING, &pool->starting[i]);
    for (size_t i = 0; i < pool->runtime_count; i++)
        sheet_write(writer, RUNTIME, &pool->runtimes[i]);
    write_books(writer, &pool->books);
    write_bookings(writer, pool, &classes);
    return sheet_write_end(writer, error);
}

struct reading {
    struct pool *pool;
    enum stream stream;
    struct arena *arena;
    struct index machines; /* numbered as in the pool */
    struct index class_texts;
    const struct class_set **class_sets; /* numbered as their texts */
    size_t class_set_count;
    /* The jobs that follow the latest machine's row. Gathering them first halves the memory. */
    struct job *jobs;
    size_t job_count, most_jobs;
    struct index with_late_jobs; /* machines whose jobs are in an array that can grow */
};

static int give_gathered_jobs(struct reading *reading, struct error *error)
{
    if (reading->job_count == 0)
        return 0;
    struct machine *machine = &reading->pool->machines[reading->pool->machine_count - 1];
    machine->jobs = arena_alloc(reading->arena, reading->job_count, sizeof *machine->jobs);
    if (machine->jobs == NULL)
        return fail_memory(error);
    machine->job_count = reading->job_count;
    memcpy(machine->jobs, reading->jobs, reading->job_count * sizeof *machine->jobs);
    reading->job_count = 0;
    return 0;
}

static int gather_job(struct reading *reading, const struct job *job, struct error *error)
{
    if (reading->job_count == reading->most_jobs &&
        ARENA_PUSH(reading->arena, reading->jobs, reading->most_jobs) == NULL)
        return fail_memory(error);
    reading->jobs[reading->job_count++] = *job;
    return 0;
}

/* For a job whose row was moved behind that of a later machine. */
static int add_late_job(struct reading *reading, struct machine *machine, const struct job *job,
                        struct error *error)
{
    if (index_find(&reading->with_late_jobs, machine->name) == NOT_FOUND) {
        index_add(&reading->with_late_jobs, machine->name);
        const struct machine before = *machine;
        machine->jobs = NULL;
        machine->job_count = 0;
        for (size_t i = 0; i < before.job_count; i++) {
            if (KEEP(reading->arena, machine->jobs, machine->job_count, &before.jobs[i], error) < 0)
                return -1;
        }
    }
    return KEEP(reading->arena, machine->jobs, machine->job_count, job, error);
}

static int take_machine(struct reading *reading, const struct machine *machine, struct error *error)
{
    struct pool *pool = reading->pool;
    if (give_gathered_jobs(reading, error) < 0)
        return -1;
    if (is_blank(machine->name))
        return fail(error, "the machine has no name");
    if (machine->class_number >= CLASS_LIMIT)
        return fail(error, "the class is past the limit of %lld", (long long)CLASS_LIMIT);
    if (index_add(&reading->machines, machine->name) < pool->machine_count)
        return fail(error, "the machine %s is there twice", machine->name);
    return KEEP(reading->arena, pool->machines, pool->machine_count, machine, error);
}

/* Takes a row of marks, a booking's or a job. All start with the name of their machine. */
static int take_on_machine(struct reading *reading, enum row row, const void *record,
                           struct error *error)
{
    const char *name = *(const char *const *)record;
    const struct pool *pool = reading->pool;
    /* Equal strings in a column are one. */
    if (row == JOB && pool->machine_count > 0 &&
        name == pool->machines[pool->machine_count - 1].name)
        return gather_job(reading, &((const struct start *)record)->job, error);
    const size_t number = index_find(&reading->machines, name);
    if (number == NOT_FOUND)
        return fail(error, "no row before this one describes the machine \"%s\"", name);
    struct machine *machine = &reading->pool->machines[number];
    if (row == JOB)
        return add_late_job(reading, machine, &((const struct start *)record)->job, error);
    if (row == BOOKED)
        return take_booked_row(record, machine, reading->arena, error);
    machine->reservations[PLACE_CLEARING] = ((const struct marks_row *)record)->marks;
    return 0;
}

/* Returns the demand that a row follows, or NULL if that demand's row was taken out. */
static struct demand *latest_demand(const struct pool *pool, const char *id)
{
    struct demand *demand = pool->demand_count > 0 ? &pool->demands[pool->demand_count - 1] : NULL;
    return demand != NULL && same_text(demand->id, id) ? demand : NULL;
}

static int take_origin(struct reading *reading, const struct origin_row *row, struct error *error)
{
    struct demand *demand = latest_demand(reading->pool, row->demand);
    return demand == NULL
               ? 0
               : KEEP(reading->arena, demand->origins, demand->origin_count, &row->origin, error);
}

static int take_match(struct reading *reading, enum row type, const struct match_row *row,
                      struct error *error)
{
    struct demand *demand = latest_demand(reading->pool, row->demand);
    if (demand == NULL)
        return 0;
    const size_t number = index_add(&reading->class_texts, row->classes);
    if (number == NOT_FOUND)
        return fail_memory(error);
    if (number == reading->class_set_count) {
        const struct class_set *set = class_set_parse(row->classes, reading->arena, error);
        if (set == NULL ||
            KEEP(reading->arena, reading->class_sets, reading->class_set_count, &set, error) < 0)
            return -1;
    }
    const struct closing closing = {row->until, reading->class_sets[number]};
    if (type == CLOSING)
        return KEEP(reading->arena, demand->closings, demand->closing_count, &closing, error);
    const struct match match = {row->shape, reading->class_sets[number], row->rank, row->rounded};
    if (type == EXCEPTION)
        return KEEP(reading->arena, demand->exceptions, demand->exception_count, &match, error);
    return KEEP(reading->arena, demand->matches, demand->match_count, &match, error);
}

static int take_row(void *context, size_t row, const void *record, struct error *error)
{
    struct reading *reading = context;
    struct pool *pool = reading->pool;
    if (row != HEADING && need_heading(&pool->cycle, reading->stream, error) < 0)
        return -1;
    if (row == SHEET_END && pool->machine_count == 0)
        return fail(error, "the output of %s lists no machine", stream_source(reading->stream));
    if (row == SHEET_END)
        return give_gathered_jobs(reading, error);
    switch ((enum row)row) {
    case HEADING:
        return take_heading(record, reading->stream, &pool->cycle, error);
    case SCHEDD:
        return KEEP(reading->arena, pool->schedds, pool->schedd_count, record, error);
    case MACHINE:
        return take_machine(reading, record, error);
    case BOOKING:
        return take_booking_row(record, pool, reading->arena, error);
    case TAKEN:
        return KEEP(reading->arena, pool->taken, pool->taken_count, record, error);
    case BOOKED:
    case MARKS:
    case JOB:
        return take_on_machine(reading, (enum row)row, record, error);
    case GROUP:
    case DEMAND:
        if (row == DEMAND && ((const struct demand *)record)->verdict == VERDICT_NONE)
            return fail(error, "the demand has no verdict");
        return KEEP(reading->arena, pool->demands, pool->demand_count, record, error);
    case MATCH:
    case EXCEPTION:
    case CLOSING:
        return take_match(reading, (enum row)row, record, error);
    case ORIGIN:
        return take_origin(reading, record, error);
    case STARTING:
        return KEEP(reading->arena, pool->starting, pool->starting_count, record, error);
    case QUOTA:
        return KEEP(reading->arena, pool->books.groups, pool->books.group_count, record, error);
    case SUBMITTER:
        return KEEP(reading->arena, pool->books.submitters, pool->books.submitter_count, record,
                    error);
    case LIMIT:
        return KEEP(reading->arena, pool->books.limits, pool->books.limit_count, record, error);
    case RUNTIME:
        break;
    }
    return KEEP(reading->arena, pool->runtimes, pool->runtime_count, record, error);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct machine *)a)->name, ((const struct machine *)b)->name);
}

int pool_read(struct pool *pool, enum stream stream, const char *path, struct arena *arena,
              struct error *error)
{
    struct reading reading = {.pool = pool,
                              .stream = stream,
                              .arena = arena,
                              .machines = {.arena = arena},
                              .with_late_jobs = {.arena = arena},
                              .class_texts = {.arena = arena}};
    *pool = (struct pool){0};
    if (sheet_read(&pool_sheet, path, stream_source(stream), take_row, &reading, arena, error) < 0)
        return -1;
    qsort(pool->machines, pool->machine_count, sizeof *pool->machines, by_name);
    link_slots(pool, arena);
    return arena_check(arena, error);
}
