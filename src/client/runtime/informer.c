/*
 * An informer is one subscription for each of its namespaces, seen as a whole. It has none until
 * its resource is resolved, which it retries without end. It is then fresh, synced or confirmed
 * when all of its parts are.
 */
#include "base/error.h"
#include "base/misread.h"
#include "base/text.h"
#include "client/core/search.h"
#include "client/kube/message.h"
#include "client/kube/selector.h"
#include "client/runtime/child.h"
#include "client/runtime/client.h"
#include "client/runtime/feed.h"
#include "object/object.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

typedef struct informer_part {
    ksettle__subscription subscription;
    ksettle_informer *informer;
    uint64_t awaited_list;         /* the number of the list that on_synced waits for; 0 for none */
    uint64_t awaited_confirmation; /* likewise, for on_confirmed */
    bool fresh;
} informer_part;

struct ksettle_informer {
    ksettle_client *client;
    ksettle__child child;
    ksettle_informer_opts opts; /* its strings are in the next three, and none is NULL */
    const char **strings;
    const char **paths;
    const char **namespaces; /* no two alike; one "" for all */
    ksettle__object_filter filter;
    const char *owner; /* the name of a resource, which is resolved first; may be NULL */
    const char *owner_kind;

    ksettle__task task; /* resolves the resource */
    ksettle__lookup lookup;
    uint32_t failures;
    ksettle_error *error; /* why it has no parts yet */
    bool relist_wanted;   /* before it had any */

    bool closed;
    bool confirming;
    bool bounds_lag;
    bool synced;
    bool fresh;
    ksettle_informer_stats stats;
    ksettle__misreads_logged misreads;
    size_t part_count; /* 0 until the resource is resolved, and once it is closed */
    informer_part parts[];
};

static ksettle__feed *feed_of(const ksettle_informer *informer, size_t part)
{
    assert(part < informer->part_count);
    return informer->parts[part].subscription.feed;
}

static void report_error(ksettle_informer *informer, const ksettle_error *error)
{
    if (informer->opts.on_error)
        informer->opts.on_error(informer, error, informer->opts.arg);
    else
        ksettle__log(&informer->client->logger, KSETTLE_LOG_WARNING, "%s", error->message);
}

static void report_problem(ksettle_informer *informer, const ksettle_object *object)
{
    const char *ns = ksettle_object_namespace(object);
    ksettle_error *error = ksettle__error_new(
        KSETTLE_EOBJECT, "cannot decode %s %s%s%s: %s", ksettle_object_kind(object), ns,
        *ns ? "/" : "", ksettle_object_name(object), ksettle__object_problem(object));
    report_error(informer, error);
    ksettle_error_free(error);
}

static void report_change(ksettle_informer *informer, const ksettle__change *change)
{
    const ksettle_informer_opts *opts = &informer->opts;
    ksettle__misread_clear();
    if (!change->after && opts->on_deleted)
        opts->on_deleted(informer, change->before, opts->arg);
    if (!change->before && opts->on_added)
        opts->on_added(informer, change->after, opts->arg);
    if (change->before && change->after && opts->on_modified)
        opts->on_modified(informer, change->before, change->after, opts->arg);
    const char *misread = ksettle__misread_take();
    if (misread && !informer->closed && ksettle__misread_is_new(&informer->misreads, misread))
        ksettle__log(&informer->client->logger, KSETTLE_LOG_WARNING, "%s", misread);
    if (!informer->closed && ksettle__object_problem(change->after))
        report_problem(informer, change->after);
}

static void report_freshness(ksettle_informer *informer)
{
    bool fresh = true;
    for (size_t i = 0; i < informer->part_count; i++)
        fresh &= informer->parts[i].fresh;
    if (informer->fresh == fresh)
        return;
    informer->fresh = fresh;
    if (informer->opts.on_freshness)
        informer->opts.on_freshness(informer, fresh, informer->opts.arg);
}

