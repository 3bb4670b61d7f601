#include "stream/fields.h"

#include "base/text.h"

#include <inttypes.h>
#include <string.h>

static const char *const stream_words[] = {"snapshot", "demand", "plan", "outcome", NULL};
static const char *const sources[] = {"snapshot", "analyze-demand", "plan-drain", "apply-drain"};

const struct field shape_fields[] = {
    {"cpus", FIELD_NUMBER, offsetof(struct shape, cpus), NULL},
    {"memory_mb", FIELD_NUMBER, offsetof(struct shape, memory_mb), NULL},
    {"gpus", FIELD_NUMBER, offsetof(struct shape, gpus), NULL},
    {"disk_kb", FIELD_NUMBER, offsetof(struct shape, disk_kb), NULL},
    {"custom", FIELD_CUSTOM, offsetof(struct shape, of), NULL},
    {0},
};

const struct field cycle_fields[] = {
    {"time", FIELD_NUMBER, offsetof(struct cycle, time), NULL},
    {"host", FIELD_TEXT, offsetof(struct cycle, host), NULL},
    {"saved", FIELD_SWITCH, offsetof(struct cycle, saved), NULL},
    {"paused", FIELD_SWITCH, offsetof(struct cycle, paused), NULL},
    {"defrag", FIELD_WORD, offsetof(struct cycle, defrag), daemon_state_words},
    {"defrag_since", FIELD_OPTIONAL, offsetof(struct cycle, defrag_since), NULL},
    {0},
};

const struct field schedd_fields[] = {
    {"schedd", FIELD_TEXT, offsetof(struct schedd, name), NULL},
    {"answered", FIELD_SWITCH, offsetof(struct schedd, answered), NULL},
    {"reason", FIELD_TEXT, offsetof(struct schedd, reason), NULL},
    {0},
};

const struct field totals_fields[] = {
    {"method", FIELD_WORD, offsetof(struct totals, method), method_words},
    {"machine_count", FIELD_NUMBER, offsetof(struct totals, machines), NULL},
    {"cpus", FIELD_NUMBER, offsetof(struct totals, cpus), NULL},
    {"busy_cpus", FIELD_NUMBER, offsetof(struct totals, busy_cpus), NULL},
    {"wide_cpus", FIELD_NUMBER, offsetof(struct totals, wide_cpus), NULL},
    {"clearing_cpus", FIELD_NUMBER, offsetof(struct totals, clearing_cpus), NULL},
    {"stranded_cpus", FIELD_NUMBER, offsetof(struct totals, stranded_cpus), NULL},
    {"unwanted_cpus", FIELD_NUMBER, offsetof(struct totals, unwanted_cpus), NULL},
    {"max_share", FIELD_REAL, offsetof(struct totals, max_share), NULL},
    {"kept_cpus", FIELD_OPTIONAL, offsetof(struct totals, kept_cpus), NULL},
    {"old_conf_machines", FIELD_OPTIONAL, offsetof(struct totals, old_conf_machines), NULL},
    {"backfill_cpus", FIELD_OPTIONAL, offsetof(struct totals, backfill_cpus), NULL},
    {"clearing_gpus", FIELD_OPTIONAL, offsetof(struct totals, clearing_gpus), NULL},
    {"unready_machines", FIELD_OPTIONAL, offsetof(struct totals, unready_machines), NULL},
    {"booked_cpus", FIELD_OPTIONAL, offsetof(struct totals, booked_cpus), NULL},
    {"detailed", FIELD_SWITCH, offsetof(struct totals, detailed), NULL},
    {"closed_cpus", FIELD_OPTIONAL, offsetof(struct totals, closed_cpus), NULL},
    {"limited_cpus", FIELD_OPTIONAL, offsetof(struct totals, limited_cpus), NULL},
    {"unused_cpus", FIELD_OPTIONAL, offsetof(struct totals, unused_cpus), NULL},
    {"stranded_gpus", FIELD_OPTIONAL, offsetof(struct totals, stranded_gpus), NULL},
    {0},
};

const struct field job_fields[] = {
    {"job", FIELD_TEXT, offsetof(struct job, id), NULL},
    {"owner", FIELD_TEXT, offsetof(struct job, owner), NULL},
    {"accounting_group", FIELD_TEXT, offsetof(struct job, accounting_group), NULL},
    {"concurrency_limits", FIELD_TEXT, offsetof(struct job, concurrency_limits), NULL},
    {"queued", FIELD_OPTIONAL, offsetof(struct job, queued), NULL},
    {"started", FIELD_OPTIONAL, offsetof(struct job, started), NULL},
    {"limit_s", FIELD_OPTIONAL, offsetof(struct job, limit), NULL},
    {"retirement_s", FIELD_NUMBER, offsetof(struct job, retirement), NULL},
    {"wide", FIELD_SWITCH, offsetof(struct job, wide), NULL},
    {"unused_cpus", FIELD_OPTIONAL, offsetof(struct job, unused_cpus), NULL},
    {"on_wide_claim", FIELD_SWITCH, offsetof(struct job, on_wide_claim), NULL},
    {"limit_unknown", FIELD_SWITCH, offsetof(struct job, limit_unknown), NULL},
    {"claimed", FIELD_OPTIONAL, offsetof(struct job, claimed), NULL},
    {"rank", FIELD_REAL, offsetof(struct job, rank), NULL},
    {"booking", FIELD_TEXT, offsetof(struct job, bookings), NULL},
    {0},
};

const struct field on_machine_fields[] = {{"machine", FIELD_TEXT, 0, NULL}, {0}};

static const struct field heading_fields[] = {
    {"stream", FIELD_WORD, offsetof(struct heading, stream), stream_words},
    {"version", FIELD_NUMBER, offsetof(struct heading, version), NULL},
    {0},
};

const struct record_type heading_type = {
    "pool",
    sizeof(struct heading),
    {{heading_fields, 0}, {cycle_fields, offsetof(struct heading, cycle)}},
};

const struct record_type schedd_type = {"schedd", sizeof(struct schedd), {{schedd_fields, 0}}};

const char *stream_source(enum stream stream)
{
    return sources[stream];
}

int take_heading(const struct heading *heading, enum stream wanted, struct cycle *cycle,
                 struct error *error)
{
    if (cycle->time != 0)
        return fail(error, "a second row of kind `pool`; give one stream at a time");
    if (heading->version > STREAM_VERSION)
        return fail(error,
                    "the stream has format %" PRId64 ", from a later elbowroom than this one",
                    heading->version);
    if (heading->version == 0 || heading->cycle.time == 0)
        return fail(error, "the row of kind `pool` lacks its version or its time");
    if (heading->stream != wanted)
        return fail(error, "this is the output of %s, where that of %s should be",
                    sources[heading->stream], sources[wanted]);
    *cycle = heading->cycle;
    return 0;
}

int need_heading(const struct cycle *cycle, enum stream wanted, struct error *error)
{
    if (cycle->time == 0)
        return fail(error, "the row of kind `pool`, with which %s starts its output, is missing",
                    sources[wanted]);
    return 0;
}

int keep_record(struct arena *arena, void *items_address, size_t *count, size_t size,
                const void *record, struct error *error)
{
    void *item = arena_push_moving(arena, items_address, count, size);
    if (item == NULL)
        return fail_memory(error);
    memcpy(item, record, size);
    return 0;
}
