/* Reads the log of one container, once or as it is written. */
#ifndef KSETTLE_RUNTIME_POD_LOG_H
#define KSETTLE_RUNTIME_POD_LOG_H

#include "client/kube/log_lines.h"

#include <ksettle/client.h>

typedef struct ksettle__log_query {
    const char *ns;
    const char *pod;
    const char *container;
    bool previous;    /* of its previous run */
    bool follows;     /* until the container ends */
    bool tail_only;   /* begins with as many lines as the tail keeps */
    uint32_t since_s; /* or this long ago; with neither, at its start */
} ksettle__log_query;

typedef struct ksettle__pod_log ksettle__pod_log;

/* Its owner sets the callbacks, and the limits of `lines`. */
struct ksettle__pod_log {
    ksettle__log_lines lines;

    /*
     * Only for one that follows; first with 0, once the node has answered. It runs inside the
     * transport, so it must not call the user.
     */
    void (*on_data)(ksettle__pod_log *log, size_t size);

    /* `error` is NULL at the end of the log. It may free the log. */
    void (*on_end)(ksettle__pod_log *log, const ksettle_error *error);

    ksettle_request *request; /* NULL before it starts, and once it has ended */
};

int ksettle__pod_log_start(ksettle__pod_log *log, ksettle_client *client,
                           const ksettle__log_query *query);

/* No callback follows. */
void ksettle__pod_log_free(ksettle__pod_log *log);

#endif
