#include "gate/cluster.h"

#include "base/error.h"
#include "base/json.h"
#include "base/table.h"
#include "base/text.h"
#include "client/core/store.h"
#include "client/kube/message.h"
#include "client/runtime/child.h"
#include "gate/pods/workload.h"
#include "gate/sharing.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_SHARED_WATCHES = 64 /* that stay open with no gate to use them */
};

static ksettle__client_cluster *cluster_of(const ksettle__channel *channel)
{
    return KSETTLE__CONTAINER(channel->cluster, ksettle__client_cluster, base);
}

/* The step may free the channel. */
static void deliver(ksettle__channel *channel, ksettle__input input)
{
    const ksettle__client_cluster *cluster = cluster_of(channel);
    assert(channel->handle);
    if (input.type == KSETTLE__INPUT_REPLY)
        channel->handle = NULL;
    input.channel = channel;
    cluster->owner->on_input(&input, cluster->arg);
}

static const ksettle__resource *find_resource(ksettle__cluster *base, const char *spelling)
{
    ksettle_client *client = KSETTLE__CONTAINER(base, ksettle__client_cluster, base)->client;
    return client ? ksettle__resource_find(client, spelling) : NULL;
}

static const ksettle__resource *discovered_at(ksettle__cluster *base, size_t index)
{
    return ksettle__discovered_at(KSETTLE__CONTAINER(base, ksettle__client_cluster, base)->client,
                                  index);
}

static uint64_t now_ms(ksettle__cluster *base)
{
    return uv_now(
        ksettle_client_loop(KSETTLE__CONTAINER(base, ksettle__client_cluster, base)->client));
}

static int64_t server_time_ms(ksettle__cluster *base)
{
    const ksettle_client *client = KSETTLE__CONTAINER(base, ksettle__client_cluster, base)->client;
    int64_t unix_ms;
    return client && ksettle__client_server_time(client, &unix_ms) ? unix_ms : 0;
}

static void on_resolved(const ksettle__resource *resource, const ksettle_error *error, void *arg)
{
    deliver(arg,
            (ksettle__input){.type = KSETTLE__INPUT_REPLY, .resource = resource, .error = error});
}

static int look_up(ksettle__channel *channel, const char *spelling, ksettle_error **error)
{
    ksettle_request *request = NULL;
    const int rc = ksettle__resource_resolve(cluster_of(channel)->client, spelling, on_resolved,
                                             channel, &request, error);
    channel->handle = request;
    return rc;
}

static void on_reply(ksettle_reply *reply, void *arg)
{
    json_t *body = ksettle_reply_json(reply);
    deliver(arg, (ksettle__input){.type = KSETTLE__INPUT_REPLY,
                                  .body = body,
                                  .error = ksettle_reply_error(reply)});
    json_decref(body);
}

static int start_request(ksettle__channel *channel, const ksettle_request_opts *given,
                         ksettle_error **error)
{
    ksettle_request_opts opts = *given;
    ksettle_request *request = NULL;
    opts.on_reply = on_reply;
    opts.arg = channel;
    const int rc = ksettle_request_start(cluster_of(channel)->client, &opts, &request, error);
    channel->handle = request;
    return rc;
}

static void cancel(ksettle__channel *channel)
{
    ksettle_request_cancel(channel->handle);
}

static void free_process(uv_handle_t *process)
{
    free(process);
}

static void on_git_exit(uv_process_t *process, int64_t status, int signal)
{
    ksettle__channel *channel = process->data;
    uv_close((uv_handle_t *)process, free_process);
    if (channel)
        deliver(channel, (ksettle__input){.type = KSETTLE__INPUT_REPLY,
                                          .exit_status = signal ? -1 : (int)status});
}

static int ask_git(ksettle__channel *channel, const char *checkout, const char *const *words,
                   ksettle_error **error)
{
    const uv_process_options_t options = {
        .exit_cb = on_git_exit, .file = "git", .args = ksettle__table_item(words), .cwd = checkout};
    uv_process_t *process = malloc(sizeof *process);
    if (!process)
        return KSETTLE__NOMEM(error);
    const int rc = uv_spawn(ksettle_client_loop(cluster_of(channel)->client), process, &options);
    if (rc) {
        uv_close((uv_handle_t *)process, free_process);
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "cannot run git in %s: %s", checkout,
                             uv_strerror(rc));
    }
    process->data = channel;
    channel->handle = process;
    return 0;
}

