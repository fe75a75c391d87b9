/* Turns names and manifests into named items. */
#ifndef KSETTLE_GATE_ENGINE_MANIFESTS_H
#define KSETTLE_GATE_ENGINE_MANIFESTS_H

#include "gate/engine/engine.h"

/* `manifest` is NULL for a name that came without one. */
int ksettle__name_target(ksettle__target_kind *kind, const char *ns, const char *name,
                         const json_t *manifest, ksettle__origin origin, ksettle_error **error);

/* Checks that a manifest of the array names an object, and finds or adds its kind. */
int ksettle__manifest_kind(ksettle__context *context, const json_t *manifests, size_t index,
                           ksettle__target_kind **kind, ksettle_error **error);

const char *ksettle__manifest_name(const json_t *manifest);
const char *ksettle__manifest_namespace(const json_t *manifest, const char *fallback);

#endif
