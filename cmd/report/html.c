/* The report as one HTML file that needs nothing else and runs no script. */
#include "formats.h"
#include "page.h"

#include "base/text.h"

#include <string.h>

/* A table with more columns becomes a list of cards on a narrow screen. */
#define NARROW_COLUMNS 4

/* A longer word may break anyway, or it would not fit a narrow screen. */
#define UNBROKEN_LENGTH 24

/* Keeps a day of any pool to a file of a few MB. */
#define FOLD_LIMIT ((size_t)2000)
_Static_assert(FOLD_LIMIT <= CLEARING_LIMIT, "only clearings that were kept can be listed");

/* The classes that set --c are the words of uses, verdicts and results. */
static const char *const style[] = {
    "body{font:15px/1.45 system-ui,sans-serif;color:#1d2329;background:#fff;max-width:70rem;",
    "margin:0 auto;padding:1rem;overflow-wrap:break-word}",
    "h1{font-size:1.45rem;line-height:1.25;margin:.3rem 0}",
    "h2{font-size:1.1rem;margin:1.7rem 0 .5rem;border-bottom:1px solid #ccd2d8}",
    "p{margin:.45rem 0}.sub,.more{color:#56606a}.more{font-size:.87rem;margin-left:.8rem}",
    "summary{color:#2b6cb0;cursor:pointer;font-size:.9rem}.word{white-space:nowrap}",
    ".concern{border-left:4px solid #c62828;background:#fdf3f2;padding:.25rem .6rem;",
    "margin:.25rem 0}",
    "table{border-collapse:collapse;margin:.7rem 0;font-size:.9rem;",
    "font-variant-numeric:tabular-nums}",
    "th,td{text-align:left;vertical-align:top;padding:.2rem .5rem;",
    "border-bottom:1px solid #e6e9ec}",
    "th{vertical-align:bottom}.n{text-align:right}td.n{white-space:nowrap}",
    ".rows{overflow-x:auto}.cards{font-size:.85rem}th{white-space:nowrap}",
    "figure{margin:.9rem 0;break-inside:avoid}figcaption{font-weight:600;font-size:.9rem}",
    ".plot{margin:.6rem 1.1rem 1.6rem 3.3rem}.plot>svg{display:block;overflow:visible}",
    "text{font-size:12px;fill:#56606a}line{stroke:#1d2329;stroke-opacity:.15}",
    "path,rect{fill:var(--c)}.gap{--c:repeating-linear-gradient(135deg,#fff 0 3px,#999 3px 4px)}",
    "rect.gap{fill:url(#hatch)}pattern path{stroke:#999}",
    "path.limit{fill:none;stroke:#1d2329;stroke-dasharray:5 4;vector-effect:non-scaling-stroke}",
    ".legend{font-size:.85rem;display:flex;flex-wrap:wrap;gap:0 1rem}",
    "i{display:inline-block;width:.8em;height:.8em;margin-right:.35em;background:var(--c)}",
    "i.limit{height:.3em;width:1.3em;border-top:1px dashed}i.gap{outline:1px solid #999}",
    ".wide,.taken,.fits{--c:#2b6cb0}.small,.under-way{--c:#a9c9ea}.backfill{--c:#7fd0d6}",
    ".clearing,.blocked,.timed-out{--c:#e8890c}.stranded,.unknown,.others{--c:#8e5bb5}",
    ".unwanted,.unneeded,.waiting-turn{--c:#b4bbc2}.unmatched,.ended{--c:#5fae8f}",
    ".nowhere,.unused{--c:#c62828}.failed{--c:#1d2329}.lost,.limited{--c:#d9c98a}",
    ".booked{--c:#8a6d3b}.drained{--c:#e79bc0}.closed{--c:#c62828}.claimed{--c:#56606a}",
    ".unseen{--c:#dde1e5}",
    "@media(max-width:46rem){.minor{display:none}th,td{padding:.2rem .3rem}",
    "th{white-space:normal}table{font-size:.85rem}",
    ".cards,.cards tbody,.cards tr{display:block}.cards thead,.cards td:empty{display:none}",
    ".cards tr{border-bottom:1px solid #e6e9ec;padding:.35rem 0}",
    ".cards td{display:inline-block;border:0;padding:0 .8rem 0 0;text-align:left}",
    ".cards td:first-child{display:block;font-weight:600}",
    ".cards td+td:before{content:attr(data-label) ' ';color:#56606a}}",
};

