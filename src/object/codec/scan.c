#include "object/codec/scan.h"

#include "base/macros.h"
#include "base/text.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>

enum {
    /* With this set, '[' is '{' and ']' is '}'. */
    CASE_BIT = 0x20,
    /* managedFields and templates lie this deep in a watch event. */
    DEEPEST_JUMP = 4,
    SHORTEST_JUMP = 64,
    OPENING_BIT = 0x02, /* set in [ and {, clear in ] and } */
    CURLY_SHIFT = 5,    /* the bit that tells { and } from [ and ] */
};

/* The classifiers: one for each instruction set, and a portable one. */

static const uint64_t each_byte = UINT64_MAX / 0xFF;

/* Sets the top bit of each byte of `word` that equals `byte`. Other bits mean nothing. */
static uint64_t word_equals(uint64_t word, uint8_t byte)
{
    const uint64_t difference = word ^ each_byte * byte;
    return ~(((difference & each_byte * 0x7F) + each_byte * 0x7F) | difference);
}

/* Gathers the top bit of each byte. */
static uint64_t word_mask(uint64_t word)
{
    return (word >> 7 & each_byte) * 0x0102040810204080U >> 56;
}

static uint64_t little_endian_word(const char *bytes)
{
    const uint8_t *b = (const uint8_t *)bytes;
    return (uint64_t)b[0] | (uint64_t)b[1] << 8 | (uint64_t)b[2] << 16 | (uint64_t)b[3] << 24 |
           (uint64_t)b[4] << 32 | (uint64_t)b[5] << 40 | (uint64_t)b[6] << 48 |
           (uint64_t)b[7] << 56;
}

static void classify_portable(const char *bytes, size_t count, ksettle__masks *masks)
{
    for (size_t n = 0; n < count; n++, bytes += KSETTLE__BLOCK_SIZE) {
        uint64_t quotes = 0, backslashes = 0, brackets = 0, unusual = 0;
        for (int i = 0; i < KSETTLE__BLOCK_SIZE; i += 8) {
            const uint64_t word = little_endian_word(bytes + i);
            const uint64_t folded = word | each_byte * CASE_BIT;
            quotes |= word_mask(word_equals(word, '"')) << i;
            backslashes |= word_mask(word_equals(word, '\\')) << i;
            brackets |= word_mask(word_equals(folded, '{') | word_equals(folded, '}')) << i;
            unusual |= word_mask(word | word_equals(word & each_byte * 0xE0, 0)) << i;
        }
        masks->quotes[n] = quotes;
        masks->backslashes[n] = backslashes;
        masks->brackets[n] = brackets;
        masks->unusual[n] = unusual;
    }
}

#if defined(__SSE2__)
#include <immintrin.h>

/* As signed bytes, all the unusual ones are below ' '. */

static uint64_t sse2_mask(__m128i matches)
{
    return (uint32_t)_mm_movemask_epi8(matches);
}

static __m128i sse2_equals(__m128i bytes, char byte)
{
    return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte));
}

static void classify_sse2(const char *bytes, size_t count, ksettle__masks *masks)
{
    for (size_t n = 0; n < count; n++, bytes += KSETTLE__BLOCK_SIZE) {
        uint64_t quotes = 0, backslashes = 0, brackets = 0, unusual = 0;
        for (int i = 0; i < KSETTLE__BLOCK_SIZE; i += 16) {
            const __m128i part = _mm_loadu_si128((const void *)(bytes + i));
            const __m128i folded = _mm_or_si128(part, _mm_set1_epi8(CASE_BIT));
            const __m128i either = _mm_or_si128(sse2_equals(folded, '{'), sse2_equals(folded, '}'));
            quotes |= sse2_mask(sse2_equals(part, '"')) << i;
            backslashes |= sse2_mask(sse2_equals(part, '\\')) << i;
            brackets |= sse2_mask(either) << i;
            unusual |= sse2_mask(_mm_cmplt_epi8(part, _mm_set1_epi8(' '))) << i;
        }
        masks->quotes[n] = quotes;
        masks->backslashes[n] = backslashes;
        masks->brackets[n] = brackets;
        masks->unusual[n] = unusual;
    }
}

