#include "gate/pods/examine.h"

#include "base/text.h"
#include "gate/pods/diagnosis.h"
#include "gate/pods/image.h"
#include "gate/pods/logs.h"
#include "gate/pods/owners.h"
#include "object/kinds/pod.h"
#include "object/object.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    PODS_A_CALL = 64,
    PODS_A_LOOK = 3, /* to examine a pod costs as much as to list this many */
};

/* Appends the views of the newest events under a key, oldest first. */
static void add_events(const ksettle__evidence *evidence, const char *key, ksettle__buffer *views)
{
    const ksettle__pod_group *group =
        ksettle__pod_index_group(evidence->indexes[KSETTLE__EVENTS], key);
    const ksettle__pod_entry *newest[KSETTLE__MAX_IN_ORDER];
    ksettle__ring *cursor = NULL;
    size_t count = 0;
    while (count < KSETTLE__MAX_IN_ORDER &&
           (newest[count] = ksettle__pod_group_next(group, &cursor)))
        count++;
    while (count > 0) {
        const ksettle__event_view view = ksettle__view_event(newest[--count]->object);
        ksettle__buffer_append(views, &view, sizeof view);
    }
}

/* Those about an object, and about the claims of a pending pod, for free(). NULL without memory. */
static ksettle__event_view *list_events(const ksettle__evidence *evidence,
                                        const ksettle_object *object)
{
    ksettle__buffer views = {0};
    add_events(evidence, ksettle_object_uid(object), &views);
    for (ksettle__claim each = {.pod = object}; ksettle__claim_next(&each);)
        add_events(evidence, each.key, &views);
    ksettle__buffer_append(&views, &(ksettle__event_view){0}, sizeof(ksettle__event_view));
    return (void *)ksettle__buffer_take(&views);
}

static ksettle__pod_traits traits_of(const ksettle_object *pod)
{
    const ksettle__pod_view view = ksettle__view_pod(pod);
    const int64_t grace =
        ksettle__packed_int(ksettle__object_value(pod, "metadata.deletionGracePeriodSeconds"), 0);
    return (ksettle__pod_traits){
        .deletion_grace_s = (int32_t)KSETTLE__MAX(KSETTLE__MIN(grace, INT32_MAX), 0),
        .is_deleted = ksettle_object_deletion_time(pod) != 0,
        .is_live = ksettle__pod_is_live(pod),
        .is_ready = ksettle__condition_true(pod, "Ready"),
        .has_finalizer = ksettle__object_finalizer_at(pod, 0) != NULL,
        .is_on_lost_node = ksettle__is_on_lost_node(pod),
        .is_rejected = ksettle_object_pod_phase(pod) == KSETTLE_POD_FAILED && *view.reason &&
                       (!view.has_container_statuses ||
                        ksettle__text_starts_with(view.message, "Pod was rejected")),
        .is_past_rejection =
            view.has_container_statuses || ksettle__condition_with(pod, "PodScheduled", "False"),
        .is_undecoded = ksettle__object_problem(pod) != NULL};
}

/* Brings a pod's summary up to date. Of one that is only counted, that is its traits. False without
 * memory. */
static bool examine_pod(const ksettle__evidence *evidence, ksettle__evidence_type type,
                        ksettle__pod_entry *entry)
{
    ksettle__pod_summary *summary = &entry->summary;
    summary->traits = traits_of(entry->object);
    if (type != KSETTLE__PODS)
        return true;
    ksettle__event_view *events = list_events(evidence, entry->object);
    if (!events)
        return false;
    entry->saw_events = evidence->indexes[KSETTLE__EVENTS] != NULL;
    if (evidence->rule.min_ms)
        ksettle__uptime_update(&summary->uptime, entry->object, events, &evidence->rule);
    ksettle__report_free(summary->causes);
    summary->causes = ksettle__report_new(0);
    if (summary->causes && evidence->settings->finds_causes) {
        summary->causes->hides_output = evidence->settings->hides_output;
        ksettle__diagnose_pod(entry->object, events, summary->causes);
    }
    free(events);
    return summary->causes && !summary->causes->failed;
}

/*
 * Puts a pod into a cohort. Its likeness is its summary, and all by which an item lists and marks
 * it: its namespace, its controller, its labels and its images.
 */
