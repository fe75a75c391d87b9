#ifndef KSETTLE_CONTROLLER_RUN_OWNER_H
#define KSETTLE_CONTROLLER_RUN_OWNER_H

#include <ksettle/object.h>

/* False if either is NULL. */
bool ksettle__controls(const ksettle_object *owner, const ksettle_object *object);

/* The same for any owner reference, controlling or not. */
bool ksettle__owns(const ksettle_object *owner, const ksettle_object *object);

/*
 * A child names its owner in an annotation too, as orphaning removes the reference. The first marks
 * a body whose controlling owner that is, leaves any other alone, and is false without memory. The
 * second tells such an orphan.
 */
bool ksettle__mark_child(json_t *body, const ksettle_object *owner);
bool ksettle__was_child_of(const ksettle_object *owner, const ksettle_object *object);

/* Whether two API versions, such as "apps/v1", are of one group. */
bool ksettle__same_group(const char *a, const char *b);

#endif
