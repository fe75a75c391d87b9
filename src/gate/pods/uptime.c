#include "gate/pods/uptime.h"

#include "base/macros.h"
#include "base/table.h"
#include "base/text.h"
#include "gate/pods/containers.h"
#include "gate/pods/events.h"

#include <assert.h>
#include <ksettle/object.h>
#include <string.h>

/* In seconds, as the times in a pod's status are. */
enum {
    LONGEST_RUN_TO_OUTLAST = 60,
    REPORTING_LAG = 2, /* from an exit, or a probe's result, until the kubelet has told of it */
};

/* How long one run must last, in seconds from its start. */
typedef struct requirement {
    int64_t doubted_for;
    int64_t observed_for; /* even with no doubt */
    ksettle__uptime_doubt doubt;
    int64_t liveness_matters_for;
} requirement;

static uint32_t digest_runs(const ksettle_object *pod)
{
    uint32_t digest = ksettle__hash_text(ksettle_object_uid(pod), 0);
    for (ksettle__container each = {.pod = pod}; ksettle__container_next(&each);) {
        const int64_t restarts = ksettle__container_int(&each, "status.restartCount", 0);
        digest = ksettle__hash(&restarts, sizeof restarts, digest);
        digest = ksettle__hash_text(
            ksettle__container_text(&each, "status.state.running.startedAt"), digest);
    }
    return digest;
}

/*
 * How long ago a container started, by the API server's clock; 0 if that cannot be told. A node
 * whose clock is behind says that it took the pod on before the pod was bound to it, and that shows
 * by how much. One whose clock is ahead only makes the container look young.
 */
static int64_t age_ms(const ksettle_object *pod, int64_t started, const ksettle__uptime_rule *rule)
{
    const ksettle_condition *scheduled = ksettle_object_condition(pod, "PodScheduled");
    const int64_t bound = KSETTLE__MAX(ksettle_object_creation_time(pod),
                                       scheduled ? scheduled->last_transition_time : 0);
    int64_t accepted = ksettle__time_at(pod, "status.startTime");
    if (!accepted)
        accepted = started;
    if (!rule->server_unix_ms || started <= 0)
        return 0;
    const int64_t behind = KSETTLE__MAX(bound - accepted, 0);
    const int64_t latest_start = started + behind + 1; /* its fraction of a second is lost */
    return KSETTLE__MAX(rule->server_unix_ms - latest_start * 1000, 0);
}

static void outlast_previous_run(const ksettle__container *container, requirement *needs)
{
    const int64_t from =
        ksettle__container_time(container, "status.lastState.terminated.startedAt");
    const int64_t to = ksettle__container_time(container, "status.lastState.terminated.finishedAt");
    const int64_t lasted =
        from > 0 && to > from ? to - from : 0; /* one that never began has 1970 */
    /* One end of a long run, as when its node is rebooted, is no sign of a crash loop. */
    if (lasted > LONGEST_RUN_TO_OUTLAST) {
        needs->observed_for = LONGEST_RUN_TO_OUTLAST;
        return;
    }
    needs->doubt = KSETTLE__DOUBT_RESTARTED;
    needs->doubted_for = KSETTLE__MIN(lasted + 1 + REPORTING_LAG, LONGEST_RUN_TO_OUTLAST);
}

static bool is_liveness_failure(const ksettle_object *event, const ksettle__container *container)
{
    char suffix[80];
    ksettle__text_format(suffix, sizeof suffix, "{%s}", container->name);
    const char *path = ksettle_object_string(event, "involvedObject.fieldPath", "");
    return strcmp(ksettle_object_string(event, "reason", ""), "Unhealthy") == 0 &&
           ksettle__text_starts_with(ksettle__event_text(event), "Liveness") &&
           (!*path || strstr(path, suffix));
}

/*
 * A container whose liveness probe fails stays Ready until the kubelet has killed it, grace period
 * and all. So a failure is doubted until the next probe has passed, or the kill would have shown.
 */
