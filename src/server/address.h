/* Where to listen, and which names to answer to. */
#ifndef KSETTLE_SERVER_ADDRESS_H
#define KSETTLE_SERVER_ADDRESS_H

#include "base/flags.h"

#include <uv.h>

enum {
    KSETTLE__HOST_PORT_SIZE = INET6_ADDRSTRLEN + sizeof "[]:65535",
    KSETTLE__HOST_HEADER_SIZE = 254 + sizeof ":65535",
};

typedef struct ksettle__address {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    };
    bool everywhere; /* no host was given: this is [::], and stands for IPv4 too */
} ksettle__address;

/* Takes "10.0.0.1:80", "[::1]:80", "localhost:80" (which is 127.0.0.1) and ":80". */
bool ksettle__address_parse(const char *text, ksettle__address *address);

/* As it would be parsed, and with a host. */
void ksettle__address_format(const ksettle__address *address, char out[KSETTLE__HOST_PORT_SIZE]);

/*
 * Whether to answer a request with this Host header. A web page can point a name of its own at any
 * address, and would then read the replies. So only addresses, names without a dot, those under
 * localhost, svc and cluster.local, and those that match `allowed` are answered. That is a list of
 * shell patterns with commas between them.
 */
bool ksettle__host_is_allowed(const char *header, const char *allowed);

/* A flag whose value is an address. Its field is a const char *. */
extern const ksettle__flag_type ksettle__flag_address;

#endif