static void fold(ksettle__pod_index *index, ksettle__pod_entry *entry)
{
    const ksettle_object *pod = entry->object;
    const ksettle__pod_summary *summary = &entry->summary;
    const ksettle_owner *owner = ksettle_object_controlling_owner(pod);
    const bool is_numbered = ksettle__has_controller(pod, "StatefulSet");
    ksettle__buffer likeness = {0};
    ksettle__buffer_printf(
        &likeness, "%s %d %x %x", ksettle_object_namespace(pod), entry->saw_events,
        ksettle__hash(&summary->traits, sizeof summary->traits, 0),
        ksettle__hash(&summary->uptime.traits, sizeof summary->uptime.traits, 0));
    ksettle__report_put_likeness(&likeness, summary->causes);
    if (owner)
        ksettle__buffer_printf(&likeness, " %s %s %s", owner->kind, owner->name, owner->uid);
    const char *key;
    for (size_t i = 0; (key = ksettle__object_label_at(pod, i)); i++)
        if (!is_numbered || !strstr(key, ".kubernetes.io/pod-"))
            ksettle__buffer_printf(&likeness, " %s=%s", key, ksettle_object_label(pod, key));
    for (ksettle__container each = {.pod = pod}; ksettle__container_next(&each);)
        ksettle__buffer_printf(&likeness, " %s %d", each.image, each.init);
    if (!likeness.failed)
        ksettle__pod_index_fold(index, entry, likeness.data);
    ksettle__buffer_free(&likeness);
}

/* The image that a pod has in place of `wanted`, or NULL. */
static const char *outdated_image(const ksettle_object *pod, const char *wanted)
{
    const char *found = NULL;
    for (ksettle__container each = {.pod = pod}; wanted && ksettle__container_next(&each);) {
        if (ksettle__image_matches(wanted, each.image))
            return NULL;
        if (!each.init && ksettle__image_same_repository(wanted, each.image))
            found = each.image;
    }
    return found;
}

/* Puts its summary in the place of each entry, marked with what the pod is to this item. */
static void summarize(const ksettle__evidence *evidence, ksettle__vector *pods)
{
    const ksettle__revision revision = ksettle__newest_revision(evidence, pods);
    for (size_t i = 0; i < pods->count; i++) {
        ksettle__pod_entry *entry = pods->items[i];
        entry->summary.is_new = ksettle__pod_is_new(entry->object, revision);
        entry->summary.is_controlled = ksettle__is_controlled_by(entry->object, evidence->object);
        entry->summary.outdated_image = outdated_image(entry->object, evidence->pod_image);
        pods->items[i] = &entry->summary;
    }
}

/* Lists the summaries of the item's pods. False if that is not done yet, or without memory. */
static bool list_pods(const ksettle__evidence *evidence, ksettle__evidence_type type,
                      ksettle__vector *pods, ksettle__effort *effort)
{
    ksettle__pod_index *index = evidence->indexes[type];
    const bool has_events = type == KSETTLE__PODS && evidence->indexes[KSETTLE__EVENTS];
    const bool may_fold = type != KSETTLE__PODS || !ksettle__follows_logs(evidence);
    size_t budget = PODS_A_CALL;
    bool stops = false;
    if (!ksettle__list_candidates(evidence, type, pods))
        return false;
    for (size_t i = 0; i < pods->count && !stops; i++) {
        ksettle__pod_entry *entry = pods->items[i];
        if (has_events && !entry->saw_events) {
            /* The pods that it stands for are listed by the next call. */
            const ksettle__pod_group *cohort = entry->cohort.group;
            stops = entry->summary.stands_for > 1;
            while (stops && cohort && cohort->count > 1)
                ksettle__pod_index_unfold(
                    index, ksettle__pod_group_next(cohort, &(ksettle__ring *){NULL}));
            ksettle__pod_index_unfold(index, entry);
        }
        if (!entry->examined) {
            stops |= --budget == 0;
            effort->pods += PODS_A_LOOK;
            if (!examine_pod(evidence, type, entry))
                return false;
            entry->examined = true;
        }
        if (may_fold && !entry->cohort.group && pods->count > KSETTLE__PODS_LISTED &&
            ksettle__uptime_is_settled(&entry->summary.uptime, evidence->rule.now_ms))
            fold(index, entry);
    }
    effort->unfinished = stops;
    if (stops)
        return false;
    effort->pods += pods->count;
    ksettle__keep_own_pods(evidence, type, pods);
    summarize(evidence, pods);
    return true;
}

