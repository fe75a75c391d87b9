/* The objects of a test, and the answers that its runs get from them. */
#ifndef KSETTLE_OPERATOR_TESTING_OBJECTS_H
#define KSETTLE_OPERATOR_TESTING_OBJECTS_H

#include "base/table.h"
#include "client/kube/catalog.h"
#include "client/runtime/reply.h"

#define KSETTLE__TEST_NS "default"

typedef struct ksettle__stored {
    const ksettle__resource *resource;
    const ksettle_object *whole;
    json_t *json;
    ksettle__buffer text; /* of that */
    json_t *applied;      /* the body of the last apply, or NULL */
} ksettle__stored;

typedef struct ksettle__objects {
    ksettle__catalog catalog;
    json_t *discovery; /* what the catalog was made from */
    ksettle__table stored;
    uint64_t version;
    json_t *failures; /* those that are planned; or NULL */

    /* Is told of each change, once it is made. */
    void (*on_change)(struct ksettle__objects *objects, const ksettle__stored *stored, bool gone);
} ksettle__objects;

void ksettle__objects_free(ksettle__objects *objects);

/* NULL if it is not known, or `name` is NULL. */
const ksettle__resource *ksettle__objects_resource(const ksettle__objects *objects,
                                                   const char *name);

/* `resource` and `name` may be NULL, and then nothing is found. */
ksettle__stored *ksettle__objects_find(const ksettle__objects *objects, const char *resource,
                                       const char *ns, const char *name);

/* See ksettle_test_put(). */
int ksettle__objects_put(ksettle__objects *objects, json_t *given, ksettle_error **error);

void ksettle__objects_remove(ksettle__objects *objects, ksettle__stored *stored);

/* Each object of the resource in turn, then NULL. Start `cursor` at 0. */
ksettle__stored *ksettle__objects_next(const ksettle__objects *objects,
                                       const ksettle__resource *resource, size_t *cursor);

/* See ksettle_test_fail_write(). */
int ksettle__objects_plan_failure(ksettle__objects *objects, const char *target, const char *name,
                                  int http_status, ksettle_error **error);

/* Checks a request as the client would, and fills in its address. A path has no resource. */
int ksettle__objects_resolve(ksettle__objects *objects, ksettle_request_opts *request,
                             const ksettle__resource **resource, ksettle_error **error);

/* Fills the empty `reply` to a request that has been resolved. */
void ksettle__objects_answer(ksettle__objects *objects, const ksettle__resource *resource,
                             const ksettle_request_opts *request, ksettle_reply *reply);

#endif
