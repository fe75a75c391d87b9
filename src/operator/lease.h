/*
 * One candidate's side of leader election, on the caller's clock. Ask for the next action, carry it
 * out, and report the answer; one is under way at a time.
 *
 * A leader acts for `renew_ms` from when it sent its last good write. Others wait for the record's
 * duration from when they last saw it change, which is later. So terms never overlap while the
 * first is less than the second, whatever the delays.
 */
#ifndef KSETTLE_OPERATOR_LEASE_H
#define KSETTLE_OPERATOR_LEASE_H

#include "base/random.h"

#include <jansson.h>
#include <stdbool.h>

typedef enum ksettle__lease_action {
    KSETTLE__LEASE_WAIT,
    KSETTLE__LEASE_READ,
    KSETTLE__LEASE_CLAIM,   /* create the record, or put our name in the version last seen */
    KSETTLE__LEASE_RELEASE, /* take our name out of the version last seen */
} ksettle__lease_action;

typedef enum ksettle__holder {
    KSETTLE__HOLDER_NONE,
    KSETTLE__HOLDER_SELF,
    KSETTLE__HOLDER_OTHER,
} ksettle__holder;

typedef struct ksettle__lease_record {
    ksettle__holder holder;
    uint64_t digest; /* changes when the record does */
    uint64_t duration_ms;
} ksettle__lease_record;

/* Set the first three fields and zero the rest. */
typedef struct ksettle__lease {
    uint32_t renew_ms;
    uint32_t retry_ms;
    ksettle__random random;

    ksettle__lease_action planned; /* WAIT stands for the first READ */
    ksettle__lease_action pending;
    uint64_t planned_ms;
    uint64_t sent_ms;
    ksettle__lease_record seen;
    uint64_t seen_since_ms;
    uint64_t lead_until_ms;
    uint64_t term;      /* how often leading has begun */
    uint32_t conflicts; /* in a row */
    bool resigning;
    bool finished;
} ksettle__lease;

ksettle__lease_action ksettle__lease_next(ksettle__lease *lease, uint64_t now_ms);

/* The answers. `record` is NULL if there is none. A conflict is a write on an old version. */
void ksettle__lease_read(ksettle__lease *lease, const ksettle__lease_record *record,
                         uint64_t now_ms);
void ksettle__lease_written(ksettle__lease *lease, uint64_t now_ms);
void ksettle__lease_failed(ksettle__lease *lease, bool conflict, uint64_t now_ms);

/* Stops leading at once. `finished` is set when the record is released, or will not be. */
void ksettle__lease_resign(ksettle__lease *lease, bool release);

/* The number of the present term, or 0 if not leading. */
uint64_t ksettle__lease_term(const ksettle__lease *lease, uint64_t now_ms);

/* When the next action is due or the term ends, if no answer comes first; or UINT64_MAX. */
uint64_t ksettle__lease_wake_ms(const ksettle__lease *lease, uint64_t now_ms);

/* The Lease object, as client-go reads and writes it. `lease` may be NULL. */

/* `default_ms` stands in for a duration that the record lacks. */
ksettle__lease_record ksettle__lease_record_of(const json_t *lease, const char *identity,
                                               uint32_t default_ms);

/* What to write in place of `lease`. An empty identity releases it. NULL without memory. */
json_t *ksettle__lease_claimed(const json_t *lease, const char *name, const char *identity,
                               uint32_t duration_ms);

#endif
