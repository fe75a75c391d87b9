#include "gate/inquiry.h"

#include "gate/examine.h"
#include "gate/gate.h"
#include "gate/lineage.h"

#include <stdlib.h>
#include <string.h>

enum {
    REST_MS = 50,
    HALT_MS = 3000,
    TURN_BUDGET_NS = 2 * 1000 * 1000, /* one probe may go through every pod of its namespace */
};

typedef struct ksettle__probe {
    ksettle__ring link;
    ksettle_item *item;
    ksettle__tap *taps[KSETTLE__TAP_TYPES]; /* NULL for those that it does not need */
    char *selector;                         /* its item's, once it is attached */
    uint64_t changed_ms;                    /* when its item last did */
    bool moving;
    bool attached;
    bool due;
    bool spent; /* a gate that judges once has had its one look */
} probe;

static probe *probe_of(ksettle__ring *link)
{
    return KSETTLE__CONTAINER(link, probe, link);
}

static void free_probe(probe *self)
{
    free(self->selector);
    free(self);
}

void ksettle__inquiry_init(ksettle__inquiry *inquiry)
{
    ksettle__ring_init(&inquiry->due);
    ksettle__ring_init(&inquiry->crowded_out);
    ksettle__ring_init(&inquiry->resting);
    inquiry->sweep_ms = inquiry->halt_ms = KSETTLE__NO_TIME;
}

void ksettle__inquiry_stop(ksettle_gate *gate)
{
    gate->inquiry.stopped = true;
    ksettle__taps_stop(gate);
}

void ksettle__inquiry_free(ksettle_gate *gate)
{
    ksettle__inquiry *inquiry = &gate->inquiry;
    ksettle__ring *const rings[] = {&inquiry->due, &inquiry->crowded_out, &inquiry->resting};
    for (size_t i = 0; i < KSETTLE__COUNT(rings); i++)
        KSETTLE__RING_EACH (link, rings[i])
            free_probe(probe_of(link));
    ksettle__taps_free(gate);
}

static void move(ksettle__inquiry *inquiry, probe *self, ksettle__ring *ring)
{
    ksettle__ring_remove(&self->link);
    ksettle__ring_append(ring, &self->link);
    self->due = ring == &inquiry->due;
}

static void make_due(ksettle__inquiry *inquiry, probe *self)
{
    if (self && !self->due && !self->spent)
        move(inquiry, self, &inquiry->due);
}

static void detach(ksettle_gate *gate, probe *self)
{
    bool made_room = false;
    for (size_t i = 0; i < KSETTLE__TAP_TYPES; i++) {
        if (self->taps[i]) {
            ksettle__tap_release(self->taps[i]);
            made_room |= !self->taps[i]->users;
        }
        self->taps[i] = NULL;
    }
    if (!made_room)
        return;
    gate->inquiry.sweep_ms = 0;
    KSETTLE__RING_EACH (link, &gate->inquiry.crowded_out)
        make_due(&gate->inquiry, probe_of(link));
}

static bool wants_probe(const ksettle__gate_settings *settings, const ksettle_item *item)
{
    const ksettle_object *object = ksettle__item_subject(item);
    if (!object || ksettle_object_problem(object) || item->awaiting || item->superseded ||
        !item->kind->namespaced)
        return false;
    /* Which pods are the new ones is not known before the controller has seen the spec. */
    const bool has_replicas = ksettle__workload_has_replicas(item->kind->workload);
    if (has_replicas && !item->probe && !ksettle__generation_observed(object))
        return false;
    return (has_replicas && settings->until_drained) ||
           (settings->finds_causes && ksettle__item_is_unfinished(item));
}

void ksettle__inquiry_review(ksettle_gate *gate, ksettle_item *item)
{
    ksettle__inquiry *inquiry = &gate->inquiry;
    const bool wanted = wants_probe(&gate->ledger.settings, item);
    if (!wanted && item->probe) {
        detach(gate, item->probe);
        ksettle__ring_remove(&item->probe->link);
        free_probe(item->probe);
        item->probe = NULL;
    }
    if (wanted && !item->probe) {
        if (!(item->probe = calloc(1, sizeof *item->probe))) {
            gate->ledger.out_of_memory = true;
            return;
        }
        item->probe->item = item;
        ksettle__ring_init(&item->probe->link);
    }
    if (item->probe && item != inquiry->current) {
        item->probe->changed_ms = ksettle__gate_now(gate);
        make_due(inquiry, item->probe);
    }
}

