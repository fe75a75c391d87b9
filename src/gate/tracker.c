#include "gate/tracker.h"

#include "gate/pods/owners.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    REST_MS = 50,
    HALT_MS = 3000,
    TURN_BUDGET_NS = 2 * 1000 * 1000,
};

typedef struct ksettle__tracked_item {
    ksettle__ring link;
    ksettle_item *item;
    ksettle__pod_watch *watches[KSETTLE__EVIDENCE_TYPES]; /* NULL for those that it does not need */
    char *selector;                                       /* its item's, once it is attached */
    uint64_t changed_ms;                                  /* when its item last did */
    bool moving;
    bool attached;
    bool due;
    bool spent; /* a gate that judges once has had its one look */
} tracked;

static tracked *tracked_of(ksettle__ring *link)
{
    return KSETTLE__CONTAINER(link, tracked, link);
}

static void free_tracked(tracked *self)
{
    ksettle__ring_remove(&self->link);
    self->item->tracked = NULL;
    free(self->selector);
    free(self);
}

void ksettle__tracker_init(ksettle__tracker *tracker, ksettle__engine *engine,
                           ksettle__cluster *cluster)
{
    tracker->engine = engine;
    tracker->cluster = cluster;
    ksettle__ring_init(&tracker->due);
    ksettle__ring_init(&tracker->queued);
    ksettle__ring_init(&tracker->resting);
    tracker->sweep_ms = tracker->halt_ms = KSETTLE__NO_TIME;
}

void ksettle__tracker_free(ksettle__tracker *tracker)
{
    ksettle__ring *const rings[] = {&tracker->due, &tracker->queued, &tracker->resting};
    for (size_t i = 0; i < KSETTLE__COUNT(rings); i++)
        KSETTLE__RING_EACH (link, rings[i])
            free_tracked(tracked_of(link));
}

static void move(ksettle__tracker *tracker, tracked *self, ksettle__ring *ring)
{
    ksettle__ring_remove(&self->link);
    ksettle__ring_append(ring, &self->link);
    self->due = ring == &tracker->due;
}

static void make_due(ksettle__tracker *tracker, tracked *self)
{
    if (self && !self->due && !self->spent)
        move(tracker, self, &tracker->due);
}

static void detach(ksettle__tracker *tracker, tracked *self)
{
    bool made_room = false;
    for (size_t i = 0; i < KSETTLE__EVIDENCE_TYPES; i++) {
        if (self->watches[i]) {
            ksettle__pod_watch_release(self->watches[i]);
            made_room |= !self->watches[i]->users;
        }
        self->watches[i] = NULL;
    }
    if (!made_room)
        return;
    tracker->sweep_ms = 0;
    KSETTLE__RING_EACH (link, &tracker->queued)
        make_due(tracker, tracked_of(link));
}

static bool needs_tracking(const ksettle__gate_settings *settings, const ksettle_item *item)
{
    const ksettle_object *object = ksettle__item_subject(item);
    if (!object || ksettle_object_problem(object) || item->awaiting || item->superseded ||
        !item->kind->namespaced)
        return false;
    /* Which pods are the new ones is not known before the controller has seen the spec. */
    const bool has_replicas = ksettle__workload_has_replicas(item->kind->workload);
    if (has_replicas && !item->tracked && !ksettle__generation_observed(object))
        return false;
    return (has_replicas && settings->until_drained) ||
           (settings->finds_causes && ksettle__item_is_unfinished(item));
}

void ksettle__tracker_review(ksettle__tracker *tracker, ksettle_item *item)
{
    const bool wanted = needs_tracking(&tracker->engine->settings, item);
    if (!wanted && item->tracked) {
        detach(tracker, item->tracked);
        free_tracked(item->tracked);
    }
    if (wanted && !item->tracked) {
        if (!(item->tracked = calloc(1, sizeof *item->tracked))) {
            tracker->engine->out_of_memory = true;
            return;
        }
        item->tracked->item = item;
        ksettle__ring_init(&item->tracked->link);
    }
    if (item->tracked && item != tracker->current) {
        item->tracked->changed_ms = ksettle__cluster_now(tracker->cluster);
        make_due(tracker, item->tracked);
    }
}

static void wake_item(ksettle__tracker *tracker, const char *kind_name, const char *ns,
                      const char *name)
{
    const ksettle__vector *kinds = &tracker->engine->kinds;
    for (size_t i = 0; i < kinds->count; i++) {
        const ksettle__target_kind *kind = kinds->items[i];
        const ksettle_item *item = NULL;
        if (strcmp(kind->name, kind_name) == 0 &&
            (item = ksettle__engine_find(tracker->engine, kind, ns, name)))
            make_due(tracker, item->tracked);
    }
}

