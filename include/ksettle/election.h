/*
 * Leader election on a Lease, with the record that client-go reads and writes. It needs get, create
 * and update on leases. Expiry is counted on this machine's clock, so clocks need not agree.
 *
 * Use it alone, or give it to any number of controllers of the same client.
 */
#ifndef KSETTLE_ELECTION_H
#define KSETTLE_ELECTION_H

#include <ksettle/client.h>

KSETTLE_BEGIN_DECLS

typedef struct ksettle_election ksettle_election;

/* Any callback may be NULL. */
typedef struct ksettle_election_opts {
    size_t size;
    const char *name;     /* of the Lease, which is created if need be */
    const char *ns;       /* default: the client's */
    const char *identity; /* no two candidates may share one; default: host name and random part */

    void (*on_elected)(ksettle_election *election, void *arg);

    /*
     * The lease was not renewed in time, or was taken. Open runs have been cut off. The election
     * stands again, unless it is closed: to exit instead, close the client here.
     */
    void (*on_lost)(ksettle_election *election, void *arg);

    /* A request failed, and will be made again. Without this callback the failure is logged. */
    void (*on_error)(ksettle_election *election, const ksettle_error *error, void *arg);

    void *arg;

    /* Each must be less than the one before. */
    uint32_t lease_ms; /* how long others wait for a silent leader; default 15 s */
    uint32_t renew_ms; /* how long one renewal lets the leader act; default 10 s */
    uint32_t retry_ms; /* the pause between requests; default 2 s */

    uint32_t reserved; /* must be 0 */
} ksettle_election_opts;

/* `election` may be NULL. */
KSETTLE_API int ksettle_election_start(ksettle_client *client, const ksettle_election_opts *opts,
                                       ksettle_election **election, ksettle_error **error);

/*
 * Whether this process may act now. It reads the clock, so it is false from the renew deadline on,
 * even before on_lost has come. Ask just before each action. Any thread may call it, until the
 * election or its client is closed.
 */
KSETTLE_API bool ksettle_election_leading(const ksettle_election *election);

KSETTLE_API const char *ksettle_election_identity(const ksettle_election *election);

/* The holder when the Lease was last seen, or "". Borrowed until control returns to the loop. */
KSETTLE_API const char *ksettle_election_holder(const ksettle_election *election);

typedef void (*ksettle_stopped_cb)(void *arg);

/*
 * Stops the election's controllers as ksettle_controller_stop() does, releases the lease so that
 * another may lead at once, and calls back. on_lost is not called for the release. `on_stopped` may
 * be NULL. A second call does nothing. The handles must still be closed.
 *
 * While work may yet take effect, the lease is left to expire instead: that is, if a write or a
 * held run has just been cut off, or a write went unanswered.
 */
KSETTLE_API void ksettle_election_stop(ksettle_election *election, uint32_t grace_ms,
                                       ksettle_stopped_cb on_stopped, void *arg);

/* Leaves the lease to expire. Its controllers never run again. Accepts NULL. */
KSETTLE_API void ksettle_election_close(ksettle_election *election);

KSETTLE_END_DECLS

#endif
