/* What a slot's ad tells of the execute.conf on its machine. */
#ifndef ELBOWROOM_ADS_EXECUTE_CONF_H
#define ELBOWROOM_ADS_EXECUTE_CONF_H

#include "classad/eval.h"
#include "model/pool.h"

/* Call it once `draining` is known. The ad has to be whole, as START may refer to any attribute. */
void read_execute_conf(struct classad_evaluator *evaluator, const struct classad *ad,
                       struct arena *scratch, struct machine *machine);

#endif
