/* Keeps the engine's items, in order and by name, and emits its events. */
#include "gate/engine/engine.h"

#include "base/text.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NOTICES = 256 /* an error's text may differ each time */
};

typedef struct item_key {
    const ksettle__target_kind *kind;
    const char *ns;
    const char *name;
} item_key;

int ksettle__engine_init(ksettle__engine *engine, const ksettle_gate_opts *opts, uint64_t now_ms,
                         ksettle_error **error)
{
    ksettle__ring_init(&engine->items);
    for (size_t i = 0; i < KSETTLE__TIMER_COUNT; i++)
        ksettle__ring_init(&engine->timers[i]);
    engine->started_ms = now_ms;
    engine->held_since_ms = KSETTLE__NO_TIME;
    const int rc = ksettle__gate_settings_read(&engine->settings, opts, error);
    const uint32_t timeout_ms = engine->settings.timeout_ms;
    engine->deadline_ms = timeout_ms ? now_ms + timeout_ms : KSETTLE__NO_TIME;
    return rc;
}

void ksettle__engine_free(ksettle__engine *engine)
{
    KSETTLE__RING_EACH (link, &engine->items)
        ksettle__item_free(KSETTLE__CONTAINER(link, ksettle_item, link));
    ksettle__table_free(&engine->index);
    for (size_t i = 0; i < engine->kinds.count; i++)
        ksettle__target_kind_free(engine->kinds.items[i]);
    ksettle__vector_free(&engine->kinds);
    const ksettle__slot *slot;
    for (size_t cursor = 0; (slot = ksettle__table_next(&engine->notices, &cursor));)
        free(slot->item);
    ksettle__table_free(&engine->notices);
    free(engine->ns);
    free(engine->label_selector);
    free(engine->field_selector);
    ksettle__gate_settings_free(&engine->settings);
}

void ksettle__engine_emit(ksettle__engine *engine, ksettle_event_type type, ksettle_item *item,
                          const char *message)
{
    if (engine->emit)
        engine->emit(engine, &(ksettle_event){.type = type, .item = item, .message = message});
}

static bool same_text(const void *item, const void *key)
{
    return strcmp(item, key) == 0;
}

void ksettle__engine_notice(ksettle__engine *engine, const char *format, ...)
{
    char line[KSETTLE__SENTENCE_SIZE];
    va_list args;
    va_start(args, format);
    ksettle__text_vformat_plain(line, sizeof line, format, args);
    va_end(args);
    const uint32_t hash = ksettle__hash_text(line, 0);
    if (engine->notices.count == MAX_NOTICES ||
        ksettle__table_find(&engine->notices, hash, same_text, line))
        return;
    char *copy = strdup(line);
    if (!copy || !ksettle__table_add(&engine->notices, hash, copy)) {
        free(copy);
        engine->out_of_memory = true;
        return;
    }
    ksettle__engine_emit(engine, KSETTLE_EVENT_NOTICE, NULL, line);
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
    return (!key->kind || own.kind == key->kind) && strcmp(own.name, key->name) == 0 &&
           strcmp(own.ns, key->ns) == 0;
}

static ksettle__slot *find_slot(const ksettle__engine *engine, item_key key)
{
    return ksettle__table_find(&engine->index, hash_of(key), has_key, &key);
}

ksettle_item *ksettle__engine_find(const ksettle__engine *engine, const ksettle__target_kind *kind,
                                   const char *ns, const char *name)
{
    const ksettle__slot *slot = find_slot(engine, (item_key){kind, ns, name});
    return slot ? slot->item : NULL;
}

typedef struct visitor {
    item_key key;
    void (*visit)(ksettle_item *item, void *arg);
    void *arg;
} visitor;

/* It matches nothing, so that the search goes on through all that share the hash. */
static bool visit_match(const void *item, const void *wanted)
{
    const visitor *self = wanted;
    if (has_key(item, &self->key))
        self->visit(ksettle__table_item(item), self->arg);
    return false;
}

void ksettle__engine_each_named(const ksettle__engine *engine, const char *ns, const char *name,
                                void (*visit)(ksettle_item *item, void *arg), void *arg)
{
    const visitor self = {{NULL, ns, name}, visit, arg};
    ksettle__table_find(&engine->index, hash_of(self.key), visit_match, &self);
}

ksettle_item *ksettle__engine_next(const ksettle__engine *engine, const ksettle_item *item)
{
    ksettle__ring *link = item ? item->link.next : engine->items.next;
    return link == &engine->items ? NULL : KSETTLE__CONTAINER(link, ksettle_item, link);
}

