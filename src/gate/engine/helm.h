/*
 * Follows a Helm release that is a target. It is awaited while it is absent or pending, and read
 * once it is deployed or has failed. A wait pins the first revision that it sees.
 */
#ifndef KSETTLE_GATE_ENGINE_HELM_H
#define KSETTLE_GATE_ENGINE_HELM_H

#include "gate/engine/engine.h"
#include "gate/sources/helm.h"

int ksettle__helm_add(ksettle__context *context, const char *name, ksettle_error **error);

/* The metadata of the release's newest record, or NULL if it has none. */
void ksettle__helm_see_newest(ksettle__inventory *release, const ksettle_object *record);

/* What the record that a release, or a Flux HelmRelease, asked for holds. One of the two is NULL.
 */
void ksettle__helm_see_record(ksettle__inventory *inventory, const ksettle__helm_release *contents,
                              const ksettle_error *error, uint64_t now_ms);

#endif
