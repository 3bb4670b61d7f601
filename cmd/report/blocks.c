/* Adding blocks to a page, and cutting long lists. */
#include "page.h"

#include "base/text.h"
#include "report/words.h"

#include <sys/param.h>

size_t table_columns(const struct table *table)
{
    size_t count = 0;
    while (table->headings[count] != NULL)
        count++;
    return count;
}

const char *table_heading(const struct table *table, size_t column)
{
    return table->headings[column] + (table->headings[column][0] == '>');
}

void page_add(struct page *page, struct block block)
{
    block.text = readable(page->report->arena, block.text);
    struct block *slot = ARENA_PUSH(page->report->arena, page->blocks, page->block_count);
    if (slot != NULL)
        *slot = block;
}

void page_add_heading(struct page *page, const char *text)
{
    page_add(page, (struct block){.type = BLOCK_HEADING, .text = text});
}

void page_add_paragraph(struct page *page, const char *text)
{
    page_add(page, (struct block){.type = BLOCK_PARAGRAPH, .text = text});
}

void page_add_chart(struct page *page, enum chart chart)
{
    page_add(page, (struct block){.type = BLOCK_CHART, .chart = chart});
}

void page_add_table(struct page *page, const struct table *table, size_t name_columns)
{
    for (size_t i = 0, column = 0; i < table->cell_count; i++) {
        table->cells[i] = column < name_columns
                              ? abridged(table->arena, table->cells[i], SHOWN_NAME_BYTES)
                              : readable(table->arena, table->cells[i]);
        column = table->headings[column + 1] != NULL ? column + 1 : 0;
    }
    if (table->cell_count > 0)
        page_add(page, (struct block){
                           .type = BLOCK_TABLE, .table = *table, .name_columns = name_columns});
}

static void add_more(struct page *page, size_t left_out, const char *table)
{
    const struct report *report = page->report;
    if (left_out == 0)
        return;
    page->cut = true;
    page_add(page, (struct block){
                       .type = BLOCK_MORE,
                       .text = arena_printf(report->arena, "and %s more in the CSV table \"%s\"",
                                            count_text(report, (int64_t)left_out), table)});
}

size_t list_shown(size_t count, size_t limit)
{
    return count > 2 * limit ? limit : count;
}

void page_add_list(struct page *page, const struct page_list *list)
{
    const struct report *report = page->report;
    const size_t shown = list_shown(list->count, list->limit);
    const size_t end = MAX(shown, MIN(list->count, page->fold_limit));
    list->add_part(page, list->items, 0, shown);
    if (end > shown) {
        page_add(page,
                 (struct block){.type = BLOCK_FOLD,
                                .text = arena_printf(report->arena, "%s more",
                                                     count_text(report, (int64_t)(end - shown)))});
        list->add_part(page, list->items, shown, end);
        page_add(page, (struct block){.type = BLOCK_FOLD_END});
    }
    add_more(page, list->count - end, list->table);
}
