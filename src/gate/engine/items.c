#include "gate/engine/items.h"

#include "base/text.h"
#include "gate/engine/pattern.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MOST_TOLD_LEFT_OUT = 20
};

typedef struct item_key {
    const ksettle__target_kind *kind;
    const char *ns;
    const char *name;
} item_key;

static item_key key_of(const ksettle_item *item)
{
    return (item_key){item->kind, ksettle_item_namespace(item), ksettle_item_name(item)};
}

static uint32_t hash_of(item_key key)
{
    return ksettle__hash_text(key.name, ksettle__hash_text(key.ns, key.kind->number));
}

static bool has_key(const void *item, const void *wanted)
{
    const item_key own = key_of(item);
    const item_key *key = wanted;
    return own.kind == key->kind && strcmp(own.name, key->name) == 0 &&
           strcmp(own.ns, key->ns) == 0;
}

static ksettle__slot *find_slot(item_key key)
{
    return ksettle__table_find(&key.kind->engine->index, hash_of(key), has_key, &key);
}

ksettle_item *ksettle__items_find(const ksettle__target_kind *kind, const char *ns,
                                  const char *name)
{
    if (kind->twin)
        kind = kind->twin;
    const ksettle__slot *slot =
        find_slot((item_key){kind, kind->plural && !kind->namespaced ? "" : ns, name});
    return slot ? slot->item : NULL;
}

ksettle_item *ksettle__items_named(const ksettle__context *context, const char *ns,
                                   const char *name, size_t *cursor)
{
    while (*cursor < context->resolved_kinds.count) {
        const ksettle__target_kind *kind = context->resolved_kinds.items[(*cursor)++];
        ksettle_item *item = kind->namespaced ? ksettle__items_find(kind, ns, name) : NULL;
        if (item && !item->set_aside)
            return item;
    }
    return NULL;
}

static void step(size_t *count, bool up)
{
    assert(up || *count > 0);
    *count = up ? *count + 1 : *count - 1;
}

void ksettle__items_tally(const ksettle_item *item, bool up)
{
    ksettle__context *context = item->kind->context;
    ksettle__engine *engine = context->engine;
    assert(!item->set_aside);
    step(&engine->count, up);
    step(&context->count, up);
    step(&engine->in_state[item->state], up);
    if (item->selected && !item->history)
        step(&context->selected, up);
    if (item->awaiting || item->unapplied)
        step(&engine->awaiting, up);
    if (item->held)
        step(&engine->held, up);
    if (item->unannounced)
        step(&engine->unannounced, up);
    if (item->failed_run)
        step(&engine->failed_runs, up);
    if (item->carried && item->state == KSETTLE_STATE_FAILED)
        step(&engine->failed_carriers, up);
    for (unsigned i = 0; i < engine->settings.release.count; i++)
        if (item->carried >> i & 1)
            step(&context->carriers[i], up);
}

static bool has_spelling(const void *kind, const void *spelling)
{
    return strcasecmp(((const ksettle__target_kind *)kind)->spelling, spelling) == 0;
}

static uint32_t hash_spelling(const char *spelling)
{
    char lower[2 * KSETTLE__NAME_SIZE];
    size_t size = 0;
    for (; spelling[size] && size < sizeof lower; size++)
        lower[size] = (char)tolower((unsigned char)spelling[size]);
    return ksettle__hash(lower, size, 0);
}

ksettle__target_kind *ksettle__items_kind(ksettle__context *context, const char *spelling,
                                          const char *api_version, const char *name)
{
    ksettle__engine *engine = context->engine;
    const uint32_t hash = hash_spelling(spelling);
    const ksettle__slot *slot =
        ksettle__table_find(&context->kinds_by_spelling, hash, has_spelling, spelling);
    if (slot)
        return slot->item;
    ksettle__target_kind *kind = malloc(sizeof *kind);
    if (!kind)
        return NULL;
    *kind = (ksettle__target_kind){.engine = engine,
                                   .context = context,
                                   .number = (uint32_t)engine->kinds.count,
                                   .spelling = strdup(spelling),
                                   .removable = name && strchr(api_version, '.')};
    ksettle__ring_init(&kind->link);
    ksettle__ring_init(&kind->unwatched);
    if (!kind->spelling ||
        !ksettle__target_kind_describe(kind, api_version, name ? name : spelling) ||
        !ksettle__vector_push(&engine->kinds, kind)) {
        ksettle__target_kind_free(kind);
        return NULL;
    }
    return ksettle__table_add(&context->kinds_by_spelling, hash, kind) ? kind : NULL;
}

