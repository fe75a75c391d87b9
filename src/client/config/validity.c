#include "client/config/validity.h"

#include "base/text.h"
#include "base/timestamp.h"
#include "object/yaml/encoding.h"
#include "object/yaml/yaml.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <string.h>

/* The claims are the second of three parts, in base64url without padding. */
static bool decode_claims(const char *token, ksettle__buffer *claims)
{
    const char *dot = strchr(token, '.');
    if (!dot)
        return false;
    ksettle__buffer base64 = {0};
    for (const char *at = dot + 1; *at && *at != '.'; at++) {
        char digit = *at;
        if (digit == '-')
            digit = '+';
        else if (digit == '_')
            digit = '/';
        ksettle__buffer_putc(&base64, digit);
    }
    ksettle__buffer_append(&base64, "===", (4 - base64.size % 4) % 4);
    const bool decoded =
        !base64.failed && ksettle__decode_base64(ksettle__buffer_text(&base64), claims);
    ksettle__buffer_free(&base64);
    return decoded;
}

static int64_t time_claim(const json_t *claims, const char *name)
{
    const double seconds = json_number_value(json_object_get(claims, name));
    const double year_9999 = 253370764800.0;
    return seconds > 0 && seconds < year_9999 ? (int64_t)seconds : 0;
}

ksettle__validity ksettle__token_validity(const char *token)
{
    ksettle__validity validity = {0};
    ksettle__buffer text = {0};
    ksettle__yaml *yaml = NULL;
    if (decode_claims(token, &text) &&
        !ksettle__yaml_parse(text.data, text.size, "", &yaml, NULL)) {
        const json_t *claims = json_array_get(ksettle__yaml_documents(yaml), 0);
        validity = (ksettle__validity){time_claim(claims, "nbf"), time_claim(claims, "exp")};
    }
    ksettle__yaml_free(yaml);
    ksettle__buffer_free(&text);
    return validity;
}

static int64_t unix_seconds(const ASN1_TIME *time)
{
    static const struct tm epoch = {.tm_year = 70, .tm_mday = 1};
    struct tm parts;
    int days;
    int seconds;
    if (!ASN1_TIME_to_tm(time, &parts) || !OPENSSL_gmtime_diff(&days, &seconds, &epoch, &parts))
        return 0;
    return (int64_t)days * 24 * 60 * 60 + seconds;
}

ksettle__validity ksettle__certificate_validity(const char *pem)
{
    ksettle__validity validity = {0};
    ERR_set_mark();
    BIO *text = BIO_new_mem_buf(pem, -1);
    /* An empty passphrase keeps OpenSSL from asking for one. */
    X509 *leaf = text ? PEM_read_bio_X509(text, NULL, NULL, (char[]){""}) : NULL;
    if (leaf) {
        validity.not_before = unix_seconds(X509_get0_notBefore(leaf));
        validity.not_after = unix_seconds(X509_get0_notAfter(leaf));
    }
    X509_free(leaf);
    BIO_free(text);
    ERR_pop_to_mark();
    return validity;
}

void ksettle__validity_explain(ksettle__validity validity, const char *what, int64_t now_s,
                               char out[KSETTLE__FLAW_SIZE])
{
    char when[KSETTLE__TIMESTAMP_SIZE];
    if (validity.not_after != 0 && now_s >= validity.not_after) {
        ksettle__timestamp_format(when, validity.not_after);
        ksettle__text_format(out, KSETTLE__FLAW_SIZE, "the %s expired at %s", what, when);
    } else if (now_s + 1 < validity.not_before) { /* `now_s` was rounded down */
        ksettle__timestamp_format(when, validity.not_before);
        ksettle__text_format(out, KSETTLE__FLAW_SIZE, "the %s is not valid before %s", what, when);
    }
}
