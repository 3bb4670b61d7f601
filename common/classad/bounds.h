/* What keeps one job's ad from stopping the cycle. Work is counted in steps, not seconds, so that
 * the same ads give the same verdicts on any host. docs/limits.md states the main figures. */
#ifndef ELBOWROOM_CLASSAD_BOUNDS_H
#define ELBOWROOM_CLASSAD_BOUNDS_H

#include <stddef.h>

#define CLASSAD_TEXT_LIMIT ((size_t)1024 * 1024) /* bytes in an expression or a string */
#define CLASSAD_NODE_LIMIT 50000                 /* operators and operands in an expression */
#define CLASSAD_HEIGHT_LIMIT 400                 /* levels in an expression */
#define CLASSAD_DEPTH_LIMIT 1000                 /* levels in an evaluation, through references */
#define CLASSAD_STEP_LIMIT 200000                /* work in an evaluation */
#define CLASSAD_BYTES_PER_STEP 16
#define CLASSAD_PATTERN_LIMIT 8192 /* bytes in a regular expression */
#define CLASSAD_PATTERN_HEAP_KB 4096

/* The reader keeps this in place of a value that is longer than CLASSAD_TEXT_LIMIT. */
#define CLASSAD_TOO_LONG "<too long>"

#endif
