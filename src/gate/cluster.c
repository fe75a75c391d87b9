#include "gate/cluster.h"

#include "base/error.h"
#include "base/table.h"
#include "base/text.h"
#include "client/runtime/child.h"

#include <assert.h>
#include <stdlib.h>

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

static void on_modified(ksettle_informer *informer, const ksettle_object *before,
                        const ksettle_object *after, void *arg)
{
    (void)informer;
    deliver(arg, (ksettle__input){.type = KSETTLE__INPUT_CHANGE, .before = before, .after = after});
}

static void on_added(ksettle_informer *informer, const ksettle_object *object, void *arg)
{
    on_modified(informer, NULL, object, arg);
}

static void on_deleted(ksettle_informer *informer, const ksettle_object *object, void *arg)
{
    on_modified(informer, object, NULL, arg);
}

static void on_synced(ksettle_informer *informer, void *arg)
{
    (void)informer;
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

static int watch(ksettle__channel *channel, const ksettle_informer_opts *given,
                 ksettle__keep_fn keeps, ksettle_error **error)
{
    ksettle_informer_opts opts = *given;
    ksettle_informer *informer = NULL;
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
    if (!rc && keeps)
        ksettle__informer_filter(informer, keeps, channel, channel->filters_by_name);
    channel->handle = informer;
    return rc;
}

static void unwatch(ksettle__channel *channel)
{
    ksettle_informer_close(channel->handle);
}

static void confirm(ksettle__channel *channel)
{
    ksettle_informer_confirm(channel->handle);
}

static void relist(ksettle__channel *channel)
{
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
