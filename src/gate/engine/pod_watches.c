#include "gate/engine/pod_watches.h"

#include "base/backoff.h"
#include "base/error.h"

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

static void keep_up_by(ksettle__context *context, uint64_t due_ms)
{
    context->pod_watches.due_ms = KSETTLE__MIN(context->pod_watches.due_ms, due_ms);
}

static void free_watch(pod_watch *self)
{
    ksettle__pod_index_free(&self->index);
    ksettle__filter_reset(&self->filter);
    ksettle__watch_free(&self->watch);
}

static void on_change(ksettle__gate_watch *watch, const ksettle_object *before,
                      const ksettle_object *after)
{
    pod_watch *self = (pod_watch *)watch;
    if (!after)
        ksettle__pod_index_remove(&self->index, before);
    else if (!ksettle__pod_index_put(&self->index, after))
        watch->context->engine->out_of_memory = true;

    const ksettle__vector *all = &watch->context->pod_watches.all;
    for (size_t i = 0; self->need.filter.type == KSETTLE__EVENTS && i < all->count; i++) {
        pod_watch *pods = all->items[i];
        if (pods->need.filter.type == KSETTLE__PODS)
            ksettle__pod_index_heed(&pods->index, after ? after : before);
    }
    if (watch->synced)
        watch->context->pod_watches.on_change(self, before, after);
}

static void on_current(ksettle__gate_watch *watch, bool first)
{
    pod_watch *self = (pod_watch *)watch;
    if (first)
        self->listed_ms = watch->context->engine->now_ms;
    watch->context->pod_watches.on_change(self, NULL, NULL);
}

static void on_error(ksettle__gate_watch *watch, const ksettle_error *error)
{
    pod_watch *self = (pod_watch *)watch;
    watch->context->pod_watches.on_change(self, NULL, NULL);
    if (self->optional_scope && error->code == KSETTLE_EFORBIDDEN) {
        self->too_wide = true;
        watch->context->pod_watches.namespaced_types |= 1U << self->need.filter.type;
        ksettle__watch_stop(watch);
        return;
    }
    ksettle__watch_handle_error(watch, error, NULL);
}

/* How the watches stand for one need. */
typedef struct watch_counts {
    pod_watch *covering; /* the widest that covers it, or NULL */
    size_t wide;         /* those of its type that have no label selector */
    size_t narrow;       /* these two are of any type */
    size_t in_use;
} watch_counts;

static watch_counts count_watches(const ksettle__context *context, const ksettle__need *need)
{
    watch_counts counts = {0};
    for (size_t i = 0; i < context->pod_watches.all.count; i++) {
        pod_watch *self = context->pod_watches.all.items[i];
        const bool narrow = self->filter.opts.narrow;
        counts.in_use += self->watch.users > 0;
        counts.narrow += narrow;
        if (self->need.filter.type != need->filter.type || self->too_wide)
            continue;
        counts.wide += !narrow;
        if (ksettle__need_covers(&self->need, need) && (!counts.covering || !narrow))
            counts.covering = self;
    }
    return counts;
}

static bool may_span_namespaces(const ksettle__context *context, ksettle__evidence_type type)
{
    return !(context->pod_watches.namespaced_types >> type & 1);
}

bool ksettle__pod_watches_have_room(const ksettle__context *context, const ksettle__need *needs,
                                    size_t count)
{
    size_t in_use = 0;
    size_t more = 0;
    for (size_t i = 0; i < count; i++) {
        /* One that may span namespaces never takes more than a few watches. */
        if (may_span_namespaces(context, needs[i].filter.type))
            continue;
        const watch_counts counts = count_watches(context, &needs[i]);
        in_use = counts.in_use;
        more += !counts.covering || !counts.covering->watch.users;
    }
    return !more || in_use + more <= MAX_WATCHES;
}

static void close_idle(ksettle__context *context, uint64_t idle_for_ms)
{
    ksettle__vector *watches = &context->pod_watches.all;
    size_t kept = 0;
    for (size_t i = 0; i < watches->count; i++) {
        pod_watch *self = watches->items[i];
        const uint64_t due_ms = self->idle_since_ms + idle_for_ms;
        if (!self->watch.users && due_ms <= context->engine->now_ms) {
            free_watch(self);
            continue;
        }
        if (!self->watch.users)
            keep_up_by(context, due_ms);
        watches->items[kept++] = self;
    }
    watches->count = kept;
}

static bool is_item(const char *ns, const char *name, const void *arg)
{
    const ksettle__context *context = arg;
    return ksettle__items_named(context, ns, name, &(size_t){0}) != NULL;
}

