#include "gate/logs.h"

#include "gate/cluster/logs.h"

enum {
    MAX_LAST_LOGS = 5
};

static size_t read_logs_of(ksettle__cluster *cluster, const ksettle_item *item, size_t most)
{
    const bool followed = item->state == KSETTLE_STATE_FAILED &&
                          ksettle__loses_its_pods(item->kind->workload, item->object);
    ksettle__log_source like = {
        .ns = ksettle_item_namespace(item), .item = ksettle_item_name(item), .kind = item->kind};
    const ksettle__log_source *last;
    const char *tail;
    if (followed && (last = ksettle__logs_find(cluster, &like, &tail)))
        ksettle__report_add_lost_pod(item->report, last);

    size_t count = 0;
    for (size_t i = 0; count < most && i < item->report->causes.count; i++) {
        ksettle__cause *cause = item->report->causes.items[i];
        if (!cause->has_log || !cause->pods[0])
            continue;
        like.pod = cause->pods[0];
        like.container = cause->container;
        if (followed && ksettle__logs_find(cluster, &like, &tail))
            ksettle__cause_set_log(cause, tail);
        else
            ksettle__logs_read_last(cluster, like.ns, cause);
        count++;
    }
    return count;
}

void ksettle__read_last_logs(ksettle__cluster *cluster, const ksettle__context *context)
{
    const ksettle__engine *engine = context->engine;
    size_t left = MAX_LAST_LOGS;
    for (const ksettle_state *state = ksettle__worst_first; *state != KSETTLE_STATE_READY; state++)
        for (const ksettle_item *item = NULL; left && (item = ksettle__engine_next(engine, item));)
            if (item->state == *state && ksettle__item_is_unfinished(item) &&
                item->kind->context == context && ksettle__item_report(item))
                left -= read_logs_of(cluster, item, left);
}
