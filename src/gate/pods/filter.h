/*
 * Keeps out of a watch's cache what cannot bear on the gate's items, so that a busy namespace costs
 * no memory. It remembers whose objects it dropped, in case that owner becomes an item later.
 */
#ifndef KSETTLE_GATE_PODS_FILTER_H
#define KSETTLE_GATE_PODS_FILTER_H

#include "gate/pods/owners.h"

typedef struct ksettle__filter_opts {
    ksettle__evidence_type type;
    bool narrow;     /* the server sends only what a selector matches */
    bool all_owners; /* names do not lead to the item, so what is in doubt is kept */
    bool keeps_healthy;
    bool keeps_succeeded;
} ksettle__filter_opts;

/* Its owner sets the first two members. */
typedef struct ksettle__pod_filter {
    ksettle__filter_opts opts;
    ksettle__lookup lookup;
    ksettle__table unknown_owners; /* the hashes of the names of owners that were no items */
    bool overflowed;               /* there were too many to remember */
} ksettle__pod_filter;

/*
 * A pod can come by its watch before its owner does by another. So what has an owner that was never
 * seen is kept for a moment after `now_ms`, unless that is 0, as it should be during a list.
 */
bool ksettle__filter_keeps(ksettle__pod_filter *filter, const ksettle_object *object,
                           uint64_t now_ms);

/* Whether something of an item of this name may have been dropped. */
bool ksettle__filter_missed(const ksettle__pod_filter *filter, const char *ns, const char *name);

/* Keeps what `opts` would too. Returns whether some of that may have been dropped already. */
bool ksettle__filter_widen(ksettle__pod_filter *filter, const ksettle__filter_opts *opts);

/* Forgets what was dropped, as before a new list. Nothing is then left to free. */
void ksettle__filter_reset(ksettle__pod_filter *filter);

#endif
