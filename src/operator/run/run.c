/* A run's context, its state, and the calls that write nothing: reads, holds and outcomes. */
#include "base/error.h"
#include "base/misread.h"
#include "base/text.h"
#include "client/kube/catalog.h"
#include "object/object.h"
#include "operator/run/write.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

typedef struct deferred_call {
    void (*dispose)(void *data);
    void *data;
} deferred_call;

/* The context */

static void set_default(uint32_t *option, uint32_t value)
{
    if (*option == 0)
        *option = value;
}

int ksettle__run_context_init(ksettle__run_context *context, const ksettle__run_host *host,
                              const ksettle_controller_opts *opts, const char *default_ns,
                              ksettle_error **error)
{
    *context = (ksettle__run_context){.host = host, .references = 1};
    ksettle_controller_opts *own = &context->opts;
    const int rc = ksettle__options_read(own, sizeof *own, opts, error);
    if (rc != 0)
        return rc;
    if (ksettle__text_empty(own->name))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "a controller needs a name");
    if (ksettle__text_empty(own->resource))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "controller %s needs a resource", own->name);
    if (!own->reconcile)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "controller %s needs a reconcile function",
                             own->name);
    set_default(&own->max_runs, 8);
    set_default(&own->run_timeout_ms, 120000);
    set_default(&own->cache_wait_ms, 30000);
    set_default(&own->retry_first_ms, 5);
    set_default(&own->retry_max_ms, 1000000);
    set_default(&own->retries_per_second, 10);
    set_default(&own->retry_burst, 100);
    set_default(&own->sync_timeout_ms, 120000);
    if (!ksettle__text_copy(&context->name, own->name) ||
        !ksettle__text_copy(&context->default_ns, default_ns))
        return KSETTLE__NOMEM(error);
    return 0;
}

void ksettle__run_context_unref(ksettle__run_context *context)
{
    assert(context->references > 0);
    if (--context->references > 0)
        return;
    ksettle__caches_free(&context->caches);
    ksettle__templates_free(&context->templates);
    free(context->name);
    free(context->default_ns);
    context->host->destroy(context);
}

bool ksettle__run_context_watch(const ksettle__run_context *context, size_t index,
                                ksettle_watch_opts *watch)
{
    const ksettle_controller_opts *opts = &context->opts;
    if (index > ksettle__list_count(opts->owns))
        return false;
    *watch = (ksettle_watch_opts){
        .size = sizeof *watch, .namespaces = opts->namespaces, .detail = opts->detail};
    if (index > 0) {
        watch->resource = opts->owns[index - 1];
        watch->owned = true;
        return true;
    }
    watch->resource = opts->resource;
    watch->label_selector = opts->label_selector;
    watch->field_selector = opts->field_selector;
    watch->paths = opts->paths;
    watch->filter = opts->filter;
    watch->arg = opts->arg;
    return true;
}

static void vlog(const ksettle__run_context *context, const char *ns, const char *name,
                 ksettle_log_level level, const char *format, va_list args) KSETTLE_PRINTF(5, 0);
static void vlog(const ksettle__run_context *context, const char *ns, const char *name,
                 ksettle_log_level level, const char *format, va_list args)
{
    const ksettle__cache *primary = context->caches.items[0];
    const ksettle__log_fields fields = {context->name, primary->spelling, ns, name};
    ksettle__vlog_about(&context->logger, &fields, level, format, args);
}

void ksettle__run_context_log(const ksettle__run_context *context, const char *ns, const char *name,
                              ksettle_log_level level, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vlog(context, ns, name, level, format, args);
    va_end(args);
}

void ksettle_run_log(const ksettle_run *run, ksettle_log_level level, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vlog(run->context, run->ns, run->name, level, format, args);
    va_end(args);
}

/* A run's life */

