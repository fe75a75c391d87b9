/* What the operator asks of a gate, beyond the public calls. */
#ifndef KSETTLE_GATE_SHARING_H
#define KSETTLE_GATE_SHARING_H

#include "base/vector.h"

#include <ksettle/gate.h>

/*
 * Right after ksettle_gate_start(), with no contexts: a wait takes pods, ReplicaSets and events
 * from watches of their whole namespace, which all such gates share. `shared`, which starts empty,
 * keeps those open between one gate and the next. The second call empties it.
 */
void ksettle__gate_share_watches(ksettle_gate *gate, ksettle__vector *shared);
void ksettle__shared_watches_close(ksettle__vector *shared);

#endif