/* The exclusion that matches an object, or with a NULL name the whole kind; else NULL. */
static const char *find_exclusion(const ksettle__target_kind *kind, const char *ns,
                                  const char *name)
{
    const ksettle__gate_settings *settings = &kind->engine->settings;
    for (size_t i = 0; settings->exclude && settings->exclude[i]; i++)
        if (ksettle__pattern_matches(&settings->exclusions[i], kind, ns, name))
            return settings->exclude[i];
    return NULL;
}

static void exclude_kind(ksettle__target_kind *kind)
{
    if (!kind->selected || !find_exclusion(kind, "", NULL))
        return;
    kind->selected = false;
    kind->context->left_out_any = true;
    ksettle__engine_notice(kind->engine, "all of the kind %s are left out, as they are excluded",
                           kind->name);
}

void ksettle__items_select_kind(ksettle__target_kind *kind)
{
    kind->selected = true;
    exclude_kind(kind);
    ksettle__engine_rewire(kind);
}

/* The kind wants watches for its named items, and may have to be looked up for them. */
static void enlist(ksettle_item *item)
{
    item->kind->named++;
    ksettle__ring_append(&item->kind->unwatched, &item->target->link);
    ksettle__engine_rewire(item->kind);
}

static void delist(ksettle_item *item)
{
    ksettle__ring_remove(&item->target->link);
    step(&item->kind->named, false);
    ksettle__engine_rewire(item->kind);
}

static void emit_end(ksettle_item *item)
{
    const bool stays = item->stays;
    item->stays = false;
    item->being_deleted = true;
    if (item->looked_for && !item->unannounced && !item->set_aside)
        ksettle__engine_emit(item->kind->engine, KSETTLE_EVENT_DELETED, item, NULL);
    item->being_deleted = false;
    item->stays = stays;
}

void ksettle__items_set_aside(ksettle_item *item, const char *why)
{
    ksettle__engine *engine = item->kind->engine;
    char label[KSETTLE__LABEL_SIZE];
    if (item->set_aside || item == engine->lost)
        return;
    emit_end(item);
    ksettle__items_tally(item, false);
    ksettle__ring_remove(&item->timer_link);
    ksettle__ring_remove(&item->link);
    ksettle__ring_append(&engine->left_out, &item->link);
    item->set_aside = item->kind->context->left_out_any = true;
    engine->left_out_count++;
    engine->sweep_due |= item->inventory != NULL;
    if (engine->on_judged)
        engine->on_judged(item);
    if (engine->left_out_count <= MOST_TOLD_LEFT_OUT)
        ksettle__engine_notice(engine, "%s is left out, %s", ksettle__item_label(item, label), why);
    else
        ksettle__engine_notice(engine, "more objects are left out, and are not named here");
}

void ksettle__items_bring_back(ksettle_item *item)
{
    ksettle__engine *engine = item->kind->engine;
    assert(item->set_aside && !item->excluded && !item->tracked);
    ksettle__ring_remove(&item->link);
    ksettle__report_free(item->report);
    ksettle_object_unref(item->pin);
    *item = (ksettle_item){.kind = item->kind,
                           .target = item->target,
                           .object = item->object,
                           .inventory = item->inventory,
                           .stays = item->target != NULL,
                           .selected = item->selected,
                           .listed = item->listed,
                           .gone = true};
    ksettle__ring_init(&item->timer_link);
    ksettle__ring_append(&engine->items, &item->link);
    step(&engine->left_out_count, false);
    ksettle__items_tally(item, true);
}

/* An item that is left out for good needs no watch, and so no permission. */
static void exclude(ksettle_item *item)
{
    const bool annotated =
        item->target && item->target->ignored && item->target->origin != KSETTLE__FROM_ARGUMENT;
    if (item->excluded || (!annotated && !find_exclusion(item->kind, ksettle_item_namespace(item),
                                                         ksettle_item_name(item))))
        return;
    ksettle__items_set_aside(item,
                             annotated ? KSETTLE__LEFT_OUT_BY_ANNOTATION : "as it is excluded");
    item->excluded = true;
    if (item->target)
        delist(item);
}

static ksettle_item *add_item(ksettle_item model)
{
    ksettle__engine *engine = model.kind->engine;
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
    ksettle__items_tally(item, true);
    if (item->target) {
        item->target->item = item;
        enlist(item);
    }
    exclude(item);
    return item;
}

ksettle_item *ksettle__items_select(ksettle__target_kind *kind, const ksettle_object *object)
{
    ksettle_item *item =
        add_item((ksettle_item){.kind = kind, .object = object, .gone = true, .selected = true});
    if (item)
        ksettle_object_ref(object);
    return item;
}

/* Of two manifests of one object, the later generation counts, and else the later images. */
static void fold(ksettle_item *item, ksettle__target *other)
{
    ksettle__target *kept = item->target;
    if (!kept) {
        item->listed = true;
        return;
    }
    kept->origin = KSETTLE__MIN(kept->origin, other->origin);
    if (kept->uid && (!other->uid || kept->generation >= other->generation))
        return;
    const ksettle__target before = *kept;
    if (other->images) {
        kept->images = other->images;
        other->images = before.images;
    }
    kept->uid = other->uid;
    kept->generation = other->generation;
    other->uid = before.uid;
}

