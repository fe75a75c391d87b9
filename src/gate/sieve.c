/*
 * Keeps out of a tap what cannot bear on the gate's items, so that a busy namespace costs no
 * memory. Controllers name what they make after its owner, and that is enough to tell at a glance.
 */
#include "base/table.h"
#include "base/text.h"
#include "gate/gate.h"
#include "gate/lineage.h"

#include <limits.h>
#include <string.h>

enum {
    LONGEST_GENERATED_NAME = 63 /* one that has this length may have lost the end of its owner's */
};

static uint32_t bit_of(const ksettle__tap *tap, const char *name)
{
    return ksettle__hash_text(name, 0) % (sizeof tap->passed_over * CHAR_BIT);
}

static bool is_item(ksettle__tap *tap, const char *name)
{
    const ksettle__ledger *ledger = &tap->gate->ledger;
    for (size_t i = 0; i < ledger->kinds.count; i++)
        if (ksettle__ledger_find(ledger, ledger->kinds.items[i], tap->ns, name))
            return true;
    const uint32_t bit = bit_of(tap, name);
    tap->passed_over[bit / CHAR_BIT] |= (uint8_t)(1U << bit % CHAR_BIT);
    return false;
}

/* Whether the name, or the part of it before some dash, is an item's. */
static bool leads_to_item(ksettle__tap *tap, const char *name)
{
    char part[KSETTLE__NAME_SIZE];
    ksettle__text_format(part, sizeof part, "%s", name);
    while (!is_item(tap, part)) {
        char *dash = strrchr(part, '-');
        if (!dash)
            return false;
        *dash = '\0';
    }
    return true;
}

/* Of a ReplicaSet's pods, only those in trouble tell anything. */
static bool keeps_pod(ksettle__tap *tap, const ksettle_object *pod, const ksettle_owner *owner)
{
    char maker[KSETTLE__NAME_SIZE];
    if (strcmp(owner->kind, "ReplicaSet") != 0)
        return leads_to_item(tap, owner->name);
    if (ksettle_object_deletion_time(pod) || ksettle__condition_true(pod, "Ready"))
        return false;
    return *tap->selector || !ksettle__deployment_of(pod, maker) ||
           ksettle__taps_find(tap->gate, KSETTLE__TAP_REPLICA_SETS, tap->ns, owner->name) ||
           leads_to_item(tap, owner->name);
}

static bool keeps_event(ksettle__tap *tap, const ksettle_object *event)
{
    const char *name = ksettle_object_string(event, "involvedObject.name", "");
    return strlen(name) == LONGEST_GENERATED_NAME ||
           ksettle__taps_find(tap->gate, KSETTLE__TAP_PODS, tap->ns, name) ||
           leads_to_item(tap, name);
}

bool ksettle__tap_keeps(const ksettle_object *object, void *arg)
{
    ksettle__tap *tap = arg;
    const ksettle_owner *owner = ksettle_object_controlling_owner(object);
    switch (tap->type) {
    case KSETTLE__TAP_PODS:
        return owner && keeps_pod(tap, object, owner);
    case KSETTLE__TAP_REPLICA_SETS:
        return tap->gate->ledger.settings.until_drained || (owner && is_item(tap, owner->name));
    case KSETTLE__TAP_EVENTS:
        return keeps_event(tap, object);
    default:
        return !owner || strcmp(owner->kind, "Job") != 0;
    }
}

void ksettle__taps_recall(ksettle_gate *gate, const ksettle_item *item)
{
    for (size_t i = 0; i < gate->inquiry.taps.count; i++) {
        ksettle__tap *tap = gate->inquiry.taps.items[i];
        const uint32_t bit = bit_of(tap, ksettle_item_name(item));
        if (!tap->informer || strcmp(tap->ns, ksettle_item_namespace(item)) != 0 ||
            !(tap->passed_over[bit / CHAR_BIT] >> bit % CHAR_BIT & 1))
            continue;
        memset(tap->passed_over, 0, sizeof tap->passed_over);
        tap->answered = false;
        ksettle_informer_relist(tap->informer);
    }
}