static void report_synced(ksettle_informer *informer)
{
    for (size_t i = 0; i < informer->part_count; i++) {
        if (informer->parts[i].awaited_list != 0)
            return;
    }
    informer->synced = true;
    if (informer->opts.on_synced)
        informer->opts.on_synced(informer, informer->opts.arg);
}

static void report_confirmed(ksettle_informer *informer)
{
    if (!informer->confirming || !informer->fresh)
        return;
    for (size_t i = 0; i < informer->part_count; i++) {
        if (informer->parts[i].awaited_confirmation != 0)
            return;
    }
    informer->confirming = false;
    if (informer->opts.on_confirmed)
        informer->opts.on_confirmed(informer, informer->opts.arg);
}

static void on_step(ksettle__subscription *subscription, const ksettle__step *step)
{
    informer_part *part = KSETTLE__CONTAINER(subscription, informer_part, subscription);
    const ksettle__mirror *mirror = &subscription->feed->mirror;
    switch (step->type) {
    case KSETTLE__STEP_CHANGE:
        if (step->after_gap && part->informer->opts.on_gap)
            part->informer->opts.on_gap(part->informer, part->informer->opts.arg);
        if (!part->informer->closed)
            report_change(part->informer, &step->change);
        break;
    case KSETTLE__STEP_CONFIRMED:
        if (mirror->confirmation.confirmed >= part->awaited_confirmation)
            part->awaited_confirmation = 0;
        report_confirmed(part->informer);
        break;
    case KSETTLE__STEP_FRESHNESS:
        part->fresh = mirror->fresh;
        report_freshness(part->informer);
        report_confirmed(part->informer); /* which may have waited for this part alone */
        break;
    case KSETTLE__STEP_SYNCED:
        if (mirror->synced_list >= part->awaited_list)
            part->awaited_list = 0;
        report_synced(part->informer);
        break;
    case KSETTLE__STEP_ERROR:
        report_error(part->informer, mirror->last_error);
        break;
    default:
        break;
    }
}

static void unsubscribe(ksettle_informer *informer)
{
    while (informer->part_count > 0) {
        const size_t last = informer->part_count - 1;
        ksettle__store_drop_indexes(&feed_of(informer, last)->mirror.store, informer);
        ksettle__feed_unsubscribe(&informer->parts[last].subscription);
        informer->part_count = last;
    }
}

static bool subscribe(ksettle_informer *informer, const ksettle__resource *resource)
{
    const ksettle_informer_opts *opts = &informer->opts;
    assert(informer->part_count == 0 && !informer->closed);
    const char *const *namespaces = informer->namespaces;
    const char *const cluster_wide[] = {"", NULL};
    if (!resource->namespaced)
        namespaces = cluster_wide;
    for (size_t i = 0; namespaces[i]; i++) {
        const ksettle__feed_scope scope = {
            .resource = resource,
            .ns = namespaces[i],
            .label_selector = opts->label_selector,
            .field_selector = opts->field_selector,
            .detail = opts->detail,
            .paths = informer->paths,
            .owner_kind = informer->owner_kind,
            .filter = informer->filter,
            .shard = opts->shard,
            .shard_count = opts->shard_count,
            .shares_connection = opts->shares_connection &&
                                 informer->client->watch_transport != KSETTLE_TRANSPORT_WEBSOCKET,
            .keeps_version = ksettle__resource_names_version(resource, opts->resource),
        };
        informer_part *part = &informer->parts[i];
        *part = (informer_part){.informer = informer, .awaited_list = 1};
        if (!ksettle__feed_subscribe(informer->client, &scope, &part->subscription, on_step)) {
            unsubscribe(informer);
            return false;
        }
        part->subscription.feed->mirror.bounds_lag |= informer->bounds_lag;
        informer->part_count++;
    }
    if (informer->relist_wanted)
        ksettle_informer_relist(informer);
    if (informer->confirming)
        ksettle_informer_confirm(informer);
    return true;
}

