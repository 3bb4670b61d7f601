/* Prometheus's text format. Every name gets "elbowroom_" in front. The caller checks ferror. */
#ifndef ELBOWROOM_REPORT_PROMETHEUS_H
#define ELBOWROOM_REPORT_PROMETHEUS_H

#include "base/arena.h"

#include <stdio.h>

/* Comes once, before the samples of that name. */
void prometheus_gauge(FILE *file, const char *name, const char *help);

/* `labels` is NULL, or results of prometheus_label joined by commas. */
void prometheus_sample(FILE *file, const char *name, const char *labels, double value);

/* Returns name="value". */
const char *prometheus_label(struct arena *arena, const char *name, const char *value);

#endif
