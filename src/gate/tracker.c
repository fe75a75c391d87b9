#include "gate/tracker.h"

#include "gate/engine/goals.h"
#include "gate/engine/items.h"
#include "gate/logs.h"
#include "gate/needs.h"
#include "gate/pods/examine.h"
#include "gate/pods/lists.h"
#include "gate/pods/owners.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    REST_MS = 50,
    RECHECK_STEP_MS = 100, /* each recheck walks all that rest, so they come no closer than this */
    HALT_MS = 3000,        /* a rollout that has stood still for this long is told in detail */
    TURN_MS = 3000,
    FEW_ITEMS = 8, /* more would not all get a watch of their own */
    WORK_BUDGET_NS = 2 * 1000 * 1000,
};

typedef struct ksettle__tracked_item {
    ksettle__ring link;
    ksettle_item *item;
    ksettle__item_watches watches;
    ksettle__pod_uptime uptime; /* if the item is a pod */
    uint64_t changed_ms;        /* when its item last did */
    uint64_t recheck_ms;
    bool due;
    bool examined; /* since it last got its watches */
    bool spent;    /* a gate that judges once has had its one look */
} tracked;

static tracked *tracked_of(ksettle__ring *link)
{
    return KSETTLE__CONTAINER(link, tracked, link);
}

static void free_tracked(tracked *self)
{
    ksettle__ring_remove(&self->link);
    self->item->tracked = NULL;
    free(self->watches.selector);
    free(self);
}

