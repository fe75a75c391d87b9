/* The writes that wait in a run. Only the files of this folder see them. */
#ifndef KSETTLE_OPERATOR_RUN_WRITE_H
#define KSETTLE_OPERATOR_RUN_WRITE_H

#include "client/kube/catalog.h"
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

    /* When its turn comes. Sets the request and its body, or sets `skipped`. */
    int (*prepare)(ksettle_run *run, ksettle__write *write, ksettle_error **error);

    /* The digest for the write's memo, of the object that it left. */
    uint64_t (*digest_result)(const ksettle__write *write, const ksettle_object *result);

    /*
     * After a conflict, or a look-up of its own, the object has been read from the server and the
     * write is first in line again. This fails it, skips it, or changes it. `found` may be NULL.
     */
    int (*reconsider)(ksettle_run *run, ksettle__write *write, const ksettle_object *found,
                      ksettle_error **error);

    bool absence_is_success;
    bool edits_own_object;
    bool sends_nothing; /* it only takes its turn in the line */
} ksettle__write_type;

/* A write that was made, and what it left. While both are the same, it need not be made again. */
typedef struct ksettle__memo {
    uint64_t subject;
    uint64_t wanted;
    uint64_t found;
    bool unsure; /* it failed but may have been carried out, so the next is never skipped */
    bool used;   /* by the present run */
} ksettle__memo;

struct ksettle__write {
    ksettle__ring link;
    const ksettle__write_type *type;
    ksettle_request_opts request;
    const char **strings; /* these three own what `request` points to */
    const char **params;
    json_t *body;
    ksettle__memo memo;

    json_t *edits; /* of the run's own object, from which the body is worked out */

    bool marked; /* it was waiting at the last mark, with this many edits */
    size_t marked_edits;

    bool skipped;
    const ksettle_object *result; /* what it left; if it is skipped, what it answers with */
    const ksettle_object *base;   /* the version that a patch holds for */
    ksettle_error *error;         /* it fails with this when its turn comes */

    ksettle_error *conflict; /* the latest, once there was one */
    const char **lookup;     /* the parameters of the read that follows it */
    unsigned lookups;
    bool looking_up;

    ksettle_write_cb on_written;
    void *arg;
};

/* Each file calls only those above it here. The others come last. */

/* run.c */
void ksettle__write_free(ksettle__write *write);

/* Fails the run if a getter has noted a mistake. The second follows a callback, and clears it. */
void ksettle__run_check_getters(ksettle_run *run);
void ksettle__run_report_misread(ksettle_run *run);

/* Whether `owner`, which may be NULL, is the object's controlling owner. */
bool ksettle__controls(const ksettle_object *owner, const ksettle_object *object);

/* The name of the controller's own resource. */
const char *ksettle__run_own_resource(const ksettle_run *run);

/* Both give NULL if it is not known without asking. */
const ksettle__resource *ksettle__run_find_resource(const ksettle_run *run, const char *name);
const ksettle__resource *ksettle__run_resource_of(const ksettle_run *run, const char *api_version,
                                                  const char *kind);

/* write.c. Adds a write that takes over `body`. NULL if the run takes none, or has no memory. */
ksettle__write *ksettle__write_add(ksettle_run *run, const ksettle__write_type *type, json_t *body);

/* Copies all but the body. */
int ksettle__write_set_request(ksettle__write *write, const ksettle_request_opts *request,
                               ksettle_error **error);

/* The same as both, for a request that is known from the start. */
ksettle__write *ksettle__write_add_request(ksettle_run *run, const ksettle__write_type *type,
                                           const ksettle_request_opts *request, json_t *body);

/* Both accept a NULL write. The first returns whether it is to be sent. */
bool ksettle__write_set_callback(ksettle__write *write, ksettle_write_cb on_written, void *arg);
void ksettle__write_skip(ksettle__write *write, const ksettle_object *result);

/* The first makes it the next to be sent. The second takes it out of the line. */
void ksettle__write_put_first(ksettle_run *run, ksettle__write *write);
void ksettle__write_take(ksettle_run *run, ksettle__write *write);

/*
 * The first comes before a callback that may fail the run. If it does, the second drops what was
 * waiting then, and keeps what the callback asked for.
 */
void ksettle__writes_mark(ksettle_run *run);
void ksettle__writes_drop_marked(ksettle_run *run);

/* "" if it has none. */
const char *ksettle__write_name(const ksettle__write *write);

bool ksettle__write_is_read(const ksettle__write *write);

/* False for a read or a dry run. */
bool ksettle__write_changes(const ksettle__write *write);

/* Whether a write of the run, made or waiting, may change the object of this name. */
bool ksettle__run_touches(const ksettle_run *run, const ksettle__resource *resource, const char *ns,
                          const char *name);

/* Makes the write read its object before all else, and then reconsider. False without memory. */
bool ksettle__write_look_up(ksettle__write *write);

/* NULL if there is none. */
ksettle__memo *ksettle__memo_find(ksettle__memos *memos, uint64_t subject);

/* Without memory the memo is not kept, which only costs a write. */
void ksettle__memo_keep(ksettle__memos **memos, ksettle__memo memo);

/* After a run that succeeded. */
void ksettle__memos_drop_unused(ksettle__memos *memos);

/* apply.c. Whether it has no controller, and its annotation names it as the child of `owner`. */
bool ksettle__was_child_of(const ksettle_object *owner, const ksettle_object *object);

/* gates.c. Reports one gate that has ended, which may call the user. False if none is due. */
bool ksettle__gates_step(ksettle_run *run);
void ksettle__gates_close(ksettle_run *run);

#endif
