/* Reads a text file line by line: UTF-8 with or without a byte-order mark, LF or CRLF. */
#ifndef ELBOWROOM_BASE_LINES_H
#define ELBOWROOM_BASE_LINES_H

#include "base/error.h"

#include <stdbool.h>
#include <stdio.h>

#define LINE_LIMIT ((size_t)16 * 1024 * 1024)
#define LINE_LIMIT_TEXT "16 MB"

struct lines {
    const char *name; /* for messages */
    long number;      /* of the line last returned */
    char *line;       /* without its line end; may be edited; good until the next call */
    size_t length;
    bool unterminated; /* the file ended in the middle of this line */
    bool crlf;         /* this line ended in CRLF */
    bool overlong;     /* this line was cut at LINE_LIMIT; see `cut_overlong` */
    bool cut_overlong; /* set it to get the start of such a line instead of an error */
    const char *fault; /* why lines_next refused this line, after which reading may go on */

    FILE *file; /* NULL if it could not be opened */
    int open_errno;
    char *block;  /* stdio's buffer */
    char *buffer; /* getline's */
    size_t capacity;
};

/* Opens `path`, or standard input for "-". Call lines_close whether or not it succeeds. */
int lines_open(struct lines *lines, const char *path, struct error *error);

/* Reads from a descriptor, which stays open. */
void lines_attach(struct lines *lines, int descriptor, const char *name);

/* Returns 1 with the next line, 0 at the end, or -1, as for a NUL byte or a line past the limit. */
int lines_next(struct lines *lines, struct error *error);

void lines_close(struct lines *lines);

/* As fail, with the file and the current line in front. */
#define fail_at(lines, error, ...)                                                                 \
    (error_set(error, __VA_ARGS__), fail_in(error, "%s:%ld", (lines)->name, (lines)->number))

/* Cuts the space off both ends, in place. */
char *trim(char *text);

#endif
