/* How many of a demand's jobs the negotiator would start, given room. Pure; see docs/planner.md. */
#ifndef ELBOWROOM_DEMAND_LIMITS_H
#define ELBOWROOM_DEMAND_LIMITS_H

#include "demand/accounts.h"
#include "demand/memo.h"

/* Returns how many jobs, up to `most`, the quotas and limits have left for the demand. */
int64_t limits_allow(struct accounts *accounts, const struct demand *demand, int64_t most);

/*
 * The same, and promises them that much, so that it is not left for others. If `machine` is not
 * NULL, room is made there, and the jobs that must end for it give up what they hold.
 */
int64_t limits_promise(struct accounts *accounts, const struct demand *demand,
                       const struct machine *machine, int64_t most);

/*
 * For a demand that has nothing left: promises one job for each machine where making room would
 * free enough, up to `most`, and names such machines in `machines`. `usable` says by a machine's
 * number whether a clearing could begin there; those that are counted on are taken out.
 */
int64_t limits_promise_freed(struct accounts *accounts, const struct demand *demand, bool *usable,
                             struct memo *useless, int64_t most, const char **machines);

/*
 * For a demand that has nothing left: promises one job, if it could start after smaller jobs that
 * hold its quota have ended anywhere. Their successors may well take the quota first.
 */
bool limits_promise_in_doubt(struct accounts *accounts, const struct demand *demand);

/* Returns whether an idle job could start once a running one has ended. Each has its charges. */
bool limits_allow_after(const struct charges *idle, const struct charges *running);

/* Returns whether the demand would have room on the machine once smaller jobs have left. */
bool could_be_cleared(const struct demand *demand, const struct machine *machine);

/* Returns why the demand has nothing left, with the figures; no reason if it has. */
struct reason limits_explain(struct accounts *accounts, const struct demand *demand);

#endif
