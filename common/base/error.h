/* How library code reports failure: it fills a `struct error` and returns -1. */
#ifndef ELBOWROOM_BASE_ERROR_H
#define ELBOWROOM_BASE_ERROR_H

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

struct error {
    char message[1024]; /* names the action or the file and line, then the cause */
};

void error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* As error_set, followed by ": " and the text of errno. */
void error_set_errno(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Puts the text and ": " before the message that is already there. */
void error_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

static inline int failure(void)
{
    return -1;
}

/* `return fail(error, ...)`. Macros, so that the static analyser sees the -1. */
#define fail(...) (error_set(__VA_ARGS__), failure())
#define fail_errno(...) (error_set_errno(__VA_ARGS__), failure())
#define fail_in(...) (error_prefix(__VA_ARGS__), failure())
#define fail_memory(error) fail(error, "out of memory")

#endif
