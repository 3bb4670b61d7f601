/* Asks a running pool. It only reads. */
#ifndef ELBOWROOM_ADVISE_LIVE_H
#define ELBOWROOM_ADVISE_LIVE_H

#include "site.h"

/*
 * Asks at most `nodes` startds for their configuration. What does not answer goes in the site's
 * failures; it is an error only if nothing does.
 */
int site_ask(struct site *site, size_t nodes, struct error *error);

#endif
