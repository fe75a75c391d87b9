/*
 * Works out when a pod's containers will have run long enough to be believed. A container with no
 * readiness probe is Ready the moment that it starts, and again between crashes.
 *
 * Times that end in _ms are this process's monotonic ones. No wall clock of this machine is used.
 */
#ifndef KSETTLE_GATE_PODS_UPTIME_H
#define KSETTLE_GATE_PODS_UPTIME_H

#include "gate/pods/events.h"
#include "gate/pods/report.h"

struct ksettle__container;
struct ksettle__evidence;

typedef struct ksettle__uptime_rule {
    uint32_t min_ms; /* 0 if there is no such rule */
    uint64_t now_ms;
    int64_t server_unix_ms; /* the API server's clock is at least this now; 0 if unknown */
} ksettle__uptime_rule;

/* Zero is a pod that has not been seen. */
typedef struct ksettle__pod_uptime {
    uint32_t runs_digest; /* of the containers' present runs */
    uint64_t seen_ms;     /* since when those have been seen */

    uint64_t proven_ms;         /* when all will have run long enough; UINT64_MAX if one is down */
    uint64_t doubted_ms;        /* until when one gives cause for doubt; no later than that */
    uint64_t recent_until_ms;   /* until when a late status could be hiding an early crash */
    uint64_t liveness_until_ms; /* until when events of a failing liveness probe count */
    const char *container; /* the doubted one, else the last to be proven; borrowed from the pod */
    const char *doubt;     /* why that one is doubted, to follow its name; a constant */
    bool seen_to_start;    /* so the age of those runs is not taken from the status */
    bool was_sampled;      /* its node has been asked, so it is counted by itself */

    /* What time does not change. These are compared as bytes, like those of summary.h. */
    struct {
        bool applies;            /* some container has no probe, or has been restarted */
        bool runs_on;            /* some container that is no init container is meant to */
        bool has_liveness_probe; /* some running container does */
        bool is_down;            /* some container that must be proven is not running */
    } traits;
} ksettle__pod_uptime;

/* Whether it is meant to run on, and has no probe to vouch for it or has been restarted. */
bool ksettle__container_needs_uptime(const struct ksettle__container *container);

/* Call it for each version of a whole pod, and of its events. */
void ksettle__uptime_update(ksettle__pod_uptime *uptime, const ksettle_object *pod,
                            const ksettle__event_view *events, const ksettle__uptime_rule *rule);

/* Whether time alone will change nothing more, as each container is proven or down. */
bool ksettle__uptime_is_settled(const ksettle__pod_uptime *uptime, uint64_t now_ms);

/* Whether it has run for so long that only a change to it could hold its owner. */
bool ksettle__pod_is_long_proven(const ksettle_object *pod, const ksettle__uptime_rule *rule);

/*
 * Sets the report's `hold`, and what goes with it. `pods` are summaries, with their uptimes up to
 * date, and `events` are those about the item itself. Returns NULL, or the uptime of a running pod
 * whose node is worth asking.
 */
ksettle__pod_uptime *ksettle__check_uptime(const struct ksettle__evidence *evidence,
                                           const ksettle__vector *pods,
                                           const ksettle__event_view *events,
                                           ksettle__pod_report *report);

#endif
