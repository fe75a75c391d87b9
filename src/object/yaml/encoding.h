/* From bytes as they are stored to text. */
#ifndef KSETTLE_CONFIG_ENCODING_H
#define KSETTLE_CONFIG_ENCODING_H

#include "base/buffer.h"

#include <ksettle/common.h>

#define KSETTLE__BOM "\xEF\xBB\xBF"

/*
 * Fills the empty buffer `text` with UTF-8 that has no NUL and no leading byte order mark, and
 * whose lines end in LF. Fails with KSETTLE_EINVAL, naming the file and the line.
 */
int ksettle__decode_text(const void *data, size_t size, const char *file_name,
                         ksettle__buffer *text, ksettle_error **error);

/* Appends the decoded bytes; white space is ignored. False if malformed or `out` has failed. */
bool ksettle__decode_base64(const char *text, ksettle__buffer *out);

/* Appends the encoded text. False if `out` has failed. */
bool ksettle__encode_base64(const char *text, ksettle__buffer *out);

size_t ksettle__count_line_breaks(const char *text, size_t size);

/* Drops the white space at both ends. */
void ksettle__trim(ksettle__buffer *text);

#endif
