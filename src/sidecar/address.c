#include "sidecar/address.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

static bool parse_port(const char *text, int *port)
{
    const size_t digits = strspn(text, "0123456789");
    if (digits == 0 || digits >= sizeof "65535" || text[digits])
        return false;
    *port = (int)strtol(text, NULL, 10);
    return *port <= UINT16_MAX;
}

bool sidecar_address_parse(const char *text, sidecar_address *address)
{
    const char *colon = strrchr(text, ':');
    char host[SIDECAR_ADDRESS_SIZE] = "";
    int port;
    if (!colon || (size_t)(colon - text) >= sizeof host || !parse_port(colon + 1, &port))
        return false;
    const size_t length = (size_t)(colon - text);
    memcpy(host, text, length);
    *address = (sidecar_address){.everywhere = length == 0};
    if (address->everywhere)
        return uv_ip6_addr("::", port, &address->v6) == 0;
    if (host[0] == '[' && host[length - 1] == ']') {
        host[length - 1] = '\0';
        return uv_ip6_addr(host + 1, port, &address->v6) == 0;
    }
    const char *number = strcmp(host, "localhost") == 0 ? "127.0.0.1" : host;
    return uv_ip4_addr(number, port, &address->v4) == 0;
}

void sidecar_address_format(const sidecar_address *address, char out[SIDECAR_ADDRESS_SIZE])
{
    char host[INET6_ADDRSTRLEN] = "";
    uv_ip_name(&address->any, host, sizeof host);
    if (address->any.sa_family == AF_INET6)
        ksettle__text_format(out, SIDECAR_ADDRESS_SIZE, "[%s]:%u", host,
                             ntohs(address->v6.sin6_port));
    else
        ksettle__text_format(out, SIDECAR_ADDRESS_SIZE, "%s:%u", host, ntohs(address->v4.sin_port));
}
