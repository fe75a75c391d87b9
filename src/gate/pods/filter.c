#include "gate/pods/filter.h"

#include "base/table.h"
#include "base/text.h"
#include "gate/pods/owners.h"

#include <limits.h>
#include <string.h>

enum {
    LONGEST_GENERATED_NAME = 63 /* one that has this length may have lost the end of its owner's */
};

static uint32_t bit_of(const ksettle__filter *filter, const char *name)
{
    return ksettle__hash_text(name, 0) % (sizeof filter->dropped * CHAR_BIT);
}

static bool is_item(ksettle__filter *filter, const char *ns, const char *name)
{
    if (filter->is_item(ns, name, filter->arg))
        return true;
    const uint32_t bit = bit_of(filter, name);
    filter->dropped[bit / CHAR_BIT] |= (uint8_t)(1U << bit % CHAR_BIT);
    return false;
}

/* Whether the name, or the part of it before some dash, is an item's. */
static bool leads_to_item(ksettle__filter *filter, const char *ns, const char *name)
{
    char part[KSETTLE__NAME_SIZE];
    ksettle__text_format(part, sizeof part, "%s", name);
    while (!is_item(filter, ns, part)) {
        char *dash = strrchr(part, '-');
        if (!dash)
            return false;
        *dash = '\0';
    }
    return true;
}

/* Of a ReplicaSet's pods, only those in trouble tell anything. */
static bool keeps_pod(ksettle__filter *filter, const ksettle_object *pod,
                      const ksettle_owner *owner)
{
    const char *ns = ksettle_object_namespace(pod);
    char maker[KSETTLE__NAME_SIZE];
    if (strcmp(owner->kind, "ReplicaSet") != 0)
        return leads_to_item(filter, ns, owner->name);
    if (ksettle_object_deletion_time(pod) || ksettle__condition_true(pod, "Ready"))
        return false;
    return filter->narrow || !ksettle__deployment_of(pod, maker) ||
           filter->is_cached(KSETTLE__REPLICA_SETS, ns, owner->name, filter->arg) ||
           leads_to_item(filter, ns, owner->name);
}

static bool keeps_event(ksettle__filter *filter, const ksettle_object *event)
{
    const char *ns = ksettle_object_namespace(event);
    const char *name = ksettle_object_string(event, "involvedObject.name", "");
    return strlen(name) == LONGEST_GENERATED_NAME ||
           filter->is_cached(KSETTLE__PODS, ns, name, filter->arg) ||
           leads_to_item(filter, ns, name);
}

bool ksettle__filter_keeps(ksettle__filter *filter, const ksettle_object *object)
{
    const ksettle_owner *owner = ksettle_object_controlling_owner(object);
    switch (filter->type) {
    case KSETTLE__PODS:
        return owner && keeps_pod(filter, object, owner);
    case KSETTLE__REPLICA_SETS:
        return filter->drains ||
               (owner && is_item(filter, ksettle_object_namespace(object), owner->name));
    case KSETTLE__EVENTS:
        return keeps_event(filter, object);
    default:
        return !owner || strcmp(owner->kind, "Job") != 0;
    }
}

bool ksettle__filter_missed(ksettle__filter *filter, const char *name)
{
    const uint32_t bit = bit_of(filter, name);
    if (!(filter->dropped[bit / CHAR_BIT] >> bit % CHAR_BIT & 1))
        return false;
    memset(filter->dropped, 0, sizeof filter->dropped);
    return true;
}
