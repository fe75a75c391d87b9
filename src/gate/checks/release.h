#ifndef KSETTLE_GATE_CHECKS_RELEASE_H
#define KSETTLE_GATE_CHECKS_RELEASE_H

#include "gate/checks/check.h"

/*
 * Compares a new version of an object with the release and with its pin. It is dear, so it is done
 * once for each version, and sets `release`, `release_why`, `matched` and `pin` for the check.
 *
 * False without memory.
 */
bool ksettle__release_update(ksettle__subject *subject);

/* For an object that is gone, or has been made anew. One that was superseded stays so. */
void ksettle__release_forget(ksettle__subject *subject);

/* What has metadata and spec.containers: a template, a CronJob's, or a pod itself; or NULL. */
const json_t *ksettle__pod_template(const json_t *object);

bool ksettle__revision_concerns(const char *revision, ksettle__workload workload);

#endif
