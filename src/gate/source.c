#include "gate/source.h"

#include "base/buffer.h"
#include "base/error.h"
#include "base/text.h"
#include "gate/gate.h"

#include <stdlib.h>

typedef ksettle__target_source source;

void ksettle__target_source_free(source *self)
{
    ksettle_informer_close(self->informer);
    free(self->description);
    free(self);
}

/*
 * A wait pins what it first sees. A shared cache tells of its old contents before the new list is
 * in, so a wait takes in nothing before that. Nor does a gate that judges once, whose items then
 * stand in order, kind by kind.
 */
static bool is_deferred(const source *self)
{
    return !self->synced && self->kind->ledger->settings.mode != KSETTLE_GATE_WATCH;
}

static bool covers(const source *self, const ksettle_object *object)
{
    if (is_deferred(self))
        return false;
    if (self->kind->ledger->selects)
        return true;
    const ksettle_item *item =
        ksettle__ledger_find(self->kind->ledger, self->kind, ksettle_object_namespace(object),
                             ksettle_object_name(object));
    return item && item->target->source == self;
}

static void on_added(ksettle_informer *informer, const ksettle_object *object, void *arg)
{
    const source *self = arg;
    ksettle_gate *gate = ksettle__gate_of(self->kind);
    (void)informer;
    if (!covers(self, object))
        return;
    ksettle__ledger_see(&gate->ledger, self->kind, object, ksettle__gate_now(gate));
    ksettle__gate_advance(gate);
}

static void on_modified(ksettle_informer *informer, const ksettle_object *before,
                        const ksettle_object *after, void *arg)
{
    (void)before;
    on_added(informer, after, arg);
}

static void on_deleted(ksettle_informer *informer, const ksettle_object *object, void *arg)
{
    const source *self = arg;
    ksettle_gate *gate = ksettle__gate_of(self->kind);
    (void)informer;
    if (!covers(self, object))
        return;
    ksettle__ledger_see_deleted(&gate->ledger, self->kind, object, ksettle__gate_now(gate));
    ksettle__gate_advance(gate);
}

static void walk_cache(ksettle_gate *gate, const source *self)
{
    const ksettle_object **objects;
    ksettle_error *error = NULL;
    if (ksettle_informer_find(self->informer, NULL, &objects, &error)) {
        ksettle__gate_fail(gate, error);
        return;
    }
    const uint64_t now_ms = ksettle__gate_now(gate);
    for (size_t i = 0; self->informer && objects[i]; i++)
        if (covers(self, objects[i]))
            ksettle__ledger_see(&gate->ledger, self->kind, objects[i], now_ms);
    free(objects);
}

static void on_synced(ksettle_informer *informer, void *arg)
{
    source *self = arg;
    ksettle_gate *gate = ksettle__gate_of(self->kind);
    const bool deferred = is_deferred(self);
    (void)informer;
    self->synced = true;
    self->unconfirmed = false;
    self->kind->absent = self->kind->removable = false;
    self->kind->missed_since_ms = 0;
    if (deferred)
        walk_cache(gate, self);
    for (size_t i = 0; !gate->ledger.ended && i < self->count; i++)
        ksettle__ledger_see_missing(&gate->ledger, self->items[i], ksettle__gate_now(gate));
    ksettle__gate_survey(gate);
}

static void on_freshness(ksettle_informer *informer, bool fresh, void *arg)
{
    source *self = arg;
    (void)informer;
    if (fresh)
        self->refusals = 0;
    ksettle__gate_survey(ksettle__gate_of(self->kind));
}

/* A definition takes its objects with it, and the informer has reported that by now. */
static void weigh_removal(const ksettle_gate *gate, source *self, const ksettle_error *error)
{
    if (error->code != KSETTLE_ENOKIND ||
        ksettle_resource_find(gate->client, self->kind->unversioned) ||
        !ksettle__sources_miss(gate, self->kind) || ksettle_informer_count(self->informer))
        return;
    self->synced = self->unconfirmed = false;
    self->kind->removable = true;
}

