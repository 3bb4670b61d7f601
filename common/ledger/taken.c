#include "ledger/taken.h"

#include "base/lines.h"
#include "base/units.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIBBSD_NETBSD_VIS 1
#include <vis.h>

static const char *name_of_file(const char *file, struct arena *arena)
{
    char *name = arena_alloc(arena, strlen(file) + 1, 1);
    return name == NULL || strunvisx(name, file, VIS_HTTPSTYLE) < 0 ? "" : name;
}

static const char *top_folder(const char *ledger, struct arena *arena)
{
    return arena_printf(arena, "%s/" TAKEN_FOLDER, ledger);
}

static const char *taken_path(const char *ledger, const struct taken_node *node,
                              struct arena *arena)
{
    return arena_printf(arena, "%s/%s", ledger, taken_file(node, arena));
}

static const char *folder_of(const char *ledger, const struct taken_node *node, struct arena *arena)
{
    struct taken_node all = *node;
    all.node = NULL;
    return taken_path(ledger, &all, arena);
}

/* Sets `names` to those in the folder, in order, with slashes between. */
static int list_folder(const char *path, const char **names, struct arena *arena,
                       struct error *error)
{
    struct dirent **entries = NULL;
    struct text text = {.arena = arena};
    const int count = scandir(path, &entries, NULL, alphasort);
    if (count < 0 && errno != ENOENT && errno != ENOTDIR)
        return fail_errno(error, "cannot read %s", path);
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.')
            text_printf(&text, "%s/", entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    *names = text_string(&text);
    return 0;
}

static int read_facts(struct lines *lines, struct taken_node *node, struct index *strings,
                      struct error *error)
{
    int got = 0;
    while ((got = lines_next(lines, error)) > 0) {
        char *value = lines->line;
        const char *word = strsep(&value, " ");
        for (const struct field *at = taken_facts; value != NULL && at->column != NULL; at++) {
            if (same_text(word, at->column) && field_parse(at, node, value, strings, error) < 0)
                return fail_in(error, "%s:%ld", lines->name, lines->number);
        }
    }
    return got;
}

static int read_file(const char *path, struct taken_node *node, struct arena *arena,
                     struct error *error)
{
    struct lines lines;
    int result = lines_open(&lines, path, error);
    if (result == 0)
        result = read_facts(&lines, node, &(struct index){.arena = arena}, error);
    lines_close(&lines);
    return result;
}

static int read_folder(const char *path, struct taken_node like, struct pool *pool,
                       struct arena *arena, struct error *error)
{
    const char *files = NULL;
    if (list_folder(path, &files, arena, error) < 0)
        return -1;
    for (const char *file; (file = list_next(arena, &files, "/")) != NULL;) {
        struct taken_node *node = ARENA_PUSH(arena, pool->taken, pool->taken_count);
        if (node == NULL)
            return fail_memory(error);
        *node = like;
        node->node = name_of_file(file, arena);
        if (read_file(arena_printf(arena, "%s/%s", path, file), node, arena, error) < 0)
            return -1;
    }
    return 0;
}

int taken_read(const char *ledger, struct pool *pool, struct arena *arena, struct error *error)
{
    const char *top = top_folder(ledger, arena);
    const char *folders = NULL;
    if (list_folder(top, &folders, arena, error) < 0)
        return -1;
    for (const char *folder; (folder = list_next(arena, &folders, "/")) != NULL;) {
        const size_t length = strcspn(folder, "@");
        const struct taken_node like = {
            .booking = name_of_file(arena_strndup(arena, folder, length), arena),
            .occasion =
                folder[length] == '\0' ? 0 : strtonum(folder + length + 1, 0, QUANTITY_MAX, NULL)};
        if (read_folder(arena_printf(arena, "%s/%s", top, folder), like, pool, arena, error) < 0)
            return -1;
    }
    return 0;
}

/* A cycle that root runs by hand must not lock cron's account out. */
static int hand_over(const char *path, const char *ledger, struct error *error)
{
    struct stat folder;
    if (geteuid() == 0 &&
        (stat(ledger, &folder) < 0 || lchown(path, folder.st_uid, folder.st_gid) < 0))
        return fail_errno(error, "cannot give %s the owner of %s", path, ledger);
    return 0;
}

static int add_facts(const char *ledger, const struct taken_node *node, int flags,
                     struct arena *arena, struct error *error)
{
    const char *folders[] = {ledger, top_folder(ledger, arena), folder_of(ledger, node, arena)};
    const char *path = taken_path(ledger, node, arena);
    struct text text = {.arena = arena};
    for (const struct field *at = taken_facts; at->column != NULL; at++) {
        char cell[CELL_SIZE];
        const char *value = field_format(at, node, cell);
        if (!is_blank(value))
            text_printf(&text, "%s %s\n", at->column, printable(arena, value));
    }
    for (size_t i = 0; (flags & O_CREAT) != 0 && i < COUNT_OF(folders); i++) {
        if (mkdir(folders[i], 0777) == 0 && hand_over(folders[i], ledger, error) < 0)
            return -1;
    }
    if (arena_check(arena, error) < 0)
        return -1;
    const int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW | flags, 0666);
    if (file < 0 && errno == ((flags & O_CREAT) != 0 ? EEXIST : ENOENT))
        return 0;
    const bool written = file >= 0 &&
                         write(file, text.bytes, text.length) == (ssize_t)text.length &&
                         fsync(file) == 0;
    if ((file >= 0 && close(file) < 0) || !written)
        return fail_errno(error, "cannot write %s", path);
    return hand_over(path, ledger, error);
}

int taken_open(const char *ledger, struct taken_node *node, bool afresh, struct arena *arena,
               struct error *error)
{
    if (add_facts(ledger, node, O_CREAT | (afresh ? O_TRUNC : O_EXCL), arena, error) < 0)
        return -1;
    return read_file(taken_path(ledger, node, arena), node, arena, error);
}

int taken_add(const char *ledger, const struct taken_node *news, struct arena *arena,
              struct error *error)
{
    struct taken_node added = *news;
    added.since = added.startds = 0;
    return add_facts(ledger, &added, 0, arena, error);
}

static int remove_path(const char *path, struct arena *arena, struct error *error)
{
    if (arena_check(arena, error) < 0)
        return -1;
    return remove(path) < 0 && errno != ENOENT ? fail_errno(error, "cannot remove %s", path) : 0;
}

int taken_forget(const char *ledger, const struct taken_node *node, struct arena *arena,
                 struct error *error)
{
    const char *folder = folder_of(ledger, node, arena);
    const char *files = NULL;
    if (!is_blank(node->node))
        return remove_path(taken_path(ledger, node, arena), arena, error);
    if (list_folder(folder, &files, arena, error) < 0)
        return -1;
    for (const char *file; (file = list_next(arena, &files, "/")) != NULL;) {
        if (remove_path(arena_printf(arena, "%s/%s", folder, file), arena, error) < 0)
            return -1;
    }
    return remove_path(folder, arena, error);
}
