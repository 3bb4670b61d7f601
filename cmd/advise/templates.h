/* What HTCondor's `use CATEGORY : NAME` lines do to the knobs that the checks read. */
#ifndef ELBOWROOM_ADVISE_TEMPLATES_H
#define ELBOWROOM_ADVISE_TEMPLATES_H

#include "conf.h"

/*
 * `list` is NAME[(ARGUMENTS)][, ...]. One that is not known here leaves the rest uncertain, for a
 * reason that starts with `place`. `why_unknown` is as for conf_set.
 */
int use_templates(struct conf *conf, const char *category, const char *list, const char *place,
                  const char *why_unknown, struct error *error);

#endif
