/* The input is a file of ads. It is read strictly and leniently, and each ad is kept and used. */
#include "classad/reader.h"
#include "classad/eval.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define FILE_NAME "input"
#define EVALUATED 4 /* of an ad's attributes: each may take the whole step limit */

struct state {
    struct classad_store store;
    struct classad_evaluator evaluator;
    const struct classad *previous;
};

static int use_ad(const struct classad *ad, void *context, struct error *error)
{
    struct state *state = context;
    const struct classad *kept = classad_keep(&state->store, ad, NULL, NULL);
    if (kept == NULL)
        return fail_memory(error);
    for (uint32_t i = 0; i < ad->count; i++) {
        const char *name = ad->attributes[i].name->text, *text = classad_text(kept, name);
        if (text == NULL || strcmp(text, ad->attributes[i].definition->text) != 0) {
            warnx("the kept ad has lost %s", name);
            abort();
        }
        if (i + EVALUATED >= ad->count)
            classad_get(&state->evaluator, name, ad, state->previous);
        classad_evaluator_reset(&state->evaluator);
    }
    state->previous = kept;
    return 0;
}

static void read_ads(int descriptor, bool lenient)
{
    struct arena arena = {0};
    struct state state = {.store = {.arena = &arena}};
    struct classad_reading reading = {.each = use_ad, .context = &state, .lenient = lenient};
    struct error error;
    if (lseek(descriptor, 0, SEEK_SET) < 0)
        err(1, "cannot rewind the input");
    if (classad_read_descriptor(&reading, descriptor, FILE_NAME, &error) < 0 &&
        strncmp(error.message, FILE_NAME ":", sizeof FILE_NAME) != 0) {
        warnx("the message names no file: %s", error.message);
        abort();
    }
    classad_evaluator_free(&state.evaluator);
    arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const int descriptor = memfd_create(FILE_NAME, MFD_CLOEXEC);
    if (descriptor < 0 || write(descriptor, data, size) != (ssize_t)size)
        err(1, "cannot store the input");
    read_ads(descriptor, false);
    read_ads(descriptor, true);
    close(descriptor);
    return 0;
}
