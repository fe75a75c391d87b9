/* A run's life, from the reconcile callback to its outcome. */
#include "controller/run.h"

#include "base/error.h"
#include "base/text.h"
#include "controller/owner.h"

#include <stdlib.h>
#include <string.h>

typedef struct deferred {
    void (*dispose)(void *data);
    void *data;
} deferred;

static ksettle_run *run_new(ksettle_controller *controller, ksettle__key *key)
{
    const ksettle__work *work = &key->work;
    const size_t ns_size = strlen(work->ns) + 1;
    const size_t name_size = strlen(work->name) + 1;
    ksettle_run *run = calloc(1, sizeof *run + ns_size + name_size);
    if (!run)
        return NULL;
    memcpy(run->ns, work->ns, ns_size);
    run->name = memcpy(run->ns + ns_size, work->name, name_size);
    run->controller = controller;
    controller->references++;
    run->key = key;
    run->object = ksettle_object_ref(
        ksettle_informer_get(ksettle_controller_informer_at(controller, 0), work->ns, work->name));
    run->latest = ksettle_object_ref(run->object);
    run->started_ms = ksettle__controller_now_ms(controller);
    run->requeue_ms = KSETTLE__NEVER;
    run->failures = work->failures;
    ksettle__ring_init(&run->awake_link);
    ksettle__ring_init(&run->waiting);
    ksettle__ring_init(&run->answered);
    ksettle__ring_append(&controller->runs, &run->link);
    return run;
}

void ksettle__run_start(ksettle_controller *controller, ksettle__key *key)
{
    ksettle_run *run = run_new(controller, key);
    if (!run) {
        ksettle__queue_finish(&controller->queue, &key->work, KSETTLE__FAILED,
                              ksettle__controller_now_ms(controller));
        return;
    }
    ksettle__run_wake(run);
    /* What could not be decoded would read as having no spec, finalizers or deletion time. */
    const char *problem = run->object ? ksettle_object_problem(run->object) : NULL;
    if (problem)
        ksettle_run_give_up(run, "the object cannot be decoded: %s", problem);
    else
        controller->opts.reconcile(run, run->object, controller->opts.arg);
}

void ksettle__run_wake(ksettle_run *run)
{
    if (!run->key || !ksettle__ring_empty(&run->awake_link))
        return;
    ksettle__ring_append(&run->controller->awake, &run->awake_link);
    ksettle__controller_wake(run->controller);
}

ksettle_run *ksettle__run_oldest(const ksettle_controller *controller)
{
    if (ksettle__ring_empty(&controller->runs))
        return NULL;
    return KSETTLE__CONTAINER(controller->runs.next, ksettle_run, link);
}

void ksettle__run_free_if_unused(ksettle_run *run)
{
    if (run->key || run->holds > 0 || run->request)
        return;
    for (size_t i = run->deferred.count; i-- > 0;) {
        deferred *item = run->deferred.items[i];
        item->dispose(item->data);
        free(item);
    }
    ksettle__vector_free(&run->deferred);
    ksettle__writes_free(&run->waiting);
    ksettle__writes_free(&run->answered);
    ksettle_object_unref(run->object);
    ksettle_object_unref(run->latest);
    ksettle_error_free(run->error);
    ksettle__controller_unref(run->controller);
    free(run);
}

static void detach(ksettle_run *run)
{
    ksettle__ring_remove(&run->link);
    ksettle__ring_remove(&run->awake_link);
    run->key = NULL;
    run->sealed = true;
    run->cut_off = true;
}

void ksettle__run_discard(ksettle_run *run)
{
    detach(run);
    ksettle__run_free_if_unused(run);
}

static void return_key(const ksettle_run *run)
{
    ksettle_controller *controller = run->controller;
    ksettle__key *key = run->key;
    const uint64_t now_ms = ksettle__controller_now_ms(controller);
    const ksettle__outcome failure = run->gave_up ? KSETTLE__GAVE_UP : KSETTLE__FAILED;
    if (!run->error)
        ksettle__memos_drop_unused(key);
    if (run->requeue_ms != KSETTLE__NEVER && !run->error)
        ksettle__queue_add(&controller->queue, &key->work, now_ms + run->requeue_ms);
    ksettle__lag_begin(controller, key);
    ksettle__queue_finish(&controller->queue, &key->work, run->error ? failure : KSETTLE__SUCCEEDED,
                          now_ms);
    ksettle__key_drop_if_unused(controller, key);
}

static void log_failure(const ksettle_run *run)
{
    /* Losing a race to another writer is routine, until it keeps happening. */
    const bool routine = run->error->code == KSETTLE_ECONFLICT && run->failures < 3;
    ksettle__log(ksettle__client_logger(run->controller->client),
                 routine ? KSETTLE_LOG_DEBUG : KSETTLE_LOG_WARNING, "%s: %s%s%s: %s%s",
                 run->controller->name, run->ns, *run->ns ? "/" : "", run->name,
                 run->gave_up ? "waiting for a change: " : "", run->error->message);
}

