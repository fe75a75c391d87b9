/* Chooses the logs that a gate shows: those that it streams, and those of its last causes. */
#ifndef KSETTLE_GATE_LOGS_H
#define KSETTLE_GATE_LOGS_H

#include "gate/cluster/cluster.h"
#include "gate/engine/engine.h"
#include "gate/pods/evidence.h"

/* Follows the containers of an item's new pods, if their logs are wanted or could be lost. */
void ksettle__follow_logs(ksettle__cluster *cluster, const ksettle_item *item,
                          const ksettle__evidence *evidence);

/* Gives the causes of the worst items their logs. Those that must be asked for come later. */
void ksettle__read_last_logs(ksettle__cluster *cluster, const ksettle__context *context);

#endif