/* `object` may be NULL. */
static void wake_owners(ksettle__tracker *tracker, const ksettle_object *object)
{
    const ksettle_owner *owner = object ? ksettle_object_controlling_owner(object) : NULL;
    if (!owner)
        return;
    const char *ns = ksettle_object_namespace(object);
    char deployment[KSETTLE__NAME_SIZE];
    wake_item(tracker, owner->kind, ns, owner->name);
    if (ksettle__deployment_of(object, deployment))
        wake_item(tracker, "Deployment", ns, deployment);
    if (strcmp(owner->kind, "ReplicaSet") != 0)
        return;
    const ksettle_object *set =
        ksettle__pod_watches_find(tracker->cluster, KSETTLE__REPLICA_SETS, ns, owner->name);
    if (set && (owner = ksettle_object_controlling_owner(set)))
        wake_item(tracker, owner->kind, ns, owner->name);
}

/* With an object, only those whose selectors match it. */
static void wake_users(ksettle__tracker *tracker, const ksettle__pod_watch *watch,
                       const ksettle_object *object)
{
    KSETTLE__RING_EACH (link, &tracker->resting) {
        tracked *self = tracked_of(link);
        if (self->watches[watch->filter.type] == watch &&
            (!object || ksettle_object_problem(object) || ksettle__selects(self->selector, object)))
            make_due(tracker, self);
    }
}

void ksettle__tracker_wake(ksettle__tracker *tracker, const ksettle__pod_watch *watch,
                           const ksettle_object *object)
{
    if (!object) {
        wake_users(tracker, watch, NULL);
    } else if (watch->filter.type == KSETTLE__EVENTS) {
        const char *ns = ksettle_object_namespace(object);
        const char *kind = ksettle_object_string(object, "involvedObject.kind", "");
        const char *name = ksettle_object_string(object, "involvedObject.name", "");
        wake_item(tracker, kind, ns, name);
        if (strcmp(kind, "Pod") == 0)
            wake_owners(tracker,
                        ksettle__pod_watches_find(tracker->cluster, KSETTLE__PODS, ns, name));
    } else {
        wake_owners(tracker, object);
        /* No owner leads from an orphan to the workload that it may be left from. */
        if (tracker->engine->settings.until_drained)
            wake_users(tracker, watch, object);
    }
}

void ksettle__tracker_wake_moving(ksettle__tracker *tracker)
{
    tracker->halt_ms = KSETTLE__NO_TIME;
    KSETTLE__RING_EACH (link, &tracker->resting)
        if (tracked_of(link)->moving)
            make_due(tracker, tracked_of(link));
}

/* A gate that is about to end names lagging nodes without waiting for a halt. */
static void note_movement(ksettle__tracker *tracker, tracked *self)
{
    const uint64_t halt_ms = self->changed_ms + HALT_MS;
    self->moving = self->item->kind->workload == KSETTLE__DAEMON_SET && !tracker->engine->ended &&
                   tracker->engine->settings.mode != KSETTLE_GATE_ONCE &&
                   ksettle__cluster_now(tracker->cluster) < halt_ms;
    if (self->moving)
        tracker->halt_ms = KSETTLE__MIN(tracker->halt_ms, halt_ms);
}

static bool attach(ksettle__tracker *tracker, tracked *self)
{
    const ksettle__gate_settings *settings = &tracker->engine->settings;
    const ksettle__target_kind *kind = self->item->kind;
    const bool has_pods = kind->workload && kind->workload != KSETTLE__POD;
    const bool needs[KSETTLE__EVIDENCE_TYPES] = {
        [KSETTLE__PODS] = has_pods && settings->finds_causes,
        [KSETTLE__REPLICA_SETS] = kind->workload == KSETTLE__DEPLOYMENT,
        [KSETTLE__EVENTS] = settings->finds_causes,
        [KSETTLE__DRAIN_PODS] =
            settings->until_drained && ksettle__workload_has_replicas(kind->workload),
    };
    self->selector = has_pods && kind->detail == KSETTLE_DETAIL_WHOLE
                         ? ksettle__workload_selector(self->item->object)
                         : strdup("");
    self->attached = self->selector != NULL;
    tracker->engine->out_of_memory |= !self->attached;
    for (ksettle__evidence_type type = 0; self->attached && type < KSETTLE__EVIDENCE_TYPES;
         type++) {
        if (!needs[type])
            continue;
        /* Old pods may have any labels, as a workload is replaced to change its selector. */
        const bool narrow =
            type == KSETTLE__PODS || (type == KSETTLE__REPLICA_SETS && !settings->until_drained);
        self->watches[type] =
            ksettle__pod_watch_acquire(tracker->cluster, type, ksettle_item_namespace(self->item),
                                       narrow ? self->selector : "");
        self->attached = self->watches[type] != NULL;
    }
    self->spent = !self->attached;
    return self->attached;
}

