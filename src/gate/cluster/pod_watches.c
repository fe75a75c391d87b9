#include "gate/cluster/pod_watches.h"

#include "base/backoff.h"
#include "base/error.h"
#include "base/text.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_WATCHES = 48,
    MAX_NARROW_WATCHES = 8,   /* those with a selector, which spare a list of a busy namespace */
    MAX_NAMESPACES_APART = 8, /* of one type */
    IDLE_MS = 10 * 1000,
    FIRST_RELIST_PAUSE_MS = 500,
    LAST_RELIST_PAUSE_MS = 8000,
};

typedef ksettle__pod_watch pod_watch;

static bool spans_namespaces(const pod_watch *self)
{
    return strcmp(self->need.ns, KSETTLE_ALL_NAMESPACES) == 0;
}

static void keep_up_by(ksettle__cluster *cluster, uint64_t due_ms)
{
    if (!cluster->upkeep_ms || due_ms < cluster->upkeep_ms)
        cluster->upkeep_ms = due_ms;
}

static void free_watch(pod_watch *self)
{
    ksettle__watch_stop(&self->watch);
    ksettle__pod_index_free(&self->index);
    ksettle__filter_reset(&self->filter);
    free(self->strings);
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
    pod_watch *self = (pod_watch *)watch;
    if (first)
        self->listed_ms = ksettle__cluster_now(watch->cluster);
    watch->cluster->handler->on_pod_change(self, NULL);
}

static void on_error(ksettle__watch *watch, const ksettle_error *error)
{
    pod_watch *self = (pod_watch *)watch;
    watch->cluster->handler->on_pod_change(self, NULL);
    if (self->optional_scope && error->code == KSETTLE_EFORBIDDEN) {
        self->too_wide = true;
        watch->cluster->namespaced_types |= 1U << self->need.filter.type;
        ksettle__watch_stop(watch);
        return;
    }
    ksettle__permission permission = {.group = self->need.group, .resource = self->need.plural};
    if (!spans_namespaces(self))
        permission.ns = self->need.ns;
    ksettle__watch_handle_error(watch, error, permission);
}

/* How the watches stand for one need. */
typedef struct watch_counts {
    pod_watch *covering; /* the widest that covers it, or NULL */
    size_t wide;         /* those of its type that have no label selector */
    size_t narrow;       /* these two are of any type */
    size_t in_use;
} watch_counts;

static watch_counts count_watches(const ksettle__cluster *cluster, const ksettle__need *need)
{
    watch_counts counts = {0};
    for (size_t i = 0; i < cluster->pod_watches.count; i++) {
        pod_watch *self = cluster->pod_watches.items[i];
        const bool narrow = self->filter.opts.narrow;
        counts.in_use += self->users > 0;
        counts.narrow += narrow;
        if (self->need.filter.type != need->filter.type || self->too_wide)
            continue;
        counts.wide += !narrow;
        if (ksettle__need_covers(&self->need, need) && (!counts.covering || !narrow))
            counts.covering = self;
    }
    return counts;
}

static bool may_span_namespaces(const ksettle__cluster *cluster, ksettle__evidence_type type)
{
    return !(cluster->namespaced_types >> type & 1);
}

bool ksettle__pod_watches_have_room(const ksettle__cluster *cluster, const ksettle__need *needs,
                                    size_t count)
{
    size_t in_use = 0;
    size_t more = 0;
    for (size_t i = 0; i < count; i++) {
        /* One that may span namespaces never takes more than a few watches. */
        if (may_span_namespaces(cluster, needs[i].filter.type))
            continue;
        const watch_counts counts = count_watches(cluster, &needs[i]);
        in_use = counts.in_use;
        more += !counts.covering || !counts.covering->users;
    }
    return !more || in_use + more <= MAX_WATCHES;
}

static void close_idle(ksettle__cluster *cluster, uint64_t idle_for_ms, uint64_t now_ms)
{
    ksettle__vector *watches = &cluster->pod_watches;
    size_t kept = 0;
    for (size_t i = 0; i < watches->count; i++) {
        pod_watch *self = watches->items[i];
        const uint64_t due_ms = self->idle_since_ms + idle_for_ms;
        if (!self->users && due_ms <= now_ms) {
            free_watch(self);
            continue;
        }
        if (!self->users)
            keep_up_by(cluster, due_ms);
        watches->items[kept++] = self;
    }
    watches->count = kept;
}

