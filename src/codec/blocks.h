/* Finds the bytes that matter to JSON, 64 at a time, with the processor's vector instructions. */
#ifndef KSETTLE_CODEC_BLOCKS_H
#define KSETTLE_CODEC_BLOCKS_H

#include <ksettle/common.h>

enum {
    KSETTLE__BLOCK_SIZE = 64
};

/* Bit n stands for byte n. */
typedef struct ksettle__block {
    uint64_t quotes;
    uint64_t backslashes;
    uint64_t brackets; /* [ ] { } */
    uint64_t unusual;  /* below 0x20, or past 0x7F */
} ksettle__block;

/* Reads exactly KSETTLE__BLOCK_SIZE bytes. */
typedef void (*ksettle__classify_fn)(const char *bytes, ksettle__block *block);

typedef struct ksettle__classifier {
    const char *name;
    ksettle__classify_fn classify;
} ksettle__classifier;

/* Those that this processor can run, from the fastest to the portable one; then a NULL name. */
const ksettle__classifier *ksettle__classifiers(void);

#endif
