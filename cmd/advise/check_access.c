/* Whether ordinary users may write marks, and so make or end a reservation. */
#include "checks.h"

#include <string.h>

#define STARTD_WRITE "ALLOW_WRITE_STARTD"

/* ALLOW_WRITE_STARTD wins over ALLOW_WRITE, and over STARTD.ALLOW_WRITE too. */
static const char *allow_knob(struct advice *advice, const struct daemon *startd, const char *level)
{
    const char *own = WORDS(advice, "ALLOW_%s_STARTD", level);
    const struct macro *macro = conf_find(startd->conf, startd->scope, own);
    return macro != NULL && !is_blank(macro->value) ? own : WORDS(advice, "ALLOW_%s", level);
}

/* Returns "" if no line sets the list, and NULL, as macro_text does, if it is not known. */
static const char *allowed(struct advice *advice, const struct daemon *startd, const char *level)
{
    const char *name = allow_knob(advice, startd, level);
    return conf_find(startd->conf, startd->scope, name) != NULL ? macro_text(advice, startd, name)
                                                                : "";
}

/*
 * An entry is USER@DOMAIN/HOST, or either half. One that names no user stands for every account on
 * its hosts; but a single host that may administer the pool is taken to have no ordinary users.
 */
static bool admits_users(struct advice *advice, const char *entry, const char *administrators)
{
    const size_t user = strcspn(entry, "@");
    if (entry[user] == '@')
        return strcspn(entry, "*") < user || starts_with(entry, "unauthenticated@") ||
               starts_with(entry, "anonymous@");
    return strpbrk(entry, "*/") != NULL || !lists_word(advice->arena, administrators, entry);
}

/* Returns the first entry of the list that does, or NULL. */
static const char *open_entry(struct advice *advice, const char *list, const char *administrators)
{
    const char *entry = NULL;
    do
        entry = list_next(advice->arena, &list, WORD_SEPARATORS);
    while (entry != NULL && !admits_users(advice, entry, administrators));
    return entry;
}

/* It keeps the accounts that `writers` names. */
static const char *writers_fix(struct advice *advice, const struct daemon *startd,
                               const char *writers)
{
    struct text list = {.arena = advice->arena};
    text_printf(&list, "$(%s) $(%s)", allow_knob(advice, startd, "DAEMON"),
                allow_knob(advice, startd, "ADMINISTRATOR"));
    for (const char *entry;
         (entry = list_next(advice->arena, &writers, WORD_SEPARATORS)) != NULL;) {
        if (!admits_users(advice, entry, ""))
            text_printf(&list, " %s", entry);
    }
    return WORDS(advice, "# If elbowroom's account is in neither list, add it at the end.\n%s",
                 macro_line(advice, startd, STARTD_WRITE, text_string(&list)));
}

void check_writers(struct advice *advice, const struct daemon *startd)
{
    /* The first two bring WRITE with them. */
    enum { ADMINISTRATORS, DAEMONS, WRITERS, LISTS };
    static const char *const levels[LISTS] = {"ADMINISTRATOR", "DAEMON", "WRITE"};
    const char *lists[LISTS], *entry = NULL;
    if (!has_execute_conf(advice, startd))
        return;
    size_t open = 0;
    for (; open < LISTS; open++) {
        lists[open] = or_blank(allowed(advice, startd, levels[open]));
        if ((entry = open_entry(advice, lists[open], lists[ADMINISTRATORS])) != NULL)
            break;
    }
    if (entry == NULL)
        return;
    /* Where daemons have no list of their own, they may depend on that of WRITE. */
    const bool fixable = open == WRITERS && !is_blank(lists[DAEMONS]);
    remark(advice, startd,
           (struct remark){
               LEVEL_WARNING,
               .text = WORDS(advice,
                             "%s has `%s`, so ordinary users may write marks into the machine's ad "
                             "with condor_update_machine_ad. They can reserve it for themselves, "
                             "or end a reservation. Jobs do not need that right.%s",
                             allow_knob(advice, startd, levels[open]), entry,
                             fixable ? ""
                                     : " First name accounts in ALLOW_DAEMON and "
                                       "ALLOW_ADMINISTRATOR, as `use SECURITY : recommended_v9_0` "
                                       "does. Then advise gives the line that stops it."),
               .fix = fixable ? writers_fix(advice, startd, lists[WRITERS]) : NULL});
}
