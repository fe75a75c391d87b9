/*
 * The pods, ReplicaSets or events of one watch, in groups by what they belong to. So the work for
 * one workload does not depend on how many others there are. Zero is an empty index.
 */
#ifndef KSETTLE_GATE_PODS_INDEX_H
#define KSETTLE_GATE_PODS_INDEX_H

#include "base/ring.h"
#include "base/table.h"
#include "gate/pods/report.h"
#include "gate/pods/uptime.h"

typedef struct ksettle__pod_group {
    ksettle__ring members;
    uint32_t digest; /* changes whenever a member comes, goes or changes */
    char key[];      /* see owners.h */
} ksettle__pod_group;

typedef struct ksettle__pod_entry {
    const ksettle_object *object;
    ksettle__pod_report *causes; /* NULL, or what was found in this version of a pod */
    uint32_t events_digest;      /* and with which events */
    ksettle__pod_uptime uptime;  /* likewise, but what it has seen outlasts the version */
    int64_t time;                /* of an event */
    uint8_t first_claim_key;
    uint8_t key_count;
    struct ksettle__membership {
        ksettle__ring link;
        ksettle__pod_group *group;
        struct ksettle__pod_entry *entry;
    } memberships[];
} ksettle__pod_entry;

typedef struct ksettle__pod_index {
    ksettle__table entries; /* by namespace and name */
    ksettle__table groups;  /* by key */
    uint32_t digest;

    /* The groups of pods that no Deployment claims, as last worked out; NULL ends them. */
    ksettle__vector unclaimed;
    uint32_t unclaimed_sets_digest;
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

/* The ReplicaSet in `sets` that controls a pod, or NULL. */
const ksettle_object *ksettle__pod_index_owner(const ksettle__pod_index *sets,
                                               const ksettle_object *pod);

/* These append objects to `found`, and return false without memory. `group` may be NULL. */
bool ksettle__pod_group_list(const ksettle__pod_group *group, ksettle__vector *found);

/* The `most` newest events, oldest first. */
bool ksettle__pod_group_list_newest(const ksettle__pod_group *group, size_t most,
                                    ksettle__vector *found);

/* The pods whose ReplicaSet is not in `sets`, which may be NULL, or has no controller. */
bool ksettle__pod_index_list_unclaimed(ksettle__pod_index *pods, const ksettle__pod_index *sets,
                                       ksettle__vector *found);

#endif
