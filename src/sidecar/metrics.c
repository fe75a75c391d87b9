#include "sidecar/metrics.h"

#include "base/text.h"
#include "sidecar/record.h"

#include <inttypes.h>
#include <ksettle/status.h>
#include <string.h>

enum {
    VISITS_PER_PIECE = 4000 /* a family may leave most objects out */
};

typedef struct family {
    const char *name;
    const char *type;
    const char *help;
} family;

static bool is_plain(char byte)
{
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

/* Returns how many bytes the character had. */
static size_t put_escaped(ksettle__buffer *out, const char *text, size_t size)
{
    if (*text == '"' || *text == '\\' || *text == '\n') {
        ksettle__buffer_printf(out, "\\%c", *text == '\n' ? 'n' : *text);
        return 1;
    }
    const size_t length = KSETTLE__MAX(ksettle__text_utf8_length(text, size), 1U);
    char character[sizeof "1234"] = "";
    memcpy(character, text, length);
    ksettle__text_make_plain(character);
    ksettle__buffer_puts(out, character);
    return length;
}

void sidecar_put_label(ksettle__buffer *out, const char *name, const char *value, size_t size)
{
    ksettle__buffer_puts(out, name);
    ksettle__buffer_puts(out, "=\"");
    for (const char *end = value + size; value < end;) {
        const char *start = value;
        while (value < end && is_plain(*value))
            value++;
        ksettle__buffer_append(out, start, (size_t)(value - start));
        if (value < end)
            value += put_escaped(out, value, (size_t)(end - value));
    }
    ksettle__buffer_putc(out, '"');
}

static void put_label(ksettle__buffer *out, const char *name, const char *value)
{
    sidecar_put_label(out, name, value, strlen(value));
}

static void put_family(ksettle__buffer *out, const family *of)
{
    ksettle__buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", of->name, of->help, of->name,
                           of->type);
}

static void put_single(ksettle__buffer *out, const family *of, uint64_t value)
{
    put_family(out, of);
    ksettle__buffer_printf(out, "%s %" PRIu64 "\n", of->name, value);
}

/* Leaves the braces open for more labels. */
static void begin_series(ksettle__buffer *out, const char *name, const char *label,
                         const char *value)
{
    ksettle__buffer_puts(out, name);
    ksettle__buffer_putc(out, '{');
    put_label(out, label, value);
}

static void end_with_count(ksettle__buffer *out, uint64_t count)
{
    ksettle__buffer_printf(out, "} %" PRIu64 "\n", count);
}

/* Without %f, which would follow the locale. */
static void end_with_seconds(ksettle__buffer *out, uint64_t ms)
{
    if (ms)
        ksettle__buffer_printf(out, "} %" PRIu64 ".%03" PRIu64 "\n", ms / 1000, ms % 1000);
    else
        ksettle__buffer_puts(out, "} 0\n");
}

static void put_gate(ksettle__buffer *out, const sidecar_context *context)
{
    static const family build = {"ksettle_build_info", "gauge", "The version of ksettle."};
    static const family fresh = {"ksettle_fresh", "gauge", "1 while /readyz answers 200."};
    static const family open = {"ksettle_gate_open", "gauge", "1 while /gate answers 200."};
    static const family objects = {"ksettle_objects", "gauge", "Objects in each state."};
    char why[SIDECAR_WHY_SIZE];
    put_family(out, &build);
    begin_series(out, build.name, "version", ksettle_version());
    end_with_count(out, 1);
    put_single(out, &fresh, ksettle_gate_fresh(context->gate));
    put_single(out, &open, sidecar_is_ready(context, NULL, why));
    put_family(out, &objects);
    for (ksettle_state state = KSETTLE_STATE_UNKNOWN; state <= KSETTLE_STATE_MISSING; state++) {
        begin_series(out, objects.name, "state", ksettle_state_name(state));
        end_with_count(out, ksettle_gate_count_in(context->gate, state));
    }
}

