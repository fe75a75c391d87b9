/* The gate's verdict on one item, ksettle_item_verdict(), is a pure function of that item. */
#ifndef KSETTLE_GATE_ENGINE_VERDICT_H
#define KSETTLE_GATE_ENGINE_VERDICT_H

#include "gate/engine/goals.h"

ksettle__judgement ksettle__item_judge(const ksettle_item *item, ksettle_verdict *verdict);

#endif
