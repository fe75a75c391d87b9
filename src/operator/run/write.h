/* The writes that wait in a run. Only the files of this folder see them. */
#ifndef KSETTLE_CONTROLLER_RUN_WRITE_H
#define KSETTLE_CONTROLLER_RUN_WRITE_H

#include "operator/run/run.h"

/* Writes are sent in the order of these stages, and within one in the order of the calls. */
typedef enum ksettle__stage {
    KSETTLE__STAGE_REQUEST,
    KSETTLE__STAGE_STATUS,
    KSETTLE__STAGE_EVENT,
} ksettle__stage;

/* Every function is optional. */
typedef struct ksettle__write_type {
    ksettle__stage stage;

    /* When its turn comes. Sets the request and its body, or sets `needless`. */
    int (*prepare)(ksettle_run *run, ksettle__write *write, ksettle_error **error);

    /* The digest for the write's memo, of the object that it left. */
    uint64_t (*digest_result)(const ksettle__write *write, json_t *result);

    /* For a read on which the writes behind it depend: whether the reply lets them go. */
    int (*check)(const ksettle_run *run, ksettle_reply *reply, ksettle_error **error);

    /*
     * After a conflict, the object is read from the server, and the write is first in line again.
     * This then fails it, makes it needless, or changes it. `found` may be NULL.
     */
    int (*reconsider)(ksettle_run *run, ksettle__write *write, const ksettle_object *found,
                      ksettle_error **error);

    bool absence_is_success;
    bool edits_own_object;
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
    const ksettle_object *result; /* what it left; if it is needless, what it answers with */
    const ksettle_object *base;   /* the version that a patch holds for */
    ksettle_error *refusal;       /* it fails with this when its turn comes */

    const char **lookup; /* the parameters of the read after a conflict, once there was one */
    bool looking;

    ksettle_write_cb on_written;
    void *arg;
};

/* run.c */
void ksettle__writes_free(ksettle__ring *writes);

/* NULL if it is not known without asking. */
const ksettle_resource *ksettle__run_resource_of(const ksettle_run *run, const char *api_version,
                                                 const char *kind);

/* write.c. Adds a write that takes over `body`. NULL if the run takes none, or has no memory. */
ksettle__write *ksettle__write_add(ksettle_run *run, const ksettle__write_type *type, json_t *body);

/* Copies all but the body. */
int ksettle__write_aim(const ksettle_run *run, ksettle__write *write,
                       const ksettle_request_opts *request, ksettle_error **error);

/* The same as both, for a request that is known from the start. */
ksettle__write *ksettle__write_add_request(ksettle_run *run, const ksettle__write_type *type,
                                           const ksettle_request_opts *request, json_t *body);

/* Both accept a NULL write. The first returns whether it is to be sent. */
bool ksettle__write_set_callback(ksettle__write *write, ksettle_write_cb on_written, void *arg);
void ksettle__write_skip(ksettle__write *write, const ksettle_object *result);

void ksettle__write_put_first(ksettle_run *run, ksettle__write *write);

/* "" if it has none. */
const char *ksettle__write_name(const ksettle__write *write);

/* False for a read or a dry run. */
bool ksettle__write_changes(const ksettle__write *write);

/* Whether a write of the run, made or waiting, may leave the cached object of this name behind. */
bool ksettle__run_touches(const ksettle_run *run, const ksettle_resource *resource, const char *ns,
                          const char *name);

/* Parameters that make a list of one name, for free(). A controller need not be allowed to get. */
const char **ksettle__params_for_name(const char *name);

/* own_object.c. Adds a read that fails the run if its object has gone, or is being deleted. */
ksettle__write *ksettle__run_require_alive(ksettle_run *run);

/* effect.c. Notes what a write did, and gives the object as it now is, or NULL. */
int ksettle__write_note_effect(ksettle_run *run, ksettle__write *write, ksettle_reply *reply,
                               const ksettle_object **object, ksettle_error **error);
void ksettle__write_note_failure(ksettle_run *run, const ksettle__write *write,
                                 const ksettle_error *error);

#endif
