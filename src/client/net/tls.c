#include "client/net/tls.h"

#include "base/error.h"
#include "base/macros.h"
#include "base/text.h"
#include "client/net/url.h"

#include <dirent.h>
#include <ksettle/common.h>
#include <limits.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509.h>
#include <openssl/x509v3.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What a client proves itself with. Zero is no identity. */
typedef struct key_pair {
    X509 *certificate;
    STACK_OF(X509) * intermediates;
    EVP_PKEY *key;
} key_pair;

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is OpenSSL's */
static int no_passphrase(char *buffer, int size, int writing, void *arg)
{
    (void)buffer, (void)size, (void)writing, (void)arg;
    return -1;
}

/* OpenSSL ignores text around the PEM blocks, a byte order mark and CRLF. */
static BIO *open_text(const char *pem)
{
    ERR_clear_error();
    return BIO_new_mem_buf(pem, -1);
}

/* Like Go, it passes over damaged certificates, unless all are needed. */
static int read_certificates(const char *pem, const char *what, bool all_needed,
                             STACK_OF(X509) * *certificates, ksettle_error **error)
{
    BIO *input = open_text(pem);
    *certificates = sk_X509_new_null();
    bool damaged = false;
    bool read = input && *certificates;
    while (read && !BIO_eof(input)) {
        X509 *certificate = PEM_read_bio_X509(input, NULL, no_passphrase, NULL);
        if (!certificate) {
            if (ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE)
                break;
            damaged = true;
        } else if (!sk_X509_push(*certificates, certificate)) {
            X509_free(certificate);
            read = false;
        }
    }
    BIO_free(input);
    ERR_clear_error();
    if (!read)
        return KSETTLE__NOMEM(error);
    if (sk_X509_num(*certificates) > 0 && !(damaged && all_needed))
        return 0;
    if (damaged)
        return KSETTLE__FAIL(error, KSETTLE_ECONFIG, "%s holds a damaged certificate", what);
    return KSETTLE__FAIL(error, KSETTLE_ECONFIG, "%s holds no certificate in PEM form", what);
}

/* OpenSSL looks only for files that are named by a hash. Go reads every file, and so does this. */
static void add_folders(X509_STORE *roots, const char *folders)
{
    char path[PATH_MAX];
    while (*(folders += strspn(folders, ":"))) {
        const int size = (int)strcspn(folders, ":");
        ksettle__text_format(path, sizeof path, "%.*s", size, folders);
        DIR *folder = opendir(path);
        for (const struct dirent *file; folder && (file = readdir(folder));) {
            ksettle__text_format(path, sizeof path, "%.*s/%s", size, folders, file->d_name);
            X509_STORE_load_file(roots, path);
        }
        if (folder)
            closedir(folder);
        folders += size;
    }
}

/* OpenSSL knows only the place that it was built for, and a static file runs on other systems. */
static int add_system_roots(X509_STORE *roots, ksettle_error **error)
{
    static const char *const bundles[] = {
        "/etc/ssl/certs/ca-certificates.crt",                /* Debian, Alpine, Arch */
        "/etc/pki/tls/certs/ca-bundle.crt",                  /* Red Hat, Amazon Linux */
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", /* Fedora */
        "/etc/ssl/ca-bundle.pem",                            /* SUSE */
    };
    if (!X509_STORE_set_default_paths(roots))
        return KSETTLE__NOMEM(error);
    ERR_set_mark();
    add_folders(roots, ksettle__text_or(getenv(X509_get_default_cert_dir_env()), ""));
    bool has_bundle =
        getenv(X509_get_default_cert_file_env()) || access(X509_get_default_cert_file(), F_OK) == 0;
    for (size_t i = 0; !has_bundle && i < KSETTLE__COUNT(bundles); i++)
        has_bundle = X509_STORE_load_file(roots, bundles[i]);
    ERR_pop_to_mark();
    return 0;
}

/* Trusts every certificate in `pem`, or the system's roots if it is NULL. */
static int read_roots(const char *pem, X509_STORE **roots, ksettle_error **error)
{
    X509_STORE *store = X509_STORE_new();
    STACK_OF(X509) *certificates = NULL;
    int rc;
    if (!store)
        rc = KSETTLE__NOMEM(error);
    else if (!pem)
        rc = add_system_roots(store, error);
    else
        rc = read_certificates(pem, "the certificate authority", false, &certificates, error);
    for (int i = 0; !rc && i < sk_X509_num(certificates); i++) {
        if (!X509_STORE_add_cert(store, sk_X509_value(certificates, i)))
            rc = KSETTLE__NOMEM(error);
    }
    sk_X509_pop_free(certificates, X509_free);
    if (rc)
        X509_STORE_free(store);
    else
        *roots = store;
    return rc;
}