/* Takes as much of `wanted` as there is, and returns that. */
static int64_t take_from(int64_t *allowance, int64_t wanted)
{
    const int64_t taken = KSETTLE__MAX(KSETTLE__MIN(*allowance, wanted), 0);
    *allowance -= taken;
    return taken;
}

/* Counts the pods that are terminating, old or surplus. */
static void count_leftovers(const ksettle__evidence *evidence, const ksettle__vector *pods,
                            ksettle__pod_report *report)
{
    const ksettle_object *object = evidence->object;
    if (!evidence->indexes[KSETTLE__ALL_PODS] ||
        ksettle__is_outstanding(evidence, KSETTLE__REPLICA_SETS))
        return;
    int64_t old_allowed =
        ksettle_object_int(object, "spec.updateStrategy.rollingUpdate.partition", 0);
    int64_t room = ksettle_object_counts(object)->desired;
    if (evidence->workload == KSETTLE__DAEMON_SET)
        room = INT64_MAX; /* it may keep pods on nodes that it would no longer choose */
    report->pods_counted = true;
    for (size_t i = 0; i < pods->count; i++) {
        const ksettle__pod_summary *pod = pods->items[i];
        const int64_t count = pod->stands_for;
        int64_t kept = pod->traits.is_deleted ? 0 : count;
        if (pod->traits.is_live) {
            if (evidence->workload != KSETTLE__DEPLOYMENT && !pod->is_controlled)
                kept = 0;
            if (!pod->is_new)
                kept = take_from(&old_allowed, kept);
            kept = take_from(&room, kept);
        }
        if (kept < count && !report->leftover)
            report->failed |= !ksettle__text_copy(&report->leftover, pod->name);
        report->leftover_count += (uint32_t)(count - kept);
    }
}

/* An endpoint that does not say counts as ready. */
static bool has_ready_endpoint(const ksettle_object *slice)
{
    KSETTLE__PACKED_EACH (each, ksettle__object_value(slice, "endpoints"))
        if (ksettle__text_in(each.value, "addresses.0") &&
            ksettle__packed_bool(ksettle__packed_find(each.value, "conditions.ready"), true))
            return true;
    return false;
}

static bool is_serving(const ksettle__pod_index *index, ksettle__service_name wanted)
{
    char key[KSETTLE__KEY_SIZE];
    const ksettle__pod_group *slices =
        ksettle__pod_index_group(index, ksettle__name_key(key, wanted.ns, "Service", wanted.name));
    ksettle__pod_entry *slice;
    for (ksettle__ring *cursor = NULL; (slice = ksettle__pod_group_next(slices, &cursor));) {
        if (!slice->examined)
            slice->serves = has_ready_endpoint(slice->object);
        slice->examined = true;
        if (slice->serves)
            return true;
    }
    return false;
}

/* Notes the first Service that the item relies on and that has no ready endpoint. */
static void check_services(const ksettle__evidence *evidence, ksettle__pod_report *report)
{
    const ksettle__pod_index *slices = evidence->indexes[KSETTLE__ENDPOINT_SLICES];
    ksettle__service_name each;
    for (size_t i = 0; ksettle__service_at(evidence->role, evidence->object, i, &each); i++) {
        if (!each.name || is_serving(slices, each))
            continue;
        if (!slices)
            return;
        report->idle_service = ksettle__text_new("%s/%s", each.ns, each.name);
        report->failed |= !report->idle_service;
        break;
    }
    report->services_checked = true;
}

static bool is_later(const ksettle_object *run, const ksettle_object *other)
{
    const int64_t lead = ksettle_object_creation_time(run) - ksettle_object_creation_time(other);
    return lead > 0 ||
           (lead == 0 && strcmp(ksettle_object_name(run), ksettle_object_name(other)) > 0);
}

static ksettle__history history_of_job(const ksettle__pod_index *jobs, const ksettle_object *job)
{
    if (!ksettle__is_replaceable_failure(job))
        return KSETTLE__FAILURE_STANDS;
    const ksettle_owner *owner = ksettle_object_controlling_owner(job);
    char key[KSETTLE__KEY_SIZE];
    const ksettle__pod_group *runs = ksettle__pod_index_group(
        jobs, ksettle__name_key(key, ksettle_object_namespace(job), owner->kind, owner->name));
    const ksettle__pod_entry *run;
    for (ksettle__ring *cursor = NULL; (run = ksettle__pod_group_next(runs, &cursor));)
        if (strcmp(ksettle__controller_uid(run->object), owner->uid) == 0 &&
            is_later(run->object, job))
            return KSETTLE__EARLIER_RUN;
    return KSETTLE__FAILURE_STANDS;
}

