/* Sends a controller's Events in the background, folding repeats into a count. */
#ifndef KSETTLE_CONTROLLER_RECORDER_H
#define KSETTLE_CONTROLLER_RECORDER_H

#include "base/ring.h"
#include "client/core/queue.h"

#include <ksettle/controller.h>

typedef struct ksettle__recorder ksettle__recorder;

typedef struct ksettle__recorder_host {
    bool (*may_send)(const ksettle__recorder *recorder);

    void (*on_sent)(ksettle__recorder *recorder);
    void (*on_answered)(ksettle__recorder *recorder);

    /* An Event about that object is given up. */
    void (*on_lost)(ksettle__recorder *recorder, const char *ns, const char *name,
                    const char *reason, const ksettle_error *error);
} ksettle__recorder_host;

struct ksettle__recorder {
    const ksettle__recorder_host *host;
    ksettle_client *client;
    const char *component;
    ksettle__queue queue;
    ksettle__ring entries; /* the one that was repeated longest ago first */
    size_t unsent;         /* entries whose count the server lacks */
    bool hurried;
    bool closed; /* set by the host: cancelled Events are then not retried or reported */
};

/* `component` is borrowed. */
void ksettle__recorder_init(ksettle__recorder *recorder, ksettle_client *client,
                            const char *component, const ksettle__recorder_host *host);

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
