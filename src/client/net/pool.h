/*
 * A libcurl multi handle on the loop, with the connections that it keeps. libcurl cannot be told to
 * forget its connections, so a pool is retired instead: it finishes its transfers and takes no
 * more.
 */
#ifndef KSETTLE_NET_POOL_H
#define KSETTLE_NET_POOL_H

#include "base/ring.h"

#include <curl/curl.h>
#include <uv.h>

typedef struct ksettle__pool ksettle__pool;

/* Called from the loop when a transfer in the pool has finished. */
typedef void (*ksettle__pool_done_cb)(CURL *easy, CURLcode result);

/*
 * The pool in `pools` that takes new transfers, made if need be; NULL without memory. HTTP/1.1 has
 * a pool of its own, since one such reply makes libcurl stop multiplexing to that host.
 */
ksettle__pool *ksettle__pools_current(ksettle__ring *pools, uv_loop_t *loop, bool multiplexed,
                                      ksettle__pool_done_cb on_done);

void ksettle__pools_retire(ksettle__ring *pools);

/* Closes the retired pools that are empty. This and the rest are not for libcurl's callbacks. */
void ksettle__pools_sweep(ksettle__ring *pools);

/* False without memory. */
bool ksettle__pool_add(ksettle__pool *pool, CURL *easy);
void ksettle__pool_remove(ksettle__pool *pool, CURL *easy);

#endif
