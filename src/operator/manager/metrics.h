#ifndef KSETTLE_MANAGER_METRICS_H
#define KSETTLE_MANAGER_METRICS_H

#include "base/buffer.h"

#include <ksettle/operator.h>

/* Appends what ksettle_metrics_text() gives. */
void ksettle__metrics_put(ksettle__buffer *out, ksettle_metrics *metrics);

#endif
