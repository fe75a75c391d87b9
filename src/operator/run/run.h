/*
 * A run decides what to write. It sends nothing itself: its host, a controller or a test, asks it
 * for one request at a time, and brings the reply. It is freed once it has ended and every hold is
 * released.
 */
#ifndef KSETTLE_OPERATOR_RUN_RUN_H
#define KSETTLE_OPERATOR_RUN_RUN_H

#include "base/log.h"
#include "base/ring.h"
#include "client/kube/catalog.h"
#include "object/object.h"
#include "operator/cache.h"

#include <stdatomic.h>

typedef struct ksettle__run_context ksettle__run_context;
typedef struct ksettle__write ksettle__write;

/* What the runs of one key remember of their writes. NULL is an empty set; free() frees one. */
typedef struct ksettle__memos ksettle__memos;

/* None of these may call the user, and none is called for a run that has ended. */
typedef struct ksettle__run_host {
    /* NULL if the resource is not known without asking. */
    const ksettle__resource *(*find_resource)(const ksettle_run *run, const char *name);

    /* False without memory. */
    bool (*record_event)(ksettle_run *run, ksettle_severity severity, const char *reason,
                         const char *message);

    /* As ksettle_gate_start(), but on_done may come at once. */
    int (*start_gate)(ksettle_run *run, const ksettle_gate_opts *opts, ksettle_gate **gate,
                      ksettle_error **error);

    /* Frees what holds the context, whose last reference has gone. */
    void (*destroy)(ksettle__run_context *context);

    /* The rest may be NULL. This one tells any thread whether the controller is open, and leads. */
    bool (*may_act)(const ksettle_run *run);

    /* ksettle__run_next() may have something new to say. */
    void (*wake)(ksettle_run *run);

    /* `effect` is NULL for a write that succeeded, but whose reply cannot be read. */
    void (*note_effect)(ksettle_run *run, const ksettle__effect *effect);
} ksettle__run_host;

/* What the runs of one controller share. */
struct ksettle__run_context {
    const ksettle__run_host *host;
    size_t references;            /* the host's, and one for each run, which a hold may keep */
    ksettle_controller_opts opts; /* its strings are valid only during the start */
    char *name;
    char *default_ns;
    ksettle__logger logger;
    uv_loop_t *loop;        /* a test may have none */
    ksettle__vector caches; /* the primary first */
    ksettle__templates templates;
    ksettle_controller_stats stats;
};

/* Checks the options and fills in their defaults. The host has a reference even if this fails. */
int ksettle__run_context_init(ksettle__run_context *context, const ksettle__run_host *host,
                              const ksettle_controller_opts *opts, const char *default_ns,
                              ksettle_error **error);
void ksettle__run_context_unref(ksettle__run_context *context);

/* The options for the primary watch and then for each of `owns`. False past the last. */
bool ksettle__run_context_watch(const ksettle__run_context *context, size_t index,
                                ksettle_watch_opts *watch);

/* `ns` and `name` may be NULL. */
void ksettle__run_context_log(const ksettle__run_context *context, const char *ns, const char *name,
                              ksettle_log_level level, const char *format, ...)
    KSETTLE_PRINTF(5, 6);

/* A run only moves down this list, and may skip states. Each allows less than the last. */
typedef enum ksettle__run_state {
    KSETTLE__RUN_OPEN,
    KSETTLE__RUN_WRITE_FAILED, /* only the callbacks of writes may add more */
    KSETTLE__RUN_SEALED,       /* a call could not be carried out, so it takes no more writes */
    KSETTLE__RUN_CUT_OFF,      /* its holds and the write under way are no longer waited for */
    KSETTLE__RUN_ENDED,        /* its key has gone back to the schedule */
} ksettle__run_state;

struct ksettle_run {
    ksettle__run_context *context;
    _Atomic ksettle__run_state state; /* this and `answering` are read by blocking work */
    const char *ns;
    const char *name;
    ksettle__memos **memos; /* the key's, until the run ends */
    uint32_t failures;
    const ksettle_object *object;
    const ksettle_object *latest; /* that object after the run's own writes; NULL once gone */

    ksettle__ring waiting;  /* writes */
    ksettle__ring answered; /* kept to tell which cached objects are out of date */
    ksettle__write *sending;

    size_t holds;
    size_t working; /* how many of those are blocking work */
    ksettle__ring gates;
    ksettle__vector deferred;
    ksettle_cut_off_cb on_cut_off;
    void *cut_off_arg;

    ksettle_error *error;
    uint64_t requeue_ms; /* UINT64_MAX for none */
    bool gave_up;
    atomic_bool answering; /* in a write's callback */
    bool error_stands;     /* in a failed write's callback, until the error is ignored */
};

/* A zeroed struct of `size` bytes that starts with a run. NULL without memory. */
void *ksettle__run_new(ksettle__run_context *context, size_t size, const char *ns, const char *name,
                       ksettle__memos **memos, uint32_t failures);

/* Calls the reconcile function. */
void ksettle__run_begin(ksettle_run *run);

typedef enum ksettle__run_step {
    KSETTLE__STEP_WAIT,  /* for a reply, a hold or a gate */
    KSETTLE__STEP_AGAIN, /* ask again */
    KSETTLE__STEP_SEND,
    KSETTLE__STEP_DONE,
} ksettle__run_step;

/*
 * Takes one step, which calls the user at most once. A request to send borrows from the run, and
 * must be followed by ksettle__run_answer(), which may call the user.
 */
ksettle__run_step ksettle__run_next(ksettle_run *run, ksettle_request_opts *request);
void ksettle__run_answer(ksettle_run *run, ksettle_reply *reply);

/* Before the answer: whether the request under way may yet be carried out, despite this error. */
bool ksettle__run_write_may_land(const ksettle_run *run, const ksettle_error *error);

/* Ends a run that is done, logs its failure, and calls on_run_ended. The run may be freed. */
void ksettle__run_end(ksettle_run *run);

/* Ends a run without telling the user. It may be freed. */
void ksettle__run_discard(ksettle_run *run);

/*
 * Each takes over `error`; a run keeps its first. Only the first lets waiting writes go out. With
 * the last, the host must cancel the request under way, which gets no answer.
 */
void ksettle__run_note_error(ksettle_run *run, ksettle_error *error);
void ksettle__run_seal(ksettle_run *run, ksettle_error *error);
void ksettle__run_cut_off(ksettle_run *run, ksettle_error *error);

/* Whether what the run has taken on may still be sent, and whether it takes more. */
bool ksettle__run_may_send(const ksettle_run *run);
bool ksettle__run_takes_writes(const ksettle_run *run);

void ksettle__run_wake(ksettle_run *run);

/* Whether it has a gate that has yet to end. */
bool ksettle__run_awaits_gate(const ksettle_run *run);

/* The default for the objects that a run names: its own, or else the client's. */
const char *ksettle__run_default_ns(const ksettle_run *run);

#endif
