#include "support/operator.h"

#include "client/runtime/child.h"
#include "operator/controller.h"

#include <stdlib.h>

#define EXAMPLE TEST_SOURCE_DIR "/examples/site-operator"

operator_state tested;

void operator_connect(void)
{
    if (!tested.proxy)
        tested.proxy = proxy_start(PROXY_HTTPS);
    if (!tested.client)
        tested.client = cluster_client(proxy_kubeconfig(tested.proxy));
}

static void count_run(ksettle_run *run, const ksettle_error *error, void *arg)
{
    (void)run, (void)arg;
    tested.ended++;
    tested.outcome = error ? ksettle_error_code(error) : KSETTLE_OK;
    if (error)
        tested.complaint = textf("%s", ksettle_error_message(error));
}

void operator_start_with(ksettle_controller_opts *opts)
{
    const char *const namespaces[] = {cluster_namespace(), NULL};
    ksettle_controller_opts whole = *opts;
    operator_connect();
    if (!whole.name)
        whole.name = "tested";
    if (!whole.namespaces)
        whole.namespaces = namespaces;
    if (!whole.resource) {
        whole.resource = "configmaps";
        whole.label_selector = "role=subject";
    }
    if (!whole.on_run_ended)
        whole.on_run_ended = count_run;
    ksettle_error *error = NULL;
    if (ksettle_controller_start(tested.client, &whole, &tested.controller, &error) != 0)
        ck_abort_msg("%s", ksettle_error_message(error));
}

const ksettle_controller_stats *operator_stats(void)
{
    return ksettle_controller_get_stats(tested.controller);
}

bool operator_fresh(void)
{
    return ksettle_controller_check(tested.controller, NULL) == 0;
}

void operator_await_idle(void)
{
    run_until(!uv_is_active((uv_handle_t *)&tested.controller->idle));
}

static void note_reply(ksettle_reply *reply, void *answered)
{
    (void)reply;
    *(bool *)answered = true;
}

void operator_round_trip(void)
{
    bool answered = false;
    ck_assert_int_eq(ksettle_request_start(tested.client,
                                           KSETTLE_OPTS(ksettle_request_opts, .path = "/version",
                                                        .on_reply = note_reply, .arg = &answered),
                                           NULL, NULL),
                     0);
    run_until(answered);
}

static bool is_at_rest(void)
{
    const ksettle_controller_stats *stats = operator_stats();
    return operator_fresh() && stats->keys_ready + stats->keys_lagging + stats->runs_open == 0;
}

void operator_settle(void)
{
    run_until(is_at_rest());
}

static bool is_cached(const ksettle_object *object)
{
    const ksettle_object *cached =
        ksettle__caches_get(&tested.controller->context.caches,
                            ksettle__resource_find(tested.client, ksettle_object_kind(object)),
                            cluster_namespace(), ksettle_object_name(object));
    return cached && strtoull(ksettle_object_resource_version(cached), NULL, 10) >=
                         strtoull(ksettle_object_resource_version(object), NULL, 10);
}

void operator_see(const char *reply)
{
    const ksettle_object *object;
    ck_assert_int_eq(ksettle_object_parse(reply, strlen(reply), &object, NULL), 0);
    run_until(is_cached(object));
    ksettle_object_unref(object);
    operator_settle();
}

void operator_end(void)
{
    cluster_client_close(tested.client);
    proxy_stop(tested.proxy);
    tested = (operator_state){0};
}

size_t count_writes(proxy *seen_by)
{
    static const char *const methods[] = {"POST", "PUT", "PATCH", "DELETE"};
    size_t count = 0;
    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++) {
        count += proxy_count(seen_by, textf("%s /api/", methods[i]));
        count += proxy_count(seen_by, textf("%s /apis/apps/", methods[i]));
        count += proxy_count(seen_by, textf("%s /apis/example.com/", methods[i]));
    }
    return count;
}

const char *put_subject(const char *name, const char *value)
{
    return cluster_request("APPLY",
                           textf("{apiVersion: v1, kind: ConfigMap, data: {value: '%s'},"
                                 " metadata: {name: %s, labels: {role: subject}}}",
                                 value, name),
                           "/api/v1/~/configmaps/%s", name);
}

const char *put_site(const char *name, const char *image, int replicas)
{
    return cluster_request("APPLY",
                           textf("{apiVersion: example.com/v1, kind: Site, metadata: {name: %s},"
                                 " spec: {image: '%s', replicas: %d}}",
                                 name, image, replicas),
                           SITES "/%s", name);
}

json_t *secret_with(const char *name, const char *members)
{
    json_t *secret = json_loads(textf("{%s}", members), 0, NULL);
    ck_assert_ptr_nonnull(secret);
    json_object_update_missing_new(secret, json_pack("{s:s, s:s, s:{s:s}}", "apiVersion", "v1",
                                                     "kind", "Secret", "metadata", "name", name));
    return secret;
}

const char *field_of(const char *reply, const char *path)
{
    json_t *document = json_loads(reply, 0, NULL);
    json_t *value = document;
    char *rest = scratch_keep(strdup(path));
    for (const char *key; value && (key = strsep(&rest, "."));)
        value = json_is_array(value) ? json_array_get(value, strtoul(key, NULL, 10))
                                     : json_object_get(value, key);
    const char *text = "";
    if (json_is_string(value))
        text = textf("%s", json_string_value(value));
    else if (value)
        text = scratch_keep(json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_SORT_KEYS));
    json_decref(document);
    return text;
}

const char *fetch_field(const char *collection, const char *name, const char *path)
{
    return field_of(
        cluster_request("GET", NULL, "%s?fieldSelector=metadata.name%%3D%s", collection, name),
        textf("items.0.%s", path));
}

void install_site_crd(void)
{
    cluster_request("APPLY", file_text(EXAMPLE "/crd.yaml"),
                    "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/sites.example.com");
    wait_until(strstr(fetch_field("/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
                                  "sites.example.com", "status.conditions"),
                      "InitialNamesAccepted"));
}

process *site_operator_start(proxy *through, const char *flags)
{
    static const char *token;
    const char *ns = cluster_namespace();
    if (!token) {
        install_site_crd();
        kubectl_with_input(shell("sed 's/site-operator/%s/g' '%s'", ns, EXAMPLE "/rbac.yaml"),
                           "apply --server-side -f -");
        token = field_of(cluster_request("POST", "{}", "/api/v1/~/serviceaccounts/%s/token", ns),
                         "status.token");
    }
    return process_start("env KUBECONFIG='%s' '%s' --namespace %s %s",
                         cluster_kubeconfig_for(proxy_url(through), token),
                         TEST_BINARY_DIR "/site-operator", ns, flags);
}
