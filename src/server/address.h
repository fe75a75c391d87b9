/* Where to listen. */
#ifndef KSETTLE_SERVER_ADDRESS_H
#define KSETTLE_SERVER_ADDRESS_H

#include "base/flags.h"

#include <uv.h>

enum {
    KSETTLE__HOST_PORT_SIZE = INET6_ADDRSTRLEN + sizeof "[]:65535"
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

/* A flag whose value is an address. Its field is a const char *. */
extern const ksettle__flag_type ksettle__flag_address;

#endif