static const ksettle_object *find(ksettle__evidence_type type, const char *ns, const char *name,
                                  const void *arg)
{
    const ksettle__context *context = arg;
    for (size_t i = 0; i < context->pod_watches.all.count; i++) {
        const pod_watch *self = context->pod_watches.all.items[i];
        if (self->need.filter.type != type ||
            (!ksettle__watch_spans_namespaces(&self->watch) && strcmp(self->need.ns, ns) != 0))
            continue;
        const ksettle__pod_entry *entry = ksettle__pod_index_entry(&self->index, ns, name);
        if (entry)
            return entry->object;
    }
    return NULL;
}

ksettle__lookup ksettle__pod_watches_lookup(const ksettle__context *context)
{
    return (ksettle__lookup){.find = find, .is_item = is_item, .arg = context};
}

/*
 * A watch begins with a look at the pods of all its Deployments, which may be most of a cluster's.
 * Unless some number of them is enough, it has no need to count those that are long past doubt.
 */
static bool is_past_doubt(const pod_watch *self, const ksettle_object *pod)
{
    const ksettle__gate_settings *settings = &self->watch.context->engine->settings;
    const ksettle_owner *owner = ksettle_object_controlling_owner(pod);
    if (settings->mode != KSETTLE_GATE_WATCH || !settings->min_uptime_ms ||
        settings->min_available || settings->until_condition ||
        self->filter.opts.type != KSETTLE__PODS || self->filter.opts.all_owners || !owner ||
        strcmp(owner->kind, "ReplicaSet") != 0)
        return false;
    ksettle__cluster *cluster = self->watch.channel.cluster;
    const ksettle__uptime_rule rule = {.min_ms = settings->min_uptime_ms,
                                       .now_ms = cluster->ops->now_ms(cluster),
                                       .server_unix_ms = cluster->ops->server_time_ms(cluster)};
    return ksettle__pod_is_long_proven(pod, &rule);
}

/* A pod may come before its owner does, if others may come than the items known at the start. */
static bool keeps(const ksettle_object *object, void *arg)
{
    pod_watch *self = arg;
    const ksettle__engine *engine = self->watch.context->engine;
    const bool gains_items =
        engine->settings.selects || engine->settings.follows_children || engine->releases.count;
    uint64_t now_ms = 0;
    if (gains_items && self->watch.synced && self->watch.answered)
        now_ms = self->watch.channel.cluster->ops->now_ms(self->watch.channel.cluster);
    return !is_past_doubt(self, object) && ksettle__filter_keeps(&self->filter, object, now_ms);
}

static int open_watch(ksettle__context *context, const ksettle__need *need, pod_watch **out,
                      ksettle_error **error)
{
    static const ksettle__watch_handler handler = {on_change, on_current, on_error, keeps};
    const size_t selector_size = strlen(need->label_selector) + 1;
    pod_watch *self = malloc(sizeof *self + selector_size);
    if (!self)
        return KSETTLE__NOMEM(error);
    *self = (pod_watch){
        .watch = {.context = context,
                  .handler = &handler,
                  .group = need->group,
                  .plural = need->plural,
                  .loss = need->loss,
                  .is_evidence = true,
                  .only_explains = need->filter.type == KSETTLE__EVENTS,
                  .is_optional = !need->decides},
        .need = *need,
        .filter = {.opts = need->filter, .lookup = ksettle__pod_watches_lookup(context)}};
    self->need.label_selector = memcpy(self->label_selector, need->label_selector, selector_size);
    self->filter.opts.narrow = *need->label_selector != '\0';

    ksettle_informer_opts opts = {.resource = need->resource,
                                  .label_selector = need->label_selector,
                                  .field_selector = need->field_selector,
                                  .detail = need->detail};
    /* A wait confirms what it relies on, so it has no need to notice a silent server soon. */
    opts.shares_connection = !need->decides || context->engine->settings.mode != KSETTLE_GATE_WATCH;
    int rc = ksettle__watch_start(&self->watch, need->ns, opts, error);
    if (!rc && !ksettle__vector_push(&context->pod_watches.all, self))
        rc = KSETTLE__NOMEM(error);
    if (rc) {
        free_watch(self);
        return rc;
    }
    self->need.ns = self->watch.ns;
    *out = self;
    return 0;
}

/* The pause grows, so that a stream of newcomers shares a few lists. */
static void relist_soon(pod_watch *self)
{
    if (self->relist_ms || !self->watch.channel.handle)
        return;
    self->relist_ms = self->watch.context->engine->now_ms;
    if (self->relists++)
        self->relist_ms +=
            ksettle__backoff_ms(FIRST_RELIST_PAUSE_MS, LAST_RELIST_PAUSE_MS, self->relists - 2);
    keep_up_by(self->watch.context, self->relist_ms);
}

