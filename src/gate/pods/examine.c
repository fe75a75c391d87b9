#include "gate/pods/examine.h"

#include "base/text.h"
#include "gate/pods/diagnosis.h"
#include "gate/pods/drain.h"
#include "gate/pods/history.h"
#include "gate/pods/hold.h"
#include "gate/pods/lists.h"
#include "gate/pods/owners.h"
#include "gate/pods/services.h"

#include <string.h>

enum {
    /* A share keeps the work linear, as each call lists the pods again. */
    FEWEST_PODS_A_CALL = 128,
    MOST_CALLS = 32,
};

typedef struct lists {
    ksettle__vector sets;
    ksettle__vector pods;
    ksettle__vector entries; /* one for each of `pods` */
    ksettle__vector drain_pods;
    ksettle__vector events;
} lists;

static bool refresh(const ksettle__evidence *evidence, ksettle__pod_entry *entry)
{
    ksettle__vector events = {0};
    ksettle__report_free(entry->causes);
    entry->causes = NULL;
    if (ksettle__list_events(evidence, entry->object, &events) &&
        (entry->causes = ksettle__report_new(0))) {
        entry->causes->node = ksettle_object_string(entry->object, "spec.nodeName", "");
        ksettle__diagnose_pod(entry->object, ksettle__listed(&events), entry->causes);
        if (evidence->rule.min_ms)
            ksettle__uptime_update(&entry->uptime, entry->object, ksettle__listed(&events),
                                   &evidence->rule);
    }
    ksettle__vector_free(&events);
    return entry->causes != NULL;
}

/* Brings what is kept of each pod up to date. False if that is not done yet, or without memory. */
static bool refresh_pods(const ksettle__evidence *evidence, lists *found, bool *unfinished)
{
    const ksettle__pod_index *index = evidence->indexes[ksettle__pods_type(evidence->role)];
    size_t budget = KSETTLE__MAX(FEWEST_PODS_A_CALL, found->pods.count / MOST_CALLS);
    for (size_t i = 0; i + 1 < found->pods.count; i++) {
        const ksettle_object *pod = found->pods.items[i];
        ksettle__pod_entry *entry = ksettle__pod_index_entry(index, ksettle_object_namespace(pod),
                                                             ksettle_object_name(pod));
        const uint32_t digest = ksettle__digest_events(evidence, entry);
        if (!entry->causes || entry->causes->failed || entry->events_digest != digest) {
            *unfinished = budget-- == 0;
            if (*unfinished || !refresh(evidence, entry))
                return false;
            entry->events_digest = digest;
        }
        if (!ksettle__vector_push(&found->entries, entry))
            return false;
    }
    return true;
}

static ksettle__workload_state state_of(const ksettle__evidence *evidence, const lists *found)
{
    ksettle__workload_state state = {.object = evidence->object,
                                     .workload = evidence->workload,
                                     .pods = ksettle__listed(&found->pods),
                                     .events = ksettle__listed(&found->events),
                                     .moving = evidence->moving};
    if (state.pods)
        state.revision = ksettle__newest_revision(state.workload, state.object,
                                                  ksettle__listed(&found->sets), state.pods);
    return state;
}

/* The volume controller tells of a claim that it leaves alone until a pod uses it. */
static bool is_unused_claim(const ksettle__evidence *evidence)
{
    const ksettle_object *claim = evidence->object;
    const ksettle__pod_index *pods = evidence->indexes[KSETTLE__CLAIM_PODS];
    const char *ns = ksettle_object_namespace(claim);
    char key[KSETTLE__KEY_SIZE];
    return pods &&
           ksettle__pod_index_group(evidence->indexes[KSETTLE__CLAIM_EVENTS],
                                    ksettle_object_uid(claim)) &&
           !ksettle_object_annotation(claim, "volume.kubernetes.io/selected-node") &&
           !ksettle__pod_index_group(pods,
                                     ksettle__claim_key(key, ns, ksettle_object_name(claim))) &&
           !ksettle__pod_index_group(pods, ksettle__claim_key(key, ns, KSETTLE__ANY_CLAIM));
}

