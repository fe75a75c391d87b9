/*
 * The watches of a gate's targets. A few names have one each, whose cost to the server does not
 * grow with other objects. More share one for each namespace, or one for the cluster where they lie
 * in many. A shared one that is forbidden gives way to narrower ones, down to one a name.
 */
#include "base/buffer.h"
#include "base/error.h"
#include "client/kube/catalog.h"
#include "gate/engine/internal.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Each costs the server about what 150 more objects in a list do. */
    MAX_NAMES_APART = 8,
    MAX_NAMESPACES_APART = 8,
    MAX_RULE_NAMES = 10,
    CHANGES_A_STEP = 250,

    /*
     * Watches with a connection of their own, which takes a descriptor and a handshake. A gate that
     * ends confirms several watches anyway, so it has no need to notice a silent server soon.
     */
    MAX_OWN_CONNECTIONS = 32,
    MAX_OWN_CONNECTIONS_OF_WAIT = 4,
};

typedef ksettle__target_watch target_watch;
typedef ksettle__gate_target target;
typedef int (*compare_fn)(const void *a, const void *b);

static int open_watch(ksettle__gate_kind *kind, target *const *targets, size_t count,
                      ksettle_error **error);

static int by_namespace(const void *a, const void *b)
{
    return strcmp((*(target *const *)a)->ns, (*(target *const *)b)->ns);
}

static int by_name(const void *a, const void *b)
{
    const int order = by_namespace(a, b);
    if (order)
        return order;
    return strcmp((*(target *const *)a)->name, (*(target *const *)b)->name);
}

/* Gives the targets of a ring a watch for each run that compares equal, or one if `may_span`. */
static int open_watches(ksettle__gate_kind *kind, ksettle__ring *ring, compare_fn compare,
                        bool may_span, ksettle_error **error)
{
    ksettle__vector sorted = {0};
    int rc = 0;
    KSETTLE__RING_EACH (link, ring)
        if (!rc && !ksettle__vector_push(&sorted, ksettle__target_of(link)))
            rc = KSETTLE__NOMEM(error);
    target **targets = (void *)sorted.items;
    const size_t count = rc ? 0 : sorted.count;
    if (count)
        qsort(targets, count, sizeof *targets, by_name);

    size_t runs = 1;
    for (size_t i = 1; i < count; i++)
        runs += compare(&targets[i - 1], &targets[i]) != 0;
    const bool spans = may_span && runs > MAX_NAMESPACES_APART;
    for (size_t first = 0, end = 1; !rc && first < count; end++) {
        if (end == count || (!spans && compare(&targets[first], &targets[end]) != 0)) {
            rc = open_watch(kind, targets + first, end - first, error);
            first = end;
        }
    }
    ksettle__vector_free(&sorted);
    return rc;
}

/*
 * A wait pins what it first sees. A shared cache tells of its old contents before the new list is
 * in, so a wait takes in nothing before that. Nor does a gate that judges once, whose items then
 * stand in order, kind by kind.
 */
static bool defers_first_list(const target_watch *self)
{
    return self->watch.kind->settings->mode != KSETTLE_GATE_WATCH;
}

static ksettle_item *item_for(const target_watch *self, const ksettle_object *object)
{
    return ksettle__item_find(self->watch.kind, ksettle_object_namespace(object),
                              ksettle_object_name(object));
}

/* The server cannot select several names, so the others' objects are dropped as they come. */
static bool is_named(const ksettle_object *object, void *arg)
{
    const ksettle_item *item = item_for(arg, object);
    return item && item->subject.target && item->subject.target->watch == arg;
}

/* With neither version, all that the watch has listed has been taken in. */
static void take_change(target_watch *self, const ksettle_object *before,
                        const ksettle_object *after)
{
    const ksettle_object *object = after ? after : before;
    if (!object) {
        KSETTLE__RING_EACH (link, &self->targets)
            if (self->watch.channel.handle)
                ksettle__observe_absence(ksettle__target_of(link)->item);
        return;
    }
    if (!self->selects && !is_named(object, self))
        return;
    ksettle_item *item = item_for(self, object);
    if (self->selects && item && item->subject.target)
        ksettle__observe_selection(item, after != NULL);
    else if (after)
        ksettle__observe(self->watch.kind, after);
    else if (item)
        ksettle__observe_deletion(item, before);
}

static void put_off(ksettle__gate_watch *watch, const ksettle_object *before,
                    const ksettle_object *after)
{
    if (!ksettle__vector_reserve(&watch->backlog, watch->backlog.count + 2)) {
        watch->context->engine->out_of_memory = true;
        return;
    }
    ksettle__vector_push(&watch->backlog, ksettle__table_item(ksettle_object_ref(before)));
    ksettle__vector_push(&watch->backlog, ksettle__table_item(ksettle_object_ref(after)));
}

