/*
 * An inventory is a list of names that the cluster keeps: the objects of a Helm release, or those
 * that a GitOps parent has applied. Its members are items for as long as it names them and is
 * itself reached from the gate's own targets.
 */
#ifndef KSETTLE_GATE_ENGINE_INVENTORY_H
#define KSETTLE_GATE_ENGINE_INVENTORY_H

#include "gate/engine/engine.h"

/* Added to the engine's releases if it has no parent. NULL without memory. */
ksettle__inventory *ksettle__inventory_new(ksettle__context *context, ksettle_item *parent);

/* Sets the state, and the sentence that says why it is not listed. */
void ksettle__inventory_set(ksettle__inventory *inventory, ksettle__inventory_state state,
                            const char *format, ...) KSETTLE_PRINTF(3, 4);

/* Replaces its members with these manifests, which may be NULL. `ns` is for those that name none.
 */
void ksettle__inventory_list(ksettle__inventory *inventory, const json_t *manifests,
                             const char *ns);

/* It cannot be read. That ends the gate, unless the gate never ends. */
void ksettle__inventory_fail(ksettle__inventory *inventory, const ksettle_error *error);

/* Reads the list of an item that is a parent, or empties it if the item has no object. */
void ksettle__inventory_see_parent(ksettle_item *parent);

/* Drops the items that no inventory leads to, and brings back those that one does, if that is due.
 */
void ksettle__inventory_sweep(ksettle__engine *engine);

#endif