void html_text(FILE *file, const char *text)
{
    for (const char *at = or_blank(text); *at != '\0'; at++) {
        if (*at == '<')
            fputs("&lt;", file);
        else if (*at == '>')
            fputs("&gt;", file);
        else if (*at == '&')
            fputs("&amp;", file);
        else if (*at == '"')
            fputs("&quot;", file);
        else
            fputc(*at, file);
    }
}

static void write_between(FILE *file, const char *before, const char *text, const char *after)
{
    fputs(before, file);
    html_text(file, text);
    fputs(after, file);
}

/* A browser would break the line at a dash in a date, a name or a command's flag. */
static void write_prose(FILE *file, const char *text, struct arena *arena)
{
    while (*text != '\0') {
        const size_t length = *text == ' ' ? 1 : strcspn(text, " ");
        const char *word = arena_strndup(arena, text, length);
        if (length <= UNBROKEN_LENGTH && strchr(word, '-') != NULL)
            write_between(file, "<span class=\"word\">", word, "</span>");
        else
            html_text(file, word);
        text += length;
    }
}

static const char *alignment(const struct table *table, size_t column)
{
    return table->headings[column][0] == '>' ? " class=\"n\"" : "";
}

static void write_table(const struct table *table, FILE *file)
{
    const size_t columns = table_columns(table);
    const bool cards = columns > NARROW_COLUMNS;
    fprintf(file, "<div class=\"rows\"><table%s><thead><tr>", cards ? " class=\"cards\"" : "");
    for (size_t column = 0; column < columns; column++)
        fprintf(file, "<th%s>%s</th>", alignment(table, column), table_heading(table, column));
    fputs("</tr></thead><tbody>\n", file);
    for (size_t row = 0; row < table->cell_count; row += columns) {
        fputs("<tr>", file);
        for (size_t column = 0; column < columns; column++) {
            fprintf(file, "<td%s data-label=\"%s\"", alignment(table, column),
                    table_heading(table, column));
            write_between(file, ">", table->cells[row + column], "</td>");
        }
        fputs("</tr>\n", file);
    }
    fputs("</tbody></table></div>\n", file);
}

static void write_block(const struct block *block, const struct report *report, FILE *file)
{
    switch (block->type) {
    case BLOCK_HEADING:
        write_between(file, "<h2>", block->text, "</h2>\n");
        break;
    case BLOCK_PARAGRAPH:
        write_between(file, "<p>", block->text, "</p>\n");
        break;
    case BLOCK_CONCERN:
        write_between(file, "<p class=\"concern\"><b>", block->label, ":</b> ");
        write_prose(file, block->text, report->arena);
        fputs("</p>\n", file);
        break;
    case BLOCK_MORE:
        write_between(file, "<p class=\"more\">&#8230; ", block->text, "</p>\n");
        break;
    case BLOCK_FOLD:
        write_between(file, "<details><summary>", block->text, "</summary>\n");
        break;
    case BLOCK_FOLD_END:
        fputs("</details>\n", file);
        break;
    case BLOCK_COMMAND:
        write_between(file, "<p><code>", block->text, "</code></p>\n");
        break;
    case BLOCK_TABLE:
        write_table(&block->table, file);
        break;
    case BLOCK_CHART:
        chart_write(report, block->chart, file);
        break;
    }
}

int html_write(const struct report *report, FILE *file, struct error *error)
{
    struct page page = {
        .report = report, .concern_limit = 3, .row_limit = 10, .fold_limit = FOLD_LIMIT};
    if (page_build(&page, error) < 0)
        return -1;
    fputs("<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"/>\n"
          "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\"/>\n",
          file);
    write_between(file, "<title>", page.title, "</title>\n<style>\n");
    for (size_t i = 0; i < COUNT_OF(style); i++)
        fprintf(file, "%s\n", style[i]);
    fputs("</style></head><body>\n"
          "<svg width=\"0\" height=\"0\" style=\"position:absolute\" aria-hidden=\"true\">"
          "<pattern id=\"hatch\" width=\"6\" height=\"6\" patternUnits=\"userSpaceOnUse\">"
          "<rect width=\"6\" height=\"6\" style=\"fill:#fff\"/><path d=\"M0 6L6 0\"/></pattern>"
          "</svg>\n",
          file);
    fputs("<h1>", file);
    write_prose(file, page.title, report->arena);
    fputs("</h1>\n", file);
    write_between(file, "<p class=\"sub\">", page.subtitle, "</p>\n");
    for (size_t i = 0; i < page.block_count; i++)
        write_block(&page.blocks[i], report, file);
    fputs("</body></html>\n", file);
    return arena_check(report->arena, error);
}
