#include "gate/cluster/pod_watches.h"

#include "base/error.h"
#include "base/text.h"
#include "runtime/child.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_WATCHES = 48,
    MAX_NARROW_WATCHES = 8, /* those with a selector, which spare a list of a busy namespace */
    IDLE_MS = 10 * 1000,
};

typedef ksettle__pod_watch pod_watch;

static const struct {
    const char *resource;
    const char *group;
    const char *plural;
    const char *field_selector;
    ksettle_detail detail;
    const char *loss;
} types[KSETTLE__EVIDENCE_TYPES] = {
    {"pods.v1.", "", "pods", "status.phase!=Succeeded", KSETTLE_DETAIL_WHOLE,
     "crash loops, failed pulls and unscheduled pods go unreported"},
    {"replicasets.v1.apps", "apps", "replicasets", NULL, KSETTLE_DETAIL_METADATA,
     "a Deployment's new pods cannot be told from its old ones, and go unreported while it has "
     "both"},
    {"events.v1.", "", "events", "type=Warning", KSETTLE_DETAIL_WHOLE,
     "failing probes, missing volumes and refused pods go unreported"},
    {"pods.v1.", "", "pods", NULL, KSETTLE_DETAIL_STATUS, NULL},
};

static void free_watch(pod_watch *self)
{
    ksettle__watch_stop(&self->watch);
    ksettle__pod_index_free(&self->index);
    free(self->ns);
    free(self->selector);
    free(self);
}

static void on_change(ksettle__watch *watch, const ksettle_object *before,
                      const ksettle_object *after)
{
    pod_watch *self = (pod_watch *)watch;
    if (!after)
        ksettle__pod_index_remove(&self->index, before);
    else if (!ksettle__pod_index_put(&self->index, after))
        ksettle__cluster_out_of_memory(watch->cluster);
    /* Both versions, as it may have changed hands. */
    if (watch->synced && before)
        watch->cluster->handler->on_pod_change(self, before);
    if (watch->synced && after)
        watch->cluster->handler->on_pod_change(self, after);
}

static void on_current(ksettle__watch *watch, bool first)
{
    (void)first;
    watch->cluster->handler->on_pod_change((pod_watch *)watch, NULL);
}

static void on_error(ksettle__watch *watch, const ksettle_error *error)
{
    const pod_watch *self = (pod_watch *)watch;
    watch->cluster->handler->on_pod_change(self, NULL);
    ksettle__watch_handle_error(watch, error,
                                (ksettle__permission){.group = types[self->filter.type].group,
                                                      .resource = types[self->filter.type].plural,
                                                      .ns = self->ns});
}

static pod_watch *find_watch(const ksettle__cluster *cluster, ksettle__evidence_type type,
                             const char *ns, const char *selector)
{
    for (size_t i = 0; i < cluster->pod_watches.count; i++) {
        pod_watch *self = cluster->pod_watches.items[i];
        if (self->filter.type == type && strcmp(self->ns, ns) == 0 &&
            strcmp(self->selector, selector) == 0)
            return self;
    }
    return NULL;
}

static size_t count_watches(const ksettle__cluster *cluster, bool narrow)
{
    size_t count = 0;
    for (size_t i = 0; i < cluster->pod_watches.count; i++) {
        const pod_watch *self = cluster->pod_watches.items[i];
        count += narrow ? self->filter.narrow : self->users > 0;
    }
    return count;
}

bool ksettle__pod_watches_have_room(const ksettle__cluster *cluster, const char *ns)
{
    size_t needed = count_watches(cluster, false);
    for (ksettle__evidence_type type = 0; type < KSETTLE__DRAIN_PODS; type++) {
        const pod_watch *self = find_watch(cluster, type, ns, "");
        needed += !self || !self->users;
    }
    /* Whether an item has drained cannot be left for later. */
    return needed <= MAX_WATCHES || cluster->until_drained;
}

/* Returns when the next will have been idle for that long. */
static uint64_t close_idle(ksettle__cluster *cluster, uint64_t idle_for_ms)
{
    uint64_t next_ms = UINT64_MAX;
    for (size_t i = cluster->pod_watches.count; i-- > 0;) {
        pod_watch *self = cluster->pod_watches.items[i];
        if (self->users)
            continue;
        if (self->idle_since_ms + idle_for_ms > ksettle__cluster_now(cluster)) {
            next_ms = KSETTLE__MIN(next_ms, self->idle_since_ms + idle_for_ms);
        } else {
            ksettle__vector_remove(&cluster->pod_watches, self);
            free_watch(self);
        }
    }
    return next_ms;
}

