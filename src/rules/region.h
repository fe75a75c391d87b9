/* Memory for the many small parts of what was parsed, freed together. Zero is empty. */
#ifndef KSETTLE_RULES_REGION_H
#define KSETTLE_RULES_REGION_H

#include "base/vector.h"

typedef struct ksettle__region {
    ksettle__vector blocks;
} ksettle__region;

/* Zeroed bytes, and a copy with a NUL after it. NULL without memory. */
void *ksettle__region_alloc(ksettle__region *region, size_t size);
char *ksettle__region_text(ksettle__region *region, const char *text, size_t size);

void ksettle__region_free(ksettle__region *region);

#endif
