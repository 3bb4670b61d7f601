/* The four formats. The caller checks ferror, and the report's arena. */
#ifndef ELBOWROOM_REPORT_FORMATS_H
#define ELBOWROOM_REPORT_FORMATS_H

#include "report/report.h"

int text_write(const struct report *report, FILE *file, struct error *error);
int html_write(const struct report *report, FILE *file, struct error *error);
void prometheus_write(const struct report *report, FILE *file);

/* Returns the table of that name, the summary for NULL, or NULL if there is none. */
const struct csv_table *csv_table_find(const char *name, struct arena *arena, struct error *error);

/* Gathers the report too, because the clearings of a long range are not all kept. */
int csv_report(struct report *report, const struct csv_table *table, int64_t now, FILE *file,
               struct error *error);

/* The rows of `metric,value`. */
void summary_write(const struct report *report, FILE *file);

#endif
