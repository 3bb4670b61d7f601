#include "quota.h"

struct group_use group_use_of(const struct accounts *accounts, const struct group_node *node)
{
    if (node == NULL || node == accounts->tree.root)
        return (struct group_use){0};
    const struct account *account = &accounts->subtrees[node - accounts->tree.nodes];
    return (struct group_use){account->name, account->used, account->maximum,
                              node->first_child != NULL, node->group->surplus != SURPLUS_NO};
}

const char *quota_text(struct group_use use, struct arena *arena)
{
    return arena_printf(arena, "%s%s uses %.10g of its quota of %.10g cores, and %s surplus",
                        use.group, use.has_subgroups ? " with its subgroups" : "", use.used,
                        use.quota, use.takes_surplus ? "may take" : "accepts no");
}
