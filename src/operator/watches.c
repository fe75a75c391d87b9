/* From the changes that informers report to the keys that must run. */
#include "base/error.h"
#include "base/options.h"
#include "base/text.h"
#include "operator/controller.h"
#include "operator/run/owner.h"

#include <stdlib.h>
#include <string.h>

void ksettle_controller_enqueue(ksettle_controller *controller, const char *ns, const char *name)
{
    if (controller->closed)
        return;
    if (ksettle__text_empty(ns) && !ksettle__text_empty(name))
        ns = controller->default_ns;
    ksettle__schedule_add(&controller->schedule, ns, name, controller->occasion,
                          ksettle__controller_now_ms(controller));
    ksettle__controller_wake(controller);
}

static void enqueue_owner(ksettle_controller *controller, const ksettle_object *object)
{
    const ksettle_informer *primary = ksettle__controller_watch_at(controller, 0)->informer;
    const ksettle_resource *resource = ksettle_informer_resource(primary);
    const ksettle_owner *owner = ksettle_object_controlling_owner(object);
    if (!owner || !resource || strcmp(owner->kind, ksettle_resource_kind(resource)) != 0 ||
        !ksettle__same_group(owner->api_version, ksettle_resource_api_version(resource)))
        return;
    /* An owner that is not cached is another controller's, is gone, or will be reported itself. */
    const char *ns = ksettle_resource_namespaced(resource) ? ksettle_object_namespace(object) : "";
    if (ksettle_informer_get(primary, ns, owner->name))
        ksettle_controller_enqueue(controller, ns, owner->name);
}

static bool is_primary(const ksettle__watch *watch)
{
    return &watch->cache == watch->controller->schedule.primary;
}

static void enqueue_dependents(const ksettle__watch *watch, const ksettle_object *object)
{
    ksettle_controller *controller = watch->controller;
    if (!object || controller->closed)
        return;
    if (is_primary(watch))
        ksettle_controller_enqueue(controller, ksettle_object_namespace(object),
                                   ksettle_object_name(object));
    if (watch->owned)
        enqueue_owner(controller, object);
    if (watch->map)
        watch->map(controller, object, watch->arg);
}

/* A first list holds little that is new, but an object may show that it changed while we were down.
 */
static ksettle__occasion occasion_of(const ksettle__watch *watch, const ksettle_object *before,
                                     const ksettle_object *after)
{
    if (before || ksettle_informer_synced(watch->informer))
        return KSETTLE__CHANGED;
    const int64_t observed = ksettle_object_observed_generation(after);
    const bool unfinished = ksettle_object_deletion_time(after) != 0 ||
                            (observed > 0 && observed < ksettle_object_generation(after));
    return is_primary(watch) && unfinished ? KSETTLE__CHANGED : KSETTLE__LISTED;
}

static void on_modified(ksettle_informer *informer, const ksettle_object *before,
                        const ksettle_object *after, void *arg)
{
    (void)informer;
    ksettle__watch *watch = arg;
    ksettle_controller *controller = watch->controller;
    ksettle__cache_note_change(&watch->cache, after ? after : before);
    if (ksettle__schedule_note_change(&controller->schedule))
        ksettle__controller_wake(controller);
    if (controller->term == 0 || (watch->filter && !watch->filter(before, after, watch->arg)))
        return;
    controller->occasion = occasion_of(watch, before, after);
    enqueue_dependents(watch, before);
    enqueue_dependents(watch, after);
    controller->occasion = KSETTLE__CHANGED;
}

static void on_added(ksettle_informer *informer, const ksettle_object *object, void *arg)
{
    on_modified(informer, NULL, object, arg);
}

static void on_deleted(ksettle_informer *informer, const ksettle_object *object, void *arg)
{
    const ksettle__watch *watch = arg;
    on_modified(informer, object, NULL, arg);
    if (!watch->controller->closed && is_primary(watch))
        ksettle__schedule_note_deletion(&watch->controller->schedule,
                                        ksettle_object_namespace(object),
                                        ksettle_object_name(object));
}

