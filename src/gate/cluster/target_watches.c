#include "gate/cluster/target_watches.h"

#include "base/buffer.h"
#include "base/error.h"
#include "base/table.h"
#include "base/text.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NAMESPACES_APART = 8,
    MAX_RULE_NAMES = 10,
    MAX_OWN_CONNECTIONS = 32, /* each takes a descriptor */
};

typedef ksettle__target_watch target_watch;
typedef int (*compare_fn)(const void *a, const void *b);

static int open_watch(ksettle__watched_kind *kind, ksettle__name *const *names, size_t count,
                      ksettle_error **error);

static int by_namespace(const void *a, const void *b)
{
    return strcmp((*(ksettle__name *const *)a)->ns, (*(ksettle__name *const *)b)->ns);
}

static int by_name(const void *a, const void *b)
{
    const int order = by_namespace(a, b);
    if (order)
        return order;
    return strcmp((*(ksettle__name *const *)a)->name, (*(ksettle__name *const *)b)->name);
}

static bool spans_namespaces(const target_watch *self)
{
    return strcmp(self->ns, KSETTLE_ALL_NAMESPACES) == 0;
}

/* Opens a watch for each run of names that compare equal. */
static int open_apart(ksettle__watched_kind *kind, ksettle__name *const *names, size_t count,
                      compare_fn compare, ksettle_error **error)
{
    int rc = 0;
    for (size_t first = 0, end = 1; !rc && first < count; end++) {
        if (end == count || compare(&names[first], &names[end]) != 0) {
            rc = open_watch(kind, names + first, end - first, error);
            first = end;
        }
    }
    return rc;
}

static void free_watch(target_watch *self)
{
    ksettle__watch_stop(&self->watch);
    free(self->description);
    free(self->ns);
    free(self);
}

static bool covers(const target_watch *self, const ksettle_object *object)
{
    const ksettle__name *wanted =
        &(ksettle__name){.ns = ksettle__table_item(ksettle_object_namespace(object)),
                         .name = ksettle__table_item(ksettle_object_name(object))};
    return self->selects || bsearch(&wanted, self->names, self->count, sizeof wanted, by_name);
}

/*
 * A wait pins what it first sees. A shared cache tells of its old contents before the new list is
 * in, so a wait takes in nothing before that. Nor does a gate that judges once, whose items then
 * stand in order, kind by kind.
 */
static bool defers_first_list(const ksettle__cluster *cluster)
{
    return cluster->mode != KSETTLE_GATE_WATCH;
}

static void on_change(ksettle__watch *watch, const ksettle_object *before,
                      const ksettle_object *after)
{
    const target_watch *self = (target_watch *)watch;
    if ((!watch->synced && defers_first_list(watch->cluster)) ||
        !covers(self, after ? after : before))
        return;
    if (after)
        watch->cluster->handler->on_seen(self->kind, after, self->selects);
    else
        watch->cluster->handler->on_deleted(self->kind, before, self->selects);
}

static void on_current(ksettle__watch *watch, bool first)
{
    const target_watch *self = (target_watch *)watch;
    ksettle__cluster *cluster = watch->cluster;
    const ksettle_object **objects = NULL;
    ksettle_error *error = NULL;
    ksettle__kind_set_absence(self->kind, NULL, false);
    if (first && defers_first_list(cluster) &&
        ksettle_informer_find(watch->informer, NULL, &objects, &error)) {
        cluster->handler->on_failure(cluster, error);
        return;
    }
    for (size_t i = 0; objects && watch->informer && objects[i]; i++)
        on_change(watch, NULL, objects[i]);
    free(objects);
    for (size_t i = 0; watch->informer && i < self->count; i++)
        cluster->handler->on_listed(self->kind, self->names[i]);
}

