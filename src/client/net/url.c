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

/* A part that is absent stays NULL. All are for curl_free(). */
static CURLUcode split(const char *text, ksettle__url *url, char **host, char **zone, char **port)
{
    const struct {
        char **value;
        CURLUPart part;
        unsigned flags;
        CURLUcode absent;
    } wanted[] = {
        {&url->scheme, CURLUPART_SCHEME, 0, CURLUE_OK},
        {host, CURLUPART_HOST, 0, CURLUE_OK},
        {zone, CURLUPART_ZONEID, 0, CURLUE_NO_ZONEID},
        {port, CURLUPART_PORT, 0, CURLUE_NO_PORT},
        {&url->path, CURLUPART_PATH, 0, CURLUE_OK},
        {&url->user, CURLUPART_USER, CURLU_URLDECODE, CURLUE_NO_USER},
        {&url->password, CURLUPART_PASSWORD, CURLU_URLDECODE, CURLUE_NO_PASSWORD},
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

/* `host` is as it was written, with any brackets. */
static int assemble(ksettle__url *url, char *host, const char *zone, const char *port,
                    const char *what, ksettle_error **error)
{
    url->port = default_port(url->scheme);
    if (!url->port)
        return KSETTLE__FAIL(error, KSETTLE_ECONFIG, "%s has the unknown scheme \"%s\"", what,
                             url->scheme);
    if (*port && !(url->port = (uint16_t)strtoul(port, NULL, 10)))
        return KSETTLE__FAIL(error, KSETTLE_ECONFIG, "%s has the port 0", what);
    for (char *letter = host; *letter; letter++) {
        if (*letter >= 'A' && *letter <= 'Z')
            *letter = (char)(*letter - 'A' + 'a');
    }
    for (size_t end = strlen(url->path); end > 0 && url->path[end - 1] == '/'; end--)
        url->path[end - 1] = '\0';

    const char *colon = *port ? ":" : "";
    url->host = strndup(host + (*host == '['), strcspn(host + (*host == '['), "]"));
    url->authority = ksettle__text_new("%s%s%s", host, colon, port);
    if (!url->host || !url->authority)
        return KSETTLE__NOMEM(error);
    if (zone) {
        url->node = ksettle__text_new("%s%%%s", url->host, zone);
        url->text = ksettle__text_new("%s://[%s%%25%s]%s%s%s", url->scheme, url->host, zone, colon,
                                      port, url->path);
    } else {
        url->node = strdup(url->host);
        url->text = ksettle__text_new("%s://%s%s", url->scheme, url->authority, url->path);
    }
    if (!url->node || !url->text)
        return KSETTLE__NOMEM(error);
    return 0;
}

int ksettle__url_parse(const char *text, const char *what, ksettle__url *url, ksettle_error **error)
{
    *url = (ksettle__url){0};
    if (!strstr(text, "://"))
        return KSETTLE__FAIL(error, KSETTLE_ECONFIG, "%s must start with https:// or http://",
                             what);
    char *host = NULL, *zone = NULL, *port = NULL;
    const CURLUcode code = split(text, url, &host, &zone, &port);
    int rc;
    if (code == CURLUE_OK)
        rc = assemble(url, host, zone, ksettle__text_or(port, ""), what, error);
    else if (code == CURLUE_OUT_OF_MEMORY)
        rc = KSETTLE__NOMEM(error);
    else
        rc = KSETTLE__FAIL(error, KSETTLE_ECONFIG, "%s is not valid: %s", what,
                           curl_url_strerror(code));
    curl_free(host);
    curl_free(zone);
    curl_free(port);
    if (rc)
        ksettle__url_free(url);
    return rc;
}

void ksettle__url_free(ksettle__url *url)
{
    curl_free(url->scheme);
    free(url->host);
    free(url->node);
    free(url->authority);
    curl_free(url->path);
    free(url->text);
    curl_free(url->user);
    curl_free(url->password);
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
