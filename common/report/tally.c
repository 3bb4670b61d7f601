#include "report/report.h"

#include "base/text.h"

#include <string.h>
#include <sys/param.h>

/* A waiting job has its request, and a started one its slot, which a startd rounds up to this. */
#define MEMORY_STEP_MB 128

/* A longer name is cut. */
#define GROUP_NAME_SIZE 256

static const char *keep(const char *text, struct arena *arena)
{
    return is_blank(text) ? "" : arena_strdup(arena, text);
}

void keep_text(struct entry *row, struct arena *arena)
{
    const char **texts[] = {&row->machine,          &row->owner,  &row->demand, &row->schedd,
                            &row->reason,           &row->detail, &row->host,   &row->code,
                            &row->accounting_group, &row->booking};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = keep(*texts[i], arena);
}

size_t tally_find(struct tallies *tallies, const struct entry *row, struct arena *arena)
{
    const bool by_name =
        row->kind == ENTRY_ACTION || row->kind == ENTRY_SILENT || row->kind == ENTRY_BOOKING;
    const struct shape shape = by_name ? (struct shape){0} : row->shape;
    const char *name = row->kind == ENTRY_ACTION    ? row->machine
                       : row->kind == ENTRY_BOOKING ? row->code
                                                    : row->schedd;
    name = or_blank(by_name ? name : row->owner);
    const char *group = or_blank(by_name ? row->booking : row->accounting_group);
    const int64_t key[] = {(int64_t)hash_bytes(name, strlen(name)),
                           (int64_t)hash_bytes(group, strlen(group)),
                           shape.cpus,
                           howmany(shape.memory_mb, MEMORY_STEP_MB),
                           shape.gpus,
                           shape_custom_key(shape),
                           row->verdict,
                           row->verb,
                           row->outcome};
    tallies->keys.arena = arena;
    const size_t number = index_add_bytes(&tallies->keys, key, sizeof key);
    if (number > tallies->count)
        return NOT_FOUND;
    if (number < tallies->count) {
        struct shape *shown = &tallies->items[number].row.shape;
        shown->memory_mb = MIN(shown->memory_mb, row->shape.memory_mb);
        return number;
    }
    struct tally *tally = ARENA_PUSH(arena, tallies->items, tallies->count);
    if (tally == NULL)
        return NOT_FOUND;
    tally->row = *row;
    keep_text(&tally->row, arena);
    return number;
}

/* An AccountingGroup ends in a dot and the user, who is usually the owner and may have dots too. */
static size_t group_length(const struct entry *row)
{
    const char *name = or_blank(row->accounting_group);
    for (const char *dot = name + strcspn(name, ".@"); *dot == '.'; dot = strchr(dot + 1, '.')) {
        /* The dots after an @ are the user's, as in cms.ann@cern.ch. */
        if (same_text(dot + 1, row->owner) || dot[1 + strcspn(dot + 1, ".@")] != '.')
            return (size_t)(dot - name);
    }
    return strlen(name);
}

size_t tally_find_group(struct report *report, const struct entry *row)
{
    char name[GROUP_NAME_SIZE];
    strlcpy(name, or_blank(row->accounting_group), MIN(sizeof name, group_length(row) + 1));
    return tally_find(&report->groups, &(struct entry){.accounting_group = name}, report->arena);
}

double tally_room_seconds(const struct tally *tally)
{
    return tally->job_seconds[VERDICT_BLOCKED] + tally->job_seconds[VERDICT_WAITING_TURN];
}

void tally_note(struct tally *tally, int64_t time)
{
    tally->first = tally->count++ == 0 ? time : MIN(tally->first, time);
    tally->last = MAX(tally->last, time);
}

int64_t tally_mean_wait(const struct tally *tally)
{
    return tally->waits > 0 ? tally->wait_sum / tally->waits : -1;
}
