/* What one write did. A run reports it, and the schedule waits for the caches to show it. */
#ifndef KSETTLE_CONTROLLER_EFFECT_H
#define KSETTLE_CONTROLLER_EFFECT_H

#include <ksettle/client.h>

typedef struct ksettle__effect {
    const ksettle_resource *resource; /* NULL if it is not known, and so not watched */
    const char *ns;
    const char *name;
    const char *uid;
    const char *version;          /* NULL if the object is gone */
    const ksettle_object *object; /* as it now is, if the reply said */
} ksettle__effect;

#endif
