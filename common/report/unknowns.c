/* The figures that the cycles of earlier releases lack. */
#include "report/report.h"

#include <math.h>

/* Those cycles count such cores under other causes, so the causes still add up. */
double use_core_seconds(const struct report *report, enum use use)
{
    const bool is_detail = use == USE_CLOSED || use == USE_LIMITED || use == USE_CLAIMED;
    return is_detail && report->undetailed_seconds == report->seconds ? NAN
                                                                      : report->core_seconds[use];
}

/* A sum over a part of the range would pass for the whole. */
static double if_whole(const struct report *report, double sum)
{
    return report->undetailed_seconds == 0 ? sum : NAN;
}

double stranded_gpu_seconds(const struct report *report)
{
    return if_whole(report, report->stranded_gpu_seconds);
}

double group_core_seconds(const struct report *report, const struct tally *group)
{
    return if_whole(report, group->wide_core_seconds);
}

double group_below_quota_seconds(const struct report *report, const struct tally *group)
{
    return group->has_quota || group->blocked_seconds == 0
               ? if_whole(report, (double)group->below_quota_seconds)
               : NAN;
}
