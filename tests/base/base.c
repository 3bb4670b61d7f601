/* Units, text, arenas, the index and the line reader. */
#include "../lib/check.h"

#include "base/index.h"
#include "base/lines.h"
#include "base/random.h"
#include "base/text.h"
#include "base/units.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static struct arena arena;
static struct error error;

static int64_t duration(const char *text)
{
    int64_t seconds = 0;
    return parse_duration(text, &seconds, &error) < 0 ? -1 : seconds;
}

static void test_parsing(void)
{
    static const char *const no_durations[] = {
        "", "m", "1h 30", "1.2.3s", "1e3", "0x10", "nan", "inf", "5 ms", "1:30", "9999999999w"};
    CHECK_INT(duration("1w 1d 1h 1m 1s"), 694861);
    CHECK_INT(duration("1.5 hours"), 5400);
    CHECK_INT(duration("2147483648"), 2147483648);
    for (size_t i = 0; i < COUNT_OF(no_durations); i++) {
        if (!CHECK_INT(duration(no_durations[i]), -1))
            fprintf(stderr, "    for \"%s\"\n", no_durations[i]);
    }
    double number = 0;
    bool percent = false;
    CHECK(parse_number("12.5\t%", &number, &percent, &error) == 0 && number == 12.5 && percent);
    CHECK(parse_number("%", &number, &percent, &error) < 0);
    CHECK(parse_number("1000000000001", &number, &percent, &error) < 0);
}

static void test_formatting(void)
{
    CHECK_TEXT(format_duration(&arena, 0), "0s");
    CHECK_TEXT(format_duration(&arena, 61), "1m 1s");
    CHECK_TEXT(format_duration(&arena, HOUR + 59), "1h");
    CHECK_TEXT(format_duration(&arena, 15 * DAY + 4 * HOUR + 1), "15d 4h");
    CHECK_TEXT(format_megabytes(&arena, 1023), "1023 MB");
    CHECK_TEXT(format_megabytes(&arena, 1536), "1.5 GB");
    CHECK_TEXT(format_megabytes(&arena, 16385), "16385 MB");
    CHECK_TEXT(format_megabytes(&arena, 40960), "40 GB");
    CHECK_TEXT(format_utc(&arena, 4102444800), "2100-01-01 00:00 UTC");
    /* A duration in a message can be pasted into the config. */
    for (int64_t seconds = 0; seconds < DAY; seconds += seconds < HOUR ? 1 : MINUTE) {
        if (duration(format_duration(&arena, seconds)) != seconds)
            CHECK_INT(duration(format_duration(&arena, seconds)), seconds);
    }
}

static void test_text(void)
{
    struct text text = {.arena = &arena};
    CHECK_TEXT(text_string(&text), "");
    for (int i = 0; i < 10000; i++)
        text_printf(&text, "%04d,", i);
    CHECK_INT(strlen(text_string(&text)), 50000);
    CHECK_TEXT(text_string(&text) + 49990, "9998,9999,");
    CHECK_TEXT(printable(&arena, "Zoë\n\x1b[0m\x7f"), "Zoë\\n\\x1b[0m\\x7f");
    CHECK_TEXT(printable(&arena, "Zo\xeb \xc2\x9b \xef\xbf\xbf \xed\xa0\x80 \xc3"),
               "Zo\\xeb \\xc2\\x9b \\xef\\xbf\\xbf \\xed\\xa0\\x80 \\xc3");
    CHECK_TEXT(abridged(&arena, "Zoë Müller", 3), "Zoë...");
    CHECK_TEXT(abridged(&arena, "Zoë", 3), "Zoë");
    CHECK_INT(text_width("Zoë"), 3);
    CHECK_INT(text_width("山田 Zoe\xcc\x88"), 8);
    CHECK(same_text(NULL, "") && !same_text(NULL, "a"));
    CHECK_INT(edit_distance("kitten", "Sitting"), 3);
    CHECK_INT(edit_distance("", "abc"), 3);
    CHECK(edit_distance(text_string(&text), "a") == SIZE_MAX);
}

