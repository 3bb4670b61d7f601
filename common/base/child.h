/* Runs commands with no shell, several at a time, each under a deadline. */
#ifndef ELBOWROOM_BASE_CHILD_H
#define ELBOWROOM_BASE_CHILD_H

#include "base/arena.h"

#include <stdint.h>

/* An argument list that grows. Start from `{.arena = arena}`; failure sticks to the arena. */
struct command {
    struct arena *arena;
    const char **words;
    size_t count;
};

/* command_add(&command, "condor_q", "-name", schedd). The words are not copied. */
#define command_add(command, ...)                                                                  \
    command_add_words((command), (const char *const[]){__VA_ARGS__, NULL})
void command_add_words(struct command *command, const char *const words[]);

/* Returns the command quoted so that a person can paste it into a shell. */
const char *command_text(const struct command *command);

struct child {
    struct command command; /* found on PATH */
    const char *input;      /* its standard input, or NULL */
    int64_t timeout;        /* seconds from its own start; then its process group is killed */
    void *context;          /* the caller's */

    int status; /* its exit status; -1 if it was killed, timed out or could not start */
    bool timed_out;
    /* "" after exit 0; else such as "condor_q: no answer within 30s", or with its stderr. */
    const char *problem;
    const char *errors; /* the start of its standard error */
    int output;         /* its standard output, rewound; open only during `finished` */
};

/*
 * Called as each child ends, whether well or not. Returns 0; or 1 to have the child, to which it
 * has given a new command, run again at once; or -1, which kills the rest and fails the run.
 */
typedef int (*child_finished)(struct child *child, struct error *error);

/*
 * Runs the children in order, `parallel` at a time. `finished` may be NULL. A child's own failure
 * is no failure of the run. No child outlives this process.
 */
int children_run(struct child *children, size_t count, size_t parallel, child_finished finished,
                 struct error *error);

/* Inside `finished`: returns the first megabyte of standard output, in the command's arena. */
const char *child_output_text(const struct child *child);

/* Runs one command, and sets `output` as child_output_text does. Fails unless it exits 0. */
int command_run(const struct command *command, int64_t timeout, const char **output,
                struct error *error);

#endif
