/* Where to listen. */
#ifndef KSETTLE_SIDECAR_ADDRESS_H
#define KSETTLE_SIDECAR_ADDRESS_H

#include <stdbool.h>
#include <uv.h>

enum {
    SIDECAR_ADDRESS_SIZE = INET6_ADDRSTRLEN + sizeof "[]:65535"
};

typedef struct sidecar_address {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    };
    bool everywhere; /* no host was given: this is [::], and stands for IPv4 too */
} sidecar_address;

/* Takes "10.0.0.1:80", "[::1]:80", "localhost:80" (which is 127.0.0.1) and ":80". */
bool sidecar_address_parse(const char *text, sidecar_address *address);

/* As it would be parsed, and with a host. */
void sidecar_address_format(const sidecar_address *address, char out[SIDECAR_ADDRESS_SIZE]);

#endif
