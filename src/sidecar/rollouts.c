#include "sidecar/rollouts.h"

#include <stdlib.h>
#include <string.h>

static const double bucket_seconds[] = {1, 5, 15, 30, 60, 120, 300, 600, 1800, 3600};

static sidecar_histogram *histogram_of(sidecar_rollouts *rollouts, const char *kind)
{
    for (size_t i = 0; i < rollouts->histograms.count; i++) {
        sidecar_histogram *known = rollouts->histograms.items[i];
        if (strcmp(known->kind, kind) == 0)
            return known;
    }
    const size_t size = strlen(kind) + 1;
    sidecar_histogram *made = calloc(1, sizeof *made + size);
    if (!made || !ksettle__vector_push(&rollouts->histograms, made)) {
        free(made);
        return NULL;
    }
    made->seconds.bounds = bucket_seconds;
    made->seconds.bound_count = KSETTLE__COUNT(bucket_seconds);
    memcpy(made->kind, kind, size);
    return made;
}

bool sidecar_rollouts_see(sidecar_rollouts *rollouts, sidecar_entry *entry, ksettle_event_type type,
                          bool synced, uint64_t now_ms)
{
    if (type != KSETTLE_EVENT_ADDED && type != KSETTLE_EVENT_MODIFIED) {
        entry->rollout_since_ms = 0;
        return true;
    }
    /* Made at first sight: Prometheus sees no increase in a series that starts at 1. */
    sidecar_histogram *histogram = histogram_of(rollouts, ksettle_item_kind(entry->item));
    if (!histogram)
        return false;
    const int64_t generation = ksettle_object_generation(ksettle_item_object(entry->item));
    const bool begins = type == KSETTLE_EVENT_ADDED ? synced : generation != entry->generation;
    entry->generation = generation;
    if (ksettle_item_state(entry->item) != KSETTLE_STATE_READY) {
        if (begins && !entry->rollout_since_ms)
            entry->rollout_since_ms = now_ms;
    } else if (entry->rollout_since_ms) {
        ksettle__histogram_observe(&histogram->seconds,
                                   (double)(now_ms - entry->rollout_since_ms) / 1000);
        entry->rollout_since_ms = 0;
    }
    return true;
}

void sidecar_rollouts_free(sidecar_rollouts *rollouts)
{
    for (size_t i = 0; i < rollouts->histograms.count; i++)
        free(rollouts->histograms.items[i]);
    ksettle__vector_free(&rollouts->histograms);
}
