#ifndef KSETTLE_CONTROLLER_OWNER_H
#define KSETTLE_CONTROLLER_OWNER_H

#include <ksettle/object.h>

/* False if either is NULL. */
bool ksettle__controls(const ksettle_object *owner, const ksettle_object *object);

/* Whether two API versions, such as "apps/v1", are of one group. */
bool ksettle__same_group(const char *a, const char *b);

#endif