void ksettle__tracker_init(ksettle__tracker *tracker, const ksettle__context *context,
                           ksettle__cluster *cluster)
{
    tracker->engine = context->engine;
    tracker->context = context;
    tracker->cluster = cluster;
    ksettle__ring_init(&tracker->due);
    ksettle__ring_init(&tracker->queued);
    ksettle__ring_init(&tracker->resting);
    tracker->recheck_ms = tracker->next_turn_ms = KSETTLE__NO_TIME;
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

static void wake_queue(ksettle__tracker *tracker)
{
    KSETTLE__RING_EACH (link, &tracker->queued)
        make_due(tracker, tracked_of(link));
}

void ksettle__tracker_drop(ksettle__tracker *tracker, ksettle_item *item)
{
    if (!item->tracked)
        return;
    const bool made_room = ksettle__needs_detach(&item->tracked->watches);
    free_tracked(item->tracked);
    tracker->count--;
    if (made_room)
        wake_queue(tracker);
}

void ksettle__tracker_review(ksettle__tracker *tracker, ksettle_item *item)
{
    if (!ksettle__item_needs_report(item)) {
        ksettle__tracker_drop(tracker, item);
        return;
    }
    if (!item->tracked) {
        if (!(item->tracked = calloc(1, sizeof *item->tracked))) {
            tracker->engine->out_of_memory = true;
            return;
        }
        *item->tracked = (tracked){.item = item, .recheck_ms = KSETTLE__NO_TIME};
        ksettle__ring_init(&item->tracked->link);
        tracker->count++;
    }
    if (item == tracker->current)
        return;
    item->tracked->changed_ms = ksettle__cluster_now(tracker->cluster);
    make_due(tracker, item->tracked);
    if (item->held || item->state == KSETTLE_STATE_READY) /* the end of a wait may turn on it */
        tracker->rest_until_ms = 0;
}

static void wake_named(ksettle__tracker *tracker, const char *ns, const char *name)
{
    const ksettle_item *item;
    for (size_t cursor = 0; (item = ksettle__items_named(tracker->context, ns, name, &cursor));)
        make_due(tracker, item->tracked);
}

/* The controller of an object, if some watch has it. */
static const ksettle_object *find_controller(const ksettle__tracker *tracker,
                                             const ksettle_object *object)
{
    const ksettle_owner *owner = ksettle_object_controlling_owner(object);
    const ksettle__evidence_type type =
        owner ? ksettle__owned_workload_type(owner->kind) : KSETTLE__EVIDENCE_TYPES;
    if (type == KSETTLE__EVIDENCE_TYPES)
        return NULL;
    const char *ns = ksettle_object_namespace(object);
    const ksettle_object *found =
        ksettle__pod_watches_find(tracker->cluster, type, ns, owner->name);
    if (!found && type == KSETTLE__OWNED_REPLICA_SETS)
        found = ksettle__pod_watches_find(tracker->cluster, KSETTLE__REPLICA_SETS, ns, owner->name);
    return found;
}

/* `object` may be NULL. */
static void wake_owners(ksettle__tracker *tracker, const ksettle_object *object)
{
    char deployment[KSETTLE__NAME_SIZE];
    if (object && ksettle__deployment_of(object, deployment))
        wake_named(tracker, ksettle_object_namespace(object), deployment);
    for (int depth = 0; object && depth < KSETTLE__LONGEST_OWNER_CHAIN; depth++) {
        const ksettle_owner *owner = ksettle_object_controlling_owner(object);
        if (owner)
            wake_named(tracker, ksettle_object_namespace(object), owner->name);
        object = find_controller(tracker, object);
    }
}

/* With an object, only those whose selectors match it. */
static void wake_users(ksettle__tracker *tracker, const ksettle__pod_watch *watch,
                       const ksettle_object *object)
{
    KSETTLE__RING_EACH (link, &tracker->resting) {
        tracked *self = tracked_of(link);
        if (self->watches.of[watch->filter.type] == watch &&
            (!object || ksettle_object_problem(object) ||
             ksettle__selects(self->watches.selector, object)))
            make_due(tracker, self);
    }
}

/* Whether no owner leads from a pod or a ReplicaSet to the workload that it may be left from. */
static bool is_orphan(const ksettle__tracker *tracker, const ksettle__pod_watch *watch,
                      const ksettle_object *object)
{
    const ksettle_owner *owner = ksettle_object_controlling_owner(object);
    if (!owner)
        return true;
    if (watch->filter.type == KSETTLE__REPLICA_SETS) /* its pods are, once it is gone */
        return !ksettle__pod_index_entry(&watch->index, ksettle_object_namespace(object),
                                         ksettle_object_name(object));
    const ksettle_object *set = find_controller(tracker, object);
    return strcmp(owner->kind, "ReplicaSet") == 0 &&
           (!set || !ksettle__is_controlled_by(object, set) ||
            !ksettle_object_controlling_owner(set));
}

static void wake_for_event(ksettle__tracker *tracker, const ksettle__pod_watch *watch,
                           const ksettle_object *event)
{
    const char *ns = ksettle_object_namespace(event);
    const char *name = ksettle_object_string(event, "involvedObject.name", "");
    const ksettle__evidence_type pods =
        watch->filter.type == KSETTLE__EVENTS ? KSETTLE__PODS : KSETTLE__OWNED_PODS;
    wake_named(tracker, ns, name);
    wake_owners(tracker, ksettle__pod_watches_find(tracker->cluster, pods, ns, name));
    if (watch->filter.type != KSETTLE__CLAIM_EVENTS && ksettle__is_about_claim(event))
        wake_users(tracker, watch, NULL); /* any of their pods may wait for that claim */
}

/* Webhooks and APIServices are few, and may rely on any Service. */
static void wake_for_slice(ksettle__tracker *tracker, const ksettle_object *slice)
{
    const char *service = ksettle_object_label(slice, KSETTLE__SERVICE_LABEL);
    if (!service)
        return;
    wake_named(tracker, ksettle_object_namespace(slice), service);
    KSETTLE__RING_EACH (link, &tracker->resting) {
        const ksettle__role role = tracked_of(link)->item->kind->role;
        if (role == KSETTLE__WEBHOOKS || role == KSETTLE__API_SERVICE)
            make_due(tracker, tracked_of(link));
    }
}

void ksettle__tracker_wake(ksettle__tracker *tracker, const ksettle__pod_watch *watch,
                           const ksettle_object *object)
{
    const ksettle__evidence_type type = watch->filter.type;
    if (object && type == KSETTLE__ENDPOINT_SLICES) {
        wake_for_slice(tracker, object);
    } else if (!object || type >= KSETTLE__CLAIM_PODS) {
        wake_users(tracker, watch, NULL);
    } else if (type == KSETTLE__EVENTS || type == KSETTLE__OWNED_EVENTS ||
               type == KSETTLE__CLAIM_EVENTS) {
        wake_for_event(tracker, watch, object);
    } else {
        wake_owners(tracker, object);
        if (tracker->engine->settings.until_drained &&
            (type == KSETTLE__DRAIN_PODS || type == KSETTLE__REPLICA_SETS) &&
            is_orphan(tracker, watch, object))
            wake_users(tracker, watch, object);
    }
}

static void recheck_by(ksettle__tracker *tracker, uint64_t due_ms)
{
    if (due_ms != KSETTLE__NO_TIME)
        tracker->recheck_ms =
            KSETTLE__MIN(tracker->recheck_ms, due_ms + RECHECK_STEP_MS - due_ms % RECHECK_STEP_MS);
}

void ksettle__tracker_recheck(ksettle__tracker *tracker, uint64_t until_ms)
{
    tracker->recheck_ms = KSETTLE__NO_TIME;
    tracker->rest_until_ms = 0;
    KSETTLE__RING_EACH (link, &tracker->resting) {
        tracked *self = tracked_of(link);
        if (self->recheck_ms > until_ms)
            recheck_by(tracker, self->recheck_ms);
        else if (self->recheck_ms != KSETTLE__NO_TIME)
            make_due(tracker, self);
    }
}

/* Those that have had their look give their watches up, and go to the back of the queue. */
static void take_turns(ksettle__tracker *tracker)
{
    tracker->next_turn_ms = KSETTLE__NO_TIME;
    if (ksettle__ring_empty(&tracker->queued))
        return;
    wake_queue(tracker);
    KSETTLE__RING_EACH (link, &tracker->resting) {
        tracked *self = tracked_of(link);
        if (self->examined && !ksettle__item_report_decides(self->item)) {
            ksettle__needs_detach(&self->watches);
            self->examined = false;
            move(tracker, self, &tracker->queued);
        }
    }
    tracker->next_turn_ms = ksettle__cluster_now(tracker->cluster) + TURN_MS;
}

static void hand_over(ksettle__tracker *tracker, ksettle_item *item, ksettle__pod_report *report)
{
    if (!report) {
        tracker->engine->out_of_memory = true;
        return;
    }
    tracker->current = item;
    ksettle__engine_see_report(tracker->engine, item, report,
                               ksettle__cluster_now(tracker->cluster));
    tracker->current = NULL;
}

static void enqueue(ksettle__tracker *tracker, tracked *self)
{
    ksettle_item *item = self->item;
    ksettle__needs_detach(&self->watches); /* or those in the queue could hold all the room */
    move(tracker, self, &tracker->queued);
    if (tracker->engine->settings.mode == KSETTLE_GATE_ONCE)
        return;
    if (tracker->next_turn_ms == KSETTLE__NO_TIME)
        tracker->next_turn_ms = ksettle__cluster_now(tracker->cluster) + TURN_MS;
    ksettle__engine_notice(tracker->engine,
                           "objects are unfinished in many namespaces, and pods may not be watched "
                           "across the cluster, so their causes are followed in turns");
    if (item->report)
        return;
    ksettle__pod_report *report = ksettle__report_new(ksettle_object_generation(item->object));
    if (report)
        report->note = "it is waiting for its turn among many namespaces";
    hand_over(tracker, item, report);
}

static void examine(ksettle__tracker *tracker, tracked *self)
{
    ksettle_item *item = self->item;
    const bool once = tracker->engine->settings.mode == KSETTLE_GATE_ONCE;
    const uint64_t halt_ms = self->changed_ms + HALT_MS;
    ksettle__evidence evidence = ksettle__needs_evidence(&self->watches, tracker->cluster, item);
    evidence.own_uptime = &self->uptime;
    /* A gate that is about to end says where the pods stand without waiting for a halt. */
    evidence.moving = !once && !tracker->engine->ended && evidence.rule.now_ms < halt_ms;
    bool unfinished;
    ksettle__pod_report *report = ksettle__examine(&evidence, &unfinished);
    if (unfinished) {
        make_due(tracker, self);
        return;
    }
    if (report) {
        ksettle__follow_logs(tracker->cluster, item, &evidence);
        ksettle__needs_qualify(&self->watches, item, report);
        self->examined = true;
        self->recheck_ms = KSETTLE__MIN(
            report->recheck_ms,
            evidence.moving && ksettle__item_is_unfinished(item) ? halt_ms : KSETTLE__NO_TIME);
        recheck_by(tracker, self->recheck_ms);
    }
    hand_over(tracker, item, report);

    /* The report may have let the item go, or shown that it needs more. */
    if (!item->tracked)
        return;
    if (!ksettle__needs_met(&self->watches, item)) {
        make_due(tracker, self);
    } else if (once && !ksettle__item_report_decides(item)) {
        self->spent = true;
        if (ksettle__needs_detach(&self->watches))
            wake_queue(tracker);
    }
}

static void visit(ksettle__tracker *tracker, tracked *self)
{
    assert(self->due && self->item->tracked == self);
    move(tracker, self, &tracker->resting);
    self->recheck_ms = KSETTLE__NO_TIME;
    switch (ksettle__needs_attach(&self->watches, tracker->cluster, self->item,
                                  tracker->count <= FEW_ITEMS)) {
    case KSETTLE__NO_ROOM:
        enqueue(tracker, self);
        break;
    case KSETTLE__ATTACH_FAILED:
        self->spent = true;
        break;
    case KSETTLE__ATTACHED:
        if (ksettle__needs_met(&self->watches, self->item))
            examine(tracker, self);
        break;
    }
}

void ksettle__tracker_work(ksettle__tracker *tracker)
{
    const uint64_t now_ms = ksettle__cluster_now(tracker->cluster);
    if (tracker->stopped)
        return;
    if (now_ms >= tracker->recheck_ms)
        ksettle__tracker_recheck(tracker, now_ms);
    if (now_ms >= tracker->next_turn_ms)
        take_turns(tracker);
    if (now_ms < tracker->rest_until_ms || ksettle__ring_empty(&tracker->due))
        return;
    const uint64_t stop_ns = uv_hrtime() + WORK_BUDGET_NS;
    tracker->worked_ms = now_ms;
    do {
        visit(tracker, tracked_of(tracker->due.next));
    } while (!tracker->stopped && !ksettle__ring_empty(&tracker->due) && uv_hrtime() < stop_ns);
    /* Changes to pods come in bursts, but nothing is gained by a rest before the first report. */
    if (ksettle__ring_empty(&tracker->due) && tracker->engine->settings.mode != KSETTLE_GATE_ONCE &&
        !ksettle__cluster_get_health(tracker->cluster).pods_pending)
        tracker->rest_until_ms = now_ms + REST_MS;
}

uint64_t ksettle__tracker_wake_ms(const ksettle__tracker *tracker)
{
    if (tracker->stopped)
        return KSETTLE__NO_TIME;
    const uint64_t wake_ms = KSETTLE__MIN(tracker->recheck_ms, tracker->next_turn_ms);
    if (ksettle__ring_empty(&tracker->due))
        return wake_ms;
    return KSETTLE__MIN(wake_ms, tracker->rest_until_ms);
}

bool ksettle__tracker_pending(const ksettle__tracker *tracker)
{
    const bool once = tracker->engine->settings.mode == KSETTLE_GATE_ONCE;
    return !ksettle__ring_empty(&tracker->due) ||
           (once && !ksettle__ring_empty(&tracker->queued)) ||
           ksettle__cluster_get_health(tracker->cluster).pods_pending;
}
