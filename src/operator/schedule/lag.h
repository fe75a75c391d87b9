/* The writes of a key's last run that the caches have yet to show. Zero is none. */
#ifndef KSETTLE_CONTROLLER_SCHEDULE_LAG_H
#define KSETTLE_CONTROLLER_SCHEDULE_LAG_H

#include "operator/cache.h"
#include "operator/effect.h"

typedef struct ksettle__lag {
    ksettle__vector awaited;
    bool unknown; /* and one that could not be noted, which is never shown */
} ksettle__lag;

/* Waits for each of `caches` that holds the resource. A NULL `effect` is one that is not known. */
void ksettle__lag_add(ksettle__lag *lag, const ksettle__vector *caches,
                      const ksettle__effect *effect);

bool ksettle__lag_is_over(const ksettle__lag *lag);
void ksettle__lag_clear(ksettle__lag *lag);

#endif
