#ifndef KSETTLE_OBJECT_BASE64_H
#define KSETTLE_OBJECT_BASE64_H

#include "base/buffer.h"

/* Appends the decoded bytes; white space is ignored. False if malformed or `out` has failed. */
bool ksettle__decode_base64(const char *text, ksettle__buffer *out);

/* Appends the encoded text. False if `out` has failed. */
bool ksettle__encode_base64(const char *text, ksettle__buffer *out);

#endif
