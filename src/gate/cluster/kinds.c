#include "gate/cluster/kinds.h"

#include "base/backoff.h"
#include "base/error.h"

#include <stdlib.h>

enum {
    FIRST_RETRY_MS = 250,
    LAST_RETRY_MS = 2000,
    LAST_WATCH_RETRY_MS = 10000,
    REMOVAL_MS = 1500,
    LOOKUPS_A_TURN = 500,
};

/* A kind is taken out of the cluster's totals before it changes, and put back afterwards. */
static void tally(const ksettle__watched_kind *kind, int sign)
{
    ksettle__cluster *cluster = kind->cluster;
    if (kind->unwanted)
        return;
    const bool lacking = kind->absent && !(cluster->until_deleted && kind->removable);
    cluster->kinds_unknown += (size_t)(sign * (!kind->resource && !kind->absent));
    cluster->kinds_unfound += (size_t)(sign * !kind->resource);
    cluster->kinds_lacking += (size_t)(sign * lacking);
    cluster->health_known = false;
}

ksettle__watched_kind *ksettle__kinds_add(const ksettle__watched_kind *model)
{
    ksettle__cluster *cluster = model->cluster;
    ksettle__watched_kind *kind = malloc(sizeof *kind);
    if (!kind || !ksettle__vector_push(&cluster->kinds, kind)) {
        free(kind);
        return NULL;
    }
    *kind = *model;
    kind->resource = ksettle_resource_find(cluster->client, kind->spelling);
    if (kind->resource)
        kind->removable = false;
    else
        cluster->retry_ms = 1;
    tally(kind, 1);
    return kind;
}

void ksettle__kind_set_wanted(ksettle__watched_kind *kind, bool wanted)
{
    if (kind->unwanted != wanted)
        return;
    tally(kind, -1);
    kind->unwanted = !wanted;
    tally(kind, 1);
    kind->cluster->health_known = false;
    if (wanted && !kind->resource)
        kind->cluster->retry_ms = 1;
}

bool ksettle__kind_missed(ksettle__watched_kind *kind)
{
    const uint64_t now_ms = ksettle__cluster_now(kind->cluster);
    if (!kind->missed_since_ms)
        kind->missed_since_ms = now_ms;
    return now_ms - kind->missed_since_ms >= REMOVAL_MS;
}

void ksettle__kind_set_absence(ksettle__watched_kind *kind, const ksettle_error *error,
                               bool removed)
{
    if (!error)
        kind->missed_since_ms = 0;
    if (!error && !kind->absent && !kind->removable)
        return;
    tally(kind, -1);
    kind->absent = error != NULL;
    kind->removable = error && (kind->removable || removed);
    tally(kind, 1);
    kind->cluster->handler->on_absence(kind, error ? error->message : NULL);
}

static void handle_failure(ksettle__watched_kind *kind, const ksettle_error *error)
{
    ksettle__cluster *cluster = kind->cluster;
    const bool absent = error->code == KSETTLE_ENOKIND;
    if (!cluster->retry_ms) {
        const bool watches = cluster->mode == KSETTLE_GATE_WATCH;
        cluster->retry_ms =
            ksettle__cluster_now(cluster) +
            ksettle__backoff_ms(FIRST_RETRY_MS, watches ? LAST_WATCH_RETRY_MS : LAST_RETRY_MS,
                                cluster->lookup_rounds++);
    }
    if (!absent) {
        cluster->lookup_error = ksettle_error_copy(error);
        kind->missed_since_ms = 0;
    }
    /* It is no use waiting for a kind to come, only to see its objects go. */
    const bool to_go = absent && cluster->until_deleted;
    if (to_go && kind->removable && !ksettle__kind_missed(kind))
        return;
    if (to_go && !kind->removable && cluster->mode == KSETTLE_GATE_WAIT)
        cluster->handler->on_failure(cluster, ksettle_error_copy(error));
    else if (!to_go || !kind->removable)
        ksettle__cluster_handle_error(cluster, error, NULL, NULL);
    if (absent)
        ksettle__kind_set_absence(kind, error, false);
}

static void on_resolved(const ksettle_resource *resource, const ksettle_error *error, void *arg)
{
    ksettle__watched_kind *kind = arg;
    ksettle__cluster *cluster = kind->cluster;
    const bool absent = error && error->code == KSETTLE_ENOKIND;
    kind->lookup = NULL;
    ksettle_error_free(cluster->lookup_error);
    cluster->lookup_error = NULL;
    cluster->had_answer |= resource || absent;

    /* All versions of a kind show the same objects, and a manifest may name one that is gone. */
    tally(kind, -1);
    kind->resource = absent ? ksettle_resource_find(cluster->client, kind->unversioned) : resource;
    tally(kind, 1);
    if (kind->resource) {
        ksettle__kind_set_absence(kind, NULL, false);
        cluster->handler->on_resolved(kind, kind->resource);
    } else if (error) {
        handle_failure(kind, error);
    }
    cluster->handler->on_turn_end(cluster);
}

int ksettle__kinds_look_up(ksettle__cluster *cluster, ksettle_error **error)
{
    if (cluster->stopped || !cluster->retry_ms || ksettle__cluster_now(cluster) < cluster->retry_ms)
        return 0;
    int rc = 0;
    const size_t end = KSETTLE__MIN(cluster->kinds.count, cluster->next_lookup + LOOKUPS_A_TURN);
    while (!rc && cluster->next_lookup < end) {
        ksettle__watched_kind *kind = cluster->kinds.items[cluster->next_lookup++];
        if (!kind->resource && !kind->lookup && !kind->unwanted)
            rc = ksettle_resource_resolve(cluster->client, kind->spelling, on_resolved, kind,
                                          &kind->lookup, error);
    }
    if (cluster->next_lookup == cluster->kinds.count) {
        cluster->next_lookup = 0;
        cluster->retry_ms = 0;
    }
    return rc;
}

void ksettle__kinds_cancel(ksettle__cluster *cluster)
{
    for (size_t i = 0; i < cluster->kinds.count; i++) {
        ksettle__watched_kind *kind = cluster->kinds.items[i];
        ksettle_request_cancel(kind->lookup);
        kind->lookup = NULL;
    }
}

void ksettle__kinds_free(ksettle__cluster *cluster)
{
    for (size_t i = 0; i < cluster->kinds.count; i++)
        free(cluster->kinds.items[i]);
    ksettle__vector_free(&cluster->kinds);
}
