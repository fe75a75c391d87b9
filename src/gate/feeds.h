/* A feed is an informer of pods, ReplicaSets or warning events, shared by the items that need it.
 */
#ifndef KSETTLE_GATE_FEEDS_H
#define KSETTLE_GATE_FEEDS_H

#include <ksettle/gate.h>

typedef enum ksettle__feed_type {
    KSETTLE__FEED_PODS,
    KSETTLE__FEED_REPLICA_SETS,
    KSETTLE__FEED_EVENTS,
    KSETTLE__FEED_TYPES,
} ksettle__feed_type;

typedef struct ksettle__feed {
    ksettle_gate *gate;
    ksettle__feed_type type;
    char *ns;
    char *selector;             /* of labels; "" for the whole namespace */
    ksettle_informer *informer; /* NULL once it is forbidden, or stopped */
    size_t users;
    uint64_t idle_since_ms;
    unsigned refusals;
    bool synced;
    bool answered; /* it has synced or failed, so there is no point in waiting for it */
    bool unconfirmed;
} ksettle__feed;

/* Whether ksettle__feeds_acquire() may be called once for each type, within the limit on feeds. */
bool ksettle__feeds_have_room(const ksettle_gate *gate, const char *ns);

/* `selector` may be passed over for the whole namespace. NULL if it failed, which ends the gate. */
ksettle__feed *ksettle__feeds_acquire(ksettle_gate *gate, ksettle__feed_type type, const char *ns,
                                      const char *selector);
void ksettle__feed_release(ksettle__feed *feed);

/* Whether its cache can be believed. Accepts NULL. */
bool ksettle__feed_usable(const ksettle__feed *feed);

/* Closes the feeds that have long been idle, and returns when to call again. */
uint64_t ksettle__feeds_sweep(ksettle_gate *gate);

void ksettle__feeds_stop(ksettle_gate *gate);
void ksettle__feeds_free(ksettle_gate *gate);

#endif
