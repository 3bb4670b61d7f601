/*
 * A reservation as ClassAd expressions, which execute.conf puts into START and CLAIM_WORKLIFE.
 * They travel with the reservation, so that a machine carries only the tests that it needs.
 */
#include "reservation/start_rule.h"

#include "classad/ad.h"
#include "reservation/booked.h"

#include <inttypes.h>
#include <sys/param.h>

static const char *const prefixes[PLACES] = {"Elbowroom", "ElbowroomKeep", "ElbowroomKeep2"};

struct writing {
    struct arena *arena;
    enum place place;
    const struct reservation *marks;
    const char *awaited; /* the reference to it */
    const struct classad *terms;
};

#define TEXT(...) arena_printf(writing->arena, __VA_ARGS__)

/* Returns the machine's own expression, or NULL. */
static const char *own_term(const struct writing *writing, const char *prefix, size_t resource)
{
    const struct classad_expr *term =
        classad_lookup(writing->terms, TEXT("%s%s", prefix, resources[resource].name));
    return term == NULL ? NULL : TEXT("(%s)", classad_unparse(writing->arena, term));
}

/* What the job would get: its request, as this startd rounds it. */
static const char *asked(const struct writing *writing, size_t resource)
{
    static const char *const rounded[] = {
        [RESOURCE_CPUS] = "(MY.MODIFY_REQUEST_EXPR_REQUESTCPUS ?: TARGET.RequestCpus)",
        [RESOURCE_MEMORY] = "(MY.MODIFY_REQUEST_EXPR_REQUESTMEMORY ?: TARGET.RequestMemory)",
        [RESOURCE_DISK] = "(MY.MODIFY_REQUEST_EXPR_REQUESTDISK ?: (TARGET.RequestDisk ?: 0))"};
    const char *own = own_term(writing, TERM_ASKED, resource);
    if (own != NULL)
        return own;
    return is_optional(resource) ? TEXT("ceiling(TARGET.%s ?: 0)", resources[resource].request)
                                 : rounded[resource];
}

/* What a partitionable slot has free, or the size of a dynamic one. */
static const char *held(const struct writing *writing, size_t resource)
{
    const char *own = own_term(writing, TERM_HELD, resource);
    if (own != NULL)
        return own;
    return TEXT(is_optional(resource) ? "(MY.%s ?: 0)" : "MY.%s", resources[resource].name);
}

typedef const char *(*resource_text)(const struct writing *writing, size_t resource);

/* Joins a text for each resource that the awaited jobs need. */
static const char *each_needed(const struct writing *writing, const char *joint, resource_text part)
{
    struct text text = {.arena = writing->arena};
    for (size_t i = 0; i < resource_count; i++) {
        if (writing->marks->shape.of[i] > 0)
            text_printf(&text, "%s%s", text.length > 0 ? joint : "", part(writing, i));
    }
    return text_string(&text);
}

static const char *asks_enough(const struct writing *writing, size_t resource)
{
    return TEXT("%s > %" PRId64, asked(writing, resource),
                too_little(awaited_size(writing->marks), resource));
}

static const char *got_enough(const struct writing *writing, size_t resource)
{
    return TEXT("%s > %" PRId64, held(writing, resource),
                too_little(awaited_size(writing->marks), resource));
}

static const char *rooms_free(const struct writing *writing, size_t resource)
{
    return TEXT("%s / %" PRId64, held(writing, resource), writing->marks->shape.of[resource]);
}

static const char *leaves(const struct writing *writing, size_t resource, const char *amount)
{
    if (resource == RESOURCE_GPUS && names_gpu_kind(writing->marks->shape))
        return "true";
    const char *test =
        TEXT("%s - %s >= %s", held(writing, resource), asked(writing, resource), amount);
    return is_optional(resource) ? TEXT("(%s == 0 || %s)", asked(writing, resource), test) : test;
}

static const char *leaves_enough(const struct writing *writing, size_t resource)
{
    return leaves(writing, resource,
                  TEXT("%s * %" PRId64, writing->awaited, writing->marks->shape.of[resource]));
}

static const char *leaves_for_one(const struct writing *writing, size_t resource)
{
    return leaves(writing, resource, TEXT("%" PRId64, awaited_size(writing->marks).of[resource]));
}

