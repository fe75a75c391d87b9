/* One informer of a gate's targets, which passes what it sees on to the ledger. */
#ifndef KSETTLE_GATE_SOURCE_H
#define KSETTLE_GATE_SOURCE_H

#include "gate/item.h"

#include <string.h>

typedef struct ksettle__target_source {
    ksettle__target_kind *kind;
    ksettle_informer *informer;
    char *description;
    const char *ns;   /* "" for a kind that has none; may be KSETTLE_ALL_NAMESPACES */
    const char *name; /* NULL unless all its items have the one name */
    unsigned refusals;
    bool synced;
    bool unconfirmed;
    size_t count;
    ksettle_item *items[]; /* by namespace and name; none if it selects */
} ksettle__target_source;

/* Adds one to the gate's sources, for these named items or, with none, for what is selected. */
int ksettle__target_source_open(ksettle_gate *gate, ksettle__target_kind *kind,
                                ksettle_item *const *items, size_t count, ksettle_error **error);
void ksettle__target_source_free(ksettle__target_source *self);

static inline bool ksettle__target_source_spans_namespaces(const ksettle__target_source *self)
{
    return strcmp(self->ns, KSETTLE_ALL_NAMESPACES) == 0;
}

/* Replaces a source with one for each of its namespaces, or else of its names (sources.c). */
void ksettle__sources_narrow(ksettle_gate *gate, ksettle__target_source *self);

#endif
