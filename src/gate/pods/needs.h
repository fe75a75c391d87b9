/* Which watches an item's report needs, and what each asks the server for. */
#ifndef KSETTLE_GATE_PODS_NEEDS_H
#define KSETTLE_GATE_PODS_NEEDS_H

#include "gate/pods/filter.h"

/* One watch that an item needs. */
typedef struct ksettle__need {
    const char *resource; /* such as "replicasets.v1.apps" */
    const char *group;
    const char *plural;
    const char *ns;             /* may be KSETTLE_ALL_NAMESPACES */
    const char *label_selector; /* "" for the whole namespace, which will always do */
    const char *field_selector; /* or NULL */
    ksettle_detail detail;
    ksettle__filter_opts filter; /* which has its type */

    /* Draining or serving rests on it, so the gate is not fresh unless this is. */
    bool decides;

    /* What goes unreported if it is denied: "" to say nothing, and NULL if that ends the gate. */
    const char *loss;
} ksettle__need;

/*
 * Lists what the item needs by now, and returns how many. It may need more once those have
 * answered. Strings are borrowed from the evidence.
 */
size_t ksettle__list_needs(const ksettle__evidence *evidence,
                           ksettle__need needs[KSETTLE__EVIDENCE_TYPES]);

/* Whether the watch for one need will do for another, once ksettle__filter_widen() has been called.
 */
bool ksettle__need_covers(const ksettle__need *have, const ksettle__need *want);

/* Whether the watches have answered, so that a report would say what there is to say. */
bool ksettle__needs_met(const ksettle__evidence *evidence);

/* NULL, or a notice that pods are not followed for lack of a permission. */
const char *ksettle__needs_notice(const ksettle__evidence *evidence);

#endif
