/* Running commands: their results, deadlines, and that none is left behind. */
#include "../lib/check.h"

#include "base/child.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static struct arena arena;
static struct error error;

static struct child script(const char *text, int64_t timeout)
{
    struct child child = {.command = {.arena = &arena}, .timeout = timeout};
    command_add(&child.command, "sh", "-c", text);
    return child;
}

static const char *run(struct child child)
{
    const char *output = NULL;
    return command_run(&child.command, child.timeout, &output, &error) < 0 ? error.message : output;
}

/* We adopt orphans, so this reaps whatever was started. A survivor would hold it until the alarm.
 */
static int reap_killed(void)
{
    int killed = 0;
    for (int status = 0; wait(&status) > 0;)
        killed += WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
    return killed;
}

static void test_results(void)
{
    struct child missing = {.command = {.arena = &arena}, .timeout = 60};
    command_add(&missing.command, "elbowroom-no-such-tool");
    CHECK_TEXT(run(missing), "elbowroom-no-such-tool: not found; HTCondor's tools must be on PATH");
    CHECK_TEXT(run(script("echo out; echo err >&2", 60)), "out\n");
    CHECK_TEXT(run(script("printf ' not\\n  allowed\\n' >&2; exit 1", 60)), "sh: not allowed");
    CHECK_TEXT(run(script("exit 3", 60)), "sh: exit status 3");
    CHECK_TEXT(run(script("kill $$", 60)), "sh: killed by signal 15");
    CHECK_INT(strlen(run(script("yes | head -c 2000000", 60))), 1024 * 1024);
    signal(SIGCHLD, SIG_IGN);
    CHECK_TEXT(run(script("exit 4", 60)), "sh: exit status 4");
    /* A child that inherited the cycle's lock would hold it after we are gone. */
    const int file = open("/dev/null", O_RDONLY);
    const char *test = arena_printf(&arena, "test -e /proc/self/fd/%d || echo closed", file);
    CHECK_TEXT(run(script(test, 60)), "closed\n");
    close(file);
}

static void test_words_stay_text(void)
{
    static const char wanted[] = "[][a b][it's][$HOME;*][\"\\\n]";
    struct child child = {.command = {.arena = &arena}, .timeout = 60};
    command_add(&child.command, "printf", "[%s]", "", "a b", "it's", "$HOME;*", "\"\\\n");
    CHECK_TEXT(run(child), wanted);
    CHECK_TEXT(run(script(command_text(&child.command), 60)), wanted);
}

static int note_output(struct child *child, struct error *unused)
{
    (void)unused;
    text_add(child->context, child_output_text(child));
    return 0;
}

static void test_deadline(void)
{
    struct text outputs = {.arena = &arena};
    struct child children[] = {script("trap '' TERM; sleep 100 & echo part; wait", 1),
                               script("cat", 60)};
    children[0].context = children[1].context = &outputs;
    children[1].input = "next\n";
    CHECK_INT(children_run(children, 2, 1, note_output, &error), 0);
    CHECK(children[0].timed_out && children[0].status == -1);
    CHECK_TEXT(children[0].problem, "sh: no answer within 1s");
    CHECK(!children[1].timed_out && children[1].status == 0);
    /* On a loaded machine the deadline may come before the first has said anything. */
    if (starts_with(text_string(&outputs), "part"))
        CHECK_INT(reap_killed(), 1);
    CHECK(strstr(text_string(&outputs), "next\n") != NULL);
    reap_killed();
}

static int run_again_then_fail(struct child *child, struct error *problem)
{
    if (child->status == 0) {
        *child = script("exit 7", 60);
        return 1;
    }
    return fail(problem, "%s", child->problem);
}

static void test_giving_up(void)
{
    struct child children[] = {script("exec sleep 100", 200), script("true", 60),
                               script("true", 60)};
    CHECK_INT(children_run(children, 3, 2, run_again_then_fail, &error), -1);
    CHECK_TEXT(error.message, "sh: exit status 7");
    CHECK(children[2].problem == NULL);
    CHECK(wait(NULL) < 0 && errno == ECHILD);
}

static void test_parent_is_killed(void)
{
    if (fork() == 0) {
        run(script("kill -9 $PPID; exec sleep 100", 200));
        _exit(1);
    }
    CHECK_INT(reap_killed(), 2);
}

int main(void)
{
    alarm(90);
    CHECK(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
    test_results();
    test_words_stay_text();
    test_deadline();
    test_giving_up();
    test_parent_is_killed();
    arena_free(&arena);
    return check_status();
}
