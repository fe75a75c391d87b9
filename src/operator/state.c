/* What every part of the handle asks of it: its time, its rights, its watches and its memory. */
#include "base/error.h"
#include "operator/controller.h"

#include <assert.h>
#include <stdlib.h>

uint64_t ksettle__controller_now_ms(const ksettle_controller *controller)
{
    return uv_now(controller->timer.loop);
}

bool ksettle__controller_may_act(const ksettle_controller *controller)
{
    if (controller->closed || controller->stopped || controller->term == 0)
        return false;
    const ksettle_election *election = controller->follower.election;
    return !election || ksettle__election_term(election) == controller->term;
}

ksettle__watch *ksettle__controller_watch_at(const ksettle_controller *controller, size_t index)
{
    const ksettle__vector *caches = &controller->context.caches;
    if (index >= caches->count)
        return NULL;
    return KSETTLE__CONTAINER(caches->items[index], ksettle__watch, cache);
}

const ksettle__watch *ksettle__controller_unready(const ksettle_controller *controller,
                                                  bool or_stale)
{
    const ksettle__watch *watch;
    for (size_t i = 0; (watch = ksettle__controller_watch_at(controller, i)); i++)
        if (!ksettle_informer_synced(watch->informer) ||
            (or_stale && !ksettle_informer_fresh(watch->informer)))
            break;
    return watch;
}

const ksettle__logger *ksettle__controller_logger(const ksettle_controller *controller)
{
    static const ksettle__logger silent;
    return controller->closed ? &silent : ksettle__client_logger(controller->client);
}

void ksettle__controller_log(const ksettle_controller *controller, const char *ns, const char *name,
                             ksettle_log_level level, const char *format, ...)
{
    const ksettle__log_fields fields = {controller->context.name,
                                        controller->schedule.primary->spelling, ns, name};
    va_list args;
    va_start(args, format);
    ksettle__vlog_about(ksettle__controller_logger(controller), &fields, level, format, args);
    va_end(args);
}

void ksettle__controller_unref(ksettle_controller *controller)
{
    if (--controller->references > 0)
        return;
    assert(controller->closed && ksettle__ring_empty(&controller->runs));
    ksettle__schedule_free(&controller->schedule);
    ksettle__recorder_free(&controller->recorder);
    ksettle__watch *watch;
    for (size_t i = 0; (watch = ksettle__controller_watch_at(controller, i)); i++) {
        ksettle__cache_free(&watch->cache);
        free(watch);
    }
    ksettle__vector_free(&controller->context.caches);
    ksettle_error_free(controller->sync_error);
    free(controller->context.name);
    free(controller->default_ns);
    free(controller);
}
