#include "gate/pods/examine.h"

#include "base/text.h"
#include "gate/pods/diagnosis.h"
#include "gate/pods/events.h"
#include "gate/pods/owners.h"
#include "object/kinds/pod.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_EVENTS = 64, /* of one object; the rest say nothing that is still true */

    /* Each call lists the pods again, so it takes a share of them to keep the work linear. */
    FEWEST_PODS_A_CALL = 128,
    MOST_CALLS = 32,
};

/* What is drawn from the indexes. A list ends in NULL, or is empty if its index is missing. */
typedef struct item_lists {
    ksettle__vector sets;
    ksettle__vector pods;
    ksettle__vector all_pods;
    ksettle__vector events;
    ksettle__vector entries; /* one for each of `pods`, with no NULL */
} item_lists;

/* NULL for a list whose index is missing. */
static const ksettle_object *const *listed(const ksettle__vector *list)
{
    return list->count ? (const void *)list->items : NULL;
}

static void free_lists(item_lists *lists)
{
    ksettle__vector_free(&lists->sets);
    ksettle__vector_free(&lists->pods);
    ksettle__vector_free(&lists->all_pods);
    ksettle__vector_free(&lists->events);
    ksettle__vector_free(&lists->entries);
}

static bool list_sets_and_pods(const ksettle__evidence *evidence, item_lists *lists)
{
    if (evidence->workload == KSETTLE__DEPLOYMENT &&
        !ksettle__list_controlled(evidence->indexes[KSETTLE__REPLICA_SETS], evidence->object,
                                  &lists->sets))
        return false;
    return ksettle__list_pods(evidence, KSETTLE__PODS, &lists->pods);
}

/* The newest events about an object, and about the claims of a pod that is pending. */
static bool list_events(const ksettle__evidence *evidence, const ksettle_object *object,
                        ksettle__vector *found)
{
    const ksettle__pod_index *index = evidence->indexes[KSETTLE__EVENTS];
    if (!index)
        return true;
    ksettle__keys claims = {.count = 0};
    ksettle__add_claim_keys(object, &claims);
    bool complete = ksettle__pod_group_list_newest(
        ksettle__pod_index_group(index, ksettle_object_uid(object)), MAX_EVENTS, found);
    for (size_t i = 0; complete && i < claims.count; i++)
        complete = ksettle__pod_group_list_newest(ksettle__pod_index_group(index, claims.text[i]),
                                                  MAX_EVENTS, found);
    return complete && ksettle__vector_push(found, NULL);
}

/* Changes when that list does. */
static uint32_t digest_events(const ksettle__evidence *evidence, const ksettle__pod_entry *pod)
{
    const ksettle__pod_index *index = evidence->indexes[KSETTLE__EVENTS];
    const ksettle__pod_group *group =
        ksettle__pod_index_group(index, ksettle_object_uid(pod->object));
    uint32_t digest = 0;
    if (group)
        digest = group->digest;
    /* The events of a claim are filed under the same key as the pods that wait for it. */
    for (size_t i = pod->first_claim_key; i < pod->key_count; i++)
        if ((group = ksettle__pod_index_group(index, pod->memberships[i].group->key)))
            digest += group->digest;
    return digest;
}

/* Finds the uptime and the causes of one pod, and keeps them in its entry. */
static bool examine_pod(const ksettle__evidence *evidence, ksettle__pod_entry *entry)
{
    ksettle__vector events = {0};
    ksettle__report_free(entry->causes);
    entry->causes = NULL;
    entry->examined = list_events(evidence, entry->object, &events);
    if (entry->examined && evidence->rule.min_ms)
        ksettle__uptime_update(&entry->uptime, entry->object, listed(&events), &evidence->rule);
    if (entry->examined && evidence->finds_causes) {
        entry->causes = ksettle__report_new(0);
        if (entry->causes) {
            entry->causes->hides_output = evidence->hides_output;
            ksettle__diagnose_pod(entry->object, listed(&events), entry->causes);
        }
        entry->examined = entry->causes && !entry->causes->failed;
    }
    ksettle__vector_free(&events);
    return entry->examined;
}

