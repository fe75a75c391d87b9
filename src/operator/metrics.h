/* The metrics of the process, its controllers and its election. docs/manager.md lists them. */
#ifndef KSETTLE_OPERATOR_METRICS_H
#define KSETTLE_OPERATOR_METRICS_H

#include "base/metrics.h"
#include "base/vector.h"

/* `election` may be NULL. */
void ksettle__operator_metrics_put(ksettle__buffer *out, const ksettle__vector *controllers,
                                   const ksettle_election *election);

#endif
