/* Checks each version of an item against the release that is waited for, and the one first seen. */
#ifndef KSETTLE_GATE_ENGINE_PIN_H
#define KSETTLE_GATE_ENGINE_PIN_H

#include "gate/engine/engine.h"

/* Sets `carried`, `awaiting`, `unapplied`, `superseded` and the pin. False without memory. */
bool ksettle__check_release(ksettle_item *item);

/* Accepts a NULL object. */
void ksettle__move_pin(ksettle_item *item, const ksettle_object *object);

/* The verdict of an item that is awaiting or superseded. False without memory. */
bool ksettle__judge_release(const ksettle_item *item, ksettle_verdict *verdict);

/* Whether the object is older than the one that the item's manifest shows. */
bool ksettle__item_behind_manifest(const ksettle_item *item);

#endif