/* The room will still come if this job and all others with GPUs stay. */
static const char *spares_enough(const struct writing *writing, size_t resource)
{
    const struct reservation *marks = writing->marks;
    if (resource != RESOURCE_CPUS && resource != RESOURCE_MEMORY)
        return leaves_enough(writing, resource);
    return TEXT("MY.%s - (sum(MY.ChildElbowroomGpuJob%s) ?: 0) - %s >= %" PRId64,
                resources[resource].total, resources[resource].name, asked(writing, resource),
                MAX(marks->jobs, 1) * marks->shape.of[resource]);
}

static const char *owner_in(const struct writing *writing, const char *owners)
{
    return TEXT("stringListMember(TARGET.Owner, %s, \",\")", classad_quote(writing->arena, owners));
}

/* A test that a job's attributes make an error must not spoil the others. */
static void add_way_in(struct text *ways, const char *test)
{
    text_printf(ways, "%s(%s) =?= true", ways->length > 0 ? " || " : "", test);
}

/* With ALLOW_PSLOT_PREEMPTION, the negotiator adds victims' cores to Cpus until START passes. */
static const char *in_free_room(const struct writing *writing, resource_text test)
{
    return TEXT(
        "MY.PartitionableSlot && MY.Cpus + (sum(MY.ChildCpus) ?: 0) <= MY.TotalSlotCpus && %s",
        each_needed(writing, " && ", test));
}

/* Returns those of the backfill names that have so many words, with commas. */
static const char *names_of_length(const struct writing *writing, size_t words)
{
    struct text names = {.arena = writing->arena};
    const char *rest = writing->marks->backfill_owners;
    for (const char *name; (name = list_next(writing->arena, &rest, ",")) != NULL;) {
        size_t count = 1;
        for (const char *at = name; *at != '\0'; at++)
            count += *at == ' ';
        if (count == words)
            text_printf(&names, "%s%s", names.length > 0 ? "," : "", name);
    }
    return text_string(&names);
}

/* A job attribute that START reads splits autoclusters, so it reads only those that a name has. */
static const char *is_named_for_backfill(const struct writing *writing)
{
    static const char *const words[] = {"ceiling(MY.ElbowroomJobLimit ?: 0)", "TARGET.Cmd",
                                        "TARGET.JobBatchName"};
    struct text tests = {.arena = writing->arena};
    const char *owners = names_of_length(writing, 1);
    if (!is_blank(owners))
        add_way_in(&tests,
                   TEXT("MY.ElbowroomJobLimit =?= undefined && %s", owner_in(writing, owners)));
    const char *name = "TARGET.Owner";
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const char *names = names_of_length(writing, i + 2);
        name = TEXT("%s, \" \", %s", name, words[i]);
        if (!is_blank(names))
            add_way_in(&tests, TEXT("stringListMember(strcat(%s), %s, \",\")", name,
                                    classad_quote(writing->arena, names)));
    }
    return tests.length > 0 ? text_string(&tests) : "false";
}

/* Returns what to add to a test, for the awaited jobs' first turn. Only the negotiator's ads have
 * LastHeardFrom. */
static const char *after_first_turn(const struct writing *writing)
{
    const struct reservation *marks = writing->marks;
    if (writing->place == PLACE_CLEARING && marks->ready == 0)
        return "";
    return TEXT(" && (MY.LastHeardFrom =?= undefined || %s)",
                writing->place == PLACE_CLEARING
                    ? TEXT("time() >= %" PRId64 " + MY.ElbowroomKeepSeconds", marks->ready)
                    : TEXT("MY.Cpus - %s * %" PRId64 " > int(MY.TotalSlotCpus) / %d",
                           writing->awaited, marks->shape.cpus, FULL_MACHINE_SPARES));
}

