/* A controller's informers: from the changes that they report to the keys that must run. */
#include "base/error.h"
#include "base/text.h"
#include "client/runtime/child.h"
#include "object/object.h"
#include "operator/controller.h"

#include <stdlib.h>
#include <string.h>

/* Filters */

static bool always_passes(const ksettle_object *before, const ksettle_object *after)
{
    return !before || !after || ksettle__object_problem(before) || ksettle__object_problem(after) ||
           ksettle_object_deletion_time(before) != ksettle_object_deletion_time(after);
}

bool ksettle_filter_generation(const ksettle_object *before, const ksettle_object *after, void *arg)
{
    (void)arg;
    return always_passes(before, after) || ksettle_object_generation(after) == 0 ||
           ksettle_object_generation(before) != ksettle_object_generation(after);
}

bool ksettle_filter_labels(const ksettle_object *before, const ksettle_object *after, void *arg)
{
    (void)arg;
    if (always_passes(before, after))
        return true;
    for (size_t i = 0;; i++) {
        const char *key = ksettle__object_label_at(before, i);
        if (!ksettle__text_equal(key, ksettle__object_label_at(after, i)))
            return true;
        if (!key)
            return false;
        if (!ksettle__text_equal(ksettle_object_label(before, key),
                                 ksettle_object_label(after, key)))
            return true;
    }
}

static bool counts_meet(const ksettle_object *object)
{
    const ksettle_counts *counts = ksettle_object_counts(object);
    return counts->desired == counts->current;
}

bool ksettle_filter_counts(const ksettle_object *before, const ksettle_object *after, void *arg)
{
    (void)arg;
    return always_passes(before, after) || counts_meet(before) != counts_meet(after);
}

/* Changes */

ksettle__cache *ksettle__controller_cache_at(const ksettle_controller *controller, size_t index)
{
    if (index >= controller->context.caches.count)
        return NULL;
    return controller->context.caches.items[index];
}

ksettle_informer *ksettle_controller_informer_at(const ksettle_controller *controller, size_t index)
{
    const ksettle__cache *cache = ksettle__controller_cache_at(controller, index);
    if (!cache)
        return NULL;
    return cache->informer;
}

void ksettle_controller_enqueue(ksettle_controller *controller, const char *ns, const char *name)
{
    if (controller->state == KSETTLE__CONTROLLER_CLOSED)
        return;
    if (ksettle__text_empty(ns) && !ksettle__text_empty(name))
        ns = controller->context.default_ns;
    ksettle__schedule_add(&controller->schedule, ns, name, controller->reason,
                          ksettle__controller_now_ms(controller));
    ksettle__controller_wake(controller);
}

void ksettle_controller_enqueue_matching(ksettle_controller *controller, const ksettle_query *query)
{
    if (controller->state == KSETTLE__CONTROLLER_CLOSED)
        return;
    ksettle__cache *primary = controller->context.caches.items[0];
    const ksettle_object **objects;
    ksettle_error *error = NULL;
    if (ksettle__cache_find(primary, query, &objects, &error) != 0) {
        ksettle__run_context_log(&controller->context, NULL, NULL, KSETTLE_LOG_WARNING,
                                 "running every key, as a query failed: %s", error->message);
        ksettle_error_free(error);
        ksettle_controller_enqueue(controller, NULL, NULL);
        return;
    }
    for (const ksettle_object **at = objects; *at; at++)
        ksettle_controller_enqueue(controller, ksettle_object_namespace(*at),
                                   ksettle_object_name(*at));
    free(objects);
}

static void enqueue_owner(ksettle_controller *controller, const ksettle_object *object)
{
    const ksettle__cache *primary = controller->context.caches.items[0];
    const ksettle__resource *resource = ksettle__cache_resource(primary);
    const ksettle_owner *owner = ksettle_object_controlling_owner(object);
    if (!owner || !resource ||
        !ksettle__owner_has_kind(owner, resource->api_version, resource->kind))
        return;
    const char *ns = "";
    if (resource->namespaced)
        ns = ksettle_object_namespace(object);
    /* An owner that is not cached is another controller's, is gone, or will be reported itself. */
    if (ksettle__cache_get(primary, ns, owner->name))
        ksettle_controller_enqueue(controller, ns, owner->name);
}

static bool is_primary(const ksettle__cache *cache)
{
    return cache == ksettle__controller_cache_at(cache->controller, 0);
}

static void enqueue_dependents(const ksettle__cache *cache, const ksettle_object *object)
{
    ksettle_controller *controller = cache->controller;
    if (!object || controller->state == KSETTLE__CONTROLLER_CLOSED)
        return;
    if (cache->owned)
        enqueue_owner(controller, object);
    if (cache->map)
        cache->map(controller, object, cache->arg);
}

static const char *owner_uid(const ksettle_object *object)
{
    const ksettle_owner *owner = ksettle_object_controlling_owner(object);
    if (!owner)
        return "";
    return owner->uid;
}

