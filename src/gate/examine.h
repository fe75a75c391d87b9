/* Gathers the evidence about one item from its taps. */
#ifndef KSETTLE_GATE_EXAMINE_H
#define KSETTLE_GATE_EXAMINE_H

#include "gate/findings.h"
#include "gate/taps.h"

/* `taps` has NULL for those that the item does not need. NULL without memory. */
ksettle__findings *ksettle__examine(const ksettle_item *item, const char *selector,
                                    ksettle__tap *const taps[KSETTLE__TAP_TYPES], bool moving);

#endif
