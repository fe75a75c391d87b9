/* The URLs of a server and of the proxy that leads to it. */
#ifndef KSETTLE_NET_URL_H
#define KSETTLE_NET_URL_H

#include <ksettle/common.h>

typedef struct ksettle__url {
    char *scheme;    /* in lower case */
    char *host;      /* in lower case; an IPv6 address has no brackets and no zone */
    char *node;      /* what to look up: the host, with any zone */
    char *authority; /* the host, and the port if one was written, as in a Host header */
    char *path;      /* with no final slash, so perhaps "" */
    char *text;      /* the whole, less user, password, query and fragment */
    char *user;      /* decoded; NULL if there is none */
    char *password;  /* likewise */
    uint16_t port;
} ksettle__url;

/*
 * Reads an http, https, socks5 or socks5h URL. Fails with KSETTLE_ECONFIG, in a message that starts
 * with `what` and never quotes `text`, which may hold a password.
 */
int ksettle__url_parse(const char *text, const char *what, ksettle__url *url,
                       ksettle_error **error);

/* Leaves a zero URL, and accepts one. */
void ksettle__url_free(ksettle__url *url);

bool ksettle__url_is(const ksettle__url *url, const char *scheme);

/* An IPv6 address, or an IPv4 one mapped into IPv6. */
typedef struct ksettle__ip {
    uint8_t bytes[16];
} ksettle__ip;

/* False if `text` is not an IP address. */
bool ksettle__ip_parse(const char *text, ksettle__ip *ip);

/*
 * Takes `configured` if it is not empty, and otherwise asks the environment, by the rules of Go's
 * HTTP client and so of kubectl. For a direct connection `proxy` is left zero. Fails with
 * KSETTLE_ECONFIG.
 */
int ksettle__proxy_choose(const ksettle__url *server, const char *configured, ksettle__url *proxy,
                          ksettle_error **error);

/* Whether a list in the form of NO_PROXY names this host and port. */
bool ksettle__proxy_excludes(const char *list, const char *host, uint16_t port);

#endif