void *ksettle__run_new(ksettle__run_context *context, size_t size, const char *ns, const char *name,
                       ksettle__memos **memos, uint32_t failures)
{
    const size_t ns_size = strlen(ns) + 1;
    const size_t name_size = strlen(name) + 1;
    ksettle_run *run = calloc(1, size + ns_size + name_size);
    if (!run)
        return NULL;
    char *key = (char *)run + size;
    const ksettle_object *object = ksettle__cache_get(context->caches.items[0], ns, name);
    *run = (ksettle_run){
        .context = context,
        .ns = memcpy(key, ns, ns_size),
        .name = memcpy(key + ns_size, name, name_size),
        .memos = memos,
        .failures = failures,
        .object = ksettle_object_ref(object),
        .latest = ksettle_object_ref(object),
        .requeue_ms = UINT64_MAX,
    };
    ksettle__ring_init(&run->waiting);
    ksettle__ring_init(&run->answered);
    ksettle__ring_init(&run->gates);
    context->references++;
    return run;
}

void ksettle__write_free(ksettle__write *write)
{
    ksettle__ring_remove(&write->link);
    free(write->strings);
    free(write->params);
    free(write->lookup);
    json_decref(write->body);
    json_decref(write->edits);
    ksettle_error_free(write->conflict);
    ksettle_object_unref(write->result);
    ksettle_object_unref(write->base);
    ksettle_error_free(write->error);
    free(write);
}

static void free_writes(ksettle__ring *writes)
{
    for (ksettle__ring *node; (node = ksettle__ring_shift(writes));)
        ksettle__write_free(KSETTLE__CONTAINER(node, ksettle__write, link));
}

static void free_if_unused(ksettle_run *run)
{
    if (run->state != KSETTLE__RUN_ENDED || run->holds > 0)
        return;
    assert(ksettle__ring_empty(&run->gates));
    for (size_t i = run->deferred.count; i-- > 0;) {
        deferred_call *item = run->deferred.items[i];
        item->dispose(item->data);
        free(item);
    }
    ksettle__vector_free(&run->deferred);
    free_writes(&run->waiting);
    free_writes(&run->answered);
    ksettle_object_unref(run->object);
    ksettle_object_unref(run->latest);
    ksettle_error_free(run->error);
    ksettle__run_context *context = run->context;
    free(run);
    ksettle__run_context_unref(context);
}

static void mark_ended(ksettle_run *run)
{
    assert(run->state != KSETTLE__RUN_ENDED && !run->sending);
    run->state = KSETTLE__RUN_ENDED;
    run->memos = NULL;
}

void ksettle__run_end(ksettle_run *run)
{
    const ksettle_controller_opts *opts = &run->context->opts;
    mark_ended(run);
    if (run->error) {
        /* Losing a race to another writer is routine, until it keeps happening. */
        ksettle_log_level level = KSETTLE_LOG_WARNING;
        if (run->error->code == KSETTLE_ECONFLICT && run->failures < 3)
            level = KSETTLE_LOG_DEBUG;
        ksettle_run_log(run, level, "%s%s", run->gave_up ? "waiting for a change: " : "",
                        run->error->message);
    }
    run->holds++;
    if (opts->on_run_ended)
        opts->on_run_ended(run, run->error, opts->arg);
    ksettle_run_release(run);
}

void ksettle__run_discard(ksettle_run *run)
{
    mark_ended(run);
    free_if_unused(run);
}

void ksettle__run_wake(ksettle_run *run)
{
    if (run->state != KSETTLE__RUN_ENDED && run->context->host->wake)
        run->context->host->wake(run);
}

void ksettle__run_note_error(ksettle_run *run, ksettle_error *error)
{
    if (run->error || run->state == KSETTLE__RUN_ENDED)
        ksettle_error_free(error);
    else
        run->error = error;
}

void ksettle__run_seal(ksettle_run *run, ksettle_error *error)
{
    ksettle__run_note_error(run, error);
    free_writes(&run->waiting);
    run->state = KSETTLE__MAX(run->state, KSETTLE__RUN_SEALED);
    run->gave_up = false;
    ksettle__run_wake(run);
}

bool ksettle__run_may_send(const ksettle_run *run)
{
    const ksettle__run_host *host = run->context->host;
    return run->state < KSETTLE__RUN_CUT_OFF && (!host->may_act || host->may_act(run));
}

