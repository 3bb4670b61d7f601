/*
 * Neither side may wait for the other: a hung machine would hold up every drain of the daemon's,
 * and a hung daemon every cancel. Either order is safe: its orders cover only marked
 * machines.
 */
#include "defrag_worker.h"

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
    const char *code; /* a literal, so it is at the same address in both processes */
    struct error detail;
};

static _Noreturn void work(const struct applying *applying, const struct defrag_worker *worker,
                           pid_t parent)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent) {
        apply_to_daemon(applying, worker->action);
        error_set(&worker->result->detail, "%s", or_blank(worker->action->detail));
        worker->result->code = worker->action->detail_code;
        worker->result->outcome = worker->action->outcome;
    }
    _exit(0);
}

struct defrag_worker defrag_worker_start(const struct applying *applying, struct action *action)
{
    const pid_t parent = getpid();
    struct defrag_worker worker = {.action = action, .pid = -1};
    worker.result = mmap(NULL, sizeof *worker.result, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (worker.result != MAP_FAILED)
        worker.pid = fork();
    if (worker.pid == 0)
        work(applying, &worker, parent);
    action->outcome = OUTCOME_FAILED;
    action->detail_code = "tool-failed";
    action->detail = worker.pid > 0 ? "the process that was doing it was killed"
                                    : arena_printf(applying->arena, "cannot start a process: %s",
                                                   strerror(errno));
    return worker;
}

void defrag_worker_finish(const struct applying *applying, struct defrag_worker *worker)
{
    if (worker->result == MAP_FAILED)
        return;
    while (worker->pid > 0 && waitpid(worker->pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    if (worker->result->outcome != OUTCOME_NONE) {
        worker->action->outcome = worker->result->outcome;
        worker->action->detail_code = worker->result->code;
        worker->action->detail = arena_strdup(applying->arena, worker->result->detail.message);
    }
    munmap(worker->result, sizeof *worker->result);
}