void ksettle__cache_route(const ksettle__cache *cache, const ksettle_object *before,
                          const ksettle_object *after)
{
    if (cache->filter && !cache->filter(before, after, cache->arg))
        return;
    const ksettle_object *object = after ? after : before;
    if (is_primary(cache))
        ksettle_controller_enqueue(cache->controller, ksettle_object_namespace(object),
                                   ksettle_object_name(object));
    /* The old version leads to other keys only through a map, or if it had another owner. */
    if (after && (cache->map || strcmp(owner_uid(before), owner_uid(after)) != 0))
        enqueue_dependents(cache, before);
    enqueue_dependents(cache, object);
}

/* Objects of the first list give way to changes, unless they show that work on them is due. */
static ksettle__add_reason reason_for(const ksettle__cache *cache, const ksettle_object *before,
                                      const ksettle_object *after)
{
    if (before || ksettle_informer_synced(cache->informer))
        return KSETTLE__CHANGED;
    const int64_t observed = ksettle_object_observed_generation(after);
    const bool unfinished = ksettle_object_deletion_time(after) != 0 ||
                            (observed > 0 && observed < ksettle_object_generation(after));
    if (is_primary(cache) && unfinished)
        return KSETTLE__CHANGED;
    return KSETTLE__LISTED;
}

static void on_modified(ksettle_informer *informer, const ksettle_object *before,
                        const ksettle_object *after, void *arg)
{
    (void)informer;
    ksettle__cache *cache = arg;
    ksettle_controller *controller = cache->controller;
    ksettle__cache_note_change(cache, after ? after : before);
    if (ksettle__schedule_note_change(&controller->schedule))
        ksettle__controller_wake(controller);
    ksettle__runs_note_change(controller);
    if (!controller->leading)
        return;
    controller->reason = reason_for(cache, before, after);
    ksettle__cache_route(cache, before, after);
    controller->reason = KSETTLE__CHANGED;
}

static void on_added(ksettle_informer *informer, const ksettle_object *object, void *arg)
{
    on_modified(informer, NULL, object, arg);
}

static void on_deleted(ksettle_informer *informer, const ksettle_object *object, void *arg)
{
    const ksettle__cache *cache = arg;
    on_modified(informer, object, NULL, arg);
    if (cache->controller->state != KSETTLE__CONTROLLER_CLOSED && is_primary(cache))
        ksettle__schedule_note_deletion(&cache->controller->schedule,
                                        ksettle_object_namespace(object),
                                        ksettle_object_name(object));
}

static void on_synced(ksettle_informer *informer, void *arg)
{
    (void)informer;
    ksettle__cache *cache = arg;
    cache->listing = false;
    ksettle__cache_note_list(cache);
    ksettle__controller_wake(cache->controller);
}

static void on_freshness(ksettle_informer *informer, bool fresh, void *arg)
{
    (void)informer;
    const ksettle__cache *cache = arg;
    if (fresh)
        ksettle__controller_wake(cache->controller);
}

static void on_error(ksettle_informer *informer, const ksettle_error *error, void *arg)
{
    (void)informer;
    const ksettle__cache *cache = arg;
    const ksettle__log_fields fields = {.controller = cache->controller->context.name,
                                        .resource = cache->spelling};
    ksettle__log_about(&cache->controller->context.logger, &fields, KSETTLE_LOG_WARNING, "%s",
                       error->message);
}

int ksettle_controller_watch(ksettle_controller *controller, const ksettle_watch_opts *given,
                             ksettle_error **error)
{
    if (controller->state == KSETTLE__CONTROLLER_CLOSED)
        return KSETTLE__FAIL(error, KSETTLE_ECANCELED, "the controller has closed");
    ksettle_watch_opts opts;
    int rc = ksettle__options_read(&opts, sizeof opts, given, error);
    if (rc != 0)
        return rc;
    ksettle__vector *caches = &controller->context.caches;
    ksettle__cache *cache = ksettle__caches_add(caches, controller, &opts);
    if (!cache)
        return KSETTLE__NOMEM(error);
    rc = ksettle_informer_start(
        controller->client,
        KSETTLE_OPTS(ksettle_informer_opts, .resource = cache->spelling,
                     .namespaces = cache->namespaces, .label_selector = cache->label_selector,
                     .field_selector = cache->field_selector, .detail = cache->detail,
                     .paths = cache->paths, .on_added = on_added, .on_modified = on_modified,
                     .on_deleted = on_deleted, .on_synced = on_synced, .on_freshness = on_freshness,
                     .on_error = on_error, .arg = cache),
        &cache->informer, error);
    if (rc != 0) {
        ksettle__caches_remove_last(caches);
        return rc;
    }
    controller->schedule.primary = caches->items[0];
    if (cache->keeps_only_owned)
        ksettle__informer_keep_owned(cache->informer, controller->schedule.primary->spelling);
    return 0;
}
