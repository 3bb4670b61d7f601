/* The conditions of `if` and `elif` in HTCondor's configuration. */
#ifndef ELBOWROOM_ADVISE_CONDITION_H
#define ELBOWROOM_ADVISE_CONDITION_H

#include "conf.h"

struct answer {
    bool holds;
    const char *why_unknown; /* why only the host itself can tell, or NULL */
};

int condition_answer(const struct conf *conf, const char *condition, struct answer *answer,
                     struct error *error);

#endif
