/* Keeps the ledger's items: in order, and by name. */
#include "gate/ledger.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct item_key {
    const ksettle__target_kind *kind;
    const char *ns;
    const char *name;
} item_key;

int ksettle__ledger_init(ksettle__ledger *ledger, const ksettle_gate_opts *opts, uint64_t now_ms,
                         ksettle_error **error)
{
    ksettle__ring_init(&ledger->items);
    for (size_t i = 0; i < KSETTLE__CLOCK_COUNT; i++)
        ksettle__ring_init(&ledger->clocks[i]);
    ledger->held_since_ms = KSETTLE__NO_TIME;
    const int rc = ksettle__gate_settings_read(&ledger->settings, opts, error);
    const uint32_t timeout_ms = ledger->settings.timeout_ms;
    ledger->deadline_ms = timeout_ms ? now_ms + timeout_ms : KSETTLE__NO_TIME;
    return rc;
}

void ksettle__ledger_free(ksettle__ledger *ledger)
{
    KSETTLE__RING_EACH (link, &ledger->items)
        ksettle__item_free(KSETTLE__CONTAINER(link, ksettle_item, link));
    ksettle__table_free(&ledger->index);
    for (size_t i = 0; i < ledger->kinds.count; i++)
        ksettle__target_kind_free(ledger->kinds.items[i]);
    ksettle__vector_free(&ledger->kinds);
    free(ledger->ns);
    free(ledger->label_selector);
    free(ledger->field_selector);
    ksettle__gate_settings_free(&ledger->settings);
}

void ksettle__ledger_tell(ksettle__ledger *ledger, ksettle_event_type type, ksettle_item *item,
                          const char *message)
{
    if (ledger->tell)
        ledger->tell(ledger, &(ksettle_event){type, item, message});
}

static item_key key_of(const ksettle_item *item)
{
    return (item_key){item->kind, ksettle_item_namespace(item), ksettle_item_name(item)};
}

static uint32_t hash_of(item_key key)
{
    return ksettle__hash_text(key.name, ksettle__hash_text(key.ns, 0));
}

static bool has_key(const void *item, const void *wanted)
{
    const item_key own = key_of(item);
    const item_key *key = wanted;
    return own.kind == key->kind && strcmp(own.name, key->name) == 0 &&
           strcmp(own.ns, key->ns) == 0;
}

static ksettle__slot *find_slot(const ksettle__ledger *ledger, item_key key)
{
    return ksettle__table_find(&ledger->index, hash_of(key), has_key, &key);
}

ksettle_item *ksettle__ledger_find(const ksettle__ledger *ledger, const ksettle__target_kind *kind,
                                   const char *ns, const char *name)
{
    const ksettle__slot *slot = find_slot(ledger, (item_key){kind, ns, name});
    return slot ? slot->item : NULL;
}

ksettle_item *ksettle__ledger_next(const ksettle__ledger *ledger, const ksettle_item *item)
{
    ksettle__ring *link = item ? item->link.next : ledger->items.next;
    return link == &ledger->items ? NULL : KSETTLE__CONTAINER(link, ksettle_item, link);
}

static ksettle_item *add_item(ksettle__ledger *ledger, ksettle_item model)
{
    ksettle_item *item = malloc(sizeof *item);
    if (!item)
        return NULL;
    *item = model;
    if (!ksettle__table_add(&ledger->index, hash_of(key_of(item)), item)) {
        free(item);
        return NULL;
    }
    ksettle__ring_init(&item->clock_link);
    ksettle__ring_append(&ledger->items, &item->link);
    ledger->in_state[item->state]++;
    return item;
}

ksettle_item *ksettle__ledger_select(ksettle__ledger *ledger, ksettle__target_kind *kind,
                                     const ksettle_object *object)
{
    ksettle_item *item =
        add_item(ledger, (ksettle_item){.kind = kind, .object = object, .gone = true});
    if (item)
        ksettle_object_ref(object);
    return item;
}

/* Of two manifests of one object, the later generation counts. */
static void fold(ksettle__target *kept, ksettle__target *other)
{
    if (!other->uid || (kept->uid && kept->generation >= other->generation))
        return;
    free(kept->uid);
    kept->uid = other->uid;
    kept->generation = other->generation;
    other->uid = NULL;
}

bool ksettle__ledger_name(ksettle__ledger *ledger, ksettle__target_kind *kind,
                          ksettle__target *target)
{
    const ksettle_item *twin = ksettle__ledger_find(ledger, kind, target->ns, target->name);
    if (twin)
        fold(twin->target, target);
    else if (add_item(ledger, (ksettle_item){.kind = kind, .target = target, .stays = true}))
        return true;
    ksettle__target_free(target);
    return twin != NULL;
}

void ksettle__ledger_remove(ksettle__ledger *ledger, ksettle_item *item)
{
    ksettle__table_remove(&ledger->index, find_slot(ledger, key_of(item)));
    ksettle__ring_remove(&item->link);
    ksettle__ring_remove(&item->clock_link);
    ledger->in_state[item->state]--;
    ksettle__item_free(item);
}

static void drop(ksettle__ledger *ledger, ksettle_item *item)
{
    item->stays = false;
    if (item->looked_for)
        ksettle__ledger_tell(ledger, KSETTLE_EVENT_DELETED, item, NULL);
    ksettle__ledger_remove(ledger, item);
}

static void adopt(ksettle__ledger *ledger, ksettle_item *item, ksettle__target_kind *kind)
{
    const ksettle__gate_settings *settings = &ledger->settings;
    ksettle__target *target = item->target;
    const char *ns = kind->namespaced ? target->ns : "";
    const ksettle_item *twin = ksettle__ledger_find(ledger, kind, ns, target->name);
    if (twin && twin != item) {
        fold(twin->target, target);
        drop(ledger, item);
    } else if (settings->shard_count &&
               ksettle_shard_of(ns, target->name, settings->shard_count) != settings->shard) {
        drop(ledger, item);
    } else if (!twin) {
        ksettle__table_remove(&ledger->index, find_slot(ledger, key_of(item)));
        item->kind = kind;
        if (!kind->namespaced)
            target->ns[0] = '\0';
        /* This cannot fail, as a slot has just been freed. */
        ksettle__table_add(&ledger->index, hash_of(key_of(item)), item);
    }
}

void ksettle__ledger_adopt(ksettle__ledger *ledger, const ksettle__target_kind *kind,
                           ksettle__target_kind *resolved)
{
    KSETTLE__RING_EACH (link, &ledger->items) {
        ksettle_item *item = KSETTLE__CONTAINER(link, ksettle_item, link);
        if (item->kind == kind && item->target)
            adopt(ledger, item, resolved);
    }
}
