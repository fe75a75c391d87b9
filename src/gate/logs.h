/* Chooses the logs that a gate shows when it ends badly. */
#ifndef KSETTLE_GATE_LOGS_H
#define KSETTLE_GATE_LOGS_H

#include "gate/cluster/cluster.h"
#include "gate/engine/engine.h"

/* Gives the causes of the worst items their logs. Those that must be asked for come later. */
void ksettle__read_last_logs(ksettle__cluster *cluster, const ksettle__context *context);

#endif
