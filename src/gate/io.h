/*
 * What passes between a gate's engine and a cluster. The engine states its needs through
 * ksettle__cluster_ops, and all that comes back reaches it as inputs to ksettle__engine_step().
 * gate.c meets the needs with a client. The tests meet them from a script, on a virtual clock.
 */
#ifndef KSETTLE_GATE_IO_H
#define KSETTLE_GATE_IO_H

#include "client/kube/catalog.h"
#include "client/runtime/pod_log.h"

#include <ksettle/informer.h>

#define KSETTLE__NO_TIME UINT64_MAX

typedef struct ksettle__cluster ksettle__cluster;
typedef struct ksettle__input ksettle__input;

/* One watch, look-up or request. The engine owns it, and the inputs that it brings point to it. */
typedef struct ksettle__channel {
    ksettle__cluster *cluster;
    bool is_shared;       /* a watch may begin with a cache that is behind the server */
    bool filters_by_name; /* a watch's filter reads nothing else */
    bool bounds_lag;      /* a watch is stale once it may be far behind etcd */

    /* The cluster's, which it sets as the work starts. */
    void *handle; /* NULL unless it is under way */
    void *share;
    void (*cancel)(struct ksettle__channel *channel);

    /* The engine's. False if more inputs are sure to follow, so that deciding can wait. */
    bool (*take)(struct ksettle__channel *channel, const ksettle__input *input);
} ksettle__channel;

/* The cluster puts what it reads into the log's lines. */
typedef struct ksettle__log_channel {
    ksettle__channel channel;
    ksettle__pod_log log;
} ksettle__log_channel;

typedef enum ksettle__input_type {
    KSETTLE__INPUT_TIME, /* only time has passed, and there is no channel */

    /* From a watch. These are the callbacks of an informer. */
    KSETTLE__INPUT_CHANGE,
    KSETTLE__INPUT_LISTED,
    KSETTLE__INPUT_FRESH,
    KSETTLE__INPUT_STALE,
    KSETTLE__INPUT_CONFIRMED,
    KSETTLE__INPUT_GAP,
    KSETTLE__INPUT_ERROR,

    /* A log has been opened, or has grown. This comes from inside the transport, so its step emits
     * nothing. */
    KSETTLE__INPUT_LOG,

    /* The last input of a look-up, a request or a log, whose handle is NULL by then. */
    KSETTLE__INPUT_REPLY,
} ksettle__input_type;

/* All of it is borrowed for the step. */
struct ksettle__input {
    ksettle__input_type type;
    ksettle__channel *channel;
    const ksettle_object *before;      /* NULL if the object was added */
    const ksettle_object *after;       /* NULL if it was deleted */
    const ksettle__resource *resource; /* from a look-up */
    json_t *body;                      /* from a request; NULL if it is not JSON */
    size_t size;                       /* by which a log has grown */
    int exit_status;                   /* of Git */
    const ksettle_error *error;
};

/* Whether a watch should keep an object. */
typedef bool (*ksettle__keep_fn)(const ksettle_object *object, void *arg);

typedef struct ksettle__watch_health {
    bool fresh; /* by the clock, so false at once in a process that was stopped for long */
    uint64_t last_contact_ms;
    const ksettle_error *error;
} ksettle__watch_health;

/* None of these steps the engine. */
typedef struct ksettle__cluster_ops {
    /* What is known without asking the server. The server's time is 0 until it has replied. */
    const ksettle__resource *(*find_resource)(ksettle__cluster *cluster, const char *spelling);
    uint64_t (*now_ms)(ksettle__cluster *cluster); /* for a filter, which runs between steps */
    int64_t (*server_time_ms)(ksettle__cluster *cluster);

    int (*look_up)(ksettle__channel *channel, const char *spelling, ksettle_error **error);
    int (*request)(ksettle__channel *channel, const ksettle_request_opts *opts,
                   ksettle_error **error);
    bool (*read_log)(ksettle__log_channel *reader, const ksettle__log_query *query);

    /* `keeps` may be NULL, and is given the channel. */
    int (*watch)(ksettle__channel *channel, const ksettle_informer_opts *opts,
                 ksettle__keep_fn keeps, ksettle_error **error);
    void (*confirm)(ksettle__channel *channel);
    void (*relist)(ksettle__channel *channel);
    ksettle__watch_health (*health)(const ksettle__channel *channel);

    /* What a watch holds, by namespace and name, and then NULL. The array is for free(). */
    int (*list_cache)(ksettle__channel *channel, const ksettle_object ***objects,
                      ksettle_error **error);

    /* Runs a command line of Git's in a checkout, for its exit status. */
    int (*ask_git)(ksettle__channel *channel, const char *checkout, const char *const *words,
                   ksettle_error **error);

    /* What the latest look-up found besides the built-in resources; NULL past the last. */
    const ksettle__resource *(*discovered_at)(ksettle__cluster *cluster, size_t index);
} ksettle__cluster_ops;

struct ksettle__cluster {
    const ksettle__cluster_ops *ops;
    const char *name;       /* of its context; "" if the gate has none */
    const char *ns;         /* for targets that name none */
    const char *server;     /* for messages */
    bool shares_watches;    /* with other gates, if the engine allows it */
    ksettle__cluster *next; /* that of the gate's next context, or NULL */
};

#endif
