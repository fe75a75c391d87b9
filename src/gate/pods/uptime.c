/*
 * Each container of a pod is proven, young or doubted. It is young until it has run for the minimum
 * time. It is doubted while it is down, until it has outlasted a short run that ended, and while a
 * failing liveness probe may yet kill it. A pod is as its worst container, and an item is held
 * until enough of its pods are proven.
 */
#include "gate/pods/uptime.h"

#include "base/macros.h"
#include "base/table.h"
#include "base/text.h"
#include "base/time.h"
#include "gate/pods/evidence.h"
#include "object/kinds/pod.h"

#include <assert.h>
#include <string.h>

/* In seconds, as the times in a pod's status are. */
enum {
    LONGEST_RUN_TO_OUTLAST = 60,
    LONGEST_KILL_TO_AWAIT = 120,
    LONGEST_SILENCE = 60, /* of a kubelet, before its pods are marked as not ready */
    REPORTING_LAG = 2,    /* from an exit, or a probe's result, until the kubelet has told of it */
};

enum {
    LIST_GOOD_FOR_MS = 1000 /* after that, a watch that had died unnoticed could hide a crash */
};

/* How long one run must last, in seconds from its start. */
typedef struct requirement {
    int64_t doubted_for;
    int64_t observed_for; /* even with no doubt */
    const char *doubt;
    int64_t liveness_matters_for;
} requirement;

