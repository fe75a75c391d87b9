#include "operator/manager/builtin_metrics.h"

#include "base/macros.h"
#include "base/spelling.h"
#include "base/text.h"
#include "server/prometheus.h"

#include <ksettle/controller.h>
#include <string.h>

#define STAT(field) offsetof(ksettle_controller_stats, field)

typedef enum stat_form {
    COUNT,
    MILLISECONDS,
    HISTOGRAM,
} stat_form;

static const struct controller_metric {
    ksettle__metric metric;
    size_t offset;
    stat_form form;
} controller_metrics[] = {
    {{"ksettle_queue_ready_keys", "gauge", "Keys that wait for their turn."},
     STAT(keys_ready),
     COUNT},
    {{"ksettle_queue_low_priority_keys", "gauge", "Ready keys that give way to changes."},
     STAT(keys_low_priority),
     COUNT},
    {{"ksettle_queue_delayed_keys", "gauge", "Keys that wait for a retry or a requeue."},
     STAT(keys_delayed),
     COUNT},
    {{"ksettle_queue_lagging_keys", "gauge", "Keys that wait for the caches to show their writes."},
     STAT(keys_lagging),
     COUNT},
    {{"ksettle_queue_adds_total", "counter", "Keys added to the queue."}, STAT(keys_added), COUNT},
    {{"ksettle_queue_retries_total", "counter", "Keys queued again after a failed run."},
     STAT(retries),
     COUNT},
    {{"ksettle_queue_requeues_total", "counter", "Keys queued again at a run's request."},
     STAT(requeues),
     COUNT},
    {{"ksettle_queue_cache_waits_expired_total", "counter",
      "Keys that ran before the caches showed their writes."},
     STAT(cache_waits_expired),
     COUNT},
    {{"ksettle_queue_wait_seconds", "histogram", "How long ready keys waited for their runs."},
     STAT(queue_time),
     HISTOGRAM},
    {{"ksettle_reconcile_open_runs", "gauge", "Runs that have not ended."}, STAT(runs_open), COUNT},
    {{"ksettle_reconcile_oldest_run_seconds", "gauge", "The age of the oldest open run."},
     STAT(oldest_run_ms),
     MILLISECONDS},
    {{"ksettle_reconcile_total", "counter", "Runs that have ended."}, STAT(runs), COUNT},
    {{"ksettle_reconcile_errors_total", "counter", "Runs that failed."}, STAT(runs_failed), COUNT},
    {{"ksettle_reconcile_timeouts_total", "counter", "Runs that failed by their time-out."},
     STAT(runs_timed_out),
     COUNT},
    {{"ksettle_reconcile_duration_seconds", "histogram", "How long runs took, with their writes."},
     STAT(run_time),
     HISTOGRAM},
    {{"ksettle_writes_total", "counter", "Writes that runs sent, less Events."},
     STAT(writes),
     COUNT},
    {{"ksettle_writes_failed_total", "counter", "Writes that failed."}, STAT(writes_failed), COUNT},
    {{"ksettle_writes_skipped_total", "counter", "Writes that would have changed nothing."},
     STAT(writes_skipped),
     COUNT},
    {{"ksettle_write_warnings_total", "counter", "Warnings that the server gave on writes."},
     STAT(write_warnings),
     COUNT},
    {{"ksettle_event_writes_total", "counter", "Writes of Events."}, STAT(event_writes), COUNT},
};

enum {
    CACHE_SYNCED,
    CACHE_FRESH,
    CACHE_OBJECTS,
    CACHE_LISTS,
    CACHE_WATCHES,
    CACHE_EVENTS,
    CACHE_ERRORS,
};

static const ksettle__metric cache_metrics[] = {
    [CACHE_SYNCED] = {"ksettle_cache_synced", "gauge", "1 once the first whole list has come."},
    [CACHE_FRESH] = {"ksettle_cache_fresh", "gauge", "1 while the cache is following the server."},
    [CACHE_OBJECTS] = {"ksettle_cache_objects", "gauge", "Objects in the cache."},
    [CACHE_LISTS] = {"ksettle_cache_lists_total", "counter", "Lists."},
    [CACHE_WATCHES] = {"ksettle_cache_watches_total", "counter", "Watches."},
    [CACHE_EVENTS] = {"ksettle_cache_events_total", "counter", "Watch events received."},
    [CACHE_ERRORS] = {"ksettle_cache_errors_total", "counter", "Lists and watches that failed."},
};

static void put_histogram(ksettle__buffer *out, const char *name, const char *const *labels,
                          const ksettle_histogram *durations)
{
    _Static_assert(KSETTLE_HISTOGRAM_BUCKETS <= KSETTLE__MOST_BUCKETS, "too many buckets");
    double bounds[KSETTLE_HISTOGRAM_BUCKETS];
    ksettle__histogram histogram = {
        .bounds = bounds,
        .bound_count = KSETTLE_HISTOGRAM_BUCKETS,
        .count = durations->count,
        .sum = (double)durations->sum_us / 1e6,
    };
    for (size_t i = 0; i < KSETTLE_HISTOGRAM_BUCKETS; i++) {
        bounds[i] = ksettle_histogram_bound_ms(i) / 1e3;
        histogram.counts[i] = durations->buckets[i];
    }
    ksettle__metric_put_histogram(out, name, labels, &histogram);
}

