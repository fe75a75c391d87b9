#include "object/codec/blocks.h"

/* With the case bit set, '[' is '{' and ']' is '}'. As signed bytes, all unusual ones are < ' '. */
enum {
    CASE_BIT = 0x20
};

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
    return __builtin_cpu_supports("avx2") ? all : all + 1;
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
