/*
 * The one TLS set-up, for libcurl and libwebsockets alike. It hooks into their SSL_CTX and does the
 * verifying itself, so that neither's defaults count. Each handshake takes the newest material.
 */
#ifndef KSETTLE_NET_TLS_H
#define KSETTLE_NET_TLS_H

#include <ksettle/common.h>
#include <openssl/types.h>

typedef struct ksettle__tls ksettle__tls;

typedef enum ksettle__tls_role {
    KSETTLE__TLS_SERVER,
    KSETTLE__TLS_PROXY,
} ksettle__tls_role;

/* Certificates must bear these names; `proxy_name` may be NULL. NULL without memory. */
ksettle__tls *ksettle__tls_new(const char *server_name, const char *proxy_name, bool insecure);

/* Only once every connection is closed. Accepts NULL. */
void ksettle__tls_free(ksettle__tls *tls);

/* As ksettle__net_set_tls. */
int ksettle__tls_set(ksettle__tls *tls, const char *ca, const char *certificate, const char *key,
                     bool *changed, ksettle_error **error);

/* Governs every connection made from `context`. False without memory. */
bool ksettle__tls_apply(ksettle__tls *tls, ksettle__tls_role role, SSL_CTX *context);

/*
 * Neither library says well why a handshake failed, so the cause is noted here. Take a mark before
 * connecting; after a failure, ask for the newest cause since then. NULL if there is none.
 */
uint64_t ksettle__tls_mark(const ksettle__tls *tls);
const ksettle_error *ksettle__tls_failure_since(const ksettle__tls *tls, uint64_t mark);

#endif
