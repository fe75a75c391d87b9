/* Finds the bytes that matter to JSON, 64 at a time, with the processor's vector instructions. */
#ifndef KSETTLE_CODEC_BLOCKS_H
#define KSETTLE_CODEC_BLOCKS_H

#include <ksettle/common.h>

enum {
    KSETTLE__BLOCK_SIZE = 64,
    KSETTLE__MAX_BLOCKS = 8,
};

/* A mask for each of several blocks. Bit n stands for byte n. */
typedef struct ksettle__masks {
    uint64_t quotes[KSETTLE__MAX_BLOCKS];
    uint64_t backslashes[KSETTLE__MAX_BLOCKS];
    uint64_t brackets[KSETTLE__MAX_BLOCKS]; /* [ ] { } */
    uint64_t unusual[KSETTLE__MAX_BLOCKS];  /* below 0x20, or past 0x7F */
} ksettle__masks;

/* Reads `count` whole blocks. */
typedef void (*ksettle__classify_fn)(const char *bytes, size_t count, ksettle__masks *masks);

typedef struct ksettle__classifier {
    const char *name;
    ksettle__classify_fn classify;
} ksettle__classifier;

/* Those that this processor can run, from the fastest to the portable one; then a NULL name. */
const ksettle__classifier *ksettle__classifiers(void);

#endif
