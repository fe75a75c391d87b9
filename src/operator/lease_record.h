/* The Lease object, as client-go reads and writes it. */
#ifndef KSETTLE_CONTROLLER_LEASE_RECORD_H
#define KSETTLE_CONTROLLER_LEASE_RECORD_H

#include "client/core/lease.h"

#include <jansson.h>

/* "" if there is none. `lease` may be NULL, here and below. */
const char *ksettle__lease_holder(const json_t *lease);

/* `default_ms` stands in for a duration that the record lacks. */
ksettle__lease_record ksettle__lease_record_of(const json_t *lease, const char *identity,
                                               uint32_t default_ms);

/* What to write in place of `lease`. An empty identity releases it. NULL without memory. */
json_t *ksettle__lease_claimed(const json_t *lease, const char *name, const char *identity,
                               uint32_t duration_ms);

#endif
