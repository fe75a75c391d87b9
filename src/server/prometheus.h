/* Prometheus's text format. Each function appends whole lines. */
#ifndef KSETTLE_SERVER_PROMETHEUS_H
#define KSETTLE_SERVER_PROMETHEUS_H

#include "base/buffer.h"

#define KSETTLE__PROMETHEUS_TEXT "text/plain; version=0.0.4; charset=utf-8"

enum {
    KSETTLE__MOST_BUCKETS = 16
};

typedef struct ksettle__metric {
    const char *name;
    const char *type; /* "counter", "gauge" or "histogram" */
    const char *help; /* any bytes */
} ksettle__metric;

/* Start from zero, with `bounds` and `bound_count`. */
typedef struct ksettle__histogram {
    const double *bounds; /* borrowed, finite and rising */
    size_t bound_count;
    uint64_t counts[KSETTLE__MOST_BUCKETS]; /* of the values up to each bound */
    uint64_t count;
    double sum;
} ksettle__histogram;

void ksettle__histogram_observe(ksettle__histogram *histogram, double value);

/* The HELP and TYPE lines, which stand once, before all series of the metric. */
void ksettle__metric_put_head(ksettle__buffer *out, const ksettle__metric *metric);

/*
 * One series. `labels` is NULL, or names and values in turn up to a NULL name. Names must be valid
 * already; values may hold any bytes.
 */
void ksettle__metric_put_integer(ksettle__buffer *out, const char *name, const char *const *labels,
                                 int64_t value);
void ksettle__metric_put_real(ksettle__buffer *out, const char *name, const char *const *labels,
                              double value);
void ksettle__metric_put_histogram(ksettle__buffer *out, const char *name,
                                   const char *const *labels, const ksettle__histogram *histogram);

#endif