static void cancel_git(ksettle__channel *channel)
{
    uv_process_t *process = channel->handle;
    process->data = NULL;
    uv_process_kill(process, SIGKILL);
}

static void on_log_data(ksettle__pod_log *log, size_t size)
{
    deliver(&KSETTLE__CONTAINER(log, ksettle__log_channel, log)->channel,
            (ksettle__input){.type = KSETTLE__INPUT_LOG, .size = size});
}

static void on_log_end(ksettle__pod_log *log, const ksettle_error *error)
{
    deliver(&KSETTLE__CONTAINER(log, ksettle__log_channel, log)->channel,
            (ksettle__input){.type = KSETTLE__INPUT_REPLY, .error = error});
}

static bool read_log(ksettle__log_channel *reader, const ksettle__log_query *query)
{
    reader->log.request = NULL; /* any earlier one was cancelled through its channel */
    reader->log.on_data = on_log_data;
    reader->log.on_end = on_log_end;
    if (ksettle__pod_log_start(&reader->log, cluster_of(&reader->channel)->client, query))
        return false;
    reader->channel.handle = reader->log.request;
    return true;
}

/*
 * A shared watch has no label selector and no filter, so that the client gives all gates one cache.
 * Each channel applies its own to the changes.
 */
typedef struct watch_share {
    ksettle__keep_fn keeps;
    ksettle_request *read; /* of what the selector matches, to confirm it */
    bool relisting;
    char resource[KSETTLE__SPELLING_SIZE];
    char ns[64];
    char selector[];
} watch_share;

/* An informer with no callbacks, which keeps that cache up between gates. */
typedef struct kept_watch {
    ksettle_informer *informer;
    char scope[];
} kept_watch;

/* NULL if the server would not have sent it. */
static const ksettle_object *if_selected(const watch_share *share, const ksettle_object *object)
{
    if (ksettle__selects(share->selector, object))
        return object;
    return NULL;
}

static void on_modified(ksettle_informer *informer, const ksettle_object *before,
                        const ksettle_object *after, void *arg)
{
    (void)informer;
    const watch_share *share = ((ksettle__channel *)arg)->share;
    if (share) {
        before = if_selected(share, before);
        after = if_selected(share, after);
        if (after && share->keeps && !share->keeps(after, arg))
            after = NULL;
    }
    if (before || after)
        deliver(arg,
                (ksettle__input){.type = KSETTLE__INPUT_CHANGE, .before = before, .after = after});
}

static void on_added(ksettle_informer *informer, const ksettle_object *object, void *arg)
{
    on_modified(informer, NULL, object, arg);
}

static void on_deleted(ksettle_informer *informer, const ksettle_object *object, void *arg)
{
    on_modified(informer, object, NULL, arg);
}

/* A list reports only what has changed, so all of a shared cache goes through the filter again. */
static void on_synced(ksettle_informer *informer, void *arg)
{
    watch_share *share = ((ksettle__channel *)arg)->share;
    if (share && share->relisting) {
        share->relisting = false;
        const ksettle_object *object;
        for (size_t cursor = 0; (object = ksettle_informer_next(informer, &cursor));)
            on_modified(informer, object, object, arg);
        if (!ksettle__informer_resource(informer))
            return; /* a step has closed it, and may have freed the channel */
    }
    deliver(arg, (ksettle__input){.type = KSETTLE__INPUT_LISTED});
}

static void on_freshness(ksettle_informer *informer, bool fresh, void *arg)
{
    (void)informer;
    deliver(arg, (ksettle__input){.type = fresh ? KSETTLE__INPUT_FRESH : KSETTLE__INPUT_STALE});
}

static void on_confirmed(ksettle_informer *informer, void *arg)
{
    (void)informer;
    deliver(arg, (ksettle__input){.type = KSETTLE__INPUT_CONFIRMED});
}

static void on_gap(ksettle_informer *informer, void *arg)
{
    (void)informer;
    deliver(arg, (ksettle__input){.type = KSETTLE__INPUT_GAP});
}

