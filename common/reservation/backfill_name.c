#include "reservation/backfill_name.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

bool can_be_listed(const char *word)
{
    return !is_blank(word) && strpbrk(word, ", \t\r\n\v\f") == NULL;
}

void backfill_names(struct backfill_names *names, const char *owner, int64_t limit,
                    struct origin origin)
{
    const char *const words[] = {origin.program, origin.batch};
    char *text = names->text;
    names->count = 0;
    if (!can_be_listed(owner))
        return;
    size_t length = (size_t)snprintf(text, BACKFILL_NAME_SIZE, "%s %" PRId64, owner, limit);
    for (size_t i = 0; length < BACKFILL_NAME_SIZE; i++) {
        names->lengths[names->count++] = i == 0 && limit == 0 ? strlen(owner) : length;
        if (i == COUNT_OF(words) || !can_be_listed(words[i]))
            return;
        length += (size_t)snprintf(text + length, BACKFILL_NAME_SIZE - length, " %s", words[i]);
    }
}

bool backfill_lists(const char *list, const char *owner, int64_t limit, struct origin origin)
{
    if (is_blank(list) || strstr(list, or_blank(owner)) == NULL)
        return false;
    struct backfill_names names;
    backfill_names(&names, owner, limit, origin);
    for (size_t i = names.count; i-- > 0;) {
        names.text[names.lengths[i]] = '\0';
        if (list_has(list, ",", names.text))
            return true;
    }
    return false;
}
