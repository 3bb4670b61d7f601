/* Calling HTCondor's tools, and showing the calls as a script for a dry run. */
#ifndef ELBOWROOM_APPLY_TOOL_H
#define ELBOWROOM_APPLY_TOOL_H

#include "ads/tools.h"
#include "base/text.h"
#include "config/settings.h"
#include "model/plan.h"

/* What every action of one run needs to know. */
struct applying {
    const struct settings *settings;
    const struct cycle *cycle;
    bool paused;
    const char *ledger; /* its folder; blank for none */
    struct arena *arena;
};

/* Starts the command line of a tool that finds its daemon through the collector. */
struct command tool_command(const struct applying *applying, const char *name);

/* Says what to change so that `daemon`, such as "the startd", grants `level`. */
struct reason denial_reason(struct arena *arena, enum denial denial, const char *daemon,
                            const char *level);

/* Gives the action its outcome, and the cause. The first failure stands. */
void set_outcome(struct action *action, enum outcome outcome, struct reason cause);

/* Words that stand for what only a real run finds out. A script shows them as shell variables. */
extern const char address_variable[];
extern const char master_variable[];

/* Each adds one line to a script. `input` is lines for the command's standard input, or NULL. */
void script_run(struct text *script, struct command command, const char *input);
void script_assign(struct text *script, const char *variable, struct command command);

#endif
