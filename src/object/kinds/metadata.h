#ifndef KSETTLE_KINDS_METADATA_H
#define KSETTLE_KINDS_METADATA_H

#include "object/kinds/kind.h"

extern const ksettle__field ksettle__metadata_fields[];

/* Sorts the labels and annotations that were just projected. May set the draft's problem. */
void ksettle__metadata_finish(ksettle__draft *draft);

#endif
