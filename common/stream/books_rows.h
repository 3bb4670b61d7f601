/* The rows in which the negotiator's books travel. */
#ifndef ELBOWROOM_STREAM_BOOKS_ROWS_H
#define ELBOWROOM_STREAM_BOOKS_ROWS_H

#include "base/record.h"

extern const struct record_type quota_type, submitter_type, limit_type;

#endif