bool ksettle__run_takes_writes(const ksettle_run *run)
{
    return run->state == KSETTLE__RUN_OPEN ||
           (run->state == KSETTLE__RUN_WRITE_FAILED && run->answering);
}

bool ksettle_run_active(const ksettle_run *run)
{
    return ksettle__run_takes_writes(run) && ksettle__run_may_send(run);
}

/* This comes before any write is sent, so a getter's fallback is never written by mistake. */
void ksettle__run_check_getters(ksettle_run *run)
{
    const char *misread = ksettle__misread_peek();
    if (misread)
        ksettle__run_seal(run, ksettle__error_new(KSETTLE_EINVAL, "%s", misread));
}

void ksettle__run_report_misread(ksettle_run *run)
{
    ksettle__run_check_getters(run);
    ksettle__misread_clear();
}

/* Outcomes and holds */

void ksettle_run_requeue(ksettle_run *run, int64_t delay_ms)
{
    const uint64_t wanted_ms = (uint64_t)KSETTLE__MAX(delay_ms, 0);
    run->requeue_ms = KSETTLE__MIN(run->requeue_ms, wanted_ms);
}

static void reject(ksettle_run *run, const char *format, va_list args) KSETTLE_PRINTF(2, 0);
static void reject(ksettle_run *run, const char *format, va_list args)
{
    char message[1024];
    ksettle__text_vformat(message, sizeof message, format, args);
    ksettle__run_note_error(run, ksettle__error_new(KSETTLE_EREJECTED, "%s", message));
}

void ksettle_run_fail(ksettle_run *run, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    reject(run, format, args);
    va_end(args);
}

void ksettle_run_give_up(ksettle_run *run, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    reject(run, format, args);
    va_end(args);
    run->gave_up = run->state < KSETTLE__RUN_SEALED;
}

void ksettle_run_hold(ksettle_run *run)
{
    run->holds++;
}

void ksettle_run_release(ksettle_run *run)
{
    if (run->holds == 0)
        return;
    run->holds--;
    if (run->state == KSETTLE__RUN_ENDED)
        free_if_unused(run);
    else
        ksettle__run_wake(run);
}

void ksettle_run_on_cut_off(ksettle_run *run, ksettle_cut_off_cb on_cut_off, void *arg)
{
    run->on_cut_off = on_cut_off;
    run->cut_off_arg = arg;
    ksettle__run_wake(run);
}

bool ksettle_run_defer(ksettle_run *run, void (*dispose)(void *data), void *data)
{
    deferred_call *item = malloc(sizeof *item);
    if (item && ksettle__vector_push(&run->deferred, item)) {
        *item = (deferred_call){dispose, data};
        return true;
    }
    free(item);
    ksettle__run_seal(run, ksettle__error_nomem());
    dispose(data);
    return false;
}

/* Reads */

const char *ksettle_run_namespace(const ksettle_run *run)
{
    return run->ns;
}

const char *ksettle_run_name(const ksettle_run *run)
{
    return run->name;
}

const ksettle_object *ksettle_run_object(const ksettle_run *run)
{
    return run->object;
}

uint32_t ksettle_run_failures(const ksettle_run *run)
{
    return run->failures;
}

const char *ksettle__run_default_ns(const ksettle_run *run)
{
    if (*run->ns)
        return run->ns;
    return run->context->default_ns;
}

const ksettle__resource *ksettle__run_find_resource(const ksettle_run *run, const char *name)
{
    assert(run->state != KSETTLE__RUN_ENDED);
    return run->context->host->find_resource(run, name);
}

const ksettle__resource *ksettle__run_resource_of(const ksettle_run *run, const char *api_version,
                                                  const char *kind)
{
    char name[KSETTLE__SPELLING_SIZE];
    return ksettle__run_find_resource(run, ksettle__spell_kind(name, api_version, kind));
}

const char *ksettle__run_own_resource(const ksettle_run *run)
{
    return ksettle__cache_resource(run->context->caches.items[0])->name;
}

