/* Quantities as people type and read them. Parsers take text without surrounding space. */
#ifndef ELBOWROOM_BASE_UNITS_H
#define ELBOWROOM_BASE_UNITS_H

#include "base/arena.h"

#include <stdint.h>

#define MINUTE INT64_C(60)
#define HOUR INT64_C(3600)
#define DAY INT64_C(86400)

/* The largest time, duration or size anywhere. Sums of them stay far from overflow. */
#define QUANTITY_MAX INT64_C(1000000000000)

/* Later than any time, and longer than any duration. */
#define NEVER (INT64_MAX / 4)

/* "90", "10m", "10 min", "1.5 hours", "1h30m", "2d". A bare number is seconds. */
int parse_duration(const char *text, int64_t *seconds, struct error *error);

/* yes/no, on/off, true/false, y/n and 1/0, in any case. */
int parse_switch(const char *text, bool *on, struct error *error);

int parse_integer(const char *text, int64_t low, int64_t high, int64_t *value, struct error *error);

/* A decimal number from 0 to QUANTITY_MAX, perhaps followed by %, which sets `percent`. */
int parse_number(const char *text, double *value, bool *percent, struct error *error);

/* "45s", "10m", "2h 5m", "3d 4h": the two largest units. */
const char *format_duration(struct arena *arena, int64_t seconds);

/* "512 MB", "40 GB", "1.5 GB", "16000 MB": never rounded. */
const char *format_megabytes(struct arena *arena, int64_t megabytes);

/* "2026-03-01 14:05 UTC". */
const char *format_utc(struct arena *arena, int64_t time);

#endif
