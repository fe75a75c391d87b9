/* The gate's verdict on one item, ksettle_item_verdict(), is a pure function of that item. */
#ifndef KSETTLE_GATE_ENGINE_VERDICT_H
#define KSETTLE_GATE_ENGINE_VERDICT_H

#include "gate/engine/item.h"

/* As that, but false if memory ran out. */
bool ksettle__item_judge(const ksettle_item *item, ksettle_verdict *verdict);

/* Whether the object is older than the one that the item's manifest shows. */
bool ksettle__item_behind_manifest(const ksettle_item *item);

/* A Deployment's Progressing condition, if that is ProgressDeadlineExceeded; else NULL. */
const ksettle_condition *ksettle__passed_deadline(const ksettle_item *item);

/* Whether a verdict is the failure that such a condition stands for. */
bool ksettle__failed_by_deadline(const ksettle_item *item, const ksettle_verdict *verdict);

/* Whether there is such a condition, and it is neither believed nor ignored. */
bool ksettle__item_in_doubt(const ksettle_item *item);

#endif
