/*
 * The first pass over a JSON object or array, and the only one that reads all of it. It finds the
 * end, in bytes that may come split anywhere, and checks the strings and the nesting. It also notes
 * where the large parts end, so that the second pass (json.h) can jump over them.
 */
#ifndef KSETTLE_CODEC_SCAN_H
#define KSETTLE_CODEC_SCAN_H

#include <ksettle/common.h>

enum {
    KSETTLE__MAX_DOCUMENT_SIZE = 16 * 1024 * 1024,
    KSETTLE__MAX_DEPTH = 1000,
    KSETTLE__MAX_JUMPS = 32,
};

typedef enum ksettle__scan_state {
    KSETTLE__SCAN_UNFINISHED,
    KSETTLE__SCAN_DONE,
    KSETTLE__SCAN_BAD_BRACKET,
    KSETTLE__SCAN_BAD_ESCAPE,
    KSETTLE__SCAN_BAD_CONTROL,
    KSETTLE__SCAN_TOO_DEEP,
    KSETTLE__SCAN_TOO_LARGE,
} ksettle__scan_state;

/* From the offset of one byte to the offset just past another. */
typedef struct ksettle__extent {
    uint32_t start;
    uint32_t end;
} ksettle__extent;

typedef struct ksettle__scan {
    ksettle__scan_state state;
    uint32_t limit; /* KSETTLE__MAX_DOCUMENT_SIZE, unless raised, to at most 1 GiB */
    uint32_t size;  /* how many bytes have been taken */
    uint32_t depth;
    uint32_t hex_digits_due;
    bool in_string;
    bool in_escape;
    ksettle__extent non_ascii; /* holds every such byte; empty if there is none */
    uint32_t jump_count;
    ksettle__extent jumps[KSETTLE__MAX_JUMPS];
    uint32_t open[KSETTLE__MAX_DEPTH]; /* each open bracket's offset << 1, and 1 if it is curly */
} ksettle__scan;

/* The first byte fed must be the opening bracket. */
void ksettle__scan_start(ksettle__scan *scan);

/* Takes bytes while the state is UNFINISHED, and returns how many. */
size_t ksettle__scan_feed(ksettle__scan *scan, const char *data, size_t size);

/* Whether `data`, which is all that a finished scan took, is valid UTF-8. */
bool ksettle__scan_is_utf8(const ksettle__scan *scan, const char *data);

/* The offset past the end of the object or array that starts at `start`, or 0 if none was noted. */
uint32_t ksettle__scan_jump(const ksettle__scan *scan, size_t start);

#endif
