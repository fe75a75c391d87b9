/* Resolves resource names, asking the server about those that the catalog lacks. */
#ifndef KSETTLE_RUNTIME_DISCOVERY_H
#define KSETTLE_RUNTIME_DISCOVERY_H

#include "client/kube/catalog.h"
#include "client/runtime/dispatcher.h"

typedef struct ksettle__lookup ksettle__lookup;

/* From a task. One of the two is NULL, and it takes `error`. */
typedef void (*ksettle__lookup_cb)(ksettle__lookup *lookup, const ksettle_resource *resource,
                                   ksettle_error *error);

struct ksettle__lookup {
    ksettle__ring link;
    const char *spelling;
    ksettle__lookup_cb on_done;
};

typedef struct ksettle__discovery {
    ksettle__catalog catalog;
    ksettle__task task; /* begins a round */
    ksettle__task answering;
    ksettle__ring asking; /* lookups that this round answers */
    ksettle__ring queued; /* those that came after it began, and need a newer answer */
    json_t *documents;    /* of this round; NULL between rounds */
    size_t open_requests;
    ksettle_error *error;
} ksettle__discovery;

void ksettle__discovery_init(ksettle__discovery *discovery);
void ksettle__discovery_free(ksettle__discovery *discovery);

void ksettle__lookup_init(ksettle__lookup *lookup, ksettle__lookup_cb on_done);

/* Asks the server, whatever the catalog has. `spelling` is borrowed until it ends. */
void ksettle__lookup_start(ksettle_client *client, ksettle__lookup *lookup, const char *spelling);

/* No callback follows. Harmless if it is not under way. */
void ksettle__lookup_cancel(ksettle__lookup *lookup);

#endif
