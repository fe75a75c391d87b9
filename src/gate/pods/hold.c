#include "gate/pods/hold.h"

#include "base/duration.h"
#include "base/text.h"
#include "gate/pods/containers.h"
#include "gate/pods/image.h"

#include <string.h>

enum {
    LIST_GOOD_FOR_MS = 1000 /* after that, a watch that had died unnoticed could hide a crash */
};

/* The pods that are in one state, and the first of them. */
typedef struct tally {
    int32_t count;
    const ksettle_object *pod;
    const ksettle__pod_uptime *uptime;
} tally;

typedef struct census {
    tally proven;
    tally young;
    tally doubted;
    int32_t ready;
    bool applies;
} census;

static void count_pod(const ksettle_object *pod, const ksettle__pod_uptime *uptime,
                      const ksettle__evidence *evidence, census *counted,
                      ksettle__pod_report *report)
{
    const uint64_t now_ms = evidence->rule.now_ms;
    const bool ready = ksettle__condition_true(pod, "Ready");
    tally *state = &counted->proven;
    counted->ready += ready;
    counted->applies |= uptime->applies;
    report->watch_for_liveness |= uptime->watch_for_liveness;
    if (uptime->proven_ms > now_ms) {
        const bool doubted = uptime->doubted_ms > now_ms;
        state = doubted ? &counted->doubted : &counted->young;
        report->recheck_ms =
            KSETTLE__MIN(report->recheck_ms, doubted ? uptime->doubted_ms : uptime->proven_ms);
    }
    /* Where some pods are enough, one that is not ready is not among them. */
    if (evidence->pods_needed && !ready && state != &counted->doubted)
        return;
    if (!state->count++)
        *state = (tally){1, pod, uptime};
}

static char *describe(const tally *state, uint32_t min_ms, bool doubted)
{
    static const char *const doubts[] = {
        [KSETTLE__DOUBT_NOT_RUNNING] = "is not running",
        [KSETTLE__DOUBT_RESTARTED] = "was restarted, and has yet to outlast its previous run",
        [KSETTLE__DOUBT_LIVENESS] = "has failed its liveness probe",
    };
    char duration[KSETTLE__DURATION_SIZE];
    const char *pod = ksettle_object_name(state->pod);
    if (doubted)
        return ksettle__text_new("container %s of pod %s %s", state->uptime->container, pod,
                                 doubts[state->uptime->doubt]);
    return ksettle__text_new("container %s of pod %s has not yet run for %s",
                             state->uptime->container, pod,
                             ksettle__duration_format(duration, min_ms));
}

/* The image that a pod has in place of `wanted`, or NULL. */
static const char *outdated_image(const ksettle_object *pod, const char *wanted)
{
    const char *found = NULL;
    for (ksettle__container each = {.pod = pod}; wanted && ksettle__container_next(&each);) {
        const char *image = ksettle__container_text(&each, "image");
        if (ksettle__image_matches(wanted, image))
            return NULL;
        if (!each.init && ksettle__image_same_repository(wanted, image))
            found = image;
    }
    return found;
}

static bool must_stay_up(const ksettle__evidence *evidence, const ksettle__workload_state *state,
                         const ksettle_object *pod)
{
    if (!ksettle__pod_is_live(pod))
        return false;
    if (evidence->role == KSETTLE__OTHER_OWNER)
        return strcmp(ksettle_object_string(pod, "spec.restartPolicy", "Always"), "Always") == 0;
    return evidence->old_pods_count || ksettle__pod_is_new(pod, state->revision);
}

/* The workload's status comes by another watch, which may be ahead of that of its pods. */
static bool lacks_pods(const ksettle__evidence *evidence, const census *counted)
{
    const ksettle_counts *counts = ksettle_object_counts(evidence->object);
    if (!ksettle__workload_has_replicas(evidence->workload))
        return false;
    return counted->ready < (evidence->pods_needed ? evidence->pods_needed
                                                   : KSETTLE__MIN(counts->updated, counts->ready));
}

void ksettle__check_uptime(const ksettle__evidence *evidence, const ksettle__workload_state *state,
                           const ksettle__vector *entries, ksettle__pod_report *report)
{
    census counted = {0};
    if (evidence->workload == KSETTLE__POD && ksettle__pod_is_live(evidence->object)) {
        ksettle__uptime_update(evidence->own_uptime, evidence->object, state->events,
                               &evidence->rule);
        count_pod(evidence->object, evidence->own_uptime, evidence, &counted, report);
    }
    for (size_t i = 0; i < entries->count; i++) {
        const ksettle__pod_entry *entry = entries->items[i];
        if (!must_stay_up(evidence, state, entry->object))
            continue;
        const char *image = outdated_image(entry->object, evidence->pod_image);
        if (image) {
            report->hold = KSETTLE__HOLD_DOUBTED;
            report->hold_message = ksettle__text_new("pod %s still has the image %s",
                                                     ksettle_object_name(entry->object), image);
            report->failed |= !report->hold_message;
            return;
        }
        count_pod(entry->object, &entry->uptime, evidence, &counted, report);
    }

    const int32_t all = counted.proven.count + counted.young.count + counted.doubted.count;
    const int32_t needed = evidence->pods_needed ? KSETTLE__MIN(evidence->pods_needed, all) : all;
    const bool aged = evidence->rule.now_ms - evidence->listed_ms > LIST_GOOD_FOR_MS;
    report->needs_confirmation =
        lacks_pods(evidence, &counted) ||
        (aged && (counted.applies || evidence->role == KSETTLE__OTHER_OWNER));
    report->hold = KSETTLE__HOLD_NONE;
    if (counted.proven.count >= needed)
        return;
    const bool doubted = counted.proven.count + counted.young.count < needed;
    report->hold = doubted ? KSETTLE__HOLD_DOUBTED : KSETTLE__HOLD_YOUNG;
    report->hold_message =
        describe(doubted ? &counted.doubted : &counted.young, evidence->rule.min_ms, doubted);
    report->failed |= !report->hold_message;
}
