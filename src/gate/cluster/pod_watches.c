#include "gate/cluster/pod_watches.h"

#include "base/backoff.h"
#include "base/error.h"
#include "base/text.h"
#include "client/runtime/child.h"
#include "gate/pods/owners.h"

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

#define POD_LOSS                                                                                   \
    "crash loops, failed pulls and unscheduled pods go unreported, and containers are believed "   \
    "as soon as they are ready"
#define TELLING_EVENTS                                                                             \
    "reason!=Scheduled,reason!=Created,reason!=Started,reason!=Killing,reason!=SuccessfulCreate,"  \
    "reason!=SuccessfulDelete,reason!=ScalingReplicaSet"
#define EVENT_LOSS "failing probes, missing volumes and refused pods go unreported"
#define HISTORY_LOSS "a failed pod counts even if it has been replaced"
#define CLAIM_LOSS "a claim that waits for its first consumer cannot be told from one that is stuck"
#define WORKLOAD(plural, group)                                                                    \
    {                                                                                              \
        plural ".v1." group, group, plural, NULL, KSETTLE_DETAIL_METADATA, ""                      \
    }

static const struct {
    const char *resource;
    const char *group;
    const char *plural;
    const char *field_selector;
    ksettle_detail detail;
    const char *loss;
} types[KSETTLE__EVIDENCE_TYPES] = {
    [KSETTLE__PODS] = {"pods.v1.", "", "pods", NULL, KSETTLE_DETAIL_WHOLE, POD_LOSS},
    [KSETTLE__REPLICA_SETS] = {"replicasets.v1.apps", "apps", "replicasets", NULL,
                               KSETTLE_DETAIL_METADATA,
                               "a Deployment's new pods cannot be told from its old ones, and go "
                               "unreported while it has both"},
    [KSETTLE__EVENTS] = {"events.v1.", "", "events", TELLING_EVENTS, KSETTLE_DETAIL_WHOLE,
                         EVENT_LOSS},
    [KSETTLE__DRAIN_PODS] = {"pods.v1.", "", "pods", NULL, KSETTLE_DETAIL_STATUS, NULL},
    [KSETTLE__OWNED_PODS] = {"pods.v1.", "", "pods", NULL, KSETTLE_DETAIL_WHOLE, POD_LOSS},
    [KSETTLE__OWNED_EVENTS] = {"events.v1.", "", "events", TELLING_EVENTS, KSETTLE_DETAIL_WHOLE,
                               EVENT_LOSS},
    [KSETTLE__OWNED_REPLICA_SETS] = WORKLOAD("replicasets", "apps"),
    [KSETTLE__OWNED_DEPLOYMENTS] = WORKLOAD("deployments", "apps"),
    [KSETTLE__OWNED_STATEFUL_SETS] = WORKLOAD("statefulsets", "apps"),
    [KSETTLE__OWNED_DAEMON_SETS] = WORKLOAD("daemonsets", "apps"),
    [KSETTLE__OWNED_JOBS] = WORKLOAD("jobs", "batch"),
    [KSETTLE__CLAIM_EVENTS] = {"events.v1.", "", "events", "reason=WaitForFirstConsumer",
                               KSETTLE_DETAIL_WHOLE, CLAIM_LOSS},
    [KSETTLE__CLAIM_PODS] = {"pods.v1.", "", "pods", "status.phase=Pending", KSETTLE_DETAIL_WHOLE,
                             CLAIM_LOSS},
    [KSETTLE__SET_STATES] = {"replicasets.v1.apps", "apps", "replicasets", NULL,
                             KSETTLE_DETAIL_STATUS, HISTORY_LOSS},
    [KSETTLE__JOB_STATES] = {"jobs.v1.batch", "batch", "jobs", NULL, KSETTLE_DETAIL_STATUS,
                             HISTORY_LOSS},
    [KSETTLE__ENDPOINT_SLICES] = {"endpointslices.v1.discovery.k8s.io", "discovery.k8s.io",
                                  "endpointslices", NULL, KSETTLE_DETAIL_WHOLE, NULL},
};

static bool spans_namespaces(const pod_watch *self)
{
    return strcmp(self->ns, KSETTLE_ALL_NAMESPACES) == 0;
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
    pod_watch *self = (pod_watch *)watch;
    if (first)
        self->listed_ms = ksettle__cluster_now(watch->cluster);
    watch->cluster->handler->on_pod_change(self, NULL);
}

