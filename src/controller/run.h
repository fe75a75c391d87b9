/* A run, and the writes that wait in it. */
#ifndef KSETTLE_CONTROLLER_RUN_H
#define KSETTLE_CONTROLLER_RUN_H

#include "controller/controller.h"

#include <stdarg.h>

/* Writes are sent in the order of these stages, and within one in the order of the calls. */
typedef enum ksettle__stage {
    KSETTLE__STAGE_REQUEST,
    KSETTLE__STAGE_STATUS,
    KSETTLE__STAGE_EVENT,
} ksettle__stage;

typedef struct ksettle__write ksettle__write;

typedef struct ksettle__write_type {
    ksettle__stage stage;

    /* When its turn comes. Sets the request and its body, or sets `needless`. Optional. */
    int (*prepare)(ksettle_run *run, ksettle__write *write, ksettle_error **error);

    /* The digest for the write's memo, of the object that it left. NULL keeps no memo. */
    uint64_t (*digest_result)(const ksettle__write *write, json_t *result);

    /* For a read on which the writes behind it depend: whether the reply lets them go. */
    int (*check)(const ksettle_run *run, ksettle_reply *reply, ksettle_error **error);

    bool absence_is_success;
} ksettle__write_type;

struct ksettle__write {
    ksettle__ring link;
    const ksettle__write_type *type;
    ksettle_request_opts request;
    const char **strings; /* these three own what `request` points to */
    const char **params;
    json_t *body;
    ksettle__memo memo;

    bool needless;
    const ksettle_object *standing; /* what a needless write answers with */
    ksettle_error *refusal;         /* it fails with this when its turn comes */

    ksettle_write_cb on_written;
    void *arg;
};

struct ksettle_run {
    ksettle_controller *controller;
    ksettle__key *key; /* NULL once the run has ended */
    ksettle__ring link;
    ksettle__ring awake_link;
    const ksettle_object *object;
    const ksettle_object *latest; /* that object after the run's own writes; NULL once gone */
    const char *name;
    uint64_t started_ms;
    uint64_t requeue_ms;
    uint32_t failures;
    size_t holds;
    ksettle__vector deferred;

    ksettle__ring waiting;  /* writes */
    ksettle__ring answered; /* kept to tell which objects the caches no longer speak for */
    ksettle__write *sending;
    ksettle_request *request;

    ksettle_error *error;
    bool answering;    /* in a write's callback */
    bool write_failed; /* and there, until the error is ignored */
    bool halted;       /* a write has failed, so only the callbacks of writes may add more */
    bool gave_up;
    bool sealed; /* takes no more writes */
    bool cut_off;
    char ns[];
};

/* run.c */
void ksettle__run_start(ksettle_controller *controller, ksettle__key *key);
void ksettle__run_wake(ksettle_run *run);
void ksettle__run_advance(ksettle_run *run);
ksettle_run *ksettle__run_oldest(const ksettle_controller *controller);

/* Whether what the run has taken on may still be sent, and whether it takes more. */
bool ksettle__run_may_send(const ksettle_run *run);
bool ksettle__run_takes_writes(const ksettle_run *run);

/* The default for the objects that a run names: its own, or else the client's. */
const char *ksettle__run_default_ns(const ksettle_run *run);

/*
 * Each takes over `error`; a run keeps its first. Sealing also drops the writes that wait and
 * refuses more. Cutting off also cancels the one under way, and stops waiting for holds.
 */
void ksettle__run_note_error(ksettle_run *run, ksettle_error *error);
void ksettle__run_seal(ksettle_run *run, ksettle_error *error);
void ksettle__run_cut_off(ksettle_run *run, ksettle_error *error);

/* Ends a run without telling the queue or the user. */
void ksettle__run_discard(ksettle_run *run);
void ksettle__run_free_if_unused(ksettle_run *run);

/* The object in any cache of the resource, or NULL. */
const ksettle_object *ksettle__run_cached(const ksettle_run *run, const ksettle_resource *resource,
                                          const char *ns, const char *name);

/* write.c. Adds a write that takes over `body`. NULL if the run takes none, or has no memory. */
ksettle__write *ksettle__write_add(ksettle_run *run, const ksettle__write_type *type, json_t *body);

/* Copies all but the body. */
int ksettle__write_aim(ksettle__write *write, const ksettle_request_opts *request,
                       ksettle_error **error);

/* The same as both, for a request that is known from the start. */
ksettle__write *ksettle__write_add_request(ksettle_run *run, const ksettle__write_type *type,
                                           const ksettle_request_opts *request, json_t *body);

/* Sends the next write, or answers it. False if none waits. */
bool ksettle__write_next(ksettle_run *run);
void ksettle__writes_free(ksettle__ring *writes);

/* Whether a write of the run, made or waiting, may leave the cached object of this name behind. */
bool ksettle__run_touches(const ksettle_run *run, const ksettle_resource *resource, const char *ns,
                          const char *name);

/* own_object.c. Adds a read that fails the run if its object has gone, or is being deleted. */
void ksettle__run_require_alive(ksettle_run *run);

/* effect.c. Notes what a write did, and gives the object as it now is, or NULL. */
int ksettle__write_note_effect(ksettle_run *run, const ksettle__write *write, ksettle_reply *reply,
                               const ksettle_object **object, ksettle_error **error);
void ksettle__write_note_failure(ksettle_run *run, const ksettle__write *write,
                                 const ksettle_error *error);

/* apply.c. A kind's resource, if it is known without asking. */
const ksettle_resource *ksettle__resource_of(ksettle_client *client, const char *api_version,
                                             const char *kind);

#endif
