/* Stands in for the kubelets of a throwaway cluster: see README.md. */
#include "kubelet.h"

#include <ksettle.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define TIME_FORMAT "%Y-%m-%dT%H:%M:%SZ"

enum {
    NODES = 3,
    DELAY_SECONDS = 3, /* from a start time, which is rounded down: so at least 2 */
    RETRY_MS = 500,
    TIME_SIZE = sizeof "2006-01-02T15:04:05Z",
};

static ksettle_client *client;
static ksettle_informer *pods, *secrets, *config_maps;
static int nodes_made;

/* A write about one pod, or a later look at it. */
typedef struct visit {
    uv_timer_t timer;
    const ksettle_object *pod;
} visit;

static void sync_pod(const ksettle_object *pod);

static _Noreturn void fail(const char *message)
{
    fprintf(stderr, "node-simulator: %s\n", message);
    _Exit(EXIT_FAILURE);
}

/* Takes the body. */
static void send_request(const ksettle_request_opts *opts, json_t *body)
{
    ksettle_request_opts with_body = *opts;
    with_body.body = body;
    ksettle_error *error;
    if (ksettle_request_start(client, &with_body, NULL, &error))
        fail(ksettle_error_message(error));
    json_decref(body);
}

static visit *visit_new(const ksettle_object *pod)
{
    visit *self = malloc(sizeof *self);
    if (!self)
        fail("out of memory");
    uv_timer_init(ksettle_client_loop(client), &self->timer);
    self->pod = ksettle_object_ref(pod);
    return self;
}

static void visit_free(uv_handle_t *timer)
{
    visit *self = (visit *)timer;
    ksettle_object_unref(self->pod);
    free(self);
}

static void on_visit_due(uv_timer_t *timer)
{
    const ksettle_object *before = ((visit *)timer)->pod;
    const ksettle_object *pod =
        ksettle_informer_get(pods, ksettle_object_namespace(before), ksettle_object_name(before));
    if (pod)
        sync_pod(pod);
    uv_close((uv_handle_t *)timer, visit_free);
}

/* After a conflict or a 404 the informer has news of the pod on its way. */
static void on_written(ksettle_reply *reply, void *arg)
{
    visit *self = arg;
    const ksettle_error *error = ksettle_reply_error(reply);
    const ksettle_code code = error ? ksettle_error_code(error) : KSETTLE_OK;
    if (code == KSETTLE_OK || code == KSETTLE_ECONFLICT || code == KSETTLE_ENOTFOUND) {
        uv_close((uv_handle_t *)&self->timer, visit_free);
        return;
    }
    fprintf(stderr, "%s\n", ksettle_error_message(error));
    uv_timer_start(&self->timer, on_visit_due, RETRY_MS, 0);
}

static void finish_deletion(const ksettle_object *pod)
{
    send_request(KSETTLE_OPTS(ksettle_request_opts, .verb = KSETTLE_DELETE, .resource = "pods",
                              .ns = ksettle_object_namespace(pod), .name = ksettle_object_name(pod),
                              .if_uid = ksettle_object_uid(pod), .on_reply = on_written,
                              .arg = visit_new(pod)),
                 json_pack("{s:i}", "gracePeriodSeconds", 0));
}

/* The name is the same each time, so that the server refuses a repeat. */
static void warn(const ksettle_object *pod, const char *reason, const json_t *warning,
                 const char *now)
{
    const char *ns = ksettle_object_namespace(pod);
    json_t *involved =
        json_pack("{s:s, s:s, s:s, s:s, s:s, s:s}", "apiVersion", "v1", "kind", "Pod", "namespace",
                  ns, "name", ksettle_object_name(pod), "uid", ksettle_object_uid(pod), "fieldPath",
                  text_at(warning, "fieldPath"));
    send_request(
        KSETTLE_OPTS(ksettle_request_opts, .verb = KSETTLE_CREATE, .resource = "events", .ns = ns),
        json_pack("{s:{s:o}, s:o, s:s, s:s, s:O, s:{s:s}, s:i, s:s, s:s}", "metadata", "name",
                  json_sprintf("%s.%s", ksettle_object_uid(pod), reason), "involvedObject",
                  involved, "type", "Warning", "reason", reason, "message",
                  json_object_get(warning, "message"), "source", "component", "kubelet", "count", 1,
                  "firstTimestamp", now, "lastTimestamp", now));
}

