/*
 * classad-eval ADS [TARGET_ADS] <EXPRESSIONS
 * Prints the value of each line of standard input, in each ad, against each target.
 */
#include "classad/eval.h"
#include "classad/reader.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

struct ads {
    struct classad_store *store;
    const struct classad **items;
    size_t count;
};

static int keep(const struct classad *ad, void *context, struct error *error)
{
    struct ads *ads = context;
    const struct classad **slot = ARENA_PUSH(ads->store->arena, ads->items, ads->count);
    if (slot != NULL)
        *slot = classad_keep(ads->store, ad, NULL, NULL);
    return arena_check(ads->store->arena, error);
}

static int load(struct ads *ads, const char *path, struct error *error)
{
    struct classad_reading reading = {.each = keep, .context = ads};
    return classad_read_path(&reading, path, error);
}

static void print_values(const char *text, const struct ads *mine, const struct ads *targets)
{
    struct classad_evaluator evaluator = {.now = time(NULL)};
    struct arena arena = {0};
    const struct classad_expr *expr = NULL;
    struct error error;
    if (classad_parse(&arena, text, &expr, &error) < 0)
        printf("malformed (%s)\n", error.message);
    for (size_t i = 0; expr != NULL && i < mine->count; i++) {
        for (size_t j = 0; j == 0 || j < targets->count; j++) {
            const struct classad *target = j < targets->count ? targets->items[j] : NULL;
            puts(
                classad_value_text(&arena, classad_eval(&evaluator, expr, mine->items[i], target)));
            classad_evaluator_reset(&evaluator);
        }
    }
    classad_evaluator_free(&evaluator);
    arena_free(&arena);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        errx(2, "usage: classad-eval ADS [TARGET_ADS] <EXPRESSIONS");
    struct arena arena = {0};
    struct classad_store store = {.arena = &arena};
    struct ads mine = {.store = &store}, targets = {.store = &store};
    struct error error;
    struct lines lines;
    lines_attach(&lines, 0, "standard input");
    int status = load(&mine, argv[1], &error);
    if (status == 0 && argc > 2)
        status = load(&targets, argv[2], &error);
    while (status >= 0 && (status = lines_next(&lines, &error)) > 0)
        print_values(lines.line, &mine, &targets);
    lines_close(&lines);
    arena_free(&arena);
    if (status < 0)
        errx(1, "%s", error.message);
    return fclose(stdout) != 0;
}
