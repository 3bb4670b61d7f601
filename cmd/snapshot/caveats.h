/* Jobs that elbowroom sizes only roughly, so that their verdicts may be wrong. */
#ifndef ELBOWROOM_SNAPSHOT_CAVEATS_H
#define ELBOWROOM_SNAPSHOT_CAVEATS_H

#include "job_terms.h"

enum caveat { CAVEAT_STATEMENTS, CAVEAT_FRACTION, CAVEATS };

/* Takes the ad of idle jobs of that cluster. Sets the warning for each caveat that has none yet. */
void note_caveats(const char *warnings[CAVEATS], struct ad_rules *rules, const struct classad *job,
                  struct job_terms terms, int64_t cluster, struct arena *arena);

#endif