static void on_synced(ksettle_informer *informer, void *arg)
{
    (void)informer;
    ksettle__watch *watch = arg;
    watch->listing = false;
    ksettle__cache_note_list(&watch->cache);
    ksettle__controller_wake(watch->controller);
}

static void on_freshness(ksettle_informer *informer, bool fresh, void *arg)
{
    (void)informer;
    const ksettle__watch *watch = arg;
    if (fresh)
        ksettle__controller_wake(watch->controller);
}

static void on_error(ksettle_informer *informer, const ksettle_error *error, void *arg)
{
    (void)informer;
    const ksettle__watch *watch = arg;
    const ksettle__log_fields fields = {.controller = watch->controller->context.name,
                                        .resource = watch->cache.spelling};
    ksettle__log_about(ksettle__controller_logger(watch->controller), &fields, KSETTLE_LOG_WARNING,
                       "%s", error->message);
}

/* A cache is the first member of its watch. */
static ksettle_informer *informer_of(const ksettle__cache *cache)
{
    return ((const ksettle__watch *)cache)->informer;
}

static const ksettle_resource *cache_resource(const ksettle__cache *cache)
{
    return ksettle_informer_resource(informer_of(cache));
}

static bool cache_synced(const ksettle__cache *cache)
{
    return ksettle_informer_synced(informer_of(cache));
}

static const ksettle_object *cache_get(const ksettle__cache *cache, const char *ns,
                                       const char *name)
{
    return ksettle_informer_get(informer_of(cache), ns, name);
}

static const ksettle_object *cache_next(const ksettle__cache *cache, size_t *cursor)
{
    return ksettle_informer_next(informer_of(cache), cursor);
}

static int cache_find(const ksettle__cache *cache, const ksettle_query *query,
                      const ksettle_object ***objects, ksettle_error **error)
{
    return ksettle_informer_find(informer_of(cache), query, objects, error);
}

static int start_informer(ksettle__watch *watch, ksettle_error **error)
{
    const ksettle__cache *cache = &watch->cache;
    return ksettle_informer_start(
        watch->controller->client,
        KSETTLE_OPTS(ksettle_informer_opts, .resource = cache->spelling,
                     .namespaces = cache->namespaces, .label_selector = cache->label_selector,
                     .field_selector = cache->field_selector, .detail = cache->detail,
                     .on_added = on_added, .on_modified = on_modified, .on_deleted = on_deleted,
                     .on_synced = on_synced, .on_freshness = on_freshness, .on_error = on_error,
                     .arg = watch),
        &watch->informer, error);
}

int ksettle_controller_watch(ksettle_controller *controller, const ksettle_watch_opts *opts,
                             ksettle_error **error)
{
    static const ksettle__cache_source source = {cache_resource, cache_synced, cache_get,
                                                 cache_next, cache_find};
    if (controller->closed)
        return KSETTLE__FAIL(error, KSETTLE_ECANCELED, "the controller has closed");
    ksettle_watch_opts options;
    int rc = ksettle__options_read(&options, sizeof options, opts, error);
    if (rc != 0)
        return rc;
    ksettle__vector *caches = &controller->context.caches;
    ksettle__watch *watch = NULL;
    if (!ksettle__vector_reserve(caches, caches->count + 1) || !(watch = malloc(sizeof *watch)))
        return KSETTLE__NOMEM(error);
    *watch = (ksettle__watch){.controller = controller,
                              .filter = options.filter,
                              .map = options.map,
                              .arg = options.arg,
                              .owned = options.owned,
                              .listing = true};
    const ksettle__cache *primary = controller->schedule.primary;
    if (ksettle__cache_init(&watch->cache, &source, &options, primary))
        rc = start_informer(watch, error);
    else
        rc = KSETTLE__NOMEM(error);
    if (rc != 0) {
        ksettle__cache_free(&watch->cache);
        free(watch);
        return rc;
    }
    caches->items[caches->count++] = &watch->cache;
    controller->schedule.primary = caches->items[0];
    return 0;
}
