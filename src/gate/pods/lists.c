#include "gate/pods/lists.h"

#include "base/text.h"
#include "gate/pods/owners.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_EVENTS = 64 /* of one object; the rest say nothing that is still true */
};

bool ksettle__list_sets(const ksettle__evidence *evidence, ksettle__vector *found)
{
    const ksettle__pod_index *sets = evidence->indexes[KSETTLE__REPLICA_SETS];
    const char *uid = ksettle_object_uid(evidence->object);
    return !sets || (ksettle__pod_group_list(ksettle__pod_index_group(sets, uid), found) &&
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

static void sort(ksettle__vector *pods)
{
    if (pods->count)
        qsort(pods->items, pods->count, sizeof *pods->items, by_name);
}

/* With a selector, those that the workload has inherited too. */
static bool list_workload_pods(const ksettle__evidence *evidence, ksettle__pod_index *pods,
                               const char *selector, ksettle__vector *found)
{
    if (!list_candidates(evidence, pods, selector, found))
        return false;
    const ksettle__pod_index *sets = evidence->indexes[KSETTLE__REPLICA_SETS];
    const bool inherits = selector || evidence->workload == KSETTLE__DEPLOYMENT;
    size_t kept = 0;
    sort(found);
    for (size_t i = 0; i < found->count; i++) {
        const ksettle_object *pod = found->items[i];
        if (kept && found->items[kept - 1] == pod)
            continue;
        const ksettle__parent parent = {ksettle__pod_index_owner(sets, pod), sets != NULL};
        if (inherits ? ksettle__descends(pod, parent, evidence->object, selector)
                     : ksettle__is_controlled_by(pod, evidence->object))
            found->items[kept++] = found->items[i];
    }
    found->count = kept;
    return ksettle__vector_push(found, NULL);
}

ksettle__evidence_type ksettle__owned_workload_type(const char *kind)
{
    static const char *const kinds[] = {"ReplicaSet", "Deployment", "StatefulSet", "DaemonSet",
                                        "Job"};
    for (size_t i = 0; i < KSETTLE__COUNT(kinds); i++)
        if (strcmp(kinds[i], kind) == 0)
            return KSETTLE__FIRST_OWNED_WORKLOAD + (ksettle__evidence_type)i;
    return KSETTLE__EVIDENCE_TYPES;
}

/* A Deployment and an Argo Rollout both number their ReplicaSets, and carry the newest number. */
static bool is_old_set(const ksettle_object *set, const ksettle_object *owner)
{
    const char *key;
    for (size_t i = 0; (key = ksettle_object_annotation_at(set, i)); i++) {
        const char *newest = ksettle_object_annotation(owner, key);
        if (newest && ksettle__text_equal(strchr(key, '/'), "/revision") &&
            strcmp(newest, ksettle_object_annotation(set, key)) != 0)
            return true;
    }
    return false;
}

static bool list_owned_pods(const ksettle__evidence *evidence, ksettle__vector *found)
{
    ksettle__vector owners = {0};
    bool complete = ksettle__vector_push(&owners, ksettle__table_item(evidence->object));
    size_t next = 0;
    for (int depth = 0; depth < KSETTLE__LONGEST_OWNER_CHAIN; depth++) {
        for (const size_t end = owners.count; complete && next < end; next++) {
            const ksettle_object *owner = owners.items[next];
            const char *uid = ksettle_object_uid(owner);
            size_t kept = owners.count;
            complete = ksettle__pod_group_list(
                ksettle__pod_index_group(evidence->indexes[KSETTLE__OWNED_PODS], uid), found);
            for (int type = KSETTLE__FIRST_OWNED_WORKLOAD; type <= KSETTLE__LAST_OWNED_WORKLOAD;
                 type++)
                complete &= ksettle__pod_group_list(
                    ksettle__pod_index_group(evidence->indexes[type], uid), &owners);
            for (size_t i = kept; i < owners.count; i++)
                if (strcmp(ksettle_object_kind(owners.items[i]), "ReplicaSet") != 0 ||
                    !is_old_set(owners.items[i], owner))
                    owners.items[kept++] = owners.items[i];
            owners.count = kept;
        }
    }
    ksettle__vector_free(&owners);
    sort(found);
    return complete && ksettle__vector_push(found, NULL);
}

bool ksettle__list_pods(const ksettle__evidence *evidence, ksettle__vector *found)
{
    ksettle__pod_index *pods = evidence->indexes[ksettle__pods_type(evidence->role)];
    if (!pods)
        return true;
    if (evidence->role == KSETTLE__OTHER_OWNER)
        return list_owned_pods(evidence, found);
    return list_workload_pods(evidence, pods, NULL, found);
}

bool ksettle__list_drain_pods(const ksettle__evidence *evidence, ksettle__vector *found)
{
    ksettle__pod_index *pods = evidence->indexes[KSETTLE__DRAIN_PODS];
    return !pods || list_workload_pods(evidence, pods, evidence->selector, found);
}

bool ksettle__list_events(const ksettle__evidence *evidence, const ksettle_object *object,
                          ksettle__vector *found)
{
    const ksettle__pod_index *index = evidence->indexes[ksettle__events_type(evidence->role)];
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

uint32_t ksettle__digest_events(const ksettle__evidence *evidence, const ksettle__pod_entry *pod)
{
    const ksettle__pod_index *index = evidence->indexes[ksettle__events_type(evidence->role)];
    const ksettle__pod_group *group =
        ksettle__pod_index_group(index, ksettle_object_uid(pod->object));
    uint32_t digest = group ? group->digest : 0;
    /* The events of a claim are filed under the same key as the pods that wait for it. */
    for (size_t i = pod->first_claim_key; i < pod->key_count; i++)
        if ((group = ksettle__pod_index_group(index, pod->memberships[i].group->key)))
            digest += group->digest;
    return digest;
}