static void on_error(ksettle_informer *informer, const ksettle_error *error, void *arg)
{
    (void)informer;
    deliver(arg, (ksettle__input){.type = KSETTLE__INPUT_ERROR, .error = error});
}

static void ignore_error(ksettle_informer *informer, const ksettle_error *error, void *arg)
{
    (void)informer, (void)error, (void)arg;
}

static void close_kept(ksettle__vector *shared, kept_watch *kept)
{
    ksettle__vector_remove(shared, kept);
    ksettle_informer_close(kept->informer);
    free(kept);
}

void ksettle__shared_watches_close(ksettle__vector *shared)
{
    while (shared->count > 0)
        close_kept(shared, shared->items[0]);
    ksettle__vector_free(shared);
}

/* A failure only costs the next gate a list. */
static void keep_open(const ksettle__client_cluster *cluster, ksettle_informer_opts opts)
{
    ksettle__vector *shared = cluster->shared;
    char scope[KSETTLE__SPELLING_SIZE];
    ksettle__text_format(scope, sizeof scope, "%s %s %d %s", opts.resource, opts.namespaces[0],
                         (int)opts.detail, ksettle__text_or(opts.field_selector, ""));
    for (size_t i = 0; i < shared->count; i++)
        if (strcmp(((kept_watch *)shared->items[i])->scope, scope) == 0)
            return;
    if (shared->count == MAX_SHARED_WATCHES)
        close_kept(shared, shared->items[0]);
    kept_watch *kept = malloc(sizeof *kept + strlen(scope) + 1);
    if (!kept || !ksettle__vector_push(shared, kept)) {
        free(kept);
        return;
    }
    memcpy(kept->scope, scope, strlen(scope) + 1);
    opts.on_error = ignore_error; /* the gates hear of it */
    if (ksettle_informer_start(cluster->client, &opts, &kept->informer, NULL) != 0)
        close_kept(shared, kept);
}

static int watch(ksettle__channel *channel, const ksettle_informer_opts *given,
                 ksettle__keep_fn keeps, ksettle_error **error)
{
    ksettle_informer_opts opts = *given;
    ksettle_informer *informer = NULL;
    watch_share *share = NULL;
    if (channel->is_shared) {
        const char *selector = ksettle__text_or(opts.label_selector, "");
        if (!(share = calloc(1, sizeof *share + strlen(selector) + 1)))
            return KSETTLE__NOMEM(error);
        memcpy(share->selector, selector, strlen(selector) + 1);
        ksettle__text_format(share->resource, sizeof share->resource, "%s", opts.resource);
        ksettle__text_format(share->ns, sizeof share->ns, "%s", opts.namespaces[0]);
        share->keeps = keeps;
        opts.label_selector = NULL;
        keep_open(cluster_of(channel), opts);
    }
    opts.on_added = on_added;
    opts.on_modified = on_modified;
    opts.on_deleted = on_deleted;
    opts.on_synced = on_synced;
    opts.on_freshness = on_freshness;
    opts.on_confirmed = on_confirmed;
    opts.on_gap = on_gap;
    opts.on_error = on_error;
    opts.arg = channel;
    const int rc = ksettle_informer_start(cluster_of(channel)->client, &opts, &informer, error);
    if (rc)
        free(share);
    else if (share)
        channel->share = share;
    else if (keeps)
        ksettle__informer_filter(informer, keeps, channel, channel->filters_by_name);
    channel->handle = informer;
    return rc;
}

static void unwatch(ksettle__channel *channel)
{
    watch_share *share = channel->share;
    if (share)
        ksettle_request_cancel(share->read);
    free(share);
    channel->share = NULL;
    ksettle_informer_close(channel->handle);
}

/* Whether the cache has the very versions that a list of the channel's selector has. */
static bool agrees_with(const ksettle__channel *channel, const json_t *list)
{
    const json_t *items = json_object_get(list, "items");
    uint64_t digest = 0;
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *metadata = json_object_get(json_array_get(items, i), "metadata");
        digest += ksettle__fingerprint(ksettle__json_text_at(metadata, "uid"),
                                       ksettle__json_text_at(metadata, "resourceVersion"));
    }
    const ksettle_object *object;
    for (size_t cursor = 0; (object = ksettle_informer_next(channel->handle, &cursor));)
        digest -= ksettle__fingerprint_of(if_selected(channel->share, object));
    return items && digest == 0 && !*ksettle__json_text_at(list, "metadata.continue");
}

