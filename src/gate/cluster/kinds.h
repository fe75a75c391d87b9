/* Finds the resources that a gate's kinds stand for, and keeps asking for those not served yet. */
#ifndef KSETTLE_GATE_CLUSTER_KINDS_H
#define KSETTLE_GATE_CLUSTER_KINDS_H

#include "gate/cluster/errors.h"

typedef struct ksettle__watched_kind {
    /* The caller sets these. The strings are borrowed. */
    ksettle__cluster *cluster;
    void *data;
    const char *spelling;    /* as resource.h takes it */
    const char *unversioned; /* a spelling for whichever version is served */
    ksettle_detail detail;   /* needed once it is watched */

    /*
     * If absent, it has been removed with its objects, and is not misspelt: it was served before,
     * or a manifest names it in a group that can hold custom resources.
     */
    bool removable;

    bool unwanted; /* no target is of it any more */
    bool selection_watched;
    uint32_t schema_tries;
    uint64_t schema_retry_ms;
    bool absent; /* the cluster said that it serves no such kind */
    const ksettle_resource *resource;
    ksettle_request *lookup;  /* the one under way, or NULL */
    uint64_t missed_since_ms; /* when discovery began to lack it; 0 if it does not */
} ksettle__watched_kind;

/* A copy of `model` that lives as long as the cluster. NULL without memory. */
ksettle__watched_kind *ksettle__kinds_add(const ksettle__watched_kind *model);

/* A kind that is not wanted is not looked up, and its absence does not matter. */
void ksettle__kind_set_wanted(ksettle__watched_kind *kind, bool wanted);

/* Asks for the kinds that have no resource, if `retry_ms` has come. */
int ksettle__kinds_look_up(ksettle__cluster *cluster, ksettle_error **error);
void ksettle__kinds_cancel(ksettle__cluster *cluster);
void ksettle__kinds_free(ksettle__cluster *cluster);

/*
 * Discovery lacks the kind: whether it has for long enough to prove a removal. An API server that
 * is starting answers discovery before it has read the definitions.
 */
bool ksettle__kind_missed(ksettle__watched_kind *kind);

/* `error` says why the kind is absent, and is NULL once it is served. `removed` if it was. */
void ksettle__kind_set_absence(ksettle__watched_kind *kind, const ksettle_error *error,
                               bool removed);

#endif
