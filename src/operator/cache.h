/*
 * One watched resource, as the schedule and the runs see it. The objects are an informer's or, in a
 * test, those of a store that the test keeps up.
 */
#ifndef KSETTLE_OPERATOR_CACHE_H
#define KSETTLE_OPERATOR_CACHE_H

#include "base/vector.h"
#include "client/core/store.h"
#include "client/kube/catalog.h"

#include <ksettle/controller.h>

/* A watch's options, and how far it has got. */
typedef struct ksettle__cache {
    ksettle_controller *controller;
    ksettle_informer *informer;
    bool listing; /* for the first time, or again after an election */

    /* In place of an informer. The resource is NULL until the store has been filled. */
    const ksettle__resource *resource;
    ksettle__store store;

    const char **strings; /* owns the next three, which may be "" */
    const char *spelling;
    const char *label_selector;
    const char *field_selector;
    const char **namespaces;
    uint64_t *newest; /* the highest resource version reported in each of those */
    ksettle_detail detail;
    const char **paths;
    bool keeps_only_owned; /* whole, as no function of the user is given the others */

    bool owned;
    ksettle_filter_fn filter;
    void (*map)(ksettle_controller *controller, const ksettle_object *object, void *arg);
    void *arg;
} ksettle__cache;

/* What one write did. A run reports it, and the schedule waits for the caches to show it. */
typedef struct ksettle__effect {
    const ksettle__resource *resource; /* NULL if it is not known, and so not watched */
    const char *ns;
    const char *name;
    const char *uid;
    const char *version;          /* NULL if the object is gone */
    const ksettle_object *object; /* as it now is, if the reply said */
} ksettle__effect;

/* The namespaces default to those of the first cache, or to all. NULL without memory. */
ksettle__cache *ksettle__caches_add(ksettle__vector *caches, ksettle_controller *controller,
                                    const ksettle_watch_opts *opts);
void ksettle__caches_remove_last(ksettle__vector *caches);
void ksettle__caches_free(ksettle__vector *caches);

/* Each does what the informer's function of that name does. */
const ksettle__resource *ksettle__cache_resource(const ksettle__cache *cache);
const ksettle_object *ksettle__cache_get(const ksettle__cache *cache, const char *ns,
                                         const char *name);
const ksettle_object *ksettle__cache_next(const ksettle__cache *cache, size_t *cursor);
int ksettle__cache_find(ksettle__cache *cache, const ksettle_query *query,
                        const ksettle_object ***objects, ksettle_error **error);

/* Whether an owner reference is to that kind, in any version of its group. */
bool ksettle__owner_has_kind(const ksettle_owner *owner, const char *api_version, const char *kind);

/* In any version. False for NULL. */
bool ksettle__same_resource(const ksettle__resource *a, const ksettle__resource *b);
bool ksettle__cache_holds(const ksettle__cache *cache, const ksettle__resource *resource);

/* Either selector may be NULL. A field that the object has no string for is taken to match. */
bool ksettle__selectors_match(const char *labels, const char *fields, const ksettle_object *object);

/* Whether an object belongs in the cache, by its namespace and those selectors. */
bool ksettle__cache_selects(const ksettle__cache *cache, const ksettle_object *object);

/* The resource version as a number, or 0. */
uint64_t ksettle__object_revision(const ksettle_object *object);

/* The highest version reported in a namespace since the last list, or 0. */
uint64_t ksettle__cache_newest(const ksettle__cache *cache, const char *ns);
void ksettle__cache_note_change(ksettle__cache *cache, const ksettle_object *object);
void ksettle__cache_note_list(ksettle__cache *cache);

/* The rest take a vector of caches, and answer from those of `resource`, which may be NULL. */

/* Whether they can tell that an object does not exist there. KSETTLE_ALL_NAMESPACES is any. */
bool ksettle__caches_cover(const ksettle__vector *caches, const ksettle__resource *resource,
                           const char *ns);

/* The object with the most detail, or NULL. */
const ksettle_object *ksettle__caches_get(const ksettle__vector *caches,
                                          const ksettle__resource *resource, const char *ns,
                                          const char *name);

/* Fills the empty vector `found` with borrowed objects, sorted. Free it on failure too. */
int ksettle__caches_find(const ksettle__vector *caches, const ksettle__resource *resource,
                         const ksettle_query *query, ksettle__vector *found, ksettle_error **error);

#endif