static bool is_item(const char *ns, const char *name, void *arg)
{
    ksettle__cluster *cluster = arg;
    return cluster->handler->is_item(cluster, ns, name);
}

static bool is_cached(ksettle__evidence_type type, const char *ns, const char *name, void *arg)
{
    return ksettle__pod_watches_find(arg, type, ns, name) != NULL;
}

static bool keeps(const ksettle_object *object, void *arg)
{
    return ksettle__filter_keeps(arg, object);
}

static int open_watch(ksettle__cluster *cluster, ksettle__evidence_type type, const char *ns,
                      const char *selector, pod_watch **out, ksettle_error **error)
{
    static const ksettle__watch_handler handler = {on_change, on_current, on_error};
    if (cluster->pod_watches.count >= MAX_WATCHES)
        close_idle(cluster, 0);
    pod_watch *self = calloc(1, sizeof *self);
    if (!self)
        return KSETTLE__NOMEM(error);
    self->watch =
        (ksettle__watch){.cluster = cluster, .handler = &handler, .loss = types[type].loss};
    self->filter = (ksettle__filter){.type = type,
                                     .narrow = *selector != '\0',
                                     .drains = cluster->until_drained,
                                     .is_item = is_item,
                                     .is_cached = is_cached,
                                     .arg = cluster};
    const ksettle_informer_opts opts = {.resource = types[type].resource,
                                        .namespaces = KSETTLE_LIST(ns),
                                        .label_selector = selector,
                                        .field_selector = types[type].field_selector,
                                        .detail = types[type].detail};
    int rc = ksettle__watch_start(&self->watch, opts, error);
    if (!rc &&
        (!ksettle__text_copy(&self->ns, ns) || !ksettle__text_copy(&self->selector, selector) ||
         !ksettle__vector_push(&cluster->pod_watches, self)))
        rc = KSETTLE__NOMEM(error);
    if (rc) {
        free_watch(self);
        return rc;
    }
    ksettle__informer_sift(self->watch.informer, keeps, &self->filter);
    *out = self;
    return 0;
}

pod_watch *ksettle__pod_watch_acquire(ksettle__cluster *cluster, ksettle__evidence_type type,
                                      const char *ns, const char *selector)
{
    pod_watch *self = find_watch(cluster, type, ns, "");
    if (!self)
        self = find_watch(cluster, type, ns, selector);
    if (!self && count_watches(cluster, true) >= MAX_NARROW_WATCHES)
        selector = "";
    ksettle_error *error = NULL;
    if (!self && open_watch(cluster, type, ns, selector, &self, &error)) {
        cluster->handler->on_failure(cluster, error);
        return NULL;
    }
    self->users++;
    cluster->health_known = false;
    return self;
}

void ksettle__pod_watch_release(pod_watch *watch)
{
    assert(watch->users > 0);
    if (--watch->users)
        return;
    watch->idle_since_ms = ksettle__cluster_now(watch->watch.cluster);
    watch->watch.cluster->health_known = false;
}

const ksettle_object *ksettle__pod_watches_find(const ksettle__cluster *cluster,
                                                ksettle__evidence_type type, const char *ns,
                                                const char *name)
{
    const ksettle__pod_entry *entry = NULL;
    for (size_t i = 0; !entry && i < cluster->pod_watches.count; i++) {
        const pod_watch *self = cluster->pod_watches.items[i];
        if (self->filter.type == type)
            entry = ksettle__pod_index_entry(&self->index, ns, name);
    }
    return entry ? entry->object : NULL;
}

void ksettle__pod_watches_recall(ksettle__cluster *cluster, const char *ns, const char *name)
{
    for (size_t i = 0; i < cluster->pod_watches.count; i++) {
        pod_watch *self = cluster->pod_watches.items[i];
        if (self->watch.informer && strcmp(self->ns, ns) == 0 &&
            ksettle__filter_missed(&self->filter, name)) {
            self->watch.answered = false;
            cluster->health_known = false;
            ksettle_informer_relist(self->watch.informer);
        }
    }
}

uint64_t ksettle__pod_watches_sweep(ksettle__cluster *cluster)
{
    return close_idle(cluster, IDLE_MS);
}

void ksettle__pod_watches_free(ksettle__cluster *cluster)
{
    for (size_t i = 0; i < cluster->pod_watches.count; i++)
        free_watch(cluster->pod_watches.items[i]);
    ksettle__vector_free(&cluster->pod_watches);
}