static void on_looked_up(ksettle__lookup *lookup, const ksettle__resource *resource,
                         ksettle_error *error)
{
    ksettle_informer *informer = KSETTLE__CONTAINER(lookup, ksettle_informer, lookup);
    ksettle_client *client = informer->client;
    if (resource && informer->owner && !informer->owner_kind) {
        informer->owner_kind = resource->kind;
        ksettle__task_post(&client->dispatcher, &informer->task);
    } else if (resource && !subscribe(informer, resource)) {
        error = ksettle__error_nomem();
    }
    ksettle_error_free(informer->error);
    informer->error = error;
    if (!error)
        return;
    const uint32_t pause_ms =
        ksettle__retry_pause_ms(client->max_backoff_ms, informer->failures++,
                                ksettle__is_outage(error), error, &client->random);
    ksettle__task_post_at(&client->dispatcher, &informer->task, uv_now(client->loop) + pause_ms);
    report_error(informer, error);
}

static void resolve(ksettle__task *task)
{
    ksettle_informer *informer = KSETTLE__CONTAINER(task, ksettle_informer, task);
    const char *name = informer->opts.resource;
    if (informer->owner && !informer->owner_kind)
        name = informer->owner;
    const ksettle__resource *known = ksettle__resource_find(informer->client, name);
    if (known)
        on_looked_up(&informer->lookup, known, NULL);
    else
        ksettle__lookup_start(informer->client, &informer->lookup, name);
}

static int check_options(const ksettle_informer_opts *opts, ksettle_error **error)
{
    int rc = ksettle__detail_check(opts->detail, opts->paths, error);
    if (rc)
        return rc;
    if (opts->shard > 0 && opts->shard >= opts->shard_count)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "the shard must be less than the count of shards");
    for (const char *const *ns = opts->namespaces; *ns; ns++) {
        if ((rc = ksettle__url_check_segment("namespace", *ns, error)))
            return rc;
    }
    if ((rc = ksettle__resource_check_spelling(opts->resource, error)) ||
        (rc = ksettle__labels_check(opts->label_selector, error)))
        return rc;
    return ksettle__fields_check(opts->field_selector, error);
}

static void drop_repeats(const char **namespaces)
{
    size_t kept = 0;
    for (const char **ns = namespaces; *ns; ns++) {
        if (strcmp(*ns, KSETTLE_ALL_NAMESPACES) == 0) {
            namespaces[0] = "";
            kept = 1;
            break;
        }
        size_t same = 0;
        while (same < kept && strcmp(namespaces[same], *ns) != 0)
            same++;
        if (same == kept)
            namespaces[kept++] = *ns;
    }
    namespaces[kept] = NULL;
}

static bool copy_options(ksettle_informer *informer, const ksettle_informer_opts *opts)
{
    informer->strings =
        ksettle__list_copy(KSETTLE_LIST(opts->resource, ksettle__text_or(opts->label_selector, ""),
                                        ksettle__text_or(opts->field_selector, "")));
    informer->namespaces = ksettle__list_copy(opts->namespaces);
    informer->paths = ksettle__list_copy(opts->paths);
    if (!informer->strings || !informer->namespaces || !informer->paths)
        return false;
    drop_repeats(informer->namespaces);
    informer->opts = *opts;
    informer->opts.paths = informer->paths;
    informer->opts.namespaces = informer->namespaces;
    informer->opts.resource = informer->strings[0];
    informer->opts.label_selector = informer->strings[1];
    informer->opts.field_selector = informer->strings[2];
    return true;
}

static void destroy(ksettle__task *task)
{
    ksettle_informer *informer = KSETTLE__CONTAINER(task, ksettle_informer, task);
    ksettle_error_free(informer->error);
    free(informer->strings);
    free(informer->paths);
    free(informer->namespaces);
    free(informer);
}

