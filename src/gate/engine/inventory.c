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

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_CHILDREN_NAMED = 5 /* in a notice */
};

/* By name, as its item may come and go. */
typedef struct ksettle__member {
    const ksettle__spelling *spelling;
    const char *name; /* follows the namespace */
    char ns[];
} member;

void ksettle__inventory_set(ksettle__inventory *inventory, ksettle__inventory_state state,
                            const char *format, ...)
{
    assert(state != KSETTLE__INVENTORY_LISTED);
    va_list args;
    va_start(args, format);
    ksettle__text_vformat_plain(inventory->why, sizeof inventory->why, format, args);
    va_end(args);
    inventory->state = state;
    inventory->context->engine->ready_since_ms = KSETTLE__NO_TIME;
    ksettle__inventory_end_read(inventory);
}

void ksettle__inventory_fail(ksettle__inventory *inventory, const ksettle_error *error)
{
    ksettle__engine *engine = inventory->context->engine;
    char label[KSETTLE__LABEL_SIZE];
    if (inventory->parent)
        ksettle__item_label(inventory->parent, label);
    else
        ksettle__text_format(label, sizeof label, "the Helm release %s",
                             inventory->helm.record.name);
    ksettle__inventory_set(inventory, KSETTLE__INVENTORY_AWAITED,
                           "cannot follow the objects of %s: %s", label, error->message);

    /* The fault lies in the cluster, and not in how the gate was asked. */
    const ksettle_code code = error->code == KSETTLE_EINVAL ? KSETTLE_EPROTO : error->code;
    if (engine->settings.mode == KSETTLE_GATE_WATCH && code != KSETTLE_ENOMEM)
        ksettle__notice(engine, "%s", inventory->why);
    else
        ksettle__end_in_error(inventory->context, ksettle__error_new(code, "%s", inventory->why));
}

static ksettle__origin origin_of(const ksettle__inventory *inventory)
{
    return inventory->parent ? KSETTLE__FROM_PARENT : KSETTLE__FROM_HELM;
}

ksettle_item *ksettle__member_item(const member *each)
{
    ksettle_item *item = ksettle__item_find(each->spelling->kind, each->ns, each->name);
    return item && !item->left_out ? item : NULL;
}

static int add_member(ksettle__inventory *inventory, ksettle__vector *members,
                      const json_t *manifests, size_t index, const char *default_ns,
                      ksettle_error **error)
{
    const json_t *manifest = json_array_get(manifests, index);
    const char *ns =
        ksettle__text_or(ksettle__json_text_at(manifest, "metadata.namespace"), default_ns);
    const char *name = ksettle__json_text_at(manifest, "metadata.name");
    const ksettle__spelling *spelling;
    int rc;
    if ((rc = ksettle__manifest_kind(inventory->context, manifest, index, &spelling, error)) ||
        (rc = ksettle__target_add(spelling->kind, ns, name, manifest, origin_of(inventory), error)))
        return rc;
    member *added = malloc(sizeof *added + strlen(ns) + strlen(name) + 2);
    if (!added || !ksettle__vector_push(members, added)) {
        free(added);
        return KSETTLE__NOMEM(error);
    }
    added->spelling = spelling;
    memcpy(added->ns, ns, strlen(ns) + 1);
    added->name = memcpy(added->ns + strlen(ns) + 1, name, strlen(name) + 1);
    return 0;
}

static void replace_members(ksettle__inventory *inventory, ksettle__vector *members,
                            const json_t *manifests, const char *ns)
{
    ksettle__engine *engine = inventory->context->engine;
    const size_t count = engine->count;
    ksettle_error *error = NULL;
    engine->sweep_due |= members->count > 0;
    ksettle__vector_free_all(members);
    engine->chain_due |= inventory->parent != NULL;
    for (size_t i = 0; !error && i < json_array_size(manifests); i++)
        add_member(inventory, members, manifests, i, ns, &error);
    if (engine->count > count)
        engine->ready_since_ms = KSETTLE__NO_TIME;
    if (error)
        ksettle__inventory_fail(inventory, error);
    ksettle_error_free(error);
}

void ksettle__inventory_list(ksettle__inventory *inventory, const json_t *manifests, const char *ns)
{
    inventory->state = KSETTLE__INVENTORY_LISTED;
    inventory->why[0] = '\0';
    replace_members(inventory, &inventory->members, manifests, ns);
}

