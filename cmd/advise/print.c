#include "print.h"

#include "config/home.h"
#include "stream/table.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define WIDTH 80
#define INDENT "  "

static const struct {
    const char *word, *for_people;
} levels[LEVEL_COUNT] = {
    [LEVEL_ERROR] = {"error", "ERROR"},
    [LEVEL_WARNING] = {"warning", "WARNING"},
    [LEVEL_NOT_CHECKED] = {"not-checked", "not checked"},
    [LEVEL_INFO] = {"info", "info"},
    [LEVEL_READY] = {"ready", "ready"},
    [LEVEL_NOT_READY] = {"not-ready", "not ready"},
};

size_t advice_count(const struct advice *advice, enum level level)
{
    size_t count = 0;
    for (size_t i = 0; i < advice->count; i++)
        count += advice->remarks[i].level == level;
    return count;
}

static const char *places(struct arena *arena, const struct remark *remark)
{
    struct text text = {.arena = arena};
    for (size_t i = 0; i < remark->place_count; i++)
        text_printf(&text, "%s%s", i > 0 ? ", " : "", remark->places[i]);
    if (remark->more > 0)
        text_printf(&text, " and %zu more", remark->more);
    return text_string(&text);
}

/* Where it is in an installed tree, or else in a checkout. */
static const char *snippet_path(struct arena *arena, const char *snippet)
{
    static const char *const folders[] = {"share/elbowroom/condor", "etc/condor"};
    char path[PATH_MAX];
    for (size_t i = 0; snippet != NULL && i < COUNT_OF(folders); i++) {
        if (realpath(
                arena_printf(arena, "%s/../../%s/%s", program_folder(arena), folders[i], snippet),
                path) != NULL)
            return arena_strdup(arena, path);
    }
    return snippet;
}

static void print_paragraph(struct arena *arena, const char *text, FILE *file)
{
    fputs(INDENT, file);
    print_wrapped(file, printable(arena, text), strlen(INDENT), WIDTH);
}

static void print_remark(struct arena *arena, const struct remark *remark, FILE *file)
{
    fprintf(file, "%s: %s\n", levels[remark->level].for_people, remark->check);
    if (remark->place_count > 0)
        print_paragraph(arena, arena_printf(arena, "Where: %s", places(arena, remark)), file);
    print_paragraph(arena, remark->text, file);
    if (remark->fix != NULL)
        fprintf(file, INDENT "Paste into %s%s:\n",
                same_text(remark->paste_on, OUR_SETTINGS) ? "" : "the configuration of ",
                remark->paste_on);
    /* Never wrapped, since they are to be pasted. */
    for (const char *line = or_blank(remark->fix); *line != '\0'; line += *line == '\n') {
        const size_t length = strcspn(line, "\n");
        fprintf(file, INDENT "    %s\n", printable(arena, arena_strndup(arena, line, length)));
        line += length;
    }
    if (remark->snippet != NULL)
        fprintf(file, INDENT "See %s\n", printable(arena, snippet_path(arena, remark->snippet)));
    putc('\n', file);
}

void advice_print(const struct advice *advice, FILE *file)
{
    for (size_t i = 0; i < advice->count; i++)
        print_remark(advice->arena, &advice->remarks[i], file);
    const size_t errors = advice_count(advice, LEVEL_ERROR);
    const size_t warnings = advice_count(advice, LEVEL_WARNING);
    const size_t unchecked = advice_count(advice, LEVEL_NOT_CHECKED);
    if (errors + warnings == 0)
        fputs("No finding", file);
    else
        fprintf(file, "%zu error%s, %zu warning%s", errors, plural((long long)errors), warnings,
                plural((long long)warnings));
    if (unchecked > 0)
        fprintf(file, "; %zu not checked", unchecked);
    fputs(errors + warnings == 0
              ? ".\n"
              : ".\nPaste into the file that HTCondor reads last, such as config.d/99-local.conf.\n"
                "Then run condor_reconfig, and advise again.\n",
          file);
}

void advice_print_csv(const struct advice *advice, FILE *file)
{
    static const char *const headings[] = {"level", "check",    "where", "text",
                                           "fix",   "paste_on", "see",   NULL};
    struct table table = {.arena = advice->arena, .headings = headings};
    for (size_t i = 0; i < advice->count; i++) {
        const struct remark *remark = &advice->remarks[i];
        table_text(&table, levels[remark->level].word);
        table_text(&table, remark->check);
        table_text(&table, places(advice->arena, remark));
        table_text(&table, remark->text);
        table_text(&table, remark->fix);
        table_text(&table, remark->paste_on);
        table_text(&table, snippet_path(advice->arena, remark->snippet));
    }
    table_print_csv(&table, file);
}
