#include "gate/engine/inventory.h"

#include "base/buffer.h"
#include "base/error.h"
#include "base/text.h"
#include "gate/engine/items.h"
#include "gate/engine/manifests.h"
#include "gate/sources/parent.h"
#include "object/object.h"

#include <stdlib.h>
#include <string.h>

/* By name, as items are folded and dropped. */
typedef struct member {
    ksettle__target_kind *kind;
    const char *name; /* follows the namespace */
    char ns[];
} member;

ksettle__inventory *ksettle__inventory_new(ksettle__context *context, ksettle_item *parent)
{
    ksettle__inventory *inventory = calloc(1, sizeof *inventory);
    if (!inventory || (!parent && !ksettle__vector_push(&context->engine->releases, inventory))) {
        free(inventory);
        return NULL;
    }
    inventory->context = context;
    inventory->parent = parent;
    ksettle__ring_init(&inventory->link);
    return inventory;
}

void ksettle__inventory_set(ksettle__inventory *inventory, ksettle__inventory_state state,
                            const char *format, ...)
{
    va_list args;
    va_start(args, format);
    ksettle__text_vformat_plain(inventory->why, sizeof inventory->why, format, args);
    va_end(args);
    inventory->state = state;
    inventory->context->engine->held_since_ms = KSETTLE__NO_TIME;
}

void ksettle__inventory_fail(ksettle__inventory *inventory, const ksettle_error *error)
{
    ksettle__engine *engine = inventory->context->engine;
    ksettle__inventory_set(inventory, KSETTLE__INVENTORY_AWAITED, "%s", error->message);
    if (engine->settings.mode == KSETTLE_GATE_WATCH && error->code != KSETTLE_ENOMEM) {
        ksettle__engine_notice(engine, "%s", error->message);
        return;
    }
    /* The fault lies in the cluster, and not in how the gate was asked. */
    const ksettle_error model = {.code =
                                     error->code == KSETTLE_EINVAL ? KSETTLE_EPROTO : error->code};
    ksettle__engine_fail(inventory->context, ksettle__error_like(&model, "%s", error->message));
}

static ksettle__origin origin_of(const ksettle__inventory *inventory)
{
    return inventory->parent ? KSETTLE__FROM_PARENT : KSETTLE__FROM_RELEASE;
}

static int add_member(ksettle__inventory *inventory, const json_t *manifests, size_t index,
                      const char *default_ns, ksettle_error **error)
{
    const json_t *manifest = json_array_get(manifests, index);
    const char *ns = ksettle__manifest_namespace(manifest, default_ns);
    const char *name = ksettle__manifest_name(manifest);
    ksettle__target_kind *kind;
    int rc;
    if ((rc = ksettle__manifest_kind(inventory->context, manifests, index, &kind, error)) ||
        (rc = ksettle__name_target(kind, ns, name, manifest, origin_of(inventory), error)))
        return rc;
    member *added = malloc(sizeof *added + strlen(ns) + strlen(name) + 2);
    if (!added || !ksettle__vector_push(&inventory->members, added)) {
        free(added);
        return KSETTLE__NOMEM(error);
    }
    added->kind = kind;
    memcpy(added->ns, ns, strlen(ns) + 1);
    added->name = memcpy(added->ns + strlen(ns) + 1, name, strlen(name) + 1);
    return 0;
}

static bool is_same_member(const member *a, const member *b)
{
    return a->kind == b->kind && strcmp(a->name, b->name) == 0 && strcmp(a->ns, b->ns) == 0;
}

void ksettle__inventory_list(ksettle__inventory *inventory, const json_t *manifests, const char *ns)
{
    ksettle__engine *engine = inventory->context->engine;
    ksettle__vector before = inventory->members;
    const size_t count = engine->count;
    ksettle_error *error = NULL;
    inventory->members = (ksettle__vector){0};
    inventory->state = KSETTLE__INVENTORY_LISTED;
    for (size_t i = 0; !error && i < json_array_size(manifests); i++)
        add_member(inventory, manifests, i, ns, &error);
    if (engine->count > count)
        engine->held_since_ms = KSETTLE__NO_TIME;
    for (size_t i = 0; i < before.count; i++) {
        engine->sweep_due |= i >= inventory->members.count ||
                             !is_same_member(before.items[i], inventory->members.items[i]);
        free(before.items[i]);
    }
    ksettle__vector_free(&before);
    if (!error)
        return;
    char label[KSETTLE__LABEL_SIZE];
    if (inventory->parent)
        ksettle__error_prefix(&error, "cannot read the inventory of %s",
                              ksettle__item_label(inventory->parent, label));
    else
        ksettle__error_prefix(&error, "cannot read the Helm release %s", inventory->helm_name);
    ksettle__inventory_fail(inventory, error);
    ksettle_error_free(error);
}

static void follow_helm(ksettle__inventory *inventory, const ksettle__children *children)
{
    if (inventory->revision == children->helm.revision &&
        strcmp(inventory->helm_name, children->helm.name) == 0 &&
        strcmp(inventory->helm_ns, children->helm.ns) == 0)
        return;
    memcpy(inventory->helm_name, children->helm.name, sizeof inventory->helm_name);
    memcpy(inventory->helm_ns, children->helm.ns, sizeof inventory->helm_ns);
    inventory->revision = children->helm.revision;
    ksettle__inventory_set(inventory, KSETTLE__INVENTORY_READING,
                           "its Helm record has not been read");
    ksettle__engine_reread(inventory);
}

