#include "config/home.h"

#include "base/text.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *program_folder(struct arena *arena)
{
    char path[PATH_MAX];
    if (realpath("/proc/self/exe", path) == NULL)
        return "";
    return arena_strndup(arena, path, (size_t)(strrchr(path, '/') - path));
}

bool may_exist(const char *path)
{
    return access(path, F_OK) == 0 || errno != ENOENT;
}

const char *default_config(struct arena *arena)
{
    const char *chosen = getenv("ELBOWROOM_CONFIG");
    if (!is_blank(chosen))
        return chosen;
    /* Programs are in PREFIX/libexec/elbowroom. A prefix of /usr has no etc of its own. */
    const char *own = arena_printf(arena, "%s/../..%s", program_folder(arena), SYSTEM_CONFIG);
    if (may_exist(own))
        return own;
    return may_exist(SYSTEM_CONFIG) ? SYSTEM_CONFIG : NULL;
}
