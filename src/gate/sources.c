/*
 * A source is one informer. Named items share one for each namespace, or one for the cluster where
 * they lie in many. A shared one that is forbidden gives way to narrower ones, down to one a name.
 */
#include "base/error.h"
#include "gate/gate.h"
#include "gate/source.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_NAMESPACES_APART = 8
};

typedef ksettle__target_source source;
typedef int (*compare_fn)(const void *a, const void *b);

static const ksettle__target *target_at(const void *slot)
{
    return (*(ksettle_item *const *)slot)->target;
}

static int by_namespace(const void *a, const void *b)
{
    return strcmp(target_at(a)->ns, target_at(b)->ns);
}

static int by_name(const void *a, const void *b)
{
    const int order = by_namespace(a, b);
    return order ? order : strcmp(target_at(a)->name, target_at(b)->name);
}

/* Opens a source for each run of items that compare equal. */
static int open_apart(ksettle_gate *gate, ksettle__target_kind *kind, ksettle_item *const *items,
                      size_t count, compare_fn compare, ksettle_error **error)
{
    int rc = 0;
    for (size_t first = 0, end = 1; !rc && first < count; end++) {
        if (end == count || compare(&items[first], &items[end]) != 0) {
            rc = ksettle__target_source_open(gate, kind, items + first, end - first, error);
            first = end;
        }
    }
    return rc;
}

void ksettle__sources_narrow(ksettle_gate *gate, source *self)
{
    ksettle_error *error = NULL;
    if (open_apart(gate, self->kind, self->items, self->count,
                   ksettle__target_source_spans_namespaces(self) ? by_namespace : by_name, &error))
        ksettle__gate_fail(gate, error);
    ksettle__vector_remove(&gate->sources.all, self);
    ksettle__target_source_free(self);
}

static int cover_named(ksettle_gate *gate, ksettle__target_kind *kind, ksettle_item **items,
                       ksettle_error **error)
{
    size_t count = 0;
    for (ksettle_item *item = NULL; (item = ksettle__ledger_next(&gate->ledger, item));)
        if (item->kind == kind && !item->target->source)
            items[count++] = item;
    qsort(items, count, sizeof *items, by_name);
    size_t namespaces = 1;
    for (size_t i = 1; i < count; i++)
        namespaces += by_namespace(&items[i - 1], &items[i]) != 0;
    return namespaces > MAX_NAMESPACES_APART
               ? ksettle__target_source_open(gate, kind, items, count, error)
               : open_apart(gate, kind, items, count, by_namespace, error);
}

int ksettle__sources_cover(ksettle_gate *gate, ksettle__target_kind *kind, ksettle_error **error)
{
    if (gate->ledger.selects) {
        for (size_t i = 0; i < gate->sources.all.count; i++)
            if (((const source *)gate->sources.all.items[i])->kind == kind)
                return 0;
        return ksettle__target_source_open(gate, kind, NULL, 0, error);
    }
    ksettle_item **items = malloc((gate->ledger.index.count + 1) * sizeof *items);
    const int rc = items ? cover_named(gate, kind, items, error) : KSETTLE__NOMEM(error);
    free(items);
    return rc;
}

void ksettle__sources_stop(ksettle__sources *sources)
{
    for (size_t i = 0; i < sources->all.count; i++) {
        source *self = sources->all.items[i];
        ksettle_informer_close(self->informer);
        self->informer = NULL;
    }
}

void ksettle__sources_free(ksettle__sources *sources)
{
    for (size_t i = 0; i < sources->all.count; i++)
        ksettle__target_source_free(sources->all.items[i]);
    ksettle__vector_free(&sources->all);
    ksettle_error_free(sources->lookup_error);
}

ksettle__sight ksettle__sources_sight(const ksettle_gate *gate)
{
    const ksettle__ledger *ledger = &gate->ledger;
    ksettle__sight sight = KSETTLE__SIGHT_FULL;
    for (size_t i = 0; i < ledger->kinds.count; i++) {
        const ksettle__target_kind *kind = ledger->kinds.items[i];
        if (!kind->resolved && (!kind->absent || gate->sources.lookup_error))
            return KSETTLE__SIGHT_NONE;
        if (kind->absent && !(ledger->settings.until_deleted && kind->removable))
            sight = KSETTLE__SIGHT_PARTIAL;
    }
    for (size_t i = 0; i < gate->sources.all.count; i++) {
        const source *self = gate->sources.all.items[i];
        if (self->synced ? !ksettle_informer_fresh(self->informer) : !self->kind->absent)
            return KSETTLE__SIGHT_NONE;
    }
    return sight;
}

const ksettle_error *ksettle__sources_error(const ksettle__sources *sources)
{
    const ksettle_error *error = sources->lookup_error;
    for (size_t i = 0; (!error || ksettle__error_is_absence(error)) && i < sources->all.count;
         i++) {
        const source *self = sources->all.items[i];
        if (self->informer && ksettle_informer_last_error(self->informer))
            error = ksettle_informer_last_error(self->informer);
    }
    return error;
}

bool ksettle__sources_had_contact(const ksettle__sources *sources)
{
    for (size_t i = 0; i < sources->all.count; i++) {
        const source *self = sources->all.items[i];
        if (self->informer && ksettle_informer_last_contact_ms(self->informer))
            return true;
    }
    return sources->had_answer;
}

void ksettle__sources_relist(ksettle__sources *sources)
{
    for (size_t i = 0; i < sources->all.count; i++) {
        source *self = sources->all.items[i];
        self->unconfirmed = self->synced;
        ksettle_informer_relist(self->informer);
    }
}

bool ksettle__sources_confirmed(const ksettle__sources *sources)
{
    for (size_t i = 0; i < sources->all.count; i++)
        if (((const source *)sources->all.items[i])->unconfirmed)
            return false;
    return true;
}

ksettle_informer *ksettle_gate_informer_at(const ksettle_gate *gate, size_t index,
                                           const char **name)
{
    if (index >= gate->sources.all.count)
        return NULL;
    const source *self = gate->sources.all.items[index];
    if (name)
        *name = self->description;
    return self->informer;
}