pod_watch *ksettle__pod_watch_acquire(ksettle__context *context, const ksettle__need *need)
{
    const watch_counts counts = count_watches(context, need);
    pod_watch *self = counts.covering;
    if (!self) {
        ksettle__need wider = *need;
        if (counts.narrow >= MAX_NARROW_WATCHES)
            wider.label_selector = "";
        const bool spans = !*wider.label_selector && counts.wide >= MAX_NAMESPACES_APART &&
                           may_span_namespaces(context, need->filter.type) &&
                           strcmp(need->ns, KSETTLE_ALL_NAMESPACES) != 0;
        if (spans)
            wider.ns = KSETTLE_ALL_NAMESPACES;
        if (context->pod_watches.all.count >= MAX_WATCHES)
            close_idle(context, 0);
        ksettle_error *error = NULL;
        if (open_watch(context, &wider, &self, &error)) {
            ksettle__end_in_error(context, error);
            return NULL;
        }
        self->optional_scope = spans;
    }
    if (ksettle__filter_widen(&self->filter, &need->filter))
        relist_soon(self);
    self->watch.users++;
    return self;
}

void ksettle__pod_watch_release(pod_watch *watch)
{
    ksettle__context *context = watch->watch.context;
    assert(watch->watch.users > 0);
    if (--watch->watch.users)
        return;
    watch->idle_since_ms = context->engine->now_ms;
    keep_up_by(context, watch->idle_since_ms + IDLE_MS);
}

/*
 * Whether a list is on its way. A gate that judges once also waits for a cache that is catching up,
 * as one does after a long list, since it will have no second look.
 */
static bool is_awaited(const pod_watch *self)
{
    const ksettle__gate_watch *watch = &self->watch;
    if (!watch->answered || self->relist_ms)
        return true;
    if (watch->context->engine->settings.mode != KSETTLE_GATE_ONCE || watch->only_explains)
        return false;
    const ksettle__watch_health health = ksettle__watch_get_health(watch);
    return watch->channel.handle && watch->synced && !health.fresh && !health.error;
}

void ksettle__pod_watch_give(pod_watch *watch, ksettle__evidence *evidence)
{
    const ksettle__evidence_type type = watch->need.filter.type;
    if (watch->too_wide || is_awaited(watch))
        evidence->missing[type] = KSETTLE__MISSING_AWAITED;
    else if (!watch->watch.channel.handle)
        evidence->missing[type] = KSETTLE__MISSING_DENIED;
    else if (!watch->watch.synced)
        evidence->missing[type] = KSETTLE__MISSING_FAILING;
    else if (!watch->watch.only_explains && !ksettle__watch_usable(&watch->watch))
        evidence->missing[type] = KSETTLE__MISSING_STALE;
    else
        evidence->indexes[type] = &watch->index;
    if (type == KSETTLE__PODS)
        evidence->listed_ms = watch->listed_ms;
}

void ksettle__pod_watches_recall(ksettle__context *context, const char *ns, const char *name)
{
    for (size_t i = 0; i < context->pod_watches.all.count; i++) {
        pod_watch *self = context->pod_watches.all.items[i];
        if (ksettle__filter_missed(&self->filter, ns, name))
            relist_soon(self);
    }
}

void ksettle__pod_watch_add_health(const ksettle__gate_watch *watch, bool is_usable,
                                   ksettle__health *health)
{
    const pod_watch *self = (const pod_watch *)watch;
    const bool is_open = watch->channel.handle != NULL;
    if (is_awaited(self) || (!watch->is_optional && is_open && !watch->synced))
        health->reports_pending = true;
    health->events_awaited |= watch->only_explains && !watch->answered;
    if (watch->only_explains || !is_open)
        return;
    health->evidence_lacks |= !is_usable || is_awaited(self);
    if (watch->synced && !is_usable &&
        (!watch->is_optional || !ksettle__settings_need_reports(&watch->context->engine->settings)))
        health->reports_stale = true;
}

void ksettle__pod_watches_keep_up(ksettle__context *context)
{
    const uint64_t now_ms = context->engine->now_ms;
    if (now_ms < context->pod_watches.due_ms)
        return;
    context->pod_watches.due_ms = KSETTLE__NO_TIME;
    close_idle(context, IDLE_MS);
    for (size_t i = 0; i < context->pod_watches.all.count; i++) {
        pod_watch *self = context->pod_watches.all.items[i];
        if (self->relist_ms > now_ms) {
            keep_up_by(context, self->relist_ms);
        } else if (self->relist_ms) {
            self->relist_ms = 0;
            ksettle__filter_reset(&self->filter);
            self->watch.answered = !self->watch.channel.handle; /* until that list is in */
            if (self->watch.channel.handle)
                context->cluster->ops->relist(&self->watch.channel);
        }
    }
}

void ksettle__pod_watches_free(ksettle__context *context)
{
    for (size_t i = 0; i < context->pod_watches.all.count; i++)
        free_watch(context->pod_watches.all.items[i]);
    ksettle__vector_free(&context->pod_watches.all);
}
