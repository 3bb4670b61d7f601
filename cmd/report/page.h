/* The report for people, as a list of blocks. text.c and html.c only lay them out. */
#ifndef ELBOWROOM_REPORT_PAGE_H
#define ELBOWROOM_REPORT_PAGE_H

#include "report/report.h"
#include "stream/table.h"

enum chart { CHART_CORES, CHART_IDLE, CHART_WAITING, CHART_TIMELINE };

enum block_type {
    BLOCK_HEADING,
    BLOCK_PARAGRAPH,
    BLOCK_CONCERN,
    BLOCK_MORE, /* what a list leaves out, and the CSV table that has it */
    BLOCK_FOLD, /* up to BLOCK_FOLD_END, the rest of a list, which the reader may open */
    BLOCK_FOLD_END,
    BLOCK_COMMAND,
    BLOCK_TABLE,
    BLOCK_CHART
};

struct block {
    enum block_type type;
    const char *text;  /* never markup */
    const char *label; /* a concern's topic */
    struct table table;
    size_t name_columns; /* how many of the table's first columns hold names of any length */
    enum chart chart;
};

/* Set the first four. A list is cut to its limit only when it is over twice as long. */
struct page {
    const struct report *report;
    size_t concern_limit; /* for each topic */
    size_t row_limit;
    size_t fold_limit; /* how long a list may be with its folded part; 0 for no folds */

    const char *title, *subtitle;
    struct block *blocks;
    size_t block_count;
    bool cut; /* some list was */
};

int page_build(struct page *page, struct error *error);

struct page_list {
    void (*add_part)(struct page *page, const void *items, size_t first, size_t end);
    const void *items;
    size_t count;
    size_t limit;
    const char *table; /* the CSV table that has it whole */
};

/* Each makes its text readable. Running out of memory sticks to the report's arena. */
void page_add(struct page *page, struct block block);
void page_add_heading(struct page *page, const char *text);
void page_add_paragraph(struct page *page, const char *text);
void page_add_chart(struct page *page, enum chart chart);
void page_add_table(struct page *page, const struct table *table, size_t name_columns);
void page_add_list(struct page *page, const struct page_list *list);

/* Returns how many items of a list are shown before it is folded or cut. */
size_t list_shown(size_t count, size_t limit);

size_t table_columns(const struct table *table);

/* Returns a column's heading without its mark of alignment. */
const char *table_heading(const struct table *table, size_t column);

/* The report's waits and idle cores beside those of its `earlier`. */
struct table comparison_table(const struct report *report);

/* For html.c. */
void chart_write(const struct report *report, enum chart chart, FILE *file);
void html_text(FILE *file, const char *text); /* which is printable */

#endif