/* Returns whether the members are, or will have to be, those of Helm's record. */
static bool follow_helm(ksettle__inventory *inventory, const ksettle__children *children)
{
    ksettle__context *context = inventory->context;
    ksettle__helm_reader *helm = &inventory->helm;
    const ksettle__helm_record *record = &children->helm;
    const bool is_optional = children->place != KSETTLE__CHILDREN_IN_HELM;
    if (!helm->record.revision && !record->revision)
        return false;
    if (helm->record.revision == record->revision && helm->is_optional == is_optional &&
        helm->record.has_failed == record->has_failed &&
        strcmp(helm->record.name, record->name) == 0 && strcmp(helm->record.ns, record->ns) == 0)
        return !is_optional || helm->record_read;

    ksettle__vector_remove(&context->helm_releases, inventory);
    if (record->revision && !ksettle__vector_push(&context->helm_releases, inventory))
        context->engine->out_of_memory = true;
    ksettle__inventory_end_read(inventory);
    *helm = (ksettle__helm_reader){.record = *record, .is_optional = is_optional};
    if (!is_optional)
        ksettle__inventory_set(inventory, KSETTLE__INVENTORY_READING,
                               "its Helm record has not been read");
    return !is_optional;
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
    const char *ns = ksettle_item_namespace(inventory->parent);
    if (!follow_helm(inventory, children)) {
        const bool is_local = children->place == KSETTLE__CHILDREN_LISTED;
        ksettle__inventory_list(inventory, is_local ? children->objects : NULL, ns);
        if (children->place == KSETTLE__CHILDREN_UNLISTED)
            ksettle__text_format(inventory->why, sizeof inventory->why,
                                 "it has not listed what it applied");
    }
    const ksettle__vector *members = &inventory->members;
    for (size_t i = 1; i <= KSETTLE__MIN(children->explainers, members->count); i++) {
        ksettle_item *child = ksettle__member_item(members->items[members->count - i]);
        if (child && child->subject.target && child->subject.presence == KSETTLE__NOT_LISTED)
            child->subject.only_explains = child->subject.target->origin == KSETTLE__FROM_PARENT;
    }
    replace_members(inventory, &inventory->sources, children->sources, ns);
    if (children->place == KSETTLE__CHILDREN_REMOTE)
        notice_remote(inventory->parent, children);
}

void ksettle__inventory_see_parent(ksettle_item *parent, const ksettle__children *children,
                                   const ksettle_error *error)
{
    ksettle__subject *subject = &parent->subject;
    const bool is_followed = subject->kind->link_kind->role == KSETTLE__DELIVERS
                                 ? error || json_array_size(children->objects) > 0
                                 : subject->kind->settings->follows_children;
    if (!parent->inventory && !is_followed)
        return;
    if (!parent->inventory && !(parent->inventory = calloc(1, sizeof *parent->inventory))) {
        ksettle__engine_of(parent)->out_of_memory = true;
        return;
    }
    parent->inventory->context = ksettle__context_of(parent);
    parent->inventory->parent = parent;
    subject->children_why = parent->inventory->why;
    if (error)
        ksettle__inventory_fail(parent->inventory, error);
    else
        take_children(parent->inventory, children);
}

void ksettle__inventory_moved_on(const ksettle_item *item, const char *done)
{
    ksettle__context *context = ksettle__context_of(item);
    char label[KSETTLE__LABEL_SIZE];
    if (context->chain.later && !*context->moved_on)
        ksettle__text_format(context->moved_on, sizeof context->moved_on,
                             "a later commit has %s %s", done, ksettle__item_label(item, label));
}

/* Queues the item's own inventory, if it has one. */
static void reach(ksettle_item *item, ksettle__vector *queue)
{
    if (!item->reached && item->inventory && !ksettle__vector_push(queue, item->inventory))
        ksettle__engine_of(item)->out_of_memory = true;
    item->reached = true;
}

static void reach_members(const ksettle__inventory *inventory, const ksettle__vector *members,
                          ksettle__vector *queue)
{
    for (size_t i = 0; i < members->count; i++) {
        const member *each = members->items[i];
        ksettle__gate_kind *kind = each->spelling->kind;
        /* One that was selected has no item once it is deleted, or ceases to match. */
        if (!ksettle__item_find(kind, each->ns, each->name) &&
            ksettle__target_add(kind, each->ns, each->name, NULL, origin_of(inventory), NULL))
            inventory->context->engine->out_of_memory = true;
        ksettle_item *item = ksettle__item_find(kind, each->ns, each->name);
        if (item && item->is_hidden)
            ksettle__item_unhide(item);
        if (item)
            reach(item, queue);
    }
}

/* Counts of references would not do: a parent often lists itself. */
void ksettle__inventory_sweep(ksettle__engine *engine)
{
    ksettle__vector queue = {0};
    KSETTLE__RING_EACH (link, &engine->items) {
        ksettle_item *item = KSETTLE__CONTAINER(link, ksettle_item, link);
        const ksettle__gate_target *target = item->subject.target;
        if (item->is_hidden && (target->origin != KSETTLE__FROM_LINK || item->subject.selected))
            ksettle__item_unhide(item);
        item->reached = false;
        if (!target || target->origin <= KSETTLE__FROM_MANIFEST || item->subject.selected ||
            item == engine->lost || (item->is_hidden && item->is_input))
            reach(item, &queue);
    }
    for (size_t i = 0; i < engine->releases.count; i++) {
        const ksettle__inventory *release = engine->releases.items[i];
        reach_members(release, &release->members, &queue);
    }
    for (size_t i = 0; i < queue.count; i++) {
        const ksettle__inventory *each = queue.items[i];
        reach_members(each, &each->members, &queue);
        reach_members(each, &each->sources, &queue);
    }
    ksettle__vector_free(&queue);

    KSETTLE__RING_EACH (link, &engine->items) {
        ksettle_item *item = KSETTLE__CONTAINER(link, ksettle_item, link);
        const ksettle__workload workload = item->subject.kind->workload;
        if (item->reached || engine->out_of_memory)
            continue;
        /* What was there before the release may be pruned by it, and hooks come and go. */
        if (item->history.first && item->history.first_seen != KSETTLE__LINK_BEHIND &&
            workload != KSETTLE__JOB && workload != KSETTLE__POD)
            ksettle__inventory_moved_on(item, "removed");
        ksettle__item_drop(item);
    }
    engine->sweep_due = false;
}
