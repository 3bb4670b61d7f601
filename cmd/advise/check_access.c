/* HTCondor's ALLOW_ lists: whether elbowroom's account may do enough, and users too much. */
#include "checks.h"

#include <string.h>

#define STARTD_WRITE "ALLOW_WRITE_STARTD"

/* Returns whether an ALLOW_ list would take it for that one account, and nobody else. */
static bool is_one_account(const char *identity)
{
    return identity != NULL && strchr(identity, '@') != NULL &&
           strpbrk(identity, "*$,/\\") == NULL && strstr(identity, "unmapped") == NULL;
}

/* ALLOW_WRITE_STARTD wins over ALLOW_WRITE, and over STARTD.ALLOW_WRITE too. */
static const char *allow_knob(struct advice *advice, const struct daemon *startd, const char *level)
{
    const char *own = WORDS(advice, "ALLOW_%s_STARTD", level);
    const struct macro *macro = conf_find(startd->conf, startd->scope, own);
    return macro != NULL && !is_blank(macro->value) ? own : WORDS(advice, "ALLOW_%s", level);
}

/* Returns the list that counts for the daemon that gave this answer. */
static const char *refusing_list(struct advice *advice, const struct daemon *refuser,
                                 const char *level)
{
    const struct inputs *inputs = advice->inputs;
    for (const struct daemon *at = inputs->daemons; at < inputs->daemons + inputs->daemon_count;
         at++) {
        if (at->role == ROLE_STARTD && same_text(at->where, refuser->where))
            return allow_knob(advice, at, level);
    }
    return WORDS(advice, "%sALLOW_%s", refuser->role == ROLE_DEFRAG ? "DEFRAG." : "", level);
}

static void report_refusal(struct advice *advice, const struct daemon *daemon, enum need need,
                           const char *level, const char *text, const char *identity)
{
    note_need(advice, daemon, need, WORDS(advice, "%s authorisation", level));
    const enum method method = advice->inputs->settings->method;
    if (!method_needs(advice, method, need))
        return;
    const char *knob = refusing_list(advice, daemon, level);
    remark(
        advice, daemon,
        (struct remark){
            LEVEL_WARNING, "not-authorised",
            WORDS(advice, "%s, which method = %s needs. With a token, it must have that level too.",
                  text, method_words[method]),
            .fix =
                identity == NULL
                    ? NULL
                    : WORDS(advice,
                            "# If this is the identity that elbowroom runs under:\n%s = $(%s) %s\n",
                            knob, knob, identity)});
}

void check_authorisation(struct advice *advice)
{
    const struct inputs *inputs = advice->inputs;
    bool defrag_answered = false;
    for (size_t i = 0; i < inputs->permission_count; i++) {
        const struct permission *asked = &inputs->permissions[i];
        const struct daemon daemon = {.role = asked->role, .where = asked->where, .count = 1};
        const enum need need = asked->role == ROLE_DEFRAG         ? NEED_CONFIG
                               : same_text(asked->level, "WRITE") ? NEED_WRITE
                                                                  : NEED_ADMINISTRATOR;
        const char *identity = is_one_account(asked->identity) ? asked->identity : NULL;
        defrag_answered |= need == NEED_CONFIG;
        if (asked->granted)
            note_need(advice, &daemon, need, NULL);
        else
            report_refusal(advice, &daemon, need, asked->level,
                           WORDS(advice, "This account (%s) is refused %s",
                                 identity != NULL ? identity : "not authenticated", asked->level),
                           identity);
    }
    /* By default nobody has CONFIG. A file that names no administrator leaves that to another. */
    const struct daemon *defrag = inputs_first(inputs, ROLE_DEFRAG);
    if (defrag_answered || !inputs->settings->steer_defrag || !advice->needs[NEED_DAEMON].met ||
        conf_find(defrag->conf, defrag->scope, "ALLOW_ADMINISTRATOR") == NULL)
        return;
    const struct expansion allowed =
        conf_expand(defrag->conf, defrag->scope, "$(ALLOW_CONFIG:)$(ALLOW_CONFIG_DEFRAG:)");
    if (is_blank(allowed.text) && allowed.why_unknown == NULL)
        report_refusal(advice, defrag, NEED_CONFIG, "CONFIG",
                       "ALLOW_CONFIG gives nobody CONFIG on condor_defrag",
                       "condor@$(TRUST_DOMAIN)");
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

/* It keeps the accounts that `writers` names, and this account if it has nothing but WRITE. */
static const char *writers_fix(struct advice *advice, const struct daemon *startd,
                               const char *writers)
{
    const struct inputs *inputs = advice->inputs;
    struct text list = {.arena = advice->arena};
    text_printf(&list, "$(%s) $(%s)", allow_knob(advice, startd, "DAEMON"),
                allow_knob(advice, startd, "ADMINISTRATOR"));
    for (const char *entry;
         (entry = list_next(advice->arena, &writers, WORD_SEPARATORS)) != NULL;) {
        if (!admits_users(advice, entry, ""))
            text_printf(&list, " %s", entry);
    }
    const char *note = "If elbowroom's account is in neither list, add it at the end.";
    for (size_t i = 1; i < inputs->permission_count; i++) {
        const struct permission *write = &inputs->permissions[i - 1], *administer = write + 1;
        if (same_text(write->where, startd->where) && same_text(write->level, "WRITE") &&
            write->granted && !administer->granted && is_one_account(write->identity)) {
            note = "The last entry is this account. Keep it only if elbowroom runs under it.";
            text_printf(&list, " %s", write->identity);
        }
    }
    return WORDS(advice, "# %s\n%s", note,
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
