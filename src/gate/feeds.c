#include "gate/feeds.h"

#include "base/error.h"
#include "base/text.h"
#include "gate/gate.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_FEEDS = 48,
    MAX_NARROW_FEEDS = 8, /* those with a selector, which spare the memory of a busy namespace */
    IDLE_MS = 10 * 1000,
};

static const struct {
    const char *resource;
    const char *group;
    const char *plural;
    const char *field_selector;
    ksettle_detail detail;
    const char *loss;
} types[KSETTLE__FEED_TYPES] = {
    {"pods.v1.", "", "pods", "status.phase!=Succeeded", KSETTLE_DETAIL_WHOLE,
     "crash loops, failed pulls and unscheduled pods go unreported"},
    {"replicasets.v1.apps", "apps", "replicasets", NULL, KSETTLE_DETAIL_METADATA,
     "a Deployment's new pods cannot be told from its old ones, and go unreported while it has "
     "both"},
    {"events.v1.", "", "events", "type=Warning", KSETTLE_DETAIL_WHOLE,
     "failing probes, missing volumes and refused pods go unreported"},
};

static bool is_required(const ksettle__feed *feed)
{
    return feed->type == KSETTLE__FEED_PODS && feed->gate->ledger.settings.until_drained;
}

static void close_informer(ksettle__feed *feed)
{
    ksettle_informer_close(feed->informer);
    feed->informer = NULL;
    feed->unconfirmed = false;
}

static void free_feed(ksettle__feed *feed)
{
    close_informer(feed);
    free(feed->ns);
    free(feed->selector);
    free(feed);
}

static void on_changed(ksettle_informer *informer, const ksettle_object *object, void *arg)
{
    const ksettle__feed *feed = arg;
    (void)informer;
    if (!feed->synced)
        return;
    ksettle__inquiry_trace(feed, object);
    ksettle__gate_advance(feed->gate);
}

static void on_modified(ksettle_informer *informer, const ksettle_object *before,
                        const ksettle_object *after, void *arg)
{
    (void)before;
    on_changed(informer, after, arg);
}

static void on_synced(ksettle_informer *informer, void *arg)
{
    ksettle__feed *feed = arg;
    (void)informer;
    feed->synced = feed->answered = true;
    feed->unconfirmed = false;
    ksettle__inquiry_wake_users(feed);
    ksettle__gate_survey(feed->gate);
}

static void on_freshness(ksettle_informer *informer, bool fresh, void *arg)
{
    ksettle__feed *feed = arg;
    (void)informer;
    if (fresh && feed->synced) {
        feed->refusals = 0;
        ksettle__inquiry_wake_users(feed);
    }
    ksettle__gate_survey(feed->gate);
}

static void on_error(ksettle_informer *informer, const ksettle_error *error, void *arg)
{
    ksettle__feed *feed = arg;
    ksettle_gate *gate = feed->gate;
    const ksettle__permission permission = {.group = types[feed->type].group,
                                            .resource = types[feed->type].plural,
                                            .ns = feed->ns,
                                            .verbs = "\"list\", \"watch\""};
    if (!ksettle_informer_last_error(informer))
        return;
    feed->answered = true;
    ksettle__inquiry_wake_users(feed);
    if (is_required(feed) || error->code == KSETTLE_ENOMEM) {
        ksettle__gate_weigh_error(gate, error, feed->synced ? &feed->refusals : NULL, &permission);
    } else if (error->code == KSETTLE_EFORBIDDEN && (!feed->synced || ++feed->refusals > 2)) {
        close_informer(feed);
        ksettle__gate_notice_denial(gate, &permission, types[feed->type].loss);
    } else if (!feed->synced) {
        ksettle__gate_notice(gate, "cannot read %s, so %s: %s", permission.resource,
                             types[feed->type].loss, error->message);
    }
    ksettle__gate_survey(gate);
}

static ksettle__feed *find_feed(const ksettle_gate *gate, ksettle__feed_type type, const char *ns,
                                const char *selector)
{
    for (size_t i = 0; i < gate->inquiry.feeds.count; i++) {
        ksettle__feed *feed = gate->inquiry.feeds.items[i];
        if (feed->type == type && strcmp(feed->ns, ns) == 0 &&
            strcmp(feed->selector, selector) == 0)
            return feed;
    }
    return NULL;
}

static size_t count_feeds(const ksettle_gate *gate, bool narrow)
{
    size_t count = 0;
    for (size_t i = 0; i < gate->inquiry.feeds.count; i++) {
        const ksettle__feed *feed = gate->inquiry.feeds.items[i];
        count += narrow ? *feed->selector != '\0' : feed->users > 0;
    }
    return count;
}

bool ksettle__feeds_have_room(const ksettle_gate *gate, const char *ns)
{
    size_t needed = count_feeds(gate, false);
    for (ksettle__feed_type type = 0; type < KSETTLE__FEED_TYPES; type++) {
        const ksettle__feed *feed = find_feed(gate, type, ns, "");
        needed += !feed || !feed->users;
    }
    /* Whether an item has drained cannot be left for later. */
    return needed <= MAX_FEEDS || gate->ledger.settings.until_drained;
}

static void close_idle(ksettle_gate *gate, uint64_t idle_for_ms)
{
    ksettle__vector *feeds = &gate->inquiry.feeds;
    for (size_t i = feeds->count; i-- > 0;) {
        ksettle__feed *feed = feeds->items[i];
        if (!feed->users && feed->idle_since_ms + idle_for_ms <= ksettle__gate_now(gate)) {
            ksettle__vector_remove(feeds, feed);
            free_feed(feed);
        }
    }
}