#define AVX2 __attribute__((target("avx2")))

AVX2 static uint64_t avx2_mask(__m256i low, __m256i high)
{
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)_mm256_movemask_epi8(high) << 32;
}

AVX2 static __m256i avx2_equals(__m256i bytes, char byte)
{
    return _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(byte));
}

AVX2 static __m256i avx2_brackets(__m256i bytes)
{
    const __m256i folded = _mm256_or_si256(bytes, _mm256_set1_epi8(CASE_BIT));
    return _mm256_or_si256(avx2_equals(folded, '{'), avx2_equals(folded, '}'));
}

AVX2 static void classify_avx2(const char *bytes, size_t count, ksettle__masks *masks)
{
    for (size_t n = 0; n < count; n++, bytes += KSETTLE__BLOCK_SIZE) {
        const __m256i low = _mm256_loadu_si256((const void *)bytes);
        const __m256i high = _mm256_loadu_si256((const void *)(bytes + sizeof low));
        const __m256i space = _mm256_set1_epi8(' ');
        masks->quotes[n] = avx2_mask(avx2_equals(low, '"'), avx2_equals(high, '"'));
        masks->backslashes[n] = avx2_mask(avx2_equals(low, '\\'), avx2_equals(high, '\\'));
        masks->brackets[n] = avx2_mask(avx2_brackets(low), avx2_brackets(high));
        masks->unusual[n] =
            avx2_mask(_mm256_cmpgt_epi8(space, low), _mm256_cmpgt_epi8(space, high));
    }
}

const ksettle__classifier *ksettle__classifiers(void)
{
    static const ksettle__classifier all[] = {
        {"avx2", classify_avx2}, {"sse2", classify_sse2}, {"portable", classify_portable}, {0}};
    if (__builtin_cpu_supports("avx2"))
        return all;
    return all + 1;
}

#elif defined(__ARM_NEON) && defined(__AARCH64EL__)
#include <arm_neon.h>

/* NEON has no instruction for this: give each byte its bit, and add neighbours until 8 are left. */
static uint64_t neon_mask(const uint8x16_t matches[4])
{
    const uint8x16_t bits = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201U));
    const uint8x16_t low = vpaddq_u8(vandq_u8(matches[0], bits), vandq_u8(matches[1], bits));
    const uint8x16_t high = vpaddq_u8(vandq_u8(matches[2], bits), vandq_u8(matches[3], bits));
    const uint8x16_t all = vpaddq_u8(low, high);
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(all, all)), 0);
}

static uint8x16_t neon_equals(uint8x16_t bytes, uint8_t byte)
{
    return vceqq_u8(bytes, vdupq_n_u8(byte));
}

static void classify_neon(const char *bytes, size_t count, ksettle__masks *masks)
{
    for (size_t n = 0; n < count; n++, bytes += KSETTLE__BLOCK_SIZE) {
        uint8x16_t quotes[4], backslashes[4], brackets[4], unusual[4];
        for (size_t i = 0; i < 4; i++) {
            const uint8x16_t part = vld1q_u8((const uint8_t *)bytes + i * sizeof part);
            const uint8x16_t folded = vorrq_u8(part, vdupq_n_u8(CASE_BIT));
            quotes[i] = neon_equals(part, '"');
            backslashes[i] = neon_equals(part, '\\');
            brackets[i] = vorrq_u8(neon_equals(folded, '{'), neon_equals(folded, '}'));
            unusual[i] = vcltq_s8(vreinterpretq_s8_u8(part), vdupq_n_s8(' '));
        }
        masks->quotes[n] = neon_mask(quotes);
        masks->backslashes[n] = neon_mask(backslashes);
        masks->brackets[n] = neon_mask(brackets);
        masks->unusual[n] = neon_mask(unusual);
    }
}

const ksettle__classifier *ksettle__classifiers(void)
{
    static const ksettle__classifier all[] = {
        {"neon", classify_neon}, {"portable", classify_portable}, {0}};
    return all;
}

#else

const ksettle__classifier *ksettle__classifiers(void)
{
    static const ksettle__classifier all[] = {{"portable", classify_portable}, {0}};
    return all;
}

#endif

/* The scan, which reads their masks. */

