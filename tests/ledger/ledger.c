/* The ledger holds only changes, so this checks that every cycle can be rebuilt from them. */
#include "../lib/check.h"

#include "base/random.h"
#include "base/text.h"
#include "base/units.h"
#include "ledger/day.h"
#include "ledger/directory.h"
#include "ledger/ledger.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define MIDNIGHT (20000 * DAY)
#define NAMES 6

static const char *const names[NAMES] = {"n1", "a,b", "\"q\"", " padded ", "=x", "'Zoë"};
static struct arena arena;
static struct error problem;
static const char *directory, *path;

/* What stands in a cycle, by name: its level, or -1. */
struct picture {
    int64_t clearing[NAMES], waiting[NAMES], queued[NAMES];
};

static struct picture picture_at(int64_t cycle)
{
    struct picture picture;
    for (int64_t i = 0; i < NAMES; i++) {
        struct random random = {(uint64_t)((cycle + i) / 2 * NAMES + i)};
        picture.clearing[i] = random_between(&random, -1, 2);
        picture.waiting[i] = random_between(&random, -1, 1);
        picture.queued[i] = picture.waiting[i] < 0 ? -1 : random_between(&random, 0, 1) * MIDNIGHT;
    }
    return picture;
}

static void append(struct ledger *ledger, int64_t cycle)
{
    const struct picture picture = picture_at(cycle);
    struct clearing_record clearings[NAMES];
    struct waiting waiting[NAMES];
    struct plan plan = {
        .cycle = {.time = MIDNIGHT + cycle}, .clearings = clearings, .waiting = waiting};
    for (size_t i = 0; i < NAMES; i++) {
        if (picture.clearing[i] >= 0)
            clearings[plan.clearing_count++] = (struct clearing_record){
                .machine = names[i], .marks.since = MIDNIGHT, .idle_cpus = picture.clearing[i]};
        if (picture.waiting[i] >= 0)
            waiting[plan.waiting_count++] = (struct waiting){
                .owner = names[i], .count = picture.waiting[i], .queued = picture.queued[i]};
    }
    if (!CHECK(ledger_append(ledger, &plan, false, &problem) == 0))
        puts(problem.message);
}

static int check_cycle(void *context, struct ledger_day *day, struct error *error)
{
    (void)error;
    struct picture found;
    memset(&found, -1, sizeof found);
    for (size_t i = 0; i < day->standing_count * NAMES; i++) {
        const struct entry *row = &day->standing[i / NAMES]->entry;
        if (same_text(row->machine, names[i % NAMES]))
            found.clearing[i % NAMES] = row->level;
        if (same_text(row->owner, names[i % NAMES])) {
            found.waiting[i % NAMES] = row->level;
            found.queued[i % NAMES] = row->queued;
        }
    }
    const struct picture wanted = picture_at(day->cycle.time - MIDNIGHT);
    CHECK(memcmp(&found, &wanted, sizeof found) == 0);
    ++*(int64_t *)context;
    return 0;
}

/* Returns how many cycles the file holds, having checked each. */
static int64_t read_back(void)
{
    struct ledger_day day = {0};
    int64_t cycles = 0;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    CHECK(ledger_day_read(&day, descriptor, path, check_cycle, &cycles, &problem) == 0);
    CHECK_INT(day.damaged, 0);
    close(descriptor);
    ledger_day_free(&day);
    return cycles;
}

static void test_writers_in_turn(void)
{
    struct ledger *writers[2] = {0};
    struct random random = {1};
    for (int64_t cycle = 0; cycle < 300; cycle++) {
        struct ledger **writer = &writers[random_between(&random, 0, 1)];
        if (*writer == NULL || random_between(&random, 0, 9) == 0) {
            ledger_close(*writer);
            *writer = ledger_open(directory, &problem);
        }
        append(*writer, cycle);
    }
    ledger_close(writers[0]);
    ledger_close(writers[1]);
    CHECK_INT(read_back(), 300);
    unlink(path);
}

/* Writes two cycles, and notes the file's size after each. */
static void write_two(off_t sizes[2])
{
    struct ledger *ledger = ledger_open(directory, &problem);
    struct stat file = {0};
    unlink(path);
    for (int64_t cycle = 0; cycle < 2; cycle++) {
        append(ledger, cycle);
        CHECK(stat(path, &file) == 0);
        sizes[cycle] = file.st_size;
    }
    ledger_close(ledger);
}

static void test_torn_at_every_byte(void)
{
    off_t sizes[2];
    write_two(sizes);
    for (off_t length = 0; length < sizes[1]; length++) {
        write_two(sizes);
        CHECK(truncate(path, length) == 0);
        /* A cycle that lacks only its last line end is whole. */
        const int64_t whole = (length >= sizes[0] - 1) + (length >= sizes[1] - 1);
        CHECK_INT(read_back(), whole);
        struct ledger *ledger = ledger_open(directory, &problem);
        append(ledger, 7);
        append(ledger, 8);
        ledger_close(ledger);
        if (!CHECK_INT(read_back(), whole + 2))
            printf("torn after %lld bytes\n", (long long)length);
    }
    unlink(path);
}

int main(void)
{
    char template[] = P_tmpdir "/elbowroom-ledger-XXXXXX";
    directory = mkdtemp(template);
    if (!CHECK(directory != NULL))
        return check_status();
    path = ledger_day_path(&arena, directory, MIDNIGHT);
    test_writers_in_turn();
    test_torn_at_every_byte();
    CHECK(rmdir(directory) == 0);
    arena_free(&arena);
    return check_status();
}
