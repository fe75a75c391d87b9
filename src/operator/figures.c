/* What a controller tells of itself, for probes and metrics. */
#include "base/error.h"
#include "operator/controller.h"

const char *ksettle_controller_name(const ksettle_controller *controller)
{
    return controller->context.name;
}

ksettle_informer *ksettle_controller_informer(const ksettle_controller *controller,
                                              const char *resource)
{
    const ksettle_resource *found = ksettle_resource_find(controller->client, resource);
    const ksettle__watch *watch;
    for (size_t i = 0; (watch = ksettle__controller_watch_at(controller, i)); i++)
        if (ksettle__cache_holds(&watch->cache, found))
            return watch->informer;
    return NULL;
}

ksettle_informer *ksettle_controller_informer_at(const ksettle_controller *controller, size_t index)
{
    const ksettle__watch *watch = ksettle__controller_watch_at(controller, index);
    return watch ? watch->informer : NULL;
}

const char *ksettle_controller_resource_at(const ksettle_controller *controller, size_t index)
{
    const ksettle__watch *watch = ksettle__controller_watch_at(controller, index);
    return watch ? watch->cache.spelling : NULL;
}

bool ksettle_controller_fresh(const ksettle_controller *controller)
{
    return ksettle__controller_unready(controller, true) == NULL;
}

int ksettle_controller_check(const ksettle_controller *controller, ksettle_error **error)
{
    const ksettle__watch *watch = ksettle__controller_unready(controller, true);
    if (!watch)
        return 0;
    const char *state = ksettle_informer_synced(watch->informer) ? "is stale" : "has not synced";
    const ksettle_error *cause = ksettle_informer_last_error(watch->informer);
    if (!cause)
        return KSETTLE__FAIL(error, KSETTLE_EBUSY, "the cache of %s %s", watch->cache.spelling,
                             state);
    ksettle__error_give(error, ksettle__error_like(cause, "the cache of %s %s: %s",
                                                   watch->cache.spelling, state, cause->message));
    return cause->code;
}

const ksettle_controller_stats *ksettle_controller_get_stats(ksettle_controller *controller)
{
    ksettle_controller_stats *stats = &controller->context.stats;
    const ksettle__queue *queue = &controller->schedule.queue;
    const uint64_t now_ms = ksettle__controller_now_ms(controller);
    stats->keys_ready = ksettle__queue_count_due(queue, now_ms);
    stats->keys_low_priority = queue->low_heap.count;
    stats->keys_delayed = queue->heap.count + queue->low_heap.count - stats->keys_ready;
    stats->keys_lagging = controller->schedule.lagging_count;
    stats->keys_added = controller->schedule.added;
    stats->runs_open = queue->running;
    stats->queue_ms = (uint64_t)(stats->queue_time.sum * 1000);
    stats->run_ms = (uint64_t)(stats->run_time.sum * 1000);
    stats->oldest_run_ms = 0;
    if (!ksettle__ring_empty(&controller->runs))
        stats->oldest_run_ms =
            now_ms - KSETTLE__CONTAINER(controller->runs.next, ksettle__open_run, link)->started_ms;
    return stats;
}
