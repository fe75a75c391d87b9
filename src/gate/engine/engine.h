/*
 * The part of a gate that decides. It does no I/O and reads no clock: inputs and the time go in
 * through one function, and needs, events and an outcome come out. See io.h for the first two.
 */
#ifndef KSETTLE_GATE_ENGINE_ENGINE_H
#define KSETTLE_GATE_ENGINE_ENGINE_H

#include "gate/io.h"
#include "gate/private.h"

#include <ksettle/gate.h>

/* An engine is the gate that users hold, and answers all that gate.h and private.h only ask. */
typedef struct ksettle_gate ksettle__engine;

/* Called only inside a step. It may ask the engine anything, or stop it. */
typedef void (*ksettle__emit_fn)(const ksettle_event *event, void *arg);

/*
 * Checks the options, and starts the first look-ups and watches in `cluster` and those after it.
 * They must outlive the engine. `emit` may be NULL. The first step is due at once.
 */
int ksettle__engine_new(const ksettle_gate_opts *opts, ksettle__cluster *cluster,
                        ksettle__emit_fn emit, void *arg, uint64_t now_ms, ksettle__engine **engine,
                        ksettle_error **error);

/* An engine that has judged the manifests themselves, and is done. */
int ksettle__engine_judge(const ksettle_gate_opts *opts, ksettle__engine **engine,
                          ksettle_error **error);

/* Takes one input. Returns by when it must have the next, or KSETTLE__NO_TIME. */
uint64_t ksettle__engine_step(ksettle__engine *engine, const ksettle__input *input,
                              uint64_t now_ms);

/* Ends all that it has under way in the clusters. It is then done, and can still be read. */
void ksettle__engine_stop(ksettle__engine *engine);

/* Accepts NULL. Not inside a step. */
void ksettle__engine_free(ksettle__engine *engine);

/* Whether it takes no more steps. An outcome may come a little before that. */
bool ksettle__engine_is_done(const ksettle__engine *engine);

/* The `arg` that it was given; NULL if it judged manifests. */
void *ksettle__engine_arg(const ksettle__engine *engine);

#endif
