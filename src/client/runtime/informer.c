/* An informer's life and callbacks. Reading its cache is in cache.c. */
#include "client/runtime/informer.h"

#include "base/error.h"
#include "base/options.h"
#include "base/text.h"
#include "client/kube/selector.h"
#include "client/kube/url.h"
#include "client/runtime/client.h"

#include <stdlib.h>
#include <string.h>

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
        *ns ? "/" : "", ksettle_object_name(object), ksettle_object_problem(object));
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
    if (!informer->closed && ksettle_object_problem(change->after))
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

static void on_news(ksettle__subscription *subscription, const ksettle__step *step)
{
    ksettle__part *part = KSETTLE__CONTAINER(subscription, ksettle__part, subscription);
    const ksettle__mirror *mirror = &ksettle__feed_source(subscription->feed)->mirror;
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
        const size_t last = --informer->part_count;
        ksettle__store_drop_indexes(&ksettle__informer_source(informer, last)->mirror.store,
                                    informer);
        ksettle__feed_unsubscribe(&informer->parts[last].subscription);
    }
}

static bool subscribe(ksettle_informer *informer, const ksettle_resource *resource)
{
    const ksettle_informer_opts *opts = &informer->opts;
    const size_t count = resource->namespaced ? ksettle__list_count(informer->namespaces) : 1;
    for (size_t i = 0; i < count; i++) {
        const ksettle__scope scope = {
            .resource = resource,
            .ns = resource->namespaced ? informer->namespaces[i] : "",
            .label_selector = opts->label_selector,
            .field_selector = opts->field_selector,
            .detail = opts->detail == KSETTLE_DETAIL_DEFAULT ? KSETTLE_DETAIL_STATUS : opts->detail,
            .sieve = informer->sieve,
            .shard = opts->shard,
            .shard_count = opts->shard_count,
            .shares_connection = opts->shares_connection &&
                                 informer->client->watch_transport != KSETTLE_TRANSPORT_WEBSOCKET,
            .keeps_version = ksettle__resource_names_version(resource, opts->resource),
        };
        ksettle__part *part = &informer->parts[i];
        *part = (ksettle__part){.informer = informer, .awaited_list = 1};
        if (!ksettle__feed_subscribe(informer->client, &scope, &part->subscription, on_news)) {
            unsubscribe(informer);
            return false;
        }
        informer->part_count++;
    }
    if (informer->relist_wanted)
        ksettle_informer_relist(informer);
    if (informer->confirming)
        ksettle_informer_confirm(informer);
    return true;
}

static void on_looked_up(ksettle__lookup *lookup, const ksettle_resource *resource,
                         ksettle_error *error)
{
    ksettle_informer *informer = KSETTLE__CONTAINER(lookup, ksettle_informer, lookup);
    ksettle_client *client = informer->client;
    if (resource && !subscribe(informer, resource))
        error = ksettle__error_nomem();
    ksettle_error_free(informer->error);
    informer->error = error;
    if (!error)
        return;
    uint32_t longest_ms = client->max_backoff_ms;
    if (error->code == KSETTLE_ECONNECT)
        longest_ms = KSETTLE__MIN(longest_ms, KSETTLE__LONGEST_OUTAGE_BACKOFF_MS);
    const uint32_t pause_ms =
        ksettle__retry_pause_ms(longest_ms, informer->failures++, error, &client->random);
    ksettle__task_post_at(&client->dispatcher, &informer->task, uv_now(client->loop) + pause_ms);
    report_error(informer, error);
}

static void resolve(ksettle__task *task)
{
    ksettle_informer *informer = KSETTLE__CONTAINER(task, ksettle_informer, task);
    const ksettle_resource *known =
        ksettle_resource_find(informer->client, informer->opts.resource);
    if (known)
        on_looked_up(&informer->lookup, known, NULL);
    else
        ksettle__lookup_start(informer->client, &informer->lookup, informer->opts.resource);
}

static int check_options(const ksettle_informer_opts *opts, ksettle_error **error)
{
    int rc;
    if (opts->detail > KSETTLE_DETAIL_WHOLE)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "an informer option has a value that is not known");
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

static void fold_namespaces(const char **namespaces)
{
    size_t kept = 0;
    for (const char **ns = namespaces; *ns; ns++) {
        if (strcmp(*ns, KSETTLE_ALL_NAMESPACES) == 0) {
            namespaces[0] = "";
            kept = 1;
            break;
        }
        size_t twin = 0;
        while (twin < kept && strcmp(namespaces[twin], *ns) != 0)
            twin++;
        if (twin == kept)
            namespaces[kept++] = *ns;
    }
    namespaces[kept] = NULL;
}

static bool copy_options(ksettle_informer *informer, const ksettle_informer_opts *opts)
{
    informer->strings = ksettle__list_copy(
        KSETTLE_LIST(opts->resource, opts->label_selector ? opts->label_selector : "",
                     opts->field_selector ? opts->field_selector : ""));
    informer->namespaces = ksettle__list_copy(opts->namespaces);
    if (!informer->strings || !informer->namespaces)
        return false;
    fold_namespaces(informer->namespaces);
    informer->opts = *opts;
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
    if (rc || (rc = check_options(&opts, error)))
        return rc;

    ksettle_informer *informer =
        calloc(1, sizeof *informer + ksettle__list_count(opts.namespaces) * sizeof(ksettle__part));
    if (!informer)
        return KSETTLE__NOMEM(error);
    rc = copy_options(informer, &opts)
             ? ksettle__child_attach(client, &informer->child, close_with_client, error)
             : KSETTLE__NOMEM(error);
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
                              bool (*keeps)(const ksettle_object *object, void *arg), void *arg)
{
    informer->sieve = (ksettle__sieve){keeps, arg};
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

void ksettle_informer_confirm(ksettle_informer *informer)
{
    if (!informer || informer->closed)
        return;
    informer->confirming = true;
    for (size_t i = 0; i < informer->part_count; i++)
        informer->parts[i].awaited_confirmation =
            ksettle__feed_confirm(informer->parts[i].subscription.feed);
}

void ksettle_informer_relist(ksettle_informer *informer)
{
    if (!informer)
        return;
    informer->relist_wanted = informer->part_count == 0;
    for (size_t i = 0; i < informer->part_count; i++)
        informer->parts[i].awaited_list =
            ksettle__feed_relist(informer->parts[i].subscription.feed);
}