static bool exists(const pod_view *view, const char *kind, const char *name)
{
    return ksettle_informer_get(strcmp(kind, "secret") == 0 ? secrets : config_maps,
                                text_at(json_object_get(view->pod, "metadata"), "namespace"), name);
}

/* Looks at the pod again when the delay that began at `start_time` is over, if it is not yet. */
static void visit_after_delay(const ksettle_object *pod, const char *start_time,
                              const struct timespec *now)
{
    struct tm start = {0};
    if (!strptime(start_time, TIME_FORMAT, &start))
        return;
    const int64_t left_ms =
        (timegm(&start) + DELAY_SECONDS - now->tv_sec) * 1000 - now->tv_nsec / 1000000;
    if (left_ms > 0)
        uv_timer_start(&visit_new(pod)->timer, on_visit_due, (uint64_t)left_ms, 0);
}

static void run_pod(const ksettle_object *pod, json_t *json, bool is_released)
{
    struct timespec clock;
    clock_gettime(CLOCK_REALTIME, &clock);
    char now[TIME_SIZE];
    strftime(now, sizeof now, TIME_FORMAT, gmtime(&clock.tv_sec));
    const char *start_time = ksettle_object_string(pod, "status.startTime", now);
    char delay_ago[TIME_SIZE];
    strftime(delay_ago, sizeof delay_ago, TIME_FORMAT,
             gmtime(&(time_t){clock.tv_sec - DELAY_SECONDS}));
    visit_after_delay(pod, start_time, &clock);
    size_t i;
    json_t *container;
    json_array_foreach (json_at(json, "status", "containerStatuses"), i, container)
        if (json_integer_value(json_object_get(container, "restartCount")) > 0)
            visit_after_delay(pod, text_at(json_at(container, "state", "running"), "startedAt"),
                              &clock);

    const pod_view view = {json, now, start_time, delay_ago, is_released, exists};
    json_t *warnings = json_object();
    json_t *status = pod_status(&view, warnings);
    if (!json_equal(status, json_object_get(json, "status"))) {
        const char *reason;
        json_t *warning;
        json_object_foreach (warnings, reason, warning)
            warn(pod, reason, warning, now);
        json_t *update = json_copy(json);
        json_object_set(update, "status", status);
        send_request(KSETTLE_OPTS(ksettle_request_opts, .verb = KSETTLE_UPDATE, .resource = "pods",
                                  .subresource = "status", .on_reply = on_written,
                                  .arg = visit_new(pod)),
                     update);
    }
    json_decref(status);
    json_decref(warnings);
}

static void sync_pod(const ksettle_object *pod)
{
    json_t *json = ksettle_object_json(pod);
    if (!json)
        return;
    const bool is_released = ksettle_object_annotation(pod, "simulator/released");
    const char *phase = ksettle_object_string(pod, "status.phase", "");
    const bool has_ended = strcmp(phase, "Succeeded") == 0 || strcmp(phase, "Failed") == 0;

    if (!ksettle_object_deletion_time(pod)) {
        if (!has_ended && !pod_has_image(json, "manual"))
            run_pod(pod, json, is_released);
    } else if (ksettle_object_int(pod, "metadata.deletionGracePeriodSeconds", 0) > 0 &&
               (is_released || !pod_has_image(json, "lingering"))) {
        finish_deletion(pod);
    }
    json_decref(json);
}

static void on_pod_added(ksettle_informer *informer, const ksettle_object *pod, void *arg)
{
    (void)informer, (void)arg;
    sync_pod(pod);
}

