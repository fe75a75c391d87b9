/* The metrics of the process, its controllers and its election. docs/manager.md lists them. */
#ifndef KSETTLE_MANAGER_BUILTIN_METRICS_H
#define KSETTLE_MANAGER_BUILTIN_METRICS_H

#include "base/buffer.h"
#include "base/vector.h"

#include <ksettle/controller.h>

/* `election` may be NULL. */
void ksettle__builtin_metrics_put(ksettle__buffer *out, const ksettle__vector *controllers,
                                  const ksettle_election *election);

#endif
