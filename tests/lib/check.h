/* Assertions for unit tests. Each file here is a program that ends with `return check_status()`. */
#ifndef ELBOWROOM_TESTS_CHECK_H
#define ELBOWROOM_TESTS_CHECK_H

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static int checks_made, checks_failed;

/* Each evaluates to whether it held, so that a test can stop or say more. */
#define CHECK(condition) check_that((condition), #condition, __FILE__, __LINE__)
#define CHECK_INT(got, wanted)                                                                     \
    check_int((long long)(got), (long long)(wanted), #got, __FILE__, __LINE__)
#define CHECK_TEXT(got, wanted) check_text((got), (wanted), #got, __FILE__, __LINE__)

static inline bool check_that(bool held, const char *what, const char *file, int line)
{
    checks_made++;
    if (!held) {
        checks_failed++;
        fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
    }
    return held;
}

static inline bool check_int(long long got, long long wanted, const char *what, const char *file,
                             int line)
{
    if (!check_that(got == wanted, what, file, line))
        fprintf(stderr, "    got %lld, wanted %lld\n", got, wanted);
    return got == wanted;
}

static inline bool check_text(const char *got, const char *wanted, const char *what,
                              const char *file, int line)
{
    const bool held = got != NULL && strcmp(got, wanted) == 0;
    if (!check_that(held, what, file, line))
        fprintf(stderr, "    got \"%s\", wanted \"%s\"\n", got == NULL ? "(null)" : got, wanted);
    return held;
}

/* A program that checked nothing fails too. */
static inline int check_status(void)
{
    printf("%d checks, %d failed\n", checks_made, checks_failed);
    return checks_made == 0 || checks_failed > 0;
}

#endif
