#include "base/lines.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define READ_SIZE ((size_t)128 * 1024)

void lines_attach(struct lines *lines, int descriptor, const char *name)
{
    *lines = (struct lines){.name = name, .descriptor = descriptor};
}

int lines_open(struct lines *lines, const char *path, struct error *error)
{
    if (strcmp(path, "-") == 0) {
        lines_attach(lines, STDIN_FILENO, "standard input");
        return 0;
    }
    lines_attach(lines, open(path, O_RDONLY | O_CLOEXEC), path);
    if (lines->descriptor < 0)
        return fail_errno(error, "cannot read %s", path);
    lines->owned = true;
    return 0;
}

/* Moves what is unread to the front of the buffer, and reads more behind it. */
static int refill(struct lines *lines, struct error *error)
{
    if (lines->start > 0) {
        memmove(lines->buffer, lines->buffer + lines->start, lines->end - lines->start);
        lines->end -= lines->start;
        lines->start = 0;
    }
    if (lines->capacity - lines->end <= READ_SIZE) {
        const size_t capacity = 2 * (lines->end + READ_SIZE);
        char *buffer = realloc(lines->buffer, capacity);
        if (buffer == NULL)
            return fail_memory(error);
        lines->buffer = buffer;
        lines->capacity = capacity;
    }
    const ssize_t got =
        TEMP_FAILURE_RETRY(read(lines->descriptor, lines->buffer + lines->end, READ_SIZE));
    if (got < 0)
        return fail_errno(error, "cannot read %s", lines->name);
    lines->end += (size_t)got;
    lines->buffer[lines->end] = '\0';
    lines->at_end = got == 0;
    return 0;
}

/* Reads until the next line is in the buffer, and sets its length. */
static int find_line_end(struct lines *lines, struct error *error)
{
    for (size_t searched = 0;;) {
        const size_t held = lines->end - lines->start;
        if (held > searched) {
            const char *first = lines->buffer + lines->start;
            const char *newline = memchr(first + searched, '\n', held - searched);
            if (newline != NULL) {
                lines->length = (size_t)(newline - first);
                return 0;
            }
        }
        lines->length = searched = held;
        if (held > LINE_LIMIT) {
            lines->overlong = true;
            if (!lines->cut_overlong)
                return 0;
            lines->length = searched = LINE_LIMIT;
            lines->end = lines->start + LINE_LIMIT;
        }
        lines->unterminated = lines->at_end;
        if (lines->at_end)
            return 0;
        if (refill(lines, error) < 0)
            return -1;
    }
}

/* As lines_next, for a line that is not wholly in the buffer, or is faulty. */
static int next_with_care(struct lines *lines, struct error *error)
{
    if (find_line_end(lines, error) < 0)
        return -1;
    if (lines->start == lines->end)
        return 0;
    lines->number++;
    lines->line = lines->buffer + lines->start;
    lines->start +=
        lines->length + !(lines->unterminated || lines->start + lines->length == lines->end);
    if (lines->length > LINE_LIMIT) {
        lines->overlong = true;
        lines->length = LINE_LIMIT;
    }
    if (memchr(lines->line, '\0', lines->length) != NULL)
        return fail_at(
            lines, error,
            "a NUL byte: the file is compressed, binary or UTF-16; it must be UTF-8 text");
    if (lines->overlong && !lines->cut_overlong)
        return fail_at(lines, error, "the line is longer than the limit of %zu MB",
                       LINE_LIMIT >> 20);
    return 1;
}

int lines_next(struct lines *lines, struct error *error)
{
    const char *newline =
        lines->start < lines->end ? strchr(lines->buffer + lines->start, '\n') : NULL;
    lines->overlong = lines->unterminated = false;
    if (newline != NULL && (size_t)(newline - lines->buffer) <= LINE_LIMIT) {
        lines->number++;
        lines->line = lines->buffer + lines->start;
        lines->length = (size_t)(newline - lines->line);
        lines->start += lines->length + 1;
    } else {
        const int got = next_with_care(lines, error);
        if (got <= 0)
            return got;
    }
    lines->crlf = lines->length > 0 && lines->line[lines->length - 1] == '\r';
    lines->length -= lines->crlf;
    lines->line[lines->length] = '\0';
    /* On any line, because files get joined with cat. */
    if (lines->line[0] == '\xEF' && strncmp(lines->line, "\xEF\xBB\xBF", 3) == 0) {
        lines->line += 3;
        lines->length -= 3;
    }
    return 1;
}

void lines_close(struct lines *lines)
{
    if (lines->owned)
        close(lines->descriptor);
    free(lines->buffer);
    lines_attach(lines, -1, lines->name);
}

char *trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    text[length] = '\0';
    return text;
}
