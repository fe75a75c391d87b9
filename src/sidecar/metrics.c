#include "sidecar/metrics.h"
#include "client/runtime/child.h"
#include "gate/private.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    VISITS_PER_PIECE = 4000, /* a family may leave most objects out */
    GROUP_SIZE = 254,        /* a DNS name */
};

bool sidecar_time_rollout(sidecar_context *context, sidecar_entry *entry, ksettle_event_type type)
{
    if (type != KSETTLE_EVENT_ADDED && type != KSETTLE_EVENT_MODIFIED) {
        entry->rollout_since_ms = 0;
        return true;
    }
    const char *const *labels = KSETTLE_LIST(ksettle_item_kind(entry->item));
    const int64_t generation = ksettle_object_generation(ksettle_item_object(entry->item));
    bool begins = generation != entry->generation;
    entry->generation = generation;
    if (type == KSETTLE_EVENT_ADDED) {
        begins = ksettle__gate_synced(context->gate);
        if (!ksettle__metric_touch(context->rollout_seconds, labels))
            return false;
    }

    const uint64_t now_ms = uv_now(context->loop);
    const uint64_t since_ms = entry->rollout_since_ms;
    if (ksettle_item_state(entry->item) != KSETTLE_STATE_READY) {
        if (begins && !since_ms)
            entry->rollout_since_ms = now_ms;
        return true;
    }
    entry->rollout_since_ms = 0;
    return !since_ms || ksettle_metric_observe(context->rollout_seconds, labels,
                                               (double)(now_ms - since_ms) / 1000);
}

static void put_sidecar(ksettle__buffer *out, const sidecar_context *context)
{
    static const ksettle__metric_family objects = {"ksettle_objects", KSETTLE_METRIC_GAUGE,
                                                   "Objects in each state."};
    char why[SIDECAR_WHY_SIZE];
    ksettle__metric_put_build(out);
    ksettle__metric_put_single(out, "ksettle_fresh", KSETTLE_METRIC_GAUGE,
                               "1 while /readyz answers 200.", ksettle_gate_fresh(context->gate));
    ksettle__metric_put_single(out, "ksettle_gate_open", KSETTLE_METRIC_GAUGE,
                               "1 while /gate answers 200.", sidecar_is_ready(context, NULL, why));
    ksettle__metric_put_head(out, &objects);
    for (ksettle_state state = KSETTLE_STATE_UNKNOWN; state <= KSETTLE_STATE_MISSING; state++)
        ksettle__metric_put(out, objects.name, KSETTLE_LIST("state", ksettle_state_name(state)),
                            (double)ksettle__gate_count_in(context->gate, state));
    ksettle__metric_put_single(out, "ksettle_hooks_waiting", KSETTLE_METRIC_GAUGE,
                               "Objects whose hook is waiting for its turn.",
                               (double)context->hooks_waiting);
    ksettle__metric_put_single(out, "ksettle_event_readers", KSETTLE_METRIC_GAUGE,
                               "Clients of /events.", (double)context->event_readers);
    if (context->server)
        ksettle__metric_put_single(out, "ksettle_slow_readers_total", KSETTLE_METRIC_COUNTER,
                                   "Clients that were dropped for reading too slowly.",
                                   (double)ksettle__server_slow_readers(context->server));
    ksettle__metrics_put(out, context->metrics);
}

static void put_informers(ksettle__buffer *out, const sidecar_context *context)
{
    static const ksettle__metric_family families[] = {
        {"ksettle_informer_synced", KSETTLE_METRIC_GAUGE, "1 once the first whole list has come."},
        {"ksettle_informer_fresh", KSETTLE_METRIC_GAUGE,
         "1 while the cache is following the server."},
        {"ksettle_informer_objects", KSETTLE_METRIC_GAUGE, "Objects in the cache."},
        {"ksettle_informer_lists_total", KSETTLE_METRIC_COUNTER, "Lists."},
        {"ksettle_informer_watches_total", KSETTLE_METRIC_COUNTER, "Watches."},
        {"ksettle_informer_events_total", KSETTLE_METRIC_COUNTER, "Events received."},
        {"ksettle_informer_errors_total", KSETTLE_METRIC_COUNTER, "Failed attempts."},
    };
    static const ksettle__metric_family silence = {
        "ksettle_informer_silence_seconds", KSETTLE_METRIC_GAUGE,
        "Time since the server was last heard from, if it has been."};
    ksettle_informer *informer;
    const char *name;
    for (size_t f = 0; f < KSETTLE__COUNT(families); f++) {
        ksettle__metric_put_head(out, &families[f]);
        for (size_t i = 0; (informer = ksettle__gate_informer_at(context->gate, i, &name)); i++) {
            const ksettle_informer_stats *stats = ksettle_informer_get_stats(informer);
            const uint64_t values[KSETTLE__COUNT(families)] = {ksettle_informer_synced(informer),
                                                               ksettle_informer_fresh(informer),
                                                               ksettle_informer_count(informer),
                                                               stats->lists,
                                                               stats->watches,
                                                               stats->events,
                                                               stats->errors};
            ksettle__metric_put(out, families[f].name, KSETTLE_LIST("informer", name),
                                (double)values[f]);
        }
    }
    ksettle__metric_put_head(out, &silence);
    for (size_t i = 0; (informer = ksettle__gate_informer_at(context->gate, i, &name)); i++) {
        const uint64_t contact_ms = ksettle__informer_last_contact_ms(informer);
        if (contact_ms)
            ksettle__metric_put(out, silence.name, KSETTLE_LIST("informer", name),
                                (double)(uv_now(context->loop) - contact_ms) / 1000);
    }
}