static void close_with_client(ksettle__child *child)
{
    ksettle_informer_close(KSETTLE__CONTAINER(child, ksettle_informer, child));
}

int ksettle_informer_start(ksettle_client *client, const ksettle_informer_opts *given,
                           ksettle_informer **out, ksettle_error **error)
{
    const char *const own_namespace[] = {ksettle_client_namespace(client), NULL};
    ksettle_informer_opts opts;
    if (out)
        *out = NULL;
    int rc = ksettle__options_read(&opts, sizeof opts, given, error);
    if (ksettle__list_count(opts.namespaces) == 0)
        opts.namespaces = own_namespace;
    if (opts.detail == KSETTLE_DETAIL_DEFAULT)
        opts.detail = KSETTLE_DETAIL_WHOLE;
    if (rc || (rc = check_options(&opts, error)))
        return rc;

    ksettle_informer *informer =
        calloc(1, sizeof *informer + ksettle__list_count(opts.namespaces) * sizeof(informer_part));
    if (!informer)
        return KSETTLE__NOMEM(error);
    if (copy_options(informer, &opts))
        rc = ksettle__child_attach(client, &informer->child, close_with_client, error);
    else
        rc = KSETTLE__NOMEM(error);
    if (rc) {
        destroy(&informer->task);
        return rc;
    }
    informer->client = client;
    ksettle__lookup_init(&informer->lookup, on_looked_up);
    ksettle__task_init(&informer->task, resolve);
    ksettle__task_post(&client->dispatcher, &informer->task);
    if (out)
        *out = informer;
    return 0;
}

void ksettle__informer_filter(ksettle_informer *informer,
                              bool (*keeps)(const ksettle_object *object, void *arg), void *arg,
                              bool reads_metadata)
{
    informer->filter = (ksettle__object_filter){keeps, arg, reads_metadata};
}

void ksettle__informer_keep_owned(ksettle_informer *informer, const char *owner)
{
    informer->owner = owner;
}

void ksettle_informer_close(ksettle_informer *informer)
{
    if (!informer || informer->closed)
        return;
    informer->closed = true;
    informer->fresh = false;
    informer->confirming = false;
    unsubscribe(informer);
    ksettle__child_detach(&informer->child);
    ksettle__lookup_cancel(&informer->lookup);
    ksettle__task_retire(&informer->client->dispatcher, &informer->task, destroy);
}

void ksettle__informer_bound_lag(ksettle_informer *informer)
{
    assert(informer->part_count == 0);
    informer->bounds_lag = true;
}

void ksettle_informer_confirm(ksettle_informer *informer)
{
    if (!informer || informer->closed)
        return;
    informer->confirming = true;
    for (size_t i = 0; i < informer->part_count; i++)
        informer->parts[i].awaited_confirmation = ksettle__feed_confirm(feed_of(informer, i));
}

void ksettle_informer_relist(ksettle_informer *informer)
{
    if (!informer)
        return;
    informer->relist_wanted = informer->part_count == 0;
    for (size_t i = 0; i < informer->part_count; i++)
        informer->parts[i].awaited_list = ksettle__feed_relist(feed_of(informer, i));
}

/* The rest reads an informer: its health and its objects. */

static ksettle__mirror *mirror_of(const ksettle_informer *informer, size_t part)
{
    return &feed_of(informer, part)->mirror;
}

static size_t part_count(const ksettle_informer *informer)
{
    if (!informer)
        return 0;
    return informer->part_count;
}

const ksettle__resource *ksettle__informer_resource(const ksettle_informer *informer)
{
    if (part_count(informer) == 0)
        return NULL;
    return feed_of(informer, 0)->scope.resource;
}

bool ksettle_informer_synced(const ksettle_informer *informer)
{
    return informer && informer->synced;
}

bool ksettle_informer_fresh(const ksettle_informer *informer)
{
    bool fresh = informer && informer->fresh;
    for (size_t i = 0; fresh && i < part_count(informer); i++)
        fresh = ksettle__feed_is_fresh(feed_of(informer, i));
    return fresh;
}

