/* Which proxy leads to a server, by the rules of Go's HTTP client and so of kubectl. */
#ifndef KSETTLE_NET_PROXY_H
#define KSETTLE_NET_PROXY_H

#include "client/net/url.h"

/*
 * Takes `configured` if it is not empty, and otherwise asks the environment. For a direct
 * connection `proxy` is left zero. Fails with KSETTLE_ECONFIG.
 */
int ksettle__proxy_choose(const ksettle__url *server, const char *configured, ksettle__url *proxy,
                          ksettle_error **error);

/* Whether a list in the form of NO_PROXY names this host and port. */
bool ksettle__proxy_excludes(const char *list, const char *host, uint16_t port);

#endif
