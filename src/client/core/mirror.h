/*
 * An informer without its I/O: a reflector, a reader and a store. Bytes and the time go in, and
 * steps come out, one at a time, in the order in which they must be carried out.
 *
 *     IDLE -> RECEIVING -> IDLE                              a page or a watch, or a failure
 *                       -> SWEEPING -> ANNOUNCING -> IDLE    the last page of a list
 *
 * Objects are decoded as their bytes arrive, but wait in an inbox. Each step moves one to the
 * store, so that the user sees the cache as it was at the change that is being reported.
 *
 * An API server that has lost etcd still answers pings, and its watches just deliver nothing. So a
 * mirror with `bounds_lag` confirms itself every 30 s, and is stale once the last list or
 * confirmation is 44 s old.
 */
#ifndef KSETTLE_CORE_MIRROR_H
#define KSETTLE_CORE_MIRROR_H

#include "client/core/confirmation.h"
#include "client/core/reflector.h"
#include "client/core/store.h"

typedef struct ksettle__arrival {
    const ksettle_object *object;
    bool deleted;
} ksettle__arrival;

/* Objects that were decoded and are not yet in the store, oldest first. Zero is an empty inbox. */
typedef struct ksettle__inbox {
    ksettle__buffer arrivals; /* of which the last `count` still wait */
    size_t count;
} ksettle__inbox;

typedef enum ksettle__mirror_step_type {
    KSETTLE__STEP_WAIT,      /* until `wake_ms`, or until there is input */
    KSETTLE__STEP_BEGIN,     /* call ksettle__mirror_begin(), and send what it gives */
    KSETTLE__STEP_ABANDON,   /* cancel the attempt under way; `timed_out` says why */
    KSETTLE__STEP_READ,      /* ask for the confirmation's next page, beside that attempt */
    KSETTLE__STEP_CONFIRMED, /* report that requests up to `confirmation.confirmed` are met */
    KSETTLE__STEP_CHANGE,    /* report `change` */
    KSETTLE__STEP_SYNCED,    /* report that the list numbered `synced_list` is whole */
    KSETTLE__STEP_FRESHNESS, /* report `fresh` */
    KSETTLE__STEP_ERROR,     /* report `last_error` */
} ksettle__mirror_step_type;

/* What it points to is borrowed until the next step. */
typedef struct ksettle__step {
    ksettle__mirror_step_type type;
    ksettle__change change;
    uint64_t wake_ms; /* UINT64_MAX for never */
    bool timed_out;
    bool after_gap; /* the first change of a list that stands in for events */
} ksettle__step;

/* Objects that `keeps` refuses are taken not to exist. Zero keeps all. */
typedef struct ksettle__object_filter {
    bool (*keeps)(const ksettle_object *object, void *arg);
    void *arg;
    bool reads_metadata; /* and nothing else */
} ksettle__object_filter;

typedef struct ksettle__mirror_opts {
    ksettle__reflector_opts reflector;
    ksettle__object_filter filter;
    uint32_t shard;
    uint32_t shard_count;
} ksettle__mirror_opts;

typedef enum ksettle__mirror_state {
    KSETTLE__MIRROR_IDLE,
    KSETTLE__MIRROR_RECEIVING,
    KSETTLE__MIRROR_SWEEPING,   /* a list is in; what it did not show is being deleted */
    KSETTLE__MIRROR_ANNOUNCING, /* and then it is reported */
} ksettle__mirror_state;

typedef struct ksettle__mirror {
    /* For its user to read. These follow the steps. */
    ksettle__store store;
    bool fresh;
    uint64_t synced_list;      /* counted as in stats.lists; 0 before the first */
    ksettle_error *last_error; /* NULL while fresh */
    ksettle_informer_stats stats;

    bool bounds_lag;    /* its user may set this at any time */
    bool lagging;       /* past that bound */
    uint64_t proven_ms; /* the store has every change that was made before this */

    ksettle__reflector reflector;
    ksettle__mirror_state state;
    ksettle__reader *reader;
    ksettle__confirmation confirmation;
    ksettle__inbox inbox;
    const ksettle_object *reported; /* the `before` of the last step */
    ksettle__mirror_opts opts;
    bool error_unreported;
    bool gap_unreported; /* the next change is a later list's first */
    bool emptying;
    bool relist_wanted;
    bool input_failed;   /* the attempt is about to be ended, and may have lost an event */
    bool nameless_event; /* a watch gave an object with no name */
} ksettle__mirror;

void ksettle__mirror_init(ksettle__mirror *mirror, const ksettle__mirror_opts *opts);
void ksettle__mirror_free(ksettle__mirror *mirror);

ksettle__step ksettle__mirror_step(ksettle__mirror *mirror, uint64_t now_ms);

/* Whether the cache is fresh by the clock, however long ago the last step was. */
bool ksettle__mirror_is_fresh(const ksettle__mirror *mirror, uint64_t now_ms);

/* Whether the next step reports that it is stale, or an error, and so leaves the store as it is. */
bool ksettle__mirror_has_failure(const ksettle__mirror *mirror);

/* Only as the answer to KSETTLE__STEP_BEGIN. */
const ksettle__attempt *ksettle__mirror_begin(ksettle__mirror *mirror, uint64_t now_ms,
                                              bool can_upgrade);

/* Input for the attempt under way. If one of the first two fails, end it with that error. */
int ksettle__mirror_opened(ksettle__mirror *mirror, uint64_t now_ms, ksettle__decoder *decoder,
                           bool protobuf, ksettle_error **error);
int ksettle__mirror_received(ksettle__mirror *mirror, uint64_t now_ms, const char *data,
                             size_t size, bool ends_message, ksettle_error **error);
void ksettle__mirror_heard(ksettle__mirror *mirror, uint64_t now_ms);
void ksettle__mirror_ended(ksettle__mirror *mirror, uint64_t now_ms, const ksettle_error *error);

/* Just before a list fails because its resource is gone: the objects are reported deleted first. */
void ksettle__mirror_empty(ksettle__mirror *mirror);

/* Asks for a list that begins after now, and returns the number that it will have. */
uint64_t ksettle__mirror_relist(ksettle__mirror *mirror);

/* Asks for a confirmation, and returns the number of the request. */
uint64_t ksettle__mirror_confirm(ksettle__mirror *mirror);

/*
 * Input for the page that KSETTLE__STEP_READ asked for, as above. Cancel that page if a later step
 * leaves the confirmation in another state than READING.
 */
int ksettle__mirror_read_opened(ksettle__mirror *mirror, ksettle__decoder *decoder, bool protobuf,
                                ksettle_error **error);
int ksettle__mirror_read_received(ksettle__mirror *mirror, const char *data, size_t size,
                                  ksettle_error **error);
void ksettle__mirror_read_ended(ksettle__mirror *mirror, uint64_t now_ms,
                                const ksettle_error *error);

#endif
