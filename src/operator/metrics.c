/* The metrics of an operator: the checks on those that its program defines, and the built-in ones.
 */
#include "operator/metrics.h"

#include "base/error.h"
#include "base/macros.h"
#include "base/text.h"
#include "operator/controller.h"

#include <assert.h>
#include <math.h>
#include <string.h>

static bool is_identifier(const char *name)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    return *name && !(*name >= '0' && *name <= '9') && name[strspn(name, allowed)] == '\0' &&
           !ksettle__text_starts_with(name, "__");
}

/* These three give what is wrong, or NULL. */
static const char *check_name(const ksettle_metric_opts *opts)
{
    if (!opts->name || !is_identifier(opts->name))
        return "a name has letters, digits and underscores, and starts with a letter";
    if (ksettle__text_starts_with(opts->name, "ksettle_") ||
        ksettle__text_starts_with(opts->name, "process_"))
        return "names that start with ksettle_ or process_ are the library's";
    const char *end = strrchr(opts->name, '_');
    if (ksettle__text_equal(end, "_total") != (opts->type == KSETTLE_METRIC_COUNTER))
        return "the name of a counter, and of no other type, ends in _total";
    if (ksettle__text_equal(end, "_sum") || ksettle__text_equal(end, "_count") ||
        ksettle__text_equal(end, "_bucket"))
        return "a name cannot end in _sum, _count or _bucket, as a histogram's series do";
    return NULL;
}

static const char *check_labels(const char *const *labels)
{
    const size_t count = ksettle__list_count(labels);
    if (count > KSETTLE__MAX_METRIC_LABELS)
        return "it has more than 16 labels";
    for (size_t i = 0; i < count; i++) {
        if (!is_identifier(labels[i]))
            return "a label's name has letters, digits and underscores, and starts with a letter";
        if (strcmp(labels[i], "le") == 0 || strcmp(labels[i], "quantile") == 0)
            return "the labels le and quantile are Prometheus's own";
        for (size_t j = 0; j < i; j++)
            if (strcmp(labels[i], labels[j]) == 0)
                return "it has a label twice";
    }
    return NULL;
}

static const char *check_the_rest(const ksettle_metric_opts *opts)
{
    if (opts->type > KSETTLE_METRIC_HISTOGRAM)
        return "its type is not known";
    if (ksettle__text_empty(opts->help))
        return "it needs a help text";
    if (!opts->bounds != !opts->bound_count)
        return "give both bounds and bound_count, or neither";
    if (opts->bounds && opts->type != KSETTLE_METRIC_HISTOGRAM)
        return "only a histogram has bounds";
    if (opts->bound_count > KSETTLE_HISTOGRAM_BUCKETS)
        return "it has more than 16 bounds";
    for (size_t i = 0; i < opts->bound_count; i++)
        if (!isfinite(opts->bounds[i]) || (i > 0 && opts->bounds[i] <= opts->bounds[i - 1]))
            return "its bounds must be finite and rising";
    return NULL;
}

int ksettle_metrics_define(ksettle_metrics *metrics, const ksettle_metric_opts *given,
                           ksettle_metric **metric, ksettle_error **error)
{
    *metric = NULL;
    ksettle_metric_opts opts;
    const int rc = ksettle__options_read(&opts, sizeof opts, given, error);
    if (rc != 0)
        return rc;
    const char *fault = "there is no ksettle_metrics to define it in";
    if (!metrics || (fault = check_name(&opts)) || (fault = check_labels(opts.labels)) ||
        (fault = check_the_rest(&opts)))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "metric \"%s\": %s", opts.name ? opts.name : "",
                             fault);
    return ksettle__metrics_add(metrics, &opts, metric, error);
}

#define STAT(field) offsetof(ksettle_controller_stats, field)

static const struct controller_metric {
    ksettle__metric_family metric;
    size_t offset; /* of a ksettle_histogram or a uint64_t */
} controller_metrics[] = {
    {{"ksettle_queue_ready_keys", KSETTLE_METRIC_GAUGE, "Keys that wait for their turn."},
     STAT(keys_ready)},
    {{"ksettle_queue_low_priority_keys", KSETTLE_METRIC_GAUGE,
      "Ready keys that give way to changes."},
     STAT(keys_low_priority)},
    {{"ksettle_queue_delayed_keys", KSETTLE_METRIC_GAUGE,
      "Keys that wait for a retry or a requeue."},
     STAT(keys_delayed)},
    {{"ksettle_queue_lagging_keys", KSETTLE_METRIC_GAUGE,
      "Keys that wait for the caches to show their writes."},
     STAT(keys_lagging)},
    {{"ksettle_queue_adds_total", KSETTLE_METRIC_COUNTER, "Keys added to the queue."},
     STAT(keys_added)},
    {{"ksettle_queue_retries_total", KSETTLE_METRIC_COUNTER,
      "Keys queued again after a failed run."},
     STAT(retries)},
    {{"ksettle_queue_requeues_total", KSETTLE_METRIC_COUNTER,
      "Keys queued again at a run's request."},
     STAT(requeues)},
    {{"ksettle_queue_cache_waits_expired_total", KSETTLE_METRIC_COUNTER,
      "Keys that ran before the caches showed their writes."},
     STAT(cache_waits_expired)},
    {{"ksettle_queue_wait_seconds", KSETTLE_METRIC_HISTOGRAM,
      "How long ready keys waited for their runs."},
     STAT(queue_time)},
    {{"ksettle_reconcile_open_runs", KSETTLE_METRIC_GAUGE, "Runs that have not ended."},
     STAT(runs_open)},
    {{"ksettle_reconcile_oldest_run_seconds", KSETTLE_METRIC_GAUGE,
      "The age of the oldest open run."},
     STAT(oldest_run_ms)},
    {{"ksettle_reconcile_total", KSETTLE_METRIC_COUNTER, "Runs that have ended."}, STAT(runs)},
    {{"ksettle_reconcile_errors_total", KSETTLE_METRIC_COUNTER, "Runs that failed."},
     STAT(runs_failed)},
    {{"ksettle_reconcile_timeouts_total", KSETTLE_METRIC_COUNTER,
      "Runs that failed by their time-out."},
     STAT(runs_timed_out)},
    {{"ksettle_reconcile_duration_seconds", KSETTLE_METRIC_HISTOGRAM,
      "How long runs took, with their writes."},
     STAT(run_time)},
    {{"ksettle_writes_total", KSETTLE_METRIC_COUNTER, "Writes that runs sent, less Events."},
     STAT(writes)},
    {{"ksettle_writes_failed_total", KSETTLE_METRIC_COUNTER, "Writes that failed."},
     STAT(writes_failed)},
    {{"ksettle_writes_skipped_total", KSETTLE_METRIC_COUNTER,
      "Writes that would have changed nothing."},
     STAT(writes_skipped)},
    {{"ksettle_write_warnings_total", KSETTLE_METRIC_COUNTER,
      "Warnings that the server gave on writes."},
     STAT(write_warnings)},
    {{"ksettle_event_writes_total", KSETTLE_METRIC_COUNTER, "Writes of Events."},
     STAT(event_writes)},
};