static void on_error(ksettle__watch *watch, const ksettle_error *error)
{
    pod_watch *self = (pod_watch *)watch;
    const ksettle__evidence_type type = self->filter.type;
    watch->cluster->handler->on_pod_change(self, NULL);
    if (self->optional_scope && error->code == KSETTLE_EFORBIDDEN) {
        self->too_wide = true;
        watch->cluster->namespaced_types |= 1U << type;
        ksettle__watch_stop(watch);
        return;
    }
    ksettle__watch_handle_error(
        watch, error,
        (ksettle__permission){.group = types[type].group,
                              .resource = types[type].plural,
                              .ns = spans_namespaces(self) ? NULL : self->ns});
}

/* How the watches of one type stand. */
typedef struct survey {
    pod_watch *covering; /* the widest that covers what is asked for, or NULL */
    size_t narrow;
    size_t namespaces;
    size_t in_use; /* of any type */
} survey;

static survey survey_watches(const ksettle__cluster *cluster, ksettle__evidence_type type,
                             const char *ns, const char *selector)
{
    survey found = {0};
    for (size_t i = 0; i < cluster->pod_watches.count; i++) {
        pod_watch *self = cluster->pod_watches.items[i];
        found.in_use += self->users > 0;
        found.narrow += self->filter.narrow;
        if (self->filter.type != type || self->too_wide)
            continue;
        found.namespaces += !self->filter.narrow;
        const bool covers = spans_namespaces(self) ||
                            (strcmp(self->ns, ns) == 0 &&
                             (!self->filter.narrow || strcmp(self->selector, selector) == 0));
        if (covers && (!found.covering || !self->filter.narrow))
            found.covering = self;
    }
    return found;
}

static bool may_span_namespaces(const ksettle__cluster *cluster, ksettle__evidence_type type)
{
    return !(cluster->namespaced_types >> type & 1);
}

bool ksettle__pod_watches_have_room(const ksettle__cluster *cluster, uint32_t wanted,
                                    const char *ns)
{
    size_t in_use = 0;
    size_t more = 0;
    for (ksettle__evidence_type type = 0; type < KSETTLE__EVIDENCE_TYPES; type++) {
        /* One that may span namespaces never takes more than a few watches. */
        if (!(wanted >> type & 1) || may_span_namespaces(cluster, type))
            continue;
        const survey found = survey_watches(cluster, type, ns, "");
        in_use = found.in_use;
        more += !found.covering || !found.covering->users;
    }
    return !more || in_use + more <= MAX_WATCHES;
}

static void close_idle(ksettle__cluster *cluster, uint64_t idle_for_ms)
{
    ksettle__vector *watches = &cluster->pod_watches;
    size_t kept = 0;
    for (size_t i = 0; i < watches->count; i++) {
        pod_watch *self = watches->items[i];
        const uint64_t due_ms = self->idle_since_ms + idle_for_ms;
        if (!self->users && due_ms <= ksettle__cluster_now(cluster)) {
            free_watch(self);
            continue;
        }
        if (!self->users)
            keep_up_by(cluster, due_ms);
        watches->items[kept++] = self;
    }
    watches->count = kept;
}

static bool is_item(const char *ns, const char *name, void *arg)
{
    ksettle__cluster *cluster = arg;
    return cluster->handler->is_item(cluster, ns, name);
}

static const ksettle_object *find(ksettle__evidence_type type, const char *ns, const char *name,
                                  void *arg)
{
    return ksettle__pod_watches_find(arg, type, ns, name);
}

static bool keeps(const ksettle_object *object, void *arg)
{
    pod_watch *self = arg;
    const ksettle__cluster *cluster = self->watch.cluster;
    const bool may_be_early = cluster->gains_items && self->watch.synced && self->watch.answered;
    return ksettle__filter_keeps(&self->filter, object,
                                 may_be_early ? ksettle__cluster_now(cluster) : 0);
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
    self->filter =
        (ksettle__filter){.type = type,
                          .narrow = *selector != '\0',
                          .drains = cluster->until_drained,
                          .keeps_healthy = cluster->checks_uptime || cluster->streams_logs,
                          .keeps_succeeded = cluster->streams_logs,
                          .is_item = is_item,
                          .find = find,
                          .arg = cluster};
    ksettle_informer_opts opts = {.resource = types[type].resource,
                                  .namespaces = KSETTLE_LIST(ns),
                                  .label_selector = selector,
                                  .field_selector = types[type].field_selector,
                                  .detail = types[type].detail};
    /* A wait confirms what it relies on, so it has no need to notice a silent server soon. */
    opts.shares_connection = types[type].loss || cluster->mode != KSETTLE_GATE_WATCH;
    int rc = ksettle__watch_start(&self->watch, opts, error);
    if (!rc &&
        (!ksettle__text_copy(&self->ns, ns) || !ksettle__text_copy(&self->selector, selector) ||
         !ksettle__vector_push(&cluster->pod_watches, self)))
        rc = KSETTLE__NOMEM(error);
    if (rc) {
        free_watch(self);
        return rc;
    }
    ksettle__informer_filter(self->watch.informer, keeps, self);
    *out = self;
    return 0;
}