static bool is_at_strength(const ksettle_object *controller)
{
    return ksettle_object_counts(controller)->current >= ksettle_object_counts(controller)->desired;
}

/* Whether a pod or a Job that has failed still matters, by what its controller has done since. */
static ksettle__history history_of(const ksettle__evidence *evidence)
{
    const ksettle__evidence_type type = ksettle__history_type(evidence->object);
    if (ksettle__is_outstanding(evidence, type))
        return KSETTLE__NOT_YET_REPLACED;
    const ksettle__pod_index *index = evidence->indexes[type];
    if (!index)
        return KSETTLE__FAILURE_STANDS;
    if (evidence->workload == KSETTLE__JOB)
        return history_of_job(index, evidence->object);

    /* A controller that is not there has yet to be seen, or is about to take its pods with it. */
    ksettle__owners owners;
    ksettle__owners_in(evidence, evidence->object, &owners);
    assert(owners.count > 0);
    const ksettle_object *controller = owners.links[0].object;
    if (!controller)
        return KSETTLE__NOT_YET_REPLACED;
    if (type == KSETTLE__REPLICA_SETS && is_at_strength(controller))
        return KSETTLE__REPLACED;
    if (ksettle__condition_true(controller, "Complete"))
        return KSETTLE__REPLACED;
    if (ksettle__job_has_failed(controller))
        return history_of_job(index, controller);
    return KSETTLE__NOT_YET_REPLACED;
}

bool ksettle__same_history(const ksettle_object *before, const ksettle_object *after)
{
    return before && after && is_at_strength(before) == is_at_strength(after) &&
           ksettle__condition_true(before, "Complete") ==
               ksettle__condition_true(after, "Complete") &&
           ksettle__job_has_failed(before) == ksettle__job_has_failed(after) &&
           strcmp(ksettle__controller_uid(before), ksettle__controller_uid(after)) == 0;
}

/* Whether a claim is pending only because no pod uses it. */
static bool is_unused_claim(const ksettle__evidence *evidence, const ksettle__event_view *events)
{
    const ksettle_object *claim = evidence->object;
    const ksettle__pod_index *pods = evidence->indexes[KSETTLE__PENDING_PODS];
    char key[KSETTLE__KEY_SIZE];
    return pods && ksettle__latest_event(events, KSETTLE__AWAITS_CONSUMER) &&
           !ksettle_object_annotation(claim, "volume.kubernetes.io/selected-node") &&
           !ksettle__pod_index_group(pods, ksettle__object_key(key, claim));
}

static void fill(const ksettle__workload_state *state, ksettle__pod_report *report,
                 ksettle__sample *sample)
{
    const ksettle__evidence *evidence = state->evidence;
    const ksettle_object *set = ksettle__current_replica_set(evidence);
    if (set && !ksettle__text_copy(&report->replica_set, ksettle_object_name(set)))
        report->failed = true;
    check_services(evidence, report);
    if (evidence->checks_history) {
        report->history = history_of(evidence);
        report->needs_confirmation = true;
    } else if (evidence->rule.min_ms) {
        sample->uptime = ksettle__check_uptime(evidence, state->pods, state->events, report);
    }
    if (sample->uptime && evidence->workload == KSETTLE__POD)
        sample->pod = evidence->object;
    else if (sample->uptime)
        sample->pod =
            KSETTLE__CONTAINER(sample->uptime, ksettle__pod_entry, summary.uptime)->object;
    if (!evidence->settings->finds_causes)
        return;

    report->hides_stages = evidence->moving;
    report->hopeless_since_ms = evidence->rule.now_ms;
    report->hides_output = evidence->settings->hides_output;
    ksettle__diagnose_workload(state, report);
    if (evidence->role == KSETTLE__CLAIM)
        report->needs_confirmation = report->unused_claim =
            is_unused_claim(evidence, state->events);
}

/* Whether it is not known, for good or just now, which pods are the item's new ones. */
static bool lacks_owners(const ksettle__evidence *evidence, bool for_good)
{
    const ksettle_counts *counts = ksettle_object_counts(evidence->object);
    if (evidence->workload == KSETTLE__DEPLOYMENT &&
        (evidence->settings->old_pods_count || counts->updated >= counts->current))
        return false;
    for (ksettle__evidence_type type = KSETTLE__FIRST_CONTROLLER; type < KSETTLE__EVIDENCE_TYPES;
         type++)
        if (for_good ? ksettle__is_missing(evidence, type, KSETTLE__MISSING_DENIED)
                     : ksettle__is_outstanding(evidence, type))
            return true;
    return false;
}