static void end(ksettle_run *run)
{
    ksettle_controller *controller = run->controller;
    controller->stats.runs++;
    controller->stats.runs_failed += run->error != NULL;
    controller->stats.run_ms += ksettle__controller_now_ms(controller) - run->started_ms;
    if (run->error)
        log_failure(run);
    return_key(run);
    detach(run);
    run->holds++;
    if (controller->opts.on_run_ended)
        controller->opts.on_run_ended(run, run->error, controller->opts.arg);
    ksettle_run_release(run);
}

void ksettle__run_advance(ksettle_run *run)
{
    if (run->request)
        return;
    if (!run->cut_off && !ksettle__controller_may_act(run->controller))
        ksettle__run_cut_off(run, ksettle__error_new(KSETTLE_ECANCELED, "the lease was lost"));
    if (!ksettle__write_next(run) && (run->holds == 0 || run->cut_off))
        end(run);
}

void ksettle__run_note_error(ksettle_run *run, ksettle_error *error)
{
    if (run->error || !run->key)
        ksettle_error_free(error);
    else
        run->error = error;
}

void ksettle__run_seal(ksettle_run *run, ksettle_error *error)
{
    ksettle__run_note_error(run, error);
    ksettle__writes_free(&run->waiting);
    run->sealed = true;
    run->gave_up = false;
}

void ksettle__run_cut_off(ksettle_run *run, ksettle_error *error)
{
    ksettle__run_seal(run, error);
    if (!run->cut_off && (run->request || run->holds > 0))
        ksettle__election_note_stray_write(&run->controller->follower);
    ksettle_request_cancel(run->request);
    run->cut_off = true;
    ksettle__run_wake(run);
}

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

const ksettle_object *ksettle__run_cached(const ksettle_run *run, const ksettle_resource *resource,
                                          const char *ns, const char *name)
{
    const ksettle__vector *watches = &run->controller->watches;
    const ksettle_object *object = NULL;
    for (size_t i = 0; i < watches->count && !object; i++) {
        const ksettle__watch *watch = watches->items[i];
        if (ksettle__watch_covers(watch, resource))
            object = ksettle_informer_get(watch->informer,
                                          ksettle_resource_namespaced(resource) ? ns : "", name);
    }
    return object;
}

const char *ksettle__run_default_ns(const ksettle_run *run)
{
    return *run->ns ? run->ns : ksettle_client_namespace(run->controller->client);
}

/* Whether the caches can tell that an object there does not exist. */
static bool is_listed(const ksettle_controller *controller, const ksettle_resource *resource,
                      const char *ns)
{
    for (size_t i = 0; i < controller->watches.count; i++) {
        ksettle__watch *watch = controller->watches.items[i];
        if (ksettle__watch_covers(watch, resource) && ksettle_informer_synced(watch->informer) &&
            (!ksettle_resource_namespaced(resource) || ksettle__watch_newest(watch, ns)))
            return true;
    }
    return false;
}

const ksettle_object *ksettle_run_get(ksettle_run *run, const char *resource, const char *ns,
                                      const char *name)
{
    if (run->cut_off || !name)
        return NULL;
    if (ksettle__text_empty(ns))
        ns = ksettle__run_default_ns(run);
    const ksettle_resource *found = ksettle_resource_find(run->controller->client, resource);
    if (is_listed(run->controller, found, ns))
        return ksettle__run_cached(run, found, ns, name);
    ksettle__run_seal(run,
                      ksettle__error_new(KSETTLE_EINVAL,
                                         "the controller does not watch %s in namespace %s, or has "
                                         "yet to list them",
                                         resource, ns));
    return NULL;
}

const ksettle_object *ksettle_run_owned(ksettle_run *run, const char *resource, const char *name)
{
    const ksettle_object *object = ksettle_run_get(run, resource, NULL, name);
    return ksettle__controls(run->object, object) ? object : NULL;
}

void ksettle_run_requeue(ksettle_run *run, int64_t delay_ms)
{
    const uint64_t wanted_ms = delay_ms > 0 ? (uint64_t)delay_ms : 0;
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
    run->gave_up = !run->sealed;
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
    ksettle__run_wake(run);
    ksettle__run_free_if_unused(run);
}

bool ksettle__run_may_send(const ksettle_run *run)
{
    return !run->cut_off && ksettle__controller_may_act(run->controller);
}

bool ksettle__run_takes_writes(const ksettle_run *run)
{
    return !run->sealed && (!run->halted || run->answering);
}

bool ksettle_run_active(const ksettle_run *run)
{
    return ksettle__run_takes_writes(run) && ksettle__run_may_send(run);
}

bool ksettle_run_defer(ksettle_run *run, void (*dispose)(void *data), void *data)
{
    deferred *item = malloc(sizeof *item);
    if (item && ksettle__vector_push(&run->deferred, item)) {
        *item = (deferred){dispose, data};
        return true;
    }
    free(item);
    ksettle__run_seal(run, ksettle__error_nomem());
    dispose(data);
    return false;
}
