/* What a job's own ad says, which for a job that does not wait for a slot is all there is. */
#ifndef ELBOWROOM_WHY_STATE_H
#define ELBOWROOM_WHY_STATE_H

#include "question.h"

enum state state_of(struct inquiry *inquiry, const struct classad *ad);

void describe_state(struct inquiry *inquiry, struct question *question);

#endif
