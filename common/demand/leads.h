/*
 * A job with many of its submitter's ahead of it is not offered to the negotiator. But once one of
 * those is matched, the schedd fills the rest of that machine from the submitter's whole queue. So
 * room for such a job includes room for a small one, its lead.
 */
#ifndef ELBOWROOM_DEMAND_LEADS_H
#define ELBOWROOM_DEMAND_LEADS_H

#include "base/index.h"
#include "demand/limits.h"

#define CODE_NOT_OFFERED "not-offered"

struct leads {
    struct index submitters;
    struct lead_list *lists; /* numbered as those */
    size_t list_count;
    struct index pairs;
    const struct class_set **shared; /* numbered as those: the classes that both sets have */
    size_t shared_count;
    struct arena *arena;
};

struct leads find_leads(const struct pool *pool, struct accounts *accounts, struct arena *arena);

/* Gives the demand a lead, and matches that hold both. Without one, it is left with no match. */
void give_lead(struct leads *leads, struct demand *demand);

/* Returns words on why the demand needs a lead, and how its owner can do without. */
const char *why_hidden(const struct demand *demand, struct arena *arena);

#endif
