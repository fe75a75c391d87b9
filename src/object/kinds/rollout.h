/* What the rules of the kinds that run replicas share. */
#ifndef KSETTLE_KINDS_ROLLOUT_H
#define KSETTLE_KINDS_ROLLOUT_H

#include "object/kinds/conditions.h"

/* Ready if `to_update` are updated, the number is right and all are available; else progressing. */
void ksettle__judge_replicas(const ksettle_counts *counts, int32_t to_update,
                             ksettle_verdict *verdict);

/* Gives a verdict another state, and adds "; " and more words to its message. */
void ksettle__verdict_amend(ksettle_verdict *verdict, ksettle_state state, const char *reason,
                            const char *words);

/* Amends to degraded if ReplicaFailure is True. */
void ksettle__amend_replica_failure(const ksettle_object *object, ksettle_verdict *verdict);

/* Amends to paused, for the OnDelete strategy. */
void ksettle__amend_awaiting_deletion(const ksettle_counts *counts, ksettle_verdict *verdict);

#endif
