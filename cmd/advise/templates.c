#include "templates.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

/* In `lines`, $(1) is the first argument, $(2+) all from the second on, and $(1:X) has a default.
 */
static const struct template
{
    const char *pattern;
    const char *lines;         /* NAME=VALUE, each ended by a semicolon */
    const char *unknown_knobs; /* knobs that it sets in ways not followed here */
}
templates[] = {
    {"ROLE:Personal", "DAEMON_LIST=MASTER COLLECTOR NEGOTIATOR STARTD SCHEDD;", ""},
    {"ROLE:@(CentralManager|get_htcondor_central_manager)",
     "DAEMON_LIST=$(DAEMON_LIST) COLLECTOR NEGOTIATOR;", ""},
    {"ROLE:Execute", "DAEMON_LIST=$(DAEMON_LIST) STARTD;", ""},
    /* It gives WRITE to daemons alone in HTCondor 23, and to everybody in 25. */
    {"ROLE:get_htcondor_execute", "DAEMON_LIST=$(DAEMON_LIST) STARTD;", "ALLOW_WRITE"},
    {"ROLE:?(get_htcondor_)Submit", "DAEMON_LIST=$(DAEMON_LIST) SCHEDD;", ""},
    {"FEATURE:PartitionableSlot",
     "SLOT_TYPE_$(1:1)=$(2+:100%);SLOT_TYPE_$(1:1)_PARTITIONABLE=true;NUM_SLOTS_TYPE_$(1:1)=1;",
     ""},
    {"FEATURE:StaticSlots",
     "SLOT_TYPE_$(1:1)=$(3+);SLOT_TYPE_$(1:1)_PARTITIONABLE=false;"
     "NUM_SLOTS_TYPE_$(1:1)=$(2:$(NUM_CPUS));",
     ""},
    {"FEATURE:REMOTE_?(RUNTIME_)CONFIG",
     "SETTABLE_ATTRS_CONFIG=$(SETTABLE_ATTRS_CONFIG) $(1+);ENABLE_RUNTIME_CONFIG=true;", ""},
    {"POLICY:Always_Run_Jobs",
     "START=true;PREEMPT=false;MAXJOBRETIREMENTTIME=2147483647;CLAIM_WORKLIFE=1200;"
     "NEGOTIATOR_CONSIDER_PREEMPTION=false;PREEMPTION_REQUIREMENTS=false;",
     ""},
    {"POLICY:Limit_Job_Runtimes",
     "MAX_JOB_RUNTIME=$(1:24*3600);MAXJOBRETIREMENTTIME=$(MAX_JOB_RUNTIME)+120;"
     "PREEMPT=Activity == \"Busy\" && $(ActivityTimer) > $(MAX_JOB_RUNTIME);",
     ""},
    {"POLICY:Desktop", "MAXJOBRETIREMENTTIME=0;CLAIM_WORKLIFE=;", "START PREEMPT"},
    {"POLICY:UWCS_Desktop", "",
     "START PREEMPT PREEMPTION_REQUIREMENTS MAXJOBRETIREMENTTIME CLAIM_WORKLIFE"},
    /* These take the retirement time only from a job that breaks a limit. */
    {"POLICY:@(Preempt_If|Hold_If|Want_Hold_If)*", "", "PREEMPT"},
    {"SECURITY:recommended*",
     "ALLOW_WRITE=*;ALLOW_DAEMON=$(1:condor)@*;"
     "ALLOW_ADMINISTRATOR=$(1:condor)@* $(2:root@*) $(3+);",
     ""},
    {"SECURITY:@(get_htcondor_idtokens|host_based|user_based)", "", "ALLOW_WRITE"},
    /* These set nothing that is checked. */
    {"SECURITY:*", "", ""},
    {"POLICY:@(STARTD_PUBLISH_CpusUsage|OnlyRegisteredCheckpointDestinations)", "", ""},
    {"FEATURE:@(GPUs*|*Cron*|Monitor|CommonCloud*|ADSTASH|GANGLIA|KRB|OAUTH|PelicanCache|HPC_ANNEX|"
     "*Usermap*|AssignAccountingGroup|ChildCollector|JobsHaveInstanceIDs|*_POLICY_VALUES|"
     "POLICY_EXPR_FRAGMENTS)",
     "", ""},
};

/* Returns the length of the text up to the first comma outside brackets. */
static size_t item_length(const char *text)
{
    size_t length = 0;
    for (int depth = 0; text[length] != '\0' && (text[length] != ',' || depth > 0); length++)
        depth += (text[length] == '(') - (text[length] == ')');
    return length;
}

static const char *next_item(const char *list)
{
    list += item_length(list);
    return list + (*list == ',');
}

static const char *with_arguments(struct arena *arena, const char *lines, const char *arguments)
{
    struct text text = {.arena = arena};
    struct reference reference;
    for (; next_reference(arena, lines, &reference); lines = reference.end) {
        if (!isdigit((unsigned char)reference.name[0])) {
            text_add_bytes(&text, lines, (size_t)(reference.end - lines));
            continue;
        }
        const char *from = arguments;
        for (char number = '1'; number < reference.name[0]; number++)
            from = next_item(from);
        const char *value =
            trimmed(arena, from, reference.name[1] == '+' ? strlen(from) : item_length(from));
        text_add_bytes(&text, lines, (size_t)(reference.start - lines));
        text_add(&text, is_blank(value) ? or_blank(reference.fallback) : value);
    }
    text_add(&text, lines);
    return text_string(&text);
}

static int use_template(struct conf *conf, const struct template *template, const char *arguments,
                        const char *unfollowed, const char *why_unknown, struct error *error)
{
    struct arena *arena = conf->names.arena;
    for (const char *line = template->lines; *line != '\0'; line = strchr(line, ';') + 1) {
        const char *equals = strchr(line, '=');
        const char *name = arena_strndup(arena, line, (size_t)(equals - line));
        const char *value = arena_strndup(arena, equals + 1, strcspn(equals + 1, ";"));
        if (conf_set(conf, with_arguments(arena, name, arguments),
                     with_arguments(arena, value, arguments), why_unknown, error) < 0)
            return -1;
    }
    const char *rest = template->unknown_knobs;
    for (const char *name; (name = list_next(arena, &rest, WORD_SEPARATORS)) != NULL;) {
        if (conf_set(conf, name, "", unfollowed, error) < 0)
            return -1;
    }
    return 0;
}

int use_templates(struct conf *conf, const char *category, const char *list, const char *place,
                  const char *why_unknown, struct error *error)
{
    struct arena *arena = conf->names.arena;
    for (; *list != '\0'; list = next_item(list)) {
        const char *item = trimmed(arena, list, item_length(list));
        const char *open = strchrnul(item, '(');
        const char *close = strrchr(open, ')');
        const char *name =
            arena_printf(arena, "%s:%s", category, trimmed(arena, item, (size_t)(open - item)));
        const char *arguments =
            close != NULL ? arena_strndup(arena, open + 1, (size_t)(close - open - 1)) : "";
        const char *unfollowed = arena_printf(arena, "%s %s is not followed here", place, name);
        const struct template *template = templates;
        while (template <templates + COUNT_OF(templates) &&
                         fnmatch(template->pattern, name, FNM_EXTMATCH | FNM_CASEFOLD) != 0)
            template ++;
        if (template == templates + COUNT_OF(templates))
            conf_note_unread(conf, unfollowed);
        else if (use_template(conf, template, arguments, unfollowed, why_unknown, error) < 0)
            return -1;
    }
    return 0;
}
