#include "client/net/url.h"

#include "base/buffer.h"
#include "base/error.h"
#include "base/macros.h"
#include "base/text.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* What libcurl found; a part that is absent is NULL. */
typedef struct url_parts {
    char *scheme;
    char *host;
    char *zone;
    char *port;
    char *path;
    char *user;
    char *password;
} url_parts;

static uint16_t default_port(const char *scheme)
{
    if (strcmp(scheme, "http") == 0)
        return 80;
    if (strcmp(scheme, "https") == 0)
        return 443;
    if (strcmp(scheme, "socks5") == 0 || strcmp(scheme, "socks5h") == 0)
        return 1080;
    return 0;
}

/* Go ends a login at its last "@", and libcurl at the first. So the others are escaped. */
static CURLUcode set_url(CURLU *handle, const char *text)
{
    const char *authority = strstr(text, "://") + strlen("://");
    const char *end = authority + strcspn(authority, "/?#");
    ksettle__buffer escaped = {0};
    for (const char *at = text; *at; at++) {
        if (*at == '@' && at + 1 + strcspn(at + 1, "@") < end)
            ksettle__buffer_puts(&escaped, "%40");
        else
            ksettle__buffer_putc(&escaped, *at);
    }
    CURLUcode code = CURLUE_OUT_OF_MEMORY;
    if (!escaped.failed)
        code = curl_url_set(handle, CURLUPART_URL, escaped.data, CURLU_NON_SUPPORT_SCHEME);
    ksettle__buffer_free(&escaped);
    return code;
}

static CURLUcode split(const char *text, url_parts *parts)
{
    const struct {
        char **value;
        CURLUPart part;
        unsigned flags;
        CURLUcode absent;
    } wanted[] = {
        {&parts->scheme, CURLUPART_SCHEME, 0, CURLUE_OK},
        {&parts->host, CURLUPART_HOST, 0, CURLUE_OK},
        {&parts->zone, CURLUPART_ZONEID, 0, CURLUE_NO_ZONEID},
        {&parts->port, CURLUPART_PORT, 0, CURLUE_NO_PORT},
        {&parts->path, CURLUPART_PATH, 0, CURLUE_OK},
        {&parts->user, CURLUPART_USER, CURLU_URLDECODE, CURLUE_NO_USER},
        {&parts->password, CURLUPART_PASSWORD, CURLU_URLDECODE, CURLUE_NO_PASSWORD},
    };
    CURLU *handle = curl_url();
    if (!handle)
        return CURLUE_OUT_OF_MEMORY;
    CURLUcode code = set_url(handle, text);
    for (size_t i = 0; code == CURLUE_OK && i < KSETTLE__COUNT(wanted); i++) {
        code = curl_url_get(handle, wanted[i].part, wanted[i].value, wanted[i].flags);
        if (code == wanted[i].absent)
            code = CURLUE_OK;
    }
    curl_url_cleanup(handle);
    return code;
}

static bool assemble(const url_parts *parts, ksettle__url *url)
{
    const char *colon = parts->port ? ":" : "";
    const char *port = ksettle__text_or(parts->port, "");

    if (parts->host[0] == '[')
        url->host = strndup(parts->host + 1, strlen(parts->host) - 2);
    else
        url->host = strdup(parts->host);
    url->authority = ksettle__text_new("%s%s%s", parts->host, colon, port);
    if (!url->host || !url->authority)
        return false;
    if (parts->zone) {
        url->node = ksettle__text_new("%s%%%s", url->host, parts->zone);
        url->text = ksettle__text_new("%s://[%s%%25%s]%s%s%s", parts->scheme, url->host,
                                      parts->zone, colon, port, parts->path);
    } else {
        url->node = strdup(url->host);
        url->text = ksettle__text_new("%s://%s%s", parts->scheme, url->authority, parts->path);
    }
    return url->node && url->text && ksettle__text_copy(&url->scheme, parts->scheme) &&
           ksettle__text_copy(&url->path, parts->path) &&
           ksettle__text_copy(&url->user, parts->user) &&
           ksettle__text_copy(&url->password, parts->password);
}

