/* Works out an item's findings from its pods, ReplicaSets and warning events. No I/O. */
#ifndef KSETTLE_GATE_DIAGNOSIS_H
#define KSETTLE_GATE_DIAGNOSIS_H

#include "gate/item.h"

/* Lists end in NULL, and are NULL where they could not be read. */
typedef struct ksettle__evidence {
    /* Both are of any revision, and sorted by name. */
    const ksettle_object *const *pods;   /* whole; a ReplicaSet's healthy ones may be left out */
    const ksettle_object *const *census; /* all that ksettle__descends(), with their status */
    const ksettle_object *const *replica_sets;

    /* Gives the whole warning events of one object, in a list for free(). False without memory. */
    bool (*find_events)(const char *uid, const ksettle_object ***events, void *arg);
    void *arg;

    /* While a rollout moves, the nodes that it has yet to reach are not lagging. */
    bool moving;
} ksettle__evidence;

/* NULL without memory. */
ksettle__findings *ksettle__diagnose(const ksettle_item *item, const ksettle__evidence *evidence);

/* Adds what is wrong with one pod (symptoms.c). */
void ksettle__diagnose_pod(const ksettle_object *pod, const ksettle__evidence *evidence,
                           ksettle__findings *findings);

/* The latest of `events`, which may be NULL, with that reason and those words in it; or NULL. */
const ksettle_object *ksettle__latest_event(const ksettle_object *const *events, const char *reason,
                                            const char *words);
int64_t ksettle__event_time(const ksettle_object *event);
const char *ksettle__event_text(const ksettle_object *event);

#endif