static void put_controller(ksettle__buffer *out, const struct controller_metric *wanted,
                           ksettle_controller *controller)
{
    const char *name = wanted->metric.name;
    const char *const *labels =
        KSETTLE_LIST("controller", ksettle_controller_name(controller), "resource",
                     ksettle_controller_resource_at(controller, 0));
    const void *field = (const char *)ksettle_controller_get_stats(controller) + wanted->offset;
    const uint64_t *number = field;
    if (wanted->form == HISTOGRAM)
        put_histogram(out, name, labels, field);
    else if (wanted->form == MILLISECONDS)
        ksettle__metric_put_real(out, name, labels, (double)*number / 1e3);
    else
        ksettle__metric_put_integer(out, name, labels, (int64_t)*number);
}

/* A controller may watch one resource twice; the second is then "secrets#2". */
static void name_cache(const ksettle_controller *controller, size_t index,
                       char out[KSETTLE__SPELLING_SIZE])
{
    const char *resource = ksettle_controller_resource_at(controller, index);
    size_t number = 1;
    for (size_t i = 0; i < index; i++)
        number += strcmp(ksettle_controller_resource_at(controller, i), resource) == 0;
    if (number == 1)
        ksettle__text_format(out, KSETTLE__SPELLING_SIZE, "%s", resource);
    else
        ksettle__text_format(out, KSETTLE__SPELLING_SIZE, "%s#%zu", resource, number);
}

static void put_caches(ksettle__buffer *out, size_t wanted, const ksettle_controller *controller)
{
    ksettle_informer *informer;
    for (size_t i = 0; (informer = ksettle_controller_informer_at(controller, i)); i++) {
        const ksettle_informer_stats *stats = ksettle_informer_get_stats(informer);
        const uint64_t values[] = {
            [CACHE_SYNCED] = ksettle_informer_synced(informer),
            [CACHE_FRESH] = ksettle_informer_fresh(informer),
            [CACHE_OBJECTS] = ksettle_informer_count(informer),
            [CACHE_LISTS] = stats->lists,
            [CACHE_WATCHES] = stats->watches,
            [CACHE_EVENTS] = stats->events,
            [CACHE_ERRORS] = stats->errors,
        };
        char cache[KSETTLE__SPELLING_SIZE];
        name_cache(controller, i, cache);
        ksettle__metric_put_integer(
            out, cache_metrics[wanted].name,
            KSETTLE_LIST("controller", ksettle_controller_name(controller), "resource",
                         ksettle_controller_resource_at(controller, 0), "cache", cache),
            (int64_t)values[wanted]);
    }
}

static void put_single(ksettle__buffer *out, const ksettle__metric *metric,
                       const char *const *labels, double value)
{
    ksettle__metric_put_head(out, metric);
    ksettle__metric_put_real(out, metric->name, labels, value);
}

static double seconds_of(uv_timeval_t span)
{
    return (double)span.tv_sec + (double)span.tv_usec / 1e6;
}

static void put_process(ksettle__buffer *out)
{
    static const ksettle__metric build = {"ksettle_build_info", "gauge", "The version of ksettle."};
    static const ksettle__metric cpu = {"process_cpu_seconds_total", "counter",
                                        "CPU time, of the user and the system."};
    static const ksettle__metric memory = {"process_resident_memory_bytes", "gauge",
                                           "Resident memory."};
    put_single(out, &build, KSETTLE_LIST("version", KSETTLE_VERSION), 1);
    uv_rusage_t usage;
    if (uv_getrusage(&usage) == 0)
        put_single(out, &cpu, NULL, seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime));
    size_t resident;
    if (uv_resident_set_memory(&resident) == 0)
        put_single(out, &memory, NULL, (double)resident);
}

void ksettle__builtin_metrics_put(ksettle__buffer *out, const ksettle__vector *controllers,
                                  const ksettle_election *election)
{
    static const ksettle__metric leading = {"ksettle_leader", "gauge",
                                            "1 while this process holds the lease."};
    put_process(out);
    if (election)
        put_single(out, &leading, NULL, ksettle_election_leading(election));
    if (controllers->count == 0)
        return;
    for (size_t m = 0; m < KSETTLE__COUNT(controller_metrics); m++) {
        ksettle__metric_put_head(out, &controller_metrics[m].metric);
        for (size_t i = 0; i < controllers->count; i++)
            put_controller(out, &controller_metrics[m], controllers->items[i]);
    }
    for (size_t m = 0; m < KSETTLE__COUNT(cache_metrics); m++) {
        ksettle__metric_put_head(out, &cache_metrics[m]);
        for (size_t i = 0; i < controllers->count; i++)
            put_caches(out, m, controllers->items[i]);
    }
}