/* Brings what is kept of each pod up to date. False if that is not done yet, or without memory. */
static bool examine_pods(const ksettle__evidence *evidence, item_lists *lists, bool *unfinished)
{
    size_t budget = KSETTLE__MAX(FEWEST_PODS_A_CALL, lists->pods.count / MOST_CALLS);
    for (size_t i = 0; i + 1 < lists->pods.count; i++) {
        const ksettle_object *pod = lists->pods.items[i];
        ksettle__pod_entry *entry =
            ksettle__pod_index_entry(evidence->indexes[KSETTLE__PODS],
                                     ksettle_object_namespace(pod), ksettle_object_name(pod));
        assert(entry && entry->object == pod);
        const uint32_t digest = digest_events(evidence, entry);
        if (!entry->examined || entry->events_digest != digest) {
            *unfinished = budget-- == 0;
            if (*unfinished || !examine_pod(evidence, entry))
                return false;
            entry->events_digest = digest;
        }
        if (!ksettle__vector_push(&lists->entries, entry))
            return false;
    }
    return true;
}

static ksettle__workload_state state_of(const ksettle__evidence *evidence, const item_lists *lists)
{
    ksettle__workload_state state = {.object = evidence->object,
                                     .workload = evidence->workload,
                                     .pods = listed(&lists->pods),
                                     .events = listed(&lists->events),
                                     .moving = evidence->moving,
                                     .now_ms = evidence->rule.now_ms};
    if (state.pods)
        state.revision = ksettle__newest_revision(state.workload, state.object,
                                                  listed(&lists->sets), state.pods);
    return state;
}

/* Counts the pods that are terminating, old or surplus. */
static void count_leftovers(const ksettle__evidence *evidence, const item_lists *lists,
                            ksettle__pod_report *report)
{
    const ksettle_object *object = evidence->object;
    const ksettle_object *const *pods = listed(&lists->all_pods);
    if (!pods || ksettle__is_outstanding(evidence, KSETTLE__REPLICA_SETS))
        return;
    const ksettle__revision revision =
        ksettle__newest_revision(evidence->workload, object, listed(&lists->sets), pods);
    int64_t old_allowed =
        ksettle_object_int(object, "spec.updateStrategy.rollingUpdate.partition", 0);
    int64_t room = ksettle_object_counts(object)->desired;
    if (evidence->workload == KSETTLE__DAEMON_SET)
        room = INT64_MAX; /* it may keep pods on nodes that it would no longer choose */
    report->pods_counted = true;
    for (; *pods; pods++) {
        bool left = ksettle_object_deletion_time(*pods) != 0;
        if (ksettle__pod_is_live(*pods)) {
            const bool stray = evidence->workload != KSETTLE__DEPLOYMENT &&
                               !ksettle__is_controlled_by(*pods, object);
            left = stray || (!ksettle__pod_is_new(*pods, revision) && old_allowed-- <= 0) ||
                   room-- <= 0;
        }
        if (left && !report->leftover_count++ &&
            !ksettle__text_copy(&report->leftover, ksettle_object_name(*pods)))
            report->failed = true;
    }
}

/* An endpoint that does not say counts as ready. */
static bool has_ready_endpoint(const ksettle_object *slice)
{
    char path[80];
    for (size_t i = 0;; i++) {
        snprintf(path, sizeof path, "endpoints.%zu.addresses.0", i);
        if (!ksettle_object_string(slice, path, NULL))
            return false;
        snprintf(path, sizeof path, "endpoints.%zu.conditions.ready", i);
        if (ksettle_object_bool(slice, path, true))
            return true;
    }
}

static bool is_serving(const ksettle__pod_index *index, ksettle__service_name wanted)
{
    char key[KSETTLE__KEY_SIZE];
    const ksettle__pod_group *slices =
        ksettle__pod_index_group(index, ksettle__name_key(key, wanted.ns, "Service", wanted.name));
    const ksettle_object *slice;
    for (ksettle__ring *cursor = NULL; (slice = ksettle__pod_group_next(slices, &cursor));)
        if (has_ready_endpoint(slice))
            return true;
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
    const ksettle_object *run;
    for (ksettle__ring *cursor = NULL; (run = ksettle__pod_group_next(runs, &cursor));)
        if (strcmp(ksettle_object_controlling_owner(run)->uid, owner->uid) == 0 &&
            is_later(run, job))
            return KSETTLE__EARLIER_RUN;
    return KSETTLE__FAILURE_STANDS;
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
    const ksettle_counts *counts = ksettle_object_counts(controller);
    if (type == KSETTLE__REPLICA_SETS && counts->current >= counts->desired)
        return KSETTLE__REPLACED;
    if (ksettle__condition_true(controller, "Complete"))
        return KSETTLE__REPLACED;
    if (ksettle__job_has_failed(controller))
        return history_of_job(index, controller);
    return KSETTLE__NOT_YET_REPLACED;
}

