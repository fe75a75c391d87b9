/*
 * Holds each vector path of the scanner against a reading of one byte at a time. It needs only
 * libc, so that run-neon can build it for another processor.
 */
#include "base/macros.h"
#include "base/random.h"
#include "object/codec/scan.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROUNDS = 3000,
    TEXT_SIZE = 1500,
};

static bool masks_are_right(ksettle__classify_fn classify, const char *bytes)
{
    ksettle__masks masks;
    classify(bytes, KSETTLE__MAX_BLOCKS, &masks);
    for (size_t i = 0; i < KSETTLE__MAX_BLOCKS * KSETTLE__BLOCK_SIZE; i++) {
        const size_t n = i / KSETTLE__BLOCK_SIZE;
        const size_t bit = i % KSETTLE__BLOCK_SIZE;
        const uint8_t byte = (uint8_t)bytes[i];
        if ((masks.quotes[n] >> bit & 1) != (byte == '"') ||
            (masks.backslashes[n] >> bit & 1) != (byte == '\\') ||
            (masks.brackets[n] >> bit & 1) != (byte && strchr("[]{}", byte)) ||
            (masks.unusual[n] >> bit & 1) != (byte < 0x20 || byte > 0x7F))
            return false;
    }
    return true;
}

/* Every byte comes in every position, among changing neighbours. */
static bool classifies_every_byte(ksettle__classify_fn classify)
{
    char bytes[1 + KSETTLE__MAX_BLOCKS * KSETTLE__BLOCK_SIZE];
    for (size_t round = 0; round < 4 * 256; round++) {
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (char)(round + i * (round / 256 * 85));
        if (!masks_are_right(classify, bytes + 1))
            return false;
    }
    return true;
}

/* Leaves `*at` past the closing quote, or past the offending byte. */
static ksettle__scan_state pass_string(const char **at)
{
    for (char byte; (byte = *(*at)++) != '"';) {
        if ((uint8_t)byte < ' ')
            return KSETTLE__SCAN_BAD_CONTROL;
        if (byte != '\\')
            continue;
        if (!(byte = *(*at)++) || !strchr("\"\\/bfnrtu", byte))
            return KSETTLE__SCAN_BAD_ESCAPE;
        for (int digits = byte == 'u' ? 4 : 0; digits > 0; digits--) {
            if (!isxdigit((uint8_t) * (*at)++))
                return KSETTLE__SCAN_BAD_ESCAPE;
        }
    }
    return KSETTLE__SCAN_UNFINISHED;
}

static ksettle__scan_state plain_scan(const char *text, size_t size, size_t *taken)
{
    char closers[TEXT_SIZE];
    size_t depth = 0;
    ksettle__scan_state state = KSETTLE__SCAN_UNFINISHED;
    const char *at = text;
    while (state == KSETTLE__SCAN_UNFINISHED && at < text + size) {
        const char byte = *at++;
        if (byte == '"')
            state = pass_string(&at);
        else if (byte == '\\')
            state = KSETTLE__SCAN_BAD_ESCAPE;
        else if (byte == '[' || byte == '{')
            closers[depth++] = byte == '[' ? ']' : '}';
        else if ((byte == ']' || byte == '}') && (depth == 0 || closers[--depth] != byte))
            state = KSETTLE__SCAN_BAD_BRACKET;
        else if (depth == 0)
            state = KSETTLE__SCAN_DONE;
    }
    *taken = KSETTLE__MIN((size_t)(at - text), size);
    return at > text + size ? KSETTLE__SCAN_UNFINISHED : state;
}

/* Mostly well formed, so that a scan gets far, and dense with what must carry between blocks. */
static size_t make_text(char *text, ksettle__random *random)
{
    static const char *const in_strings[] = {"\\\\", "\\\"", "\\u00e9", "\\n",
                                             "}",    "[",    "é",       "abc"};
    char *end = stpcpy(text, "{");
    for (uint32_t members = ksettle__random_below(random, 16); members > 0; members--) {
        end = stpcpy(end, "[{\"");
        for (uint32_t parts = ksettle__random_below(random, 12); parts > 0; parts--)
            end =
                stpcpy(end, in_strings[ksettle__random_below(random, KSETTLE__COUNT(in_strings))]);
        end = stpcpy(end, "\":\n1}],");
    }
    end = stpcpy(end, "}\\\"\t");
    const size_t size = (size_t)(end - text);
    if (ksettle__random_below(random, 2))
        text[1 + ksettle__random_below(random, (uint32_t)size - 1)] =
            "\"\\]}[\nxu"[ksettle__random_below(random, 8)];
    return ksettle__random_below(random, 8) ? size : size / 2;
}

static bool scans_alike(ksettle__classify_fn classify, uint64_t seed, unsigned *states_seen)
{
    ksettle__random random = {seed};
    char text[TEXT_SIZE];
    const size_t size = make_text(text, &random);
    size_t expected_size;
    const ksettle__scan_state expected = plain_scan(text, size, &expected_size);
    *states_seen |= 1U << expected;

    ksettle__scan scan;
    ksettle__scan_start(&scan);
    scan.classify = classify;
    size_t taken = 0;
    while (taken < size && scan.state == KSETTLE__SCAN_UNFINISHED) {
        const size_t chunk = 1 + ksettle__random_below(&random, seed % 2 ? 70 : TEXT_SIZE);
        taken += ksettle__scan_feed(&scan, text + taken, KSETTLE__MIN(chunk, size - taken));
    }
    return scan.state == expected && taken == expected_size;
}

static bool check(const ksettle__classifier *path)
{
    if (!classifies_every_byte(path->classify)) {
        printf("%s: a mask is wrong\n", path->name);
        return false;
    }
    unsigned states_seen = 0;
    for (unsigned seed = 0; seed < ROUNDS; seed++) {
        if (!scans_alike(path->classify, seed, &states_seen)) {
            printf("%s: the scan is wrong with seed %u\n", path->name, seed);
            return false;
        }
    }
    const bool thorough = states_seen == (2U << KSETTLE__SCAN_BAD_CONTROL) - 1;
    printf("%s: %s\n", path->name, thorough ? "agrees" : "some outcomes were never tried");
    return thorough;
}

int main(void)
{
    bool agree = true;
    for (const ksettle__classifier *path = ksettle__classifiers(); path->name; path++)
        agree = check(path) && agree;
    return agree ? EXIT_SUCCESS : EXIT_FAILURE;
}
