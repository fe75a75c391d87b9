/* Makes one item's report from the evidence. */
#ifndef KSETTLE_GATE_PODS_EXAMINE_H
#define KSETTLE_GATE_PODS_EXAMINE_H

#include "gate/pods/evidence.h"

/*
 * What is found in a pod is kept in its index until it or its events change. One call looks at a
 * bounded number of changed pods: if there are more, it sets `unfinished` and returns NULL, and the
 * next call goes on. It also returns NULL without memory.
 */
ksettle__pod_report *ksettle__examine(const ksettle__evidence *evidence, bool *unfinished);

/* The pods of the newest revision, by name, and then NULL. False without memory. */
bool ksettle__list_new_pods(const ksettle__evidence *evidence, ksettle__vector *found);

#endif
