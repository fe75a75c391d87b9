/* A tap is an informer of pods, ReplicaSets or warning events, shared by items that need it. */
#ifndef KSETTLE_GATE_TAPS_H
#define KSETTLE_GATE_TAPS_H

#include <ksettle/gate.h>

typedef enum ksettle__tap_type {
    KSETTLE__TAP_PODS,
    KSETTLE__TAP_REPLICA_SETS,
    KSETTLE__TAP_EVENTS,
    KSETTLE__TAP_CENSUS, /* pods again, but all of them and with little of each, for draining */
    KSETTLE__TAP_TYPES,
} ksettle__tap_type;

typedef struct ksettle__tap {
    ksettle_gate *gate;
    ksettle__tap_type type;
    char *ns;
    char *selector;             /* of labels; "" for the whole namespace */
    ksettle_informer *informer; /* NULL once it is forbidden, or stopped */
    size_t users;
    uint64_t idle_since_ms;
    unsigned refusals;
    bool synced;
    bool answered; /* it has synced or failed, so there is no point in waiting for it */
    bool unconfirmed;
    uint8_t passed_over[1024]; /* a bit for the hash of each name that was found to be no item's */
} ksettle__tap;

/* Whether ksettle__taps_acquire() may be called once for each type, within the limit on taps. */
bool ksettle__taps_have_room(const ksettle_gate *gate, const char *ns);

/* `selector` may be passed over for the whole namespace. NULL if it failed, which ends the gate. */
ksettle__tap *ksettle__taps_acquire(ksettle_gate *gate, ksettle__tap_type type, const char *ns,
                                    const char *selector);
void ksettle__tap_release(ksettle__tap *tap);

/* Whether its cache can be believed. Accepts NULL. */
bool ksettle__tap_usable(const ksettle__tap *tap);

/* The object of that name in any tap of the type, or NULL. */
const ksettle_object *ksettle__taps_find(const ksettle_gate *gate, ksettle__tap_type type,
                                         const char *ns, const char *name);

/* Whether the tap in `arg` has any use for an object (sieve.c). */
bool ksettle__tap_keeps(const ksettle_object *object, void *arg);

/* A selected item is new: lists again where something of its may have been passed over. */
void ksettle__taps_recall(ksettle_gate *gate, const ksettle_item *item);

/* Closes the taps that have long been idle, and returns when to call again. */
uint64_t ksettle__taps_sweep(ksettle_gate *gate);

void ksettle__taps_stop(ksettle_gate *gate);
void ksettle__taps_free(ksettle_gate *gate);

#endif