/* The ways in for a job that is smaller than those awaited. */
static const char *ways_in(const struct writing *writing)
{
    const struct reservation *marks = writing->marks;
    struct text ways = {.arena = writing->arena};
    if (marks->backfill_until != 0)
        add_way_in(&ways, TEXT("MY.ElbowroomJobLimit > 0 && MY.ElbowroomJobLimit <= %" PRId64
                               " - time()%s",
                               marks->backfill_until,
                               is_blank(marks->overrun_owners)
                                   ? ""
                                   : TEXT(" && !%s", owner_in(writing, marks->overrun_owners))));
    if (!is_blank(marks->backfill_owners))
        add_way_in(&ways, TEXT("MY.ElbowroomJobIsWide =!= true && time() < %" PRId64 " && (%s)",
                               marks->backfill_until, is_named_for_backfill(writing)));
    if (marks->shape.cpus > 0)
        add_way_in(&ways,
                   TEXT("%s%s", in_free_room(writing, leaves_enough), after_first_turn(writing)));
    if (marks->lead.cpus > 0)
        add_way_in(&ways,
                   TEXT("TARGET.Owner =?= %s && (TARGET.AccountingGroup ?: \"\") =?= %s && %s",
                        classad_quote(writing->arena, or_blank(marks->owner)),
                        classad_quote(writing->arena, or_blank(marks->accounting_group)),
                        in_free_room(writing, leaves_for_one)));
    if (marks->spare_gpus > 0)
        add_way_in(&ways,
                   TEXT("MY.PartitionableSlot && TARGET.RequestGPUs > 0 && (MY.Cpus < %" PRId64
                        " || MY.Memory < %" PRId64 ") && %s",
                        marks->shape.cpus, marks->shape.memory_mb,
                        each_needed(writing, " && ", spares_enough)));
    return text_string(&ways);
}

static const char *awaited(const struct writing *writing)
{
    const int64_t jobs = MAX(writing->marks->jobs, 1);
    return TEXT("ifThenElse(time() < %" PRId64 ", %s, 0)", writing->marks->until,
                writing->place == PLACE_CLEARING
                    ? TEXT("%" PRId64 " - (sum(MY.ChildElbowroomServed) ?: 0)", jobs)
                    : TEXT("min({%" PRId64 ", %s})", jobs, each_needed(writing, ", ", rooms_free)));
}

static const char *verdict(const struct writing *writing)
{
    return TEXT("ifThenElse(%s < 1 || (real(MY.Rank ?: 0) > %.15g) =?= true, undefined, "
                "ifThenElse((%s) =?= true, false, ifThenElse(%s, undefined, true)))",
                writing->awaited, rank_bar(writing->marks),
                each_needed(writing, " && ", asks_enough), ways_in(writing));
}

static const char *ends_claim(const struct writing *writing)
{
    return writing->place != PLACE_CLEARING && writing->marks->closes != 1
               ? NULL
               : TEXT("%s >= 1 && (MY.CurrentRank ?: 0) <= %.15g", writing->awaited,
                      rank_bar(writing->marks));
}

/* A claim counts from the moment it is made, so that the rest of the machine is matched in the same
 * negotiation cycle. */
static const char *served(const struct writing *writing)
{
    return writing->marks->since == 0
               ? "0"
               : TEXT("int((MY.State == \"Claimed\" && (MY.JobStart ?: MY.EnteredCurrentState) >= "
                      "%" PRId64 " && %s) =?= true)",
                      writing->marks->since, each_needed(writing, " && ", got_enough));
}

static bool is_drained(const struct writing *writing)
{
    return writing->marks->method == METHOD_DRAIN || writing->marks->method == METHOD_DEFRAG;
}

static const char *drain_coming(const struct writing *writing)
{
    const struct reservation *marks = writing->marks;
    if (!is_drained(writing) || marks->ready != 0)
        return NULL;
    return TEXT("time() < %" PRId64 " && (MY.LastDrainStartTime ?: 0) < %" PRId64
                " && (MY.LastDrainStopTime ?: 0) <= %" PRId64,
                marks->until, marks->since, marks->since);
}

static const char *has_room(const struct writing *writing)
{
    return is_drained(writing) ? TEXT("min({%s}) >= 1", each_needed(writing, ", ", rooms_free))
                               : NULL;
}

static const char *gpu_job_cpus(const struct writing *writing)
{
    return writing->marks->spare_gpus > 0 ? "ifThenElse((MY.GPUs ?: 0) > 0, MY.Cpus, 0)" : NULL;
}

static const char *gpu_job_memory(const struct writing *writing)
{
    return writing->marks->spare_gpus > 0 ? "ifThenElse((MY.GPUs ?: 0) > 0, MY.Memory, 0)" : NULL;
}

static const struct {
    const char *name;
    const char *(*text)(const struct writing *writing); /* NULL for undefined */
    bool of_every_place;
} expressions[] = {
    {"Awaited", awaited, true},           {"Verdict", verdict, true},
    {"EndsClaim", ends_claim, true},      {"Served", served, false},
    {"DrainComing", drain_coming, false}, {"HasRoom", has_room, false},
    {"GpuJobCpus", gpu_job_cpus, false},  {"GpuJobMemory", gpu_job_memory, false},
};