static void on_read(ksettle_reply *reply, void *arg)
{
    ksettle__channel *channel = arg;
    json_t *list = ksettle_reply_json(reply);
    const bool confirmed = ksettle_informer_fresh(channel->handle) && agrees_with(channel, list);
    json_decref(list);
    ((watch_share *)channel->share)->read = NULL;
    if (confirmed)
        deliver(channel, (ksettle__input){.type = KSETTLE__INPUT_CONFIRMED});
    else
        ksettle_informer_confirm(channel->handle);
}

/*
 * An informer confirms itself by listing its whole scope. A channel first tries a list of its own
 * part of a shared one, so that its cost does not grow with other people's objects.
 */
static void confirm(ksettle__channel *channel)
{
    watch_share *share = channel->share;
    if (share) {
        ksettle_request_cancel(share->read);
        share->read = NULL;
    }
    if (share && *share->selector && !ksettle__informer_confirming(channel->handle) &&
        ksettle_request_start(
            cluster_of(channel)->client,
            KSETTLE_OPTS(ksettle_request_opts, .verb = KSETTLE_LIST_PAGE,
                         .resource = share->resource, .ns = share->ns, .immediate = true,
                         .on_reply = on_read, .arg = channel,
                         .params = KSETTLE_LIST("labelSelector", share->selector, "limit", "500")),
            &share->read, NULL) == 0)
        ksettle__request_accept(share->read, "Accept: application/json" KSETTLE__AS_METADATA
                                             "List,application/json");
    else
        ksettle_informer_confirm(channel->handle);
}

static void relist(ksettle__channel *channel)
{
    watch_share *share = channel->share;
    if (share)
        share->relisting = true;
    ksettle_informer_relist(channel->handle);
}

static void bound_lag(ksettle__channel *channel)
{
    ksettle__informer_bound_lag(channel->handle);
}

static ksettle__watch_health health(const ksettle__channel *channel)
{
    const ksettle_informer *informer = channel->handle;
    return (ksettle__watch_health){.fresh = ksettle_informer_fresh(informer),
                                   .last_contact_ms = ksettle__informer_last_contact_ms(informer),
                                   .error = ksettle__informer_last_error(informer)};
}

static int list_cache(ksettle__channel *channel, const ksettle_object ***objects,
                      ksettle_error **error)
{
    return ksettle_informer_find(channel->handle, NULL, objects, error);
}

static void on_client_closed(ksettle__child *child)
{
    const ksettle__client_cluster *cluster =
        KSETTLE__CONTAINER(child, ksettle__client_cluster, child);
    cluster->owner->on_client_closed(cluster->arg);
}

int ksettle__cluster_open(ksettle__client_cluster *cluster, ksettle_client *client,
                          const char *name, const ksettle__cluster_owner *owner, void *arg,
                          ksettle_error **error)
{
    static const ksettle__cluster_ops ops = {.find_resource = find_resource,
                                             .now_ms = now_ms,
                                             .server_time_ms = server_time_ms,
                                             .look_up = look_up,
                                             .request = start_request,
                                             .read_log = read_log,
                                             .cancel = cancel,
                                             .ask_git = ask_git,
                                             .cancel_git = cancel_git,
                                             .watch = watch,
                                             .unwatch = unwatch,
                                             .confirm = confirm,
                                             .relist = relist,
                                             .bound_lag = bound_lag,
                                             .health = health,
                                             .list_cache = list_cache,
                                             .discovered_at = discovered_at};
    *cluster = (ksettle__client_cluster){.base = {.ops = &ops,
                                                  .name = name,
                                                  .ns = ksettle_client_namespace(client),
                                                  .server = ksettle__client_server(client)},
                                         .client = client,
                                         .owner = owner,
                                         .arg = arg};
    ksettle__ring_init(&cluster->child.link);
    return ksettle__child_attach(client, &cluster->child, on_client_closed, error);
}

void ksettle__cluster_close(ksettle__client_cluster *cluster)
{
    ksettle__child_detach(&cluster->child);
    cluster->client = NULL;
}
