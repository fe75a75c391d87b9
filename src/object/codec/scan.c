#include "object/codec/scan.h"

#include "base/macros.h"
#include "base/text.h"
#include "object/codec/span.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>

enum {
    BLOCK_SIZE = 64,
    /* With this set, '[' is '{' and ']' is '}'. */
    CASE_BIT = 0x20,
    /* managedFields and templates lie this deep in a watch event. */
    DEEPEST_JUMP = 4,
    SHORTEST_JUMP = 64,
    OPENING_BIT = 0x02, /* set in [ and {, clear in ] and } */
    CURLY_SHIFT = 5,    /* the bit that tells { and } from [ and ] */
};

/* Finding the bytes that matter to JSON, with the compiler's vectors. */

/* Bit n of each stands for byte n of a block. */
typedef struct block_masks {
    uint64_t quotes;
    uint64_t backslashes;
    uint64_t brackets; /* [ ] { } */
    uint64_t unusual;  /* below 0x20, or past 0x7F */
} block_masks;

static block_masks classify(const char *block)
{
    block_masks masks = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < BLOCK_SIZE; i += sizeof(ksettle__bytes)) {
        const ksettle__bytes bytes = ksettle__bytes_at(block + i);
        const ksettle__bytes folded = bytes | (int8_t)CASE_BIT;
        masks.quotes |= ksettle__mask_of(bytes == '"') << i;
        masks.backslashes |= ksettle__mask_of(bytes == '\\') << i;
        masks.brackets |= ksettle__mask_of((folded == '{') | (folded == '}')) << i;
        masks.unusual |= ksettle__mask_of(bytes < ' ') << i; /* they are signed */
    }
    return masks;
}

/* The scan, which reads those masks. */

static uint32_t first_bit(uint64_t mask)
{
    return (uint32_t)__builtin_ctzll(mask);
}

/* `count` is from 1 to 64. */
static uint64_t low_bits(uint32_t count)
{
    return UINT64_MAX >> (BLOCK_SIZE - count);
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

/* Takes a block, or the `size` bytes that are left of the last one. */
static uint32_t scan_block(ksettle__scan *scan, const char *bytes, uint32_t size)
{
    char padded[BLOCK_SIZE];
    if (size < sizeof padded)
        bytes = memcpy(memset(padded, ' ', sizeof padded), bytes, size);
    const block_masks masks = classify(bytes);
    const uint64_t starts = escape_starts(masks.backslashes, scan->in_escape);
    const uint64_t escaped = starts << 1 | scan->in_escape;
    const uint64_t strings = between_quotes(masks.quotes & ~escaped) ^ -(uint64_t)scan->in_string;
    const uint64_t suspects =
        (escaped & ~masks.quotes) | (masks.unusual & strings) | (starts & ~strings);

    uint32_t taken = follow_brackets(scan, bytes, size, masks.brackets & ~strings);
    if (suspects || scan->hex_digits_due > 0)
        taken = check_text(scan, bytes, taken, suspects, escaped);
    scan->in_string = strings >> (size - 1) & 1;
    scan->in_escape = starts >> (size - 1) & 1;
    scan->size += taken;
    return taken;
}

void ksettle__scan_start(ksettle__scan *scan)
{
    memset(scan, 0, offsetof(ksettle__scan, jumps));
    scan->limit = KSETTLE__MAX_DOCUMENT_SIZE;
}

size_t ksettle__scan_feed(ksettle__scan *scan, const char *data, size_t size)
{
    assert(scan->size <= scan->limit);
    const size_t allowed = KSETTLE__MIN(size, scan->limit - scan->size);
    size_t taken = 0;
    while (taken < allowed && scan->state == KSETTLE__SCAN_UNFINISHED)
        taken +=
            scan_block(scan, data + taken, (uint32_t)KSETTLE__MIN(allowed - taken, BLOCK_SIZE));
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
