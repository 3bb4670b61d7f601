#include "reservation/slot_marks.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

/* "_2" for slot2@host, whatever word a site puts before the number; blank without a number. */
static const char *slot_marks_suffix(struct arena *arena, const char *slot)
{
    const char *end = slot + strcspn(slot, "@");
    const char *number = end;
    while (number > slot && isdigit((unsigned char)number[-1]))
        number--;
    return number == end || *end == '\0'
               ? ""
               : arena_printf(arena, "_%.*s", (int)(end - number), number);
}

const char *slot_marks_text(struct arena *arena, const char *lines, const char *slot)
{
    const char *suffix = slot_marks_suffix(arena, slot);
    if (is_blank(suffix))
        return lines;
    struct text text = {.arena = arena};
    for (const char *line; (line = list_next(arena, &lines, "\n")) != NULL;) {
        const int length = (int)strcspn(line, " ");
        text_printf(&text, "%.*s%s%s\n", length, line, suffix, line + length);
        /* Without MY, a job could supply a mark that the slot lacks. The negotiator of HTCondor 25
         * would work an eval() out beforehand, with no job. */
        text_printf(&text, "%.*s = MY[strcat(\"%.*s_\", MY.SlotID)]\n", length, line, length, line);
    }
    return text_string(&text);
}
