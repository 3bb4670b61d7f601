#include "config/settings.h"

#include "base/text.h"
#include "base/units.h"
#include "config/ini.h"

#include <string.h>

#define NAMED(name) #name, offsetof(struct settings, name)

static const struct setting table[] = {
    {"pool", NAMED(collector), SETTING_TEXT, "", 0},
    {"pool", NAMED(schedds), SETTING_TEXT, "", 0},
    {"pool", NAMED(host), SETTING_TEXT, "", 0},
    {"pool", NAMED(timeout), SETTING_DURATION, "30s", 1},
    {"pool", NAMED(stale_after), SETTING_DURATION, "15m", 1},
    {"pool", NAMED(history_jobs), SETTING_COUNT, "5000", 0},
    {"demand", NAMED(wide), SETTING_EXPRESSION,
     "RequestCpus > 1 || RequestMemory > 8192 || RequestGPUs > 0", 0},
    {"demand", NAMED(min_wait), SETTING_DURATION, "0s", 0},
    {"demand", NAMED(priority), SETTING_EXPRESSION, "0", 0},
    {"demand", NAMED(runtime_limit), SETTING_EXPRESSION, "MaxRuntime", 0},
    {"demand", NAMED(queue_ratio), SETTING_SHARE, "100%", 0},
    {"demand", NAMED(max_share), SETTING_SHARE, "50%", 0},
    {"plan", NAMED(method), SETTING_METHOD, "reserve", 0},
    {"plan", NAMED(machines), SETTING_EXPRESSION, "true", 0},
    {"plan", NAMED(max_concurrent), SETTING_AMOUNT, "10%", 0},
    {"plan", NAMED(per_hour), SETTING_RATE, "unlimited", 0},
    {"plan", NAMED(max_duration), SETTING_DURATION, "24h", 1},
    {"plan", NAMED(grace), SETTING_DURATION, "10m", 0},
    {"plan", NAMED(lease), SETTING_LEASE, "15m", 1},
    {"plan", NAMED(backoff), SETTING_DURATION, "2h", 0},
    {"plan", NAMED(wait_cost), SETTING_FACTOR, "2", 0},
    {"plan", NAMED(gpu_cost), SETTING_FACTOR, "10", 0},
    {"plan", NAMED(learn_backfill), SETTING_SWITCH, "yes", 0},
    {"plan", NAMED(evict), SETTING_SWITCH, "no", 0},
    {"plan", NAMED(steer_defrag), SETTING_SWITCH, "yes", 0},
    {"plan", NAMED(bookings), SETTING_PATH, "bookings.ini", 0},
    {"apply", NAMED(dry_run), SETTING_SWITCH, "no", 0},
    {"apply", NAMED(ledger), SETTING_PATH, "/var/log/elbowroom", 0},
    {"apply", NAMED(pause_file), SETTING_PATH, "/etc/elbowroom/pause", 0},
    {"apply", NAMED(central_manager), SETTING_TEXT, "", 0},
    {"apply", NAMED(parallel), SETTING_COUNT, "16", 1},
    {"apply", NAMED(deadline), SETTING_DURATION, "5m", 1},
    {"apply", NAMED(run_timeout), SETTING_DURATION, "1h", 1},
    {"report", NAMED(directory), SETTING_PATH, "/var/log/elbowroom/reports", 0},
    {"report", NAMED(mail_to), SETTING_TEXT, "", 0},
    {"report", NAMED(metrics_file), SETTING_PATH, "", 0},
    {"report", NAMED(retention), SETTING_DURATION_OR_NEVER, "400d", 2 * DAY},
};

struct loading {
    struct settings *settings;
    struct arena *arena;
    long set_at[COUNT_OF(table)];
};

static int check_section(const char *section, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        if (strcmp(section, table[i].section) == 0)
            return 0;
    }
    return fail(error, "[%s]: unknown section; there are pool, demand, plan, apply and report",
                section);
}

static int take_setting(struct loading *loading, const struct ini_entry *entry, struct error *error)
{
    const struct setting *setting = setting_find(table, COUNT_OF(table), entry->key, error);
    if (setting == NULL)
        return -1;
    if (strcmp(entry->section, setting->section) != 0)
        return fail(error, "this setting belongs under [%s]", setting->section);
    if (loading->set_at[setting - table] != 0)
        return fail(error, "already set on line %ld", loading->set_at[setting - table]);
    loading->set_at[setting - table] = entry->line;
    return setting_take(loading->settings, setting, entry, loading->arena, error);
}

static int take_entry(void *context, const struct ini_entry *entry, struct error *error)
{
    if (entry->key == NULL)
        return check_section(entry->section, error);
    if (take_setting(context, entry, error) == 0)
        return 0;
    return is_blank(entry->section) ? fail_in(error, "%s", entry->key)
                                    : fail_in(error, "[%s] %s", entry->section, entry->key);
}

int settings_load(struct settings *settings, const char *path, struct arena *arena,
                  struct error *error)
{
    struct loading loading = {.settings = settings, .arena = arena};
    *settings = (struct settings){.path = or_blank(path)};
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        if (setting_assign(settings, &table[i], table[i].fallback, arena, error) < 0)
            return -1;
    }
    if (path != NULL && ini_read(path, take_entry, &loading, arena, error) < 0)
        return -1;
    if (settings->method == METHOD_DEFRAG && !settings->steer_defrag && !settings->evict)
        return fail(
            error,
            "%s:%ld: [plan] steer_defrag = no needs evict = yes, because on the site's "
            "own knobs condor_defrag may drain any machine and kill its jobs",
            settings->path,
            loading.set_at[setting_find(table, COUNT_OF(table), "steer_defrag", error) - table]);
    return arena_check(arena, error);
}

int settings_set(struct settings *settings, const char *name, const char *value,
                 struct arena *arena, struct error *error)
{
    const struct setting *setting = setting_find(table, COUNT_OF(table), name, error);
    if (setting == NULL || setting_assign(settings, setting, value, arena, error) < 0)
        return fail_in(error, "%s", name);
    return arena_check(arena, error);
}

int settings_get(const struct settings *settings, const char *name, const char **value,
                 struct arena *arena, struct error *error)
{
    const struct setting *setting = setting_find(table, COUNT_OF(table), name, error);
    if (setting == NULL)
        return fail_in(error, "%s", name);
    *value = setting_show(settings, setting, arena);
    return arena_check(arena, error);
}
