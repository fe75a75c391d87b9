#include "gate/pods/owners.h"

#include "base/text.h"
#include "object/object.h"

#include <stdlib.h>
#include <string.h>

#define REVISION_HASH "controller-revision-hash"

/* The type that has the controllers of this kind, or KSETTLE__EVIDENCE_TYPES. */
static ksettle__evidence_type controller_type(const char *kind)
{
    static const char *const kinds[KSETTLE__EVIDENCE_TYPES] = {
        [KSETTLE__REPLICA_SETS] = "ReplicaSet",
        [KSETTLE__DEPLOYMENTS] = "Deployment",
        [KSETTLE__STATEFUL_SETS] = "StatefulSet",
        [KSETTLE__DAEMON_SETS] = "DaemonSet",
        [KSETTLE__JOBS] = "Job",
    };
    ksettle__evidence_type type = KSETTLE__FIRST_CONTROLLER;
    while (type < KSETTLE__EVIDENCE_TYPES && strcmp(kinds[type], kind) != 0)
        type++;
    return type;
}

void ksettle__owners_of(const ksettle_object *object, const ksettle__lookup *lookup,
                        ksettle__owners *owners)
{
    const char *ns = ksettle_object_namespace(object);
    owners->count = 0;
    owners->is_partial = false;
    for (const ksettle_object *child = object; child && owners->count < KSETTLE__MAX_OWNERS;) {
        const ksettle_owner *reference = ksettle_object_controlling_owner(child);
        if (!reference)
            break;
        const ksettle__evidence_type type = controller_type(reference->kind);
        child = NULL;
        if (type != KSETTLE__EVIDENCE_TYPES) {
            child = lookup->find(type, ns, reference->name, lookup->arg);
            if (child && strcmp(ksettle_object_uid(child), reference->uid) != 0)
                child = NULL;
            owners->is_partial = !child;
        }
        owners->links[owners->count++] =
            (ksettle__owner_link){reference->kind, reference->name, reference->uid, child};
    }

    const bool ends_at_set = owners->count == 1 && strcmp(owners->links[0].kind, "ReplicaSet") == 0;
    owners->is_orphan = owners->count == 0 || ends_at_set;
    if (ends_at_set && ksettle__deployment_in_name(object, owners->deployment))
        owners->links[owners->count++] =
            (ksettle__owner_link){.kind = "Deployment", .name = owners->deployment};
}

static const ksettle_object *find_in_evidence(ksettle__evidence_type type, const char *ns,
                                              const char *name, const void *arg)
{
    const ksettle__evidence *evidence = arg;
    const ksettle__pod_entry *entry = ksettle__pod_index_entry(evidence->indexes[type], ns, name);
    return entry ? entry->object : NULL;
}

void ksettle__owners_in(const ksettle__evidence *evidence, const ksettle_object *object,
                        ksettle__owners *owners)
{
    ksettle__owners_of(object, &(ksettle__lookup){.find = find_in_evidence, .arg = evidence},
                       owners);
}

/* Deployments, and custom kinds like them, number their ReplicaSets and carry the newest number. */
static bool is_old_set(const ksettle_object *set, const ksettle_object *owner)
{
    const char *key;
    for (size_t i = 0; (key = ksettle__object_annotation_at(set, i)); i++) {
        const char *newest = ksettle_object_annotation(owner, key);
        if (newest && ksettle__text_equal(strchr(key, '/'), "/revision") &&
            strcmp(newest, ksettle_object_annotation(set, key)) != 0)
            return true;
    }
    return false;
}

/* Whether the item is among a pod's owners. `by_name` takes in an earlier object of its name. */
static bool is_owned(const ksettle__evidence *evidence, const ksettle__owners *owners, bool by_name)
{
    const ksettle_object *item = evidence->object;
    const ksettle_object *set = NULL; /* the last owner, if that was a ReplicaSet */
    for (size_t i = 0; i < owners->count; i++) {
        const ksettle__owner_link *owner = &owners->links[i];
        const bool is_item = strcmp(owner->name, ksettle_object_name(item)) == 0 &&
                             strcmp(owner->kind, ksettle_object_kind(item)) == 0 &&
                             (by_name || ksettle__text_equal(owner->uid, ksettle_object_uid(item)));
        /* A workload's revisions are told apart later, but another owner's are not. */
        if (set && evidence->role == KSETTLE__OTHER_OWNER &&
            is_old_set(set, is_item ? item : owner->object))
            return false;
        if (is_item)
            return true;
        set = NULL;
        if (strcmp(owner->kind, "ReplicaSet") == 0)
            set = owner->object;
    }
    return false;
}