/* A restart that lies far enough back is no cause. A Job's pod is its cause until it has ended. */
static bool is_well(const ksettle__evidence *evidence, const ksettle__pod_entry *pod)
{
    return evidence->workload != KSETTLE__JOB && ksettle__pod_is_live(pod->object) &&
           ksettle__condition_true(pod->object, "Ready") &&
           pod->uptime.proven_ms <= evidence->rule.now_ms;
}

static void fill(const ksettle__evidence *evidence, const lists *found, ksettle__pod_report *report)
{
    const ksettle_object *const *sets = ksettle__listed(&found->sets);
    const ksettle_object *set = ksettle__current_replica_set(evidence->object, sets);
    if (set && !ksettle__text_copy(&report->replica_set, ksettle_object_name(set)))
        report->failed = true;
    if (found->drain_pods.count)
        ksettle__count_leftovers(evidence, sets, ksettle__listed(&found->drain_pods), report);
    if (evidence->indexes[KSETTLE__ENDPOINT_SLICES])
        ksettle__check_services(evidence, report);
    else
        report->services_checked = !ksettle__services_namespace(evidence->role, evidence->object);
    if (evidence->checks_history) {
        report->history = ksettle__history_of(evidence);
        report->needs_confirmation = true;
    }
    if (!evidence->finds_causes)
        return;

    const ksettle__workload_state state = state_of(evidence, found);
    report->hides_stages = evidence->moving;
    for (size_t i = 0; i < found->entries.count; i++) {
        const ksettle__pod_entry *entry = found->entries.items[i];
        if (entry->causes->causes.count && !is_well(evidence, entry) &&
            ksettle__pod_explains(&state, entry->object))
            ksettle__report_merge(report, entry->causes);
    }
    report->node = ksettle_object_string(evidence->object, "spec.nodeName", "");
    ksettle__diagnose_workload(&state, report);
    report->node = NULL;
    if (evidence->rule.min_ms && !evidence->checks_history)
        ksettle__check_uptime(evidence, &state, &found->entries, report);
    if (evidence->role == KSETTLE__CLAIM)
        report->needs_confirmation = report->unused_claim = is_unused_claim(evidence);
}

static void free_lists(lists *found)
{
    ksettle__vector_free(&found->sets);
    ksettle__vector_free(&found->pods);
    ksettle__vector_free(&found->entries);
    ksettle__vector_free(&found->drain_pods);
    ksettle__vector_free(&found->events);
}

ksettle__pod_report *ksettle__examine(const ksettle__evidence *evidence, bool *unfinished)
{
    const ksettle_object *object = evidence->object;
    *unfinished = false;
    /* Which pods are the new ones is not known before the controller has seen the spec. */
    if (ksettle__workload_has_replicas(evidence->workload) &&
        !ksettle__generation_observed(object) && !evidence->old_pods_count)
        return ksettle__report_new(ksettle_object_generation(object));

    lists found = {0};
    ksettle__pod_report *report = NULL;
    if (ksettle__list_sets(evidence, &found.sets) && ksettle__list_pods(evidence, &found.pods) &&
        refresh_pods(evidence, &found, unfinished) &&
        ksettle__list_events(evidence, object, &found.events) &&
        ksettle__list_drain_pods(evidence, &found.drain_pods) &&
        (report = ksettle__report_new(ksettle_object_generation(object))))
        fill(evidence, &found, report);
    free_lists(&found);
    return report;
}

bool ksettle__list_new_pods(const ksettle__evidence *evidence, ksettle__vector *found)
{
    lists all = {0};
    bool complete =
        ksettle__list_sets(evidence, &all.sets) && ksettle__list_pods(evidence, &all.pods);
    const ksettle__workload_state state =
        complete ? state_of(evidence, &all) : (ksettle__workload_state){0};
    if (evidence->workload == KSETTLE__POD)
        complete &= ksettle__vector_push(found, ksettle__table_item(evidence->object));
    for (size_t i = 0; complete && state.pods && state.pods[i]; i++)
        if (ksettle__pod_is_new(state.pods[i], state.revision))
            complete = ksettle__vector_push(found, all.pods.items[i]);
    free_lists(&all);
    return complete && ksettle__vector_push(found, NULL);
}
