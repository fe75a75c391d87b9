/* Turns kubectl's arguments and manifests into an engine's kinds and items. */
#ifndef KSETTLE_GATE_ENGINE_TARGETS_H
#define KSETTLE_GATE_ENGINE_TARGETS_H

#include "gate/engine/engine.h"

/* Adds a context, with the kinds, named items and releases of the options. `ns` is the default. */
int ksettle__engine_add_targets(ksettle__engine *engine, const ksettle_gate_opts *opts,
                                const char *name, const char *ns, ksettle__context **out,
                                ksettle_error **error);

/* Adds the manifests themselves, as objects. */
int ksettle__engine_add_objects(ksettle__engine *engine, const ksettle_gate_opts *opts,
                                ksettle_error **error);

#endif
