#include "gate/logs.h"

#include "base/text.h"
#include "gate/cluster/log_reads.h"
#include "gate/cluster/log_streams.h"
#include "gate/pods/containers.h"
#include "gate/pods/examine.h"

#include <string.h>

enum {
    MAX_LAST_LOGS = 5,
    MAX_PODS_FOLLOWED = 100, /* of one item */
    LOOK_BACK_S = 60,        /* before the wait began, as the release was applied before that */
};

/* Such a Job's controller deletes the pod that failed, and its log goes with it. */
static bool loses_its_pods(const ksettle_item *item)
{
    const ksettle_object *job = item->object;
    return item->kind->workload == KSETTLE__JOB &&
           (ksettle_object_int(job, "spec.activeDeadlineSeconds", 0) ||
            strcmp(ksettle_object_string(job, "spec.template.spec.restartPolicy", ""),
                   "OnFailure") == 0);
}

static void follow_pod(ksettle__cluster *cluster, const ksettle_object *pod,
                       ksettle__log_source source)
{
    source.pod = ksettle_object_name(pod);
    for (ksettle__container each = {.pod = pod}; ksettle__container_next(&each);) {
        const bool runs = *ksettle__container_text(&each, "status.state.running.startedAt");
        const int64_t restarts = ksettle__container_int(&each, "status.restartCount", 0);
        if (!runs && !*ksettle__container_text(&each, "status.state.terminated.finishedAt") &&
            !*ksettle__container_text(&each, "status.lastState.terminated.finishedAt"))
            continue;
        char run[2 * KSETTLE__NAME_SIZE];
        ksettle__text_format(run, sizeof run, "%s/%s/%d", ksettle_object_uid(pod), each.name,
                             (int)restarts);
        ksettle__log_source own = source;
        own.container = each.name;
        own.run = run;
        own.ends |= !runs;
        ksettle__log_streams_add(cluster, &own);
    }
}

void ksettle__follow_logs(ksettle__cluster *cluster, const ksettle_item *item,
                          const ksettle__evidence *evidence)
{
    const ksettle__engine *engine = item->kind->engine;
    if (engine->settings.mode != KSETTLE_GATE_WAIT || !engine->settings.finds_causes ||
        (!engine->settings.streams_logs && !loses_its_pods(item)))
        return;
    ksettle__log_source source = {.ns = ksettle_item_namespace(item),
                                  .item = ksettle_item_name(item),
                                  .kind = item->kind,
                                  .quiet = !engine->settings.streams_logs};
    if (item->kind->workload == KSETTLE__JOB)
        source.ends = ksettle__item_is_finished_job(item);
    else
        source.since_s =
            LOOK_BACK_S + (uint32_t)((ksettle__cluster_now(cluster) - engine->started_ms) / 1000);
    ksettle__vector pods = {0};
    if (ksettle__list_new_pods(evidence, &pods))
        for (size_t i = 0; pods.items[i] && i < MAX_PODS_FOLLOWED; i++)
            follow_pod(cluster, pods.items[i], source);
    ksettle__vector_free(&pods);
}

/* The latest of a Job's streams that has brought anything, of one container if a cause names it. */
static const ksettle__log_stream *find_stream(const ksettle__cluster *cluster,
                                              const ksettle_item *job, const ksettle__cause *cause)
{
    for (size_t i = cluster->log_streams.count; i-- > 0;) {
        const ksettle__log_stream *stream = cluster->log_streams.items[i];
        const ksettle__log_source *source = &stream->source;
        if (stream->tail.size && source->kind == job->kind &&
            strcmp(source->item, ksettle_item_name(job)) == 0 &&
            strcmp(source->ns, ksettle_item_namespace(job)) == 0 &&
            (!cause || (strcmp(source->pod, cause->pods[0]) == 0 &&
                        strcmp(source->container, cause->container) == 0)))
            return stream;
    }
    return NULL;
}

/* A Job that has failed may have no pod left to be a cause. */
static void add_lost_pod(const ksettle__cluster *cluster, const ksettle_item *job)
{
    const ksettle__log_stream *stream = find_stream(cluster, job, NULL);
    if (!stream || ksettle__report_has_log(job->report))
        return;
    ksettle__symptom symptom = {.reason = "Stopped",
                                .pod = stream->source.pod,
                                .container = stream->source.container,
                                .has_log = true};
    ksettle__text_format(symptom.message, sizeof symptom.message,
                         "container %s had not finished when the Job failed", symptom.container);
    ksettle__report_add(job->report, &symptom);
}

static size_t read_logs_of(ksettle__cluster *cluster, const ksettle_item *item, size_t most)
{
    const bool from_stream = item->state == KSETTLE_STATE_FAILED && loses_its_pods(item);
    size_t count = 0;
    if (from_stream)
        add_lost_pod(cluster, item);
    for (size_t i = 0; count < most && i < item->report->causes.count; i++) {
        ksettle__cause *cause = item->report->causes.items[i];
        if (!cause->has_log || !cause->pods[0])
            continue;
        const ksettle__log_stream *stream = from_stream ? find_stream(cluster, item, cause) : NULL;
        if (!stream)
            ksettle__log_read(cluster, ksettle_item_namespace(item), cause);
        else if ((cause->log = strdup(stream->tail.data)))
            cause->shown.log = cause->log;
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