static void on_pod_modified(ksettle_informer *informer, const ksettle_object *before,
                            const ksettle_object *after, void *arg)
{
    (void)before;
    on_pod_added(informer, after, arg);
}

/* Pods in its namespace may be waiting for this Secret or ConfigMap. */
static void on_config_added(ksettle_informer *informer, const ksettle_object *config, void *arg)
{
    (void)informer, (void)arg;
    const ksettle_object *pod;
    for (size_t cursor = 0; pods && (pod = ksettle_informer_next(pods, &cursor));)
        if (strcmp(ksettle_object_namespace(pod), ksettle_object_namespace(config)) == 0 &&
            strcmp(ksettle_object_string(pod, "status.phase", ""), "Pending") == 0)
            sync_pod(pod);
}

static ksettle_informer *watch(const ksettle_informer_opts *opts)
{
    ksettle_informer *informer;
    ksettle_error *error;
    ksettle_informer_opts everywhere = *opts;
    everywhere.namespaces = KSETTLE_LIST(KSETTLE_ALL_NAMESPACES);
    if (ksettle_informer_start(client, &everywhere, &informer, &error))
        fail(ksettle_error_message(error));
    return informer;
}

/* No pod is run before what it may refer to is known. */
static void start_when_prepared(ksettle_informer *informer, void *arg)
{
    (void)informer, (void)arg;
    if (pods || nodes_made < NODES || !ksettle_informer_synced(secrets) ||
        !ksettle_informer_synced(config_maps))
        return;
    pods = watch(KSETTLE_OPTS(ksettle_informer_opts, .resource = "pods",
                              .field_selector = "spec.nodeName!=", .detail = KSETTLE_DETAIL_WHOLE,
                              .on_added = on_pod_added, .on_modified = on_pod_modified));
    fputs("running\n", stderr);
}

static ksettle_informer *watch_config(const char *resource)
{
    return watch(KSETTLE_OPTS(ksettle_informer_opts, .resource = resource,
                              .detail = KSETTLE_DETAIL_METADATA, .on_added = on_config_added,
                              .on_synced = start_when_prepared));
}

static void on_node_made(ksettle_reply *reply, void *arg)
{
    const ksettle_error *error = ksettle_reply_error(reply);
    if (error && ksettle_error_code(error) != KSETTLE_ECONFLICT)
        fail(ksettle_error_message(error));
    nodes_made++;
    start_when_prepared(NULL, arg);
}

static void make_node(int number)
{
    char name[32];
    snprintf(name, sizeof name, "node-%d", number);
    json_t *room = json_pack("{s:s, s:s, s:s}", "cpu", "256", "memory", "1Ti", "pods", "100k");
    send_request(KSETTLE_OPTS(ksettle_request_opts, .verb = KSETTLE_CREATE, .resource = "nodes",
                              .on_reply = on_node_made),
                 json_pack("{s:{s:s, s:{s:s, s:s}}, s:{s:o, s:[{s:s, s:s}]}}", "metadata", "name",
                           name, "labels", "kubernetes.io/hostname", name, "kubernetes.io/os",
                           "linux", "status", "capacity", room, "conditions", "type", "Ready",
                           "status", "True"));
}

int main(int argc, char **argv)
{
    /* There is no default: on a real cluster this program would do harm. */
    if (argc != 2 || !*argv[1])
        fail("give the kubeconfig of a throwaway cluster");

    ksettle_error *error;
    if (ksettle_client_new(uv_default_loop(),
                           KSETTLE_OPTS(ksettle_client_opts, .kubeconfig = argv[1],
                                        .name = "node-simulator", .max_backoff_ms = 1000),
                           &client, &error))
        fail(ksettle_error_message(error));
    for (int number = 1; number <= NODES; number++)
        make_node(number);
    secrets = watch_config("secrets");
    config_maps = watch_config("configmaps");
    return uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}
