#include "gate/cluster/cluster.h"

#include "gate/cluster/log_reads.h"
#include "gate/cluster/log_streams.h"
#include "gate/cluster/pod_watches.h"
#include "gate/cluster/target_watches.h"

#include <stdlib.h>

void ksettle__cluster_stop_targets(ksettle__cluster *cluster)
{
    cluster->stopped = true;
    ksettle__kinds_cancel(cluster);
    for (size_t i = 0; i < cluster->target_watches.count; i++)
        ksettle__watch_stop(cluster->target_watches.items[i]);
}

void ksettle__cluster_stop(ksettle__cluster *cluster)
{
    ksettle__cluster_stop_targets(cluster);
    for (size_t i = 0; i < cluster->pod_watches.count; i++)
        ksettle__watch_stop(cluster->pod_watches.items[i]);
    ksettle__log_reads_cancel(cluster);
    ksettle__log_streams_cancel(cluster);
}

void ksettle__cluster_free(ksettle__cluster *cluster)
{
    ksettle__cluster_stop(cluster);
    ksettle__target_watches_free(cluster);
    ksettle__pod_watches_free(cluster);
    ksettle__log_streams_free(cluster);
    ksettle__kinds_free(cluster);
    ksettle_error_free(cluster->lookup_error);
    free(cluster->missing_rule);
}

void ksettle__cluster_work(ksettle__cluster *cluster)
{
    ksettle_error *error = NULL;
    if (ksettle__kinds_look_up(cluster, &error))
        cluster->handler->on_failure(cluster, error);
    ksettle__pod_watches_keep_up(cluster);
    ksettle__log_streams_read(cluster);
}

uint64_t ksettle__cluster_wake_ms(const ksettle__cluster *cluster)
{
    uint64_t wake_ms = cluster->upkeep_ms ? cluster->upkeep_ms : UINT64_MAX;
    if (cluster->retry_ms && !cluster->stopped)
        wake_ms = KSETTLE__MIN(wake_ms, cluster->retry_ms);
    return wake_ms;
}

ksettle__cluster_health ksettle__cluster_health_now(const ksettle__cluster *cluster)
{
    ksettle__cluster_health health = {.blind = cluster->kinds_unknown ||
                                               (cluster->kinds_unfound && cluster->lookup_error),
                                      .partial = cluster->kinds_lacking > 0};
    for (size_t i = 0; i < cluster->target_watches.count; i++) {
        const ksettle__target_watch *target = cluster->target_watches.items[i];
        const ksettle__watch *watch = &target->watch;
        health.blind |= watch->synced ? !ksettle__watch_usable(watch) : !target->kind->absent;
        health.unconfirmed |= watch->unconfirmed;
    }
    for (size_t i = 0; i < cluster->pod_watches.count; i++) {
        const ksettle__pod_watch *pods = cluster->pod_watches.items[i];
        const ksettle__watch *watch = &pods->watch;
        const bool stale = watch->informer && watch->synced && !ksettle__watch_usable(watch);
        health.unconfirmed |= watch->unconfirmed;
        health.pods_pending |=
            pods->users && (pods->relist_ms || !(watch->loss ? watch->answered : watch->synced));
        health.pods_stale |= pods->users && stale && (!watch->loss || !cluster->needs_reports);
    }
    return health;
}

ksettle__cluster_health ksettle__cluster_get_health(ksettle__cluster *cluster)
{
    if (!cluster->health_known)
        cluster->health = ksettle__cluster_health_now(cluster);
    cluster->health_known = true;
    return cluster->health;
}

const ksettle_error *ksettle__cluster_error(const ksettle__cluster *cluster)
{
    const ksettle_error *error = cluster->lookup_error;
    const ksettle__vector *const lists[] = {&cluster->target_watches, &cluster->pod_watches};
    for (size_t list = 0; list < KSETTLE__COUNT(lists); list++) {
        for (size_t i = 0; i < lists[list]->count; i++) {
            const ksettle__watch *watch = lists[list]->items[i];
            if (error && !ksettle__error_is_absence(error))
                return error;
            if (!watch->loss && watch->informer && ksettle_informer_last_error(watch->informer))
                error = ksettle_informer_last_error(watch->informer);
        }
    }
    return error;
}

bool ksettle__cluster_had_contact(const ksettle__cluster *cluster)
{
    for (size_t i = 0; i < cluster->target_watches.count; i++) {
        const ksettle__watch *watch = cluster->target_watches.items[i];
        if (watch->informer && ksettle_informer_last_contact_ms(watch->informer))
            return true;
    }
    return cluster->had_answer;
}

void ksettle__cluster_confirm(ksettle__cluster *cluster)
{
    for (size_t i = 0; i < cluster->target_watches.count; i++)
        ksettle__watch_confirm(cluster->target_watches.items[i]);
    for (size_t i = 0; i < cluster->pod_watches.count; i++) {
        ksettle__pod_watch *pods = cluster->pod_watches.items[i];
        if (pods->users && (!pods->watch.loss || ksettle__watch_usable(&pods->watch)))
            ksettle__watch_confirm(&pods->watch);
    }
}
