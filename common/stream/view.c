#include "stream/view.h"

#include "base/text.h"
#include "base/units.h"
#include "model/startd.h"
#include "reservation/booked.h"
#include "reservation/clearing.h"
#include "stream/table.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#define VIEW_WIDTH 100

static void show(const struct table *table, const char *if_empty, FILE *file)
{
    if (table->cell_count > 0) {
        putc('\n', file);
        table_print(table, file);
    } else if (if_empty != NULL) {
        fprintf(file, "\n%s\n", if_empty);
    }
}

static int finish(FILE *file, const struct arena *arena, struct error *error)
{
    if (fflush(file) != 0 || ferror(file))
        return fail_errno(error, "cannot write the table");
    return arena_check(arena, error);
}

static void show_summary(const struct pool *pool, FILE *file, struct arena *arena)
{
    int64_t cpus = 0;
    int64_t free_cpus = 0;
    size_t jobs = 0;
    struct index startds = {.arena = arena};
    for (size_t i = 0; i < pool->machine_count; i++) {
        index_add(&startds, pool->machines[i].startd);
        cpus += pool->machines[i].type == SLOT_BACKFILL ? 0 : pool->machines[i].total.cpus;
        free_cpus += slot_idle(&pool->machines[i]).cpus;
        jobs += pool->machines[i].job_count;
    }
    fprintf(file, "Pool at %s: %zu machine%s", format_utc(arena, pool->cycle.time), startds.count,
            plural((long long)startds.count));
    if (pool->machine_count != startds.count)
        fprintf(file, " with %zu slots", pool->machine_count);
    fprintf(file, ", %" PRId64 " cores (%" PRId64 " free), %zu running job%s\n", cpus, free_cpus,
            jobs, plural((long long)jobs));
    if (pool->cycle.defrag != DAEMON_UNKNOWN)
        fprintf(file, "condor_defrag is %s\n", daemon_state_words[pool->cycle.defrag]);
    for (const struct schedd *at = pool->schedds; at < pool->schedds + pool->schedd_count; at++) {
        if (!at->answered)
            fprintf(file, "Schedd %s did not answer: %s\n", printable(arena, at->name),
                    printable(arena, at->reason));
    }
}

static const char *machine_state(const struct machine *machine, int64_t now, struct arena *arena)
{
    if (machine->draining)
        return arena_printf(arena, "draining: %s", or_blank(machine->drain_reason));
    if (booked_holds(machine->booked, now))
        return booked_state(machine, arena);
    if (is_clearing(machine, now))
        return arena_printf(arena, "reserved for %s", or_blank(marks_of(machine)->demand));
    if (!slot_can_be_cleared(machine))
        return machine->type == SLOT_STATIC ? "static slot" : "backfill slot";
    return machine->excluded ? "left out by the machines setting" : "";
}

static void show_machines(const struct pool *pool, FILE *file, struct arena *arena)
{
    static const char *const headings[] = {"SLOT",  ">CORES", ">FREE", ">MEMORY", ">FREE",
                                           ">GPUS", ">JOBS",  "STATE", NULL};
    struct table table = {.arena = arena, .headings = headings, .width = VIEW_WIDTH};
    for (size_t i = 0; i < pool->machine_count; i++) {
        const struct machine *machine = &pool->machines[i];
        table_text(&table, machine->name);
        table_number(&table, machine->total.cpus);
        table_number(&table, machine->free.cpus);
        table_text(&table, format_megabytes(arena, machine->total.memory_mb));
        table_text(&table, format_megabytes(arena, machine->free.memory_mb));
        table_number(&table, machine->total.gpus);
        table_number(&table, (int64_t)machine->job_count);
        table_text(&table, machine_state(machine, pool->cycle.time, arena));
    }
    show(&table, NULL, file);
}

/* A group is also split by what the table does not show, such as its jobs' declared limits. */
static struct demand *add_up_alike(const struct pool *pool, size_t *count, struct arena *arena)
{
    struct index keys = {.arena = arena};
    struct demand *sums = arena_alloc(arena, pool->demand_count, sizeof *sums);
    for (size_t i = 0; sums != NULL && i < pool->demand_count; i++) {
        const struct demand *part = &pool->demands[i];
        const size_t number =
            index_add(&keys, arena_printf(arena, "%s %s %d %d %s", or_blank(part->id),
                                          shape_text(arena, part->shape), part->wide,
                                          (int)part->verdict, or_blank(part->reason)));
        if (number == NOT_FOUND)
            break;
        struct demand *sum = &sums[number];
        if (number == *count) {
            *sum = *part;
            ++*count;
            continue;
        }
        sum->count += part->count;
        if (sum->queued == 0 || (part->queued != 0 && part->queued < sum->queued))
            sum->queued = part->queued;
    }
    return sums;
}

