/*
 * Holds the scanner's vector code against a reading of one byte at a time. It needs only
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

static bool scans_alike(uint64_t seed, unsigned *states_seen)
{
    ksettle__random random = {seed};
    char text[TEXT_SIZE];
    const size_t size = make_text(text, &random);
    size_t expected_size;
    const ksettle__scan_state expected = plain_scan(text, size, &expected_size);
    *states_seen |= 1U << expected;

    ksettle__scan scan;
    ksettle__scan_start(&scan);
    size_t taken = 0;
    while (taken < size && scan.state == KSETTLE__SCAN_UNFINISHED) {
        const size_t chunk = 1 + ksettle__random_below(&random, seed % 2 ? 70 : TEXT_SIZE);
        taken += ksettle__scan_feed(&scan, text + taken, KSETTLE__MIN(chunk, size - taken));
    }
    return scan.state == expected && taken == expected_size;
}

/* In a string or outside one, and at any place in two blocks. */
static bool reads_byte_alike(uint8_t byte, size_t place, bool in_string)
{
    const size_t size = 140;
    char text[TEXT_SIZE] = "";
    memset(text, ' ', size);
    text[0] = '[';
    text[size - 1] = ']';
    if (in_string)
        text[1] = text[size - 2] = '"';
    text[2 + place] = (char)byte;
    size_t expected_size;
    const ksettle__scan_state expected = plain_scan(text, size, &expected_size);
    ksettle__scan scan;
    ksettle__scan_start(&scan);
    return ksettle__scan_feed(&scan, text, size) == expected_size && scan.state == expected &&
           (scan.non_ascii.end > 0) == (in_string && byte > 0x7F);
}

int main(void)
{
    for (unsigned i = 0; i < 256 * 128 * 2; i++) {
        if (!reads_byte_alike((uint8_t)i, i / 256 % 128, i / 256 / 128)) {
            printf("byte %u is read wrongly at %u\n", i % 256, i / 256 % 128);
            return EXIT_FAILURE;
        }
    }
    unsigned states_seen = 0;
    for (unsigned seed = 0; seed < ROUNDS; seed++) {
        if (!scans_alike(seed, &states_seen)) {
            printf("the scan is wrong with seed %u\n", seed);
            return EXIT_FAILURE;
        }
    }
    const bool thorough = states_seen == (2U << KSETTLE__SCAN_BAD_CONTROL) - 1;
    puts(thorough ? "it agrees" : "some outcomes were never tried");
    return thorough ? EXIT_SUCCESS : EXIT_FAILURE;
}