static uint32_t digest_runs(const ksettle_object *pod)
{
    uint32_t digest = ksettle__hash_text(ksettle_object_uid(pod), 0);
    for (ksettle__container each = {.pod = pod}; ksettle__container_next(&each);) {
        digest = ksettle__hash(&each.status.restarts, sizeof each.status.restarts, digest);
        digest =
            ksettle__hash(&each.status.running_since, sizeof each.status.running_since, digest);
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
    if (!rule->server_unix_ms || started <= 0)
        return 0;
    const ksettle_condition *scheduled = ksettle_object_condition(pod, "PodScheduled");
    int64_t bound = ksettle_object_creation_time(pod);
    if (scheduled)
        bound = KSETTLE__MAX(bound, scheduled->last_transition_time);
    int64_t accepted = ksettle__view_pod(pod).started_at;
    if (!accepted)
        accepted = started;
    const int64_t behind = KSETTLE__MAX(bound - accepted, 0);
    const int64_t latest_start = started + behind + 1; /* its fraction of a second is lost */
    return KSETTLE__MAX(rule->server_unix_ms - latest_start * 1000, 0);
}

static void outlast_previous_run(const ksettle__container *container, requirement *needs)
{
    const ksettle__container_run *run = &container->status.previous;
    int64_t lasted = 0;
    if (run->started_at > 0) /* one that never began has 1970 */
        lasted = KSETTLE__MAX(run->finished_at - run->started_at, 0);
    else if (!run->finished_at) /* the kubelet has lost its record, so take the mean of the runs */
        lasted =
            KSETTLE__MAX(
                container->status.running_since - ksettle__view_pod(container->pod).started_at, 0) /
            container->status.restarts;
    /* One end of a long run, as when its node is rebooted, is no sign of a crash loop. */
    if (lasted > LONGEST_RUN_TO_OUTLAST) {
        needs->observed_for = LONGEST_RUN_TO_OUTLAST;
        return;
    }
    needs->doubt = "was restarted, and has yet to outlast its previous run";
    needs->doubted_for = KSETTLE__MIN(lasted + 1 + REPORTING_LAG, LONGEST_RUN_TO_OUTLAST);
}

/* How long a liveness probe that never passes takes to kill, from the start of the run. */
static int64_t time_to_kill(const ksettle__container *container)
{
    const ksettle__probe *startup = &container->startup;
    const ksettle__probe *liveness = &container->liveness;
    return (int64_t)startup->period * startup->failure_threshold + liveness->initial_delay +
           (int64_t)liveness->period * liveness->failure_threshold;
}

/*
 * A container whose liveness probe fails stays Ready until the kubelet has killed it, grace period
 * and all. So a failure is doubted until the next probe has passed, or the kill would have shown.
 */
static void outlast_liveness_failures(const ksettle__container *container,
                                      const ksettle__event_view *events, int64_t window,
                                      requirement *needs)
{
    const ksettle__probe *probe = &container->liveness;
    const int64_t started = container->status.running_since;
    if (!probe->period)
        return;
    const int64_t result = (int64_t)probe->period + probe->timeout + REPORTING_LAG;
    window = KSETTLE__MAX(window, needs->observed_for);
    if (probe->initial_delay + probe->period <= window)
        needs->observed_for = KSETTLE__MAX(needs->observed_for, probe->initial_delay + result);
    window = KSETTLE__MAX(window, needs->observed_for);
    needs->liveness_matters_for = window + probe->failure_threshold * result + probe->grace;

    int64_t first = INT64_MAX;
    int64_t last = 0;
    int64_t failures = 0;
    for (const ksettle__event_view *event = events; event->reason; event++) {
        if (!ksettle__event_matches(event, container->name, "Unhealthy", "Liveness") ||
            event->time < started)
            continue;
        first = KSETTLE__MIN(first, event->first_time);
        last = KSETTLE__MAX(last, event->time);
        failures += event->count;
    }
    int64_t over = 0;
    if (failures && first - started <= window)
        over = last - started + result + (failures >= probe->failure_threshold ? probe->grace : 0);
    /* A kubelet that has sent many warnings about a pod drops the next, so silence is no sign. */
    if (ksettle__events_are_throttled(events) &&
        ksettle__latest_container_event(events, container->name, "Unhealthy", "Liveness"))
        over = KSETTLE__MAX(over, KSETTLE__MIN(time_to_kill(container) + result + probe->grace,
                                               LONGEST_KILL_TO_AWAIT));
    if (over > needs->doubted_for) {
        needs->doubt = "has failed its liveness probe";
        needs->doubted_for = over;
    }
}

/* Whether its work is done: it is no sidecar and came first, or it ended well and stays ended. */
static bool is_finished(const ksettle__container *container)
{
    const ksettle__container_run *run = &container->status.ended;
    return container->is_meant_to_end &&
           (container->init || (ksettle__run_exists(run) && run->exit_code == 0));
}

/* When a run that has lasted `age` by now will have lasted `needed`. */
static uint64_t time_at_age(int64_t needed_ms, int64_t age, uint64_t now_ms)
{
    if (needed_ms <= age)
        return 0;
    return now_ms + (uint64_t)(needed_ms - age);
}

bool ksettle__container_needs_uptime(const ksettle__container *container)
{
    const bool is_probed = container->readiness.period || container->startup.period;
    return !is_finished(container) && (!is_probed || container->status.restarts > 0);
}

static void add_container(ksettle__pod_uptime *uptime, const ksettle__container *container,
                          const ksettle__event_view *events, const ksettle__uptime_rule *rule)
{
    const bool needs_uptime = ksettle__container_needs_uptime(container);
    const int64_t started = container->status.running_since;
    uptime->traits.runs_on |= !container->init && !container->is_meant_to_end;
    if (!needs_uptime && (!started || !container->liveness.period))
        return;
    uptime->traits.applies |= needs_uptime;
    uptime->traits.has_liveness_probe |= started && container->liveness.period;
    uptime->traits.is_down |= !started;
    uint64_t proven_ms = UINT64_MAX;
    uint64_t doubted_ms = UINT64_MAX;
    requirement needs = {.doubt = "is not running"};
    if (started) {
        /* A status that was seen to come may have come late, and the next may be as late. */
        int64_t age = (int64_t)(rule->now_ms - uptime->seen_ms);
        const int64_t real_age = KSETTLE__MAX(age, age_ms(container->pod, started, rule));
        if (!uptime->seen_to_start || !needs_uptime)
            age = real_age;
        if (container->status.restarts > 0)
            outlast_previous_run(container, &needs);
        int64_t needed_ms = 0;
        if (needs_uptime) {
            outlast_liveness_failures(container, events,
                                      KSETTLE__MAX(rule->min_ms / 1000, needs.doubted_for), &needs);
            needed_ms = KSETTLE__MAX(needs.observed_for * 1000, rule->min_ms);
            uptime->recent_until_ms = KSETTLE__MAX(
                uptime->recent_until_ms,
                time_at_age(needed_ms + (int64_t)LONGEST_SILENCE * 1000, age, rule->now_ms));
        } else {
            outlast_liveness_failures(container, events, time_to_kill(container), &needs);
        }
        proven_ms =
            time_at_age(KSETTLE__MAX(needed_ms, needs.doubted_for * 1000), age, rule->now_ms);
        doubted_ms = time_at_age(needs.doubted_for * 1000, age, rule->now_ms);
        uptime->liveness_until_ms =
            KSETTLE__MAX(uptime->liveness_until_ms,
                         time_at_age(needs.liveness_matters_for * 1000, age, rule->now_ms));
    }
    if (doubted_ms > uptime->doubted_ms) {
        uptime->doubted_ms = doubted_ms;
        uptime->doubt = needs.doubt;
        uptime->container = container->name;
    } else if (!uptime->doubted_ms && proven_ms > uptime->proven_ms) {
        uptime->container = container->name;
    }
    uptime->proven_ms = KSETTLE__MAX(uptime->proven_ms, proven_ms);
}

void ksettle__uptime_update(ksettle__pod_uptime *uptime, const ksettle_object *pod,
                            const ksettle__event_view *events, const ksettle__uptime_rule *rule)
{
    assert(rule->min_ms > 0 && rule->now_ms >= uptime->seen_ms);
    const uint32_t digest = digest_runs(pod);
    const ksettle__pod_uptime before = *uptime;
    *uptime = (ksettle__pod_uptime){
        .runs_digest = digest, .seen_ms = rule->now_ms, .seen_to_start = before.seen_ms != 0};
    if (before.seen_ms && before.runs_digest == digest) {
        uptime->seen_ms = before.seen_ms;
        uptime->seen_to_start = before.seen_to_start;
        uptime->was_sampled = before.was_sampled;
    }
    for (ksettle__container each = {.pod = pod}; ksettle__container_next(&each);)
        add_container(uptime, &each, events, rule);
    assert(uptime->doubted_ms <= uptime->proven_ms);
}

bool ksettle__uptime_is_settled(const ksettle__pod_uptime *uptime, uint64_t now_ms)
{
    return (uptime->proven_ms <= now_ms || uptime->traits.is_down) &&
           uptime->recent_until_ms <= now_ms && uptime->liveness_until_ms <= now_ms &&
           !uptime->was_sampled;
}

bool ksettle__pod_is_long_proven(const ksettle_object *pod, const ksettle__uptime_rule *rule)
{
    if (ksettle_object_deletion_time(pod) || !ksettle__condition_true(pod, "Ready"))
        return false;
    ksettle__pod_uptime uptime = {0};
    ksettle__uptime_update(&uptime, pod, &(ksettle__event_view){0}, rule);
    return !uptime.proven_ms && !uptime.recent_until_ms && !uptime.liveness_until_ms;
}

/* The pods that are in one state, and the first of them. */
typedef struct pods_in_state {
    int32_t count;
    const char *pod;
    const ksettle__pod_uptime *uptime;
} pods_in_state;

typedef struct pod_counts {
    pods_in_state proven;
    pods_in_state young;
    pods_in_state doubted;
    int32_t ready;
    bool applies;
    ksettle__pod_uptime *sample;
} pod_counts;

static void count_pod(const ksettle__evidence *evidence, const char *pod, bool ready,
                      ksettle__pod_uptime *uptime, int32_t count, pod_counts *counted,
                      ksettle__pod_report *report)
{
    const uint64_t now_ms = evidence->rule.now_ms;
    counted->ready += ready ? count : 0;
    counted->applies |= uptime->traits.applies;
    report->has_liveness_probe |= uptime->traits.has_liveness_probe;
    if (uptime->liveness_until_ms > now_ms) {
        report->watch_for_liveness = true;
        report->recheck_ms = KSETTLE__MIN(report->recheck_ms, uptime->liveness_until_ms);
    }
    pods_in_state *state = &counted->proven;
    if (uptime->doubted_ms > now_ms) {
        state = &counted->doubted;
        report->recheck_ms = KSETTLE__MIN(report->recheck_ms, uptime->doubted_ms);
    } else if (uptime->proven_ms > now_ms) {
        state = &counted->young;
        report->recheck_ms = KSETTLE__MIN(report->recheck_ms, uptime->proven_ms);
    }
    /* Where some pods are enough, one that is not ready is not among them. */
    if (evidence->pods_needed && !ready && state != &counted->doubted)
        return;
    const bool is_recent = uptime->recent_until_ms > now_ms && !counted->sample;
    if (uptime->traits.applies && !uptime->traits.is_down &&
        (is_recent || ksettle__text_equal(evidence->sampled_pod, pod)))
        counted->sample = uptime;
    if (!state->count)
        *state = (pods_in_state){0, pod, uptime};
    state->count += count;
}

static bool must_stay_up(const ksettle__evidence *evidence, const ksettle__pod_summary *pod)
{
    if (!pod->traits.is_live)
        return false;
    if (evidence->role == KSETTLE__OTHER_OWNER)
        return pod->uptime.traits.runs_on;
    return evidence->settings->old_pods_count || pod->is_new;
}

/* The workload's status comes by another watch, which may be ahead of that of its pods. */
static bool lacks_pods(const ksettle__evidence *evidence, int32_t ready)
{
    const ksettle_counts *counts = ksettle_object_counts(evidence->object);
    if (!ksettle__workload_has_replicas(evidence->workload))
        return false;
    if (evidence->pods_needed)
        return ready < evidence->pods_needed;
    return ready < KSETTLE__MIN(counts->updated, counts->ready);
}

ksettle__pod_uptime *ksettle__check_uptime(const ksettle__evidence *evidence,
                                           const ksettle__vector *pods,
                                           const ksettle__event_view *events,
                                           ksettle__pod_report *report)
{
    const ksettle__uptime_rule *rule = &evidence->rule;
    assert(rule->min_ms > 0 && report->hold == KSETTLE__HOLD_UNCHECKED);
    pod_counts counted = {0};
    const ksettle_object *item = evidence->object;
    if (evidence->workload == KSETTLE__POD && ksettle__pod_is_live(item)) {
        ksettle__uptime_update(evidence->own_uptime, item, events, rule);
        count_pod(evidence, ksettle_object_name(item), ksettle__condition_true(item, "Ready"),
                  evidence->own_uptime, 1, &counted, report);
    }
    for (size_t i = 0; i < pods->count; i++) {
        ksettle__pod_summary *pod = pods->items[i];
        if (!must_stay_up(evidence, pod))
            continue;
        if (pod->outdated_image) {
            ksettle__report_hold(
                report, KSETTLE__HOLD_DOUBTED,
                ksettle__text_new("pod %s still has the image %s", pod->name, pod->outdated_image));
            return NULL;
        }
        count_pod(evidence, pod->name, pod->traits.is_ready, &pod->uptime, (int32_t)pod->stands_for,
                  &counted, report);
    }

    const bool list_is_old = rule->now_ms - evidence->listed_ms > LIST_GOOD_FOR_MS;
    report->lacks_pods = lacks_pods(evidence, counted.ready);
    report->needs_confirmation =
        report->lacks_pods ||
        (list_is_old && (counted.applies || evidence->role == KSETTLE__OTHER_OWNER));
    int32_t needed = counted.proven.count + counted.young.count + counted.doubted.count;
    if (evidence->pods_needed)
        needed = KSETTLE__MIN(needed, evidence->pods_needed);

    char duration[KSETTLE__DURATION_SIZE];
    if (evidence->pods_needed && !evidence->settings->old_pods_count && !needed &&
        !ksettle_object_counts(evidence->object)->updated)
        ksettle__report_hold(report, KSETTLE__HOLD_YOUNG, strdup("it has no new pod yet"));
    else if (counted.proven.count >= needed)
        report->hold = KSETTLE__HOLD_NONE;
    else if (counted.proven.count + counted.young.count >= needed)
        ksettle__report_hold(report, KSETTLE__HOLD_YOUNG,
                             ksettle__text_new("container %s of pod %s has not yet run for %s",
                                               counted.young.uptime->container, counted.young.pod,
                                               ksettle__duration_format(duration, rule->min_ms)));
    else
        ksettle__report_hold(report, KSETTLE__HOLD_DOUBTED,
                             ksettle__text_new("container %s of pod %s %s",
                                               counted.doubted.uptime->container,
                                               counted.doubted.pod, counted.doubted.uptime->doubt));
    if (counted.sample)
        counted.sample->was_sampled = true;
    return counted.sample;
}
