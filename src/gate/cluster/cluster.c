#include "gate/cluster/cluster.h"

#include "gate/cluster/helm_records.h"
#include "gate/cluster/logs.h"
#include "gate/cluster/pod_watches.h"
#include "gate/cluster/schemas.h"
#include "gate/cluster/target_watches.h"

#include <assert.h>
#include <stdlib.h>

static size_t count_target_watches(const ksettle__cluster *cluster)
{
    return cluster->target_watches.count + 2 * cluster->helm_records.count;
}

/* Those of targets, then those of Helm's records, then the pod watches; NULL past the last. */
static ksettle__watch *watch_at(const ksettle__cluster *cluster, size_t index)
{
    if (index < cluster->target_watches.count)
        return cluster->target_watches.items[index];
    if (index < count_target_watches(cluster)) {
        index -= cluster->target_watches.count;
        ksettle__helm_records *records = cluster->helm_records.items[index / 2];
        assert(records);
        return index % 2 ? &records->config_maps.watch : &records->secrets.watch;
    }
    index -= count_target_watches(cluster);
    return index < cluster->pod_watches.count ? cluster->pod_watches.items[index] : NULL;
}

void ksettle__cluster_stop_targets(ksettle__cluster *cluster)
{
    cluster->stopped = true;
    ksettle__kinds_cancel(cluster);
    ksettle__schemas_cancel(cluster);
    for (size_t i = 0; i < cluster->target_watches.count; i++)
        ksettle__watch_stop(cluster->target_watches.items[i]);
    for (size_t i = 0; i < cluster->helm_records.count; i++)
        ksettle__helm_records_stop(cluster->helm_records.items[i]);
}

void ksettle__cluster_stop(ksettle__cluster *cluster)
{
    ksettle__cluster_stop_targets(cluster);
    for (size_t i = 0; i < cluster->pod_watches.count; i++)
        ksettle__watch_stop(cluster->pod_watches.items[i]);
    ksettle__logs_stop(cluster);
}

void ksettle__cluster_free(ksettle__cluster *cluster)
{
    ksettle__cluster_stop(cluster);
    while (cluster->helm_records.count)
        ksettle__helm_records_close(cluster->helm_records.items[0]);
    ksettle__vector_free(&cluster->helm_records);
    ksettle__vector_free(&cluster->schemas_wanted);
    ksettle__target_watches_free(cluster);
    ksettle__pod_watches_free(cluster);
    ksettle__logs_free(cluster);
    ksettle__kinds_free(cluster);
    ksettle_error_free(cluster->lookup_error);
    free(cluster->missing_rule);
}

void ksettle__cluster_work(ksettle__cluster *cluster)
{
    ksettle_error *error = NULL;
    if (ksettle__kinds_look_up(cluster, &error))
        cluster->handler->on_failure(cluster, error);
    if (cluster->helm_due_ms)
        cluster->helm_due_ms = ksettle__helm_records_work(cluster);
    ksettle__schemas_work(cluster);
    ksettle__pod_watches_keep_up(cluster, ksettle__cluster_now(cluster));
    ksettle__logs_work(cluster, ksettle__cluster_now(cluster));
}

uint64_t ksettle__cluster_wake_ms(const ksettle__cluster *cluster)
{
    const uint64_t times[] = {cluster->upkeep_ms, cluster->retry_ms, cluster->helm_due_ms,
                              cluster->schema_due_ms};
    uint64_t wake_ms = UINT64_MAX;
    for (size_t i = 0; !cluster->stopped && i < KSETTLE__COUNT(times); i++)
        if (times[i])
            wake_ms = KSETTLE__MIN(wake_ms, times[i]);
    return wake_ms;
}

static void add_target_health(ksettle__cluster_health *health, const ksettle__watch *watch)
{
    if (!watch->informer)
        return;
    health->watch_count++;
    health->starting |= !watch->answered;
    health->blind |= watch->answered && !ksettle__watch_usable(watch);
    health->unconfirmed |= watch->unconfirmed;
}

ksettle__cluster_health ksettle__cluster_health_now(const ksettle__cluster *cluster)
{
    ksettle__cluster_health health = {.starting = cluster->kinds_unknown > 0,
                                      .blind = cluster->kinds_unfound && cluster->lookup_error,
                                      .partial = cluster->kinds_lacking > 0};
    for (size_t i = 0; i < cluster->target_watches.count; i++) {
        const ksettle__target_watch *target = cluster->target_watches.items[i];
        if (target->watch.synced || !target->kind->absent)
            add_target_health(&health, &target->watch);
    }
    for (size_t i = 0; i < cluster->helm_records.count; i++) {
        const ksettle__helm_records *records = cluster->helm_records.items[i];
        add_target_health(&health, &records->secrets.watch);
        add_target_health(&health, &records->config_maps.watch);
        health.starting |= records->revision != 0;
        health.blind |= records->error != NULL;
    }
    /* One that has been asked for in vain is not waited for again. */
    for (size_t i = 0; i < cluster->schemas_wanted.count; i++)
        health.pods_pending |=
            !((const ksettle__watched_kind *)cluster->schemas_wanted.items[i])->schema_tries;
    ksettle__pod_watches_add_health(cluster, &health);
    return health;
}

ksettle__cluster_health ksettle__cluster_get_health(ksettle__cluster *cluster)
{
    if (!cluster->health_known)
        cluster->health = ksettle__cluster_health_now(cluster);
    cluster->health_known = true;
    return cluster->health;
}

/* An absence is the least telling of errors. */
static void prefer_error(const ksettle_error **error, const ksettle_error *other)
{
    if (other && (!*error || ksettle__error_is_absence(*error)))
        *error = other;
}

const ksettle_error *ksettle__cluster_error(const ksettle__cluster *cluster)
{
    const ksettle_error *error = cluster->lookup_error;
    const ksettle__watch *watch;
    for (size_t i = 0; (watch = watch_at(cluster, i)); i++)
        if (!watch->loss)
            prefer_error(&error, ksettle_informer_last_error(watch->informer));
    for (size_t i = 0; i < cluster->helm_records.count; i++)
        prefer_error(&error,
                     ((const ksettle__helm_records *)cluster->helm_records.items[i])->error);
    return error;
}

bool ksettle__cluster_had_contact(const ksettle__cluster *cluster)
{
    const ksettle__watch *watch;
    for (size_t i = 0; (watch = watch_at(cluster, i)); i++)
        if (ksettle_informer_last_contact_ms(watch->informer))
            return true;
    return cluster->had_answer;
}

void ksettle__cluster_confirm(ksettle__cluster *cluster)
{
    for (size_t i = 0; i < count_target_watches(cluster); i++)
        ksettle__watch_confirm(watch_at(cluster, i));
    for (size_t i = 0; i < cluster->pod_watches.count; i++) {
        ksettle__pod_watch *pods = cluster->pod_watches.items[i];
        if (pods->users && (pods->need.decides || ksettle__watch_usable(&pods->watch)))
            ksettle__watch_confirm(&pods->watch);
    }
}
