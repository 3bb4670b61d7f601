/*
 * How the mark backfill_owners names small jobs: "OWNER LIMIT PROGRAM BATCH", or the first few of
 * these words. A limit of 0 is none, and is not written as the last word.
 */
#ifndef ELBOWROOM_RESERVATION_BACKFILL_NAME_H
#define ELBOWROOM_RESERVATION_BACKFILL_NAME_H

#include "model/origin.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BACKFILL_NAME_SIZE 256

/* A job's names, from the widest. Each is the start of `text`. */
struct backfill_names {
    char text[BACKFILL_NAME_SIZE];
    size_t lengths[3]; /* of those for its owner and limit, its program, and its batch */
    size_t count;
};

/* The marks hold a list that commas part and that HTCondor trims. */
bool can_be_listed(const char *word);

/* A job has no name that would be too long, or that has a word which cannot be listed. */
void backfill_names(struct backfill_names *names, const char *owner, int64_t limit,
                    struct origin origin);

/* Whether `list` has one of the job's names. */
bool backfill_lists(const char *list, const char *owner, int64_t limit, struct origin origin);

#endif