/* Whether a claim is pending only because no pod uses it. */
static bool is_unused_claim(const ksettle__evidence *evidence, const item_lists *lists)
{
    const ksettle_object *claim = evidence->object;
    const ksettle__pod_index *pods = evidence->indexes[KSETTLE__PENDING_PODS];
    const char *ns = ksettle_object_namespace(claim);
    char key[KSETTLE__KEY_SIZE];
    return pods && ksettle__latest_event(listed(&lists->events), KSETTLE__AWAITS_CONSUMER) &&
           !ksettle_object_annotation(claim, "volume.kubernetes.io/selected-node") &&
           !ksettle__pod_index_group(pods, ksettle__object_key(key, claim)) &&
           !ksettle__pod_index_group(pods, ksettle__claim_key(key, ns, KSETTLE__ANY_CLAIM));
}

/* A restart that lies far enough back is no cause. A Job's pod is its cause until it has ended. */
static bool is_well(const ksettle__evidence *evidence, const ksettle__pod_entry *pod)
{
    return evidence->workload != KSETTLE__JOB && ksettle__pod_is_live(pod->object) &&
           ksettle__condition_true(pod->object, "Ready") &&
           pod->uptime.proven_ms <= evidence->rule.now_ms;
}

static void fill(const ksettle__evidence *evidence, const item_lists *lists,
                 ksettle__pod_report *report, ksettle__sample *sample)
{
    const ksettle_object *set =
        ksettle__current_replica_set(evidence->object, listed(&lists->sets));
    if (set && !ksettle__text_copy(&report->replica_set, ksettle_object_name(set)))
        report->failed = true;
    count_leftovers(evidence, lists, report);
    check_services(evidence, report);

    const ksettle__workload_state state = state_of(evidence, lists);
    if (evidence->checks_history) {
        report->history = history_of(evidence);
        report->needs_confirmation = true;
    } else if (evidence->rule.min_ms) {
        *sample =
            ksettle__check_uptime(evidence, state.revision, &lists->entries, state.events, report);
    }
    if (!evidence->finds_causes)
        return;

    report->hides_stages = evidence->moving;
    report->hopeless_since_ms = evidence->rule.now_ms;
    report->hides_output = evidence->hides_output;
    for (size_t i = 0; i < lists->entries.count; i++) {
        const ksettle__pod_entry *entry = lists->entries.items[i];
        if (entry->causes->causes.count && !is_well(evidence, entry) &&
            ksettle__pod_explains(&state, entry->object))
            ksettle__report_merge(report, entry->causes);
    }
    ksettle__diagnose_workload(&state, report);
    if (evidence->role == KSETTLE__CLAIM)
        report->needs_confirmation = report->unused_claim = is_unused_claim(evidence, lists);
}

/* Whether it is not known, for good or just now, which pods are the item's new ones. */
static bool lacks_owners(const ksettle__evidence *evidence, bool for_good)
{
    const ksettle_counts *counts = ksettle_object_counts(evidence->object);
    if (evidence->workload == KSETTLE__DEPLOYMENT &&
        (evidence->old_pods_count || counts->updated >= counts->current))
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
        evidence->workload ? !is_probed(evidence->object) : evidence->min_uptime_given;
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
    if (is_denied || (!evidence->finds_causes && evidence->workload != KSETTLE__POD)) {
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
        if (evidence->finds_causes && ksettle__is_unanswered(evidence, KSETTLE__EVENTS))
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

    if (ksettle__pods_are_known(evidence->workload, object, evidence->old_pods_count)) {
        item_lists lists = {0};
        const bool complete = list_sets_and_pods(evidence, &lists) &&
                              examine_pods(evidence, &lists, &effort->unfinished) &&
                              list_events(evidence, object, &lists.events) &&
                              ksettle__list_pods(evidence, KSETTLE__ALL_PODS, &lists.all_pods);
        if (complete)
            fill(evidence, &lists, report, &effort->sample);
        effort->pods = lists.pods.count + lists.all_pods.count;
        free_lists(&lists);
        if (!complete) {
            ksettle__report_free(report);
            return NULL;
        }
    }
    allow_for_missing(evidence, report);
    return report;
}

bool ksettle__list_new_pods(const ksettle__evidence *evidence, ksettle__vector *found)
{
    if (evidence->workload == KSETTLE__POD)
        return ksettle__vector_push(found, ksettle__table_item(evidence->object));
    item_lists lists = {0};
    bool complete = list_sets_and_pods(evidence, &lists);
    if (complete) {
        const ksettle__workload_state state = state_of(evidence, &lists);
        for (size_t i = 0; complete && state.pods && state.pods[i]; i++)
            if (ksettle__pod_is_new(state.pods[i], state.revision))
                complete = ksettle__vector_push(found, lists.pods.items[i]);
    }
    free_lists(&lists);
    return complete;
}
