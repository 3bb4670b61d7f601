/* The limits of an evaluation, and the memory for what it makes. */
#include "classad/run.h"

#include <string.h>

struct classad_value run_give_up(struct classad_run *run, const char *format, ...)
{
    if (run->unknown == NULL) {
        va_list arguments;
        va_start(arguments, format);
        run->unknown = printable(run->arena, arena_vprintf(run->arena, format, arguments));
        va_end(arguments);
    }
    return ERROR_VALUE;
}

void *run_allocate(struct classad_run *run, size_t count, size_t size)
{
    if (!run_charge(run, count * size / CLASSAD_BYTES_PER_STEP))
        return NULL;
    void *memory = arena_alloc(run->arena, count, size);
    if (memory == NULL)
        run_give_up(run, "out of memory");
    return memory;
}

void run_append(struct classad_run *run, struct text *text, const char *bytes, size_t length)
{
    if (text->length + length > CLASSAD_TEXT_LIMIT)
        run_give_up(run, "a string grows longer than %zu MB", CLASSAD_TEXT_LIMIT >> 20);
    if (run_charge(run, 1 + length / CLASSAD_BYTES_PER_STEP))
        text_add_bytes(text, bytes, length);
}

struct classad_value run_substring(struct classad_run *run, const char *bytes, size_t length)
{
    char *copy = run_allocate(run, length + 1, 1);
    return copy == NULL ? ERROR_VALUE : string_value(memcpy(copy, bytes, length));
}

struct classad_value run_list(struct classad_run *run, const struct classad_value *items,
                              size_t count)
{
    struct classad_list *list = run_allocate(run, 1, sizeof *list);
    if (list == NULL)
        return ERROR_VALUE;
    *list = (struct classad_list){.items = items, .count = count};
    return (struct classad_value){CLASSAD_LIST, .list = list};
}
