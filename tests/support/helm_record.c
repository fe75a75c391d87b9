#include "support/helm_record.h"

#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

/* Frees `bytes`. */
static unsigned char *encode(unsigned char *bytes, size_t *size)
{
    unsigned char *text = malloc(*size / 3 * 4 + 5);
    if (!text)
        abort();
    *size = (size_t)EVP_EncodeBlock(text, bytes, (int)*size);
    free(bytes);
    return text;
}

json_t *helm_record_new(const char *kind, const void *release, size_t size, size_t cut)
{
    z_stream stream = {.next_in = release, .avail_in = (uInt)size};
    deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
    stream.avail_out = (uInt)deflateBound(&stream, size);
    unsigned char *bytes = stream.next_out = malloc(stream.avail_out);
    if (deflate(&stream, Z_FINISH) != Z_STREAM_END)
        abort();
    size = stream.total_out - cut;
    deflateEnd(&stream);

    bytes = encode(bytes, &size);
    if (strcmp(kind, "Secret") == 0)
        bytes = encode(bytes, &size);
    json_t *record =
        json_pack("{ss s{ss ss} s{ss}}", "kind", kind, "metadata", "name",
                  "sh.helm.release.v1.shop.v1", "namespace", "store", "data", "release", bytes);
    free(bytes);
    return record;
}
