#include "sidecar/page.h"

#include "base/text.h"

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <string.h>

enum {
    HASH_SIZE = (SHA256_DIGEST_LENGTH + 2) / 3 * 4 + 1 /* in base64 */
};

static const struct {
    const char *name;
    const unsigned char *bytes;
    size_t size;
} files[] = {
#include "sidecar_page.inc"
};

typedef struct page_reply {
    ksettle__response base;
    char headers[512];
} page_reply;

static bool hash_between(const char *opening, const char *closing, unsigned char hash[HASH_SIZE])
{
    const char *start = strstr((const char *)files[0].bytes, opening);
    const char *end = start ? strstr(start, closing) : NULL;
    if (!end)
        return false;
    start += strlen(opening);
    unsigned char digest[SHA256_DIGEST_LENGTH];
    return EVP_Digest(start, (size_t)(end - start), digest, NULL, EVP_sha256(), NULL) &&
           EVP_EncodeBlock(hash, digest, sizeof digest) > 0;
}

static ksettle__response_step produce(ksettle__response *reply, ksettle__buffer *out)
{
    (void)reply;
    ksettle__buffer_append(out, files[0].bytes, files[0].size);
    return KSETTLE__RESPONSE_DONE;
}

ksettle__response *sidecar_page_reply(void)
{
    unsigned char script[HASH_SIZE];
    unsigned char style[HASH_SIZE];
    if (!hash_between("<script>", "</script>", script) ||
        !hash_between("<style>", "</style>", style))
        return NULL;
    page_reply *page = malloc(sizeof *page);
    if (!page)
        return NULL;
    ksettle__text_format(page->headers, sizeof page->headers,
                         "default-src 'none'; script-src 'sha256-%s'; "
                         "style-src 'sha256-%s'; connect-src 'self'; img-src data:; "
                         "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
                         "require-trusted-types-for 'script'",
                         script, style);
    page->base = (ksettle__response){.produce = produce,
                                     .share = KSETTLE__SHARE_BULK,
                                     .status = 200,
                                     .content_type = "text/html; charset=utf-8",
                                     .header_name = "Content-Security-Policy:",
                                     .header_value = page->headers};
    return &page->base;
}
