/* The informers that watch a gate's targets, and the lookups of their kinds. */
#ifndef KSETTLE_GATE_SOURCES_H
#define KSETTLE_GATE_SOURCES_H

#include "gate/ledger.h"

typedef struct ksettle__sources {
    ksettle__vector all;

    ksettle_error *lookup_error; /* of the latest lookup, unless it found a kind or its absence */
    uint64_t retry_ms; /* when kinds are next looked up; KSETTLE__NO_TIME if they are not */
    uint32_t lookup_rounds;
    bool had_answer;
} ksettle__sources;

/* Finding kinds (lookup.c). The second looks again for those not found, if it is time to. */
int ksettle__sources_start(ksettle_gate *gate, const ksettle_gate_opts *opts,
                           ksettle_error **error);
void ksettle__sources_retry(ksettle_gate *gate);

/*
 * Discovery lacks the kind: whether it has for long enough to prove a removal. An API server that
 * is starting answers discovery before it has read the definitions.
 */
bool ksettle__sources_miss(const ksettle_gate *gate, ksettle__target_kind *kind);

/* Tells the ledger that the named items of an absent kind do not exist. */
void ksettle__sources_mark_absent(ksettle_gate *gate, ksettle__target_kind *kind,
                                  const ksettle_error *error);

/* Watches what is not yet watched of a kind that is resolved (sources.c). */
int ksettle__sources_cover(ksettle_gate *gate, ksettle__target_kind *kind, ksettle_error **error);

void ksettle__sources_stop(ksettle__sources *sources);
void ksettle__sources_free(ksettle__sources *sources);

ksettle__sight ksettle__sources_sight(const ksettle_gate *gate);

/* Why the sight is not full, or NULL. */
const ksettle_error *ksettle__sources_error(const ksettle__sources *sources);
bool ksettle__sources_had_contact(const ksettle__sources *sources);

/* They are confirmed once each has reported a list that began after the call. */
void ksettle__sources_relist(ksettle__sources *sources);
bool ksettle__sources_confirmed(const ksettle__sources *sources);

#endif
