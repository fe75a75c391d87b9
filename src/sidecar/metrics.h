/* Prometheus's text format, made a piece at a time. Names and labels are a contract. */
#ifndef KSETTLE_SIDECAR_METRICS_H
#define KSETTLE_SIDECAR_METRICS_H

#include "sidecar/context.h"

typedef struct sidecar_metrics {
    sidecar_context *context;
    sidecar_walk walk;
    size_t family; /* of those with a series for each object */
    bool begun;
} sidecar_metrics;

/* Start from a zero struct with `context`. Appends a piece, and returns true after the last. */
bool sidecar_metrics_put(sidecar_metrics *metrics, ksettle__buffer *out);

/* Whether or not the text was finished. */
void sidecar_metrics_end(sidecar_metrics *metrics);

#endif
