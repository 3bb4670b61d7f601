#include "base/child.h"

#include "base/text.h"
#include "base/units.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define CANNOT_EXECUTE 127
#define ERRORS_LIMIT ((size_t)4096)
#define OUTPUT_LIMIT ((size_t)1024 * 1024)

/*
 * A child's three standard files live in memory. Unlike pipes they never make it wait while we
 * parse another's output; unlike files in /tmp they cannot be cut short by a full disk.
 */
struct running {
    struct child *child; /* NULL while the place is free */
    pid_t pid;           /* -1 if it could not start */
    int start_errno;
    int files[3];
    int64_t deadline_ms;
};

static int64_t clock_ms(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static const char *read_start(int file, size_t limit, struct arena *arena)
{
    struct stat about;
    if (fstat(file, &about) < 0)
        return "";
    const size_t size = MIN((size_t)about.st_size, limit);
    char *text = arena_alloc(arena, size + 1, 1);
    return text == NULL || pread(file, text, size, 0) < 0 ? "" : text;
}

const char *child_output_text(const struct child *child)
{
    return read_start(child->output, OUTPUT_LIMIT, child->command.arena);
}

static _Noreturn void become_command(const struct running *running, pid_t parent)
{
    sigset_t none;
    sigemptyset(&none);
    bool ready = setpgid(0, 0) == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 &&
                 getppid() == parent && sigprocmask(SIG_SETMASK, &none, NULL) == 0 &&
                 signal(SIGPIPE, SIG_DFL) != SIG_ERR;
    for (int i = 0; ready && i < 3; i++)
        ready = dup2(running->files[i], i) == i;
    if (ready) {
        /* execvp predates const. */
        const union {
            const char **given;
            char *const *taken;
        } words = {running->child->command.words};
        closefrom(3);
        errno = EINVAL;
        if (words.taken != NULL)
            execvp(words.taken[0], words.taken);
    }
    dprintf(STDERR_FILENO, "%s",
            errno == ENOENT ? "not found; HTCondor's tools must be on PATH" : strerror(errno));
    _exit(CANNOT_EXECUTE);
}

static void start(struct running *running, struct child *child)
{
    const char *input = or_blank(child->input);
    bool ready = true;
    *running = (struct running){.child = child, .pid = -1};
    running->deadline_ms = clock_ms() + child->timeout * 1000;
    for (int i = 0; i < 3; i++) {
        running->files[i] = memfd_create("elbowroom", MFD_CLOEXEC);
        ready = ready && running->files[i] >= 0;
    }
    child->timed_out = false;
    const pid_t parent = getpid();
    if (ready && pwrite(running->files[0], input, strlen(input), 0) == (ssize_t)strlen(input))
        running->pid = fork();
    running->start_errno = errno;
    if (running->pid == 0)
        become_command(running, parent);
}

static int kill_and_reap(pid_t pid)
{
    int status = 0;
    kill(-pid, SIGKILL);
    kill(pid, SIGKILL); /* it may not have made its group yet */
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

static void release(struct running *running)
{
    if (running->pid > 0)
        kill_and_reap(running->pid);
    for (int i = 0; i < 3; i++) {
        if (running->files[i] >= 0)
            close(running->files[i]);
    }
    *running = (struct running){0};
}

/* Returns the text with each run of space and line ends made one space. */
static const char *one_line(const char *text, struct arena *arena)
{
    struct text line = {.arena = arena};
    for (const char *word; (word = list_next(arena, &text, " \t\r\n")) != NULL;)
        text_printf(&line, "%s%s", line.length > 0 ? " " : "", word);
    return text_string(&line);
}

static const char *describe_problem(const struct running *running, int status)
{
    const struct child *child = running->child;
    struct arena *arena = child->command.arena;
    if (running->pid < 0)
        return arena_printf(arena, "cannot start: %s", strerror(running->start_errno));
    if (child->timed_out)
        return arena_printf(arena, "no answer within %s", format_duration(arena, child->timeout));
    if (WIFSIGNALED(status))
        return arena_printf(arena, "killed by signal %d", WTERMSIG(status));
    const char *said = one_line(child->errors, arena);
    return said[0] != '\0' ? said : arena_printf(arena, "exit status %d", child->status);
}

/* Returns whether the child has ended, or been ended; then its results are filled in. */
static bool collect(struct running *running)
{
    struct child *child = running->child;
    int status = 0;
    if (running->pid > 0 && waitpid(running->pid, &status, WNOHANG) != running->pid) {
        if (clock_ms() < running->deadline_ms)
            return false;
        child->timed_out = true;
        status = kill_and_reap(running->pid);
    }
    const bool exited = running->pid > 0 && !child->timed_out && WIFEXITED(status);
    child->status = exited ? WEXITSTATUS(status) : -1;
    child->errors = read_start(running->files[2], ERRORS_LIMIT, child->command.arena);
    child->problem = "";
    if (child->status != 0)
        child->problem = arena_printf(child->command.arena, "%s: %s", child->command.words[0],
                                      describe_problem(running, status));
    child->output = running->files[1];
    lseek(child->output, 0, SEEK_SET);
    running->pid = -1;
    return true;
}

static int launch(struct running *running, struct child *child, struct error *error)
{
    /* A command built while memory ran out may have lost words. */
    if (arena_check(child->command.arena, error) < 0)
        return -1;
    start(running, child);
    return 0;
}

static int hand_over(struct running *running, child_finished finished, struct error *error)
{
    struct child *child = running->child;
    const int result = finished == NULL ? 0 : finished(child, error);
    release(running);
    child->output = -1;
    return result > 0 ? launch(running, child, error) : result;
}

static int supervise(struct running *places, size_t place_count, struct child *children,
                     size_t count, child_finished finished, const sigset_t *ended,
                     struct error *error)
{
    for (size_t next = 0;;) {
        int64_t wake_ms = NEVER;
        for (struct running *place = places; place < places + place_count; place++) {
            while (place->child != NULL ? collect(place) : next < count) {
                if ((place->child != NULL ? hand_over(place, finished, error)
                                          : launch(place, &children[next++], error)) < 0)
                    return -1;
            }
            if (place->child != NULL)
                wake_ms = MIN(wake_ms, place->deadline_ms);
        }
        if (wake_ms == NEVER)
            return 0;
        const int64_t wait_ms = MAX(wake_ms - clock_ms(), 0);
        const struct timespec wait = {wait_ms / 1000, wait_ms % 1000 * 1000000};
        sigtimedwait(ended, NULL, &wait);
    }
}

int children_run(struct child *children, size_t count, size_t parallel, child_finished finished,
                 struct error *error)
{
    const size_t place_count = MAX(MIN(parallel, count), 1);
    struct running *places = calloc(place_count, sizeof *places);
    if (places == NULL)
        return fail_memory(error);
    sigset_t ended;
    sigset_t before;
    sigemptyset(&ended);
    sigaddset(&ended, SIGCHLD);
    signal(SIGCHLD, SIG_DFL); /* if our parent ignored it, exit statuses would be lost */
    sigprocmask(SIG_BLOCK, &ended, &before);
    const int result = supervise(places, place_count, children, count, finished, &ended, error);
    for (size_t i = 0; i < place_count; i++) {
        if (places[i].child != NULL)
            release(&places[i]);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    free(places);
    return result;
}

static int keep_output(struct child *child, struct error *error)
{
    *(const char **)child->context = child_output_text(child);
    return arena_check(child->command.arena, error);
}

int command_run(const struct command *command, int64_t timeout, const char **output,
                struct error *error)
{
    struct child child = {.command = *command, .timeout = timeout, .context = output};
    if (children_run(&child, 1, 1, keep_output, error) < 0)
        return -1;
    return child.status == 0 ? 0 : fail(error, "%s", child.problem);
}
