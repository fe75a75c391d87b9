/* Answers a query from any number of stores: see ksettle_informer_find(). */
#ifndef KSETTLE_CORE_SEARCH_H
#define KSETTLE_CORE_SEARCH_H

#include "client/core/store.h"
#include "client/kube/catalog.h"

typedef struct ksettle__search {
    ksettle_query query;
    ksettle__vector found;
    bool out_of_memory;
} ksettle__search;

/* `resource` is NULL if it is not known yet. A search that has begun must be finished. */
int ksettle__search_begin(ksettle__search *search, const ksettle_query *given,
                          const ksettle__resource *resource, ksettle_error **error);

/* The query's own index, if it has to be built, belongs to `owner`. */
void ksettle__search_store(ksettle__search *search, ksettle__store *store, bool spans_namespaces,
                           const void *owner);

int ksettle__search_finish(ksettle__search *search, const ksettle_object ***objects,
                           ksettle_error **error);

#endif