static bool is_in_shard(const ksettle__target_kind *kind, const ksettle__target *target)
{
    const ksettle__gate_settings *settings = &kind->engine->settings;
    return !settings->shard_count ||
           ksettle_shard_of(kind->namespaced ? target->id.ns : "", target->id.name,
                            settings->shard_count) == settings->shard;
}

bool ksettle__items_name(ksettle__target_kind *kind, ksettle__target *target)
{
    if (kind->twin)
        kind = kind->twin;
    if (kind->plural && !kind->namespaced)
        target->id.ns[0] = '\0';
    kind->has_images |= target->images != NULL;
    ksettle_item *twin = ksettle__items_find(kind, target->id.ns, target->id.name);
    const bool wanted = !twin && (!kind->plural || is_in_shard(kind, target));
    if (twin)
        fold(twin, target);
    if (wanted && add_item((ksettle_item){.kind = kind, .target = target, .stays = true}))
        return true;
    ksettle__target_free(target);
    return !wanted;
}

void ksettle__items_remove(ksettle_item *item)
{
    ksettle__engine *engine = item->kind->engine;
    if (engine->on_removed)
        engine->on_removed(item);
    assert(item != engine->lost && !item->tracked);
    if (item->target && !item->excluded)
        delist(item);
    if (item->set_aside)
        step(&engine->left_out_count, false);
    else
        ksettle__items_tally(item, false);
    ksettle__table_remove(&engine->index, find_slot(key_of(item)));
    ksettle__ring_remove(&item->link);
    ksettle__ring_remove(&item->timer_link);
    ksettle__item_free(item);
}

void ksettle__items_drop(ksettle_item *item)
{
    emit_end(item);
    ksettle__items_remove(item);
}

/* Moves a named item to its kind as that has turned out to be. */
static void adopt(ksettle_item *item, ksettle__target_kind *kind)
{
    ksettle__table *index = &kind->engine->index;
    ksettle__target *target = item->target;
    ksettle_item *twin = ksettle__items_find(kind, target->id.ns, target->id.name);
    if (twin && twin != item)
        fold(twin, target);
    if ((twin && twin != item) || !is_in_shard(kind, target)) {
        ksettle__items_drop(item);
        return;
    }
    delist(item);
    ksettle__table_remove(index, find_slot(key_of(item)));
    item->kind = kind;
    if (!kind->namespaced)
        target->id.ns[0] = '\0';
    /* This cannot fail, as a slot has just been freed. */
    ksettle__table_add(index, hash_of(key_of(item)), item);
    enlist(item);
    exclude(item);
}

/* The kind that already stands for the resource, in whatever version, or NULL. */
static ksettle__target_kind *find_twin(const ksettle__context *context,
                                       const ksettle_resource *resource)
{
    for (size_t i = 0; i < context->resolved_kinds.count; i++) {
        ksettle__target_kind *kind = context->resolved_kinds.items[i];
        if (strcmp(kind->plural, ksettle_resource_plural(resource)) == 0 &&
            strcmp(kind->group, ksettle_resource_group(resource)) == 0)
            return kind;
    }
    return NULL;
}

ksettle__target_kind *ksettle__items_resolve(ksettle__target_kind *kind,
                                             const ksettle_resource *resource)
{
    assert(!kind->resolved);
    ksettle__context *context = kind->context;
    ksettle__target_kind *resolved = find_twin(context, resource);
    if (!resolved) {
        if (!ksettle__target_kind_describe(kind, ksettle_resource_api_version(resource),
                                           ksettle_resource_kind(resource)) ||
            !ksettle__text_copy(&kind->plural, ksettle_resource_plural(resource)) ||
            !ksettle__vector_push(&context->resolved_kinds, kind))
            return NULL;
        kind->namespaced = ksettle_resource_namespaced(resource);
        resolved = kind;
    }
    kind->resolved = true;
    kind->removable = false;
    resolved->selected |= kind->selected;
    exclude_kind(resolved);
    /* One that is watched already keeps its detail, which may then lack the images. */
    resolved->has_images |= kind->has_images;
    if (!resolved->is_watched)
        resolved->detail = ksettle__target_kind_detail(resolved, &kind->engine->settings);
    for (size_t left = kind->named; left > 0; left--)
        adopt(KSETTLE__CONTAINER(kind->unwatched.next, ksettle__target, link)->item, resolved);
    if (resolved != kind) {
        kind->twin = resolved;
        kind->selected = false;
    }
    ksettle__engine_rewire(resolved);
    return resolved;
}
