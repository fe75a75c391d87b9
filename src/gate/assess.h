/* The gate's verdict on one item, ksettle_item_verdict(), is a pure function of that item. */
#ifndef KSETTLE_GATE_ASSESS_H
#define KSETTLE_GATE_ASSESS_H

#include "gate/item.h"

/* The reason of a verdict that could not be worked out, here and in rules.h. */
#define KSETTLE__REASON_NOMEM "OutOfMemory"

/* Whether the object is older than the one that the item's manifest shows. */
bool ksettle__item_behind_manifest(const ksettle_item *item);

/* A Deployment's Progressing condition, if that is ProgressDeadlineExceeded; else NULL. */
const ksettle_condition *ksettle__passed_deadline(const ksettle_item *item);

/* Whether there is such a condition, and it is neither believed nor ignored. */
bool ksettle__item_in_doubt(const ksettle_item *item);

#endif