/* Whether an orphan is left from the item. Selectors often overlap, as a canary's does. */
static bool is_left_from(const ksettle__evidence *evidence, const ksettle_object *pod,
                         const ksettle__owners *owners)
{
    if (owners->count == 0)
        return ksettle__selects(evidence->selector, pod);
    /* Where ReplicaSets may not be read, one that is named after a Deployment is taken to exist. */
    const bool set_is_gone = !owners->links[0].object &&
                             (evidence->indexes[KSETTLE__REPLICA_SETS] || owners->count == 1);
    return evidence->workload == KSETTLE__DEPLOYMENT &&
           (set_is_gone || ksettle_object_deletion_time(pod)) &&
           ksettle__selects(evidence->selector, pod);
}

static bool add_pod(ksettle__pod_entry *pod, uint32_t stands_for, ksettle__vector *found)
{
    pod->summary.stands_for = stands_for;
    return ksettle__vector_push(found, pod);
}

/* Of a cohort it adds as many as a cause names, and the last of those stands for the rest too. */
static bool add_group(const ksettle__pod_group *group, ksettle__vector *found)
{
    bool complete = true;
    ksettle__pod_entry *pod;
    for (ksettle__ring *cursor = NULL; (pod = ksettle__pod_group_next(group, &cursor));) {
        const ksettle__pod_group *cohort = pod->cohort.group;
        const uint32_t count = cohort ? cohort->count : 1;
        const uint32_t listed = KSETTLE__MIN(count, (uint32_t)KSETTLE__PODS_LISTED);
        ksettle__ring *fellow = &pod->cohort.link;
        for (uint32_t i = 1; i < listed; i++, pod = ksettle__pod_group_next(cohort, &fellow))
            complete &= add_pod(pod, 1, found);
        complete &= add_pod(pod, count - listed + 1, found);
    }
    return complete;
}

/* Adds the pods that are filed under the name of `owner`, or of any controller beneath it. */
static bool add_descendants(const ksettle__evidence *evidence, const ksettle__pod_index *pods,
                            const ksettle_object *owner, int depth, ksettle__vector *found)
{
    char key[KSETTLE__KEY_SIZE];
    ksettle__object_key(key, owner);
    if (!add_group(ksettle__pod_index_group(pods, key), found))
        return false;
    if (depth == KSETTLE__MAX_OWNERS)
        return true;
    for (size_t type = KSETTLE__FIRST_CONTROLLER; type < KSETTLE__EVIDENCE_TYPES; type++) {
        const ksettle__pod_group *group = ksettle__pod_index_group(evidence->indexes[type], key);
        const ksettle__pod_entry *child;
        for (ksettle__ring *cursor = NULL; (child = ksettle__pod_group_next(group, &cursor));)
            if (!add_descendants(evidence, pods, child->object, depth + 1, found))
                return false;
    }
    return true;
}

/* Adds the pods with no controller, and for a Deployment those of ReplicaSets that have none. */
static bool add_orphans(const ksettle__evidence *evidence, ksettle__pod_index *pods,
                        ksettle__vector *found)
{
    const char *ns = ksettle_object_namespace(evidence->object);
    if (!add_group(ksettle__pod_index_group(pods, ns), found))
        return false;
    if (evidence->workload != KSETTLE__DEPLOYMENT)
        return true;

    /* Finding those takes a walk over all groups, which the Deployments share. */
    const ksettle__pod_index *sets = evidence->indexes[KSETTLE__REPLICA_SETS];
    const uint32_t sets_digest = sets ? sets->digest : 0;
    ksettle__vector *groups = &pods->orphans;
    if (!groups->count || pods->orphans_sets_digest != sets_digest) {
        groups->count = 0;
        if (!ksettle__vector_reserve(groups, pods->groups.count + 1))
            return false;
        const ksettle__slot *slot;
        for (size_t cursor = 0; (slot = ksettle__table_next(&pods->groups, &cursor));) {
            const ksettle__pod_group *group = slot->item;
            ksettle__owners owners;
            ksettle__owners_in(evidence,
                               ksettle__pod_group_next(group, &(ksettle__ring *){NULL})->object,
                               &owners);
            if (owners.is_orphan && owners.count > 0)
                ksettle__vector_push(groups, slot->item);
        }
        ksettle__vector_push(groups, NULL);
        pods->orphans_sets_digest = sets_digest;
    }
    for (size_t i = 0; groups->items[i]; i++)
        if (!add_group(groups->items[i], found))
            return false;
    return true;
}

