/* For handles that are built on a client and close with it. */
#ifndef KSETTLE_RUNTIME_CHILD_H
#define KSETTLE_RUNTIME_CHILD_H

#include "base/log.h"
#include "base/random.h"
#include "base/ring.h"

#include <ksettle/client.h>
#include <ksettle/informer.h>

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

/*
 * The server's clock shows at least this, by the Date of its latest reply. That has whole seconds,
 * so the clock is up to a second further. False if no reply has had a Date.
 */
bool ksettle__client_server_time(const ksettle_client *client, int64_t *unix_ms);

/*
 * Right after ksettle_request_start(): the body of an accepted reply goes to `on_body` as it comes,
 * and is not kept. It may be silent for any time, and is not retried. `on_body` runs inside the
 * transport: it may cancel the request, but must not call the user.
 */
void ksettle__request_stream(ksettle_request *request,
                             void (*on_body)(const char *data, size_t size, void *arg), void *arg);

/*
 * Right after ksettle_request_start(): `guard` is asked just before each attempt leaves, and
 * false ends the request with KSETTLE_ECANCELED. It must not call the user.
 */
void ksettle__request_guard(ksettle_request *request, bool (*guard)(void *arg), void *arg);

/*
 * Right after ksettle_informer_start(): an object that `keeps` refuses is taken not to exist, until
 * it changes or is listed again. `arg` must be this informer's alone. It must not call the user.
 */
void ksettle__informer_filter(ksettle_informer *informer,
                              bool (*keeps)(const ksettle_object *object, void *arg), void *arg);

#endif