static void put_tally(ksettle__buffer *out, const sidecar_tally *tally)
{
    static const family runs = {"ksettle_hook_runs_total", "counter", "Hooks that have ended."};
    static const family waiting = {"ksettle_hooks_waiting", "gauge",
                                   "Objects whose hook is waiting for its turn."};
    static const family errors = {"ksettle_status_file_errors_total", "counter",
                                  "Failed writes of the status file."};
    static const family readers = {"ksettle_event_readers", "gauge", "Clients of /events."};
    static const family slow = {"ksettle_slow_readers_total", "counter",
                                "Clients that were dropped for reading too slowly."};
    static const char *const results[SIDECAR_HOOK_RESULTS] = {"ok", "failed", "timeout"};
    put_family(out, &runs);
    for (size_t i = 0; i < SIDECAR_HOOK_RESULTS; i++) {
        begin_series(out, runs.name, "result", results[i]);
        end_with_count(out, tally->hook_runs[i]);
    }
    put_single(out, &waiting, tally->hooks_waiting);
    put_single(out, &errors, tally->status_file_errors);
    put_single(out, &readers, tally->event_readers);
    put_single(out, &slow, tally->slow_readers);
}

static void put_informers(ksettle__buffer *out, const sidecar_context *context)
{
    static const family families[] = {
        {"ksettle_informer_synced", "gauge", "1 once the first whole list has come."},
        {"ksettle_informer_fresh", "gauge", "1 while the cache is following the server."},
        {"ksettle_informer_objects", "gauge", "Objects in the cache."},
        {"ksettle_informer_lists_total", "counter", "Lists."},
        {"ksettle_informer_watches_total", "counter", "Watches."},
        {"ksettle_informer_events_total", "counter", "Events received."},
        {"ksettle_informer_errors_total", "counter", "Failed attempts."},
    };
    static const family silence = {"ksettle_informer_silence_seconds", "gauge",
                                   "Time since the server was last heard from, if it has been."};
    ksettle_informer *informer;
    const char *name;
    for (size_t f = 0; f < KSETTLE__COUNT(families); f++) {
        put_family(out, &families[f]);
        for (size_t i = 0; (informer = ksettle_gate_informer_at(context->gate, i, &name)); i++) {
            const ksettle_informer_stats *stats = ksettle_informer_get_stats(informer);
            const uint64_t values[KSETTLE__COUNT(families)] = {ksettle_informer_synced(informer),
                                                               ksettle_informer_fresh(informer),
                                                               ksettle_informer_count(informer),
                                                               stats->lists,
                                                               stats->watches,
                                                               stats->events,
                                                               stats->errors};
            begin_series(out, families[f].name, "informer", name);
            end_with_count(out, values[f]);
        }
    }
    put_family(out, &silence);
    for (size_t i = 0; (informer = ksettle_gate_informer_at(context->gate, i, &name)); i++) {
        const uint64_t contact_ms = ksettle_informer_last_contact_ms(informer);
        if (!contact_ms)
            continue;
        begin_series(out, silence.name, "informer", name);
        end_with_seconds(out, uv_now(context->loop) - contact_ms);
    }
}

#define ROLLOUTS "ksettle_rollout_duration_seconds"

static void put_rollouts(ksettle__buffer *out, const ksettle__vector *histograms)
{
    static const family rollouts = {ROLLOUTS, "histogram",
                                    "Time from a new object or generation until it was ready."};
    put_family(out, &rollouts);
    for (size_t i = 0; i < histograms->count; i++) {
        const sidecar_histogram *histogram = histograms->items[i];
        for (size_t b = 0; b < SIDECAR_BUCKETS; b++) {
            begin_series(out, ROLLOUTS "_bucket", "kind", histogram->kind);
            ksettle__buffer_printf(out, ",le=\"%u\"", sidecar_bucket_seconds[b]);
            end_with_count(out, histogram->at_most[b]);
        }
        begin_series(out, ROLLOUTS "_bucket", "kind", histogram->kind);
        put_label(out, ",le", "+Inf");
        end_with_count(out, histogram->count);
        begin_series(out, ROLLOUTS "_sum", "kind", histogram->kind);
        end_with_seconds(out, histogram->sum_ms);
        begin_series(out, ROLLOUTS "_count", "kind", histogram->kind);
        end_with_count(out, histogram->count);
    }
}

