/*
 * Whose a pod is. There is one answer, the chain of its controllers, and all else is read from it:
 * what the filter keeps, which items a change bears on, and which pods an item has.
 */
#ifndef KSETTLE_GATE_PODS_OWNERS_H
#define KSETTLE_GATE_PODS_OWNERS_H

#include "gate/pods/evidence.h"

enum {
    KSETTLE__MAX_OWNERS = 3 /* such as a ReplicaSet, a Deployment and a custom resource */
};

/* What the gate knows in one cluster. */
typedef struct ksettle__lookup {
    /* The object of that name in any watch of the type, or NULL. */
    const ksettle_object *(*find)(ksettle__evidence_type type, const char *ns, const char *name,
                                  const void *arg);

    /* Whether any item has that name. Only a filter asks. */
    bool (*is_item)(const char *ns, const char *name, const void *arg);
    const void *arg;
} ksettle__lookup;

typedef struct ksettle__owner_link {
    const char *kind;
    const char *name;
    const char *uid;              /* NULL for a Deployment that is known only from a pod's names */
    const ksettle_object *object; /* NULL unless a watch has it */
} ksettle__owner_link;

/* It borrows from the objects, and may point into itself. */
typedef struct ksettle__owners {
    ksettle__owner_link links[KSETTLE__MAX_OWNERS]; /* the nearest first */
    size_t count;
    bool is_partial; /* it stops at a workload that no watch has, which may have an owner too */
    bool is_orphan; /* there is no controller, or only a ReplicaSet that is not known to have one */
    char deployment[KSETTLE__NAME_SIZE];
} ksettle__owners;

/*
 * Follows the controllers of any object by their UIDs. Where that stops at a pod's ReplicaSet,
 * which may be unwatched or gone, the Deployment that it is named after ends the chain.
 */
void ksettle__owners_of(const ksettle_object *object, const ksettle__lookup *lookup,
                        ksettle__owners *owners);

/* The same, by the indexes of one item. */
void ksettle__owners_in(const ksettle__evidence *evidence, const ksettle_object *object,
                        ksettle__owners *owners);

/* The type that tells what has become of a failed pod or Job. */
static inline ksettle__evidence_type ksettle__history_type(const ksettle_object *failure)
{
    if (ksettle__has_controller(failure, "ReplicaSet"))
        return KSETTLE__REPLICA_SETS;
    return KSETTLE__JOBS;
}

/*
 * Lists the item's pods in KSETTLE__PODS or KSETTLE__ALL_PODS, in two steps. The index goes by
 * names, so of the entries that the first appends some are not the item's, and some come twice. It
 * is false without memory. The second drops those, and sorts the rest by name.
 *
 * In KSETTLE__ALL_PODS, an item also has the pods of an earlier workload of its name, and the
 * orphans that its selector matches.
 */
bool ksettle__list_candidates(const ksettle__evidence *evidence, ksettle__evidence_type type,
                              ksettle__vector *found);
void ksettle__keep_own_pods(const ksettle__evidence *evidence, ksettle__evidence_type type,
                            ksettle__vector *found);

/* Of a Deployment; NULL if it is not known. */
const ksettle_object *ksettle__current_replica_set(const ksettle__evidence *evidence);

ksettle__revision ksettle__newest_revision(const ksettle__evidence *evidence,
                                           const ksettle__vector *pods);

#endif
