#include "server/address.h"

#include "base/text.h"

#include <ctype.h>
#include <fnmatch.h>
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

bool ksettle__address_parse(const char *text, ksettle__address *address)
{
    const char *colon = strrchr(text, ':');
    char host[KSETTLE__HOST_PORT_SIZE] = "";
    int port;
    if (!colon || (size_t)(colon - text) >= sizeof host || !parse_port(colon + 1, &port))
        return false;
    const size_t length = (size_t)(colon - text);
    memcpy(host, text, length);
    *address = (ksettle__address){.everywhere = length == 0};
    if (address->everywhere)
        return uv_ip6_addr("::", port, &address->v6) == 0;
    if (host[0] == '[' && host[length - 1] == ']') {
        host[length - 1] = '\0';
        return uv_ip6_addr(host + 1, port, &address->v6) == 0;
    }
    const char *number = strcmp(host, "localhost") == 0 ? "127.0.0.1" : host;
    return uv_ip4_addr(number, port, &address->v4) == 0;
}

void ksettle__address_format(const ksettle__address *address, char out[KSETTLE__HOST_PORT_SIZE])
{
    char host[INET6_ADDRSTRLEN] = "";
    uv_ip_name(&address->any, host, sizeof host);
    if (address->any.sa_family == AF_INET6)
        ksettle__text_format(out, KSETTLE__HOST_PORT_SIZE, "[%s]:%u", host,
                             ntohs(address->v6.sin6_port));
    else
        ksettle__text_format(out, KSETTLE__HOST_PORT_SIZE, "%s:%u", host,
                             ntohs(address->v4.sin_port));
}

static void copy_in_lower_case(char out[KSETTLE__HOST_HEADER_SIZE], const char *text, size_t length)
{
    ksettle__text_format(out, KSETTLE__HOST_HEADER_SIZE, "%.*s", (int)length, text);
    for (; *out; out++)
        *out = (char)tolower((unsigned char)*out);
}

static bool matches_any(const char *name, const char *patterns)
{
    while (*patterns) {
        char pattern[KSETTLE__HOST_HEADER_SIZE];
        const size_t length = strcspn(patterns, ",");
        copy_in_lower_case(pattern, patterns, length);
        if (fnmatch(pattern, name, 0) == 0)
            return true;
        patterns += length + strspn(patterns + length, ",");
    }
    return false;
}

bool ksettle__host_is_allowed(const char *header, const char *allowed)
{
    char name[KSETTLE__HOST_HEADER_SIZE];
    struct in6_addr address;
    if (*header == '[') {
        copy_in_lower_case(name, header + 1, strcspn(header + 1, "]"));
        return uv_inet_pton(AF_INET6, name, &address) == 0;
    }
    size_t length = strcspn(header, ":");
    const bool has_dot = memchr(header, '.', length);
    if (has_dot && header[length - 1] == '.')
        length--;
    copy_in_lower_case(name, header, length);
    return !has_dot || uv_inet_pton(AF_INET, name, &address) == 0 ||
           matches_any(name, "localhost,*.localhost,*.svc,*.cluster.local") ||
           matches_any(name, allowed);
}

static int read_flag(const ksettle__flag_type *type, const char *text, void *field)
{
    ksettle__address address;
    if (!ksettle__address_parse(text, &address))
        return KSETTLE_EINVAL;
    return ksettle__flag_read_text(type, text, field);
}

const ksettle__flag_type ksettle__flag_address = {
    .read = read_flag,
    .expected = "an address and a port, such as 127.0.0.1:9440, [::1]:9440 or :9440"};
