#include "base/lines.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* stdio's own 4 KB would take a system call for every few rows. */
#define BLOCK_SIZE ((size_t)64 * 1024)

static void start(struct lines *lines, int descriptor, const char *name)
{
    *lines = (struct lines){.name = name, .file = descriptor < 0 ? NULL : fdopen(descriptor, "r")};
    lines->open_errno = errno;
    if (lines->file == NULL && descriptor >= 0)
        close(descriptor);
    if (lines->file != NULL && (lines->block = malloc(BLOCK_SIZE)) != NULL)
        setvbuf(lines->file, lines->block, _IOFBF, BLOCK_SIZE);
}

void lines_attach(struct lines *lines, int descriptor, const char *name)
{
    start(lines, fcntl(descriptor, F_DUPFD_CLOEXEC, 0), name);
}

static int fail_to_read(const struct lines *lines, struct error *error)
{
    return fail(error, "cannot read %s: %s", lines->name,
                strerror(lines->file == NULL ? lines->open_errno : errno));
}

int lines_open(struct lines *lines, const char *path, struct error *error)
{
    if (strcmp(path, "-") == 0)
        lines_attach(lines, STDIN_FILENO, "standard input");
    else
        start(lines, open(path, O_RDONLY | O_CLOEXEC), path);
    return lines->file == NULL ? fail_to_read(lines, error) : 0;
}

int lines_next(struct lines *lines, struct error *error)
{
    lines->fault = NULL;
    if (lines->file == NULL)
        return fail_to_read(lines, error);
    const ssize_t got = getline(&lines->buffer, &lines->capacity, lines->file);
    lines->unterminated = got > 0 && lines->buffer[got - 1] != '\n';
    if ((got < 0 || lines->unterminated) && !feof(lines->file))
        return fail_to_read(lines, error);
    if (got < 0)
        return 0;
    char *line = lines->line = lines->buffer;
    size_t length = (size_t)got - !lines->unterminated;
    lines->number++;
    lines->overlong = length > LINE_LIMIT;
    length = MIN(length, LINE_LIMIT);
    lines->crlf = length > 0 && line[length - 1] == '\r';
    length -= lines->crlf;
    line[length] = '\0';
    lines->length = length;
    /* On any line, because files get joined with cat. */
    if (length >= 3 && memcmp(line, "\xEF\xBB\xBF", 3) == 0) {
        lines->line += 3;
        lines->length -= 3;
    }
    if (strlen(line) < length)
        lines->fault =
            "a NUL byte: the file is compressed, binary or UTF-16; it must be UTF-8 text";
    else if (lines->overlong && !lines->cut_overlong)
        lines->fault = "the line is longer than the limit of " LINE_LIMIT_TEXT;
    return lines->fault == NULL ? 1 : fail_at(lines, error, "%s", lines->fault);
}

void lines_close(struct lines *lines)
{
    if (lines->file != NULL)
        fclose(lines->file);
    free(lines->block);
    free(lines->buffer);
    *lines = (struct lines){.name = lines->name};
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
