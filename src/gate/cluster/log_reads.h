/* Reads the last lines that a container wrote. */
#ifndef KSETTLE_GATE_CLUSTER_LOG_READS_H
#define KSETTLE_GATE_CLUSTER_LOG_READS_H

#include "gate/cluster/errors.h"
#include "gate/pods/report.h"

/*
 * Gives a cause the log of its first pod, if that can be had. The cause must last until the
 * cluster's `log_reads` is empty, as it is after the second call.
 */
void ksettle__log_read(ksettle__cluster *cluster, const char *ns, ksettle__cause *cause);
void ksettle__log_reads_cancel(ksettle__cluster *cluster);

#endif
