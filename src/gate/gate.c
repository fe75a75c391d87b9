/*
 * Runs an engine on a loop, with one timer. All of a gate's I/O is here: it meets the engine's
 * needs with a client for each context, and turns callbacks into inputs.
 */
#include "base/error.h"
#include "base/json.h"
#include "base/misread.h"
#include "base/table.h"
#include "base/text.h"
#include "client/core/store.h"
#include "client/kube/message.h"
#include "client/runtime/child.h"
#include "gate/engine/engine.h"
#include "gate/pods/workload.h"
#include "gate/sharing.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_SHARED_WATCHES = 64 /* that stay open with no gate to use them */
};

typedef struct client_cluster {
    ksettle__cluster base;
    struct runner *runner;
    ksettle_client *client; /* NULL once it is closed, though the engine may still ask */
    ksettle__child child;
} client_cluster;

typedef struct runner {
    ksettle__engine *engine;
    uv_timer_t timer;
    uint64_t wake_ms;
    bool closed; /* it is freed once its timer has closed */

    void (*on_event)(ksettle_gate *gate, const ksettle_event *event, void *arg);
    void (*on_done)(ksettle_gate *gate, ksettle_outcome outcome, void *arg);
    void *arg;

    ksettle__vector *shared; /* see ksettle__gate_share_watches() */
    size_t cluster_count;
    client_cluster clusters[];
} runner;

static void on_timer_closed(uv_handle_t *timer)
{
    runner *self = timer->data;
    ksettle__engine_free(self->engine);
    free(self);
}

static void close_runner(runner *self)
{
    if (self->closed)
        return;
    self->closed = true;
    if (self->engine)
        ksettle__engine_stop(self->engine);
    for (size_t i = 0; i < self->cluster_count; i++) {
        ksettle__child_detach(&self->clusters[i].child);
        self->clusters[i].client = NULL;
    }
    uv_close((uv_handle_t *)&self->timer, on_timer_closed);
}

static void on_timer(uv_timer_t *timer);

/* A timer that is early does no harm. One that restarts itself at once would starve the loop. */
static void wake_by(runner *self, uint64_t wake_ms, bool from_timer)
{
    const uint64_t now_ms = uv_now(self->timer.loop);
    if (wake_ms >= self->wake_ms)
        return;
    self->wake_ms = wake_ms;
    uv_timer_start(&self->timer, on_timer, wake_ms > now_ms ? wake_ms - now_ms : from_timer, 0);
}

/* The user may close the gate at any event of a step. */
static void step(runner *self, const ksettle__input *input)
{
    assert(!self->closed);
    const uint64_t wake_ms = ksettle__engine_step(self->engine, input, uv_now(self->timer.loop));
    ksettle__misread_clear(); /* the gate reads paths of any object on purpose */
    if (self->closed)
        return;
    if (!ksettle__engine_is_done(self->engine)) {
        wake_by(self, wake_ms, input->type == KSETTLE__INPUT_TIME);
        return;
    }
    uv_timer_stop(&self->timer);
    if (self->on_done)
        self->on_done(self->engine, ksettle_gate_outcome(self->engine), self->arg);
}

static void on_timer(uv_timer_t *timer)
{
    runner *self = timer->data;
    self->wake_ms = KSETTLE__NO_TIME;
    step(self, &(ksettle__input){.type = KSETTLE__INPUT_TIME});
}

static client_cluster *cluster_of(const ksettle__channel *channel)
{
    return KSETTLE__CONTAINER(channel->cluster, client_cluster, base);
}

static ksettle_client *client_of(ksettle__cluster *base)
{
    return KSETTLE__CONTAINER(base, client_cluster, base)->client;
}

/* The step may free the channel. */
static void deliver(ksettle__channel *channel, ksettle__input input)
{
    assert(channel->handle);
    if (input.type == KSETTLE__INPUT_REPLY)
        channel->handle = NULL;
    input.channel = channel;
    step(cluster_of(channel)->runner, &input);
}

