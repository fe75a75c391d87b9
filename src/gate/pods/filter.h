/*
 * Keeps out of a watch's cache what cannot bear on the gate's items, so that a busy namespace costs
 * no memory. Controllers name what they make after its owner, so a name is enough to tell.
 */
#ifndef KSETTLE_GATE_PODS_FILTER_H
#define KSETTLE_GATE_PODS_FILTER_H

#include "gate/pods/examine.h"

typedef struct ksettle__filter {
    ksettle__evidence_type type;
    bool narrow; /* the server sends one workload's pods only */
    bool drains;
    bool (*is_item)(const char *ns, const char *name, void *arg);
    bool (*is_cached)(ksettle__evidence_type type, const char *ns, const char *name, void *arg);
    void *arg;
    uint8_t dropped[1024]; /* Bloom filter of owner names that were filtered out */
} ksettle__filter;

bool ksettle__filter_keeps(ksettle__filter *filter, const ksettle_object *object);

/* Whether something of an item of this name may have been filtered out. If so, that is forgotten.
 */
bool ksettle__filter_missed(ksettle__filter *filter, const char *name);

#endif
