#include "object/base64.h"

#include <ksettle/object.h>
#include <openssl/evp.h>
#include <string.h>

enum {
    LARGEST_ENCODED = 1024 * 1024 * 1024
};

bool ksettle__decode_base64(const char *text, ksettle__buffer *out)
{
    unsigned char group[4];
    size_t filled = 0;
    size_t padding = 0;
    for (; *text; text++) {
        if (strchr(" \t\r\n", *text))
            continue;
        padding += *text == '=';
        if (padding > 2 || (padding > 0 && *text != '='))
            return false;
        group[filled++] = (unsigned char)*text;
        if (filled < sizeof group)
            continue;
        unsigned char bytes[3];
        if (EVP_DecodeBlock(bytes, group, sizeof group) != sizeof bytes ||
            !ksettle__buffer_append(out, bytes, sizeof bytes - padding))
            return false;
        filled = 0;
    }
    return filled == 0;
}

static bool encode(const void *data, size_t size, ksettle__buffer *out)
{
    out->failed |= size > LARGEST_ENCODED;
    if (!ksettle__buffer_reserve(out, (size + 2) / 3 * 4))
        return false;
    out->size += (size_t)EVP_EncodeBlock((unsigned char *)out->data + out->size, data, (int)size);
    return true;
}

bool ksettle__encode_base64(const char *text, ksettle__buffer *out)
{
    return encode(text, strlen(text), out);
}

json_t *ksettle_base64(const void *data, size_t size)
{
    ksettle__buffer text = {0};
    json_t *string = NULL;
    if (encode(data, size, &text))
        string = json_stringn_nocheck(ksettle__buffer_text(&text), text.size);
    ksettle__buffer_free(&text);
    return string;
}
