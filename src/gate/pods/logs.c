#include "gate/pods/logs.h"

#include "base/text.h"
#include "gate/pods/owners.h"
#include "object/kinds/pod.h"

#include <string.h>

enum {
    MAX_PODS_FOLLOWED = 100, /* of one item */
    LOOK_BACK_S = 60,        /* before the wait began, as the release was applied before that */
};

bool ksettle__loses_its_pods(ksettle__workload workload, const ksettle_object *object)
{
    return workload == KSETTLE__JOB &&
           (ksettle_object_int(object, "spec.activeDeadlineSeconds", 0) ||
            strcmp(ksettle_object_string(object, "spec.template.spec.restartPolicy", ""),
                   "OnFailure") == 0);
}

bool ksettle__follows_logs(const ksettle__evidence *evidence)
{
    const ksettle__gate_settings *settings = evidence->settings;
    return settings->streams_logs ||
           (settings->mode == KSETTLE_GATE_WAIT && settings->finds_causes &&
            ksettle__loses_its_pods(evidence->workload, evidence->object));
}

const char *ksettle__choose_logs(const ksettle__evidence *evidence,
                                 void (*follow)(ksettle__log_source *source, void *arg), void *arg)
{
    const ksettle_object *object = evidence->object;
    if (!ksettle__follows_logs(evidence))
        return NULL;
    uint32_t since_s = 0;
    if (evidence->workload != KSETTLE__JOB)
        since_s = LOOK_BACK_S + (uint32_t)((evidence->rule.now_ms - evidence->started_ms) / 1000);

    /* A log is no part of the verdict, so without memory it is left out. */
    ksettle__vector pods = {0};
    ksettle__list_candidates(evidence, KSETTLE__PODS, &pods);
    ksettle__keep_own_pods(evidence, KSETTLE__PODS, &pods);
    const ksettle__revision revision = ksettle__newest_revision(evidence, &pods);
    const bool is_pod = evidence->workload == KSETTLE__POD;
    size_t count = 0;
    for (size_t i = 0; i < pods.count + is_pod; i++) {
        const ksettle_object *pod = is_pod ? object : ksettle__pod_at(&pods, i)->object;
        if (!ksettle__pod_is_new(pod, revision) || ++count > MAX_PODS_FOLLOWED)
            continue;
        for (ksettle__container each = {.pod = pod}; ksettle__container_next(&each);) {
            const ksettle__container_status *status = &each.status;
            const bool runs = status->running_since != 0;
            if (!runs && !status->ended.finished_at && !status->previous.finished_at)
                continue;
            char run[2 * KSETTLE__NAME_SIZE];
            ksettle__text_format(run, sizeof run, "%s/%s/%d", ksettle_object_uid(pod), each.name,
                                 (int)status->restarts);
            ksettle__log_source source = {.ns = ksettle_object_namespace(object),
                                          .pod = ksettle_object_name(pod),
                                          .container = each.name,
                                          .run = run,
                                          .item = ksettle_object_name(object),
                                          .since_s = since_s,
                                          .ends = evidence->is_finished_job || !runs,
                                          .quiet = !evidence->settings->streams_logs};
            follow(&source, arg);
        }
    }
    const bool is_cut = evidence->settings->streams_logs && count > MAX_PODS_FOLLOWED;
    ksettle__vector_free(&pods);
    return is_cut ? "the logs of only 100 pods of each object are shown" : NULL;
}

void ksettle__report_add_lost_pod(ksettle__pod_report *report, const ksettle__log_source *source)
{
    if (ksettle__report_find_log(report))
        return;
    char message[KSETTLE__SYMPTOM_SIZE];
    ksettle__text_format(message, sizeof message,
                         "container %s had not finished when the Job failed", source->container);
    const ksettle__symptom symptom = {.reason = "Stopped",
                                      .message = message,
                                      .pod = source->pod,
                                      .container = source->container,
                                      .has_log = true};
    ksettle__report_add(report, &symptom);
}
