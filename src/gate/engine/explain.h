/* Whether all that a gate waits for holds just now, and why or why not. */
#ifndef KSETTLE_GATE_ENGINE_EXPLAIN_H
#define KSETTLE_GATE_ENGINE_EXPLAIN_H

#include "gate/engine/engine.h"

/* An item that is only held for its uptime counts as ready here. */
bool ksettle__engine_all_hold(const ksettle__engine *engine);

/* Whether a hold that has begun goes on under this coverage. */
bool ksettle__engine_keeps_hold(const ksettle__engine *engine, ksettle__coverage coverage);

/* False as soon as a change breaks the hold, even before the next decision. */
bool ksettle__engine_is_open(const ksettle__engine *engine);

/* Whether the whole of the release that is waited for has arrived, in every context. */
bool ksettle__engine_has_release(const ksettle__engine *engine);

/* Of the Helm releases that are targets, the one that is furthest from being listed; or NULL. */
const ksettle__inventory *ksettle__engine_worst_release(const ksettle__engine *engine);

/* Says what the selectors or the release still lack, whatever the items' states; else false. */
bool ksettle__engine_lacks(const ksettle__engine *engine, char *out, size_t size);

/* Why the gate is open or closed, or one item is not ready, as a plain line. See gate/brief.h. */
void ksettle__engine_explain(const ksettle__engine *engine, bool brief, char *out, size_t size);
void ksettle__item_explain(const ksettle_item *item, bool brief, char *out, size_t size);

#endif