static void test_running_out(void)
{
    struct arena small = {0};
    CHECK(arena_alloc(&small, 0, 8) != NULL && arena_check(&small, &error) == 0);
    CHECK(arena_alloc(&small, SIZE_MAX / 2, 4) == NULL);
    CHECK_TEXT(arena_strdup(&small, "later"), "later");
    CHECK(arena_check(&small, &error) < 0);
    CHECK_TEXT(error.message, "out of memory");
    arena_reset(&small);
    const char *reused = arena_alloc(&small, 5, 1);
    CHECK(reused != NULL && memcmp(reused, "\0\0\0\0", 5) == 0);
    arena_free(&small);
}

/* Past where an array is a block of its own, and where the arena takes huge pages. */
static void test_growing(void)
{
    enum { COUNT = 300000 };
    struct arena large = {0};
    const char **texts = NULL;
    size_t count = 0;
    size_t wrong = 0;
    for (size_t i = 0; i < COUNT; i++) {
        const char **text = arena_push_moving(&large, &texts, &count, sizeof *texts);
        if (text != NULL)
            *text = arena_printf(&large, "%015zu", i);
    }
    for (size_t i = 0; i < count; i++)
        wrong += strtoull(texts[i], NULL, 10) != i;
    CHECK(count == COUNT && wrong == 0);
    arena_reset(&large);
    CHECK(large.held < COUNT);
    texts = NULL;
    count = 0;
    for (size_t i = 0; i < COUNT; i++)
        arena_push_moving(&large, &texts, &count, sizeof *texts);
    CHECK(large.held < 2 * sizeof *texts * COUNT);
    arena_free(&large);
}

static void test_index(void)
{
    struct index index = {.arena = &arena};
    size_t wrong = 0;
    CHECK(index_find(&index, "0") == NOT_FOUND);
    for (size_t i = 0; i < 6000; i++)
        wrong += index_add(&index, arena_printf(&arena, "%zu", i % 3000)) != i % 3000;
    CHECK_INT(wrong, 0);
    CHECK_INT(index_find(&index, "2999"), 2999);
    CHECK(index_find_bytes(&index, "1\0", 2) == NOT_FOUND);
    /* Demands are named by it, in marks that outlast an upgrade. */
    CHECK_TEXT(arena_printf(&arena, "%llx", (unsigned long long)hash_bytes("elbowroom", 9)),
               "9ae96cccbffe693f");
}

/* Lines of any length come back whole, wherever the reader's buffer ends. */
static void test_lines(void)
{
    enum { COUNT = 60 };
    size_t lengths[COUNT];
    const int file = memfd_create("lines", 0);
    for (size_t i = 0; i < COUNT; i++) {
        lengths[i] = 1 + scramble(i) % (i % 10 == 0 ? 400000 : 20000);
        dprintf(file, "%0*d%s", (int)lengths[i], 0, i + 1 == COUNT ? "" : i % 2 ? "\r\n" : "\n");
    }
    lseek(file, 0, SEEK_SET);
    struct lines lines;
    lines_attach(&lines, file, "lines");
    for (size_t i = 0; i < COUNT && CHECK_INT(lines_next(&lines, &error), 1); i++) {
        CHECK(lines.length == lengths[i] && strlen(lines.line) == lengths[i]);
        CHECK(lines.unterminated == (i + 1 == COUNT));
    }
    CHECK_INT(lines_next(&lines, &error), 0);
    CHECK_INT(lines.number, COUNT);
    lines_close(&lines);
    close(file);
}

int main(void)
{
    test_parsing();
    test_formatting();
    test_text();
    test_running_out();
    test_growing();
    test_index();
    test_lines();
    arena_free(&arena);
    return check_status();
}
