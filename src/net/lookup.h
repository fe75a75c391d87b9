/* The addresses of a host, found off the loop. */
#ifndef KSETTLE_NET_LOOKUP_H
#define KSETTLE_NET_LOOKUP_H

#include <stdbool.h>
#include <uv.h>

/* Room for an IPv6 address and its zone. */
#define KSETTLE__ADDRESS_SIZE 64

typedef struct ksettle__lookup ksettle__lookup;

/* `status` is 0 or a libuv error. */
typedef void (*ksettle__lookup_cb)(int status, void *arg);

/* Gives 0 or a libuv error. */
int ksettle__lookup_start(uv_loop_t *loop, const char *host, ksettle__lookup_cb on_done, void *arg,
                          ksettle__lookup **lookup);

bool ksettle__lookup_has_next(const ksettle__lookup *lookup);

/* Writes the next address as text. There must be one. */
void ksettle__lookup_next(ksettle__lookup *lookup, char address[KSETTLE__ADDRESS_SIZE]);

/*
 * Never waits, and no callback follows. A query that is under way cannot be stopped, and keeps the
 * loop alive until the resolver returns. Accepts NULL.
 */
void ksettle__lookup_free(ksettle__lookup *lookup);

#endif
