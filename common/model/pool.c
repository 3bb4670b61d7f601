#include "model/pool.h"

const char *const method_words[] = {"", "defrag", "drain", "reserve", NULL};
const char *const ending_words[] = {"", "taken", "unneeded", "timed-out", "unused", "failed", NULL};
const char *const slot_type_words[] = {"partitionable", "shared", "static", NULL};
const char *const verdict_words[] = {"",        "small",   "fits", "blocked", "waiting-turn",
                                     "nowhere", "unknown", NULL};
const char *const daemon_state_words[] = {"unknown", "off", "on", NULL};
