/* classad-quote [--config] STRING: prints a ClassAd expression for the string. */
#include "classad/value.h"

#include <err.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 2 && argc != 3)
        errx(2, "usage: classad-quote [--config] STRING");
    struct arena arena = {0};
    puts(argc == 3 ? classad_quote_for_config(&arena, argv[2]) : classad_quote(&arena, argv[1]));
    arena_free(&arena);
    return fclose(stdout) != 0;
}