static void on_error(ksettle_informer *informer, const ksettle_error *error, void *arg)
{
    (void)informer;
    source *self = arg;
    ksettle__target_kind *kind = self->kind;
    ksettle_gate *gate = ksettle__gate_of(kind);
    const ksettle__permission permission = {
        .group = kind->group,
        .resource = kind->plural,
        .ns = kind->namespaced && !ksettle__target_source_spans_namespaces(self) ? self->ns : NULL,
        .verbs = "\"list\", \"watch\"",
        .kind = self->count ? kind : NULL,
    };
    if (error->code == KSETTLE_EOBJECT) /* its verdict tells of it */
        return;
    if (error->code == KSETTLE_EFORBIDDEN && self->count > 1 && !self->synced) {
        ksettle__sources_narrow(gate, self);
    } else {
        ksettle__gate_weigh_error(gate, error, self->synced ? &self->refusals : NULL, &permission);
        if (self->informer)
            weigh_removal(gate, self, error);
        if (!self->synced && ksettle__error_is_absence(error))
            ksettle__sources_mark_absent(gate, kind, error);
    }
    ksettle__gate_survey(gate);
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

/* An informer that is given no version moves to another once its own is no longer served. */
static const char *spelling_to_watch(const ksettle_gate *gate, const ksettle__target_kind *kind)
{
    return ksettle_resource_find(gate->client, kind->unversioned) == kind->resource
               ? kind->unversioned
               : ksettle_resource_name(kind->resource);
}

static int start_informer(ksettle_gate *gate, source *self, ksettle_error **error)
{
    const ksettle__gate_settings *settings = &gate->ledger.settings;
    char *one_name = self->name ? name_selector(self->name) : NULL;
    if (self->name && !one_name)
        return KSETTLE__NOMEM(error);
    const int rc = ksettle_informer_start(
        gate->client,
        KSETTLE_OPTS(ksettle_informer_opts, .resource = spelling_to_watch(gate, self->kind),
                     .namespaces = self->kind->namespaced ? KSETTLE_LIST(self->ns) : NULL,
                     .label_selector = gate->ledger.label_selector,
                     .field_selector = one_name ? one_name : gate->ledger.field_selector,
                     .on_added = on_added, .on_modified = on_modified, .on_deleted = on_deleted,
                     .on_synced = on_synced, .on_freshness = on_freshness, .on_error = on_error,
                     .arg = self, .detail = self->kind->detail, .shard = settings->shard,
                     .shard_count = settings->shard_count),
        &self->informer, error);
    free(one_name);
    /* A shared cache may not yet show what was written just now. For a new one this is free. */
    if (!rc)
        ksettle_informer_relist(self->informer);
    return rc;
}

static void take_items(source *self, ksettle_item *const *items, size_t count)
{
    self->count = count;
    self->ns = items[0]->target->ns;
    self->name = items[0]->target->name;
    for (size_t i = 0; i < count; i++) {
        self->items[i] = items[i];
        items[i]->target->source = self;
        if (strcmp(items[0]->target->ns, items[i]->target->ns) != 0)
            self->ns = KSETTLE_ALL_NAMESPACES;
        if (strcmp(items[0]->target->name, items[i]->target->name) != 0)
            self->name = NULL;
    }
}

int ksettle__target_source_open(ksettle_gate *gate, ksettle__target_kind *kind,
                                ksettle_item *const *items, size_t count, ksettle_error **error)
{
    source *self = calloc(1, sizeof *self + count * sizeof self->items[0]);
    if (!self || !ksettle__vector_push(&gate->sources.all, self)) {
        free(self);
        return KSETTLE__NOMEM(error);
    }
    self->kind = kind;
    self->ns = kind->namespaced && !count ? gate->ledger.ns : "";
    if (count)
        take_items(self, items, count);
    /* A kind that is named in two ways may be resolved in two steps, and so be watched twice. */
    const char *mark = self->name ? self->name : count ? items[0]->target->name : NULL;
    self->description = ksettle__text_new(
        "%s%s%s%s%s%s%s%s", kind->plural, *kind->group ? "." : "", kind->group, mark ? "/" : "",
        mark ? mark : "", mark && !self->name ? ",..." : "", *self->ns ? " in " : "", self->ns);
    return self->description ? start_informer(gate, self, error) : KSETTLE__NOMEM(error);
}
