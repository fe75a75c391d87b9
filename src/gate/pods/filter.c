#include "gate/pods/filter.h"

#include "base/text.h"
#include "gate/pods/events.h"
#include "object/kinds/pod.h"
#include "object/object.h"

#include <string.h>

enum {
    LONGEST_GENERATED_NAME = 63, /* one that has this length may have lost the end of its owner's */
    MAX_UNKNOWN_OWNERS = 100 * 1000,
    GRACE_MS = 3000,

    /* As a mark: objects of this unknown owner were dropped. Otherwise: when it was first seen. */
    DROPPED = 0,
};

/* Remembers an owner that is no item. NULL if there is no room. */
static ksettle__slot *remember(ksettle__pod_filter *filter, const char *ns, const char *name,
                               uint64_t now_ms)
{
    ksettle__table *unknown = &filter->unknown_owners;
    const uint32_t hash = ksettle__hash_name(ns, name);
    ksettle__slot *slot = ksettle__table_find(unknown, hash, NULL, NULL);
    if (!slot && unknown->count < MAX_UNKNOWN_OWNERS &&
        (slot = ksettle__table_add(unknown, hash, unknown)))
        slot->mark = (uint32_t)now_ms;
    filter->overflowed |= !slot;
    return slot;
}

/* Whether an owner that is no item was first seen so lately that it may be about to become one. */
static bool is_in_grace(ksettle__pod_filter *filter, const char *ns, const char *name,
                        uint64_t now_ms)
{
    const ksettle__slot *slot = remember(filter, ns, name, now_ms);
    return slot && slot->mark != DROPPED && (uint32_t)now_ms - slot->mark < GRACE_MS;
}

static void mark_dropped(ksettle__pod_filter *filter, const char *ns, const char *name)
{
    ksettle__slot *slot = remember(filter, ns, name, DROPPED);
    if (slot)
        slot->mark = DROPPED;
}

/* Keeps what has an item among its owners, or may have. */
static bool keeps_owned(ksettle__pod_filter *filter, const ksettle_object *object, uint64_t now_ms)
{
    const ksettle__lookup *lookup = &filter->lookup;
    const char *ns = ksettle_object_namespace(object);
    ksettle__owners owners;
    ksettle__owners_of(object, lookup, &owners);
    if (owners.count == 0)
        return false;
    /* A ReplicaSet with a name of its own may be adopted by any Deployment. */
    const bool may_be_adopted = owners.is_orphan && owners.count == 1;
    if (may_be_adopted || (owners.is_partial && filter->opts.all_owners))
        return true;
    for (size_t i = 0; i < owners.count; i++)
        if (lookup->is_item(ns, owners.links[i].name, lookup->arg))
            return true;
    if (is_in_grace(filter, ns, owners.links[0].name, now_ms))
        return true;
    for (size_t i = 0; i < owners.count; i++)
        mark_dropped(filter, ns, owners.links[i].name);
    return false;
}

static bool was_restarted(const ksettle_object *pod)
{
    for (ksettle__container each = {.pod = pod}; ksettle__container_next(&each);)
        if (each.status.restarts)
            return true;
    return false;
}

static bool keeps_pod(ksettle__pod_filter *filter, const ksettle_object *pod, uint64_t now_ms)
{
    const ksettle__filter_opts *opts = &filter->opts;
    if (!ksettle__has_controller(pod, "ReplicaSet"))
        return keeps_owned(filter, pod, now_ms);
    if (!opts->keeps_healthy && !ksettle_object_deletion_time(pod) &&
        ksettle__condition_true(pod, "Ready") && !was_restarted(pod))
        return false;
    return opts->narrow || keeps_owned(filter, pod, now_ms);
}

static bool cut_at_last_dash(char *name)
{
    char *dash = strrchr(name, '-');
    if (dash)
        *dash = '\0';
    return dash != NULL;
}

static bool keeps_event(ksettle__pod_filter *filter, const ksettle_object *event, uint64_t now_ms)
{
    const ksettle__lookup *lookup = &filter->lookup;
    const char *ns = ksettle_object_namespace(event);
    const char *name = ksettle_object_string(event, "involvedObject.name", "");
    const char *reason = ksettle_object_string(event, "reason", "");
    /* The kubelet writes no status during a pull, so only these show that a mount has healed. */
    const bool is_pull = strcmp(reason, "Pulling") == 0 || strcmp(reason, "Pulled") == 0;
    if (strcmp(ksettle_object_string(event, "type", ""), "Warning") != 0 && !is_pull &&
        strcmp(reason, KSETTLE__AWAITS_CONSUMER) != 0)
        return false;
    const char *kind = ksettle_object_string(event, "involvedObject.kind", "");
    if (strlen(name) == LONGEST_GENERATED_NAME || strcmp(kind, "PersistentVolumeClaim") == 0 ||
        (filter->opts.all_owners && strcmp(kind, "Pod") == 0) ||
        lookup->find(KSETTLE__PODS, ns, name, lookup->arg))
        return true;

    /* Its pod may be yet to come. Built-in controllers name what they make after themselves. */
    char part[KSETTLE__NAME_SIZE];
    ksettle__text_format(part, sizeof part, "%s", name);
    do {
        if (lookup->is_item(ns, part, lookup->arg))
            return true;
    } while (cut_at_last_dash(part));
    if (is_in_grace(filter, ns, name, now_ms))
        return true;
    ksettle__text_format(part, sizeof part, "%s", name);
    do {
        mark_dropped(filter, ns, part);
    } while (cut_at_last_dash(part));
    return false;
}

bool ksettle__filter_keeps(ksettle__pod_filter *filter, const ksettle_object *object,
                           uint64_t now_ms)
{
    if (ksettle_object_pod_phase(object) == KSETTLE_POD_SUCCEEDED &&
        !filter->opts.keeps_succeeded && !ksettle_object_deletion_time(object))
        return false;
    switch (filter->opts.type) {
    case KSETTLE__PODS:
        return keeps_pod(filter, object, now_ms);
    case KSETTLE__ALL_PODS:
        return !ksettle__has_controller(object, "Job");
    case KSETTLE__PENDING_PODS:
        return ksettle__claim_next(&(ksettle__claim){.pod = object});
    case KSETTLE__EVENTS:
        return keeps_event(filter, object, now_ms);
    case KSETTLE__REPLICA_SETS:
        return filter->opts.all_owners || keeps_owned(filter, object, now_ms);
    default:
        return true;
    }
}

bool ksettle__filter_missed(const ksettle__pod_filter *filter, const char *ns, const char *name)
{
    const ksettle__slot *slot =
        ksettle__table_find(&filter->unknown_owners, ksettle__hash_name(ns, name), NULL, NULL);
    return filter->overflowed || (slot && slot->mark == DROPPED);
}

bool ksettle__filter_widen(ksettle__pod_filter *filter, const ksettle__filter_opts *opts)
{
    if (filter->opts.all_owners || !opts->all_owners)
        return false;
    filter->opts.all_owners = true;
    return filter->overflowed || filter->unknown_owners.count > 0;
}

void ksettle__filter_reset(ksettle__pod_filter *filter)
{
    ksettle__table_free(&filter->unknown_owners);
    filter->overflowed = false;
}