bool ksettle__informer_confirming(const ksettle_informer *informer)
{
    return informer && informer->confirming;
}

uint64_t ksettle__informer_last_contact_ms(const ksettle_informer *informer)
{
    if (part_count(informer) == 0)
        return 0;
    uint64_t oldest_ms = UINT64_MAX;
    for (size_t i = 0; i < part_count(informer); i++) {
        const ksettle__mirror *mirror = mirror_of(informer, i);
        oldest_ms = KSETTLE__MIN(oldest_ms, mirror->reflector.last_contact_ms);
        if (mirror->lagging && mirror->reflector.fresh)
            oldest_ms = KSETTLE__MIN(oldest_ms, mirror->proven_ms);
    }
    if (oldest_ms == 0)
        return 0;
    const ksettle_client *client = informer->client;
    return KSETTLE__MIN(ksettle__clock_to_loop(&client->dispatcher.clock, oldest_ms),
                        uv_now(client->loop));
}

const ksettle_error *ksettle__informer_last_error(const ksettle_informer *informer)
{
    if (!informer)
        return NULL;
    const ksettle_error *error = informer->error;
    for (size_t i = 0; !error && i < part_count(informer); i++)
        error = mirror_of(informer, i)->last_error;
    return error;
}

const ksettle_informer_stats *ksettle_informer_get_stats(ksettle_informer *informer)
{
    static const ksettle_informer_stats none;
    if (!informer)
        return &none;
    informer->stats = (ksettle_informer_stats){.errors = informer->failures};
    for (size_t i = 0; i < part_count(informer); i++) {
        const ksettle_informer_stats *part = &mirror_of(informer, i)->stats;
        informer->stats.lists += part->lists;
        informer->stats.watches += part->watches;
        informer->stats.events += part->events;
        informer->stats.errors += part->errors;
    }
    return &informer->stats;
}

const ksettle_object *ksettle_informer_get(const ksettle_informer *informer, const char *ns,
                                           const char *name)
{
    if (!name || part_count(informer) == 0)
        return NULL;
    if (!feed_of(informer, 0)->scope.resource->namespaced)
        ns = "";
    else if (!ns)
        ns = ksettle_client_namespace(informer->client);
    const ksettle_object *object = NULL;
    for (size_t i = 0; !object && i < informer->part_count; i++)
        object = ksettle__store_get(&mirror_of(informer, i)->store, ns, name);
    return object;
}

size_t ksettle_informer_count(const ksettle_informer *informer)
{
    size_t count = 0;
    for (size_t i = 0; i < part_count(informer); i++)
        count += mirror_of(informer, i)->store.objects.count;
    return count;
}

/* The cursor runs through the slots of each part in turn. */
const ksettle_object *ksettle_informer_next(const ksettle_informer *informer, size_t *cursor)
{
    size_t passed = 0;
    for (size_t i = 0; i < part_count(informer); i++) {
        const ksettle__table *objects = &mirror_of(informer, i)->store.objects;
        size_t within = *cursor - passed;
        const ksettle__slot *slot = ksettle__table_next(objects, &within);
        *cursor = passed + within;
        if (slot)
            return slot->item;
        passed += objects->capacity;
    }
    return NULL;
}

int ksettle_informer_find(ksettle_informer *informer, const ksettle_query *given,
                          const ksettle_object ***objects, ksettle_error **error)
{
    ksettle__search search;
    *objects = NULL;
    if (!informer)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "there is no informer to search");
    const int rc =
        ksettle__search_begin(&search, given, ksettle__informer_resource(informer), error);
    if (rc)
        return rc;
    for (size_t i = 0; i < part_count(informer); i++)
        ksettle__search_store(&search, &mirror_of(informer, i)->store,
                              !*feed_of(informer, i)->scope.ns, informer);
    return ksettle__search_finish(&search, objects, error);
}