static int start_feed(ksettle__feed *feed, const char *ns, const char *selector,
                      ksettle_error **error)
{
    if (!ksettle__text_copy(&feed->ns, ns) || !ksettle__text_copy(&feed->selector, selector) ||
        !ksettle__vector_push(&feed->gate->inquiry.feeds, feed))
        return KSETTLE__NOMEM(error);
    return ksettle_informer_start(
        feed->gate->client,
        KSETTLE_OPTS(ksettle_informer_opts, .resource = types[feed->type].resource,
                     .namespaces = KSETTLE_LIST(ns), .label_selector = *selector ? selector : NULL,
                     .field_selector = types[feed->type].field_selector, .on_added = on_changed,
                     .on_modified = on_modified, .on_deleted = on_changed, .on_synced = on_synced,
                     .on_freshness = on_freshness, .on_error = on_error, .arg = feed,
                     .detail = types[feed->type].detail),
        &feed->informer, error);
}

static ksettle__feed *open_feed(ksettle_gate *gate, ksettle__feed_type type, const char *ns,
                                const char *selector)
{
    if (gate->inquiry.feeds.count >= MAX_FEEDS)
        close_idle(gate, 0);
    ksettle__feed *feed = calloc(1, sizeof *feed);
    if (!feed) {
        gate->ledger.out_of_memory = true;
        return NULL;
    }
    ksettle_error *error = NULL;
    feed->gate = gate;
    feed->type = type;
    if (start_feed(feed, ns, selector, &error) == 0)
        return feed;
    ksettle__vector_remove(&gate->inquiry.feeds, feed);
    free_feed(feed);
    ksettle__gate_fail(gate, error);
    return NULL;
}

ksettle__feed *ksettle__feeds_acquire(ksettle_gate *gate, ksettle__feed_type type, const char *ns,
                                      const char *selector)
{
    ksettle__feed *feed = find_feed(gate, type, ns, "");
    if (!feed)
        feed = find_feed(gate, type, ns, selector);
    if (!feed)
        feed =
            open_feed(gate, type, ns, count_feeds(gate, true) < MAX_NARROW_FEEDS ? selector : "");
    if (feed)
        feed->users++;
    return feed;
}

void ksettle__feed_release(ksettle__feed *feed)
{
    if (--feed->users == 0)
        feed->idle_since_ms = ksettle__gate_now(feed->gate);
}

bool ksettle__feed_usable(const ksettle__feed *feed)
{
    return feed && feed->informer && feed->synced && ksettle_informer_fresh(feed->informer);
}

uint64_t ksettle__feeds_sweep(ksettle_gate *gate)
{
    uint64_t next_ms = KSETTLE__NO_TIME;
    close_idle(gate, IDLE_MS);
    for (size_t i = 0; i < gate->inquiry.feeds.count; i++) {
        const ksettle__feed *feed = gate->inquiry.feeds.items[i];
        if (!feed->users)
            next_ms = KSETTLE__MIN(next_ms, feed->idle_since_ms + IDLE_MS);
    }
    return next_ms;
}

void ksettle__feeds_stop(ksettle_gate *gate)
{
    for (size_t i = 0; i < gate->inquiry.feeds.count; i++)
        close_informer(gate->inquiry.feeds.items[i]);
}

void ksettle__feeds_free(ksettle_gate *gate)
{
    for (size_t i = 0; i < gate->inquiry.feeds.count; i++)
        free_feed(gate->inquiry.feeds.items[i]);
    ksettle__vector_free(&gate->inquiry.feeds);
}

bool ksettle__inquiry_pending(const ksettle_gate *gate)
{
    const ksettle__inquiry *inquiry = &gate->inquiry;
    if (!ksettle__ring_empty(&inquiry->due) || !ksettle__ring_empty(&inquiry->crowded_out))
        return true;
    for (size_t i = 0; i < inquiry->feeds.count; i++) {
        const ksettle__feed *feed = inquiry->feeds.items[i];
        if (feed->users && !feed->answered)
            return true;
    }
    return false;
}

bool ksettle__inquiry_stale(const ksettle_gate *gate)
{
    for (size_t i = 0; i < gate->inquiry.feeds.count; i++) {
        const ksettle__feed *feed = gate->inquiry.feeds.items[i];
        if (feed->users && feed->informer && feed->synced && !ksettle__feed_usable(feed) &&
            (is_required(feed) || !gate->ledger.settings.until_drained))
            return true;
    }
    return false;
}

const ksettle_error *ksettle__inquiry_error(const ksettle_gate *gate)
{
    for (size_t i = 0; i < gate->inquiry.feeds.count; i++) {
        const ksettle__feed *feed = gate->inquiry.feeds.items[i];
        if (is_required(feed) && feed->informer && ksettle_informer_last_error(feed->informer))
            return ksettle_informer_last_error(feed->informer);
    }
    return NULL;
}

void ksettle__inquiry_relist(ksettle_gate *gate)
{
    for (size_t i = 0; i < gate->inquiry.feeds.count; i++) {
        ksettle__feed *feed = gate->inquiry.feeds.items[i];
        feed->unconfirmed = feed->users && is_required(feed);
        if (feed->unconfirmed)
            ksettle_informer_relist(feed->informer);
    }
}

bool ksettle__inquiry_confirmed(const ksettle_gate *gate)
{
    for (size_t i = 0; i < gate->inquiry.feeds.count; i++)
        if (((const ksettle__feed *)gate->inquiry.feeds.items[i])->unconfirmed)
            return false;
    return true;
}
