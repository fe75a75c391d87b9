#include "gate/pods/examine.h"

#include "base/text.h"
#include "gate/pods/diagnosis.h"
#include "gate/pods/owners.h"

#include <stdlib.h>
#include <string.h>

/* The lists that one examination draws from the indexes. Each ends in NULL, or is empty. */
typedef struct lists {
    ksettle__vector sets;
    ksettle__vector pods;
    ksettle__vector drain_pods;
    ksettle__vector events;
} lists;

static const ksettle_object *const *objects_in(const ksettle__vector *list)
{
    return list->count ? (void *)list->items : NULL;
}

/* Like all that fill a list, false without memory. */
static bool list_group(const ksettle__pod_index *index, const char *key, ksettle__vector *found)
{
    return !index || (ksettle__pod_group_list(ksettle__pod_index_group(index, key), found) &&
                      ksettle__vector_push(found, NULL));
}

static int by_name(const void *a, const void *b)
{
    return strcmp(ksettle_object_name(*(void *const *)a), ksettle_object_name(*(void *const *)b));
}

/* Every pod that may be the workload's. Some are not, and some come twice. */
static bool list_candidates(const ksettle__evidence *evidence, ksettle__pod_index *pods,
                            const char *selector, ksettle__vector *found)
{
    const ksettle__pod_index *sets = evidence->indexes[KSETTLE__REPLICA_SETS];
    const char *ns = ksettle_object_namespace(evidence->object);
    char key[KSETTLE__KEY_SIZE];
    ksettle__name_key(key, ns, ksettle_object_kind(evidence->object),
                      ksettle_object_name(evidence->object));
    ksettle__vector owned = {0};
    bool complete = ksettle__pod_group_list(ksettle__pod_index_group(pods, key), found) &&
                    ksettle__pod_group_list(ksettle__pod_index_group(sets, key), &owned);
    for (size_t i = 0; complete && i < owned.count; i++)
        complete = ksettle__pod_group_list(
            ksettle__pod_index_group(pods, ksettle_object_uid(owned.items[i])), found);
    ksettle__vector_free(&owned);
    if (!complete || !selector)
        return complete;
    return ksettle__pod_group_list(ksettle__pod_index_group(pods, ns), found) &&
           (evidence->workload != KSETTLE__DEPLOYMENT ||
            ksettle__pod_index_list_unclaimed(pods, sets, found));
}

/* With a selector, those that the workload has inherited too. */
static bool list_pods(const ksettle__evidence *evidence, ksettle__pod_index *pods,
                      const char *selector, ksettle__vector *found)
{
    if (!pods)
        return true;
    if (!list_candidates(evidence, pods, selector, found))
        return false;
    const ksettle__pod_index *sets = evidence->indexes[KSETTLE__REPLICA_SETS];
    const bool inherits = selector || evidence->workload == KSETTLE__DEPLOYMENT;
    size_t kept = 0;
    if (found->count)
        qsort(found->items, found->count, sizeof *found->items, by_name);
    for (size_t i = 0; i < found->count; i++) {
        const ksettle_object *pod = found->items[i];
        const ksettle__parent parent = {ksettle__pod_index_owner(sets, pod), sets != NULL};
        const bool belongs = inherits ? ksettle__descends(pod, parent, evidence->object, selector)
                                      : ksettle__is_controlled_by(pod, evidence->object);
        if (belongs && (!kept || found->items[kept - 1] != pod))
            found->items[kept++] = found->items[i];
    }
    found->count = kept;
    return ksettle__vector_push(found, NULL);
}

static void count_leftovers(const ksettle__evidence *evidence, const lists *found,
                            ksettle__pod_report *report)
{
    const ksettle_object *object = evidence->object;
    const ksettle_object *const *pods = objects_in(&found->drain_pods);
    const ksettle__revision revision =
        ksettle__newest_revision(evidence->workload, object, objects_in(&found->sets), pods);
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

/* A pod is diagnosed again only once it or its events have changed. NULL without memory. */
static const ksettle__pod_report *causes_of(const ksettle__evidence *evidence,
                                            const ksettle_object *pod)
{
    ksettle__pod_entry *entry = ksettle__pod_index_entry(
        evidence->indexes[KSETTLE__PODS], ksettle_object_namespace(pod), ksettle_object_name(pod));
    const ksettle__pod_index *index = evidence->indexes[KSETTLE__EVENTS];
    const ksettle__pod_group *group = ksettle__pod_index_group(index, ksettle_object_uid(pod));
    const uint32_t digest = group ? group->digest : 0;
    if (entry->causes && !entry->causes->failed && entry->events_digest == digest)
        return entry->causes;

    ksettle__vector events = {0};
    ksettle__report_free(entry->causes);
    entry->causes = NULL;
    entry->events_digest = digest;
    if (list_group(index, ksettle_object_uid(pod), &events) &&
        (entry->causes = ksettle__report_new(0)))
        ksettle__diagnose_pod(pod, objects_in(&events), entry->causes);
    ksettle__vector_free(&events);
    return entry->causes;
}

static void find_causes(const ksettle__evidence *evidence, const lists *found,
                        ksettle__pod_report *report)
{
    ksettle__workload_state state = {.object = evidence->object,
                                     .workload = evidence->workload,
                                     .pods = objects_in(&found->pods),
                                     .events = objects_in(&found->events),
                                     .moving = evidence->moving};
    if (state.pods)
        state.revision = ksettle__newest_revision(state.workload, state.object,
                                                  objects_in(&found->sets), state.pods);
    for (size_t i = 0; state.pods && state.pods[i]; i++)
        if (ksettle__pod_explains(&state, state.pods[i]))
            ksettle__report_merge(report, causes_of(evidence, state.pods[i]));
    ksettle__diagnose_workload(&state, report);
}

ksettle__pod_report *ksettle__examine(const ksettle__evidence *evidence)
{
    const ksettle_object *object = evidence->object;
    ksettle__pod_report *report = ksettle__report_new(ksettle_object_generation(object));
    if (!report || (ksettle__workload_has_replicas(evidence->workload) &&
                    !ksettle__generation_observed(object)))
        return report;

    ksettle__pod_index *const *indexes = evidence->indexes;
    lists found = {0};
    report->failed =
        !list_group(indexes[KSETTLE__REPLICA_SETS], ksettle_object_uid(object), &found.sets) ||
        !list_group(indexes[KSETTLE__EVENTS], ksettle_object_uid(object), &found.events) ||
        !list_pods(evidence, indexes[KSETTLE__PODS], NULL, &found.pods) ||
        !list_pods(evidence, indexes[KSETTLE__DRAIN_PODS], evidence->selector, &found.drain_pods);
    if (!report->failed) {
        const ksettle_object *set = ksettle__current_replica_set(object, objects_in(&found.sets));
        if (set && !ksettle__text_copy(&report->replica_set, ksettle_object_name(set)))
            report->failed = true;
        if (found.drain_pods.count)
            count_leftovers(evidence, &found, report);
        if (evidence->finds_causes)
            find_causes(evidence, &found, report);
    }
    ksettle__vector_free(&found.sets);
    ksettle__vector_free(&found.pods);
    ksettle__vector_free(&found.drain_pods);
    ksettle__vector_free(&found.events);
    return report;
}
