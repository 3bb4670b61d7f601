/* Reads the `-long` output of condor_status, condor_q and condor_history, one ad at a time. */
#ifndef ELBOWROOM_CLASSAD_READER_H
#define ELBOWROOM_CLASSAD_READER_H

#include "base/lines.h"
#include "classad/ad.h"

struct classad_reading {
    /*
     * Called for each ad; returns 0, or -1 to stop. The ad, and every string evaluated from it, is
     * good only during the call: see classad_keep. The reader puts "FILE:LINE: " before the
     * message, with the ad's first line.
     */
    int (*each)(const struct classad *ad, void *context, struct error *error);
    void *context;

    /* For messages about the wrong format, such as "condor_status -long". May be NULL. */
    const char *command;

    /* For ads that any user writes: a value that does not parse, or is too long, is no error but
     * evaluates as unknown. Otherwise the syntax of every value is checked. */
    bool lenient;

    /* Optional, for files that `cat` has joined without blank lines. Every ad has this attribute,
     * and once one has it, any attribute that comes again starts the next. */
    const char *in_every_ad;

    long line;  /* the first line of the current ad */
    size_t ads; /* how many were read; none is no error */
};

int classad_read(struct classad_reading *reading, struct lines *lines, struct error *error);

/* "-" is standard input. */
int classad_read_path(struct classad_reading *reading, const char *path, struct error *error);

/* The descriptor stays open. `name` is for messages. */
int classad_read_descriptor(struct classad_reading *reading, int descriptor, const char *name,
                            struct error *error);

#endif
