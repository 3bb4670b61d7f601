/* One setting as people type it. A table of these describes the members of a struct. */
#ifndef ELBOWROOM_CONFIG_SETTING_H
#define ELBOWROOM_CONFIG_SETTING_H

#include "config/ini.h"
#include "model/pool.h"

/* A count of machines, or a share of them. */
struct amount {
    double value;
    bool is_share;
};

enum setting_type {
    SETTING_TEXT,
    SETTING_PATH,
    SETTING_EXPRESSION,
    SETTING_SWITCH,
    SETTING_COUNT,
    SETTING_COUNT_OR_NEVER,
    SETTING_DURATION,
    SETTING_DURATION_OR_NEVER,
    SETTING_LEASE, /* a duration that execute.conf honours */
    SETTING_SHARE,
    SETTING_AMOUNT,
    SETTING_FACTOR,
    SETTING_RATE,
    SETTING_METHOD
};

struct setting {
    const char *section;
    const char *name;
    size_t offset;
    enum setting_type type;
    const char *fallback;
    int64_t least; /* for counts and durations */
};

/* Returns the setting, or NULL with an error that suggests the nearest. */
const struct setting *setting_find(const struct setting *table, size_t count, const char *name,
                                   struct error *error);
int setting_assign(void *settings, const struct setting *setting, const char *text,
                   struct arena *arena, struct error *error);
/* The same for a line of a file, where a comment may have cut the value short. */
int setting_take(void *settings, const struct setting *setting, const struct ini_entry *entry,
                 struct arena *arena, struct error *error);
const char *setting_show(const void *settings, const struct setting *setting, struct arena *arena);

#endif
