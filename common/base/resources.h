/*
 * The resources that a slot is made of: HTCondor's four, and then a site's custom ones in the order
 * in which this process met them. Their numbers mean nothing to another process; their names do.
 */
#ifndef ELBOWROOM_BASE_RESOURCES_H
#define ELBOWROOM_BASE_RESOURCES_H

#include "base/index.h"

enum { RESOURCE_CPUS, RESOURCE_MEMORY, RESOURCE_GPUS, RESOURCE_DISK, RESOURCE_FIRST_CUSTOM };

/* Each costs 8 bytes in every running job. */
#define CUSTOM_RESOURCE_LIMIT 4
#define RESOURCE_LIMIT (RESOURCE_FIRST_CUSTOM + CUSTOM_RESOURCE_LIMIT)
#define RESOURCE_NAME_LIMIT 40
#define RESOURCE_ATTRIBUTE_SIZE (RESOURCE_NAME_LIMIT + sizeof "TotalSlot")

/* What ads call a resource. */
struct resource {
    char name[RESOURCE_ATTRIBUTE_SIZE]; /* what a slot has free; in lower case if it is custom */
    char total[RESOURCE_ATTRIBUTE_SIZE];
    char child[RESOURCE_ATTRIBUTE_SIZE];
    char request[RESOURCE_ATTRIBUTE_SIZE];
    char assigned[RESOURCE_ATTRIBUTE_SIZE], offline[RESOURCE_ATTRIBUTE_SIZE]; /* lists of devices */
    int64_t step;  /* by default, a startd rounds a request up to a multiple of this */
    int64_t least; /* what a job gets that asks for none */
};

/* Only resource_add changes these. */
extern struct resource resources[RESOURCE_LIMIT];
extern size_t resource_count;

/* GPUs and custom resources: most jobs take none. */
static inline bool is_optional(size_t resource)
{
    return resource == RESOURCE_GPUS || resource >= RESOURCE_FIRST_CUSTOM;
}

/* The custom resources that stand for the kinds of GPU on one slot; see ads/gpus.h. */
#define GPU_KIND_PREFIX "gpus_of_kind_"
bool is_gpu_kind(size_t resource);

/* With a resource's `request` after it: how a startd rounds that. execute.conf publishes it. */
#define ROUNDING_PREFIX "MODIFY_REQUEST_EXPR_"

/* Returns the number of the resource with this name, in any case, or NOT_FOUND. */
size_t resource_find(const char *name);

/* The same, but adds a new one. Fails for a name that no attribute can have, or past the limit. */
size_t resource_add(const char *name, struct error *error);

#define CUSTOM_TEXT_SIZE ((size_t)CUSTOM_RESOURCE_LIMIT * (RESOURCE_NAME_LIMIT + 24))

/* Writes the custom amounts above zero in the order of their names, as "fpga=1 licenses=2". */
const char *custom_format(const int64_t amounts[RESOURCE_LIMIT], char text[CUSTOM_TEXT_SIZE]);

/* Sets the custom amounts from such a text. A name that is new is an error, unless `may_add`. */
int custom_parse(const char *text, bool may_add, int64_t amounts[RESOURCE_LIMIT],
                 struct error *error);

/* Returns the custom resource that is next by name, or NOT_FOUND. Start from NOT_FOUND too. */
size_t custom_after(size_t previous);

#endif
