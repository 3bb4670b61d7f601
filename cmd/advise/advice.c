#include "advice.h"

#include "sample.h"

#include <math.h>
#include <string.h>

static void add_place(struct remark *remark, const struct daemon *daemon)
{
    if (remark->last_place == daemon->where)
        return;
    remark->last_place = daemon->where;
    for (size_t i = 0; i < remark->place_count; i++) {
        if (same_text(remark->places[i], daemon->where))
            return;
    }
    const bool shown = remark->place_count < PLACES_SHOWN;
    if (shown)
        remark->places[remark->place_count++] = daemon->where;
    remark->more += daemon->count - shown;
}

void remark(struct advice *advice, const struct daemon *daemon, struct remark said)
{
    said.check = said.check != NULL ? said.check : advice->check;
    if (said.fix != NULL && said.paste_on == NULL && daemon != NULL)
        said.paste_on = roles[daemon->role].host;
    const size_t number =
        index_add(&advice->keys, WORDS(advice, "%d %s %s %s", (int)said.level, said.check,
                                       said.text, or_blank(said.fix)));
    if (number == advice->count &&
        ARENA_PUSH(advice->arena, advice->remarks, advice->count) != NULL)
        advice->remarks[number] = said;
    if (number < advice->count && daemon != NULL)
        add_place(&advice->remarks[number], daemon);
}

void not_checked(struct advice *advice, const struct daemon *daemon, const char *why)
{
    remark(advice, daemon, (struct remark){.level = LEVEL_NOT_CHECKED, .text = why});
}

void note_need(struct advice *advice, const struct daemon *daemon, enum need need, const char *lack)
{
    struct need_state *need_state = &advice->needs[need];
    need_state->met |= lack == NULL;
    if (lack != NULL && need_state->lack == NULL) {
        need_state->lack = lack;
        need_state->unmet = daemon->where;
    }
}

const char *macro_text(struct advice *advice, const struct daemon *daemon, const char *name)
{
    const struct expansion value = conf_get(daemon->conf, daemon->scope, name);
    if (value.why_unknown != NULL)
        not_checked(advice, daemon, WORDS(advice, "%s is not known: %s.", name, value.why_unknown));
    else if (value.why_uncertain != NULL)
        not_checked(advice, daemon,
                    WORDS(advice, "%s may be set again later: %s.", name, value.why_uncertain));
    return value.why_unknown == NULL ? value.text : NULL;
}

const char *knob_text(struct advice *advice, const struct daemon *daemon, enum knob knob)
{
    return macro_text(advice, daemon, knob_name(daemon, knob));
}

const struct classad_expr *knob_expr(struct advice *advice, const struct daemon *daemon,
                                     enum knob knob, const char *if_blank)
{
    const char *text = knob_text(advice, daemon, knob);
    return text == NULL ? NULL : parsed(advice, is_blank(text) ? if_blank : text);
}

bool as_number(struct advice *advice, const char *text, double *number)
{
    /* HTCondor takes these for a switch, although they are no ClassAd literals. */
    if (lists_word(advice->arena, "t yes f no", text)) {
        *number = lists_word(advice->arena, "t yes", text);
        return true;
    }
    const struct classad_expr *expr = parsed(advice, text);
    return expr != NULL && classad_as_real(value_of(advice, expr, NULL, NULL), number) &&
           fabs(*number) <= (double)QUANTITY_MAX;
}

bool knob_number(struct advice *advice, const struct daemon *daemon, enum knob knob, double *number)
{
    const char *text = knob_text(advice, daemon, knob);
    return text != NULL &&
           as_number(advice, is_blank(text) ? knob_types[knob].by_default : text, number);
}

double number_or(struct advice *advice, const struct daemon *daemon, const char *name,
                 double otherwise)
{
    const struct expansion value = conf_get(daemon->conf, daemon->scope, name);
    double number = 0;
    return value.why_unknown == NULL && as_number(advice, value.text, &number) ? number : otherwise;
}

const char *macro_line(struct advice *advice, const struct daemon *daemon, const char *name,
                       const char *value)
{
    const struct macro *macro = conf_find(daemon->conf, daemon->scope, name);
    const char *dot = macro != NULL ? strchr(macro->name, '.') : NULL;
    return WORDS(advice, "%.*s%s =%s%s\n", dot != NULL ? (int)(dot - macro->name + 1) : 0,
                 dot != NULL ? macro->name : "", name, is_blank(value) ? "" : " ", value);
}

const char *knob_line(struct advice *advice, const struct daemon *daemon, enum knob knob,
                      const char *value)
{
    return macro_line(advice, daemon, knob_name(daemon, knob), value);
}

bool drains_by_itself(struct advice *advice, const struct daemon *defrag)
{
    return number_or(advice, defrag, knob_types[KNOB_DEFRAG_RATE].name, 0) > 0;
}

const struct daemon *defrag_set_to_drain(struct advice *advice)
{
    EACH_DAEMON (advice->inputs, daemon) {
        if (daemon->role == ROLE_DEFRAG && drains_by_itself(advice, daemon))
            return daemon;
    }
    return NULL;
}

bool has_execute_conf(struct advice *advice, const struct daemon *startd)
{
    if (startd->from_ads)
        return startd->machine->conf_version == CONF_VERSION;
    return number_or(advice, startd, "HasElbowroom", 0) != 0 &&
           number_or(advice, startd, "ElbowroomVersion", 0) == CONF_VERSION;
}
