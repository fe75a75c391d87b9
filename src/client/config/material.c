#include "client/config/material.h"

#include "base/error.h"
#include "base/text.h"
#include "client/config/headers.h"
#include "object/yaml/encoding.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <stdlib.h>
#include <string.h>

static int decode(const ksettle__offer *offer, ksettle__part part, char **text,
                  ksettle_error **error)
{
    if (!offer->data)
        return 0;
    ksettle__buffer decoded = {0};
    int rc = ksettle__decode_text(offer->data, offer->size, "", &decoded, NULL);
    if (!rc && part == KSETTLE__PART_TOKEN)
        ksettle__trim(&decoded);
    if (rc && rc != KSETTLE_ENOMEM)
        rc = KSETTLE__FAIL(error, KSETTLE_ECONFIG, "%s is not %stext", offer->origin,
                           part == KSETTLE__PART_TOKEN ? "" : "PEM ");
    else if (!rc && decoded.size == 0)
        rc = KSETTLE__FAIL(error, KSETTLE_ECONFIG, "%s is empty", offer->origin);
    else if (rc || !(*text = ksettle__buffer_take(&decoded)))
        rc = KSETTLE__NOMEM(error);
    ksettle__buffer_free(&decoded);
    return rc;
}

/* OpenSSL would otherwise ask on the terminal, and block the loop. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the type is OpenSSL's */
static int no_passphrase(char *buffer, int size, int writing, void *arg)
{
    (void)buffer, (void)size, (void)writing, (void)arg;
    return -1;
}

/* Whether there is a certificate, and the last block was written to its end. */
static bool is_whole_chain(const char *pem)
{
    const char *last = strstr(pem, "CERTIFICATE-----");
    for (const char *next = last; next; next = strstr(next + 1, "-----BEGIN"))
        last = next;
    const char *end = last ? strstr(last, "-----END ") : NULL;
    return end && strstr(end + 1 + strlen("-----"), "-----");
}

static int check_pair(char *const parts[], const ksettle__offer offers[], ksettle_error **error)
{
    const char *certificate_origin = offers[KSETTLE__PART_CERTIFICATE].origin;
    const char *key_origin = offers[KSETTLE__PART_KEY].origin;
    ERR_set_mark();
    BIO *chain_text = BIO_new_mem_buf(parts[KSETTLE__PART_CERTIFICATE], -1);
    BIO *key_text = BIO_new_mem_buf(parts[KSETTLE__PART_KEY], -1);
    X509 *leaf = chain_text ? PEM_read_bio_X509(chain_text, NULL, no_passphrase, NULL) : NULL;
    EVP_PKEY *key = key_text ? PEM_read_bio_PrivateKey(key_text, NULL, no_passphrase, NULL) : NULL;
    int rc = 0;
    if (!chain_text || !key_text)
        rc = KSETTLE__NOMEM(error);
    else if (!leaf)
        rc = KSETTLE__FAIL(error, KSETTLE_ECONFIG, "%s is not a valid certificate",
                           certificate_origin);
    else if (!key)
        rc = KSETTLE__FAIL(error, KSETTLE_ECONFIG,
                           "%s is not a PEM private key without a passphrase", key_origin);
    else if (X509_check_private_key(leaf, key) != 1)
        rc = KSETTLE__FAIL(error, KSETTLE_ECONFIG, "%s is not the key of %s", key_origin,
                           certificate_origin);
    EVP_PKEY_free(key);
    X509_free(leaf);
    BIO_free(key_text);
    BIO_free(chain_text);
    ERR_pop_to_mark();
    return rc;
}

static int check(char *const parts[], const ksettle__offer offers[], ksettle_error **error)
{
    if (parts[KSETTLE__PART_TOKEN] && !ksettle__header_safe(parts[KSETTLE__PART_TOKEN]))
        return KSETTLE__FAIL(error, KSETTLE_ECONFIG, "%s holds a line break or a control character",
                             offers[KSETTLE__PART_TOKEN].origin);
    for (size_t part = KSETTLE__PART_CA; part <= KSETTLE__PART_CERTIFICATE; part++)
        if (parts[part] && !is_whole_chain(parts[part]))
            return KSETTLE__FAIL(error, KSETTLE_ECONFIG,
                                 "%s holds no PEM certificate, or is cut short",
                                 offers[part].origin);
    return parts[KSETTLE__PART_CERTIFICATE] ? check_pair(parts, offers, error) : 0;
}

/* Swaps the parts in, so that `parts` holds the old ones afterwards. */
static int replace(ksettle__material *material, const ksettle__settings *settings, char *parts[],
                   ksettle__part first, ksettle__part last, ksettle_error **error)
{
    const char *token =
        (first == KSETTLE__PART_TOKEN ? parts : material->parts)[KSETTLE__PART_TOKEN];
    const char **headers;
    const int rc = ksettle__headers_new(settings, token, &headers, error);
    if (rc)
        return rc;
    free(material->headers);
    material->headers = headers;
    for (size_t part = first; part <= last; part++) {
        char *old = material->parts[part];
        material->parts[part] = parts[part];
        parts[part] = old;
    }
    material->credential = (ksettle__credential){
        .headers = headers,
        .ca = material->parts[KSETTLE__PART_CA],
        .certificate = material->parts[KSETTLE__PART_CERTIFICATE],
        .key = material->parts[KSETTLE__PART_KEY],
        .serial = material->credential.serial + 1,
    };
    return 0;
}

int ksettle__material_set(ksettle__material *material, const ksettle__settings *settings,
                          const ksettle__offer offers[KSETTLE__PART_COUNT], ksettle__part first,
                          ksettle__part last, ksettle_error **error)
{
    char *parts[KSETTLE__PART_COUNT] = {0};
    bool changed = !material->headers;
    int rc = 0;
    for (ksettle__part part = first; !rc && part <= last; part++) {
        rc = decode(&offers[part], part, &parts[part], error);
        changed |= !ksettle__text_equal(parts[part], material->parts[part]);
    }
    if (!rc && changed && !(rc = check(parts, offers, error)))
        rc = replace(material, settings, parts, first, last, error);
    for (size_t part = first; part <= last; part++)
        free(parts[part]);
    return rc;
}

void ksettle__material_free(ksettle__material *material)
{
    for (size_t part = 0; part < KSETTLE__PART_COUNT; part++)
        free(material->parts[part]);
    free(material->headers);
}
