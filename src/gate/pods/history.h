/* Whether a pod or a Job that has failed still matters, by what its controller has done since. */
#ifndef KSETTLE_GATE_PODS_HISTORY_H
#define KSETTLE_GATE_PODS_HISTORY_H

#include "gate/pods/evidence.h"

/* The evidence that tells for such an object; KSETTLE__EVIDENCE_TYPES if none does. */
ksettle__evidence_type ksettle__history_type(const ksettle_object *object);

ksettle__history ksettle__history_of(const ksettle__evidence *evidence);

#endif
