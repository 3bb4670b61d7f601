#include "model/booking.h"

#include <inttypes.h>

#define LIBBSD_NETBSD_VIS 1
#include <vis.h>

#define AT(member) offsetof(struct taken_node, member)
const struct field taken_facts[] = {
    {"since", FIELD_OPTIONAL, AT(since), NULL}, {"startds", FIELD_OPTIONAL, AT(startds), NULL},
    {"picks", FIELD_OPTIONAL, AT(picks), NULL}, {"ran", FIELD_OPTIONAL, AT(ran), NULL},
    {"failure", FIELD_TEXT, AT(failure), NULL}, {"ended", FIELD_OPTIONAL, AT(ended), NULL},
    {"done", FIELD_OPTIONAL, AT(done), NULL},   {0},
};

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
