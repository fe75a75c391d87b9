/*
 * Prometheus metrics. A registry, ksettle_metrics, keeps the values that add up over time. Values
 * that can be read at each scrape are not kept: they go straight to the registry's writer.
 */
#ifndef KSETTLE_BASE_METRICS_H
#define KSETTLE_BASE_METRICS_H

#include "base/buffer.h"

#include <ksettle/operator.h>

#define KSETTLE__PROMETHEUS_TEXT "text/plain; version=0.0.4; charset=utf-8"

enum {
    KSETTLE__MAX_METRIC_LABELS = 16
};

void ksettle__histogram_observe(ksettle_histogram *histogram, double value);

/* ksettle_metrics_define() without its checks, for the library's own metrics. */
int ksettle__metrics_add(ksettle_metrics *metrics, const ksettle_metric_opts *opts,
                         ksettle_metric **metric, ksettle_error **error);

/* Makes a series at 0, as rate() misses the first rise of one that is new. False without memory. */
bool ksettle__metric_touch(ksettle_metric *metric, const char *const *labels);

/* The writer. Each function appends whole lines of the text format. */

void ksettle__metrics_put(ksettle__buffer *out, ksettle_metrics *metrics);

typedef struct ksettle__metric_family {
    const char *name;
    ksettle_metric_type type;
    const char *help; /* any bytes */
} ksettle__metric_family;

/* The HELP and TYPE lines, which stand once, before all series of the family. */
void ksettle__metric_put_head(ksettle__buffer *out, const ksettle__metric_family *family);

/*
 * One series. `labels` is NULL, or names and values in turn up to a NULL name. Names must be valid
 * already; values may hold any bytes.
 */
void ksettle__metric_put(ksettle__buffer *out, const char *name, const char *const *labels,
                         double value);
void ksettle__metric_put_histogram(ksettle__buffer *out, const char *name,
                                   const char *const *labels, const ksettle_histogram *histogram);

/* A whole family with one series and no labels. */
void ksettle__metric_put_single(ksettle__buffer *out, const char *name, ksettle_metric_type type,
                                const char *help, double value);

/* ksettle_build_info */
void ksettle__metric_put_build(ksettle__buffer *out);

#endif
