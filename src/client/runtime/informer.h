/* An informer is one subscription for each of its namespaces, seen as a whole. */
#ifndef KSETTLE_RUNTIME_INFORMER_H
#define KSETTLE_RUNTIME_INFORMER_H

#include "base/misread.h"
#include "client/runtime/child.h"
#include "client/runtime/feed.h"

typedef struct ksettle__part {
    ksettle__subscription subscription;
    ksettle_informer *informer;
    uint64_t awaited_list;         /* the number of the list that on_synced waits for; 0 for none */
    uint64_t awaited_confirmation; /* likewise, for on_confirmed */
    bool fresh;
} ksettle__part;

struct ksettle_informer {
    ksettle_client *client;
    ksettle__child child;
    ksettle_informer_opts opts; /* its strings are in the next two, and none is NULL */
    ksettle__sieve sieve;
    const char **strings;
    const char **namespaces; /* no two alike; one "" for all */

    ksettle__task task; /* resolves the resource */
    ksettle__lookup lookup;
    uint32_t failures;
    ksettle_error *error; /* why it has no parts yet */

    bool relist_wanted; /* and was asked for one meanwhile */

    bool closed;
    bool confirming;
    bool synced;
    bool fresh;
    ksettle_informer_stats stats;
    ksettle__misreads_logged misreads;
    size_t part_count; /* 0 until the resource is resolved, and once it is closed */
    ksettle__part parts[];
};

static inline ksettle__source *ksettle__informer_source(const ksettle_informer *informer,
                                                        size_t part)
{
    return ksettle__feed_source(informer->parts[part].subscription.feed);
}

#endif