enum {
    OBJECT_STATE,
    OBJECT_UNSETTLED,
    OBJECT_FIRST_COUNT,
};

static const ksettle__metric_family object_families[] = {
    {"ksettle_object_state", KSETTLE_METRIC_GAUGE, "1 for the state that the object is in."},
    {"ksettle_object_unsettled_seconds", KSETTLE_METRIC_GAUGE,
     "How long it has not been ready; 0 if it is."},
    {"ksettle_object_desired_replicas", KSETTLE_METRIC_GAUGE, "Pods that are asked for."},
    {"ksettle_object_current_replicas", KSETTLE_METRIC_GAUGE, "Pods that exist."},
    {"ksettle_object_updated_replicas", KSETTLE_METRIC_GAUGE, "Pods of the newest template."},
    {"ksettle_object_ready_replicas", KSETTLE_METRIC_GAUGE, "Pods that are ready."},
    {"ksettle_object_available_replicas", KSETTLE_METRIC_GAUGE,
     "Pods that have been ready for long enough."},
};

static void put_object(ksettle__buffer *out, size_t index, const ksettle_item *item,
                       uint64_t now_ms)
{
    const ksettle_object *object = ksettle_item_object(item);
    const ksettle_state state = ksettle_item_state(item);
    if (index >= OBJECT_FIRST_COUNT && !(object && ksettle_object_has_counts(object)))
        return;

    const char *labels[11] = {"kind",      ksettle_item_kind(item),
                              "namespace", ksettle_item_namespace(item),
                              "name",      ksettle_item_name(item)};
    size_t count = 6;
    /* A custom kind may share its name with another kind, and its group always has a dot. */
    const char *api_version = ksettle_item_api_version(item);
    const size_t group_length = strcspn(api_version, "/");
    char group[GROUP_SIZE];
    if (memchr(api_version, '.', group_length)) {
        ksettle__text_format(group, sizeof group, "%.*s", (int)group_length, api_version);
        labels[count++] = "group";
        labels[count++] = group;
    }

    const char *name = object_families[index].name;
    if (index == OBJECT_STATE) {
        labels[count++] = "state";
        labels[count] = ksettle_state_name(state);
        ksettle__metric_put(out, name, labels, 1);
    } else if (index == OBJECT_UNSETTLED) {
        const uint64_t since_ms = ksettle__item_unsettled_since_ms(item);
        if (state == KSETTLE_STATE_READY || !since_ms)
            ksettle__metric_put(out, name, labels, 0);
        else
            ksettle__metric_put(out, name, labels, (double)(now_ms - since_ms) / 1000);
    } else {
        const ksettle_counts *counts = ksettle_object_counts(object);
        const int32_t values[] = {counts->desired, counts->current, counts->updated, counts->ready,
                                  counts->available};
        ksettle__metric_put(out, name, labels, values[index - OBJECT_FIRST_COUNT]);
    }
}

/* The series of objects are not kept in the registry, and are written a piece at a time. */
typedef struct metrics_response {
    ksettle__response base;
    sidecar_context *context;
    sidecar_walk walk; /* zero until the first piece */
    size_t family;     /* in object_families */
} metrics_response;

static void begin_object_family(metrics_response *metrics, ksettle__buffer *out)
{
    ksettle__metric_put_head(out, &object_families[metrics->family]);
    sidecar_walk_end(&metrics->walk);
    sidecar_walk_begin(&metrics->walk, &metrics->context->roster);
}

static ksettle__response_step produce(ksettle__response *response, ksettle__buffer *out)
{
    metrics_response *metrics = (metrics_response *)response;
    const sidecar_context *context = metrics->context;
    if (!metrics->walk.roster) {
        uv_update_time(context->loop);
        put_sidecar(out, context);
        put_informers(out, context);
        begin_object_family(metrics, out);
    }
    const uint64_t now_ms = uv_now(context->loop);
    for (size_t visits = 0; visits < VISITS_PER_PIECE && out->size < KSETTLE__PIECE_SIZE;
         visits++) {
        const sidecar_entry *entry = sidecar_walk_next(&metrics->walk);
        if (entry)
            put_object(out, metrics->family, entry->item, now_ms);
        else if (++metrics->family < KSETTLE__COUNT(object_families))
            begin_object_family(metrics, out);
        else
            return KSETTLE__RESPONSE_DONE;
    }
    return KSETTLE__RESPONSE_MORE;
}

static void release(ksettle__response *response)
{
    sidecar_walk_end(&((metrics_response *)response)->walk);
}

ksettle__response *sidecar_metrics_response(sidecar_context *context)
{
    metrics_response *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->base = (ksettle__response){.produce = produce,
                                     .release = release,
                                     .share = KSETTLE__SHARE_BULK,
                                     .status = 200,
                                     .content_type = KSETTLE__PROMETHEUS_TEXT};
    self->context = context;
    return &self->base;
}
