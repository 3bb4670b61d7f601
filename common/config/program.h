/* What every program does before and after its own work: flags, config, messages, exit status. */
#ifndef ELBOWROOM_CONFIG_PROGRAM_H
#define ELBOWROOM_CONFIG_PROGRAM_H

#include "config/settings.h"

enum status {
    STATUS_DONE = 0,
    STATUS_FAILED = 1, /* or done in part */
    STATUS_USAGE = 2   /* a wrong call or config */
};

struct flag {
    const char *name;  /* without the dashes */
    const char *value; /* what --help calls its value, such as "FILE"; NULL if it takes none */
    const char *help;
    bool many; /* may be repeated, and followed by several values */
};

struct given {
    const char **values;
    size_t count;
};

/* What a program's `run` gets. The arena lasts until it returns. */
struct invocation {
    const char *name;
    struct settings settings;
    const char *format;        /* one of the program's formats */
    const struct given *given; /* for each of the program's flags, in their order */
    struct given operands;
    struct arena *arena;
};

struct program {
    const char *name;
    const char *summary; /* for --help; may have several lines, such as an example */
    /* What --help calls the words that belong to no flag. With these, a flag takes one value. */
    const char *operands;
    const struct flag *flags;
    size_t flag_count;
    /* Values of --format, the default first, then NULL. If NULL: csv, but text on a terminal. */
    const char *const *formats;
    bool reads_stdin; /* then it refuses to wait on a terminal */
    /* Returns the exit status. A message left in `error` is printed. */
    enum status (*run)(struct invocation *call, struct error *error);
    /* If set, prints any such message instead, and returns the exit status. */
    int (*tell_error)(const char *message, struct arena *arena);
};

/*
 * All of `main`: handles --config, --format, --help and --version, loads the settings, calls
 * `run`, and closes standard output, so that a failed write to it fails the program.
 */
int program_main(const struct program *program, int argc, char *argv[]);

/* Returns the value of flag number `flag`: "" if it takes none, NULL if it was not given. */
const char *flag_value(const struct invocation *call, size_t flag);

/* Prints "NAME: message" on standard error. */
void program_warn(const struct invocation *call, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
