/* What stands at each cycle of a day. reader.c reads the rows. */
#include "ledger/day.h"

#include "base/text.h"
#include "base/units.h"
#include "ledger/releases.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

struct item *ledger_day_item(const struct ledger_day *day, int64_t number)
{
    const size_t found = index_find_bytes(&day->numbers, &number, sizeof number);
    return found < day->item_count ? day->items[found] : NULL;
}

static struct item *new_item(struct ledger_day *day, int64_t number)
{
    struct item *item = arena_alloc(&day->arena, 1, sizeof *item);
    struct item **slot = ARENA_PUSH(&day->arena, day->items, day->item_count);
    if (item == NULL || slot == NULL ||
        index_add_bytes(&day->numbers, &number, sizeof number) == NOT_FOUND)
        return NULL;
    day->highest = MAX(day->highest, number);
    return *slot = item;
}

static void mark_standing(struct ledger_day *day, struct item *item)
{
    item->standing = true;
    if (item->listed)
        return;
    if (day->standing_count == day->standing_capacity &&
        ARENA_PUSH(&day->arena, day->standing, day->standing_capacity) == NULL)
        return;
    day->standing[day->standing_count++] = item;
    item->listed = true;
}

static int64_t take_number(const char **at)
{
    int64_t number = 0;
    for (; isdigit((unsigned char)**at); (*at)++)
        number = MIN(number * 10 + (**at - '0'), QUANTITY_MAX);
    return number;
}

static int64_t number_after(char sign, const char **at, int64_t otherwise)
{
    if (**at != sign)
        return otherwise;
    (*at)++;
    return take_number(at);
}

/* Each word is NUMBER=LEVEL[@QUEUED][/FREE][>DUE][*], or NUMBER=x for one that is gone. */
static void apply_changes(struct ledger_day *day, const char *at)
{
    for (; *at != '\0'; at += strcspn(at, " "), at += *at == ' ') {
        struct item *item = ledger_day_item(day, take_number(&at));
        if (item == NULL || *at != '=')
            continue;
        if (*++at == 'x') {
            item->standing = false;
            continue;
        }
        struct entry *entry = &item->entry;
        entry->level = take_number(&at);
        entry->queued = number_after('@', &at, entry->queued);
        entry->progress.free = number_after('/', &at, entry->level);
        entry->due = number_after('>', &at, entry->due);
        entry->outdated = *at == '*';
        mark_standing(day, item);
    }
}

static void drop_gone(struct ledger_day *day)
{
    size_t kept = 0;
    for (size_t i = 0; i < day->standing_count; i++) {
        struct item *item = day->standing[i];
        note_release(item, day->cycle.time);
        item->listed = item->standing;
        if (item->standing)
            day->standing[kept++] = item;
    }
    day->standing_count = kept;
}

int ledger_day_apply(struct ledger_day *day, const char *changes, struct error *error)
{
    for (size_t i = 0; i < day->row_count; i++) {
        const struct entry *row = &day->rows[i];
        if (row->number == 0)
            continue;
        struct item *item = ledger_day_item(day, row->number);
        if (item == NULL && (item = new_item(day, row->number)) == NULL)
            return fail_memory(error);
        if (item->entry.kind != row->kind)
            item->note = 0;
        item->entry = *row;
        item->written = true;
        mark_standing(day, item);
    }
    apply_changes(day, or_blank(changes));
    drop_gone(day);
    return arena_check(&day->arena, error);
}

void ledger_day_free(struct ledger_day *day)
{
    arena_free(&day->arena);
    arena_free(&day->scratch);
    *day = (struct ledger_day){0};
}
