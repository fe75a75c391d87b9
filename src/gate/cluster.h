/* All of a gate's I/O: meets an engine's needs with a client, and turns callbacks into inputs. */
#ifndef KSETTLE_GATE_CLUSTER_H
#define KSETTLE_GATE_CLUSTER_H

#include "base/vector.h"
#include "client/runtime/child.h"
#include "gate/io.h"

typedef struct ksettle__cluster_owner {
    void (*on_input)(const ksettle__input *input, void *arg);
    void (*on_client_closed)(void *arg); /* must close the cluster */
} ksettle__cluster_owner;

typedef struct ksettle__client_cluster {
    ksettle__cluster base;
    ksettle_client *client; /* NULL once this is closed */
    ksettle__child child;
    ksettle__vector *shared; /* see ksettle__gate_share_watches() */
    const ksettle__cluster_owner *owner;
    void *arg;
} ksettle__client_cluster;

/* `name` need only last until the engine has started. It must be closed even if this fails. */
int ksettle__cluster_open(ksettle__client_cluster *cluster, ksettle_client *client,
                          const char *name, const ksettle__cluster_owner *owner, void *arg,
                          ksettle_error **error);

/* Its engine has been stopped, but may still ask about resources. */
void ksettle__cluster_close(ksettle__client_cluster *cluster);

#endif
