/* Which watches beneath an item its report is made from. */
#ifndef KSETTLE_GATE_NEEDS_H
#define KSETTLE_GATE_NEEDS_H

#include "gate/cluster/pod_watches.h"
#include "gate/engine/engine.h"

/* The watches that one item holds. Zero is none. */
typedef struct ksettle__item_watches {
    ksettle__pod_watch *of[KSETTLE__EVIDENCE_TYPES];
    char *selector; /* the item's; NULL until it is needed */
} ksettle__item_watches;

typedef enum ksettle__attachment {
    KSETTLE__ATTACHED,
    KSETTLE__NO_ROOM,
    KSETTLE__ATTACH_FAILED, /* which ends the gate */
} ksettle__attachment;

/* Acquires what the item needs by now. With `narrow`, its pods may be watched by its selector. */
ksettle__attachment ksettle__needs_attach(ksettle__item_watches *watches, ksettle__cluster *cluster,
                                          const ksettle_item *item, bool narrow);

/* Returns whether that left some watch with no user. */
bool ksettle__needs_detach(ksettle__item_watches *watches);

/* Whether the watches have answered, so that a report would say what there is to say. */
bool ksettle__needs_met(const ksettle__item_watches *watches, const ksettle_item *item);

/* All but what only the caller knows: `moving` and `own_uptime`. */
ksettle__evidence ksettle__needs_evidence(const ksettle__item_watches *watches,
                                          ksettle__cluster *cluster, const ksettle_item *item);

/* Adds to a report what its watches could not tell. */
void ksettle__needs_qualify(const ksettle__item_watches *watches, const ksettle_item *item,
                            ksettle__pod_report *report);

#endif
