/*
 * All of a gate's I/O with one cluster: finding kinds, watching targets and pods, confirming and
 * reading logs. It knows nothing of the engine, and calls upward only through its handler.
 */
#ifndef KSETTLE_GATE_CLUSTER_CLUSTER_H
#define KSETTLE_GATE_CLUSTER_CLUSTER_H

#include "base/ring.h"
#include "base/vector.h"
#include "gate/name.h"
#include "gate/sources/helm.h"

#include <ksettle/gate.h>

typedef struct ksettle__cluster ksettle__cluster;
struct ksettle__watched_kind;
struct ksettle__pod_watch;
struct ksettle__log_source;
struct ksettle__helm_records;

/* Any of these may stop the cluster, but none may free it. */
typedef struct ksettle__cluster_handler {
    /* Its resource was found; or the cluster began or ceased to lack it, and `why` says which. */
    void (*on_resolved)(struct ksettle__watched_kind *kind, const ksettle_resource *resource);
    void (*on_absence)(struct ksettle__watched_kind *kind, const char *why);

    void (*on_schema)(struct ksettle__watched_kind *kind, bool has_status);

    /* A target, by the selectors or else by its name; and a name whose list is in. */
    void (*on_seen)(struct ksettle__watched_kind *kind, const ksettle_object *object,
                    bool selected);
    void (*on_deleted)(struct ksettle__watched_kind *kind, const ksettle_object *last,
                       bool selected);
    void (*on_listed)(struct ksettle__watched_kind *kind, ksettle__name *name);

    /* The newest record, or NULL; and what a record holds, or why that cannot be had. */
    void (*on_helm_newest)(struct ksettle__helm_records *records, const ksettle_object *record);
    void (*on_helm_record)(struct ksettle__helm_records *records,
                           const ksettle__helm_release *release, const ksettle_error *error);

    /* One object of a pod watch changed; or, with NULL, any may have. */
    void (*on_pod_change)(const struct ksettle__pod_watch *watch, const ksettle_object *object);
    bool (*is_item)(const ksettle__cluster *cluster, const char *ns, const char *name);

    /* A watch that the verdict rests on has skipped states. */
    void (*on_gap)(ksettle__cluster *cluster);

    void (*on_log)(ksettle__cluster *cluster, const struct ksettle__log_source *source,
                   const char *line);
    void (*on_notice)(ksettle__cluster *cluster, const char *line);
    void (*on_failure)(ksettle__cluster *cluster, ksettle_error *error); /* takes the error */

    /* Ends each callback from the loop. */
    void (*on_turn_end)(ksettle__cluster *cluster);

    /* Asks for ksettle__cluster_work() soon. It must call nothing. */
    void (*on_wake)(ksettle__cluster *cluster);
} ksettle__cluster_handler;

typedef struct ksettle__cluster_health {
    size_t watch_count; /* of targets */
    bool starting;      /* a lookup, a watch or a read has yet to answer */
    bool blind;         /* one has failed, or a watch is not fresh */
    bool partial;       /* a kind is not served */
    bool pods_pending;  /* a pod watch that is in use, or a schema, has yet to answer */
    bool pods_stale;    /* or has answered, and is not fresh now */
    bool unconfirmed;   /* ksettle__cluster_confirm() is not done */
} ksettle__cluster_health;

struct ksettle__cluster {
    /* Its owner sets these. The strings are borrowed. */
    ksettle_client *client;
    const ksettle__cluster_handler *handler;
    const char *name; /* of its context, or "" */
    ksettle_gate_mode mode;
    bool until_deleted;
    bool needs_reports; /* readiness is read from pod watches, so those for causes matter less */
    bool gains_items;   /* others may come than those known at the start */
    bool synced; /* the gate has been fresh, so trouble now shows as staleness and not in notices */
    const char *ns; /* these three are for selected targets */
    const char *label_selector;
    const char *field_selector;
    uint32_t shard;
    uint32_t shard_count;

    ksettle__vector kinds;
    ksettle__vector target_watches;
    ksettle__vector pod_watches;
    ksettle__vector helm_records;
    uint64_t helm_due_ms; /* when one is next to be read; 0 if none is */

    ksettle__vector schemas_wanted; /* of kinds */
    ksettle_request *schema_request;
    const ksettle_resource *schema_resource; /* what that request is about */
    uint64_t schema_due_ms;                  /* likewise */

    ksettle__vector log_reads;
    ksettle__vector log_streams;
    size_t log_bytes;
    bool logs_unread;

    uint32_t namespaced_types; /* a bit for each type of pod watch that may not span namespaces */
    uint64_t upkeep_ms;        /* when the pod watches next need it; 0 if they do not */

    ksettle_error *lookup_error; /* of the latest lookup, unless it found a kind or its absence */
    uint64_t retry_ms;           /* when kinds are next looked up; 0 if they are not */
    size_t next_lookup;          /* where in `kinds` a round goes on */
    size_t kinds_unknown;        /* neither found nor said to be absent */
    size_t kinds_unfound;
    size_t kinds_lacking; /* absent, where that keeps the gate closed */
    uint32_t lookup_rounds;
    bool had_answer;

    char *missing_rule; /* for the latest 403 */
    ksettle__cluster_health health;
    bool health_known;
    bool stopped; /* no more targets are wanted */
};

/* Stops the work for the targets, or all of it. No callback follows from what is stopped. */
void ksettle__cluster_stop_targets(ksettle__cluster *cluster);
void ksettle__cluster_stop(ksettle__cluster *cluster);
void ksettle__cluster_free(ksettle__cluster *cluster);

/* Does what is due of looking up, listing again and reading logs; the second says when more is. */
void ksettle__cluster_work(ksettle__cluster *cluster);
uint64_t ksettle__cluster_wake_ms(const ksettle__cluster *cluster);

/* As they stand this instant, by the clock. It takes a walk over the watches. */
ksettle__cluster_health ksettle__cluster_health_now(const ksettle__cluster *cluster);

/* That is worked out again only if `health_known` was cleared. */
ksettle__cluster_health ksettle__cluster_get_health(ksettle__cluster *cluster);

/* Why a watch that the gate cannot do without is not fresh, or NULL. */
const ksettle_error *ksettle__cluster_error(const ksettle__cluster *cluster);
bool ksettle__cluster_had_contact(const ksettle__cluster *cluster);

/* Has each such watch prove that it has told of all that happened before this call. */
void ksettle__cluster_confirm(ksettle__cluster *cluster);

static inline uint64_t ksettle__cluster_now(const ksettle__cluster *cluster)
{
    return uv_now(ksettle_client_loop(cluster->client));
}

#endif
