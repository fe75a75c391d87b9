#include "sidecar/hooks.h"

#include "base/error.h"
#include "base/text.h"
#include "sidecar/hook.h"
#include "sidecar/record.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LONG_QUEUE = 1000
};

/* An object whose hook is waiting or running. */
typedef struct job {
    ksettle__ring link; /* while it waits */
    sidecar_hooks *hooks;
    sidecar_hook *run;
    const char **names; /* see names_of() */
    uint32_t hash;
    ksettle_state told;
    ksettle_state newest;
    bool first;   /* the object has had no run yet */
    char *record; /* of the newest state */
} job;

enum {
    API_VERSION,
    KIND,
    NAMESPACE,
    NAME,
    NAMES,
};

static uint32_t names_of(const ksettle_item *item, const char *names[NAMES + 1])
{
    names[API_VERSION] = ksettle_item_api_version(item);
    names[KIND] = ksettle_item_kind(item);
    names[NAMESPACE] = ksettle_item_namespace(item);
    names[NAME] = ksettle_item_name(item);
    names[NAMES] = NULL;
    return ksettle__hash_text(names[NAME], ksettle__hash_text(names[NAMESPACE], 0));
}

static bool has_names(const void *item, const void *key)
{
    const job *candidate = item;
    const char *const *names = key;
    for (size_t i = 0; i < NAMES; i++)
        if (strcmp(candidate->names[i], names[i]) != 0)
            return false;
    return true;
}

static void free_job(job *self)
{
    free(self->names);
    free(self->record);
    free(self);
}

static void remove_job(job *self)
{
    ksettle__table *jobs = &self->hooks->jobs;
    ksettle__table_remove(jobs, ksettle__table_find(jobs, self->hash, has_names, self->names));
    free_job(self);
}

static void enqueue(job *self)
{
    ksettle__ring_append(&self->hooks->waiting, &self->link);
    self->hooks->context->tally.hooks_waiting++;
}

static bool is_due(const job *self)
{
    return self->first || self->newest != self->told;
}

static void start_waiting(sidecar_hooks *hooks);

static void on_end(void *arg)
{
    job *self = arg;
    sidecar_hooks *hooks = self->hooks;
    self->run = NULL;
    hooks->running--;
    if (is_due(self))
        enqueue(self);
    else
        remove_job(self);
    start_waiting(hooks);
}

static bool start(job *self)
{
    sidecar_context *context = self->hooks->context;
    self->run = sidecar_hook_start(context, &(sidecar_hook_opts){.kind = self->names[KIND],
                                                                 .ns = self->names[NAMESPACE],
                                                                 .name = self->names[NAME],
                                                                 .state = self->newest,
                                                                 .previous_state = self->told,
                                                                 .record = self->record,
                                                                 .on_end = on_end,
                                                                 .arg = self});
    self->told = self->newest;
    self->first = false;
    if (!self->run) {
        context->tally.hook_runs[SIDECAR_HOOK_FAILED]++;
        sidecar_notice(context, "cannot start the hook for %s: out of memory", self->names[NAME]);
    }
    return self->run;
}

static void start_waiting(sidecar_hooks *hooks)
{
    sidecar_context *context = hooks->context;
    ksettle__ring *link;
    while (context->gate && hooks->running < context->opts.exec_parallel &&
           (link = ksettle__ring_shift(&hooks->waiting))) {
        job *next = KSETTLE__CONTAINER(link, job, link);
        context->tally.hooks_waiting--;
        if (is_due(next) && start(next))
            hooks->running++;
        else
            remove_job(next);
    }
    if (ksettle__ring_empty(&hooks->waiting))
        hooks->skipping = false;
}

static job *add_job(sidecar_hooks *hooks, const char *const *names, uint32_t hash,
                    ksettle_state told, bool first)
{
    job *made = malloc(sizeof *made);
    if (!made)
        return NULL;
    *made = (job){.hooks = hooks,
                  .names = ksettle__list_copy(names),
                  .hash = hash,
                  .told = told,
                  .newest = told,
                  .first = first};
    if (!made->names || !ksettle__table_add(&hooks->jobs, hash, made)) {
        free_job(made);
        return NULL;
    }
    enqueue(made);
    return made;
}

/* Objects that come and go faster than hooks end would otherwise fill the memory. */
static void skip(job *self)
{
    sidecar_hooks *hooks = self->hooks;
    if (!hooks->skipping)
        sidecar_notice(hooks->context, "the hooks are far behind, so objects that are deleted "
                                       "before their first run get none");
    hooks->skipping = true;
    ksettle__ring_remove(&self->link);
    hooks->context->tally.hooks_waiting--;
    remove_job(self);
}

bool sidecar_hooks_tell(sidecar_hooks *hooks, const ksettle_event *event)
{
    if (!hooks->context)
        return true;
    const ksettle_item *item = ksettle_event_item(event);
    const ksettle_event_type type = ksettle_event_get_type(event);
    if (type == KSETTLE_EVENT_DELETED && !ksettle_item_object(item))
        return true; /* a name that turned out to be another's, or another shard's */
    const ksettle_state state = ksettle_item_state(item);
    const ksettle_state previous = ksettle_item_previous_state(item);
    const char *names[NAMES + 1];
    const uint32_t hash = names_of(item, names);
    const ksettle__slot *slot = ksettle__table_find(&hooks->jobs, hash, has_names, names);
    const bool first = type == KSETTLE_EVENT_ADDED && previous == KSETTLE_STATE_UNKNOWN;
    if (!slot && !first && state == previous)
        return true;
    job *self = slot ? slot->item : add_job(hooks, names, hash, previous, first);
    if (self && self->first && type == KSETTLE_EVENT_DELETED && !ksettle_item_named(item) &&
        hooks->context->tally.hooks_waiting > LONG_QUEUE) {
        skip(self);
        return true;
    }
    ksettle__buffer text = {0};
    sidecar_put_json(&text, ksettle_event_json(event));
    char *record = ksettle__buffer_take(&text);
    if (!self || !record) {
        free(record);
        return false;
    }
    free(self->record);
    self->record = record;
    self->newest = state;
    start_waiting(hooks);
    return true;
}

int sidecar_hooks_start(sidecar_hooks *hooks, sidecar_context *context, ksettle_error **error)
{
    if (access(SIDECAR_SHELL, X_OK) != 0)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "--exec needs " SIDECAR_SHELL ": %s",
                             strerror(errno));
    *hooks = (sidecar_hooks){.context = context};
    ksettle__ring_init(&hooks->waiting);
    return 0;
}

void sidecar_hooks_close(sidecar_hooks *hooks)
{
    const ksettle__slot *slot;
    for (size_t cursor = 0; (slot = ksettle__table_next(&hooks->jobs, &cursor));) {
        const job *each = slot->item;
        if (each->run)
            sidecar_hook_stop(each->run);
    }
}

void sidecar_hooks_free(sidecar_hooks *hooks)
{
    const ksettle__slot *slot;
    for (size_t cursor = 0; (slot = ksettle__table_next(&hooks->jobs, &cursor));)
        free_job(slot->item);
    ksettle__table_free(&hooks->jobs);
}
