#include "clearing/marks.h"

const struct field keep_fields[] = {
    {"keep_cpus", FIELD_OPTIONAL, offsetof(struct keep, shape.cpus), NULL},
    {"keep_memory_mb", FIELD_OPTIONAL, offsetof(struct keep, shape.memory_mb), NULL},
    {"keep_gpus", FIELD_OPTIONAL, offsetof(struct keep, shape.gpus), NULL},
    {"keep_jobs", FIELD_OPTIONAL, offsetof(struct keep, jobs), NULL},
    {"keep_closes", FIELD_OPTIONAL, offsetof(struct keep, closes), NULL},
    {"keep_until", FIELD_OPTIONAL, offsetof(struct keep, until), NULL},
    {"keep_host", FIELD_TEXT, offsetof(struct keep, host), NULL},
    {0},
};
