/*
 * Keeps out of a watch's cache what cannot bear on the gate's items, so that a busy namespace costs
 * no memory. The built-in controllers name what they make after its owner, so a name is enough to
 * tell. For other owners it follows the chain of controllers.
 */
#ifndef KSETTLE_GATE_PODS_FILTER_H
#define KSETTLE_GATE_PODS_FILTER_H

#include "gate/pods/evidence.h"

typedef struct ksettle__filter {
    /* Its owner sets these. */
    ksettle__evidence_type type;
    bool narrow; /* the server sends one workload's pods only */
    bool drains;
    bool keeps_healthy;
    bool keeps_succeeded;
    bool (*is_item)(const char *ns, const char *name, void *arg);
    const ksettle_object *(*find)(ksettle__evidence_type type, const char *ns, const char *name,
                                  void *arg);
    void *arg;

    /* The hashes of owners' names that were no item's, each with when it was first met. */
    ksettle__table strangers;
    bool forgetful; /* there were too many to remember */
} ksettle__filter;

/*
 * A pod can come by its watch before its owner does by another. So what has an owner that was never
 * met is kept for a moment after `now_ms`, unless that is 0, as it should be during the first list.
 */
bool ksettle__filter_keeps(ksettle__filter *filter, const ksettle_object *object, uint64_t now_ms);

/* Whether something of an item of this name may have been filtered out. */
bool ksettle__filter_missed(const ksettle__filter *filter, const char *ns, const char *name);

/* Forgets what was filtered out, as before a new list. Nothing is then left to free. */
void ksettle__filter_reset(ksettle__filter *filter);

#endif