static uint32_t first_bit(uint64_t mask)
{
    return (uint32_t)__builtin_ctzll(mask);
}

/* `count` is from 1 to 64. */
static uint64_t low_bits(uint32_t count)
{
    return UINT64_MAX >> (KSETTLE__BLOCK_SIZE - count);
}

/* Each opening quote, and the bytes from there up to its closing one. */
static uint64_t between_quotes(uint64_t quotes)
{
    quotes ^= quotes << 1;
    quotes ^= quotes << 2;
    quotes ^= quotes << 4;
    quotes ^= quotes << 8;
    quotes ^= quotes << 16;
    return quotes ^ quotes << 32;
}

/* The backslashes that start an escape, as opposed to those that are escaped. */
static uint64_t escape_starts(uint64_t backslashes, bool first_is_escaped)
{
    backslashes &= ~(uint64_t)first_is_escaped;
    if (!(backslashes & backslashes << 1))
        return backslashes;
    uint64_t starts = 0;
    while (backslashes) {
        const uint64_t start = backslashes & -backslashes;
        starts |= start;
        backslashes &= ~(start | start << 1);
    }
    return starts;
}

static void note_jump(ksettle__scan *scan, uint32_t start, uint32_t end)
{
    if (end - start >= SHORTEST_JUMP && scan->jump_count < KSETTLE__MAX_JUMPS)
        scan->jumps[scan->jump_count++] = (ksettle__extent){start, end};
}

static uint32_t stop(ksettle__scan *scan, ksettle__scan_state state, uint32_t index)
{
    scan->state = state;
    return index + 1;
}

/* Returns how many of the `size` bytes belong to the value. */
static uint32_t follow_brackets(ksettle__scan *scan, const char *bytes, uint32_t size,
                                uint64_t brackets)
{
    const uint32_t base = scan->size;
    uint32_t depth = scan->depth;
    for (; brackets; brackets &= brackets - 1) {
        const uint32_t i = first_bit(brackets);
        const uint32_t bracket = (uint8_t)bytes[i];
        const uint32_t curly = bracket >> CURLY_SHIFT & 1;
        if (bracket & OPENING_BIT) {
            if (depth == KSETTLE__MAX_DEPTH)
                return stop(scan, KSETTLE__SCAN_TOO_DEEP, i);
            scan->open[depth++] = (base + i) << 1 | curly;
            continue;
        }
        if (depth == 0 || (scan->open[--depth] & 1) != curly)
            return stop(scan, KSETTLE__SCAN_BAD_BRACKET, i);
        if (depth >= DEEPEST_JUMP)
            continue;
        if (depth == 0)
            return stop(scan, KSETTLE__SCAN_DONE, i);
        note_jump(scan, scan->open[depth] >> 1, base + i + 1);
    }
    scan->depth = depth;
    return size;
}

/* Checks one byte of a string. `escaped` is whether a backslash is just before it. */
static ksettle__scan_state check_byte(ksettle__scan *scan, uint8_t byte, uint32_t index,
                                      bool escaped)
{
    if (scan->hex_digits_due > 0) {
        scan->hex_digits_due--;
        if (!isxdigit(byte))
            return KSETTLE__SCAN_BAD_ESCAPE;
        return KSETTLE__SCAN_UNFINISHED;
    }
    if (escaped) {
        if (!byte || !strchr("\\/bfnrtu", byte))
            return KSETTLE__SCAN_BAD_ESCAPE;
        if (byte == 'u')
            scan->hex_digits_due = 4;
        return KSETTLE__SCAN_UNFINISHED;
    }
    if (byte < ' ')
        return KSETTLE__SCAN_BAD_CONTROL;
    if (byte == '\\') /* only those outside strings come here */
        return KSETTLE__SCAN_BAD_ESCAPE;
    if (scan->non_ascii.end == 0)
        scan->non_ascii.start = scan->size + index;
    scan->non_ascii.end = scan->size + index + 1;
    return KSETTLE__SCAN_UNFINISHED;
}

