/* Shorter forms of the gate's sentences, for a report that shows the details separately. */
#ifndef KSETTLE_GATE_BRIEF_H
#define KSETTLE_GATE_BRIEF_H

#include <ksettle/gate.h>

/* ksettle_item_verdict(), without the first cause that the gate adds to a degraded one. */
void ksettle__item_brief_verdict(const ksettle_item *item, ksettle_verdict *verdict);

/* Why the gate is closed or has ended, without the verdict's message of the item that it names. */
void ksettle__gate_brief_message(const ksettle_gate *gate, char *out, size_t size);

#endif