static void wake_item(ksettle_gate *gate, const char *kind_name, const char *ns, const char *name)
{
    const ksettle__vector *kinds = &gate->ledger.kinds;
    for (size_t i = 0; i < kinds->count; i++) {
        const ksettle__target_kind *kind = kinds->items[i];
        const ksettle_item *item = strcmp(kind->name, kind_name) == 0
                                       ? ksettle__ledger_find(&gate->ledger, kind, ns, name)
                                       : NULL;
        if (item)
            make_due(&gate->inquiry, item->probe);
    }
}

/* `object` may be NULL. */
static void wake_owners(ksettle_gate *gate, const ksettle_object *object)
{
    const ksettle_owner *owner = object ? ksettle_object_controlling_owner(object) : NULL;
    if (!owner)
        return;
    const char *ns = ksettle_object_namespace(object);
    char deployment[KSETTLE__NAME_SIZE];
    wake_item(gate, owner->kind, ns, owner->name);
    if (ksettle__deployment_of(object, deployment))
        wake_item(gate, "Deployment", ns, deployment);
    const ksettle_object *set =
        strcmp(owner->kind, "ReplicaSet") == 0
            ? ksettle__taps_find(gate, KSETTLE__TAP_REPLICA_SETS, ns, owner->name)
            : NULL;
    if (set && (owner = ksettle_object_controlling_owner(set)))
        wake_item(gate, owner->kind, ns, owner->name);
}

/* No owner leads from an orphan to the workload that it may be left from. */
static void wake_selectors(const ksettle__tap *tap, const ksettle_object *object)
{
    ksettle__inquiry *inquiry = &tap->gate->inquiry;
    KSETTLE__RING_EACH (link, &inquiry->resting) {
        probe *self = probe_of(link);
        if (self->taps[tap->type] == tap &&
            (ksettle_object_problem(object) || ksettle__selects(self->selector, object)))
            make_due(inquiry, self);
    }
}

void ksettle__inquiry_trace(const ksettle__tap *tap, const ksettle_object *object)
{
    ksettle_gate *gate = tap->gate;
    if (tap->type != KSETTLE__TAP_EVENTS) {
        wake_owners(gate, object);
        if (gate->ledger.settings.until_drained)
            wake_selectors(tap, object);
        return;
    }
    const char *kind = ksettle_object_string(object, "involvedObject.kind", "");
    const char *name = ksettle_object_string(object, "involvedObject.name", "");
    wake_item(gate, kind, tap->ns, name);
    if (strcmp(kind, "Pod") == 0)
        wake_owners(gate, ksettle__taps_find(gate, KSETTLE__TAP_PODS, tap->ns, name));
}

void ksettle__inquiry_wake_users(const ksettle__tap *tap)
{
    ksettle__inquiry *inquiry = &tap->gate->inquiry;
    KSETTLE__RING_EACH (link, &inquiry->resting)
        if (probe_of(link)->taps[tap->type] == tap)
            make_due(inquiry, probe_of(link));
}

void ksettle__inquiry_wake_movers(ksettle_gate *gate)
{
    gate->inquiry.halt_ms = KSETTLE__NO_TIME;
    KSETTLE__RING_EACH (link, &gate->inquiry.resting)
        if (probe_of(link)->moving)
            make_due(&gate->inquiry, probe_of(link));
}

/* A gate that is about to end names lagging nodes without waiting for a halt. */
static void note_movement(ksettle_gate *gate, probe *self)
{
    const uint64_t halt_ms = self->changed_ms + HALT_MS;
    self->moving = self->item->kind->workload == KSETTLE__DAEMON_SET && !gate->ledger.ended &&
                   gate->ledger.settings.mode != KSETTLE_GATE_ONCE &&
                   ksettle__gate_now(gate) < halt_ms;
    if (self->moving)
        gate->inquiry.halt_ms = KSETTLE__MIN(gate->inquiry.halt_ms, halt_ms);
}

/* Old pods may have any labels, as a workload is replaced to change its selector. */
static bool may_narrow(const ksettle__gate_settings *settings, ksettle__tap_type type)
{
    return type == KSETTLE__TAP_PODS ||
           (type == KSETTLE__TAP_REPLICA_SETS && !settings->until_drained);
}

