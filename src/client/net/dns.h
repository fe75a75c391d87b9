/* The addresses of a host, found off the loop. */
#ifndef KSETTLE_NET_DNS_H
#define KSETTLE_NET_DNS_H

#include <stdbool.h>
#include <uv.h>

/* Room for an IPv6 address and its zone. */
#define KSETTLE__ADDRESS_SIZE 64

typedef struct ksettle__dns ksettle__dns;

/* `status` is 0 or a libuv error. */
typedef void (*ksettle__dns_cb)(int status, void *arg);

/* Gives 0 or a libuv error. */
int ksettle__dns_start(uv_loop_t *loop, const char *host, ksettle__dns_cb on_done, void *arg,
                       ksettle__dns **out);

bool ksettle__dns_has_next(const ksettle__dns *lookup);

/* Writes the next address as text. There must be one. */
void ksettle__dns_next(ksettle__dns *lookup, char address[KSETTLE__ADDRESS_SIZE]);

/*
 * Never waits, and no callback follows. A query that is under way cannot be stopped, and keeps the
 * loop alive until the resolver returns. Accepts NULL.
 */
void ksettle__dns_free(ksettle__dns *lookup);

#endif
