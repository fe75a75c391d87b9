/*
 * Your own Prometheus metrics. A manager serves them beside the library's (see manager.h); or take
 * their text, and serve that yourself. Any thread may make any of these calls.
 */
#ifndef KSETTLE_METRICS_H
#define KSETTLE_METRICS_H

#include <ksettle/error.h>

KSETTLE_BEGIN_DECLS

typedef struct ksettle_metrics ksettle_metrics;
typedef struct ksettle_metric ksettle_metric;

KSETTLE_API int ksettle_metrics_new(ksettle_metrics **metrics, ksettle_error **error);

/* Frees each of its metrics too. Accepts NULL. */
KSETTLE_API void ksettle_metrics_free(ksettle_metrics *metrics);

typedef enum ksettle_metric_type {
    KSETTLE_METRIC_COUNTER,
    KSETTLE_METRIC_GAUGE,
    KSETTLE_METRIC_HISTOGRAM,
} ksettle_metric_type;

typedef struct ksettle_metric_opts {
    size_t size;

    /*
     * Required. A counter's ends in "_total", and no other's does. It cannot end in "_sum",
     * "_count" or "_bucket", nor start with "ksettle_" or "process_".
     */
    const char *name;

    const char *help;          /* required */
    const char *const *labels; /* their names; at most 16 */
    const double *bounds;      /* of a histogram's buckets, rising; default: 0.005 to 10 seconds */
    uint32_t bound_count;      /* at most 16 */
    ksettle_metric_type type;
} ksettle_metric_opts;

/* Fails with KSETTLE_EINVAL for a name that is bad or taken. The metric lives as `metrics` does. */
KSETTLE_API int ksettle_metrics_define(ksettle_metrics *metrics, const ksettle_metric_opts *opts,
                                       ksettle_metric **metric, ksettle_error **error);

/*
 * Each changes the series that has these values for the metric's labels, as in
 * KSETTLE_LIST("shop"), and makes it at 0 if it is new. A value may be any text. `labels` is NULL
 * for a metric that has none.
 *
 * Add to a counter or a gauge, set a gauge, and observe with a histogram. They return false, and
 * change nothing, for another type, a wrong number of labels, a counter that would fall, or without
 * memory. So they do for a NULL metric, which lets a test leave its metrics undefined.
 */
KSETTLE_API bool ksettle_metric_add(ksettle_metric *metric, const char *const *labels,
                                    double amount);
KSETTLE_API bool ksettle_metric_set(ksettle_metric *metric, const char *const *labels,
                                    double value);
KSETTLE_API bool ksettle_metric_observe(ksettle_metric *metric, const char *const *labels,
                                        double value);

/* A series stays until it is removed, as when its object is deleted. Returns whether it was there.
 */
KSETTLE_API bool ksettle_metric_remove(ksettle_metric *metric, const char *const *labels);

/* All of them in Prometheus's text format, for free(). NULL without memory. */
KSETTLE_API char *ksettle_metrics_text(ksettle_metrics *metrics);

KSETTLE_END_DECLS

#endif
