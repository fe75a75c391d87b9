#include "sidecar/metrics.h"

#include "base/metrics.h"
#include "base/text.h"
#include "sidecar/record.h"

#include <ksettle/object.h>
#include <string.h>

enum {
    VISITS_PER_PIECE = 4000, /* a family may leave most objects out */
    GROUP_SIZE = 254,        /* a DNS name */
};

static void put_single(ksettle__buffer *out, const ksettle__metric_family *of, uint64_t value)
{
    ksettle__metric_put_head(out, of);
    ksettle__metric_put(out, of->name, NULL, (double)value);
}

static void put_labelled(ksettle__buffer *out, const ksettle__metric_family *of, const char *label,
                         const char *label_value, uint64_t value)
{
    ksettle__metric_put(out, of->name, KSETTLE_LIST(label, label_value), (double)value);
}

static void put_gate(ksettle__buffer *out, const sidecar_context *context)
{
    static const ksettle__metric_family build = {"ksettle_build_info", KSETTLE_METRIC_GAUGE,
                                                 "The version of ksettle."};
    static const ksettle__metric_family fresh = {"ksettle_fresh", KSETTLE_METRIC_GAUGE,
                                                 "1 while /readyz answers 200."};
    static const ksettle__metric_family open = {"ksettle_gate_open", KSETTLE_METRIC_GAUGE,
                                                "1 while /gate answers 200."};
    static const ksettle__metric_family objects = {"ksettle_objects", KSETTLE_METRIC_GAUGE,
                                                   "Objects in each state."};
    char why[SIDECAR_WHY_SIZE];
    ksettle__metric_put_head(out, &build);
    put_labelled(out, &build, "version", ksettle_version(), 1);
    put_single(out, &fresh, ksettle_gate_fresh(context->gate));
    put_single(out, &open, sidecar_is_ready(context, NULL, why));
    ksettle__metric_put_head(out, &objects);
    for (ksettle_state state = KSETTLE_STATE_UNKNOWN; state <= KSETTLE_STATE_MISSING; state++) {
        put_labelled(out, &objects, "state", ksettle_state_name(state),
                     ksettle_gate_count_in(context->gate, state));
    }
}

static void put_tally(ksettle__buffer *out, const sidecar_context *context)
{
    static const ksettle__metric_family runs = {"ksettle_hook_runs_total", KSETTLE_METRIC_COUNTER,
                                                "Hooks that have ended."};
    static const ksettle__metric_family waiting = {"ksettle_hooks_waiting", KSETTLE_METRIC_GAUGE,
                                                   "Objects whose hook is waiting for its turn."};
    static const ksettle__metric_family errors = {"ksettle_status_file_errors_total",
                                                  KSETTLE_METRIC_COUNTER,
                                                  "Failed writes of the status file."};
    static const ksettle__metric_family readers = {"ksettle_event_readers", KSETTLE_METRIC_GAUGE,
                                                   "Clients of /events."};
    static const ksettle__metric_family slow = {
        "ksettle_slow_readers_total", KSETTLE_METRIC_COUNTER,
        "Clients that were dropped for reading too slowly."};
    static const char *const results[SIDECAR_HOOK_RESULTS] = {"ok", "failed", "timeout"};
    const sidecar_tally *tally = &context->tally;
    ksettle__metric_put_head(out, &runs);
    for (size_t i = 0; i < SIDECAR_HOOK_RESULTS; i++) {
        put_labelled(out, &runs, "result", results[i], tally->hook_runs[i]);
    }
    put_single(out, &waiting, tally->hooks_waiting);
    put_single(out, &errors, tally->status_file_errors);
    put_single(out, &readers, tally->event_readers);
    if (context->server)
        put_single(out, &slow, ksettle__server_slow_readers(context->server));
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
        for (size_t i = 0; (informer = ksettle_gate_informer_at(context->gate, i, &name)); i++) {
            const ksettle_informer_stats *stats = ksettle_informer_get_stats(informer);
            const uint64_t values[KSETTLE__COUNT(families)] = {ksettle_informer_synced(informer),
                                                               ksettle_informer_fresh(informer),
                                                               ksettle_informer_count(informer),
                                                               stats->lists,
                                                               stats->watches,
                                                               stats->events,
                                                               stats->errors};
            put_labelled(out, &families[f], "informer", name, values[f]);
        }
    }
    ksettle__metric_put_head(out, &silence);
    for (size_t i = 0; (informer = ksettle_gate_informer_at(context->gate, i, &name)); i++) {
        const uint64_t contact_ms = ksettle_informer_last_contact_ms(informer);
        if (contact_ms)
            ksettle__metric_put(out, silence.name, KSETTLE_LIST("informer", name),
                                (double)(uv_now(context->loop) - contact_ms) / 1000);
    }
}

static void put_rollouts(ksettle__buffer *out, const ksettle__vector *histograms)
{
    static const ksettle__metric_family rollouts = {
        "ksettle_rollout_duration_seconds", KSETTLE_METRIC_HISTOGRAM,
        "Time from a new object or generation until it was ready."};
    ksettle__metric_put_head(out, &rollouts);
    for (size_t i = 0; i < histograms->count; i++) {
        const sidecar_histogram *histogram = histograms->items[i];
        ksettle__metric_put_histogram(out, rollouts.name, KSETTLE_LIST("kind", histogram->kind),
                                      &histogram->seconds);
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
    const size_t group_length = sidecar_group_length(item);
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
        const uint64_t since_ms = ksettle_item_unsettled_since_ms(item);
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

static void begin_object_family(sidecar_metrics *metrics, ksettle__buffer *out)
{
    ksettle__metric_put_head(out, &object_families[metrics->family]);
    sidecar_walk_end(&metrics->walk);
    sidecar_walk_begin(&metrics->walk, &metrics->context->roster);
}

bool sidecar_metrics_put(sidecar_metrics *metrics, ksettle__buffer *out)
{
    const sidecar_context *context = metrics->context;
    if (!metrics->begun) {
        metrics->begun = true;
        uv_update_time(context->loop);
        put_gate(out, context);
        put_tally(out, context);
        put_informers(out, context);
        put_rollouts(out, &context->rollouts.histograms);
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
            return true;
    }
    return false;
}

void sidecar_metrics_end(sidecar_metrics *metrics)
{
    sidecar_walk_end(&metrics->walk);
}