pod_watch *ksettle__pod_watch_acquire(ksettle__cluster *cluster, ksettle__evidence_type type,
                                      const char *ns, const char *selector)
{
    const survey found = survey_watches(cluster, type, ns, selector);
    pod_watch *self = found.covering;
    if (!self) {
        if (found.narrow >= MAX_NARROW_WATCHES)
            selector = "";
        const bool widens = !*selector && found.namespaces >= MAX_NAMESPACES_APART &&
                            may_span_namespaces(cluster, type) &&
                            strcmp(ns, KSETTLE_ALL_NAMESPACES) != 0;
        ksettle_error *error = NULL;
        if (open_watch(cluster, type, widens ? KSETTLE_ALL_NAMESPACES : ns, selector, &self,
                       &error)) {
            cluster->handler->on_failure(cluster, error);
            return NULL;
        }
        self->optional_scope = widens;
    }
    if (!self->users++)
        cluster->health_known = false;
    return self;
}

void ksettle__pod_watch_release(pod_watch *watch)
{
    ksettle__cluster *cluster = watch->watch.cluster;
    assert(watch->users > 0);
    if (--watch->users)
        return;
    watch->idle_since_ms = ksettle__cluster_now(cluster);
    keep_up_by(cluster, watch->idle_since_ms + IDLE_MS);
    cluster->health_known = false;
}

const ksettle_object *ksettle__pod_watches_find(const ksettle__cluster *cluster,
                                                ksettle__evidence_type type, const char *ns,
                                                const char *name)
{
    const ksettle__pod_entry *entry = NULL;
    for (size_t i = 0; !entry && i < cluster->pod_watches.count; i++) {
        const pod_watch *self = cluster->pod_watches.items[i];
        if (self->filter.type == type && (spans_namespaces(self) || strcmp(self->ns, ns) == 0))
            entry = ksettle__pod_index_entry(&self->index, ns, name);
    }
    return entry ? entry->object : NULL;
}

/* The pause grows, so that a stream of newcomers shares a few lists. */
void ksettle__pod_watches_recall(ksettle__cluster *cluster, const char *ns, const char *name)
{
    for (size_t i = 0; i < cluster->pod_watches.count; i++) {
        pod_watch *self = cluster->pod_watches.items[i];
        if (self->relist_ms || !self->watch.informer ||
            !ksettle__filter_missed(&self->filter, ns, name))
            continue;
        self->relist_ms = ksettle__cluster_now(cluster);
        if (self->relists++)
            self->relist_ms +=
                ksettle__backoff_ms(FIRST_RELIST_PAUSE_MS, LAST_RELIST_PAUSE_MS, self->relists - 2);
        keep_up_by(cluster, self->relist_ms);
        cluster->health_known = false;
    }
}

uint64_t ksettle__pod_watches_progress_ms(const ksettle__cluster *cluster)
{
    uint64_t latest_ms = 0;
    for (size_t i = 0; i < cluster->pod_watches.count; i++) {
        const pod_watch *self = cluster->pod_watches.items[i];
        if (self->users && !self->watch.answered)
            latest_ms =
                KSETTLE__MAX(latest_ms, ksettle_informer_last_contact_ms(self->watch.informer));
    }
    return latest_ms;
}

void ksettle__pod_watches_keep_up(ksettle__cluster *cluster)
{
    const uint64_t now_ms = ksettle__cluster_now(cluster);
    if (!cluster->upkeep_ms || now_ms < cluster->upkeep_ms)
        return;
    cluster->upkeep_ms = 0;
    close_idle(cluster, IDLE_MS);
    for (size_t i = 0; i < cluster->pod_watches.count; i++) {
        pod_watch *self = cluster->pod_watches.items[i];
        if (self->relist_ms > now_ms) {
            keep_up_by(cluster, self->relist_ms);
        } else if (self->relist_ms) {
            self->relist_ms = 0;
            self->watch.answered = !self->watch.informer;
            cluster->health_known = false;
            ksettle__filter_reset(&self->filter);
            ksettle_informer_relist(self->watch.informer);
        }
    }
}

void ksettle__pod_watches_free(ksettle__cluster *cluster)
{
    for (size_t i = 0; i < cluster->pod_watches.count; i++)
        free_watch(cluster->pod_watches.items[i]);
    ksettle__vector_free(&cluster->pod_watches);
}
