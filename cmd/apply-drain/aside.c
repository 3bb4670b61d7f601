/*
 * Neither side may wait for the other: a hung machine would hold up every drain of the daemon's,
 * and a hung daemon every cancel. Either order is safe: its orders cover only marked
 * machines.
 */
#include "aside.h"

#include "defrag.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

struct result {
    enum outcome outcome;
    struct error detail;
};

static _Noreturn void work(const struct applying *applying, const struct aside *aside, pid_t parent)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent) {
        apply_to_daemon(applying, aside->action);
        error_set(&aside->result->detail, "%s", or_blank(aside->action->detail));
        aside->result->outcome = aside->action->outcome;
    }
    _exit(0);
}

struct aside aside_start(const struct applying *applying, struct action *action)
{
    const pid_t parent = getpid();
    struct aside aside = {.action = action, .pid = -1};
    aside.result =
        mmap(NULL, sizeof *aside.result, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (aside.result != MAP_FAILED)
        aside.pid = fork();
    if (aside.pid == 0)
        work(applying, &aside, parent);
    action->outcome = OUTCOME_FAILED;
    action->detail = aside.pid > 0 ? "the process that was doing it was killed"
                                   : arena_printf(applying->arena, "cannot start a process: %s",
                                                  strerror(errno));
    return aside;
}

void aside_finish(const struct applying *applying, struct aside *aside)
{
    if (aside->result == MAP_FAILED)
        return;
    while (aside->pid > 0 && waitpid(aside->pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    if (aside->result->outcome != OUTCOME_NONE) {
        aside->action->outcome = aside->result->outcome;
        aside->action->detail = arena_strdup(applying->arena, aside->result->detail.message);
    }
    munmap(aside->result, sizeof *aside->result);
}
