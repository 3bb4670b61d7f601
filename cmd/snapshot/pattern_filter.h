/* Rules out the machines whose value lacks the plain text that a regular expression needs. */
#ifndef ELBOWROOM_SNAPSHOT_PATTERN_FILTER_H
#define ELBOWROOM_SNAPSHOT_PATTERN_FILTER_H

#include "probe.h"
#include "sorted_values.h"

/*
 * Sets `found` to machines among which are all whose string matches, in either letter case. Returns
 * false for a pattern with anything but the common syntax.
 */
bool pattern_filter(struct probe *probe, const struct sorted_values *sorted, const char *pattern,
                    uint64_t *found);

#endif