static bool attach(ksettle_gate *gate, probe *self)
{
    const ksettle__gate_settings *settings = &gate->ledger.settings;
    const ksettle__workload workload = self->item->kind->workload;
    const bool has_pods = workload && workload != KSETTLE__POD;
    const bool needs[KSETTLE__TAP_TYPES] = {
        [KSETTLE__TAP_PODS] = has_pods && settings->finds_causes,
        [KSETTLE__TAP_REPLICA_SETS] = workload == KSETTLE__DEPLOYMENT,
        [KSETTLE__TAP_EVENTS] = settings->finds_causes,
        [KSETTLE__TAP_CENSUS] = settings->until_drained && ksettle__workload_has_replicas(workload),
    };
    self->attached = !has_pods || (self->selector = ksettle__selector_of(self->item));
    gate->ledger.out_of_memory |= !self->attached;
    for (ksettle__tap_type type = 0; self->attached && type < KSETTLE__TAP_TYPES; type++) {
        if (!needs[type])
            continue;
        self->taps[type] = ksettle__taps_acquire(gate, type, ksettle_item_namespace(self->item),
                                                 may_narrow(settings, type) ? self->selector : "");
        self->attached = self->taps[type] != NULL;
    }
    self->spent = !self->attached;
    return self->attached;
}

/*
 * While its pods' cache is stale, what was found stands, though it fails nothing. A count of pods
 * must keep up, and so never waits for causes.
 */
static bool can_examine(const probe *self)
{
    const ksettle__tap *census = self->taps[KSETTLE__TAP_CENSUS];
    for (size_t i = 0; i < KSETTLE__TAP_TYPES; i++)
        if (self->taps[i] && !self->taps[i]->answered &&
            (!census || i == KSETTLE__TAP_REPLICA_SETS || i == KSETTLE__TAP_CENSUS))
            return false;
    const ksettle__tap *pods = census ? census : self->taps[KSETTLE__TAP_PODS];
    return !pods || !pods->informer || !pods->synced || ksettle__tap_usable(pods);
}

static void visit(ksettle_gate *gate, probe *self)
{
    ksettle__inquiry *inquiry = &gate->inquiry;
    ksettle_item *item = self->item;
    if (!self->attached && !ksettle__taps_have_room(gate, ksettle_item_namespace(item))) {
        move(inquiry, self, &inquiry->crowded_out);
        if (gate->ledger.settings.mode != KSETTLE_GATE_ONCE)
            ksettle__gate_notice(gate, "objects are unfinished in too many namespaces to follow "
                                       "the causes of all at once");
        return;
    }
    move(inquiry, self, &inquiry->resting);
    if ((!self->attached && !attach(gate, self)) || !can_examine(self))
        return;
    note_movement(gate, self);
    ksettle__findings *findings = ksettle__examine(item, self->selector, self->taps, self->moving);
    if (!findings) {
        gate->ledger.out_of_memory = true;
        return;
    }
    if (gate->ledger.settings.mode == KSETTLE_GATE_ONCE && !gate->ledger.settings.until_drained) {
        self->spent = true;
        detach(gate, self);
    }
    inquiry->current = item;
    ksettle__ledger_see_findings(&gate->ledger, item, findings, ksettle__gate_now(gate));
    inquiry->current = NULL;
}

void ksettle__inquiry_work(ksettle_gate *gate)
{
    ksettle__inquiry *inquiry = &gate->inquiry;
    const uint64_t now_ms = ksettle__gate_now(gate);
    if (now_ms >= inquiry->sweep_ms)
        inquiry->sweep_ms = ksettle__taps_sweep(gate);
    if (now_ms >= inquiry->halt_ms)
        ksettle__inquiry_wake_movers(gate);
    if (inquiry->stopped || now_ms < inquiry->rest_until_ms || ksettle__ring_empty(&inquiry->due))
        return;
    const uint64_t stop_ns = uv_hrtime() + TURN_BUDGET_NS;
    do {
        visit(gate, probe_of(inquiry->due.next));
    } while (!inquiry->stopped && !ksettle__ring_empty(&inquiry->due) && uv_hrtime() < stop_ns);
    if (ksettle__ring_empty(&inquiry->due) && gate->ledger.settings.mode != KSETTLE_GATE_ONCE)
        inquiry->rest_until_ms = now_ms + REST_MS;
}

uint64_t ksettle__inquiry_wake_ms(const ksettle_gate *gate)
{
    const ksettle__inquiry *inquiry = &gate->inquiry;
    if (inquiry->stopped)
        return KSETTLE__NO_TIME;
    const uint64_t wake_ms = KSETTLE__MIN(inquiry->sweep_ms, inquiry->halt_ms);
    return ksettle__ring_empty(&inquiry->due) ? wake_ms
                                              : KSETTLE__MIN(wake_ms, inquiry->rest_until_ms);
}