static int read_parts(url_parts *parts, const char *what, ksettle__url *url, ksettle_error **error)
{
    url->port = default_port(parts->scheme);
    if (!url->port)
        return KSETTLE__FAIL(error, KSETTLE_ECONFIG, "%s has the unknown scheme \"%s\"", what,
                             parts->scheme);
    if (parts->port)
        url->port = (uint16_t)strtoul(parts->port, NULL, 10);
    if (!url->port)
        return KSETTLE__FAIL(error, KSETTLE_ECONFIG, "%s has the port 0", what);
    for (char *letter = parts->host; *letter; letter++) {
        if (*letter >= 'A' && *letter <= 'Z')
            *letter = (char)(*letter - 'A' + 'a');
    }
    for (size_t end = strlen(parts->path); end > 0 && parts->path[end - 1] == '/'; end--)
        parts->path[end - 1] = '\0';
    if (!assemble(parts, url))
        return KSETTLE__NOMEM(error);
    return 0;
}

int ksettle__url_parse(const char *text, const char *what, ksettle__url *url, ksettle_error **error)
{
    *url = (ksettle__url){0};
    if (!strstr(text, "://"))
        return KSETTLE__FAIL(error, KSETTLE_ECONFIG, "%s must start with https:// or http://",
                             what);
    url_parts parts = {0};
    const CURLUcode code = split(text, &parts);
    int rc;
    if (code == CURLUE_OK)
        rc = read_parts(&parts, what, url, error);
    else if (code == CURLUE_OUT_OF_MEMORY)
        rc = KSETTLE__NOMEM(error);
    else
        rc = KSETTLE__FAIL(error, KSETTLE_ECONFIG, "%s is not valid: %s", what,
                           curl_url_strerror(code));
    curl_free(parts.scheme);
    curl_free(parts.host);
    curl_free(parts.zone);
    curl_free(parts.port);
    curl_free(parts.path);
    curl_free(parts.user);
    curl_free(parts.password);
    if (rc)
        ksettle__url_free(url);
    return rc;
}

void ksettle__url_free(ksettle__url *url)
{
    free(url->scheme);
    free(url->host);
    free(url->node);
    free(url->authority);
    free(url->path);
    free(url->text);
    free(url->user);
    free(url->password);
    *url = (ksettle__url){0};
}

bool ksettle__url_is(const ksettle__url *url, const char *scheme)
{
    return ksettle__text_equal(url->scheme, scheme);
}

bool ksettle__ip_parse(const char *text, ksettle__ip *ip)
{
    *ip = (ksettle__ip){.bytes = {[10] = 0xff, [11] = 0xff}};
    return inet_pton(AF_INET, text, &ip->bytes[12]) == 1 ||
           inet_pton(AF_INET6, text, ip->bytes) == 1;
}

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
    if (length > 0 && length <= 5 && !text[length])
        return strtol(text, NULL, 10);
    return -1;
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
        list += span + (list[span] == ',');
    }
    return false;
}

static bool is_loopback(const char *host)
{
    return strcmp(host, "localhost") == 0 || in_network(host, "127.0.0.0", 8) ||
           in_network(host, "::1", IPV6_BITS);
}

/* The name of the variable that gives this server's proxy, if any does. */
static const char *proxy_variable(const ksettle__url *server)
{
    if (ksettle__url_is(server, "https"))
        return ksettle__text_empty(getenv("HTTPS_PROXY")) ? "https_proxy" : "HTTPS_PROXY";
    /* Under CGI, a request's Proxy header arrives as HTTP_PROXY. */
    const bool cgi = !ksettle__text_empty(getenv("REQUEST_METHOD"));
    if (cgi || ksettle__text_empty(getenv("HTTP_PROXY")))
        return "http_proxy";
    return "HTTP_PROXY";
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
    const char *value = getenv(variable);
    if (!value || !*value || is_loopback(server->host))
        return 0;
    const char *exceptions = ksettle__text_or(getenv("NO_PROXY"), getenv("no_proxy"));
    if (exceptions && ksettle__proxy_excludes(exceptions, server->host, server->port))
        return 0;
    return parse_proxy(value, variable, proxy, error);
}
