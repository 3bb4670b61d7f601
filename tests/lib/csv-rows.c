/*
 * csv-rows KIND COLUMN[,COLUMN...]: those columns of a stream's rows of that kind, joined by "|".
 * It shares no code with the programs' reader, and starts far sooner than mlr.
 */
#include <csv.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COLUMN_LIMIT 256

struct sheet {
    const char *kind;
    const char *wanted;
    char *header[COLUMN_LIMIT];
    char *cells[COLUMN_LIMIT];
    size_t width, count;
    bool failed;
};

static void take_cell(void *bytes, size_t length, void *context)
{
    struct sheet *sheet = context;
    if (sheet->count < COLUMN_LIMIT)
        sheet->cells[sheet->count++] = strndup(length > 0 ? bytes : "", length);
}

static const char *cell(struct sheet *sheet, const char *name, size_t length)
{
    for (size_t i = 0; i < sheet->width && i < sheet->count; i++) {
        if (strlen(sheet->header[i]) == length && strncmp(sheet->header[i], name, length) == 0)
            return sheet->cells[i];
    }
    fprintf(stderr, "csv-rows: no column %.*s\n", (int)length, name);
    sheet->failed = true;
    return "";
}

static void print_row(struct sheet *sheet)
{
    for (const char *name = sheet->wanted; *name != '\0';) {
        const size_t length = strcspn(name, ",");
        const bool more = name[length] == ',';
        printf("%s%c", cell(sheet, name, length), more ? '|' : '\n');
        name += length + more;
    }
}

static void take_row(int terminator, void *context)
{
    struct sheet *sheet = context;
    (void)terminator;
    if (sheet->width == 0) {
        memcpy(sheet->header, sheet->cells, sizeof sheet->header);
        sheet->width = sheet->count;
        sheet->count = 0;
        return;
    }
    if (sheet->count != sheet->width) {
        fprintf(stderr, "csv-rows: a row has %zu cells, not %zu\n", sheet->count, sheet->width);
        sheet->failed = true;
    } else if (strcmp(cell(sheet, "kind", strlen("kind")), sheet->kind) == 0) {
        print_row(sheet);
    }
    while (sheet->count > 0)
        free(sheet->cells[--sheet->count]);
}

int main(int argc, char *argv[])
{
    static struct sheet sheet;
    struct csv_parser parser;
    char bytes[BUFSIZ];
    if (argc != 3) {
        fputs("usage: csv-rows KIND COLUMN[,COLUMN...]\n", stderr);
        return 2;
    }
    sheet.kind = argv[1];
    sheet.wanted = argv[2];
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    bool valid = true;
    for (size_t got = 0; valid && (got = fread(bytes, 1, sizeof bytes, stdin)) > 0;)
        valid = csv_parse(&parser, bytes, got, take_cell, take_row, &sheet) == got;
    valid = valid && csv_fini(&parser, take_cell, take_row, &sheet) == 0;
    csv_free(&parser);
    if (!valid)
        fputs("csv-rows: not CSV\n", stderr);
    return !valid || sheet.failed || fflush(stdout) != 0;
}