bool ksettle__list_candidates(const ksettle__evidence *evidence, ksettle__evidence_type type,
                              ksettle__vector *found)
{
    ksettle__pod_index *pods = evidence->indexes[type];
    return !pods || (add_descendants(evidence, pods, evidence->object, 1, found) &&
                     (type != KSETTLE__ALL_PODS || add_orphans(evidence, pods, found)));
}

static int by_name(const void *a, const void *b)
{
    return strcmp(ksettle_object_name((*(ksettle__pod_entry *const *)a)->object),
                  ksettle_object_name((*(ksettle__pod_entry *const *)b)->object));
}

void ksettle__keep_own_pods(const ksettle__evidence *evidence, ksettle__evidence_type type,
                            ksettle__vector *found)
{
    const char *ns = ksettle_object_namespace(evidence->object);
    const bool drains = type == KSETTLE__ALL_PODS;
    const bool inherits = drains || evidence->workload == KSETTLE__DEPLOYMENT;
    size_t kept = 0;
    if (found->count)
        qsort(found->items, found->count, sizeof *found->items, by_name);
    for (size_t i = 0; i < found->count; i++) {
        const ksettle_object *pod = ksettle__pod_at(found, i)->object;
        if ((kept && found->items[kept - 1] == found->items[i]) ||
            strcmp(ksettle_object_namespace(pod), ns) != 0)
            continue;
        ksettle__owners owners;
        ksettle__owners_in(evidence, pod, &owners);
        if (is_owned(evidence, &owners, inherits) ||
            (drains && owners.is_orphan && is_left_from(evidence, pod, &owners)))
            found->items[kept++] = found->items[i];
    }
    found->count = kept;
}

const ksettle_object *ksettle__current_replica_set(const ksettle__evidence *evidence)
{
    const char *number = ksettle__revision_number(KSETTLE__DEPLOYMENT, evidence->object);
    if (evidence->workload != KSETTLE__DEPLOYMENT || !number)
        return NULL;
    char key[KSETTLE__KEY_SIZE];
    const ksettle__pod_group *sets = ksettle__pod_index_group(
        evidence->indexes[KSETTLE__REPLICA_SETS], ksettle__object_key(key, evidence->object));
    const ksettle__pod_entry *set;
    for (ksettle__ring *cursor = NULL; (set = ksettle__pod_group_next(sets, &cursor));)
        if (ksettle__is_controlled_by(set->object, evidence->object) &&
            ksettle__text_equal(ksettle__revision_number(KSETTLE__DEPLOYMENT, set->object), number))
            return set->object;
    return NULL;
}

/* After a rollback, pods of an earlier generation may have the same hash. */
static const char *daemon_set_hash(const ksettle_object *set, const ksettle__vector *pods)
{
    const char *number = ksettle__revision_number(KSETTLE__DAEMON_SET, set);
    for (size_t i = 0; number && i < pods->count; i++) {
        const ksettle_object *pod = ksettle__pod_at(pods, i)->object;
        if (ksettle__is_controlled_by(pod, set) &&
            ksettle__text_equal(ksettle_object_label(pod, "pod-template-generation"), number))
            return ksettle_object_label(pod, REVISION_HASH);
    }
    return NULL;
}

ksettle__revision ksettle__newest_revision(const ksettle__evidence *evidence,
                                           const ksettle__vector *pods)
{
    const ksettle_object *object = evidence->object;
    const ksettle_stateful_set_status *status = ksettle_object_stateful_set_status(object);
    const ksettle_counts *counts = ksettle_object_counts(object);
    ksettle__revision revision = {0};
    if (evidence->workload == KSETTLE__DEPLOYMENT)
        revision = (ksettle__revision){
            KSETTLE__TEMPLATE_HASH,
            ksettle_object_label(ksettle__current_replica_set(evidence), KSETTLE__TEMPLATE_HASH)};
    else if (evidence->workload == KSETTLE__STATEFUL_SET)
        revision = (ksettle__revision){REVISION_HASH, status ? status->update_revision : NULL};
    else if (evidence->workload == KSETTLE__DAEMON_SET)
        revision = (ksettle__revision){REVISION_HASH, daemon_set_hash(object, pods)};
    if (!revision.value && counts->updated >= counts->current)
        revision.label = NULL;
    return revision;
}