/* Returns the sizes, as shape_text gives them, that stand for more than one amount of disk. */
static struct index sizes_alike_but_for_disk(const struct demand *demands, size_t count,
                                             struct arena *arena)
{
    struct index exact = {.arena = arena}, plain = {.arena = arena}, alike = {.arena = arena};
    for (size_t i = 0; i < count; i++) {
        const char *size = shape_text(arena, demands[i].shape);
        const size_t exact_count = exact.count, plain_count = plain.count;
        if (index_add(&exact, shape_text_with_disk(arena, demands[i].shape)) == exact_count &&
            index_add(&plain, size) < plain_count)
            index_add(&alike, size);
    }
    return alike;
}

static void show_demands(const struct pool *pool, enum stream stream, FILE *file,
                         struct arena *arena)
{
    const char *const headings[] = {
        "DEMAND", ">JOBS", "EACH", ">WAITED", stream == STREAM_DEMAND ? "VERDICT" : "WIDE",
        "REASON", NULL};
    struct table table = {.arena = arena, .headings = headings, .width = VIEW_WIDTH};
    size_t count = 0;
    const struct demand *demands = add_up_alike(pool, &count, arena);
    const struct index alike = sizes_alike_but_for_disk(demands, count, arena);
    for (size_t i = 0; i < count; i++) {
        const struct demand *demand = &demands[i];
        const char *size = shape_text(arena, demand->shape);
        const int64_t waited = MAX(pool->cycle.time - demand->queued, 0);
        table_text(&table, demand->id);
        table_number(&table, demand->count);
        table_text(&table, index_find(&alike, size) == NOT_FOUND
                               ? size
                               : shape_text_with_disk(arena, demand->shape));
        table_text(&table, demand->queued == 0 ? "" : format_duration(arena, waited));
        table_text(&table, stream == STREAM_DEMAND ? verdict_words[demand->verdict]
                           : demand->wide          ? "yes"
                                                   : "no");
        table_text(&table, demand->reason);
    }
    show(&table, "No job is idle.", file);
}

int pool_view(const struct pool *pool, enum stream stream, FILE *file, struct arena *arena,
              struct error *error)
{
    show_summary(pool, file, arena);
    if (stream == STREAM_SNAPSHOT)
        show_machines(pool, file, arena);
    show_demands(pool, stream, file, arena);
    return finish(file, arena, error);
}

static void show_actions(const struct plan *plan, FILE *file, struct arena *arena)
{
    static const char *const headings[] = {"ACTION", "MACHINE", "REASON", NULL};
    struct table table = {.arena = arena, .headings = headings, .width = VIEW_WIDTH};
    for (size_t i = 0; i < plan->action_count; i++) {
        table_text(&table, verb_words[plan->actions[i].verb]);
        table_text(&table, plan->actions[i].machine);
        table_text(&table, plan->actions[i].reason);
    }
    show(&table, "Nothing to do.", file);
}

static void show_notes(const struct plan *plan, FILE *file, struct arena *arena)
{
    static const char *const headings[] = {"ABOUT", ">JOBS", "NOTE", NULL};
    struct table table = {.arena = arena, .headings = headings, .width = VIEW_WIDTH};
    for (const struct note *note = plan->notes; note < plan->notes + plan->note_count; note++) {
        table_text(&table, !is_blank(note->demand)    ? note->demand
                           : !is_blank(note->machine) ? note->machine
                                                      : "the pool");
        table_text(&table, note->count > 0 ? arena_printf(arena, "%" PRId64, note->count) : "");
        table_text(&table, note->reason);
    }
    for (size_t i = 0; i < plan->booking_count; i++) {
        const struct booking_state *state = &plan->bookings[i];
        if (!is_blank(state->node) || same_text(state->code, CODE_FORGOTTEN))
            continue;
        table_printf(&table, "[%s]", is_blank(state->booking) ? "bookings" : state->booking);
        table_text(&table, "");
        table_text(&table, state->reason);
    }
    show(&table, NULL, file);
}

/* Not a table: a detail may hold commands, which must stay whole so that they can be pasted. */
static void show_outcomes(const struct plan *plan, FILE *file, struct arena *arena)
{
    for (const struct action *at = plan->actions; at < plan->actions + plan->action_count; at++) {
        fprintf(file, "%s%s%s: %s\n", verb_words[at->verb], is_blank(at->machine) ? "" : " ",
                printable(arena, at->machine), outcome_words[at->outcome]);
        if (!is_blank(at->reason))
            fprintf(file, "  %s\n", printable(arena, at->reason));
        for (const char *line = or_blank(at->detail); *line != '\0';) {
            const size_t length = strcspn(line, "\n");
            fprintf(file, "    %s\n", printable(arena, arena_strndup(arena, line, length)));
            line += length + (line[length] == '\n');
        }
    }
    if (plan->action_count == 0)
        fputs("Nothing to do.\n", file);
}

int plan_view(const struct plan *plan, enum stream stream, FILE *file, struct arena *arena,
              struct error *error)
{
    if (stream == STREAM_PLAN) {
        fprintf(file, "Plan at %s, by the method %s\n", format_utc(arena, plan->cycle.time),
                method_words[plan->totals.method]);
        show_actions(plan, file, arena);
        show_notes(plan, file, arena);
    } else {
        show_outcomes(plan, file, arena);
    }
    return finish(file, arena, error);
}