void ksettle__target_watches_catch_up(ksettle__context *context)
{
    size_t budget = CHANGES_A_STEP;
    context->is_behind = false;
    KSETTLE__RING_EACH (link, &context->watches) {
        ksettle__gate_watch *watch = ksettle__watch_of(link);
        for (; watch->channel.handle && watch->taken < watch->backlog.count; watch->taken += 2) {
            if ((context->is_behind = budget-- == 0))
                return;
            take_change((target_watch *)watch, watch->backlog.items[watch->taken],
                        watch->backlog.items[watch->taken + 1]);
        }
        ksettle__watch_clear_backlog(watch);
    }
}

static void on_change(ksettle__gate_watch *watch, const ksettle_object *before,
                      const ksettle_object *after)
{
    target_watch *self = (target_watch *)watch;
    if (!watch->synced && defers_first_list(self))
        return;
    if (watch->backlog.count)
        put_off(watch, before, after);
    else
        take_change(self, before, after);
}

static void on_current(ksettle__gate_watch *watch, bool first)
{
    target_watch *self = (target_watch *)watch;
    ksettle__context *context = watch->context;
    ksettle__kind_set_absence(self->watch.kind, NULL, false);
    if (!first || !defers_first_list(self)) {
        on_change(watch, NULL, NULL);
        return;
    }
    const ksettle_object **objects = ksettle__watch_objects(watch);
    if (!objects)
        return;
    for (size_t i = 0; objects[i]; i++)
        put_off(watch, NULL, objects[i]);
    put_off(watch, NULL, NULL);
    free(objects);

    /* Lists are taken in one by one, in the order in which they came. */
    ksettle__ring_remove(&watch->link);
    ksettle__ring_append(&context->watches, &watch->link);
    ksettle__target_watches_catch_up(context);
}

/* A definition takes its objects with it, and the watch has reported that by now. */
static bool is_removal(target_watch *self, const ksettle_error *error)
{
    ksettle__cluster *cluster = self->watch.channel.cluster;
    if (!self->watch.channel.handle || error->code != KSETTLE_ENOKIND ||
        cluster->ops->find_resource(cluster, self->watch.kind->unversioned) ||
        !ksettle__kind_stays_missing(self->watch.kind))
        return false;
    const ksettle_object **objects = ksettle__watch_objects(&self->watch);
    const bool empty = objects && !objects[0];
    free(objects);
    return empty;
}

/* A rule for the names of the kind in one namespace, unless there are too many to be of use. */
static void list_rule_names(const target_watch *self, const char *names[MAX_RULE_NAMES + 1])
{
    size_t count = 0;
    KSETTLE__RING_EACH (link, &self->watch.context->watches) {
        ksettle__gate_watch *other = ksettle__watch_of(link);
        if (other->kind != self->watch.kind || strcmp(other->ns, self->watch.ns) != 0)
            continue;
        KSETTLE__RING_EACH (name, &((target_watch *)other)->targets) {
            if (count == MAX_RULE_NAMES) {
                names[0] = NULL;
                return;
            }
            names[count++] = ksettle__target_of(name)->name;
        }
    }
    names[count] = NULL;
}

static void on_error(ksettle__gate_watch *watch, const ksettle_error *error)
{
    target_watch *self = (target_watch *)watch;
    ksettle__context *context = watch->context;
    const bool forbidden = error->code == KSETTLE_EFORBIDDEN;
    const bool is_shared = self->targets.next != self->targets.previous;
    if (forbidden && !watch->synced && ksettle__targets_do_without(&self->targets, true))
        return;
    if (((forbidden && !is_shared) || ksettle__error_is_absence(error)) && !watch->synced &&
        ksettle__targets_do_without(&self->targets, false))
        return;
    if (forbidden && is_shared && !watch->synced) {
        const compare_fn compare = ksettle__watch_spans_namespaces(watch) ? by_namespace : by_name;
        ksettle_error *failure = NULL;
        if (open_watches(self->watch.kind, &self->targets, compare, false, &failure))
            ksettle__end_in_error(context, failure);
        else
            ksettle__watch_free(watch);
        return;
    }
    const char *names[MAX_RULE_NAMES + 1] = {NULL};
    if (forbidden)
        list_rule_names(self, names);
    ksettle__watch_handle_error(watch, error, names);
    const bool removed = is_removal(self, error);
    if (removed)
        watch->synced = watch->unconfirmed = false;
    if (!watch->synced && ksettle__error_is_absence(error))
        ksettle__kind_set_absence(self->watch.kind, error, removed);
}

/* NULL without memory. */
static char *name_selector(const char *name)
{
    ksettle__buffer selector = {0};
    ksettle__buffer_puts(&selector, "metadata.name=");
    for (; *name; name++) {
        if (strchr("\\,=", *name))
            ksettle__buffer_putc(&selector, '\\');
        ksettle__buffer_putc(&selector, *name);
    }
    return ksettle__buffer_take(&selector);
}

