/* The objects of a test, and the answers that its runs get from them. */
#ifndef KSETTLE_OPERATOR_TESTING_OBJECTS_H
#define KSETTLE_OPERATOR_TESTING_OBJECTS_H

#include "base/buffer.h"
#include "base/vector.h"
#include "client/kube/catalog.h"

typedef struct ksettle__stored {
    const ksettle__resource *resource;
    const ksettle_object *whole;
    ksettle__vector views; /* as each of the test's caches keeps it, once asked for; else NULL */
    json_t *json;
    ksettle__buffer text; /* of that */
    json_t *applied;      /* the body of the last apply, or NULL */
} ksettle__stored;

typedef struct ksettle__objects {
    ksettle__catalog catalog;
    json_t *discovery; /* what the catalog was made from */
    ksettle__table stored;
    uint64_t version;

    /* Is told of each change, once it is made. Either version may be NULL. */
    void (*on_change)(struct ksettle__objects *objects, ksettle__stored *before,
                      ksettle__stored *after);
} ksettle__objects;

void ksettle__objects_free(ksettle__objects *objects);

/* NULL if it is not known, or `name` is NULL. */
const ksettle__resource *ksettle__objects_resource(const ksettle__objects *objects,
                                                   const char *name);

/* The resource of an object, which is made up if its kind is new. */
int ksettle__objects_resource_of(ksettle__objects *objects, const json_t *object,
                                 const ksettle__resource **resource, ksettle_error **error);

/* `resource` and `name` may be NULL, and then nothing is found. */
ksettle__stored *ksettle__objects_find(const ksettle__objects *objects,
                                       const ksettle__resource *resource, const char *ns,
                                       const char *name);

/*
 * Stores a new version, unless nothing has changed. It fills in the metadata of `object`, and keeps
 * a reference: do not change it afterwards. A CustomResourceDefinition also defines its resource.
 */
int ksettle__objects_store(ksettle__objects *objects, const ksettle__resource *resource,
                           const char *ns, json_t *object, ksettle__stored **stored,
                           ksettle_error **error);

void ksettle__objects_remove(ksettle__objects *objects, ksettle__stored *stored);

/* Each object of the resource in turn, then NULL. Start `cursor` at 0. */
ksettle__stored *ksettle__objects_next(const ksettle__objects *objects,
                                       const ksettle__resource *resource, size_t *cursor);

/* A failure with this HTTP status, as the real client would give it. Never NULL. */
ksettle_error *ksettle__test_refusal(int http_status, const char *format, ...) KSETTLE_PRINTF(2, 3);

/* `request` has its namespace and name filled in. `body` receives a new reference, on success. */
int ksettle__test_answer(ksettle__objects *objects, const ksettle__resource *resource,
                         const ksettle_request_opts *request, json_t **body, ksettle_error **error);

#endif
