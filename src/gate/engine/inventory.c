/*
 * An inventory is a list of names that the cluster keeps: the objects of a Helm release, or those
 * that a GitOps parent has applied. Its members are items for as long as it names them and is
 * itself reached from the gate's own targets.
 */
#include "base/buffer.h"
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "gate/engine/internal.h"
#include "gate/sources/parent.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_CHILDREN_NAMED = 5 /* in a notice */
};

/* By name, as its item may come and go. */
typedef struct member {
    const ksettle__spelling *spelling;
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
    return inventory;
}

bool ksettle__inventory_use_helm(ksettle__inventory *inventory, const char *ns, const char *name)
{
    ksettle__helm_reader *helm = inventory->helm;
    if (!helm) {
        helm = calloc(1, sizeof *helm);
        if (!helm || !ksettle__vector_push(&inventory->context->helm_releases, helm)) {
            free(helm);
            return false;
        }
        helm->context = inventory->context;
        helm->inventory = inventory;
        inventory->helm = helm;
    }
    ksettle__text_format(helm->ns, sizeof helm->ns, "%s", ns);
    ksettle__text_format(helm->name, sizeof helm->name, "%s", name);
    return true;
}

void ksettle__inventory_set(ksettle__inventory *inventory, ksettle__inventory_state state,
                            const char *format, ...)
{
    ksettle__context *context = inventory->context;
    assert(state != KSETTLE__INVENTORY_LISTED);
    va_list args;
    va_start(args, format);
    ksettle__text_vformat_plain(inventory->why, sizeof inventory->why, format, args);
    va_end(args);
    inventory->state = state;
    context->engine->ready_since_ms = KSETTLE__NO_TIME;
    if (inventory->helm) {
        inventory->helm->requested = 0;
        context->helm_due_ms = 0;
        context->health_known = false;
    }
}

void ksettle__inventory_fail(ksettle__inventory *inventory, const ksettle_error *error)
{
    ksettle__engine *engine = inventory->context->engine;
    ksettle__inventory_set(inventory, KSETTLE__INVENTORY_AWAITED, "%s", error->message);
    if (engine->settings.mode == KSETTLE_GATE_WATCH && error->code != KSETTLE_ENOMEM) {
        ksettle__notice(engine, "%s", error->message);
        return;
    }
    /* The fault lies in the cluster, and not in how the gate was asked. */
    const ksettle_code code = error->code == KSETTLE_EINVAL ? KSETTLE_EPROTO : error->code;
    ksettle__end_in_error(inventory->context, ksettle__error_new(code, "%s", error->message));
}

static ksettle__origin origin_of(const ksettle__inventory *inventory)
{
    return inventory->parent ? KSETTLE__FROM_PARENT : KSETTLE__FROM_HELM;
}

static int add_member(ksettle__inventory *inventory, const json_t *manifests, size_t index,
                      const char *default_ns, ksettle_error **error)
{
    const json_t *manifest = json_array_get(manifests, index);
    const char *ns = ksettle__manifest_namespace(manifest, default_ns);
    const char *name = ksettle__json_text_at(manifest, "metadata.name");
    const ksettle__spelling *spelling;
    int rc;
    if ((rc = ksettle__manifest_kind(inventory->context, manifests, index, &spelling, error)) ||
        (rc = ksettle__target_add(spelling->kind, ns, name, manifest, origin_of(inventory), error)))
        return rc;
    member *added = malloc(sizeof *added + strlen(ns) + strlen(name) + 2);
    if (!added || !ksettle__vector_push(&inventory->members, added)) {
        free(added);
        return KSETTLE__NOMEM(error);
    }
    added->spelling = spelling;
    memcpy(added->ns, ns, strlen(ns) + 1);
    added->name = memcpy(added->ns + strlen(ns) + 1, name, strlen(name) + 1);
    return 0;
}

static bool is_same_member(const member *a, const member *b)
{
    return a->spelling == b->spelling && strcmp(a->name, b->name) == 0 && strcmp(a->ns, b->ns) == 0;
}

void ksettle__inventory_list(ksettle__inventory *inventory, const json_t *manifests, const char *ns)
{
    ksettle__engine *engine = inventory->context->engine;
    ksettle__vector before = inventory->members;
    const size_t count = engine->count;
    ksettle_error *error = NULL;
    inventory->members = (ksettle__vector){0};
    inventory->state = KSETTLE__INVENTORY_LISTED;
    inventory->why[0] = '\0';
    for (size_t i = 0; !error && i < json_array_size(manifests); i++)
        add_member(inventory, manifests, i, ns, &error);
    if (engine->count > count)
        engine->ready_since_ms = KSETTLE__NO_TIME;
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
        ksettle__error_prefix(&error, "cannot read the Helm release %s", inventory->helm->name);
    ksettle__inventory_fail(inventory, error);
    ksettle_error_free(error);
}

static void follow_helm(ksettle__inventory *inventory, const ksettle__children *children)
{
    const ksettle__helm_reader *helm = inventory->helm;
    if (helm && helm->revision == children->helm.revision &&
        strcmp(helm->name, children->helm.name) == 0 && strcmp(helm->ns, children->helm.ns) == 0)
        return;
    if (ksettle__inventory_use_helm(inventory, children->helm.ns, children->helm.name))
        inventory->helm->revision = children->helm.revision;
    else
        inventory->context->engine->out_of_memory = true;
    ksettle__inventory_set(inventory, KSETTLE__INVENTORY_READING,
                           "its Helm record has not been read");
}

