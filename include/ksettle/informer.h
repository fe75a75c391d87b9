/*
 * An informer keeps a cache of one resource equal to the server, and reports each change.
 *
 * It retries every failure until it is closed. Informers of one client with the same resource,
 * namespace, selectors, detail, paths and shard share one watch and one cache; one that starts late
 * is first told of every object in it. The cache changes only between callbacks, and holds a change
 * by the time that change is reported.
 */
#ifndef KSETTLE_INFORMER_H
#define KSETTLE_INFORMER_H

#include <ksettle/client.h>
#include <ksettle/object.h>

KSETTLE_BEGIN_DECLS

typedef struct ksettle_informer ksettle_informer;

/* Any callback may be NULL. */
typedef struct ksettle_informer_opts {
    size_t size;
    const char *resource;          /* see client.h; one that is not served yet is waited for */
    const char *const *namespaces; /* default: the client's; may hold KSETTLE_ALL_NAMESPACES */
    const char *label_selector;
    const char *field_selector;
    ksettle_detail detail; /* default: KSETTLE_DETAIL_WHOLE */

    /*
     * Of the JSON, keeps only these paths, at most 64: KSETTLE_LIST("spec.containers[*].image").
     * They are written as for ksettle_object_string(), and [*] is every item or member. The objects
     * also have all of KSETTLE_DETAIL_STATUS, but are not whole. Not with less `detail`.
     */
    const char *const *paths;

    /* With a count, only objects for which ksettle_shard_of() gives `shard` are cached. */
    uint32_t shard;
    uint32_t shard_count;

    /*
     * Watches over the HTTP/2 connection that the client's requests use, unless the client
     * insists on WebSocket. For many small watches: each saves a descriptor and a handshake, but
     * takes 30 s to notice a silent server. At most 32 of their requests await an answer at once.
     */
    bool shares_connection;

    void (*on_added)(ksettle_informer *informer, const ksettle_object *object, void *arg);

    /*
     * Both have one UID: an object that was made anew is deleted and then added. Changes made
     * during a break may come as one. An object that a new list finds unchanged is not reported.
     */
    void (*on_modified)(ksettle_informer *informer, const ksettle_object *before,
                        const ksettle_object *after, void *arg);

    /*
     * It was deleted, or has ceased to match the selectors. `object` is its last state, or the last
     * one seen if it vanished during a break. A resource that is no longer served in any version
     * takes its objects with it.
     */
    void (*on_deleted)(ksettle_informer *informer, const ksettle_object *object, void *arg);

    /* A whole list has been reported: the first, or a later one. */
    void (*on_synced)(ksettle_informer *informer, void *arg);

    /* ksettle_informer_fresh() changed. When a list changes it, this comes before on_synced. */
    void (*on_freshness)(ksettle_informer *informer, bool fresh, void *arg);

    /*
     * An attempt failed and will be made again; or, with KSETTLE_EOBJECT, only one object did.
     * Without this callback the failure is logged.
     */
    void (*on_error)(ksettle_informer *informer, const ksettle_error *error, void *arg);

    /* See ksettle_informer_confirm(). */
    void (*on_confirmed)(ksettle_informer *informer, void *arg);

    /*
     * A new list has found a change that no watch delivered, so the objects may have been through
     * states that will never be reported. It comes once a list, just before that change.
     */
    void (*on_gap)(ksettle_informer *informer, void *arg);

    void *arg;
} ksettle_informer_opts;

/*
 * Which of `shard_count` shards, from 0, has the object. `ns` is "" for one that has no namespace.
 * The same in every version.
 */
KSETTLE_API uint32_t ksettle_shard_of(const char *ns, const char *name, uint32_t shard_count);

/* Fails with KSETTLE_EINVAL for a bad name or selector. `informer` may be NULL. */
KSETTLE_API int ksettle_informer_start(ksettle_client *client, const ksettle_informer_opts *opts,
                                       ksettle_informer **informer, ksettle_error **error);

/* Accepts NULL. So do those below, but for ksettle_informer_find(): it is an empty, stale one. */
KSETTLE_API void ksettle_informer_close(ksettle_informer *informer);

/* Whether the first whole list has been reported. Once true, it stays so. */
KSETTLE_API bool ksettle_informer_synced(const ksettle_informer *informer);

/*
 * Whether the cache is following the server. It turns false as soon as a break is noticed, and true
 * again only once every change made during the break has been reported. It reads the clock, so it
 * is false at once in a process that was stopped for too long, and on_freshness follows.
 */
KSETTLE_API bool ksettle_informer_fresh(const ksettle_informer *informer);

/*
 * Lists again. The next on_synced shows the server as it was after this call, even if the watch had
 * died unnoticed. The cache stays fresh meanwhile, unless the list fails or is slow: see
 * docs/guarantees.md.
 */
KSETTLE_API void ksettle_informer_relist(ksettle_informer *informer);

/*
 * Asks the server for a consistent read. on_confirmed comes once the cache is fresh and every
 * change up to that read has been reported, even if the watch lags or has died unnoticed. Of
 * several calls only the last is answered. Failures are retried, and those that last go to
 * on_error.
 *
 * Unlike a relist, it lets the watch deliver each change or replay it, and lists only as a last
 * resort: see on_gap. It can miss an object that both came and went while the watch was behind.
 */
KSETTLE_API void ksettle_informer_confirm(ksettle_informer *informer);

/* Totals since the informer's watches began. Owned by the informer. */
typedef struct ksettle_informer_stats {
    uint64_t lists;
    uint64_t watches;
    uint64_t events;
    uint64_t errors;
} ksettle_informer_stats;

KSETTLE_API const ksettle_informer_stats *ksettle_informer_get_stats(ksettle_informer *informer);

/*
 * Reading the cache. Objects are borrowed until control returns to the loop.
 * A NULL `ns` is the client's.
 */
KSETTLE_API const ksettle_object *ksettle_informer_get(const ksettle_informer *informer,
                                                       const char *ns, const char *name);
KSETTLE_API size_t ksettle_informer_count(const ksettle_informer *informer);

/* Each object in turn, in no order, then NULL. Start `cursor` at 0; finish in the same callback. */
KSETTLE_API const ksettle_object *ksettle_informer_next(const ksettle_informer *informer,
                                                        size_t *cursor);

/*
 * Names an object's keys with ksettle_index_add(), which copies a key and ignores NULL. It must
 * depend on the object alone.
 */
typedef struct ksettle_index_keys ksettle_index_keys;
typedef void (*ksettle_index_fn)(const ksettle_object *object, ksettle_index_keys *keys, void *arg);
KSETTLE_API void ksettle_index_add(ksettle_index_keys *keys, const char *key);

/* All that is set must match. An index is built when first used, and kept up from then on. */
typedef struct ksettle_query {
    size_t size;
    const char *ns; /* default: all that are cached */
    const char *owner_uid;
    const char *label_selector;
    ksettle_index_fn index; /* with index_arg, it names the index; used until the informer closes */
    void *index_arg;
    const char *index_key;
} ksettle_query;

/*
 * `objects` receives the matches, sorted by namespace and name, and then NULL. Free the array with
 * free(); the objects are borrowed. `query` may be NULL.
 */
KSETTLE_API int ksettle_informer_find(ksettle_informer *informer, const ksettle_query *query,
                                      const ksettle_object ***objects, ksettle_error **error);

KSETTLE_END_DECLS

#endif
