#include "client/net/tls.h"

#include "base/error.h"
#include "base/text.h"
#include "client/net/pem.h"
#include "client/net/url.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <stdlib.h>
#include <string.h>

typedef struct tls_peer {
    ksettle__tls *tls;
    const char *role; /* for messages */
    char *name;
    bool is_address;
} tls_peer;

/* The texts are kept to tell whether the next ones differ. */
typedef struct tls_material {
    char *ca;
    char *certificate;
    char *key;
    X509_STORE *roots; /* the system's are loaded when a handshake needs them */
    ksettle__key_pair identity;
} tls_material;

struct ksettle__tls {
    tls_peer peers[2]; /* by role */
    tls_material material;
    bool insecure;
    ksettle_error *failure;
    uint64_t failures;
};

static void note_failure(ksettle__tls *tls, ksettle_error *failure)
{
    ksettle_error_free(tls->failure);
    tls->failure = failure;
    tls->failures++;
}

/* As in Go: any trusted certificate ends a chain, and a common name names no host. */
static bool expect_peer(X509_STORE_CTX *check, const tls_peer *peer)
{
    if (!X509_STORE_CTX_set_default(check, "ssl_server"))
        return false;
    X509_VERIFY_PARAM *param = X509_STORE_CTX_get0_param(check);
    X509_VERIFY_PARAM_set_flags(param, X509_V_FLAG_PARTIAL_CHAIN);
    X509_VERIFY_PARAM_set_auth_level(param, 1);
    X509_VERIFY_PARAM_set_hostflags(param, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS |
                                               X509_CHECK_FLAG_NEVER_CHECK_SUBJECT);
    if (peer->is_address)
        return X509_VERIFY_PARAM_set1_ip_asc(param, peer->name);
    return X509_VERIFY_PARAM_set1_host(param, peer->name, 0);
}

/*
 * OpenSSL takes the first root of the right name and never tries another, but a cluster's old and
 * new CAs share their name. The peer's own certificates, which may be many, get no such trial.
 */
static int is_issuer(X509_STORE_CTX *check, X509 *certificate, X509 *candidate)
{
    if (X509_check_issued(candidate, certificate) != X509_V_OK)
        return false;
    if (sk_X509_find(X509_STORE_CTX_get0_untrusted(check), candidate) >= 0)
        return true;
    ERR_set_mark();
    const bool has_signed = X509_verify(certificate, X509_get0_pubkey(candidate)) == 1;
    ERR_pop_to_mark();
    return has_signed;
}

/* Gives an X509_V_ code. */
static int check_chain(const tls_peer *peer, X509 *certificate, STACK_OF(X509) * others)
{
    tls_material *material = &peer->tls->material;
    /* To OpenSSL, no name means any name, and a leading dot any name under it. */
    if (peer->name[0] == '\0' || peer->name[0] == '.')
        return X509_V_ERR_HOSTNAME_MISMATCH;
    if (!material->roots && ksettle__pem_read_roots(NULL, &material->roots, NULL))
        return X509_V_ERR_OUT_OF_MEM;
    X509_STORE_set_check_issued(material->roots, is_issuer);

    int result = X509_V_ERR_OUT_OF_MEM;
    X509_STORE_CTX *check = X509_STORE_CTX_new();
    if (check && X509_STORE_CTX_init(check, material->roots, certificate, others) &&
        expect_peer(check, peer)) {
        if (X509_verify_cert(check) == 1)
            result = X509_V_OK;
        else if ((result = X509_STORE_CTX_get_error(check)) == X509_V_OK)
            result = X509_V_ERR_UNSPECIFIED;
    }
    X509_STORE_CTX_free(check);
    return result;
}