static const ksettle__resource *find_resource(ksettle__cluster *base, const char *spelling)
{
    ksettle_client *client = client_of(base);
    return client ? ksettle__resource_find(client, spelling) : NULL;
}

static const ksettle__resource *discovered_at(ksettle__cluster *base, size_t index)
{
    return ksettle__discovered_at(client_of(base), index);
}

static uint64_t read_clock(ksettle__cluster *base)
{
    return uv_now(ksettle_client_loop(client_of(base)));
}

static int64_t server_time_ms(ksettle__cluster *base)
{
    const ksettle_client *client = client_of(base);
    int64_t unix_ms;
    return client && ksettle__client_server_time(client, &unix_ms) ? unix_ms : 0;
}

static void cancel_request(ksettle__channel *channel)
{
    ksettle_request_cancel(channel->handle);
}

static void on_resolved(const ksettle__resource *resource, const ksettle_error *error, void *arg)
{
    deliver(arg,
            (ksettle__input){.type = KSETTLE__INPUT_REPLY, .resource = resource, .error = error});
}

static int look_up(ksettle__channel *channel, const char *spelling, ksettle_error **error)
{
    ksettle_request *request = NULL;
    const int rc = ksettle__resource_resolve(client_of(channel->cluster), spelling, on_resolved,
                                             channel, &request, error);
    channel->handle = request;
    channel->cancel = cancel_request;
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
    const int rc = ksettle_request_start(client_of(channel->cluster), &opts, &request, error);
    channel->handle = request;
    channel->cancel = cancel_request;
    return rc;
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

static void cancel_git(ksettle__channel *channel)
{
    uv_process_t *process = channel->handle;
    process->data = NULL;
    uv_process_kill(process, SIGKILL);
}

static int ask_git(ksettle__channel *channel, const char *checkout, const char *const *words,
                   ksettle_error **error)
{
    const uv_process_options_t options = {
        .exit_cb = on_git_exit, .file = "git", .args = ksettle__table_item(words), .cwd = checkout};
    uv_process_t *process = malloc(sizeof *process);
    if (!process)
        return KSETTLE__NOMEM(error);
    const int rc = uv_spawn(ksettle_client_loop(client_of(channel->cluster)), process, &options);
    if (rc) {
        uv_close((uv_handle_t *)process, free_process);
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "cannot run git in %s: %s", checkout,
                             uv_strerror(rc));
    }
    process->data = channel;
    channel->handle = process;
    channel->cancel = cancel_git;
    return 0;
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
    if (ksettle__pod_log_start(&reader->log, client_of(reader->channel.cluster), query))
        return false;
    reader->channel.handle = reader->log.request;
    reader->channel.cancel = cancel_request;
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
static void keep_open(const client_cluster *cluster, ksettle_informer_opts opts)
{
    ksettle__vector *shared = cluster->runner->shared;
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

static void unwatch(ksettle__channel *channel)
{
    watch_share *share = channel->share;
    if (share)
        ksettle_request_cancel(share->read);
    free(share);
    channel->share = NULL;
    ksettle_informer_close(channel->handle);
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
    const int rc = ksettle_informer_start(client_of(channel->cluster), &opts, &informer, error);
    if (rc) {
        free(share);
        return rc;
    }
    if (keeps && !share)
        ksettle__informer_filter(informer, keeps, channel, channel->filters_by_name);
    if (channel->bounds_lag)
        ksettle__informer_bound_lag(informer);
    channel->handle = informer;
    channel->share = share;
    channel->cancel = unwatch;
    return 0;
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
            client_of(channel->cluster),
            KSETTLE_OPTS(ksettle_request_opts, .verb = KSETTLE_LIST_PAGE,
                         .resource = ksettle__informer_resource(channel->handle)->name,
                         .ns = share->ns, .immediate = true, .on_reply = on_read, .arg = channel,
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
    close_runner(KSETTLE__CONTAINER(child, client_cluster, child)->runner);
}

static void on_engine_event(const ksettle_event *event, void *arg)
{
    runner *self = arg;
    if (self->on_event)
        self->on_event(self->engine, event, self->arg);
}

static int add_cluster(runner *self, ksettle_client *client, const char *name,
                       ksettle_error **error)
{
    static const ksettle__cluster_ops ops = {.find_resource = find_resource,
                                             .now_ms = read_clock,
                                             .server_time_ms = server_time_ms,
                                             .look_up = look_up,
                                             .request = start_request,
                                             .read_log = read_log,
                                             .ask_git = ask_git,
                                             .watch = watch,
                                             .confirm = confirm,
                                             .relist = relist,
                                             .health = health,
                                             .list_cache = list_cache,
                                             .discovered_at = discovered_at};
    client_cluster *cluster = &self->clusters[self->cluster_count++];
    *cluster = (client_cluster){.base = {.ops = &ops,
                                         .name = name,
                                         .ns = ksettle_client_namespace(client),
                                         .server = ksettle__client_server(client)},
                                .runner = self,
                                .client = client};
    if (cluster != self->clusters)
        cluster[-1].base.next = &cluster->base;
    ksettle__ring_init(&cluster->child.link);
    return ksettle__child_attach(client, &cluster->child, on_client_closed, error);
}

static int add_context(runner *self, const ksettle_gate_context *given, ksettle_error **error)
{
    ksettle_gate_context context;
    const int rc = ksettle__options_read(&context, sizeof context, given, error);
    if (rc)
        return rc;
    if (ksettle__text_empty(context.name) || !context.client ||
        ksettle_client_loop(context.client) != self->timer.loop)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "each context needs a name, and a client on the gate's loop");
    return add_cluster(self, context.client, context.name, error);
}

int ksettle_gate_start(ksettle_client *client, const ksettle_gate_opts *opts, ksettle_gate **gate,
                       ksettle_error **error)
{
    ksettle_gate_opts own;
    if (gate)
        *gate = NULL;
    int rc = ksettle__options_read(&own, sizeof own, opts, error);
    if (rc)
        return rc;
    size_t contexts = 0;
    while (own.contexts && own.contexts[contexts])
        contexts++;
    runner *made = calloc(1, sizeof *made + KSETTLE__MAX(contexts, 1) * sizeof made->clusters[0]);
    if (!made)
        return KSETTLE__NOMEM(error);
    made->wake_ms = KSETTLE__NO_TIME;
    made->on_event = own.on_event;
    made->on_done = own.on_done;
    made->arg = own.arg;
    uv_update_time(ksettle_client_loop(client));
    uv_timer_init(ksettle_client_loop(client), &made->timer);
    made->timer.data = made;

    if (!contexts)
        rc = add_cluster(made, client, "", error);
    for (size_t i = 0; !rc && i < contexts; i++)
        rc = add_context(made, own.contexts[i], error);
    if (!rc)
        rc = ksettle__engine_new(&own, &made->clusters[0].base, on_engine_event, made,
                                 uv_now(made->timer.loop), &made->engine, error);
    if (rc) {
        close_runner(made);
        return rc;
    }
    wake_by(made, 0, true); /* as another gate may be ending in its timer */
    if (gate)
        *gate = made->engine;
    return 0;
}

int ksettle_gate_judge(const ksettle_gate_opts *opts, ksettle_gate **gate, ksettle_error **error)
{
    ksettle_gate_opts own;
    *gate = NULL;
    const int rc = ksettle__options_read(&own, sizeof own, opts, error);
    return rc ? rc : ksettle__engine_judge(&own, gate, error);
}

void ksettle_gate_close(ksettle_gate *gate)
{
    if (gate && ksettle__engine_arg(gate))
        close_runner(ksettle__engine_arg(gate));
    else
        ksettle__engine_free(gate);
}

void ksettle__gate_share_watches(ksettle_gate *gate, ksettle__vector *shared)
{
    runner *self = ksettle__engine_arg(gate);
    self->shared = shared;
    self->clusters[0].base.shares_watches = true;
}
