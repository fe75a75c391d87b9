/* Sends a controller's Events in the background, folding repeats into a count. */
#ifndef KSETTLE_CONTROLLER_RECORDER_H
#define KSETTLE_CONTROLLER_RECORDER_H

#include "base/ring.h"
#include "core/queue.h"

#include <ksettle/controller.h>

typedef struct ksettle__recorder {
    ksettle_controller *controller;
    ksettle__queue queue;
    ksettle__ring entries; /* the one that was repeated longest ago first */
    size_t unsent;         /* entries whose count the server lacks */
} ksettle__recorder;

void ksettle__recorder_init(ksettle__recorder *recorder, ksettle_controller *controller);

/* False without memory. */
bool ksettle__recorder_add(ksettle__recorder *recorder, const ksettle_object *object,
                           const char *type, const char *reason, const char *message);

/* Does one thing that is due, if there is one; and tells when there next will be. */
bool ksettle__recorder_step(ksettle__recorder *recorder);
uint64_t ksettle__recorder_next_ms(const ksettle__recorder *recorder);

/* For a stop: makes every unsent count due, and tells whether waiting for them is of use. */
void ksettle__recorder_hurry(ksettle__recorder *recorder);
bool ksettle__recorder_busy(const ksettle__recorder *recorder);

/* Cancels the requests under way. */
void ksettle__recorder_cancel(ksettle__recorder *recorder);
void ksettle__recorder_free(ksettle__recorder *recorder);

#endif
