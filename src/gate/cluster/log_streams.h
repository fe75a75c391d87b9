/* Follows the logs of containers as they are written, within limits on streams and on bytes. */
#ifndef KSETTLE_GATE_CLUSTER_LOG_STREAMS_H
#define KSETTLE_GATE_CLUSTER_LOG_STREAMS_H

#include "base/buffer.h"
#include "gate/cluster/errors.h"

/* One run of one container. */
typedef struct ksettle__log_source {
    const char *ns;
    const char *pod;
    const char *container;
    const char *run;  /* tells it from any other */
    const char *item; /* the name of the target that it belongs to */
    void *kind;       /* and that one's kind; not the cluster's to use */
    uint32_t since_s; /* how far back to begin; 0 for its start */
    bool ends;        /* it will soon have been read to its end */
    bool quiet;       /* only its last lines are wanted, and not each as it comes */
} ksettle__log_source;

typedef struct ksettle__log_stream {
    ksettle__log_source source;
    const char **strings;
    ksettle__cluster *cluster;
    ksettle_request *request; /* NULL before it starts, and once it has ended */
    ksettle__buffer unread;
    ksettle__buffer tail; /* its last lines, each plain and with a newline */
    size_t tail_lines;
    size_t bytes;
    uint64_t started_ms; /* 0 while it waits for its turn */
    bool skipping;       /* the rest of a line that was too long */
} ksettle__log_stream;

/* Copies `source`. Does nothing if that run is known already. */
void ksettle__log_streams_add(ksettle__cluster *cluster, const ksettle__log_source *source);

/* Hands a bounded share of what has come to the handler's on_log, and starts those that wait. */
void ksettle__log_streams_read(ksettle__cluster *cluster);

/* Until when a gate that is about to end should wait for lines that are on their way. */
uint64_t ksettle__log_streams_busy_until(const ksettle__cluster *cluster);

void ksettle__log_streams_cancel(ksettle__cluster *cluster);
void ksettle__log_streams_free(ksettle__cluster *cluster);

#endif
