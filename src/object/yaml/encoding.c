#include "object/yaml/encoding.h"

#include "base/error.h"
#include "base/text.h"

#include <errno.h>
#include <iconv.h>
#include <limits.h>
#include <openssl/evp.h>
#include <string.h>

#define BLANKS " \t\r\n"

size_t ksettle__count_line_breaks(const char *text, size_t size)
{
    size_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += text[i] == '\n';
    return count;
}

void ksettle__trim(ksettle__buffer *text)
{
    if (text->size > 0)
        ksettle__buffer_consume(text, strspn(text->data, BLANKS));
    while (text->size > 0 && strchr(BLANKS, text->data[text->size - 1]))
        text->data[--text->size] = '\0';
}

/* By the byte order mark, or else by the zeros in a first character, which is ASCII. */
static const char *wide_encoding(const unsigned char *bytes, size_t size)
{
    if (size < 2)
        return NULL;
    const bool little = (bytes[0] == 0xFF && bytes[1] == 0xFE) || (bytes[0] && !bytes[1]);
    const bool big = (bytes[0] == 0xFE && bytes[1] == 0xFF) || (!bytes[0] && bytes[1]);
    if (little && size >= 4 && !bytes[2] && !bytes[3])
        return "UTF-32LE";
    if (size >= 4 && !bytes[0] && !bytes[1] && bytes[3])
        return "UTF-32BE";
    if (little)
        return "UTF-16LE";
    return big ? "UTF-16BE" : NULL;
}

static int convert(const char *encoding, const void *data, size_t size, const char *file_name,
                   ksettle__buffer *text, ksettle_error **error)
{
    size_t room = size + size / 2;
    if (!ksettle__buffer_reserve(text, room))
        return KSETTLE__NOMEM(error);
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return errno == ENOMEM
                   ? KSETTLE__NOMEM(error)
                   : KSETTLE__FAIL(error, KSETTLE_EINVAL,
                                   "%s: this system cannot read %s; save the file as UTF-8",
                                   file_name, encoding);
    char *in; /* iconv() only reads it, but is declared without const */
    memcpy(&in, &data, sizeof in);
    char *out = text->data;
    iconv(converter, &in, &size, &out, &room);
    iconv_close(converter);
    *out = '\0';
    text->size = (size_t)(out - text->data);
    if (size > 0)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "%s:%zu: not valid %s text", file_name,
                             1 + ksettle__count_line_breaks(text->data, text->size), encoding);
    return 0;
}

/* CR, CRLF and the CR CR LF of a file that was converted twice each become one LF. */
static void unify_line_ends(ksettle__buffer *text)
{
    char *data = text->data;
    size_t kept = 0;
    for (size_t i = 0; i < text->size; i++) {
        if (data[i] != '\r')
            data[kept++] = data[i];
        else if (data[i + 1] != '\n' && (data[i + 1] != '\r' || data[i + 2] != '\n'))
            data[kept++] = '\n';
    }
    data[kept] = '\0';
    text->size = kept;
}

static int check_utf8(const ksettle__buffer *text, const char *file_name, ksettle_error **error)
{
    for (size_t i = 0, length; i < text->size; i += length) {
        const char *at = text->data + i;
        length = (unsigned char)*at < 0x80 ? 1 : ksettle__text_utf8_length(at, text->size - i);
        if (length == 0 || *at == '\0')
            return KSETTLE__FAIL(error, KSETTLE_EINVAL, "%s:%zu: not UTF-8 or UTF-16 text",
                                 file_name, 1 + ksettle__count_line_breaks(text->data, i));
    }
    return 0;
}

int ksettle__decode_text(const void *data, size_t size, const char *file_name,
                         ksettle__buffer *text, ksettle_error **error)
{
    const char *encoding = wide_encoding(data, size);
    if (encoding) {
        const int rc = convert(encoding, data, size, file_name, text, error);
        if (rc)
            return rc;
    } else if (!ksettle__buffer_append(text, size ? data : "", size)) {
        return KSETTLE__NOMEM(error);
    }
    unify_line_ends(text);
    if (ksettle__text_starts_with(text->data, KSETTLE__BOM))
        ksettle__buffer_consume(text, strlen(KSETTLE__BOM));
    return check_utf8(text, file_name, error);
}

bool ksettle__decode_base64(const char *text, ksettle__buffer *out)
{
    unsigned char group[4];
    size_t filled = 0;
    size_t padding = 0;
    for (; *text; text++) {
        if (strchr(BLANKS, *text))
            continue;
        padding += *text == '=';
        if (padding > (*text == '=' ? 2 : 0))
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

bool ksettle__encode_base64(const char *text, ksettle__buffer *out)
{
    const size_t size = strlen(text);
    out->failed |= size > INT_MAX / 2;
    if (!ksettle__buffer_reserve(out, (size + 2) / 3 * 4))
        return false;
    out->size += (size_t)EVP_EncodeBlock((unsigned char *)out->data + out->size,
                                         (const unsigned char *)text, (int)size);
    return true;
}
