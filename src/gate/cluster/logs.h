/* The logs that a gate reads in one cluster, within limits on streams and on bytes. */
#ifndef KSETTLE_GATE_CLUSTER_LOGS_H
#define KSETTLE_GATE_CLUSTER_LOGS_H

#include "gate/cluster/errors.h"
#include "gate/pods/logs.h"

/* Copies `source`. Does nothing if that run is known already. */
void ksettle__logs_follow(ksettle__cluster *cluster, const ksettle__log_source *source);

/*
 * The latest followed run that has brought any lines, or NULL. It is of the item in `like`, and of
 * its pod and container if it has those. `tail` receives the run's last lines.
 */
const ksettle__log_source *ksettle__logs_find(const ksettle__cluster *cluster,
                                              const ksettle__log_source *like, const char **tail);

/*
 * Gives a cause the last lines of its first pod's log, if those can be had. The cause must last
 * until the logs are no longer busy, or are stopped.
 */
void ksettle__logs_read_last(ksettle__cluster *cluster, const char *ns, ksettle__cause *cause);

/* Hands a bounded share of what has come to the handler's on_log, and starts those that wait. */
void ksettle__logs_work(ksettle__cluster *cluster, uint64_t now_ms);

/* Until when a gate that is about to end should wait for lines that are on their way. */
uint64_t ksettle__logs_busy_until(const ksettle__cluster *cluster);

void ksettle__logs_stop(ksettle__cluster *cluster);
void ksettle__logs_free(ksettle__cluster *cluster);

#endif
