/* What controllers and the manager need of an election. */
#ifndef KSETTLE_OPERATOR_ELECTION_H
#define KSETTLE_OPERATOR_ELECTION_H

#include "base/ring.h"

#include <ksettle/controller.h>
#include <stdatomic.h>

/* Is told of each term's start and end, and of a stop. Neither function may call the user. */
typedef struct ksettle__follower {
    ksettle__ring link;
    ksettle_election *election;     /* NULL before joining, and once the election has closed */
    _Atomic uint64_t lead_until_ms; /* the end of the term that it was told of, by the uptime */
    void (*on_term)(struct ksettle__follower *follower, bool leading);
    void (*stop)(struct ksettle__follower *follower, uint32_t grace_ms);
} ksettle__follower;

/* Tells the follower at once of a term or a stop that has begun. A closed one takes none. */
void ksettle__election_join(ksettle_election *election, ksettle__follower *follower);

/* A stop waits until every follower has left. Harmless if this one has. */
void ksettle__election_leave(ksettle__follower *follower);

/* The follower gave up on work that may yet take effect. Harmless if it has left. */
void ksettle__election_note_abandoned_write(const ksettle__follower *follower);

const ksettle_client *ksettle__election_client(const ksettle_election *election);

#endif
