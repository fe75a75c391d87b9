#include "gate/pods/filter.h"

#include "base/text.h"
#include "gate/pods/lists.h"
#include "gate/pods/owners.h"

#include <string.h>

enum {
    LONGEST_GENERATED_NAME = 63, /* one that has this length may have lost the end of its owner's */
    MAX_STRANGERS = 100 * 1000,
    GRACE_MS = 3000,
    DROPPED = 0, /* the mark of a stranger that has lost something; else it is a time */
};

/* One object on its way through. */
typedef struct trial {
    ksettle__filter *filter;
    const ksettle_object *object;
    const char *ns;
    uint64_t now_ms;
} trial;

static bool any(const void *item, const void *key)
{
    (void)item;
    (void)key;
    return true;
}

static uint32_t hash_of(const char *ns, const char *name)
{
    return ksettle__hash_text(name, ksettle__hash_text(ns, 0));
}

/* NULL if it cannot be remembered. */
static ksettle__slot *meet(const trial *self, const char *name)
{
    ksettle__table *strangers = &self->filter->strangers;
    const uint32_t hash = hash_of(self->ns, name);
    ksettle__slot *slot = ksettle__table_find(strangers, hash, any, NULL);
    if (!slot && strangers->count < MAX_STRANGERS &&
        (slot = ksettle__table_add(strangers, hash, strangers)))
        slot->mark = (uint32_t)self->now_ms;
    self->filter->forgetful |= !slot;
    return slot;
}

static void drop(const trial *self, const char *name)
{
    ksettle__slot *slot = meet(self, name);
    if (slot)
        slot->mark = DROPPED;
}

static bool cut_at_last_dash(char *name)
{
    char *dash = strrchr(name, '-');
    if (dash)
        *dash = '\0';
    return dash != NULL;
}

/* Whether the name, or with `by_prefix` the part of it before some dash, is or may be an item's. */
static bool leads_to_item(const trial *self, const char *name, bool by_prefix)
{
    char part[KSETTLE__NAME_SIZE];
    ksettle__text_format(part, sizeof part, "%s", name);
    do {
        if (self->filter->is_item(self->ns, part, self->filter->arg))
            return true;
    } while (by_prefix && cut_at_last_dash(part));

    const ksettle__slot *slot = meet(self, name);
    if (slot && slot->mark != DROPPED && (uint32_t)self->now_ms - slot->mark < GRACE_MS)
        return true;
    ksettle__text_format(part, sizeof part, "%s", name);
    do {
        drop(self, part);
    } while (by_prefix && cut_at_last_dash(part));
    return false;
}

static const ksettle_object *find(const trial *self, ksettle__evidence_type type, const char *name)
{
    return self->filter->find(type, self->ns, name, self->filter->arg);
}

/* Of a ReplicaSet's pods, only those in trouble tell anything, unless their uptime matters. */
static bool keeps_pod(const trial *self, const ksettle_owner *owner)
{
    const ksettle__filter *filter = self->filter;
    char maker[KSETTLE__NAME_SIZE];
    if (strcmp(owner->kind, "ReplicaSet") != 0)
        return leads_to_item(self, owner->name, false);
    if (ksettle_object_deletion_time(self->object)) {
        if (!filter->drains && !ksettle_object_finalizer_at(self->object, 0))
            return false;
    } else if (!filter->keeps_healthy && ksettle__condition_true(self->object, "Ready")) {
        return false;
    }
    return filter->narrow || !ksettle__deployment_of(self->object, maker) ||
           find(self, KSETTLE__REPLICA_SETS, owner->name) || leads_to_item(self, owner->name, true);
}

/* A pod is kept unless its chain of controllers is known to pass no item. */
static bool keeps_owned_pod(const trial *self, const ksettle_owner *owner)
{
    for (int depth = 0; owner && depth < KSETTLE__LONGEST_OWNER_CHAIN; depth++) {
        const ksettle__evidence_type type = ksettle__owned_workload_type(owner->kind);
        if (type == KSETTLE__EVIDENCE_TYPES)
            return leads_to_item(self, owner->name, false);
        const ksettle_object *workload = find(self, type, owner->name);
        if (!workload)
            return true;
        owner = ksettle_object_controlling_owner(workload);
    }
    return false;
}

static bool keeps_event(const trial *self)
{
    const char *name = ksettle_object_string(self->object, "involvedObject.name", "");
    const char *kind = ksettle_object_string(self->object, "involvedObject.kind", "");
    const char *reason = ksettle_object_string(self->object, "reason", "");
    /* The kubelet writes no status during a pull, so only these show that a mount has healed. */
    if (strcmp(ksettle_object_string(self->object, "type", ""), "Warning") != 0 &&
        strcmp(reason, "Pulling") != 0 && strcmp(reason, "Pulled") != 0)
        return false;
    if (self->filter->type == KSETTLE__OWNED_EVENTS && strcmp(kind, "Pod") == 0)
        return true;
    return strlen(name) == LONGEST_GENERATED_NAME || ksettle__is_about_claim(self->object) ||
           find(self, KSETTLE__PODS, name) || leads_to_item(self, name, true);
}

bool ksettle__filter_keeps(ksettle__filter *filter, const ksettle_object *object, uint64_t now_ms)
{
    const trial self = {filter, object, ksettle_object_namespace(object), now_ms};
    const ksettle_owner *owner = ksettle_object_controlling_owner(object);
    ksettle__keys claims;
    if (ksettle_object_pod_phase(object) == KSETTLE_POD_SUCCEEDED && !filter->keeps_succeeded &&
        !ksettle_object_deletion_time(object))
        return false;
    switch (filter->type) {
    case KSETTLE__PODS:
        return owner && keeps_pod(&self, owner);
    case KSETTLE__OWNED_PODS:
        return keeps_owned_pod(&self, owner);
    case KSETTLE__REPLICA_SETS:
        return filter->drains || (owner && leads_to_item(&self, owner->name, false));
    case KSETTLE__EVENTS:
    case KSETTLE__OWNED_EVENTS:
        return keeps_event(&self);
    case KSETTLE__DRAIN_PODS:
        return !owner || strcmp(owner->kind, "Job") != 0;
    case KSETTLE__CLAIM_PODS:
        claims.count = 0;
        ksettle__add_claim_keys(object, &claims);
        return claims.count > 0;
    default:
        return true;
    }
}

bool ksettle__filter_missed(const ksettle__filter *filter, const char *ns, const char *name)
{
    const ksettle__slot *slot =
        ksettle__table_find(&filter->strangers, hash_of(ns, name), any, NULL);
    return filter->forgetful || (slot && slot->mark == DROPPED);
}

void ksettle__filter_reset(ksettle__filter *filter)
{
    ksettle__table_free(&filter->strangers);
    filter->forgetful = false;
}
