/*
 * The part of a gate that decides. It does no I/O and reads no clock: inputs and the time go in
 * through one function, and needs, events and an outcome come out. See io.h for the first two.
 */
#ifndef KSETTLE_GATE_ENGINE_ENGINE_H
#define KSETTLE_GATE_ENGINE_ENGINE_H

#include "base/vector.h"
#include "gate/io.h"

#include <ksettle/gate.h>

typedef struct ksettle__engine ksettle__engine;

/* Called only inside a step. It may ask the engine anything, or stop it. */
typedef void (*ksettle__emit_fn)(const ksettle_event *event, void *arg);

/*
 * Checks the options, and starts the first look-ups and watches in each of `clusters`. These must
 * outlive the engine. `emit` may be NULL. The first step is due at once.
 */
int ksettle__engine_new(const ksettle_gate_opts *opts, ksettle__cluster *const *clusters,
                        size_t cluster_count, ksettle__emit_fn emit, void *arg, uint64_t now_ms,
                        ksettle__engine **engine, ksettle_error **error);

/* An engine that has judged the manifests themselves, and is done. */
int ksettle__engine_judge(const ksettle_gate_opts *opts, ksettle__engine **engine,
                          ksettle_error **error);

/* Takes one input. Returns by when it must have the next, or KSETTLE__NO_TIME. */
uint64_t ksettle__engine_step(ksettle__engine *engine, const ksettle__input *input,
                              uint64_t now_ms);

/* As in private.h. */
void ksettle__engine_hide_output(ksettle__engine *engine);

/* Ends all that it has under way in the clusters. It is then done, and can still be read. */
void ksettle__engine_stop(ksettle__engine *engine);

/* Accepts NULL. Not inside a step. */
void ksettle__engine_free(ksettle__engine *engine);

/* The rest only read. Each is as its namesake in gate.h or private.h. */
typedef struct ksettle__engine_status {
    bool done; /* it takes no more steps; an outcome may come a little before that */
    bool synced;
    ksettle_outcome outcome;
    const char *message;
    size_t count;
    const size_t *in_state;       /* by ksettle_state */
    const ksettle__vector *notes; /* the first notices */
} ksettle__engine_status;

ksettle__engine_status ksettle__engine_get_status(const ksettle__engine *engine);
bool ksettle__engine_fresh(const ksettle__engine *engine);
const ksettle_error *ksettle__engine_error(const ksettle__engine *engine);
const char *ksettle__engine_missing_rule(const ksettle__engine *engine);
bool ksettle__engine_is_open(const ksettle__engine *engine, const char *target, char *why,
                             size_t why_size);
void ksettle__engine_brief_message(const ksettle__engine *engine, char *out, size_t size);
ksettle_item *ksettle__engine_next(const ksettle__engine *engine, const ksettle_item *item);
const ksettle__channel *ksettle__engine_watch_at(const ksettle__engine *engine, size_t index,
                                                 const char **name);
json_t *ksettle__engine_result_json(const ksettle__engine *engine);

#endif