/* In the order of the values in put_caches(). */
static const ksettle__metric_family cache_metrics[] = {
    {"ksettle_cache_synced", KSETTLE_METRIC_GAUGE, "1 once the first whole list has come."},
    {"ksettle_cache_fresh", KSETTLE_METRIC_GAUGE, "1 while the cache is following the server."},
    {"ksettle_cache_objects", KSETTLE_METRIC_GAUGE, "Objects in the cache."},
    {"ksettle_cache_lists_total", KSETTLE_METRIC_COUNTER, "Lists."},
    {"ksettle_cache_watches_total", KSETTLE_METRIC_COUNTER, "Watches."},
    {"ksettle_cache_events_total", KSETTLE_METRIC_COUNTER, "Watch events received."},
    {"ksettle_cache_errors_total", KSETTLE_METRIC_COUNTER, "Lists and watches that failed."},
};

static const char *resource_at(const ksettle_controller *controller, size_t index)
{
    return ksettle__controller_cache_at(controller, index)->spelling;
}

static void put_controller(ksettle__buffer *out, const struct controller_metric *wanted,
                           ksettle_controller *controller)
{
    const char *name = wanted->metric.name;
    const char *const *labels = KSETTLE_LIST("controller", controller->context.name, "resource",
                                             resource_at(controller, 0));
    const void *field = (const char *)ksettle_controller_get_stats(controller) + wanted->offset;
    const uint64_t *number = field;
    if (wanted->metric.type == KSETTLE_METRIC_HISTOGRAM)
        ksettle__metric_put_histogram(out, name, labels, field);
    else if (wanted->offset == STAT(oldest_run_ms))
        ksettle__metric_put(out, name, labels, (double)*number / 1000);
    else
        ksettle__metric_put(out, name, labels, (double)*number);
}

/* A controller may watch one resource twice; the second is then "secrets#2". */
static void name_cache(const ksettle_controller *controller, size_t index,
                       char out[KSETTLE__SPELLING_SIZE])
{
    const char *resource = resource_at(controller, index);
    size_t number = 1;
    for (size_t i = 0; i < index; i++)
        number += strcmp(resource_at(controller, i), resource) == 0;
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
            ksettle_informer_synced(informer),
            ksettle_informer_fresh(informer),
            ksettle_informer_count(informer),
            stats->lists,
            stats->watches,
            stats->events,
            stats->errors,
        };
        static_assert(KSETTLE__COUNT(values) == KSETTLE__COUNT(cache_metrics), "one value each");
        char cache[KSETTLE__SPELLING_SIZE];
        name_cache(controller, i, cache);
        ksettle__metric_put(out, cache_metrics[wanted].name,
                            KSETTLE_LIST("controller", controller->context.name, "resource",
                                         resource_at(controller, 0), "cache", cache),
                            (double)values[wanted]);
    }
}

static double seconds_of(uv_timeval_t span)
{
    return (double)span.tv_sec + (double)span.tv_usec / 1e6;
}

void ksettle__operator_metrics_put(ksettle__buffer *out, const ksettle__vector *controllers,
                                   const ksettle_election *election)
{
    ksettle__metric_put_build(out);
    uv_rusage_t usage;
    if (uv_getrusage(&usage) == 0)
        ksettle__metric_put_single(out, "process_cpu_seconds_total", KSETTLE_METRIC_COUNTER,
                                   "CPU time, of the user and the system.",
                                   seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime));
    size_t resident;
    if (uv_resident_set_memory(&resident) == 0)
        ksettle__metric_put_single(out, "process_resident_memory_bytes", KSETTLE_METRIC_GAUGE,
                                   "Resident memory.", (double)resident);
    if (election)
        ksettle__metric_put_single(out, "ksettle_leader", KSETTLE_METRIC_GAUGE,
                                   "1 while this process holds the lease.",
                                   ksettle_election_leading(election));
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
