/* Whether to believe a Deployment's ProgressDeadlineExceeded, which may be an earlier rollout's. */
#ifndef KSETTLE_GATE_ENGINE_DEADLINE_H
#define KSETTLE_GATE_ENGINE_DEADLINE_H

#include "gate/engine/item.h"

/* A Deployment's Progressing condition, if that is ProgressDeadlineExceeded; else NULL. */
const ksettle_condition *ksettle__passed_deadline(const ksettle_item *item);

/* Whether a verdict is the failure that such a condition stands for. */
bool ksettle__failed_by_deadline(const ksettle_item *item, const ksettle_verdict *verdict);

/* Whether there is such a condition, and it is neither believed nor ignored. */
bool ksettle__item_in_doubt(const ksettle_item *item);

/* Turns that failure into progress, unless it is believed. */
void ksettle__apply_progress_deadline(const ksettle_item *item, ksettle_verdict *verdict);

#endif
