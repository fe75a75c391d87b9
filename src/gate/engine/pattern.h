/* KIND, KIND/NAME or KIND/NAMESPACE/NAME, with the kind spelt as in resource.h. */
#ifndef KSETTLE_GATE_ENGINE_PATTERN_H
#define KSETTLE_GATE_ENGINE_PATTERN_H

#include "gate/engine/kind.h"

typedef struct ksettle__pattern {
    char kind[3 * KSETTLE__NAME_SIZE];
    const char *ns; /* these two lie in `kind`, and are NULL where any will do */
    const char *name;

    /* The kind that was last asked about, and whether it matched. */
    const ksettle__target_kind *last_kind;
    bool last_matched;
} ksettle__pattern;

void ksettle__pattern_read(ksettle__pattern *pattern, const char *text);

/* With a NULL `name`, whether it matches every object of the kind. */
bool ksettle__pattern_matches(ksettle__pattern *pattern, const ksettle__target_kind *kind,
                              const char *ns, const char *name);

#endif