static ksettle_item *add_item(ksettle__engine *engine, ksettle_item model)
{
    ksettle_item *item = malloc(sizeof *item);
    if (!item)
        return NULL;
    *item = model;
    if (!ksettle__table_add(&engine->index, hash_of(key_of(item)), item)) {
        free(item);
        return NULL;
    }
    ksettle__ring_init(&item->timer_link);
    ksettle__ring_append(&engine->items, &item->link);
    engine->in_state[item->state]++;
    return item;
}

ksettle_item *ksettle__engine_select(ksettle__engine *engine, ksettle__target_kind *kind,
                                     const ksettle_object *object)
{
    ksettle_item *item =
        add_item(engine, (ksettle_item){.kind = kind, .object = object, .gone = true});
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

bool ksettle__engine_name(ksettle__engine *engine, ksettle__target_kind *kind,
                          ksettle__target *target)
{
    const ksettle_item *twin = ksettle__engine_find(engine, kind, target->id.ns, target->id.name);
    if (twin)
        fold(twin->target, target);
    else if (add_item(engine, (ksettle_item){.kind = kind, .target = target, .stays = true}))
        return true;
    ksettle__target_free(target);
    return twin != NULL;
}

void ksettle__engine_remove(ksettle__engine *engine, ksettle_item *item)
{
    if (engine->on_removed)
        engine->on_removed(item);
    assert(item != engine->lost && !item->tracked && !item->held && !item->unannounced);
    ksettle__table_remove(&engine->index, find_slot(engine, key_of(item)));
    ksettle__ring_remove(&item->link);
    ksettle__ring_remove(&item->timer_link);
    engine->in_state[item->state]--;
    ksettle__item_free(item);
}

static void drop(ksettle__engine *engine, ksettle_item *item)
{
    item->stays = false;
    if (item->looked_for)
        ksettle__engine_emit(engine, KSETTLE_EVENT_DELETED, item, NULL);
    ksettle__engine_remove(engine, item);
}

static void adopt(ksettle__engine *engine, ksettle_item *item, ksettle__target_kind *kind)
{
    const ksettle__gate_settings *settings = &engine->settings;
    ksettle__target *target = item->target;
    const char *ns = kind->namespaced ? target->id.ns : "";
    const ksettle_item *twin = ksettle__engine_find(engine, kind, ns, target->id.name);
    if (twin && twin != item) {
        fold(twin->target, target);
        drop(engine, item);
    } else if (settings->shard_count &&
               ksettle_shard_of(ns, target->id.name, settings->shard_count) != settings->shard) {
        drop(engine, item);
    } else if (!twin) {
        ksettle__table_remove(&engine->index, find_slot(engine, key_of(item)));
        item->kind = kind;
        if (!kind->namespaced)
            target->id.ns[0] = '\0';
        /* This cannot fail, as a slot has just been freed. */
        ksettle__table_add(&engine->index, hash_of(key_of(item)), item);
    }
}

/* The kind that already stands for the resource, in whatever version, or NULL. */
static ksettle__target_kind *find_twin(const ksettle__engine *engine,
                                       const ksettle_resource *resource)
{
    for (size_t i = 0; i < engine->kinds.count; i++) {
        ksettle__target_kind *kind = engine->kinds.items[i];
        if (kind->plural && strcmp(kind->plural, ksettle_resource_plural(resource)) == 0 &&
            strcmp(kind->group, ksettle_resource_group(resource)) == 0)
            return kind;
    }
    return NULL;
}

ksettle__target_kind *ksettle__engine_resolve(ksettle__engine *engine, ksettle__target_kind *kind,
                                              const ksettle_resource *resource)
{
    assert(!kind->resolved);
    ksettle__target_kind *resolved = find_twin(engine, resource);
    if (!resolved) {
        if (!ksettle__target_kind_describe(kind, ksettle_resource_api_version(resource),
                                           ksettle_resource_kind(resource)) ||
            !ksettle__text_copy(&kind->plural, ksettle_resource_plural(resource)))
            return NULL;
        kind->namespaced = ksettle_resource_namespaced(resource);
        kind->detail = ksettle__target_kind_detail(kind, &engine->settings, !engine->selects);
        resolved = kind;
    }
    kind->resolved = true;
    kind->removable = false;
    KSETTLE__RING_EACH (link, &engine->items) {
        ksettle_item *item = KSETTLE__CONTAINER(link, ksettle_item, link);
        if (item->kind == kind && item->target)
            adopt(engine, item, resolved);
    }
    return resolved;
}
