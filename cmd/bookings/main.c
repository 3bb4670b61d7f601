#include "ads/ask_snapshot.h"
#include "config/bookings.h"
#include "config/window.h"
#include "demand/verdicts.h"
#include "plan/planner.h"
#include "stream/table.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#define WIDTH 100
#define INDENT 12

static const struct flag flags[] = {SNAPSHOT_FLAGS};

static void print_csv(const struct plan *plan, struct arena *arena)
{
    static const char *const headings[] = {
        "booking", "node",     "code",      "window_from", "window_until", "wanted", "ready",
        "done",    "expected", "idle_cpus", "needs_hand",  "machines",     "reason", NULL};
    struct table table = {.arena = arena, .headings = headings};
    for (size_t i = 0; i < plan->booking_count; i++) {
        const struct booking_state *at = &plan->bookings[i];
        const int64_t numbers[] = {at->window.from, at->window.until, at->wanted,   at->ready,
                                   at->done,        at->expected,     at->idle_cpus};
        if (same_text(at->code, CODE_FORGOTTEN))
            continue;
        table_text(&table, at->booking);
        table_text(&table, at->node);
        table_text(&table, at->code);
        for (size_t n = 0; n < COUNT_OF(numbers); n++)
            table_number(&table, numbers[n]);
        table_text(&table, at->needs_hand ? "yes" : "");
        table_text(&table, at->machines);
        table_text(&table, at->reason);
    }
    table_print_csv(&table, stdout);
}

static void print_line(const char *label, const char *text, struct arena *arena)
{
    printf("  %-*s", INDENT - 2, label);
    print_wrapped(stdout, printable(arena, text), INDENT, WIDTH);
}

static const char *window_text(struct window window, struct arena *arena)
{
    return arena_printf(arena, "from %s, until %s",
                        window.from != 0 ? format_local(arena, window.from) : "as soon as possible",
                        window.until != 0 ? format_local(arena, window.until)
                                          : "its section is deleted");
}

/* `parts` are the states of its hosts, which come just before it. */
static void print_booking(const struct booking_state *parts, const struct booking_state *whole,
                          const struct booking *booking, struct arena *arena)
{
    printf("[%s] %s\n", whole->booking,
           is_maintenance(booking) ? "maintenance"
           : booking->jobs == 0    ? "whole hosts"
                                : arena_printf(arena, "room for %" PRId64 " job%s", booking->jobs,
                                               plural(booking->jobs)));
    print_line("window", window_text(whole->window, arena), arena);
    print_line("state", arena_printf(arena, "%s: %s", whole->code, whole->reason), arena);
    if (parts == whole && !is_blank(whole->machines))
        print_line("would use", whole->machines, arena);
    for (const struct booking_state *at = parts; at < whole; at++)
        print_line(at == parts ? "machines" : "",
                   arena_printf(arena, "%s: %s", at->node, at->reason), arena);
}

static void print_text(const struct pool *pool, const struct plan *plan, struct arena *arena)
{
    const struct booking *booking = pool->bookings;
    const struct booking_state *parts = plan->bookings;
    if (pool->booking_count > 0)
        puts("As the next cycle would leave them:");
    for (const struct booking_state *at = parts; at < plan->bookings + plan->booking_count; at++) {
        if (!is_blank(at->node) && !same_text(at->code, CODE_FORGOTTEN))
            continue;
        if (!same_text(at->code, CODE_FORGOTTEN)) {
            putchar('\n');
            print_booking(parts, at, booking++, arena);
        }
        parts = at + 1;
    }
    size_t released = 0;
    for (const struct action *at = plan->actions; at < plan->actions + plan->action_count; at++) {
        if (is_for_booking(at) && at->verb == VERB_UNRESERVE)
            printf("%sThe next cycle gives %s back from %s: %s\n",
                   released++ == 0 && pool->booking_count > 0 ? "\n" : "",
                   printable(arena, at->machine), printable(arena, at->booked.booking), at->reason);
    }
}

/* Returns how many bookings have something wrong with them. */
static size_t count_troubles(const struct invocation *call, const struct pool *pool,
                             const struct plan *plan)
{
    size_t troubles = 0;
    for (size_t i = 0; i < plan->booking_count; i++)
        troubles += is_trouble(plan->bookings[i].code, plan->bookings[i].needs_hand);
    for (const struct booking *at = pool->bookings; at < pool->bookings + pool->booking_count;
         at++) {
        if (is_blank(at->run) || pool->cycle.saved || access(at->run, X_OK) == 0)
            continue;
        program_warn(call, "[%s] run: %s: %s", at->name, at->run, strerror(errno));
        troubles++;
    }
    return troubles;
}

static enum status run(struct invocation *call, struct error *error)
{
    struct arena *arena = call->arena;
    const char *given = flag_value(call, FLAG_BOOKINGS);
    const char *path = given != NULL ? given : bookings_path(&call->settings, arena);
    struct pool pool = {0};
    struct plan plan;
    /* A mistake in the file is named at once, and with no pool. */
    if (check_snapshot_flags(call, error) < 0 ||
        (path != NULL &&
         bookings_read(path, time(NULL), &pool.bookings, &pool.booking_count, arena, error) < 0))
        return STATUS_USAGE;
    if (ask_snapshot(call, NULL, &pool, error) < 0)
        return STATUS_FAILED;
    if (pool.booking_count > 0 && !is_blank(pool.bookings[0].problem)) {
        error_set(error, "%s", pool.bookings[0].problem);
        return STATUS_USAGE;
    }
    const struct estimates *estimates = estimates_learn(&pool, arena);
    if (arena_check(arena, error) < 0 || analyze_demand(&pool, &call->settings, arena, error) < 0 ||
        plan_drain(&pool, &call->settings, estimates, machine_cost, &plan, arena, error) < 0)
        return STATUS_FAILED;
    if (same_text(call->format, "csv"))
        print_csv(&plan, arena);
    else if (pool.booking_count == 0)
        printf("There are no bookings%s%s.\n", path != NULL ? " in " : ", and no bookings.ini",
               or_blank(path));
    if (!same_text(call->format, "csv"))
        print_text(&pool, &plan, arena);
    return count_troubles(call, &pool, &plan) > 0 || arena_check(arena, error) < 0 ? STATUS_FAILED
                                                                                   : STATUS_DONE;
}

int main(int argc, char *argv[])
{
    static const char *const formats[] = {"text", "csv", NULL};
    static const struct program program = {
        .name = "bookings",
        .summary = "Checks bookings.ini, and says of each booking when its next window is, which\n"
                   "machines it has or would take, and what would be late. Changes nothing.",
        .flags = flags,
        .flag_count = COUNT_OF(flags),
        .formats = formats,
        .run = run,
    };
    return program_main(&program, argc, argv);
}
