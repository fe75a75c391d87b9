/* Carries the engine's kinds and names to a cluster, and what it sees of them back. */
#ifndef KSETTLE_GATE_WIRING_H
#define KSETTLE_GATE_WIRING_H

#include "gate/cluster/kinds.h"
#include "gate/engine/engine.h"

/* Starts to find and to watch the targets. */
int ksettle__wiring_start(ksettle__engine *engine, ksettle__cluster *cluster, const char *revision,
                          ksettle_error **error);

/* For the cluster's handler. */
void ksettle__wiring_on_resolved(ksettle__watched_kind *watched, const ksettle_resource *resource);
void ksettle__wiring_on_absence(ksettle__watched_kind *watched, const char *why);
void ksettle__wiring_on_seen(ksettle__watched_kind *watched, const ksettle_object *object);
void ksettle__wiring_on_deleted(ksettle__watched_kind *watched, const ksettle_object *last);
void ksettle__wiring_on_listed(ksettle__watched_kind *watched, const ksettle__name *name);

#endif
