/*
 * A run decides what to write. It does no I/O: its host, a controller or a test, asks it for one
 * request at a time, and brings the reply.
 *
 * A run starts open, and can only lose powers:
 *
 *     halted    a write has failed, so only the callbacks of writes may add more
 *     sealed    a call could not be carried out, so it takes no more writes
 *     cut off   sealed, and its holds and the write under way are no longer waited for
 *     ended     cut off, and its key has gone back to the schedule
 *
 * It is freed once it has ended, every hold is released and the last request is answered.
 */
#ifndef KSETTLE_CONTROLLER_RUN_RUN_H
#define KSETTLE_CONTROLLER_RUN_RUN_H

#include "base/log.h"
#include "base/misread.h"
#include "base/ring.h"
#include "operator/cache.h"
#include "operator/effect.h"
#include "operator/run/memo.h"

/* None of these may call the user. Only `logger` and `destroy` are called once a run has ended. */
typedef struct ksettle__run_host {
    /* NULL if the resource is not known without asking. */
    const ksettle_resource *(*find_resource)(const ksettle_run *run, const char *name);

    /* Whether the controller is open, and leads. */
    bool (*may_act)(const ksettle_run *run);

    /* ksettle__run_next() may have something new to say. */
    void (*wake)(ksettle_run *run);

    /* `effect` is NULL for a write that succeeded, but whose reply cannot be read. */
    void (*note_effect)(ksettle_run *run, const ksettle__effect *effect);

    /* False without memory. */
    bool (*record_event)(ksettle_run *run, ksettle_severity severity, const char *reason,
                         const char *message);

    /* Raises `gates` until the gate has ended. */
    int (*start_gate)(ksettle_run *run, const ksettle_gate_opts *opts, ksettle_error **error);

    const ksettle__logger *(*logger)(const ksettle_run *run);
    void (*destroy)(ksettle_run *run);
} ksettle__run_host;

/* What the runs of one controller share. It outlives them. */
typedef struct ksettle__run_context {
    const ksettle__run_host *host;
    ksettle_controller_opts opts; /* its strings are valid only during the start */
    char *name;
    const char *default_ns;
    ksettle__vector caches; /* the primary first */
    ksettle_controller_stats stats;
    ksettle__misreads_logged misreads;
} ksettle__run_context;

/* Checks the options and fills in their defaults. On success, `name` is the caller's to free. */
int ksettle__run_context_init(ksettle__run_context *context, const ksettle__run_host *host,
                              const ksettle_controller_opts *opts, ksettle_error **error);

/* The options for the primary watch and then for each of `owns`. False past the last. */
bool ksettle__run_context_watch(const ksettle__run_context *context, size_t index,
                                ksettle_watch_opts *watch);

typedef struct ksettle__write ksettle__write;

struct ksettle_run {
    ksettle__run_context *context;
    const char *ns;
    const char *name;
    ksettle__memos **memos; /* the key's, until the run ends */
    uint32_t failures;
    const ksettle_object *object;
    const ksettle_object *latest; /* that object after the run's own writes; NULL once gone */

    ksettle__ring waiting;  /* writes */
    ksettle__ring answered; /* kept to tell which objects the caches no longer speak for */
    ksettle__write *sending;

    size_t holds;
    size_t gates;
    ksettle__vector deferred;
    ksettle_cut_off_cb on_cut_off;
    void *cut_off_arg;

    ksettle_error *error;
    uint64_t requeue_ms; /* UINT64_MAX for none */
    bool gave_up;
    bool answering;    /* in a write's callback */
    bool write_failed; /* and there, until the error is ignored */
    bool halted;
    bool sealed;
    bool cut_off;
    bool ended;
};

/* The strings must last as long as the run. */
void ksettle__run_init(ksettle_run *run, ksettle__run_context *context, const char *ns,
                       const char *name, ksettle__memos **memos, uint32_t failures);

/* Calls the reconcile function. */
void ksettle__run_begin(ksettle_run *run);

typedef enum ksettle__run_step {
    KSETTLE__RUN_WAITS,   /* for a reply, a hold or a gate */
    KSETTLE__RUN_WENT_ON, /* ask again */
    KSETTLE__RUN_SENDS,
    KSETTLE__RUN_IS_DONE,
} ksettle__run_step;

/*
 * Takes one step, which calls the user at most once. A request to send borrows from the run, and
 * must be followed by ksettle__run_answer() or, if it cannot be started, by ksettle__run_refuse(),
 * which takes over the error. Both may call the user.
 */
ksettle__run_step ksettle__run_next(ksettle_run *run, ksettle_request_opts *request);
void ksettle__run_answer(ksettle_run *run, ksettle_reply *reply);
void ksettle__run_refuse(ksettle_run *run, ksettle_error *error);

/* Before the answer: whether the request under way may yet be carried out, despite this error. */
bool ksettle__run_write_may_land(const ksettle_run *run, const ksettle_error *error);

/* Ends a run that is done, logs its failure, and calls on_run_ended. The run may be freed. */
void ksettle__run_end(ksettle_run *run);

/* Ends a run without telling the user. It may be freed. */
void ksettle__run_discard(ksettle_run *run);

/* In place of the answer, for a run that was cut off and whose request was cancelled. */
void ksettle__run_drop_reply(ksettle_run *run);

/* Each takes over `error`; a run keeps its first. Only the first lets waiting writes go out. */
void ksettle__run_note_error(ksettle_run *run, ksettle_error *error);
void ksettle__run_seal(ksettle_run *run, ksettle_error *error);
void ksettle__run_cut_off(ksettle_run *run, ksettle_error *error);

/* Whether what the run has taken on may still be sent, and whether it takes more. */
bool ksettle__run_may_send(const ksettle_run *run);
bool ksettle__run_takes_writes(const ksettle_run *run);

/* A mistake in the program: it fails a strict run, and is otherwise logged once. */
void ksettle__run_report_slip(ksettle_run *run, const char *sentence);

/* After calling the user, which follows ksettle__misread_clear(). */
void ksettle__run_report_misread(ksettle_run *run);

/* The default for the objects that a run names: its own, or else the client's. */
const char *ksettle__run_default_ns(const ksettle_run *run);

/* Whether a write of the run left a later generation of this object, or another in its place. */
bool ksettle__run_has_outdated(const ksettle_run *run, const ksettle_object *object);

#endif
