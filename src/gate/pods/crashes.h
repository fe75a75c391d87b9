/* Says how a container's last run ended, and what ended it. */
#ifndef KSETTLE_GATE_PODS_CRASHES_H
#define KSETTLE_GATE_PODS_CRASHES_H

#include "gate/pods/containers.h"
#include "gate/pods/report.h"

/* Whether exit code 0 is the end of its work. Otherwise it is restarted, as after a crash. */
bool ksettle__is_meant_to_end(const ksettle__container *container);

/* Fills in `symptom`. False if the container has never ended, or has finished its work. */
bool ksettle__describe_crash(const ksettle__container *container,
                             const ksettle_object *const *events, ksettle__symptom *symptom);

#endif
