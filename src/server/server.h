/*
 * A read-only HTTP server that answers one request on each connection. libuv listens, so that the
 * address, the limits and the errors are ours; libwebsockets reads requests and writes responses.
 */
#ifndef KSETTLE_SERVER_SERVER_H
#define KSETTLE_SERVER_SERVER_H

#include "server/response.h"

#include <ksettle/common.h>
#include <uv.h>

typedef struct ksettle__server ksettle__server;

/*
 * Listens on `address`; see address.h. The server keeps the loop alive until it is closed. After a
 * failure there is nothing to close, but the loop needs a few turns to let go of its handles.
 */
int ksettle__server_open(uv_loop_t *loop, const char *address, ksettle__server **out,
                         ksettle_error **error);

/* With the port that was chosen, such as "127.0.0.1:41234". */
const char *ksettle__server_address(const ksettle__server *server);

/*
 * Has `route` answer GET and HEAD for exactly `path`, which is copied. KSETTLE_EINVAL if the path
 * has a route already, or does not start with a slash.
 */
int ksettle__server_add_route(ksettle__server *server, const char *path, ksettle__route_fn route,
                              void *arg, ksettle_error **error);

/* How many clients have been dropped for reading too slowly. */
uint64_t ksettle__server_slow_readers(const ksettle__server *server);

/*
 * Releases every response at once, and calls no route again. The server is freed a few turns of the
 * loop later. Accepts NULL. Not to be called from a route or a response.
 */
void ksettle__server_close(ksettle__server *server);

#endif