/* A kind may have several watches in one namespace, so the first name is part of a description. */
static target_watch *new_watch(ksettle__gate_kind *kind, const char *ns, const char *name,
                               bool one_name)
{
    static const ksettle__watch_handler plain = {on_change, on_current, on_error, NULL};
    static const ksettle__watch_handler shared = {on_change, on_current, on_error, is_named};
    ksettle__buffer text = {0};
    ksettle__buffer_puts(&text, kind->plural);
    if (*kind->group)
        ksettle__buffer_printf(&text, ".%s", kind->group);
    if (name)
        ksettle__buffer_printf(&text, "/%s%s", name, one_name ? "" : ",...");
    if (*ns)
        ksettle__buffer_printf(&text, " in %s", ns);
    if (*kind->context->name)
        ksettle__buffer_printf(&text, " in context %s", kind->context->name);

    target_watch *self = text.failed ? NULL : malloc(sizeof *self + text.size + 1);
    if (self) {
        *self = (target_watch){.watch = {.context = kind->context,
                                         .handler = name && !one_name ? &shared : &plain,
                                         .group = kind->group,
                                         .plural = kind->plural,
                                         .kind = kind},
                               .selects = !name};
        ksettle__ring_init(&self->targets);
        memcpy(self->description, text.data, text.size + 1);
    }
    ksettle__buffer_free(&text);
    return self;
}

/* With no targets, it watches what the selectors match. */
static int open_watch(ksettle__gate_kind *kind, target *const *targets, size_t count,
                      ksettle_error **error)
{
    const ksettle__gate_settings *settings = kind->settings;
    ksettle__cluster *cluster = kind->context->cluster;
    const char *ns = kind->namespaced ? kind->context->selected_ns : "";
    const char *name = NULL;
    bool one_name = count > 0;
    if (count) {
        ns = targets[0]->ns;
        name = targets[0]->name;
    }
    for (size_t i = 1; i < count; i++) {
        one_name &= strcmp(name, targets[i]->name) == 0;
        if (by_namespace(&targets[0], &targets[i]) != 0)
            ns = KSETTLE_ALL_NAMESPACES;
    }

    const size_t most_own =
        settings->mode == KSETTLE_GATE_WATCH ? MAX_OWN_CONNECTIONS : MAX_OWN_CONNECTIONS_OF_WAIT;
    ksettle_informer_opts opts = {.resource = kind->resource->name,
                                  .detail = kind->detail,
                                  .shard = settings->shard,
                                  .shard_count = settings->shard_count,
                                  .shares_connection =
                                      kind->context->target_watch_count >= most_own};
    /* An informer that is given no version moves to another once its own is no longer served. */
    if (cluster->ops->find_resource(cluster, kind->unversioned) == kind->resource)
        opts.resource = kind->unversioned;
    char *selector = NULL;
    if (!count) {
        opts.label_selector = settings->label_selector;
        opts.field_selector = settings->field_selector;
    } else if (one_name && !(opts.field_selector = selector = name_selector(name))) {
        return KSETTLE__NOMEM(error);
    }

    target_watch *self = new_watch(kind, ns, name, one_name);
    for (size_t i = 0; self && i < count; i++) {
        ksettle__ring_remove(&targets[i]->link);
        ksettle__ring_append(&self->targets, &targets[i]->link);
        targets[i]->watch = self;
    }
    const int rc =
        self ? ksettle__watch_start(&self->watch, ns, opts, error) : KSETTLE__NOMEM(error);
    free(selector);
    return rc;
}

int ksettle__watch_targets(ksettle__gate_kind *kind, ksettle_error **error)
{
    assert(kind->resource);
    /* One that is watched already keeps its detail, which may then be too little for a manifest. */
    if (!kind->detail && (kind->selected || kind->named))
        kind->detail = ksettle__kind_detail(kind);
    if (kind->selected && !kind->selection_watched) {
        kind->selection_watched = true;
        const int rc = open_watch(kind, NULL, 0, error);
        if (rc)
            return rc;
    }
    KSETTLE__RING_EACH (link, &kind->unwatched)
        ksettle__pod_watches_recall(kind->context, ksettle__target_of(link)->ns,
                                    ksettle__target_of(link)->name);
    /* A gate that never ends opens without confirming, so it is better off with one true order. */
    if (kind->settings->mode != KSETTLE_GATE_WATCH &&
        KSETTLE__MAX(kind->named, kind->context->count) <= MAX_NAMES_APART)
        return open_watches(kind, &kind->unwatched, by_name, false, error);
    return open_watches(kind, &kind->unwatched, by_namespace, true, error);
}
