/* From the changes that informers report to the keys that must run. */
#include "base/error.h"
#include "base/options.h"
#include "base/text.h"
#include "controller/controller.h"
#include "controller/owner.h"

#include <stdlib.h>
#include <string.h>

static void enqueue_owner(ksettle_controller *controller, const ksettle_object *object)
{
    const ksettle_informer *primary = ksettle_controller_informer_at(controller, 0);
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

static void enqueue_dependents(const ksettle__watch *watch, const ksettle_object *object)
{
    ksettle_controller *controller = watch->controller;
    if (!object || controller->closed)
        return;
    if (watch == controller->watches.items[0])
        ksettle_controller_enqueue(controller, ksettle_object_namespace(object),
                                   ksettle_object_name(object));
    if (watch->owned)
        enqueue_owner(controller, object);
    if (watch->map)
        watch->map(controller, object, watch->arg);
}

static void on_change(ksettle__watch *watch, const ksettle_object *before,
                      const ksettle_object *after)
{
    ksettle_controller *controller = watch->controller;
    const ksettle_object *object = after ? after : before;
    const uint64_t version = ksettle__version_number(ksettle_object_resource_version(object));
    uint64_t *newest = ksettle__watch_newest(watch, ksettle_object_namespace(object));
    if (newest && version > *newest)
        *newest = version;
    controller->caches_changed = true;
    if (!ksettle__ring_empty(&controller->lagging))
        ksettle__controller_wake(controller);
    if (controller->term == 0 || (watch->filter && !watch->filter(before, after, watch->arg)))
        return;
    enqueue_dependents(watch, before);
    enqueue_dependents(watch, after);
}

static void on_added(ksettle_informer *informer, const ksettle_object *object, void *arg)
{
    (void)informer;
    on_change(arg, NULL, object);
}

static void on_modified(ksettle_informer *informer, const ksettle_object *before,
                        const ksettle_object *after, void *arg)
{
    (void)informer;
    on_change(arg, before, after);
}

static void on_deleted(ksettle_informer *informer, const ksettle_object *object, void *arg)
{
    (void)informer;
    ksettle__watch *watch = arg;
    ksettle_controller *controller = watch->controller;
    on_change(watch, object, NULL);
    if (controller->closed || watch != controller->watches.items[0])
        return;
    ksettle__work *work = ksettle__queue_find(&controller->queue, ksettle_object_namespace(object),
                                              ksettle_object_name(object));
    if (work)
        ksettle__key_drop_if_unused(controller, KSETTLE__CONTAINER(work, ksettle__key, work));
}

static void on_synced(ksettle_informer *informer, void *arg)
{
    (void)informer;
    ksettle__watch *watch = arg;
    watch->listing = false;
    /* Versions start again lower when a cluster is restored from a backup. */
    memset(watch->newest, 0, ksettle__list_count(watch->namespaces) * sizeof *watch->newest);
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
    const ksettle_controller *controller = ((const ksettle__watch *)arg)->controller;
    ksettle__log(ksettle__client_logger(controller->client), KSETTLE_LOG_WARNING, "%s: %s",
                 controller->name, error->message);
}

static ksettle__watch *watch_new(ksettle_controller *controller, const ksettle_watch_opts *opts)
{
    const char *const *namespaces =
        ksettle__list_count(opts->namespaces) > 0 ? opts->namespaces : controller->namespaces;
    ksettle__watch *watch =
        calloc(1, sizeof *watch + ksettle__list_count(namespaces) * sizeof *watch->newest);
    if (!watch || !(watch->namespaces = ksettle__list_copy(namespaces))) {
        free(watch);
        return NULL;
    }
    watch->controller = controller;
    watch->filter = opts->filter;
    watch->map = opts->map;
    watch->arg = opts->arg;
    watch->owned = opts->owned;
    watch->listing = true;
    return watch;
}

void ksettle__watch_free(ksettle__watch *watch)
{
    free(watch->namespaces);
    free(watch);
}

int ksettle_controller_watch(ksettle_controller *controller, const ksettle_watch_opts *opts,
                             ksettle_error **error)
{
    if (controller->closed)
        return KSETTLE__FAIL(error, KSETTLE_ECANCELED, "the controller has closed");
    ksettle_watch_opts options;
    int rc = ksettle__options_read(&options, sizeof options, opts, error);
    if (rc != 0)
        return rc;
    ksettle__vector *watches = &controller->watches;
    ksettle__watch *watch = NULL;
    if (!ksettle__vector_reserve(watches, watches->count + 1) ||
        !(watch = watch_new(controller, &options)))
        return KSETTLE__NOMEM(error);
    rc = ksettle_informer_start(
        controller->client,
        KSETTLE_OPTS(ksettle_informer_opts, .resource = options.resource,
                     .namespaces = watch->namespaces, .label_selector = options.label_selector,
                     .field_selector = options.field_selector, .on_added = on_added,
                     .on_modified = on_modified, .on_deleted = on_deleted, .on_synced = on_synced,
                     .on_freshness = on_freshness, .on_error = on_error, .arg = watch,
                     .detail = options.detail ? options.detail : KSETTLE_DETAIL_WHOLE),
        &watch->informer, error);
    if (rc == 0)
        watches->items[watches->count++] = watch;
    else
        ksettle__watch_free(watch);
    return rc;
}

uint64_t *ksettle__watch_newest(ksettle__watch *watch, const char *ns)
{
    for (size_t i = 0; watch->namespaces[i]; i++)
        if (!*ns || strcmp(watch->namespaces[i], ns) == 0 ||
            strcmp(watch->namespaces[i], KSETTLE_ALL_NAMESPACES) == 0)
            return &watch->newest[i];
    return NULL;
}

bool ksettle__same_resource(const ksettle_resource *a, const ksettle_resource *b)
{
    return a && b && strcmp(ksettle_resource_plural(a), ksettle_resource_plural(b)) == 0 &&
           strcmp(ksettle_resource_group(a), ksettle_resource_group(b)) == 0;
}

bool ksettle__watch_covers(const ksettle__watch *watch, const ksettle_resource *resource)
{
    return ksettle__same_resource(ksettle_informer_resource(watch->informer), resource);
}

ksettle_informer *ksettle_controller_informer(const ksettle_controller *controller,
                                              const char *resource)
{
    const ksettle_resource *found = ksettle_resource_find(controller->client, resource);
    for (size_t i = 0; i < controller->watches.count; i++)
        if (ksettle__watch_covers(controller->watches.items[i], found))
            return ksettle_controller_informer_at(controller, i);
    return NULL;
}

ksettle_informer *ksettle_controller_informer_at(const ksettle_controller *controller, size_t index)
{
    if (index >= controller->watches.count)
        return NULL;
    const ksettle__watch *watch = controller->watches.items[index];
    return watch->informer;
}

bool ksettle__watches_listed(const ksettle_controller *controller)
{
    for (size_t i = 0; i < controller->watches.count; i++) {
        const ksettle__watch *watch = controller->watches.items[i];
        if (watch->listing)
            return false;
    }
    return true;
}

bool ksettle_controller_fresh(const ksettle_controller *controller)
{
    for (size_t i = 0; i < controller->watches.count; i++) {
        const ksettle_informer *informer = ksettle_controller_informer_at(controller, i);
        if (!ksettle_informer_synced(informer) || !ksettle_informer_fresh(informer))
            return false;
    }
    return true;
}
