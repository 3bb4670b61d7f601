#include "print_listing.h"

#include "words.h"

#include "base/units.h"
#include "stream/table.h"

#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

#define TERMINAL_WIDTH 100

static void add_count(struct text *text, int64_t count, const char *state)
{
    if (count > 0)
        text_printf(text, ", %" PRId64 " %s", count, state);
}

static const char *title_of(const struct listing *listing, struct arena *arena)
{
    static const char *const subjects[] = {
        [SUBJECT_USER] = "user", [SUBJECT_GROUP] = "group", [SUBJECT_DAG] = "DAG"};
    const struct headcount jobs = listing->jobs;
    const char *idle = jobs.idle == 0 ? "no" : arena_printf(arena, "%" PRId64, jobs.idle);
    if (listing->subject == SUBJECT_WIDE)
        return arena_printf(arena, "%s wide job%s", idle, jobs.idle > 1 ? "s wait" : " waits");
    struct text text = {.arena = arena};
    text_printf(&text, "%s %s", subjects[listing->subject], listing->name);
    if (!is_blank(listing->schedd))
        text_printf(&text, " at %s", listing->schedd);
    if (listing->sub_dags > 0)
        text_printf(&text, ", with %" PRId64 " sub-DAG%s", listing->sub_dags,
                    plural(listing->sub_dags));
    text_printf(&text, ": %s idle job%s", idle, jobs.idle > 1 ? "s" : "");
    add_count(&text, jobs.running, "running");
    add_count(&text, jobs.held, "held");
    add_count(&text, jobs.slotless, "not in need of a slot");
    return text_string(&text);
}

static const char *start_cell(const struct answer *kind, int64_t now, struct arena *arena)
{
    const int64_t time = soonest_start(kind);
    if (time == 0)
        return wants_room(kind->verdict) ? "not known" : "-";
    if (kind->verdict == VERDICT_FITS && time <= now)
        return "next negotiation";
    return arena_printf(arena, "in %s%s%s", wait_text(time, now, arena),
                        plan_is_sooner(kind) ? ", if begun" : "",
                        start_is_guessed(kind) ? " (a guess)" : "");
}

/* The cause, and what is done about it. */
static const char *cause_cell(const struct answer *kind, struct arena *arena)
{
    struct text text = {.arena = arena};
    const struct room *begun = first_room(kind->rooms, false);
    const struct room *room = begun != NULL ? begun : first_room(kind->rooms, true);
    text_add(&text, or_blank(kind->cause.text));
    if (kind->booked != NULL)
        text_printf(&text, "; %s", kind->booked);
    const bool young = kind->verdict == VERDICT_SMALL && kind->demand->wide;
    if ((kind->verdict == VERDICT_BLOCKED || young) && kind->no_room.code != NULL)
        text_printf(&text, "; no room is made: %s", kind->no_room.text);
    else if (kind->verdict == VERDICT_BLOCKED && room != NULL)
        text_printf(&text, "; %s %s: %s", room->planned ? "planned on" : "clearing", room->machine,
                    room->text);
    return text_string(&text);
}

enum column { JOBS, LIKE, SCHEDD, OWNER, SUBMITTER, SIZE, VERDICT, START, CAUSE, COLUMNS };

static void print_kinds(const struct listing *listing, const struct pool *pool, struct arena *arena)
{
    static const char *const all[COLUMNS] = {">Jobs", "Like",    "Schedd", "Owner", "Submitter",
                                             "Size",  "Verdict", "Start",  "Cause"};
    const struct answer *end = listing->kinds + listing->kind_count;
    bool hidden[COLUMNS] = {[SCHEDD] = true, [OWNER] = true, [SUBMITTER] = true};
    for (const struct answer *at = listing->kinds; at < end; at++) {
        hidden[SCHEDD] &= is_blank(at->schedd) || pool->schedd_count < 2 || listing->schedd != NULL;
        hidden[OWNER] &= is_blank(at->owner) || same_text(at->owner, listing->name) ||
                         listing->subject == SUBJECT_DAG;
        hidden[SUBMITTER] &= is_blank(at->accounting_group);
    }
    const char *headings[COLUMNS + 1] = {0};
    for (size_t i = 0, shown = 0; i < COLUMNS; i++) {
        if (!hidden[i])
            headings[shown++] = all[i];
    }
    struct table table = {
        .arena = arena, .headings = headings, .width = isatty(STDOUT_FILENO) ? TERMINAL_WIDTH : 0};
    for (const struct answer *at = listing->kinds; at < end; at++) {
        const char *const cells[COLUMNS] = {arena_printf(arena, "%" PRId64, at->count),
                                            at->job,
                                            at->schedd,
                                            at->owner,
                                            at->accounting_group,
                                            at->verdict == VERDICT_NONE ? NULL
                                                                        : size_text(at, arena),
                                            verdict_words[at->verdict],
                                            start_cell(at, pool->cycle.time, arena),
                                            cause_cell(at, arena)};
        for (size_t i = 0; i < COLUMNS; i++) {
            if (!hidden[i])
                table_text(&table, is_blank(cells[i]) ? "-" : cells[i]);
        }
    }
    printf("\n");
    table_print(&table, stdout);
}

static void print_legend(const struct listing *listing, const struct settings *settings)
{
    bool planned = false;
    bool guessed = false;
    for (size_t i = 0; i < listing->kind_count; i++) {
        planned = planned || plan_is_sooner(&listing->kinds[i]);
        guessed = guessed || start_is_guessed(&listing->kinds[i]);
    }
    if (listing->kind_count > 0)
        printf("\nThe start and the cause are those of the first job of each line.\n");
    if (planned)
        printf("If begun: it takes a clearing that is only planned%s.\n",
               settings->dry_run ? ", and elbowroom is in a dry run" : "");
    if (guessed)
        printf("A guess: " NO_HISTORY ".\n");
}

void print_listing(const struct inquiry *inquiry, const struct listing *listing,
                   const struct pool *pool)
{
    struct arena *arena = inquiry->call->arena;
    const struct headcount jobs = listing->jobs;
    printf("%s\n", printable(arena, title_of(listing, arena)));
    for (size_t i = 0; i < inquiry->schedds.silent.count; i++)
        print_line(arena, "missing",
                   arena_printf(arena, "the jobs of schedd %s, which did not answer",
                                inquiry->schedds.silent.entries[i].key));
    for (size_t i = 0; i < listing->quota_count; i++)
        print_line(arena, "quota", quota_text(listing->quotas[i], arena));
    if (listing->subject == SUBJECT_GROUP && listing->quota_count == 0)
        print_line(arena, "quota", "none is known");
    if (!is_blank(jobs.held_job))
        print_line(
            arena, "held",
            arena_printf(arena, "for the reason of one, run: elbowroom why %s%s%s", jobs.held_job,
                         pool->schedd_count > 1 && !is_blank(jobs.held_at) ? " --schedd " : "",
                         pool->schedd_count > 1 ? jobs.held_at : ""));
    if (listing->kind_count > 0)
        print_kinds(listing, pool, arena);
    print_legend(listing, &inquiry->call->settings);
}