/* Whether a workload has a template, in which a probe vouches for each container that runs on. */
static bool is_probed(const ksettle_object *workload)
{
    ksettle__container each = {.pod = workload};
    while (ksettle__container_next(&each))
        if (ksettle__container_needs_uptime(&each))
            return false;
    return each.spec != NULL;
}

/* The next best evidence is the item's own status, in which a crash shows as a break. */
static void do_without_pods(const ksettle__evidence *evidence, ksettle__pod_report *report)
{
    const bool holds =
        evidence->workload ? !is_probed(evidence->object) : evidence->settings->min_uptime_given;
    report->weaker = "its pods were not read, so its own status was believed";
    if (report->hold == KSETTLE__HOLD_NONE || report->hold == KSETTLE__HOLD_UNCHECKED)
        report->hold = holds ? KSETTLE__HOLD_ON_STATUS : KSETTLE__HOLD_NONE;
    report->needs_confirmation = holds;
}

/* Notes what could not be read, and takes back a conclusion that rests on it. */
static void allow_for_missing(const ksettle__evidence *evidence, ksettle__pod_report *report)
{
    const bool is_denied = ksettle__is_missing(evidence, KSETTLE__PODS, KSETTLE__MISSING_DENIED);
    if (is_denied)
        report->note = "there is no permission to read its pods";
    if (is_denied || (!evidence->settings->finds_causes && evidence->workload != KSETTLE__POD)) {
        if (evidence->rule.min_ms && !evidence->checks_history)
            do_without_pods(evidence, report);
        return;
    }
    if (ksettle__is_outstanding(evidence, KSETTLE__PODS)) {
        if (evidence->missing[KSETTLE__PODS] != KSETTLE__MISSING_AWAITED)
            report->note = "its pods cannot be read just now";
        report->hold = KSETTLE__HOLD_UNCHECKED;
        return;
    }
    if (ksettle__is_missing(evidence, KSETTLE__EVENTS, KSETTLE__MISSING_DENIED))
        report->note = "there is no permission to read events";
    if (report->hold != KSETTLE__HOLD_NONE)
        return;
    if (lacks_owners(evidence, false)) {
        report->note = "the owners of its pods cannot be read just now";
        report->hold = KSETTLE__HOLD_UNCHECKED;
    } else if (lacks_owners(evidence, true)) {
        do_without_pods(evidence, report);
    } else if (report->lacks_pods && evidence->must_see_pods && !is_probed(evidence->object)) {
        report->hold = KSETTLE__HOLD_ON_STATUS;
    } else if (report->watch_for_liveness && !evidence->indexes[KSETTLE__EVENTS]) {
        if (evidence->settings->finds_causes && ksettle__is_unanswered(evidence, KSETTLE__EVENTS))
            report->hold = KSETTLE__HOLD_UNCHECKED;
        report->weaker = "events were not read, so a failing liveness probe would not have shown";
    }
}

ksettle__pod_report *ksettle__examine(const ksettle__evidence *evidence, ksettle__effort *effort)
{
    const ksettle_object *object = evidence->object;
    assert(evidence->selector);
    assert(!evidence->checks_history || ksettle__is_replaceable_failure(object));
    *effort = (ksettle__effort){0};
    ksettle__pod_report *report = ksettle__report_new(ksettle_object_generation(object));
    if (!report)
        return NULL;

    ksettle__vector pods = {0};
    ksettle__vector all_pods = {0};
    ksettle__event_view *events = NULL;
    if (!ksettle__pods_are_known(evidence->workload, object, evidence->settings->old_pods_count)) {
        allow_for_missing(evidence, report);
    } else if (list_pods(evidence, KSETTLE__PODS, &pods, effort) &&
               list_pods(evidence, KSETTLE__ALL_PODS, &all_pods, effort) &&
               (events = list_events(evidence, object))) {
        const ksettle__workload_state state = {evidence, &pods, events};
        count_leftovers(evidence, &all_pods, report);
        fill(&state, report, &effort->sample);
        allow_for_missing(evidence, report);
    } else {
        ksettle__report_free(report);
        report = NULL;
    }
    ksettle__vector_free(&pods);
    ksettle__vector_free(&all_pods);
    free(events);
    return report;
}
