/* How often and how harshly condor_defrag drains, and whether elbowroom can take it over. */
#include "checks.h"

#include "sample.h"

#include <math.h>
#include <strings.h>

/* What condor_defrag adds before it rounds down. */
#define ROUNDING_SLACK 0.00001

static void report_rounding(struct advice *advice, const struct daemon *defrag, double rate,
                            double interval)
{
    const double least_rate = ceil(100 * HOUR / interval) / 100;
    const double least_interval = ceil(HOUR / rate);
    remark(advice, defrag,
           (struct remark){
               .level = LEVEL_ERROR,
               .text = WORDS(advice,
                             "DEFRAG_DRAINING_MACHINES_PER_HOUR = %g at DEFRAG_INTERVAL = %g is "
                             "%.2f machines a poll, which condor_defrag rounds down to 0. It "
                             "drains only when it catches up at the turn of an hour or a day. The "
                             "least rate that works at this interval is %g; the least interval "
                             "that works at this rate is %.0f.",
                             rate, interval, fmin(rate * interval / HOUR, 0.99), least_rate,
                             least_interval),
               .fix = WORDS(
                   advice, "%s# or, to keep the rate: %s",
                   knob_line(advice, defrag, KNOB_DEFRAG_RATE, WORDS(advice, "%g", least_rate)),
                   knob_line(advice, defrag, KNOB_DEFRAG_INTERVAL,
                             WORDS(advice, "%.0f", least_interval)))});
}

void check_rate(struct advice *advice, const struct daemon *defrag)
{
    double rate = 0, interval = 0;
    if (!knob_number(advice, defrag, KNOB_DEFRAG_RATE, &rate) || rate <= 0)
        return;
    if (defrag->unlisted && macro_text(advice, defrag, "DAEMON_LIST") != NULL)
        remark(advice, defrag,
               (struct remark){LEVEL_WARNING, "defrag-not-started",
                               WORDS(advice,
                                     "DEFRAG_DRAINING_MACHINES_PER_HOUR is %g, but no host that "
                                     "was seen has DEFRAG in DAEMON_LIST, so nothing drains.",
                                     rate),
                               .fix = "# Mend drain-kills first, if that is a finding too.\n"
                                      "DAEMON_LIST = $(DAEMON_LIST) DEFRAG\n",
                               .paste_on = roles[ROLE_NEGOTIATOR].host});
    if (knob_number(advice, defrag, KNOB_DEFRAG_INTERVAL, &interval) && interval >= 1 &&
        rate * interval / HOUR + ROUNDING_SLACK < 1)
        report_rounding(advice, defrag, rate, interval);
}

void check_schedule(struct advice *advice, const struct daemon *defrag)
{
    const char *schedule = knob_text(advice, defrag, KNOB_DEFRAG_SCHEDULE);
    if (schedule != NULL && lists_word(advice->arena, "quick fast", schedule))
        remark(advice, defrag,
               (struct remark){
                   .level = defrag_set_to_drain(advice) != NULL && !defrag->unlisted
                                ? LEVEL_ERROR
                                : LEVEL_WARNING,
                   .text = WORDS(advice,
                                 "DEFRAG_DRAINING_SCHEDULE is %s, which ignores retirement time: "
                                 "each drain kills every job on its machine.",
                                 strcasecmp(schedule, "fast") == 0 ? "fast" : "quick"),
                   .fix = knob_line(advice, defrag, KNOB_DEFRAG_SCHEDULE, "graceful")});
    const struct classad_expr *start = knob_expr(advice, defrag, KNOB_DEFRAG_START, "false");
    if (start != NULL && (mentions(start, "*") || holds(advice, start, NULL, NULL)))
        remark(advice, defrag,
               (struct remark){LEVEL_WARNING, "drain-admits-jobs",
                               WORDS(advice,
                                     "DEFRAG_DRAINING_START_EXPR is %s. The jobs that it lets onto "
                                     "a draining machine are killed when the last of the earlier "
                                     "jobs ends. method = reserve backfills without that.",
                                     quoted(advice, start)),
                               .fix = knob_line(advice, defrag, KNOB_DEFRAG_START, "false")});
}

/* Returns what keeps apply-drain from steering the daemon, or NULL. */
static const char *why_not_steerable(struct advice *advice, const struct daemon *defrag,
                                     const char *name, double rate)
{
    const char *settable = conf_get(defrag->conf, defrag->scope, "SETTABLE_ATTRS_CONFIG").text;
    if (!same_text(name, "elbowroom"))
        return "central-manager.conf (DEFRAG_NAME is not elbowroom)";
    if (rate != 0)
        return "central-manager.conf read last (DEFRAG_DRAINING_MACHINES_PER_HOUR is not 0)";
    if (number_or(advice, defrag, "ENABLE_RUNTIME_CONFIG", 0) == 0 || is_blank(settable))
        return "central-manager.conf read last (the daemon's knobs cannot be set at run time)";
    if (number_or(advice, defrag, "DEFRAG_INTERVAL", 0) >= (double)advice->inputs->settings->lease)
        return "a DEFRAG_INTERVAL well below the lease";
    return NULL;
}

void check_steering(struct advice *advice, const struct daemon *defrag)
{
    const struct settings *settings = advice->inputs->settings;
    const char *list = macro_text(advice, defrag, "DAEMON_LIST");
    const char *name = knob_text(advice, defrag, KNOB_DEFRAG_NAME);
    double rate = 0;
    if (list == NULL || name == NULL || !knob_number(advice, defrag, KNOB_DEFRAG_RATE, &rate))
        return;
    const char *lack = NULL;
    if (defrag->unlisted)
        lack = "central-manager.conf (DEFRAG is not in DAEMON_LIST)";
    else if (settings->steer_defrag)
        lack = why_not_steerable(advice, defrag, name, rate);
    else if (!settings->evict)
        lack = "evict = yes, since steer_defrag is off";
    else if (rate <= 0)
        lack = "a DEFRAG_DRAINING_MACHINES_PER_HOUR above 0, since steer_defrag is off";
    note_need(advice, defrag, NEED_DAEMON, lack);
}