static void notice_remote(const ksettle_item *parent, const ksettle__children *children)
{
    char label[KSETTLE__LABEL_SIZE];
    ksettle__buffer names = {0};
    const size_t count = json_array_size(children->objects);
    for (size_t i = 0; i < count && i < MAX_CHILDREN_NAMED; i++) {
        const json_t *child = json_array_get(children->objects, i);
        ksettle__buffer_printf(&names, "%s%s %s", i ? ", " : ": ",
                               ksettle__json_text_at(child, "kind"),
                               ksettle__json_text_at(child, "metadata.name"));
    }
    if (count > MAX_CHILDREN_NAMED)
        ksettle__buffer_printf(&names, " and %zu more", count - MAX_CHILDREN_NAMED);
    ksettle__notice(
        ksettle__engine_of(parent), "the children of %s are in %s, and are not looked for%s",
        ksettle__item_label(parent, label), children->cluster, ksettle__buffer_text(&names));
    ksettle__buffer_free(&names);
}

static void take_children(ksettle__inventory *inventory, const ksettle__children *children)
{
    if (children->place == KSETTLE__CHILDREN_IN_HELM) {
        follow_helm(inventory, children);
        return;
    }
    if (inventory->helm) {
        inventory->helm->revision = 0;
        inventory->context->helm_due_ms = 0;
        inventory->context->health_known = false;
    }
    const json_t *local = children->place == KSETTLE__CHILDREN_LISTED ? children->objects : NULL;
    ksettle__inventory_list(inventory, local, ksettle_item_namespace(inventory->parent));
    if (children->place == KSETTLE__CHILDREN_UNLISTED)
        ksettle__inventory_set(inventory, KSETTLE__INVENTORY_AWAITED,
                               "it has not listed what it applied");
    else if (children->place == KSETTLE__CHILDREN_REMOTE)
        notice_remote(inventory->parent, children);
}

void ksettle__inventory_see_parent(ksettle_item *parent)
{
    ksettle__subject *subject = &parent->subject;
    if (!subject->kind->settings->follows_children || !subject->kind->is_parent)
        return;
    if (!parent->inventory)
        parent->inventory = ksettle__inventory_new(ksettle__context_of(parent), parent);
    if (!parent->inventory) {
        ksettle__engine_of(parent)->out_of_memory = true;
        return;
    }
    subject->children_why = parent->inventory->why;

    ksettle__children children = {.place = KSETTLE__CHILDREN_UNLISTED};
    ksettle_error *error = NULL;
    json_t *json = NULL;
    if (subject->presence == KSETTLE__PRESENT && !ksettle__object_problem(subject->object)) {
        if ((json = ksettle_object_json(subject->object)))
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

/* Queues the item's own inventory, if it has one. False without memory. */
static bool reach(ksettle_item *item, ksettle__vector *queue)
{
    if (item->reached)
        return true;
    item->reached = true;
    return !item->inventory || ksettle__vector_push(queue, item->inventory);
}

static bool reach_members(const ksettle__inventory *inventory, ksettle__vector *queue)
{
    for (size_t i = 0; i < inventory->members.count; i++) {
        const member *each = inventory->members.items[i];
        ksettle__gate_kind *kind = each->spelling->kind;
        /* One that was selected has no item once it is deleted, or ceases to match. */
        if (!ksettle__item_find(kind, each->ns, each->name) &&
            ksettle__target_add(kind, each->ns, each->name, NULL, origin_of(inventory), NULL))
            return false;
        ksettle_item *item = ksettle__item_find(kind, each->ns, each->name);
        if (item && !reach(item, queue))
            return false;
    }
    return true;
}

/* Counts of references would not do: a parent often lists itself. */
void ksettle__inventory_sweep(ksettle__engine *engine)
{
    ksettle__ring *const rings[] = {&engine->items, &engine->left_out};
    ksettle__vector queue = {0};
    bool complete = true;
    for (size_t i = 0; complete && i < engine->releases.count; i++)
        complete = ksettle__vector_push(&queue, engine->releases.items[i]);
    for (size_t i = 0; i < KSETTLE__COUNT(rings); i++) {
        KSETTLE__RING_EACH (link, rings[i]) {
            ksettle_item *item = KSETTLE__CONTAINER(link, ksettle_item, link);
            const ksettle__gate_target *target = item->subject.target;
            item->reached = false;
            if (!target || target->origin <= KSETTLE__FROM_MANIFEST || item->subject.selected ||
                item == engine->lost)
                complete &= reach(item, &queue);
        }
    }
    for (size_t i = 0; complete && i < queue.count; i++)
        complete = reach_members(queue.items[i], &queue);
    ksettle__vector_free(&queue);
    engine->out_of_memory |= !complete;

    for (size_t i = 0; complete && i < KSETTLE__COUNT(rings); i++) {
        KSETTLE__RING_EACH (link, rings[i]) {
            ksettle_item *item = KSETTLE__CONTAINER(link, ksettle_item, link);
            if (!item->reached)
                ksettle__item_drop(item);
        }
    }
    engine->sweep_due = false;
}
