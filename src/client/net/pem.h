/* Certificates and keys, read from PEM text. Text around the PEM blocks is ignored. */
#ifndef KSETTLE_NET_PEM_H
#define KSETTLE_NET_PEM_H

#include <ksettle/common.h>
#include <openssl/x509.h>

/* What a client proves itself with. Zero is no identity. */
typedef struct ksettle__key_pair {
    X509 *certificate;
    STACK_OF(X509) * intermediates;
    EVP_PKEY *key;
} ksettle__key_pair;

/* Trusts every certificate in `pem`, or the system's roots if it is NULL. */
int ksettle__pem_read_roots(const char *pem, X509_STORE **roots, ksettle_error **error);

/* Both texts may be NULL. Fails with KSETTLE_ECONFIG, and never asks for a passphrase. */
int ksettle__pem_read_key_pair(const char *chain, const char *key, ksettle__key_pair *identity,
                               ksettle_error **error);

void ksettle__key_pair_free(ksettle__key_pair *identity);

#endif
