/*
 * The objects of one watch, in groups by what they belong to. So the work for one workload does not
 * depend on how many others there are. An object is in the group of each of its keys:
 *
 *   an event           the UID of what it is about, and the key of that if it is a claim
 *   an EndpointSlice   the key of its Service
 *   with a controller  the key of that, and of the Deployment that a pod's names point to
 *   with none          its namespace
 *   a pending pod      also the key of each of its claims
 *
 * Nor does the work depend on how many pods a workload has. Pods that no report could tell apart
 * form a cohort, of which only the first stays in its owners' groups. A pod leaves its cohort as
 * soon as it or its events change.
 */
#ifndef KSETTLE_GATE_PODS_INDEX_H
#define KSETTLE_GATE_PODS_INDEX_H

#include "base/ring.h"
#include "base/table.h"
#include "gate/pods/summary.h"

enum {
    KSETTLE__KEY_SIZE = 400,
    KSETTLE__MAX_IN_ORDER = 64, /* of one object's events, the rest say nothing still true */
};

#define KSETTLE__SERVICE_LABEL "kubernetes.io/service-name"

/* A key has no UID, as a workload that replaces another of its name inherits its pods. */
const char *ksettle__name_key(char out[KSETTLE__KEY_SIZE], const char *ns, const char *kind,
                              const char *name);
const char *ksettle__object_key(char out[KSETTLE__KEY_SIZE], const ksettle_object *object);

/* Start with only `pod` set. */
typedef struct ksettle__claim {
    const ksettle_object *pod;
    ksettle__packed_walk volumes;
    char key[KSETTLE__KEY_SIZE];
} ksettle__claim;

/* Moves to the first claim of a pod that is pending, or the next. False past the last. */
bool ksettle__claim_next(ksettle__claim *claim);

typedef struct ksettle__pod_group {
    ksettle__ring members;
    uint32_t count; /* also of those that a cohort hides */
    char key[];
} ksettle__pod_group;

typedef struct ksettle__membership {
    ksettle__ring link;
    ksettle__pod_group *group;
    struct ksettle__pod_entry *entry;
} ksettle__membership;

typedef struct ksettle__pod_entry {
    const ksettle_object *object;
    ksettle__pod_summary summary; /* of any other kind, only the time: an event's is its latest */
    bool examined;                /* in this version */
    bool saw_events;
    bool serves; /* an EndpointSlice has a ready endpoint */

    uint8_t owner_key_count; /* those come first */
    uint32_t key_count;
    ksettle__membership cohort; /* whose group is NULL if it is in none */
    ksettle__membership memberships[];
} ksettle__pod_entry;

static inline ksettle__pod_entry *ksettle__pod_at(const ksettle__vector *entries, size_t index)
{
    return entries->items[index];
}

/* Zero is an empty index. */
typedef struct ksettle__pod_index {
    ksettle__table entries; /* by namespace and name */
    ksettle__table groups;  /* these two by key */
    ksettle__table cohorts;
    uint32_t digest; /* changes whenever an object comes, goes or changes hands */

    /* For owners.c: the groups of orphans and then NULL. It is emptied as groups come and go. */
    uint32_t orphans_sets_digest; /* of the ReplicaSets that it was worked out from */
    ksettle__vector orphans;
} ksettle__pod_index;

/* Adds an object or replaces its last version, and keeps a reference. False without memory. */
bool ksettle__pod_index_put(ksettle__pod_index *index, const ksettle_object *object);
void ksettle__pod_index_remove(ksettle__pod_index *index, const ksettle_object *object);
void ksettle__pod_index_free(ksettle__pod_index *index);

/* These give NULL if there is none, and accept a NULL index. */
ksettle__pod_entry *ksettle__pod_index_entry(const ksettle__pod_index *index, const char *ns,
                                             const char *name);
const ksettle__pod_group *ksettle__pod_index_group(const ksettle__pod_index *index,
                                                   const char *key);

/* Each entry of a group, which may be NULL, and then NULL. Start `cursor` at NULL. */
ksettle__pod_entry *ksettle__pod_group_next(const ksettle__pod_group *group,
                                            ksettle__ring **cursor);

/* Puts a pod into the cohort of those with this likeness. Without memory it stays as it is. */
void ksettle__pod_index_fold(ksettle__pod_index *index, ksettle__pod_entry *entry,
                             const char *likeness);

/* Takes a pod out of any cohort, to be examined again. */
void ksettle__pod_index_unfold(ksettle__pod_index *index, ksettle__pod_entry *entry);

/* Does that to the pods that an event is about, or that wait for the claim that it is about. */
void ksettle__pod_index_heed(ksettle__pod_index *index, const ksettle_object *event);

#endif