static void take_children(ksettle__inventory *inventory, const ksettle__children *children)
{
    char label[KSETTLE__LABEL_SIZE];
    if (children->place == KSETTLE__CHILDREN_IN_HELM) {
        follow_helm(inventory, children);
        return;
    }
    inventory->revision = 0;
    ksettle__inventory_list(inventory,
                            children->place == KSETTLE__CHILDREN_LISTED ? children->objects : NULL,
                            ksettle_item_namespace(inventory->parent));
    if (children->place == KSETTLE__CHILDREN_UNLISTED)
        ksettle__inventory_set(inventory, KSETTLE__INVENTORY_AWAITED,
                               "it has not listed what it applied");
    if (children->place != KSETTLE__CHILDREN_REMOTE)
        return;
    ksettle__buffer names = {0};
    const size_t count = json_array_size(children->objects);
    for (size_t i = 0; i < count && i < KSETTLE__PODS_NAMED; i++) {
        const json_t *child = json_array_get(children->objects, i);
        ksettle__buffer_printf(&names, "%s%s %s", i ? ", " : ": ",
                               ksettle__json_text_at(child, "kind"), ksettle__manifest_name(child));
    }
    if (count > KSETTLE__PODS_NAMED)
        ksettle__buffer_printf(&names, " and %zu more", count - KSETTLE__PODS_NAMED);
    ksettle__engine_notice(inventory->context->engine,
                           "the children of %s are in %s, and are not looked for%s",
                           ksettle__item_label(inventory->parent, label), children->cluster,
                           ksettle__buffer_text(&names));
    ksettle__buffer_free(&names);
}

void ksettle__inventory_see_parent(ksettle_item *parent)
{
    ksettle__engine *engine = parent->kind->engine;
    if (!engine->settings.follows_children || !parent->kind->is_parent)
        return;
    if (!parent->inventory &&
        !(parent->inventory = ksettle__inventory_new(parent->kind->context, parent))) {
        engine->out_of_memory = true;
        return;
    }
    ksettle__children children = {.place = KSETTLE__CHILDREN_UNLISTED};
    ksettle_error *error = NULL;
    json_t *json = NULL;
    if (!parent->gone && !ksettle__object_problem(parent->object)) {
        if ((json = ksettle_object_json(parent->object)))
            ksettle__parent_children(json, &children, &error);
        else
            error = ksettle__error_nomem();
    }
    if (error)
        ksettle__inventory_fail(parent->inventory, error);
    else
        take_children(parent->inventory, &children);
    ksettle_error_free(error);
    json_decref(children.objects);
    json_decref(json);
}

static bool is_own_target(const ksettle_item *item)
{
    return item->selected || !item->target || item->target->origin <= KSETTLE__FROM_MANIFEST;
}

/* Marks the members, and queues their own inventories. False without memory. */
static bool mark_members(const ksettle__inventory *inventory, ksettle__vector *queue)
{
    for (size_t i = 0; i < inventory->members.count; i++) {
        const member *each = inventory->members.items[i];
        /* One that was selected has no item once it is deleted, or ceases to match. */
        if (!ksettle__items_find(each->kind, each->ns, each->name) &&
            ksettle__name_target(each->kind, each->ns, each->name, NULL, origin_of(inventory),
                                 NULL))
            return false;
        ksettle_item *item = ksettle__items_find(each->kind, each->ns, each->name);
        if (!item || item->marked)
            continue;
        item->marked = true;
        if (item->inventory && !item->set_aside && !ksettle__vector_push(queue, item->inventory))
            return false;
    }
    return true;
}

/* Counts of references would not do: a parent often lists itself. */
void ksettle__inventory_sweep(ksettle__engine *engine)
{
    if (!engine->sweep_due)
        return;
    ksettle__ring *const rings[] = {&engine->items, &engine->left_out};
    ksettle__vector queue = {0};
    bool complete = true;
    for (size_t i = 0; complete && i < engine->releases.count; i++)
        complete = ksettle__vector_push(&queue, engine->releases.items[i]);
    for (size_t i = 0; i < KSETTLE__COUNT(rings); i++) {
        KSETTLE__RING_EACH (link, rings[i]) {
            ksettle_item *item = KSETTLE__CONTAINER(link, ksettle_item, link);
            item->marked = is_own_target(item) || item == engine->lost;
            if (item->marked && item->inventory && !item->set_aside)
                complete &= ksettle__vector_push(&queue, item->inventory);
        }
    }
    for (size_t i = 0; complete && i < queue.count; i++)
        complete = mark_members(queue.items[i], &queue);
    ksettle__vector_free(&queue);
    engine->out_of_memory |= !complete;
    engine->sweep_due = false;
    for (size_t i = 0; complete && i < KSETTLE__COUNT(rings); i++) {
        KSETTLE__RING_EACH (link, rings[i]) {
            ksettle_item *item = KSETTLE__CONTAINER(link, ksettle_item, link);
            if (!item->marked)
                ksettle__items_drop(item);
        }
    }
}
