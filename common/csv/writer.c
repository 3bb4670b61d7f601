#include "csv/writer.h"

#include "csv/formula.h"

#include <csv.h>
#include <string.h>

/* Readers drop the space around a cell that is not quoted. */
static bool is_dropped(char c)
{
    return c == ' ' || c == '\t';
}

/* libcsv would quote every cell, which awk and grep cannot use. The cell is not empty. */
static void write_cell(FILE *file, const char *cell)
{
    const size_t plain = strcspn(cell, ",\"\r\n");
    if (cell[plain] != '\0' || is_dropped(cell[0]) || is_dropped(cell[plain - 1]))
        csv_fwrite(file, cell, strlen(cell));
    else
        fwrite_unlocked(cell, 1, plain, file);
}

void csv_write_row(FILE *file, const char *const cells[], size_t count, struct arena *arena)
{
    for (size_t i = 0; i < count; i++) {
        if (cells[i] != NULL && cells[i][0] != '\0')
            write_cell(file, formula_guard(cells[i], arena));
        putc_unlocked(i + 1 < count ? ',' : '\n', file);
    }
}
