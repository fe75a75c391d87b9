#include "gate/taps.h"

#include "base/error.h"
#include "base/text.h"
#include "gate/gate.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_TAPS = 48,
    MAX_NARROW_TAPS = 8, /* those with a selector, which spare a list of a busy namespace */
    IDLE_MS = 10 * 1000,
};

static const struct {
    const char *resource;
    const char *group;
    const char *plural;
    const char *field_selector;
    ksettle_detail detail;
    const char *loss;
} types[KSETTLE__TAP_TYPES] = {
    {"pods.v1.", "", "pods", "status.phase!=Succeeded", KSETTLE_DETAIL_WHOLE,
     "crash loops, failed pulls and unscheduled pods go unreported"},
    {"replicasets.v1.apps", "apps", "replicasets", NULL, KSETTLE_DETAIL_METADATA,
     "a Deployment's new pods cannot be told from its old ones, and go unreported while it has "
     "both"},
    {"events.v1.", "", "events", "type=Warning", KSETTLE_DETAIL_WHOLE,
     "failing probes, missing volumes and refused pods go unreported"},
    {"pods.v1.", "", "pods", NULL, KSETTLE_DETAIL_STATUS, NULL},
};

static bool is_required(const ksettle__tap *tap)
{
    return tap->type == KSETTLE__TAP_CENSUS;
}

static void close_informer(ksettle__tap *tap)
{
    ksettle_informer_close(tap->informer);
    tap->informer = NULL;
    tap->unconfirmed = false;
}

static void free_tap(ksettle__tap *tap)
{
    close_informer(tap);
    free(tap->ns);
    free(tap->selector);
    free(tap);
}

static void on_changed(ksettle_informer *informer, const ksettle_object *object, void *arg)
{
    const ksettle__tap *tap = arg;
    (void)informer;
    if (!tap->synced)
        return;
    ksettle__inquiry_trace(tap, object);
    ksettle__gate_advance(tap->gate);
}

static void on_modified(ksettle_informer *informer, const ksettle_object *before,
                        const ksettle_object *after, void *arg)
{
    const ksettle__tap *tap = arg;
    if (tap->synced && tap->type != KSETTLE__TAP_EVENTS) /* it may have changed hands */
        ksettle__inquiry_trace(tap, before);
    on_changed(informer, after, arg);
}

static void on_synced(ksettle_informer *informer, void *arg)
{
    ksettle__tap *tap = arg;
    (void)informer;
    tap->synced = tap->answered = true;
    tap->unconfirmed = false;
    ksettle__inquiry_wake_users(tap);
    ksettle__gate_survey(tap->gate);
}

static void on_freshness(ksettle_informer *informer, bool fresh, void *arg)
{
    ksettle__tap *tap = arg;
    (void)informer;
    if (fresh && tap->synced) {
        tap->refusals = 0;
        ksettle__inquiry_wake_users(tap);
    }
    ksettle__gate_survey(tap->gate);
}

static void on_error(ksettle_informer *informer, const ksettle_error *error, void *arg)
{
    (void)informer;
    ksettle__tap *tap = arg;
    ksettle_gate *gate = tap->gate;
    const ksettle__permission permission = {.group = types[tap->type].group,
                                            .resource = types[tap->type].plural,
                                            .ns = tap->ns,
                                            .verbs = "\"list\", \"watch\""};
    if (error->code == KSETTLE_EOBJECT)
        return;
    tap->answered = true;
    ksettle__inquiry_wake_users(tap);
    if (is_required(tap) || error->code == KSETTLE_ENOMEM) {
        ksettle__gate_weigh_error(gate, error, tap->synced ? &tap->refusals : NULL, &permission);
    } else if (error->code == KSETTLE_EFORBIDDEN && (!tap->synced || ++tap->refusals > 2)) {
        close_informer(tap);
        ksettle__gate_notice_denial(gate, &permission, types[tap->type].loss);
    } else if (!tap->synced) {
        ksettle__gate_notice(gate, "cannot read %s, so %s: %s", permission.resource,
                             types[tap->type].loss, error->message);
    }
    ksettle__gate_survey(gate);
}

