#include "survey.h"

int read_saved_machines(struct survey *survey, const struct given *files, struct error *error)
{
    for (size_t i = 0; i < files->count; i++) {
        if (slots_read_path(&survey->slots, files->values[i], error) < 0)
            return -1;
    }
    struct cycle *cycle = &survey->pool.cycle;
    cycle->time = cycle->time != 0 ? cycle->time : survey->slots.newest;
    if (cycle->time == 0)
        return fail(error, "%s: no ad has MyCurrentTime or LastHeardFrom; give the time with --now",
                    files->values[0]);
    return 0;
}

/* Grouped and factory ads do not name their schedd. If the others name only one, it is that. */
static int list_schedds(struct survey *survey, struct error *error)
{
    struct pool *pool = &survey->pool;
    struct queue *queue = &survey->queue;
    for (size_t i = 0; i < queue->schedds.count; i++) {
        const char *name = queue->schedds.entries[i].key;
        if (name[0] == '\0')
            continue;
        if (ARENA_PUSH(queue->arena, pool->schedds, pool->schedd_count) == NULL)
            return fail_memory(error);
        pool->schedds[pool->schedd_count - 1] = (struct schedd){.name = name, .answered = true};
    }
    for (size_t i = 0; pool->schedd_count == 1 && i < queue->group_count; i++)
        queue->groups[i].schedd = pool->schedds[0].name;
    return 0;
}

/* Several files may overlap, as those of two queries do. */
static int read_queues(struct queue *queue, const struct given *files, struct error *error)
{
    struct arena arena = {0};
    struct index ids = {.arena = &arena};
    int result = 0;
    queue->job_ids = files->count > 1 ? &ids : NULL;
    for (size_t i = 0; i < files->count && result == 0; i++) {
        struct classad_reading reading = queue_reading(queue);
        result = classad_read_path(&reading, files->values[i], error);
    }
    queue->job_ids = NULL;
    if (result == 0)
        result = arena_check(&arena, error);
    arena_free(&arena);
    return result;
}

int read_saved_jobs(struct survey *survey, const struct given *jobs, const struct given *history,
                    struct error *error)
{
    if (read_queues(&survey->queue, jobs, error) < 0)
        return -1;
    for (size_t i = 0; i < history->count; i++) {
        struct classad_reading reading = history_reading(&survey->history);
        if (classad_read_path(&reading, history->values[i], error) < 0)
            return -1;
    }
    return list_schedds(survey, error);
}
