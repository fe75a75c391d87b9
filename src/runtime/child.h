/* For handles that are built on a client and close with it. */
#ifndef KSETTLE_RUNTIME_CHILD_H
#define KSETTLE_RUNTIME_CHILD_H

#include "base/log.h"
#include "base/random.h"
#include "base/ring.h"

#include <ksettle/client.h>

typedef struct ksettle__child {
    ksettle__ring link;
    void (*close)(struct ksettle__child *child);
} ksettle__child;

/*
 * `close` is called inside ksettle_client_close(), for the newest child first and once it has been
 * detached; so it must not call the user. Closing an informer again there is harmless.
 * Fails with KSETTLE_ECANCELED if the client is closing.
 */
int ksettle__child_attach(ksettle_client *client, ksettle__child *child,
                          void (*close)(ksettle__child *child), ksettle_error **error);

/* For a child that closes by itself. Harmless if it is detached already. */
void ksettle__child_detach(ksettle__child *child);

const ksettle__logger *ksettle__client_logger(const ksettle_client *client);
ksettle__random *ksettle__client_random(ksettle_client *client);

#endif