enum {
    OBJECT_STATE,
    OBJECT_UNSETTLED,
    OBJECT_FIRST_COUNT,
};

static const family object_families[] = {
    {"ksettle_object_state", "gauge", "1 for the state that the object is in."},
    {"ksettle_object_unsettled_seconds", "gauge", "How long it has not been ready; 0 if it is."},
    {"ksettle_object_desired_replicas", "gauge", "Pods that are asked for."},
    {"ksettle_object_current_replicas", "gauge", "Pods that exist."},
    {"ksettle_object_updated_replicas", "gauge", "Pods of the newest template."},
    {"ksettle_object_ready_replicas", "gauge", "Pods that are ready."},
    {"ksettle_object_available_replicas", "gauge", "Pods that have been ready for long enough."},
};

static void begin_object(ksettle__buffer *out, const char *name, const ksettle_item *item)
{
    begin_series(out, name, "kind", ksettle_item_kind(item));
    put_label(out, ",namespace", ksettle_item_namespace(item));
    put_label(out, ",name", ksettle_item_name(item));
    /* A custom kind may share its name with another kind, and its group always has a dot. */
    const char *group = ksettle_item_api_version(item);
    const size_t length = sidecar_group_length(item);
    if (memchr(group, '.', length))
        sidecar_put_label(out, ",group", group, length);
}

static void put_object(ksettle__buffer *out, size_t index, const ksettle_item *item,
                       uint64_t now_ms)
{
    const ksettle_object *object = ksettle_item_object(item);
    const ksettle_state state = ksettle_item_state(item);
    if (index >= OBJECT_FIRST_COUNT && !(object && ksettle_object_has_counts(object)))
        return;
    begin_object(out, object_families[index].name, item);
    if (index == OBJECT_STATE) {
        put_label(out, ",state", ksettle_state_name(state));
        ksettle__buffer_puts(out, "} 1\n");
    } else if (index == OBJECT_UNSETTLED) {
        const uint64_t since_ms = ksettle_item_unsettled_since_ms(item);
        end_with_seconds(out, state != KSETTLE_STATE_READY && since_ms ? now_ms - since_ms : 0);
    } else {
        const ksettle_counts *counts = ksettle_object_counts(object);
        const int32_t values[] = {counts->desired, counts->current, counts->updated, counts->ready,
                                  counts->available};
        ksettle__buffer_printf(out, "} %" PRId32 "\n", values[index - OBJECT_FIRST_COUNT]);
    }
}

static void begin_object_family(sidecar_metrics *metrics, ksettle__buffer *out)
{
    put_family(out, &object_families[metrics->family]);
    sidecar_walk_end(&metrics->walk);
    sidecar_walk_begin(&metrics->walk, &metrics->context->roster);
}

bool sidecar_metrics_put(sidecar_metrics *metrics, ksettle__buffer *out)
{
    const sidecar_context *context = metrics->context;
    if (!metrics->begun) {
        metrics->begun = true;
        put_gate(out, context);
        put_tally(out, &context->tally);
        put_informers(out, context);
        put_rollouts(out, &context->rollouts.histograms);
        begin_object_family(metrics, out);
    }
    const uint64_t now_ms = uv_now(context->loop);
    for (size_t visits = 0; visits < VISITS_PER_PIECE && out->size < SIDECAR_PIECE_SIZE; visits++) {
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
