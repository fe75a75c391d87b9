#include "client/net/pem.h"

#include "base/error.h"
#include "base/macros.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is OpenSSL's */
static int no_passphrase(char *buffer, int size, int writing, void *arg)
{
    (void)buffer;
    (void)size;
    (void)writing;
    (void)arg;
    return -1;
}

/* A byte order mark is skipped by OpenSSL; it needs no help with CRLF either. */
static BIO *open_text(const char *pem)
{
    ERR_clear_error();
    return BIO_new_mem_buf(pem, -1);
}

/* Adds each certificate that can be read. Like Go, it passes over damaged ones. */
static bool read_each(BIO *input, STACK_OF(X509) * certificates, bool *damaged)
{
    while (!BIO_eof(input)) {
        X509 *certificate = PEM_read_bio_X509(input, NULL, no_passphrase, NULL);
        if (!certificate) {
            if (ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE)
                break;
            *damaged = true;
        } else if (!sk_X509_push(certificates, certificate)) {
            X509_free(certificate);
            return false;
        }
    }
    return true;
}

static int read_certificates(const char *pem, const char *what, bool all_needed,
                             STACK_OF(X509) * *certificates, ksettle_error **error)
{
    BIO *input = open_text(pem);
    *certificates = sk_X509_new_null();
    bool damaged = false;
    const bool read = input && *certificates && read_each(input, *certificates, &damaged);
    BIO_free(input);
    ERR_clear_error();
    if (!read)
        return KSETTLE__NOMEM(error);
    if (sk_X509_num(*certificates) > 0 && !(damaged && all_needed))
        return 0;
    return KSETTLE__FAIL(error, KSETTLE_ECONFIG, "%s holds %s", what,
                         damaged ? "a damaged certificate" : "no certificate in PEM form");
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
    if (getenv(X509_get_default_cert_file_env()) || access(X509_get_default_cert_file(), F_OK) == 0)
        return 0;
    ERR_set_mark();
    for (size_t i = 0; i < KSETTLE__COUNT(bundles); i++) {
        if (X509_STORE_load_file(roots, bundles[i]))
            break;
    }
    ERR_pop_to_mark();
    return 0;
}

static int add_roots(X509_STORE *roots, const char *pem, ksettle_error **error)
{
    if (!pem)
        return add_system_roots(roots, error);
    STACK_OF(X509) *certificates = NULL;
    int rc = read_certificates(pem, "the certificate authority", false, &certificates, error);
    for (int i = 0; !rc && i < sk_X509_num(certificates); i++) {
        if (!X509_STORE_add_cert(roots, sk_X509_value(certificates, i)))
            rc = KSETTLE__NOMEM(error);
    }
    sk_X509_pop_free(certificates, X509_free);
    return rc;
}

int ksettle__pem_read_roots(const char *pem, X509_STORE **roots, ksettle_error **error)
{
    *roots = X509_STORE_new();
    const int rc = *roots ? add_roots(*roots, pem, error) : KSETTLE__NOMEM(error);
    if (rc) {
        X509_STORE_free(*roots);
        *roots = NULL;
    }
    return rc;
}

static int read_key(const char *pem, ksettle__key_pair *identity, ksettle_error **error)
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

int ksettle__pem_read_key_pair(const char *chain, const char *key, ksettle__key_pair *identity,
                               ksettle_error **error)
{
    *identity = (ksettle__key_pair){0};
    if (!chain && !key)
        return 0;
    if (!chain || !key)
        return KSETTLE__FAIL(error, KSETTLE_ECONFIG, "the client %s comes without a %s",
                             chain ? "certificate" : "key", chain ? "key" : "certificate");
    int rc =
        read_certificates(chain, "the client certificate", true, &identity->intermediates, error);
    if (!rc) {
        identity->certificate = sk_X509_shift(identity->intermediates);
        rc = read_key(key, identity, error);
    }
    if (rc)
        ksettle__key_pair_free(identity);
    return rc;
}

void ksettle__key_pair_free(ksettle__key_pair *identity)
{
    X509_free(identity->certificate);
    sk_X509_pop_free(identity->intermediates, X509_free);
    EVP_PKEY_free(identity->key);
    *identity = (ksettle__key_pair){0};
}