static ksettle__tap *find_tap(const ksettle_gate *gate, ksettle__tap_type type, const char *ns,
                              const char *selector)
{
    for (size_t i = 0; i < gate->inquiry.taps.count; i++) {
        ksettle__tap *tap = gate->inquiry.taps.items[i];
        if (tap->type == type && strcmp(tap->ns, ns) == 0 && strcmp(tap->selector, selector) == 0)
            return tap;
    }
    return NULL;
}

static size_t count_taps(const ksettle_gate *gate, bool narrow)
{
    size_t count = 0;
    for (size_t i = 0; i < gate->inquiry.taps.count; i++) {
        const ksettle__tap *tap = gate->inquiry.taps.items[i];
        count += narrow ? *tap->selector != '\0' : tap->users > 0;
    }
    return count;
}

bool ksettle__taps_have_room(const ksettle_gate *gate, const char *ns)
{
    size_t needed = count_taps(gate, false);
    for (ksettle__tap_type type = 0; type < KSETTLE__TAP_CENSUS; type++) {
        const ksettle__tap *tap = find_tap(gate, type, ns, "");
        needed += !tap || !tap->users;
    }
    /* Whether an item has drained cannot be left for later. */
    return needed <= MAX_TAPS || gate->ledger.settings.until_drained;
}

static void close_idle(ksettle_gate *gate, uint64_t idle_for_ms)
{
    ksettle__vector *taps = &gate->inquiry.taps;
    for (size_t i = taps->count; i-- > 0;) {
        ksettle__tap *tap = taps->items[i];
        if (!tap->users && tap->idle_since_ms + idle_for_ms <= ksettle__gate_now(gate)) {
            ksettle__vector_remove(taps, tap);
            free_tap(tap);
        }
    }
}

static int start_tap(ksettle__tap *tap, const char *ns, const char *selector, ksettle_error **error)
{
    if (!ksettle__text_copy(&tap->ns, ns) || !ksettle__text_copy(&tap->selector, selector) ||
        !ksettle__vector_push(&tap->gate->inquiry.taps, tap))
        return KSETTLE__NOMEM(error);
    const int rc = ksettle_informer_start(
        tap->gate->client,
        KSETTLE_OPTS(ksettle_informer_opts, .resource = types[tap->type].resource,
                     .namespaces = KSETTLE_LIST(ns), .label_selector = *selector ? selector : NULL,
                     .field_selector = types[tap->type].field_selector, .on_added = on_changed,
                     .on_modified = on_modified, .on_deleted = on_changed, .on_synced = on_synced,
                     .on_freshness = on_freshness, .on_error = on_error, .arg = tap,
                     .detail = types[tap->type].detail),
        &tap->informer, error);
    if (!rc)
        ksettle__informer_sift(tap->informer, ksettle__tap_keeps, tap);
    return rc;
}

static ksettle__tap *open_tap(ksettle_gate *gate, ksettle__tap_type type, const char *ns,
                              const char *selector)
{
    if (gate->inquiry.taps.count >= MAX_TAPS)
        close_idle(gate, 0);
    ksettle__tap *tap = calloc(1, sizeof *tap);
    if (!tap) {
        gate->ledger.out_of_memory = true;
        return NULL;
    }
    ksettle_error *error = NULL;
    tap->gate = gate;
    tap->type = type;
    if (start_tap(tap, ns, selector, &error) == 0)
        return tap;
    ksettle__vector_remove(&gate->inquiry.taps, tap);
    free_tap(tap);
    ksettle__gate_fail(gate, error);
    return NULL;
}

ksettle__tap *ksettle__taps_acquire(ksettle_gate *gate, ksettle__tap_type type, const char *ns,
                                    const char *selector)
{
    ksettle__tap *tap = find_tap(gate, type, ns, "");
    if (!tap)
        tap = find_tap(gate, type, ns, selector);
    if (!tap)
        tap = open_tap(gate, type, ns, count_taps(gate, true) < MAX_NARROW_TAPS ? selector : "");
    if (tap)
        tap->users++;
    return tap;
}

