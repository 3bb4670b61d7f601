/*
 * Marks that hold for one slot of a startd, which gives every attribute to all its slots. Slot 2's
 * ElbowroomCpus is kept as ElbowroomCpus_2, and ElbowroomCpus looks that up by SlotID. So a write
 * for one slot leaves the marks of the others as they are, whoever writes those, and whenever.
 */
#ifndef ELBOWROOM_RESERVATION_SLOT_MARKS_H
#define ELBOWROOM_RESERVATION_SLOT_MARKS_H

#include "base/arena.h"

/* Turns lines of the form `NAME = VALUE` into lines that hold for that slot alone. */
const char *slot_marks_text(struct arena *arena, const char *lines, const char *slot);

#endif
