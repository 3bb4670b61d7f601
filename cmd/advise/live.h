/* Asks a running pool. It only reads. */
#ifndef ELBOWROOM_ADVISE_LIVE_H
#define ELBOWROOM_ADVISE_LIVE_H

#include "inputs.h"

/*
 * Asks at most `nodes` startds for their configuration. What does not answer goes in
 * `failures`; it is an error only if nothing does.
 */
int inputs_ask(struct inputs *inputs, size_t nodes, struct error *error);

#endif