void ksettle__tap_release(ksettle__tap *tap)
{
    if (--tap->users == 0)
        tap->idle_since_ms = ksettle__gate_now(tap->gate);
}

bool ksettle__tap_usable(const ksettle__tap *tap)
{
    return tap && tap->informer && tap->synced && ksettle_informer_fresh(tap->informer);
}

const ksettle_object *ksettle__taps_find(const ksettle_gate *gate, ksettle__tap_type type,
                                         const char *ns, const char *name)
{
    const ksettle_object *object = NULL;
    for (size_t i = 0; !object && i < gate->inquiry.taps.count; i++) {
        const ksettle__tap *tap = gate->inquiry.taps.items[i];
        if (tap->type == type && tap->informer)
            object = ksettle_informer_get(tap->informer, ns, name);
    }
    return object;
}

uint64_t ksettle__taps_sweep(ksettle_gate *gate)
{
    uint64_t next_ms = KSETTLE__NO_TIME;
    close_idle(gate, IDLE_MS);
    for (size_t i = 0; i < gate->inquiry.taps.count; i++) {
        const ksettle__tap *tap = gate->inquiry.taps.items[i];
        if (!tap->users)
            next_ms = KSETTLE__MIN(next_ms, tap->idle_since_ms + IDLE_MS);
    }
    return next_ms;
}

void ksettle__taps_stop(ksettle_gate *gate)
{
    for (size_t i = 0; i < gate->inquiry.taps.count; i++)
        close_informer(gate->inquiry.taps.items[i]);
}

void ksettle__taps_free(ksettle_gate *gate)
{
    for (size_t i = 0; i < gate->inquiry.taps.count; i++)
        free_tap(gate->inquiry.taps.items[i]);
    ksettle__vector_free(&gate->inquiry.taps);
}

bool ksettle__inquiry_pending(const ksettle_gate *gate)
{
    const ksettle__inquiry *inquiry = &gate->inquiry;
    if (!ksettle__ring_empty(&inquiry->due) || !ksettle__ring_empty(&inquiry->crowded_out))
        return true;
    for (size_t i = 0; i < inquiry->taps.count; i++) {
        const ksettle__tap *tap = inquiry->taps.items[i];
        if (tap->users && !(is_required(tap) ? tap->synced : tap->answered))
            return true;
    }
    return false;
}

bool ksettle__inquiry_stale(const ksettle_gate *gate)
{
    for (size_t i = 0; i < gate->inquiry.taps.count; i++) {
        const ksettle__tap *tap = gate->inquiry.taps.items[i];
        if (tap->users && tap->informer && tap->synced && !ksettle__tap_usable(tap) &&
            (is_required(tap) || !gate->ledger.settings.until_drained))
            return true;
    }
    return false;
}

const ksettle_error *ksettle__inquiry_error(const ksettle_gate *gate)
{
    for (size_t i = 0; i < gate->inquiry.taps.count; i++) {
        const ksettle__tap *tap = gate->inquiry.taps.items[i];
        if (is_required(tap) && tap->informer && ksettle_informer_last_error(tap->informer))
            return ksettle_informer_last_error(tap->informer);
    }
    return NULL;
}

void ksettle__inquiry_relist(ksettle_gate *gate)
{
    for (size_t i = 0; i < gate->inquiry.taps.count; i++) {
        ksettle__tap *tap = gate->inquiry.taps.items[i];
        tap->unconfirmed = tap->users && is_required(tap);
        if (tap->unconfirmed)
            ksettle_informer_relist(tap->informer);
    }
}

bool ksettle__inquiry_confirmed(const ksettle_gate *gate)
{
    for (size_t i = 0; i < gate->inquiry.taps.count; i++)
        if (((const ksettle__tap *)gate->inquiry.taps.items[i])->unconfirmed)
            return false;
    return true;
}