bool ksettle__controls(const ksettle_object *owner, const ksettle_object *object)
{
    const ksettle_owner *found = ksettle_object_controlling_owner(object);
    return owner && found && strcmp(found->uid, ksettle_object_uid(owner)) == 0;
}

/* NULL, and the run fails, unless the caches can tell what exists there. */
static const ksettle__resource *watched(ksettle_run *run, const char *name, const char *ns)
{
    if (run->state >= KSETTLE__RUN_CUT_OFF)
        return NULL;
    const ksettle__resource *resource = ksettle__run_find_resource(run, name);
    if (ksettle__caches_cover(&run->context->caches, resource, ns))
        return resource;
    ksettle__run_seal(run,
                      ksettle__error_new(KSETTLE_EINVAL,
                                         "the controller does not watch %s in namespace %s, or has "
                                         "yet to list them",
                                         name ? name : "(null)", ns));
    return NULL;
}

const ksettle_object *ksettle_run_get(ksettle_run *run, const char *resource, const char *ns,
                                      const char *name)
{
    if (run->state >= KSETTLE__RUN_CUT_OFF || !name)
        return NULL;
    if (ksettle__text_empty(ns))
        ns = ksettle__run_default_ns(run);
    return ksettle__caches_get(&run->context->caches, watched(run, resource, ns), ns, name);
}

const ksettle_object *ksettle_run_owned(ksettle_run *run, const char *resource, const char *name)
{
    const ksettle_object *object = ksettle_run_get(run, resource, NULL, name);
    if (!ksettle__controls(run->object, object))
        return NULL;
    return object;
}

static void free_list(void *list)
{
    for (const ksettle_object **at = list; *at; at++)
        ksettle_object_unref(*at);
    free(list);
}

static const ksettle_object *const no_objects[] = {NULL};

/* With an owner, only what that controls. */
static const ksettle_object *const *list(ksettle_run *run, const char *spelling, const char *ns,
                                         const char *label_selector, const ksettle_object *owner)
{
    const ksettle__resource *resource = watched(run, spelling, ns);
    if (!resource)
        return no_objects;
    ksettle_query query = {.size = sizeof query, .label_selector = label_selector};
    if (resource->namespaced && strcmp(ns, KSETTLE_ALL_NAMESPACES) != 0)
        query.ns = ns;
    if (owner)
        query.owner_uid = ksettle_object_uid(owner);

    ksettle__vector found = {0};
    ksettle_error *error = NULL;
    const ksettle_object **objects = NULL;
    if (ksettle__caches_find(&run->context->caches, resource, &query, &found, &error) == 0 &&
        !(objects = calloc(found.count + 1, sizeof(const ksettle_object *))))
        error = ksettle__error_nomem();
    for (size_t i = 0, count = 0; objects && i < found.count; i++)
        if (!owner || ksettle__controls(owner, found.items[i]))
            objects[count++] = ksettle_object_ref(found.items[i]);
    ksettle__vector_free(&found);
    if (!objects)
        ksettle__run_seal(run, error);
    else if (ksettle_run_defer(run, free_list, objects))
        return objects;
    return no_objects;
}

const ksettle_object *const *ksettle_run_list(ksettle_run *run, const char *resource,
                                              const char *ns, const char *label_selector)
{
    if (ksettle__text_empty(ns))
        ns = ksettle__run_default_ns(run);
    return list(run, resource, ns, label_selector, NULL);
}

const ksettle_object *const *ksettle_run_children(ksettle_run *run, const char *resource)
{
    if (!run->object)
        return no_objects;
    if (!*run->ns)
        return list(run, resource, KSETTLE_ALL_NAMESPACES, NULL, run->object);
    return list(run, resource, run->ns, NULL, run->object);
}

json_t *ksettle_run_template(ksettle_run *run, const char *yaml, json_t *values)
{
    json_t *object;
    ksettle_error *error = NULL;
    if (ksettle__template_fill(&run->context->templates, yaml, values, run->object, &object,
                               &error) != 0)
        ksettle__run_seal(run, error);
    json_decref(values);
    return object;
}