/* A definition takes its objects with it, and the informer has reported that by now. */
static bool is_removal(const target_watch *self, const ksettle_error *error)
{
    return self->watch.informer && error->code == KSETTLE_ENOKIND &&
           !ksettle_resource_find(self->watch.cluster->client, self->kind->unversioned) &&
           ksettle__kind_missed(self->kind) && !ksettle_informer_count(self->watch.informer);
}

/* A rule for the names of the kind in one namespace, unless there are too many to be of use. */
static void list_rule_names(const target_watch *self, const char *names[MAX_RULE_NAMES + 1])
{
    const ksettle__vector *watches = &self->watch.cluster->target_watches;
    size_t count = 0;
    for (size_t i = 0; i < watches->count && count <= MAX_RULE_NAMES; i++) {
        const target_watch *other = watches->items[i];
        if (other->kind != self->kind || strcmp(other->ns, self->ns) != 0)
            continue;
        for (size_t n = 0; n < other->count && count <= MAX_RULE_NAMES; n++)
            names[count++] = other->names[n]->name;
    }
    names[count > MAX_RULE_NAMES ? 0 : count] = NULL;
}

static void on_error(ksettle__watch *watch, const ksettle_error *error)
{
    target_watch *self = (target_watch *)watch;
    ksettle__cluster *cluster = watch->cluster;
    if (error->code == KSETTLE_EFORBIDDEN && self->count > 1 && !watch->synced) {
        ksettle_error *failure = NULL;
        if (open_apart(self->kind, self->names, self->count,
                       spans_namespaces(self) ? by_namespace : by_name, &failure))
            cluster->handler->on_failure(cluster, failure);
        ksettle__vector_remove(&cluster->target_watches, self);
        free_watch(self);
        return;
    }
    const char *names[MAX_RULE_NAMES + 1] = {NULL};
    if (error->code == KSETTLE_EFORBIDDEN)
        list_rule_names(self, names);
    ksettle__watch_handle_error(
        watch, error,
        (ksettle__permission){.group = ksettle_resource_group(self->kind->resource),
                              .resource = ksettle_resource_plural(self->kind->resource),
                              .ns = *self->ns && !spans_namespaces(self) ? self->ns : NULL,
                              .names = names});
    const bool removed = is_removal(self, error);
    if (removed)
        watch->synced = watch->unconfirmed = false;
    if (!watch->synced && ksettle__error_is_absence(error))
        ksettle__kind_set_absence(self->kind, error, removed);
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

/* A kind that is named in two ways may be watched twice, so the first name is part of this. */
static char *describe(const target_watch *self, bool one_name)
{
    const ksettle_resource *resource = self->kind->resource;
    ksettle__buffer text = {0};
    ksettle__buffer_puts(&text, ksettle_resource_plural(resource));
    if (*ksettle_resource_group(resource))
        ksettle__buffer_printf(&text, ".%s", ksettle_resource_group(resource));
    if (self->count)
        ksettle__buffer_printf(&text, "/%s%s", self->names[0]->name, one_name ? "" : ",...");
    if (*self->ns)
        ksettle__buffer_printf(&text, " in %s", self->ns);
    if (*self->watch.cluster->name)
        ksettle__buffer_printf(&text, " in context %s", self->watch.cluster->name);
    return ksettle__buffer_take(&text);
}

static int open_watch(ksettle__watched_kind *kind, ksettle__name *const *names, size_t count,
                      ksettle_error **error)
{
    static const ksettle__watch_handler handler = {on_change, on_current, on_error};
    ksettle__cluster *cluster = kind->cluster;
    target_watch *self = calloc(1, sizeof *self + count * sizeof self->names[0]);
    if (!self || !ksettle__vector_push(&cluster->target_watches, self)) {
        free(self);
        return KSETTLE__NOMEM(error);
    }
    *self = (target_watch){.watch = {.cluster = cluster, .handler = &handler},
                           .kind = kind,
                           .selects = !count,
                           .count = count};
    const char *ns = "";
    if (ksettle_resource_namespaced(kind->resource))
        ns = count ? names[0]->ns : cluster->ns;
    bool one_name = count > 0;
    for (size_t i = 0; i < count; i++) {
        self->names[i] = names[i];
        names[i]->watch = self;
        one_name &= strcmp(names[0]->name, names[i]->name) == 0;
        if (strcmp(names[0]->ns, names[i]->ns) != 0)
            ns = KSETTLE_ALL_NAMESPACES;
    }
    if (!ksettle__text_copy(&self->ns, ns))
        return KSETTLE__NOMEM(error);

    ksettle_informer_opts opts = {.resource = ksettle_resource_name(kind->resource),
                                  .namespaces = *self->ns ? KSETTLE_LIST(self->ns) : NULL,
                                  .label_selector = count ? NULL : cluster->label_selector,
                                  .field_selector = count ? NULL : cluster->field_selector,
                                  .detail = kind->detail,
                                  .shard = cluster->shard,
                                  .shard_count = cluster->shard_count};
    /* An informer that is given no version moves to another once its own is no longer served. */
    if (ksettle_resource_find(cluster->client, kind->unversioned) == kind->resource)
        opts.resource = kind->unversioned;
    opts.shares_connection = cluster->target_watches.count > MAX_OWN_CONNECTIONS;
    char *selector = NULL;
    if (!(self->description = describe(self, one_name)) ||
        (one_name && !(opts.field_selector = selector = name_selector(names[0]->name))))
        return KSETTLE__NOMEM(error);
    const int rc = ksettle__watch_start(&self->watch, opts, error);
    free(selector);
    /* A shared cache may not yet show what was written just now. For a new one this is free. */
    if (!rc)
        ksettle_informer_confirm(self->watch.informer);
    return rc;
}

int ksettle__watch_names(ksettle__watched_kind *kind, ksettle__name **names, size_t count,
                         ksettle_error **error)
{
    if (!count)
        return 0;
    qsort(names, count, sizeof *names, by_name);
    size_t namespaces = 1;
    for (size_t i = 1; i < count; i++)
        namespaces += by_namespace(&names[i - 1], &names[i]) != 0;
    if (namespaces > MAX_NAMESPACES_APART)
        return open_watch(kind, names, count, error);
    return open_apart(kind, names, count, by_namespace, error);
}

int ksettle__watch_selection(ksettle__watched_kind *kind, ksettle_error **error)
{
    if (kind->selection_watched)
        return 0;
    kind->selection_watched = true;
    return open_watch(kind, NULL, 0, error);
}

void ksettle__unwatch_name(ksettle__name *name)
{
    target_watch *self = name->watch;
    if (!self)
        return;
    ksettle__name **at = bsearch(&name, self->names, self->count, sizeof name, by_name);
    assert(at && *at == name);
    memmove(at, at + 1, (size_t)(self->names + --self->count - at) * sizeof *at);
    name->watch = NULL;
    if (self->count)
        return;
    ksettle__vector_remove(&self->watch.cluster->target_watches, self);
    free_watch(self);
}

/* An informer checks its options when it starts, and sends nothing if it is closed at once. */
int ksettle__check_selection(const ksettle__cluster *cluster, ksettle_error **error)
{
    ksettle_informer *trial = NULL;
    const int rc = ksettle_informer_start(cluster->client,
                                          KSETTLE_OPTS(ksettle_informer_opts, .resource = "pods",
                                                       .namespaces = KSETTLE_LIST(cluster->ns),
                                                       .label_selector = cluster->label_selector,
                                                       .field_selector = cluster->field_selector),
                                          &trial, error);
    ksettle_informer_close(trial);
    return rc;
}

void ksettle__target_watches_free(ksettle__cluster *cluster)
{
    for (size_t i = 0; i < cluster->target_watches.count; i++)
        free_watch(cluster->target_watches.items[i]);
    ksettle__vector_free(&cluster->target_watches);
}
