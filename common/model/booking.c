#include "model/booking.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#define LIBBSD_NETBSD_VIS 1
#include <vis.h>

#define AT(member) offsetof(struct taken_node, member)
const struct field taken_facts[] = {
    {"since", FIELD_OPTIONAL, AT(since), NULL},
    {"startds", FIELD_OPTIONAL, AT(startds), NULL},
    {"ran", FIELD_OPTIONAL, AT(ran), NULL},
    {"failure", FIELD_TEXT, AT(failure), NULL},
    {"ended", FIELD_OPTIONAL, AT(ended), NULL},
    {"done", FIELD_OPTIONAL, AT(done), NULL},
    {0},
};

int64_t hosts_at_once(const struct booking *booking, int64_t hosts)
{
    if (booking->at_once == 0)
        return INT64_MAX;
    return (int64_t)(booking->at_once < 1 ? ceil(booking->at_once * (double)hosts - 1e-9)
                                          : booking->at_once);
}

struct shape booked_size(const struct booking *booking, struct shape total)
{
    struct shape size = booking->shape;
    if (size.memory_mb == 0)
        size.memory_mb = total.memory_mb / MAX(total.cpus, 1) * size.cpus;
    return size;
}

/* A name from the pool must not lead out of the folder, nor be hidden in it. */
static const char *file_name(const char *name, struct arena *arena)
{
    char *encoded = arena_alloc(arena, 4 * strlen(name) + 1, 1);
    if (encoded == NULL)
        return "";
    strvis(encoded, name, VIS_HTTPSTYLE);
    return encoded[0] == '.' ? arena_printf(arena, "%%2e%s", encoded + 1) : encoded;
}

const char *taken_file(const struct taken_node *node, struct arena *arena)
{
    return arena_printf(arena, TAKEN_FOLDER "/%s%s/%s", file_name(node->booking, arena),
                        node->occasion == 0 ? "" : arena_printf(arena, "@%" PRId64, node->occasion),
                        file_name(or_blank(node->node), arena));
}
