/* Where this program's own files are, so that an installed tree works wherever it is put. */
#ifndef ELBOWROOM_CONFIG_HOME_H
#define ELBOWROOM_CONFIG_HOME_H

#include "base/arena.h"

#define SYSTEM_CONFIG "/etc/elbowroom/elbowroom.ini"

/* A file that we may not look at counts, so that reading it fails aloud. */
bool may_exist(const char *path);

/* Returns the folder of the running program, without symbolic links; "" if it is unknown. */
const char *program_folder(struct arena *arena);

/* Returns $ELBOWROOM_CONFIG, else the installed config file if it exists, else NULL. */
const char *default_config(struct arena *arena);

#endif
