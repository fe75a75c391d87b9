/* What the gate and the operator need of a client, beyond the public API. */
#ifndef KSETTLE_RUNTIME_CHILD_H
#define KSETTLE_RUNTIME_CHILD_H

#include "base/log.h"
#include "base/random.h"
#include "base/ring.h"
#include "client/kube/catalog.h"

#include <ksettle/client.h>
#include <ksettle/informer.h>

/* A handle that is built on a client, and closes with it. */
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

/* The server's URL, without any password. */
const char *ksettle__client_server(const ksettle_client *client);

/* The resource if it is built in or was found before, else NULL. Never asks the server. */
const ksettle__resource *ksettle__resource_find(ksettle_client *client, const char *name);

/* Each that discovery has found, but for the built-in ones; NULL past the last. */
const ksettle__resource *ksettle__discovered_at(const ksettle_client *client, size_t index);

/* One of `resource` and `error` is NULL. */
typedef void (*ksettle__resource_cb)(const ksettle__resource *resource, const ksettle_error *error,
                                     void *arg);

/*
 * Finds a resource, asking the server if need be, and calls back once, unless cancelled. Lookups
 * made together share their requests. KSETTLE_ENOKIND suggests a near name, if there is one, in its
 * message; it is not remembered, so asking again finds a resource that was added meanwhile.
 * `out` may be NULL; it is for ksettle_request_cancel(), and valid until the callback returns.
 */
int ksettle__resource_resolve(ksettle_client *client, const char *name,
                              ksettle__resource_cb on_resolved, void *arg, ksettle_request **out,
                              ksettle_error **error);

/*
 * Right after ksettle_request_start(): the body of an accepted reply goes to `on_body` as it comes,
 * and is not kept. It may be silent for any time, and is not retried. `on_body` runs inside the
 * transport: it may cancel the request, but must not call the user.
 */
void ksettle__request_stream(ksettle_request *request,
                             void (*on_body)(const char *data, size_t size, void *arg), void *arg);

/* Right after ksettle_request_start(): replaces its Accept header with one that is never freed. */
void ksettle__request_accept(ksettle_request *request, const char *header);

/* Right after ksettle_request_start(): it does no harm if the server carries it out twice. */
void ksettle__request_allow_repeat(ksettle_request *request);

/*
 * Right after ksettle_request_start(): `guard` is asked just before each attempt leaves, and
 * false ends the request with KSETTLE_ECANCELED. It must not call the user.
 */
void ksettle__request_guard(ksettle_request *request, bool (*guard)(void *arg), void *arg);

/*
 * Right after ksettle_informer_start(): an object that `keeps` refuses is taken not to exist, until
 * it changes or is listed again. Informers with the same filter may share a watch. It must not
 * call the user.
 */
void ksettle__informer_filter(ksettle_informer *informer,
                              bool (*keeps)(const ksettle_object *object, void *arg), void *arg,
                              bool reads_metadata);

/*
 * Right after ksettle_informer_start(): only what an object of the resource `owner` controls is
 * kept whole; see ksettle__decoder_keep(). The name must last until the informer is closed.
 */
void ksettle__informer_keep_owned(ksettle_informer *informer, const char *owner);

/* Right after ksettle_informer_start(): the cache is stale once it may be 45 s behind etcd. */
void ksettle__informer_bound_lag(ksettle_informer *informer);

/* These accept NULL, as an empty and stale informer. */

/* NULL until the name is resolved. */
const ksettle__resource *ksettle__informer_resource(const ksettle_informer *informer);

/* When the server was last heard from, as uv_now() counts; 0 if never. Past the bound on lag, it is
 * when the cache was last proven. */
uint64_t ksettle__informer_last_contact_ms(const ksettle_informer *informer);

/*
 * Why the cache is not fresh. NULL if it is, or if nothing has failed, as during a long list.
 * Borrowed until control returns to the loop.
 */
const ksettle_error *ksettle__informer_last_error(const ksettle_informer *informer);

/* Whether on_confirmed is still to come. */
bool ksettle__informer_confirming(const ksettle_informer *informer);

#endif