static bool is_item(const char *ns, const char *name, const void *arg)
{
    const ksettle__cluster *cluster = arg;
    return cluster->handler->is_item(cluster, ns, name);
}

static const ksettle_object *find(ksettle__evidence_type type, const char *ns, const char *name,
                                  const void *arg)
{
    const ksettle__cluster *cluster = arg;
    for (size_t i = 0; i < cluster->pod_watches.count; i++) {
        const pod_watch *self = cluster->pod_watches.items[i];
        if (self->need.filter.type != type ||
            (!spans_namespaces(self) && strcmp(self->need.ns, ns) != 0))
            continue;
        const ksettle__pod_entry *entry = ksettle__pod_index_entry(&self->index, ns, name);
        if (entry)
            return entry->object;
    }
    return NULL;
}

ksettle__lookup ksettle__pod_watches_lookup(const ksettle__cluster *cluster)
{
    return (ksettle__lookup){.find = find, .is_item = is_item, .arg = cluster};
}

static bool keeps(const ksettle_object *object, void *arg)
{
    pod_watch *self = arg;
    const ksettle__cluster *cluster = self->watch.cluster;
    uint64_t now_ms = 0;
    if (cluster->gains_items && self->watch.synced && self->watch.answered)
        now_ms = ksettle__cluster_now(cluster);
    return ksettle__filter_keeps(&self->filter, object, now_ms);
}

static int open_watch(ksettle__cluster *cluster, const ksettle__need *need, pod_watch **out,
                      ksettle_error **error)
{
    static const ksettle__watch_handler handler = {on_change, on_current, on_error};
    pod_watch *self = malloc(sizeof *self);
    const char **strings = ksettle__list_copy(KSETTLE_LIST(need->ns, need->label_selector));
    if (!self || !strings) {
        free(self);
        free(strings);
        return KSETTLE__NOMEM(error);
    }
    *self = (pod_watch){
        .watch = {.cluster = cluster, .handler = &handler, .loss = need->loss},
        .need = *need,
        .strings = strings,
        .filter = {.opts = need->filter, .lookup = ksettle__pod_watches_lookup(cluster)}};
    self->need.ns = strings[0];
    self->need.label_selector = strings[1];
    self->filter.opts.narrow = *need->label_selector != '\0';

    ksettle_informer_opts opts = {.resource = need->resource,
                                  .namespaces = KSETTLE_LIST(need->ns),
                                  .label_selector = need->label_selector,
                                  .field_selector = need->field_selector,
                                  .detail = need->detail};
    /* A wait confirms what it relies on, so it has no need to notice a silent server soon. */
    opts.shares_connection = !need->decides || cluster->mode != KSETTLE_GATE_WATCH;
    int rc = ksettle__watch_start(&self->watch, opts, error);
    if (!rc && !ksettle__vector_push(&cluster->pod_watches, self))
        rc = KSETTLE__NOMEM(error);
    if (rc) {
        free_watch(self);
        return rc;
    }
    ksettle__watch_filter(&self->watch, keeps, self);
    *out = self;
    return 0;
}

/* The pause grows, so that a stream of newcomers shares a few lists. */
static void relist_soon(pod_watch *self, uint64_t now_ms)
{
    if (self->relist_ms || !self->watch.informer)
        return;
    self->relist_ms = now_ms;
    if (self->relists++)
        self->relist_ms +=
            ksettle__backoff_ms(FIRST_RELIST_PAUSE_MS, LAST_RELIST_PAUSE_MS, self->relists - 2);
    keep_up_by(self->watch.cluster, self->relist_ms);
    self->watch.cluster->health_known = false;
}

pod_watch *ksettle__pod_watch_acquire(ksettle__cluster *cluster, const ksettle__need *need,
                                      uint64_t now_ms)
{
    const watch_counts counts = count_watches(cluster, need);
    pod_watch *self = counts.covering;
    if (!self) {
        ksettle__need wider = *need;
        if (counts.narrow >= MAX_NARROW_WATCHES)
            wider.label_selector = "";
        const bool spans = !*wider.label_selector && counts.wide >= MAX_NAMESPACES_APART &&
                           may_span_namespaces(cluster, need->filter.type) &&
                           strcmp(need->ns, KSETTLE_ALL_NAMESPACES) != 0;
        if (spans)
            wider.ns = KSETTLE_ALL_NAMESPACES;
        if (cluster->pod_watches.count >= MAX_WATCHES)
            close_idle(cluster, 0, now_ms);
        ksettle_error *error = NULL;
        if (open_watch(cluster, &wider, &self, &error)) {
            cluster->handler->on_failure(cluster, error);
            return NULL;
        }
        self->optional_scope = spans;
    }
    if (ksettle__filter_widen(&self->filter, &need->filter))
        relist_soon(self, now_ms);
    if (!self->users++)
        cluster->health_known = false;
    return self;
}

