/* Reads what `condor_config_val -dump` prints, and configuration files as people write them. */
#ifndef ELBOWROOM_ADVISE_CONF_FILE_H
#define ELBOWROOM_ADVISE_CONF_FILE_H

#include "conf.h"

/*
 * Reads a file ("-" is standard input) with the files that it names, or a folder such as config.d.
 * A line that HTCondor would refuse is an error. No command is ever run.
 */
int conf_read_path(struct conf *conf, const char *path, struct error *error);

/* The descriptor stays open. `name` is for messages. */
int conf_read_descriptor(struct conf *conf, int descriptor, const char *name, struct error *error);

#endif
