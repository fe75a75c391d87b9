/* One cluster's share of a gate. Each has the same targets, and must meet them by itself. */
#ifndef KSETTLE_GATE_ENGINE_CONTEXT_H
#define KSETTLE_GATE_ENGINE_CONTEXT_H

#include "base/table.h"
#include "base/vector.h"
#include "gate/engine/release.h"

typedef struct ksettle__context {
    struct ksettle__engine *engine;
    char *name;        /* "" if the gate has no contexts */
    char *ns;          /* for targets that name none */
    char *selected_ns; /* where kinds are selected; may be KSETTLE_ALL_NAMESPACES */

    ksettle__table kinds_by_spelling;
    ksettle__vector resolved_kinds; /* one for each resource */

    ksettle__vector own_parents; /* the JSON of one for each source that a commit concerns */

    /* Totals of its items, but for those that are left out. */
    size_t count;
    size_t selected;                     /* and are not history */
    size_t carriers[KSETTLE__MAX_MARKS]; /* how many have each mark of the release */
    bool had_items;
    bool left_out_any;

    /* These two are its owner's. The first asks no server; without it, built-in kinds are known. */
    const ksettle_resource *(*find_resource)(const struct ksettle__context *context,
                                             const char *spelling);
    void *data;
} ksettle__context;

#endif