static int on_verify(X509_STORE_CTX *offered, void *arg)
{
    const tls_peer *peer = arg;
    ksettle__tls *tls = peer->tls;
    if (tls->insecure)
        return 1;
    const int result = check_chain(peer, X509_STORE_CTX_get0_cert(offered),
                                   X509_STORE_CTX_get0_untrusted(offered));
    X509_STORE_CTX_set_error(offered, result);
    if (result == X509_V_ERR_OUT_OF_MEM)
        note_failure(tls, ksettle__error_nomem());
    else if (result != X509_V_OK)
        note_failure(tls, ksettle__error_new(
                              KSETTLE_ETLS, "the %s's certificate is not valid for %s under %s: %s",
                              peer->role, peer->name,
                              tls->material.ca ? "the configured CA" : "the system's CAs",
                              X509_verify_cert_error_string(result)));
    return result == X509_V_OK;
}

static const char *last_reason(void)
{
    const char *reason = ERR_reason_error_string(ERR_peek_last_error());
    return reason ? reason : "unknown reason";
}

static int on_certificate_request(SSL *ssl, void *arg)
{
    ksettle__tls *tls = arg;
    const ksettle__key_pair *identity = &tls->material.identity;
    if (!identity->certificate ||
        SSL_use_cert_and_key(ssl, identity->certificate, identity->key, identity->intermediates, 1))
        return 1;
    note_failure(tls, ksettle__error_new(KSETTLE_ETLS, "OpenSSL refuses the client certificate: %s",
                                         last_reason()));
    return 0;
}

static void note_alert(const tls_peer *peer, int alert)
{
    const char *words = SSL_alert_desc_string_long(alert);
    switch (alert & 0xff) {
    case SSL_AD_CERTIFICATE_REQUIRED:
        words = "certificate required"; /* OpenSSL 3.0 has no words for it */
        break;
    case SSL_AD_BAD_CERTIFICATE:
    case SSL_AD_UNSUPPORTED_CERTIFICATE:
    case SSL_AD_CERTIFICATE_REVOKED:
    case SSL_AD_CERTIFICATE_EXPIRED:
    case SSL_AD_CERTIFICATE_UNKNOWN:
    case SSL_AD_UNKNOWN_CA:
    case SSL_AD_ACCESS_DENIED:
        break;
    case SSL_AD_CLOSE_NOTIFY:
    case SSL_AD_USER_CANCELLED:
        return;
    default:
        note_failure(peer->tls, ksettle__error_new(KSETTLE_ECONNECT, "the %s gave up on TLS: %s",
                                                   peer->role, words));
        return;
    }
    const bool offered = peer->tls->material.identity.certificate != NULL;
    note_failure(peer->tls,
                 ksettle__error_new(KSETTLE_ETLS, "the %s %s client certificate: %s", peer->role,
                                    offered ? "refused the" : "wants a", words));
}

static void note_plain_reply(const tls_peer *peer)
{
    const unsigned long last = ERR_peek_error();
    if (ERR_GET_LIB(last) == ERR_LIB_SSL && (ERR_GET_REASON(last) == SSL_R_WRONG_VERSION_NUMBER ||
                                             ERR_GET_REASON(last) == SSL_R_PACKET_LENGTH_TOO_LONG))
        note_failure(peer->tls, ksettle__error_new(KSETTLE_EPROTO,
                                                   "the %s does not speak TLS on this port; "
                                                   "should its URL start with http://?",
                                                   peer->role));
}

/* This is the one hook that both libraries leave between naming the host and saying hello. */
static void on_progress(const SSL *ssl, int where, int value)
{
    const tls_peer *peer = SSL_CTX_get_app_data(SSL_get_SSL_CTX(ssl));
    if (where == SSL_CB_HANDSHAKE_START) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): only the hook's signature makes it const */
        SSL *changeable = (SSL *)(uintptr_t)ssl;
        SSL_set_tlsext_host_name(changeable, peer->is_address ? NULL : peer->name);
    } else if (where == SSL_CB_READ_ALERT) {
        note_alert(peer, value);
    } else if (where == SSL_CB_CONNECT_EXIT && value <= 0) {
        note_plain_reply(peer);
    }
}

