/* How often and how harshly condor_defrag drains, and whether elbowroom can take it over. */
#include "checks.h"

#include "sample.h"

#include <math.h>

/* What condor_defrag adds before it rounds down. */
#define ROUNDING_SLACK 0.00001

void check_rate(struct advice *advice, const struct daemon *defrag)
{
    double rate = 0, interval = 0;
    if (!knob_number(advice, defrag, KNOB_DEFRAG_RATE, &rate) || rate <= 0 ||
        !knob_number(advice, defrag, KNOB_DEFRAG_INTERVAL, &interval) || interval < 1 ||
        rate * interval / HOUR + ROUNDING_SLACK >= 1)
        return;
    const char *least_rate = WORDS(advice, "%g", ceil(100 * HOUR / interval) / 100);
    const char *least_interval = WORDS(advice, "%.0f", ceil(HOUR / rate));
    remark(advice, defrag,
           (struct remark){
               .level = LEVEL_ERROR,
               .text = WORDS(advice,
                             "DEFRAG_DRAINING_MACHINES_PER_HOUR = %g at DEFRAG_INTERVAL = %g is "
                             "%.2f machines a poll, which condor_defrag rounds down to 0. It "
                             "drains only when it catches up at the turn of an hour or a day.",
                             rate, interval, fmin(rate * interval / HOUR, 0.99)),
               .fix = WORDS(advice, "%s# or, to keep the rate: %s",
                            knob_line(advice, defrag, KNOB_DEFRAG_RATE, least_rate),
                            knob_line(advice, defrag, KNOB_DEFRAG_INTERVAL, least_interval))});
}

void check_schedule(struct advice *advice, const struct daemon *defrag)
{
    const char *schedule = knob_text(advice, defrag, KNOB_DEFRAG_SCHEDULE);
    if (schedule != NULL && lists_word(advice->arena, "quick fast", schedule))
        remark(advice, defrag,
               (struct remark){
                   .level = drains_by_itself(advice, defrag) ? LEVEL_ERROR : LEVEL_WARNING,
                   .text = WORDS(advice,
                                 "DEFRAG_DRAINING_SCHEDULE is %s, which ignores retirement time: "
                                 "each drain kills every job on its machine.",
                                 schedule),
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

/* Returns what method = defrag lacks of the daemon, or NULL. */
static const char *lack_of(struct advice *advice, const struct daemon *defrag, const char *name)
{
    const struct settings *settings = advice->inputs->settings;
    if (!settings->steer_defrag && !settings->evict)
        return "evict = yes, since steer_defrag is off";
    if (!settings->steer_defrag)
        return drains_by_itself(advice, defrag)
                   ? NULL
                   : "a DEFRAG_DRAINING_MACHINES_PER_HOUR above 0, since steer_defrag is off";
    if (!same_text(name, "elbowroom") || drains_by_itself(advice, defrag) ||
        number_or(advice, defrag, "ENABLE_RUNTIME_CONFIG", 0) == 0)
        return "central-manager.conf, read after every other file that sets condor_defrag's knobs";
    if (number_or(advice, defrag, "DEFRAG_INTERVAL", 0) >= (double)settings->lease)
        return "a DEFRAG_INTERVAL well below the lease";
    return NULL;
}

void check_steering(struct advice *advice, const struct daemon *defrag)
{
    const char *name = knob_text(advice, defrag, KNOB_DEFRAG_NAME);
    if (name != NULL)
        note_need(advice, defrag, NEED_DAEMON, lack_of(advice, defrag, name));
}