/*
 * While its pods' cache is stale, what was found stands, though it fails nothing. A count of pods
 * must keep up, and so never waits for causes.
 */
static bool can_examine(const tracked *self)
{
    const ksettle__pod_watch *drain = self->watches[KSETTLE__DRAIN_PODS];
    for (size_t i = 0; i < KSETTLE__EVIDENCE_TYPES; i++)
        if (self->watches[i] && !self->watches[i]->watch.answered &&
            (!drain || i == KSETTLE__REPLICA_SETS || i == KSETTLE__DRAIN_PODS))
            return false;
    const ksettle__pod_watch *pods = drain ? drain : self->watches[KSETTLE__PODS];
    return !pods || !pods->watch.informer || !pods->watch.synced ||
           ksettle__watch_usable(&pods->watch);
}

static void visit(ksettle__tracker *tracker, tracked *self)
{
    ksettle__engine *engine = tracker->engine;
    const bool once = engine->settings.mode == KSETTLE_GATE_ONCE;
    ksettle_item *item = self->item;
    assert(self->due && item->tracked == self);
    if (!self->attached &&
        !ksettle__pod_watches_have_room(tracker->cluster, ksettle_item_namespace(item))) {
        move(tracker, self, &tracker->queued);
        if (!once)
            ksettle__engine_notice(engine, "objects are unfinished in too many namespaces to "
                                           "follow the causes of all at once");
        return;
    }
    move(tracker, self, &tracker->resting);
    if ((!self->attached && !attach(tracker, self)) || !can_examine(self))
        return;
    note_movement(tracker, self);

    ksettle__evidence evidence = {.object = item->object,
                                  .workload = item->kind->workload,
                                  .selector = self->selector,
                                  .finds_causes = engine->settings.finds_causes,
                                  .moving = self->moving};
    for (size_t i = 0; i < KSETTLE__EVIDENCE_TYPES; i++)
        if (self->watches[i] && ksettle__watch_usable(&self->watches[i]->watch))
            evidence.indexes[i] = &self->watches[i]->index;
    ksettle__pod_report *report = ksettle__examine(&evidence);
    if (!report) {
        engine->out_of_memory = true;
        return;
    }
    if (once && !engine->settings.until_drained) {
        self->spent = true;
        detach(tracker, self);
    }
    tracker->current = item;
    ksettle__engine_see_report(engine, item, report, ksettle__cluster_now(tracker->cluster));
    tracker->current = NULL;
}

void ksettle__tracker_work(ksettle__tracker *tracker)
{
    const uint64_t now_ms = ksettle__cluster_now(tracker->cluster);
    if (now_ms >= tracker->sweep_ms)
        tracker->sweep_ms = ksettle__pod_watches_sweep(tracker->cluster);
    if (now_ms >= tracker->halt_ms)
        ksettle__tracker_wake_moving(tracker);
    if (tracker->stopped || now_ms < tracker->rest_until_ms || ksettle__ring_empty(&tracker->due))
        return;
    const uint64_t stop_ns = uv_hrtime() + TURN_BUDGET_NS;
    do {
        visit(tracker, tracked_of(tracker->due.next));
    } while (!tracker->stopped && !ksettle__ring_empty(&tracker->due) && uv_hrtime() < stop_ns);
    if (ksettle__ring_empty(&tracker->due) && tracker->engine->settings.mode != KSETTLE_GATE_ONCE)
        tracker->rest_until_ms = now_ms + REST_MS;
}

uint64_t ksettle__tracker_wake_ms(const ksettle__tracker *tracker)
{
    if (tracker->stopped)
        return KSETTLE__NO_TIME;
    const uint64_t wake_ms = KSETTLE__MIN(tracker->sweep_ms, tracker->halt_ms);
    if (ksettle__ring_empty(&tracker->due))
        return wake_ms;
    return KSETTLE__MIN(wake_ms, tracker->rest_until_ms);
}

bool ksettle__tracker_pending(const ksettle__tracker *tracker)
{
    return !ksettle__ring_empty(&tracker->due) || !ksettle__ring_empty(&tracker->queued) ||
           ksettle__cluster_get_health(tracker->cluster).pods_pending;
}