bool ksettle__tls_apply(ksettle__tls *tls, ksettle__tls_role role, SSL_CTX *context)
{
    tls_peer *peer = &tls->peers[role];
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_cert_verify_callback(context, on_verify, peer);
    SSL_CTX_set_cert_cb(context, on_certificate_request, tls);
    SSL_CTX_set_info_callback(context, on_progress);
    /* A resumed session would keep the trust and the identity from before a rotation. */
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
    return SSL_CTX_set_app_data(context, peer) &&
           SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
}

static void free_material(tls_material *material)
{
    if (material->key)
        OPENSSL_cleanse(material->key, strlen(material->key));
    free(material->ca);
    free(material->certificate);
    free(material->key);
    X509_STORE_free(material->roots);
    ksettle__key_pair_free(&material->identity);
}

static int read_material(const char *ca, const char *certificate, const char *key,
                         tls_material *material, ksettle_error **error)
{
    if (!ksettle__text_copy(&material->ca, ca) ||
        !ksettle__text_copy(&material->certificate, certificate) ||
        !ksettle__text_copy(&material->key, key))
        return KSETTLE__NOMEM(error);
    const int rc = ca ? ksettle__pem_read_roots(ca, &material->roots, error) : 0;
    return rc ? rc : ksettle__pem_read_key_pair(certificate, key, &material->identity, error);
}

/* An empty text differs from none: an empty CA file must not stand for the system's roots. */
static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

int ksettle__tls_set(ksettle__tls *tls, const char *ca, const char *certificate, const char *key,
                     bool *changed, ksettle_error **error)
{
    *changed = false;
    if (same_text(ca, tls->material.ca) && same_text(certificate, tls->material.certificate) &&
        same_text(key, tls->material.key))
        return 0;
    tls_material fresh = {0};
    const int rc = read_material(ca, certificate, key, &fresh, error);
    if (rc) {
        free_material(&fresh);
        return rc;
    }
    free_material(&tls->material);
    tls->material = fresh;
    *changed = true;
    return 0;
}

static bool name_peer(ksettle__tls *tls, ksettle__tls_role role, const char *name)
{
    /* Certificates and SNI hold neither an address's brackets nor a name's final dot. */
    size_t length = strlen(name);
    if (length > 2 && name[0] == '[' && name[length - 1] == ']') {
        name++;
        length -= 2;
    } else if (length > 1 && name[length - 1] == '.') {
        length--;
    }
    tls_peer *peer = &tls->peers[role];
    peer->tls = tls;
    peer->role = role == KSETTLE__TLS_PROXY ? "proxy" : "server";
    peer->name = strndup(name, length);
    ksettle__ip ip;
    peer->is_address = peer->name && ksettle__ip_parse(peer->name, &ip);
    return peer->name != NULL;
}

ksettle__tls *ksettle__tls_new(const char *server_name, const char *proxy_name, bool insecure)
{
#ifdef OPENSSL_NO_AUTOLOAD_CONFIG
    /* OpenSSL 3.0 would read openssl.cnf all the same, when it first looks up a name. */
    if (!OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL))
        return NULL;
#endif
    ksettle__tls *tls = calloc(1, sizeof *tls);
    if (!tls)
        return NULL;
    tls->insecure = insecure;
    if (name_peer(tls, KSETTLE__TLS_SERVER, server_name) &&
        name_peer(tls, KSETTLE__TLS_PROXY, proxy_name ? proxy_name : ""))
        return tls;
    ksettle__tls_free(tls);
    return NULL;
}

void ksettle__tls_free(ksettle__tls *tls)
{
    if (!tls)
        return;
    free(tls->peers[KSETTLE__TLS_SERVER].name);
    free(tls->peers[KSETTLE__TLS_PROXY].name);
    free_material(&tls->material);
    ksettle_error_free(tls->failure);
    free(tls);
}

uint64_t ksettle__tls_mark(const ksettle__tls *tls)
{
    return tls->failures;
}

const ksettle_error *ksettle__tls_failure_since(const ksettle__tls *tls, uint64_t mark)
{
    return tls->failures > mark ? tls->failure : NULL;
}
