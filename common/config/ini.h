/* An INI file's entries with their line numbers, which iniparser alone does not give. */
#ifndef ELBOWROOM_CONFIG_INI_H
#define ELBOWROOM_CONFIG_INI_H

#include "base/arena.h"

struct ini_entry {
    const char *section; /* in lower case, like the key; "" before the first heading */
    const char *key;     /* NULL for the section's heading itself */
    const char *value;
    long line;
    bool commented; /* a ; or # ended the value */
    bool like_list; /* as in "a; b", where it may have been meant to separate */
};

/* The reader puts the file and line before the visitor's error. */
typedef int (*ini_visit)(void *context, const struct ini_entry *entry, struct error *error);

int ini_read(const char *path, ini_visit visit, void *context, struct arena *arena,
             struct error *error);

#endif