/* Returns NULL if there are none. */
static const struct classad *parse_terms(struct arena *arena, const char *terms)
{
    struct classad_definition definition = {.text = or_blank(terms), .arena = arena};
    const struct classad_expr *parsed = classad_parsed(&definition);
    return parsed->kind == CLASSAD_RECORD ? parsed->record : NULL;
}

void start_term_marks(struct text *text, const char *terms)
{
    const struct classad *ad = parse_terms(text->arena, terms);
    for (uint32_t i = 0; ad != NULL && i < ad->count; i++) {
        const struct classad_attribute *each = &ad->attributes[i];
        if (starts_with(each->name->text, TERM_MARK))
            text_printf(text, "%s = %s\n", each->name->text,
                        classad_unparse(text->arena, classad_parsed(each->definition)));
    }
}

void start_text(struct text *text, enum place place, const struct reservation *marks,
                const char *terms)
{
    const struct writing writing = {text->arena, place, marks,
                                    arena_printf(text->arena, "MY.%sAwaited", prefixes[place]),
                                    parse_terms(text->arena, terms)};
    const bool holds = marks->shape.cpus > 0 && marks->ended == 0;
    for (size_t i = 0; i < COUNT_OF(expressions); i++) {
        if (place != PLACE_CLEARING && !expressions[i].of_every_place)
            continue;
        const char *value = holds ? expressions[i].text(&writing) : NULL;
        text_printf(text, "%s%s = %s\n", prefixes[place], expressions[i].name,
                    value != NULL ? value : "undefined");
    }
}

static const struct classad_expr *in_the_job(const struct classad_expr *reference, void *arena)
{
    struct classad_expr *moved = arena_alloc(arena, 1, sizeof *moved);
    if (moved == NULL || strcasecmp(reference->name.text, "CurrentTime") == 0)
        return reference;
    *moved = *reference;
    moved->scope = CLASSAD_TARGET;
    return moved;
}

/* The settings and `for` are written as if they stood in the job's ad, and not the machine's. */
static const char *about_the_job(struct arena *arena, const char *expression)
{
    struct classad_definition definition = {.text = expression, .arena = arena};
    return classad_unparse(arena,
                           classad_rewrite(arena, classad_parsed(&definition), in_the_job, arena));
}

const char *job_limit_expression(const struct settings *settings, struct arena *arena)
{
    struct classad_definition declared = {.text = settings->runtime_limit, .arena = arena};
    return arena_printf(arena, "min({%s, AllowedExecuteDuration})",
                        classad_unparse(arena, classad_parsed(&declared)));
}

void job_test_marks(struct text *text, const struct settings *settings)
{
    text_printf(text, "ElbowroomJobIsWide = %s\n", about_the_job(text->arena, settings->wide));
    text_printf(text, "ElbowroomJobLimit = %s\n",
                about_the_job(text->arena, job_limit_expression(settings, text->arena)));
}

static const char *booking_refusal(const struct writing *writing, const struct booked *booked)
{
    struct text ways = {.arena = writing->arena};
    text_add(&ways, ways_in(writing));
    if (!is_blank(booked->terms.admits))
        add_way_in(&ways, TEXT("ifThenElse(%s, true, false)",
                               about_the_job(writing->arena, booked->terms.admits)));
    return TEXT("time() < %" PRId64 "%s && !(%s)", booked->marks.until,
                is_whole(booked)
                    ? ""
                    : TEXT(" && MY.PartitionableSlot =?= true && %s >= 1", writing->awaited),
                ways.length > 0 ? text_string(&ways) : "false");
}

void booked_text(struct text *text, const struct booked *booked, const char *terms)
{
    const struct writing writing = {
        text->arena, PLACE_CLEARING, &booked->marks,
        arena_printf(text->arena, "(%" PRId64 " - (sum(MY.ChildElbowroomBookingServed) ?: 0))",
                     booked->marks.jobs),
        parse_terms(text->arena, terms)};
    const bool holds = booked->marks.until != 0;
    text_printf(text, "ElbowroomBookingRefuses = %s\n",
                holds ? booking_refusal(&writing, booked) : "undefined");
    text_printf(text, "ElbowroomBookingServed = %s\n",
                !holds ? "undefined"
                       : "int(stringListMember(MY.GlobalJobId ?: \"\", MY.ElbowroomBooking.served "
                         "?: \"\", \",\"))");
}
