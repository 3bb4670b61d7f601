/* Where this program's own files are, so that an installed tree works wherever it is put. */
#ifndef ELBOWROOM_CONFIG_HOME_H
#define ELBOWROOM_CONFIG_HOME_H

#include "base/arena.h"

/* Returns the folder of the running program, without symbolic links; "" if it is unknown. */
const char *program_folder(struct arena *arena);

/* Returns $ELBOWROOM_CONFIG, else the installed config file if it exists, else NULL. */
const char *default_config(struct arena *arena);

#endif
