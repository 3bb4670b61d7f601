#include "stream/books_rows.h"

#include "model/books.h"

static const struct field quota_fields[] = {
    {"name", FIELD_TEXT, offsetof(struct group_quota, name), NULL},
    {"used", FIELD_REAL, offsetof(struct group_quota, used), NULL},
    {"requested", FIELD_REAL, offsetof(struct group_quota, requested), NULL},
    {"quota", FIELD_REAL, offsetof(struct group_quota, quota), NULL},
    {"subtree_quota", FIELD_REAL, offsetof(struct group_quota, subtree_quota), NULL},
    {"config_quota", FIELD_REAL, offsetof(struct group_quota, config_quota), NULL},
    {"surplus", FIELD_WORD, offsetof(struct group_quota, surplus), surplus_words},
    {"sort_key", FIELD_REAL, offsetof(struct group_quota, sort_key), NULL},
    {0},
};

static const struct field submitter_fields[] = {
    {"name", FIELD_TEXT, offsetof(struct submitter_rank, name), NULL},
    {"priority", FIELD_REAL, offsetof(struct submitter_rank, priority), NULL},
    {"below_floor", FIELD_SWITCH, offsetof(struct submitter_rank, below_floor), NULL},
    {0},
};

static const struct field limit_fields[] = {
    {"name", FIELD_TEXT, offsetof(struct limit, name), NULL},
    {"limit_type", FIELD_WORD, offsetof(struct limit, type), limit_type_words},
    {"used", FIELD_REAL, offsetof(struct limit, used), NULL},
    {"maximum", FIELD_REAL, offsetof(struct limit, maximum), NULL},
    {0},
};

const struct record_type quota_type = {"quota", sizeof(struct group_quota), {{quota_fields, 0}}};
const struct record_type submitter_type = {
    "submitter", sizeof(struct submitter_rank), {{submitter_fields, 0}}};
const struct record_type limit_type = {"limit", sizeof(struct limit), {{limit_fields, 0}}};