/* Checks the bytes in `suspects`, and hex digits. Returns how many bytes belong to the value. */
static uint32_t check_text(ksettle__scan *scan, const char *bytes, uint32_t size, uint64_t suspects,
                           uint64_t escaped)
{
    suspects = (suspects | (scan->hex_digits_due > 0)) & low_bits(size);
    while (suspects) {
        const uint32_t i = first_bit(suspects);
        const ksettle__scan_state state = check_byte(scan, (uint8_t)bytes[i], i, escaped >> i & 1);
        if (state != KSETTLE__SCAN_UNFINISHED)
            return stop(scan, state, i);
        suspects &= suspects - 1;
        if (scan->hex_digits_due > 0 && i + 1 < size)
            suspects |= (uint64_t)2 << i;
    }
    return size;
}

/* `bytes` is block `n` of `masks`, with spaces after the first `size`. */
static uint32_t scan_block(ksettle__scan *scan, const char *bytes, uint32_t size,
                           const ksettle__masks *masks, size_t n)
{
    const uint64_t starts = escape_starts(masks->backslashes[n], scan->in_escape);
    const uint64_t escaped = starts << 1 | scan->in_escape;
    const uint64_t strings =
        between_quotes(masks->quotes[n] & ~escaped) ^ -(uint64_t)scan->in_string;
    const uint64_t suspects =
        (escaped & ~masks->quotes[n]) | (masks->unusual[n] & strings) | (starts & ~strings);

    uint32_t taken = follow_brackets(scan, bytes, size, masks->brackets[n] & ~strings);
    if (suspects || scan->hex_digits_due > 0)
        taken = check_text(scan, bytes, taken, suspects, escaped);
    scan->in_string = strings >> (size - 1) & 1;
    scan->in_escape = starts >> (size - 1) & 1;
    scan->size += taken;
    return taken;
}

/* Takes several whole blocks, or what is left of the last one. */
static size_t scan_blocks(ksettle__scan *scan, const char *bytes, size_t size)
{
    char padded[KSETTLE__BLOCK_SIZE];
    const uint32_t each = (uint32_t)KSETTLE__MIN(size, sizeof padded);
    size_t count = KSETTLE__MIN(size / sizeof padded, (size_t)KSETTLE__MAX_BLOCKS);
    if (count == 0) {
        bytes = memcpy(memset(padded, ' ', sizeof padded), bytes, size);
        count = 1;
    }
    ksettle__masks masks;
    scan->classify(bytes, count, &masks);
    size_t taken = 0;
    for (size_t n = 0; n < count && scan->state == KSETTLE__SCAN_UNFINISHED; n++)
        taken += scan_block(scan, bytes + taken, each, &masks, n);
    return taken;
}

void ksettle__scan_start(ksettle__scan *scan)
{
    memset(scan, 0, offsetof(ksettle__scan, jumps));
    scan->classify = ksettle__classifiers()->classify;
    scan->limit = KSETTLE__MAX_DOCUMENT_SIZE;
}

size_t ksettle__scan_feed(ksettle__scan *scan, const char *data, size_t size)
{
    assert(scan->classify && scan->size <= scan->limit);
    const size_t allowed = KSETTLE__MIN(size, scan->limit - scan->size);
    size_t taken = 0;
    while (taken < allowed && scan->state == KSETTLE__SCAN_UNFINISHED)
        taken += scan_blocks(scan, data + taken, allowed - taken);
    if (taken < size && scan->state == KSETTLE__SCAN_UNFINISHED)
        scan->state = KSETTLE__SCAN_TOO_LARGE;
    return taken;
}

bool ksettle__scan_is_utf8(const ksettle__scan *scan, const char *data)
{
    assert(scan->state == KSETTLE__SCAN_DONE);
    const size_t end = scan->non_ascii.end;
    for (size_t i = scan->non_ascii.start, length; i < end; i += length) {
        length = 1;
        if ((uint8_t)data[i] >= 0x80)
            length = ksettle__text_utf8_length(data + i, end - i);
        if (length == 0)
            return false;
    }
    return true;
}

uint32_t ksettle__scan_jump(const ksettle__scan *scan, size_t start)
{
    for (uint32_t i = 0; i < scan->jump_count; i++) {
        if (scan->jumps[i].start == start)
            return scan->jumps[i].end;
    }
    return 0;
}