void ksettle__pod_watch_release(pod_watch *watch, uint64_t now_ms)
{
    ksettle__cluster *cluster = watch->watch.cluster;
    assert(watch->users > 0);
    if (--watch->users)
        return;
    watch->idle_since_ms = now_ms;
    keep_up_by(cluster, now_ms + IDLE_MS);
    cluster->health_known = false;
}

void ksettle__pod_watch_give(pod_watch *watch, ksettle__evidence *evidence)
{
    const ksettle__evidence_type type = watch->need.filter.type;
    if (!watch->watch.answered || watch->too_wide || watch->relist_ms)
        evidence->missing[type] = KSETTLE__MISSING_AWAITED;
    else if (!watch->watch.informer)
        evidence->missing[type] = KSETTLE__MISSING_DENIED;
    else if (!watch->watch.synced)
        evidence->missing[type] = KSETTLE__MISSING_FAILING;
    else if (!ksettle__watch_usable(&watch->watch))
        evidence->missing[type] = KSETTLE__MISSING_STALE;
    else
        evidence->indexes[type] = &watch->index;
    if (type == KSETTLE__PODS)
        evidence->listed_ms = watch->listed_ms;
}

void ksettle__pod_watches_recall(ksettle__cluster *cluster, const char *ns, const char *name,
                                 uint64_t now_ms)
{
    for (size_t i = 0; i < cluster->pod_watches.count; i++) {
        pod_watch *self = cluster->pod_watches.items[i];
        if (ksettle__filter_missed(&self->filter, ns, name))
            relist_soon(self, now_ms);
    }
}

void ksettle__pod_watches_add_health(const ksettle__cluster *cluster,
                                     ksettle__cluster_health *health)
{
    for (size_t i = 0; i < cluster->pod_watches.count; i++) {
        const pod_watch *self = cluster->pod_watches.items[i];
        const ksettle__watch *watch = &self->watch;
        health->unconfirmed |= watch->unconfirmed;
        if (!self->users)
            continue;
        const bool decides = self->need.decides;
        if (self->relist_ms || !watch->answered || (decides && watch->informer && !watch->synced))
            health->pods_pending = true;
        if (watch->informer && watch->synced && !ksettle__watch_usable(watch) &&
            (decides || !cluster->needs_reports))
            health->pods_stale = true;
    }
}

uint64_t ksettle__pod_watches_progress_ms(const ksettle__cluster *cluster)
{
    uint64_t latest_ms = 0;
    for (size_t i = 0; i < cluster->pod_watches.count; i++) {
        const pod_watch *self = cluster->pod_watches.items[i];
        if (self->users && !self->watch.answered)
            latest_ms = KSETTLE__MAX(latest_ms, ksettle__watch_last_contact_ms(&self->watch));
    }
    return latest_ms;
}

void ksettle__pod_watches_keep_up(ksettle__cluster *cluster, uint64_t now_ms)
{
    if (!cluster->upkeep_ms || now_ms < cluster->upkeep_ms)
        return;
    cluster->upkeep_ms = 0;
    close_idle(cluster, IDLE_MS, now_ms);
    for (size_t i = 0; i < cluster->pod_watches.count; i++) {
        pod_watch *self = cluster->pod_watches.items[i];
        if (self->relist_ms > now_ms) {
            keep_up_by(cluster, self->relist_ms);
        } else if (self->relist_ms) {
            self->relist_ms = 0;
            ksettle__filter_reset(&self->filter);
            ksettle__watch_relist(&self->watch);
        }
    }
}

void ksettle__pod_watches_free(ksettle__cluster *cluster)
{
    for (size_t i = 0; i < cluster->pod_watches.count; i++)
        free_watch(cluster->pod_watches.items[i]);
    ksettle__vector_free(&cluster->pod_watches);
}
