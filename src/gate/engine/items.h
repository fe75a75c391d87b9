/*
 * Keeps the engine's kinds and items: in order, by name, and in its totals. An item that is left
 * out is set aside, where it can still be found by name but is in no order or total.
 */
#ifndef KSETTLE_GATE_ENGINE_ITEMS_H
#define KSETTLE_GATE_ENGINE_ITEMS_H

#include "gate/engine/engine.h"

/* The context's kind of that spelling, or a new one; NULL without memory. `name` may be NULL. */
ksettle__target_kind *ksettle__items_kind(ksettle__context *context, const char *spelling,
                                          const char *api_version, const char *name);

/* Has every object of the kind that the selectors match be an item. */
void ksettle__items_select_kind(ksettle__target_kind *kind);

/*
 * Returns the kind that now has the items, which is another if the resource was spelt in two ways;
 * NULL without memory. Items of another shard are dropped, and those named twice are folded.
 */
ksettle__target_kind *ksettle__items_resolve(ksettle__target_kind *kind,
                                             const ksettle_resource *resource);

/* Takes `target`, and folds it into an item of that name if there is one. False without memory. */
bool ksettle__items_name(ksettle__target_kind *kind, ksettle__target *target);

/* A new selected item; NULL without memory. */
ksettle_item *ksettle__items_select(ksettle__target_kind *kind, const ksettle_object *object);

/* The first emits KSETTLE_EVENT_DELETED if the item was told of; the second emits nothing. */
void ksettle__items_drop(ksettle_item *item);
void ksettle__items_remove(ksettle_item *item);

/* `why` completes "is left out". Bringing one back makes it an item that has not been seen. */
void ksettle__items_set_aside(ksettle_item *item, const char *why);
void ksettle__items_bring_back(ksettle_item *item);

/* An item is taken out of the totals before it changes, and put back afterwards. */
void ksettle__items_tally(const ksettle_item *item, bool up);

/* It also finds those that are set aside, and takes a kind that has turned out to be another. */
ksettle_item *ksettle__items_find(const ksettle__target_kind *kind, const char *ns,
                                  const char *name);

/* Each item of that name, of whatever kind, in turn; then NULL. Start `cursor` at 0. */
ksettle_item *ksettle__items_named(const ksettle__context *context, const char *ns,
                                   const char *name, size_t *cursor);

#endif