static void outlast_liveness_failures(const ksettle__container *container, int64_t started,
                                      const ksettle_object *const *events, int64_t window,
                                      requirement *needs)
{
    const int64_t period = ksettle__container_int(container, "livenessProbe.periodSeconds", 0);
    if (period <= 0) /* the API server gives each probe one */
        return;
    const int64_t delay = ksettle__container_int(container, "livenessProbe.initialDelaySeconds", 0);
    const int64_t threshold =
        ksettle__container_int(container, "livenessProbe.failureThreshold", 3);
    const int64_t result = period + REPORTING_LAG +
                           ksettle__container_int(container, "livenessProbe.timeoutSeconds", 1);
    const int64_t grace = ksettle__container_int(
        container, "livenessProbe.terminationGracePeriodSeconds",
        ksettle_object_int(container->pod, "spec.terminationGracePeriodSeconds", 30));
    window = KSETTLE__MAX(window, needs->observed_for);
    if (delay + period <= window)
        needs->observed_for = KSETTLE__MAX(needs->observed_for, delay + result);
    window = KSETTLE__MAX(window, needs->observed_for);
    needs->liveness_matters_for = window + threshold * result + grace;

    int64_t first = INT64_MAX;
    int64_t last = 0;
    int64_t failures = 0;
    for (; events && *events; events++) {
        if (ksettle__event_time(*events) < started || !is_liveness_failure(*events, container))
            continue;
        const int64_t began = ksettle__time_at(*events, "firstTimestamp");
        first = KSETTLE__MIN(first, began ? began : ksettle__event_time(*events));
        last = KSETTLE__MAX(last, ksettle__event_time(*events));
        failures += ksettle_object_int(*events, "count", 1);
    }
    if (!failures || first - started > window)
        return;
    const int64_t over = last - started + result + (failures >= threshold ? grace : 0);
    if (over > needs->doubted_for) {
        needs->doubt = KSETTLE__DOUBT_LIVENESS;
        needs->doubted_for = over;
    }
}

/* Whether its work is done: it is no sidecar and came first, or it ended well and stays ended. */
static bool is_finished(const ksettle__container *container)
{
    if (container->init)
        return strcmp(ksettle__container_text(container, "restartPolicy"), "Always") != 0;
    return strcmp(ksettle_object_string(container->pod, "spec.restartPolicy", "Always"),
                  "Always") != 0 &&
           ksettle__container_int(container, "status.state.terminated.exitCode", -1) == 0;
}

static bool is_probed(const ksettle__container *container)
{
    return ksettle__container_int(container, "readinessProbe.periodSeconds", 0) > 0 ||
           ksettle__container_int(container, "startupProbe.periodSeconds", 0) > 0;
}

/* When a run that has lasted `age` by now will have lasted `needed`. */
static uint64_t time_at_age(int64_t needed_ms, int64_t age, uint64_t now_ms)
{
    return needed_ms > age ? now_ms + (uint64_t)(needed_ms - age) : 0;
}

static void add_container(ksettle__pod_uptime *uptime, const ksettle__container *container,
                          const ksettle_object *const *events, const ksettle__uptime_rule *rule)
{
    const bool restarted = ksettle__container_int(container, "status.restartCount", 0) > 0;
    if (is_finished(container) || (is_probed(container) && !restarted))
        return;
    uptime->applies = true;
    uint64_t proven_ms = UINT64_MAX;
    uint64_t doubted_ms = UINT64_MAX;
    requirement needs = {.doubt = KSETTLE__DOUBT_NOT_RUNNING};
    const int64_t started = ksettle__container_time(container, "status.state.running.startedAt");
    if (started) {
        const int64_t age = KSETTLE__MAX(age_ms(container->pod, started, rule),
                                         (int64_t)(rule->now_ms - uptime->seen_ms));
        if (restarted)
            outlast_previous_run(container, &needs);
        outlast_liveness_failures(container, started, events,
                                  KSETTLE__MAX(rule->min_ms / 1000, needs.doubted_for), &needs);
        const int64_t needed = KSETTLE__MAX(needs.doubted_for, needs.observed_for) * 1000;
        proven_ms = time_at_age(KSETTLE__MAX(needed, rule->min_ms), age, rule->now_ms);
        doubted_ms = time_at_age(needs.doubted_for * 1000, age, rule->now_ms);
        uptime->watch_for_liveness |= age < needs.liveness_matters_for * 1000;
    }
    if (doubted_ms > uptime->doubted_ms) {
        uptime->doubted_ms = doubted_ms;
        uptime->doubt = (uint8_t)needs.doubt;
        uptime->container = container->name;
    } else if (!uptime->doubted_ms && proven_ms > uptime->proven_ms) {
        uptime->container = container->name;
    }
    uptime->proven_ms = KSETTLE__MAX(uptime->proven_ms, proven_ms);
}

void ksettle__uptime_update(ksettle__pod_uptime *uptime, const ksettle_object *pod,
                            const ksettle_object *const *events, const ksettle__uptime_rule *rule)
{
    assert(rule->min_ms > 0 && rule->now_ms >= uptime->seen_ms);
    const uint32_t digest = digest_runs(pod);
    const bool same_runs = uptime->seen_ms && uptime->runs_digest == digest;
    *uptime = (ksettle__pod_uptime){.runs_digest = digest,
                                    .seen_ms = same_runs ? uptime->seen_ms : rule->now_ms};
    for (ksettle__container each = {.pod = pod}; ksettle__container_next(&each);)
        add_container(uptime, &each, events, rule);
    assert(uptime->doubted_ms <= uptime->proven_ms);
}