static int read_key(const char *pem, key_pair *identity, ksettle_error **error)
{
    BIO *input = open_text(pem);
    if (!input)
        return KSETTLE__NOMEM(error);
    identity->key = PEM_read_bio_PrivateKey(input, NULL, no_passphrase, NULL);
    BIO_free(input);
    const bool fits = identity->key && X509_check_private_key(identity->certificate, identity->key);
    ERR_clear_error();
    if (fits)
        return 0;
    if (identity->key)
        return KSETTLE__FAIL(error, KSETTLE_ECONFIG,
                             "the client key does not belong to the client certificate");
    if (strstr(pem, "ENCRYPTED"))
        return KSETTLE__FAIL(error, KSETTLE_ECONFIG,
                             "the client key is encrypted; decrypt it with `openssl pkey`");
    return KSETTLE__FAIL(error, KSETTLE_ECONFIG, "the client key is not a private key in PEM form");
}

/* Both texts may be NULL. Fails with KSETTLE_ECONFIG, and never asks for a passphrase. */
static int read_key_pair(const char *chain, const char *key, key_pair *identity,
                         ksettle_error **error)
{
    if (!chain && !key)
        return 0;
    if (!key)
        return KSETTLE__FAIL(error, KSETTLE_ECONFIG, "the client certificate comes without a key");
    if (!chain)
        return KSETTLE__FAIL(error, KSETTLE_ECONFIG, "the client key comes without a certificate");
    const int rc =
        read_certificates(chain, "the client certificate", true, &identity->intermediates, error);
    if (rc)
        return rc;
    identity->certificate = sk_X509_shift(identity->intermediates);
    return read_key(key, identity, error);
}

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
    key_pair identity;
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
 * new CAs share their name. The peer's own certificates, which may be many, are not verified here.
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

/* Gives an X509_V_ code. With NULL, OpenSSL finds issuers in its own way. */
static int check_chain(const tls_peer *peer, X509_STORE_CTX *offered,
                       X509_STORE_CTX_check_issued_fn finds_issuer)
{
    X509 *certificate = X509_STORE_CTX_get0_cert(offered);
    STACK_OF(X509) *others = X509_STORE_CTX_get0_untrusted(offered);
    tls_material *material = &peer->tls->material;
    /* To OpenSSL, no name means any name, and a leading dot any name under it. */
    if (peer->name[0] == '\0' || peer->name[0] == '.')
        return X509_V_ERR_HOSTNAME_MISMATCH;
    if (!material->roots && read_roots(NULL, &material->roots, NULL))
        return X509_V_ERR_OUT_OF_MEM;
    X509_STORE_set_check_issued(material->roots, finds_issuer);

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
    /* is_issuer() checks each signature a second time, so it is kept for where it is needed. */
    ERR_set_mark();
    int result = check_chain(peer, offered, NULL);
    ERR_pop_to_mark();
    if (result != X509_V_OK)
        result = check_chain(peer, offered, is_issuer);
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

static int on_certificate_request(SSL *ssl, void *arg)
{
    ksettle__tls *tls = arg;
    const key_pair *identity = &tls->material.identity;
    if (!identity->certificate ||
        SSL_use_cert_and_key(ssl, identity->certificate, identity->key, identity->intermediates, 1))
        return 1;
    const char *reason = ERR_reason_error_string(ERR_peek_last_error());
    note_failure(tls, ksettle__error_new(KSETTLE_ETLS, "OpenSSL refuses the client certificate: %s",
                                         ksettle__text_or(reason, "unknown reason")));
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
    X509_free(material->identity.certificate);
    sk_X509_pop_free(material->identity.intermediates, X509_free);
    EVP_PKEY_free(material->identity.key);
}

static int read_material(const char *ca, const char *certificate, const char *key,
                         tls_material *material, ksettle_error **error)
{
    if (!ksettle__text_copy(&material->ca, ca) ||
        !ksettle__text_copy(&material->certificate, certificate) ||
        !ksettle__text_copy(&material->key, key))
        return KSETTLE__NOMEM(error);
    int rc;
    if (ca && (rc = read_roots(ca, &material->roots, error)))
        return rc;
    return read_key_pair(certificate, key, &material->identity, error);
}

/* An empty text differs from none: an empty CA file must not stand for the system's roots. */
static bool same_text(const char *a, const char *b)
{
    if (a && b)
        return strcmp(a, b) == 0;
    return a == b;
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
        name_peer(tls, KSETTLE__TLS_PROXY, ksettle__text_or(proxy_name, "")))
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
    if (tls->failures > mark)
        return tls->failure;
    return NULL;
}
