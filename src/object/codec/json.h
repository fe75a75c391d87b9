/*
 * The second pass: a cursor over a scanned JSON document. It checks the grammar of what it reads,
 * and not of what it skips. Once `malformed` is set it stands at the end, where every loop stops.
 *
 *     for (bool more = ksettle__json_enter(json); more; more = ksettle__json_next(json, '}'))
 *         read_value(json, ksettle__json_key(json));
 */
#ifndef KSETTLE_CODEC_JSON_H
#define KSETTLE_CODEC_JSON_H

#include "object/codec/document.h"

/* Scans text that must be one JSON object or array. Fails with KSETTLE_EPROTO or ELIMIT. */
int ksettle__document_from_json(ksettle__document *document, ksettle__scan *scan,
                                ksettle__span text, ksettle_error **error);

/* The error for a scan in any state but DONE. */
int ksettle__scan_fail(ksettle__scan_state state, ksettle_error **error);

typedef struct ksettle__json {
    const char *at;
    const char *end;
    const ksettle__document *document;
    bool malformed;
    bool has_escapes; /* the string or key that was read last does */
} ksettle__json;

static inline ksettle__json ksettle__json_open(const ksettle__document *document)
{
    const ksettle__span bytes = document->bytes;
    return (ksettle__json){.at = bytes.data, .end = bytes.data + bytes.size, .document = document};
}

/* The first byte of the next token, or NUL at the end. */
static inline char ksettle__json_peek(ksettle__json *json)
{
    for (; json->at < json->end; json->at++) {
        if (!ksettle__json_is_space(*json->at))
            return *json->at;
    }
    return '\0';
}

/* Steps into the object or array that was peeked at. False, and past it, if it is empty. */
bool ksettle__json_enter(ksettle__json *json);

/* Passes a comma and returns true, or passes `closer` and returns false. */
bool ksettle__json_next(ksettle__json *json, char closer);

/* These give the text between the quotes, with its escapes. A key's colon is passed too. */
ksettle__span ksettle__json_string(ksettle__json *json);
ksettle__span ksettle__json_key(ksettle__json *json);

/* The text of a number, true, false or null. */
ksettle__span ksettle__json_scalar(ksettle__json *json);

/* Passes any value. */
void ksettle__json_skip(ksettle__json *json);

/*
 * Writes at most `raw.size` bytes, with `nul` (up to 6 bytes) for \u0000 and U+FFFD for half a
 * surrogate pair. Returns their end.
 */
char *ksettle__json_unescape(char *out, ksettle__span raw, const char *nul);

/* The same, but faster, for the string or key that was read last. */
static inline char *ksettle__json_copy(const ksettle__json *json, char *out, ksettle__span raw,
                                       const char *nul)
{
    if (json->has_escapes)
        return ksettle__json_unescape(out, raw, nul);
    return ksettle__span_copy(out, raw);
}

/* Whether a string with escapes means `name`, which is ASCII of up to 64 bytes. */
bool ksettle__json_means(ksettle__span raw, const char *name);

/* Reads digits after an optional minus. False for anything else, or out of range. */
bool ksettle__json_integer(ksettle__span text, int64_t *value);

#endif
