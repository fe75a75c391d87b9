/* Times items that are settling, degraded or doubted. An item is on one timer at most. */
#ifndef KSETTLE_GATE_ENGINE_TIMERS_H
#define KSETTLE_GATE_ENGINE_TIMERS_H

#include "gate/engine/engine.h"

/* To be called whenever an item has been judged. */
void ksettle__timers_set(ksettle__engine *engine, ksettle_item *item, uint64_t now_ms);
void ksettle__timers_restart_settling(ksettle__engine *engine, uint64_t now_ms);
void ksettle__timers_stop(ksettle_item *item);

/* The time that the item has been degraded so far no longer counts. */
void ksettle__timers_reset_degraded(ksettle_item *item);

/* The item whose timer runs out first, or NULL. No timer runs on what may be out of date. */
ksettle_item *ksettle__timers_next(const ksettle__engine *engine);

#endif
