/*
 * Runs of bytes, read a word at a time. Most strings in an object are shorter than 30 bytes, and
 * for those a call of memchr(), memcpy() or memcmp() costs more than the work, above all in musl.
 */
#ifndef KSETTLE_CODEC_SPAN_H
#define KSETTLE_CODEC_SPAN_H

#include <ksettle/common.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define KSETTLE__EACH_BYTE (UINT64_MAX / 0xFF)

typedef struct ksettle__span {
    const char *data;
    size_t size;
} ksettle__span;

/* Eight bytes, of which the first is the lowest. */
static inline uint64_t ksettle__word_at(const char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
        return __builtin_bswap64(word);
    return word;
}

typedef int8_t ksettle__bytes __attribute__((vector_size(16)));

static inline ksettle__bytes ksettle__bytes_at(const char *at)
{
    ksettle__bytes bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

/* Gathers a bit from each byte of the result of a comparison. */
static inline uint64_t ksettle__mask_of(ksettle__bytes matches)
{
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_epi8((__m128i)matches);
#else
    const uint64_t gather = 0x0102040810204080U;
    const uint64_t low = ksettle__word_at((const char *)&matches) & KSETTLE__EACH_BYTE;
    const uint64_t high = ksettle__word_at((const char *)&matches + 8) & KSETTLE__EACH_BYTE;
    return low * gather >> 56 | high * gather >> 56 << 8;
#endif
}

static inline void ksettle__span_advance(ksettle__span *span, size_t count)
{
    span->data += count;
    span->size -= count;
}

/* Returns the end of the copy. The last word overlaps the one before it, here and below. */
static inline char *ksettle__span_copy(char *out, ksettle__span span)
{
    if (span.size < 4 || span.size > 128) {
        memcpy(out, span.data, span.size);
    } else if (span.size < 8) {
        memcpy(out, span.data, 4);
        memcpy(out + span.size - 4, span.data + span.size - 4, 4);
    } else {
        for (size_t i = 0; i < span.size - 8; i += 8)
            memcpy(out + i, span.data + i, 8);
        memcpy(out + span.size - 8, span.data + span.size - 8, 8);
    }
    return out + span.size;
}

/* Whether `bytes`, which are at least as many, start with the span. */
static inline bool ksettle__span_starts(ksettle__span span, const char *bytes)
{
    if (span.size < 4)
        return span.size == 0 || memcmp(span.data, bytes, span.size) == 0;
    if (span.size < 8)
        return memcmp(span.data, bytes, 4) == 0 &&
               memcmp(span.data + span.size - 4, bytes + span.size - 4, 4) == 0;
    for (size_t i = 0; i < span.size - 8; i += 8)
        if (ksettle__word_at(span.data + i) != ksettle__word_at(bytes + i))
            return false;
    return ksettle__word_at(span.data + span.size - 8) == ksettle__word_at(bytes + span.size - 8);
}

static inline bool ksettle__span_is(ksettle__span span, const char *text)
{
    return span.size == strlen(text) && ksettle__span_starts(span, text);
}

#endif
