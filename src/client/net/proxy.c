#include "client/net/proxy.h"

#include "base/error.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    IPV4_BITS = 32,
    IPV6_BITS = 128,
    LONGEST_ENTRY = 300, /* a DNS name, "*." and a port */
};

static const char blanks[] = " \t\r\n";

/* The value of a short run of digits, or -1. */
static long number(const char *text)
{
    const size_t length = strspn(text, "0123456789");
    return length > 0 && length <= 5 && !text[length] ? strtol(text, NULL, 10) : -1;
}

static bool share_prefix(const ksettle__ip *a, const ksettle__ip *b, size_t bits)
{
    const size_t whole = bits / 8;
    const size_t rest = bits % 8;
    return memcmp(a->bytes, b->bytes, whole) == 0 &&
           (rest == 0 || (a->bytes[whole] ^ b->bytes[whole]) >> (8 - rest) == 0);
}

static bool is_ipv4(const ksettle__ip *ip)
{
    static const ksettle__ip mapped = {.bytes = {[10] = 0xff, [11] = 0xff}};
    return share_prefix(ip, &mapped, IPV6_BITS - IPV4_BITS);
}

static bool in_network(const char *host, const char *network, long bits)
{
    ksettle__ip ip;
    ksettle__ip base;
    const long width = strchr(network, ':') ? IPV6_BITS : IPV4_BITS;
    return bits >= 0 && bits <= width && ksettle__ip_parse(host, &ip) &&
           ksettle__ip_parse(network, &base) && is_ipv4(&ip) == is_ipv4(&base) &&
           share_prefix(&ip, &base, (size_t)(IPV6_BITS - width + bits));
}

/* "example.com" names that host and all under it; ".example.com" and "*.example.com" the latter. */
static bool in_domain(const char *host, const char *domain)
{
    if (ksettle__text_starts_with(domain, "*."))
        domain++;
    const size_t host_length = strlen(host);
    const size_t length = strlen(domain);
    if (length == 0 || length > host_length)
        return false;
    const char *tail = host + host_length - length;
    return strcasecmp(tail, domain) == 0 && (domain[0] == '.' || tail == host || tail[-1] == '.');
}

/* Cuts "HOST:PORT" or "[HOST]:PORT" in two. Anything else is a host, and its port is "". */
static const char *split_port(char **host)
{
    char *entry = *host;
    char *bracket = entry[0] == '[' ? strstr(entry, "]:") : NULL;
    if (bracket) {
        *bracket = '\0';
        *host = entry + 1;
        return bracket + 2;
    }
    char *colon = strchr(entry, ':');
    if (!colon || strchr(colon + 1, ':'))
        return "";
    *colon = '\0';
    return colon + 1;
}

static bool entry_matches(char *entry, const char *host, uint16_t port)
{
    if (strcmp(entry, "*") == 0)
        return true;
    char *slash = strchr(entry, '/');
    if (slash) {
        *slash = '\0';
        return in_network(host, entry, number(slash + 1));
    }
    const char *only_port = split_port(&entry);
    if (*only_port && number(only_port) != port)
        return false;
    ksettle__ip ip;
    ksettle__ip listed;
    if (!ksettle__ip_parse(host, &ip))
        return in_domain(host, entry);
    return ksettle__ip_parse(entry, &listed) && share_prefix(&ip, &listed, IPV6_BITS);
}

bool ksettle__proxy_excludes(const char *list, const char *host, uint16_t port)
{
    while (*list) {
        list += strspn(list, blanks);
        const size_t span = strcspn(list, ",");
        size_t length = span;
        while (length > 0 && strchr(blanks, list[length - 1]))
            length--;
        if (length <= LONGEST_ENTRY) {
            char entry[LONGEST_ENTRY + 1] = "";
            memcpy(entry, list, length);
            if (entry_matches(entry, host, port))
                return true;
        }
        list += list[span] ? span + 1 : span;
    }
    return false;
}

static bool is_loopback(const char *host)
{
    return strcmp(host, "localhost") == 0 || in_network(host, "127.0.0.0", 8) ||
           in_network(host, "::1", IPV6_BITS);
}

/* The name of the first of two variables that has a value, or NULL. */
static const char *first_set(const char *upper, const char *lower)
{
    if (!ksettle__text_empty(getenv(upper)))
        return upper;
    return ksettle__text_empty(getenv(lower)) ? NULL : lower;
}

static const char *proxy_variable(const ksettle__url *server)
{
    if (ksettle__url_is(server, "https"))
        return first_set("HTTPS_PROXY", "https_proxy");
    /* Under CGI, a request's Proxy header arrives as HTTP_PROXY. */
    const bool cgi = !ksettle__text_empty(getenv("REQUEST_METHOD"));
    return first_set(cgi ? "http_proxy" : "HTTP_PROXY", "http_proxy");
}

static int parse_proxy(const char *text, const char *what, ksettle__url *proxy,
                       ksettle_error **error)
{
    char *whole = ksettle__text_new("%s%s", strstr(text, "://") ? "" : "http://", text);
    if (!whole)
        return KSETTLE__NOMEM(error);
    const int rc = ksettle__url_parse(whole, what, proxy, error);
    free(whole);
    return rc;
}

int ksettle__proxy_choose(const ksettle__url *server, const char *configured, ksettle__url *proxy,
                          ksettle_error **error)
{
    *proxy = (ksettle__url){0};
    if (!ksettle__text_empty(configured))
        return parse_proxy(configured, "the proxy's URL", proxy, error);

    const char *variable = proxy_variable(server);
    const char *value = variable ? getenv(variable) : NULL;
    if (!value || is_loopback(server->host))
        return 0;
    const char *exceptions = first_set("NO_PROXY", "no_proxy");
    const char *list = exceptions ? getenv(exceptions) : NULL;
    if (list && ksettle__proxy_excludes(list, server->host, server->port))
        return 0;
    return parse_proxy(value, variable, proxy, error);
}
