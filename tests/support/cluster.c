#include "support/cluster.h"

#include "base/buffer.h"
#include "support/kubeconfig.h"
#include "support/loop.h"
#include "support/node.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <curl/curl.h>
#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

static const char *private_dir;
static const char *test_namespace;
static const char *test_kubeconfig;

static const char *path_of(const char *name)
{
    const char *dir = private_dir ? private_dir : getenv("KSETTLE_TEST_CLUSTER");
    ck_assert_msg(dir && *dir, "this test needs a cluster: use scripts/test, or run "
                               "`scripts/cluster start DIR` and set KSETTLE_TEST_CLUSTER=DIR");
    return textf("%s/%s", dir, name);
}

static const char *read_setting(const char *name)
{
    const char *text = file_text(path_of(name));
    ck_assert_msg(*text, "%s is missing: is that a cluster's folder?", path_of(name));
    return textf("%.*s", (int)strcspn(text, "\n"), text);
}

static size_t collect(char *data, size_t size, size_t count, void *body)
{
    return ksettle__buffer_append(body, data, size * count) ? size * count : 0;
}

static struct curl_slist *request_headers(const char *method)
{
    const char *type = strcmp(method, "APPLY") == 0   ? "apply-patch+yaml"
                       : strcmp(method, "PATCH") == 0 ? "merge-patch+json"
                                                      : "yaml";
    struct curl_slist *headers =
        curl_slist_append(NULL, textf("Content-Type: application/%s", type));
    return curl_slist_append(headers,
                             textf("Authorization: Bearer %s", read_setting("admin.token")));
}

/* It shares nothing with the library, so that a test's view of the cluster is independent. */
static const char *try_request(const char *method, const char *body, const char *path, long *status)
{
    const bool applies = strcmp(method, "APPLY") == 0;
    struct curl_slist *headers = request_headers(method);
    ksettle__buffer reply = {0};
    CURL *curl = curl_easy_init();
    curl_easy_setopt(
        curl, CURLOPT_URL,
        textf("%s%s%s", read_setting("url"), path, applies ? "?fieldManager=test&force=true" : ""));
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, applies ? "PATCH" : method);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    if (body)
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
    curl_easy_setopt(curl, CURLOPT_CAINFO, path_of("ca.crt"));
    curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)PATIENCE_MS);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply);

    const CURLcode rc = curl_easy_perform(curl);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, status);
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    ck_assert_msg(rc == CURLE_OK, "%s %s: %s", method, path, curl_easy_strerror(rc));
    return scratch_keep(ksettle__buffer_take(&reply));
}

/* A real server answers 429 for the first second of a new resource. */
static const char *request(const char *method, const char *body, const char *path)
{
    long status;
    const char *reply;
    wait_until((reply = try_request(method, body, path, &status)) && status != 429);
    ck_assert_msg(status < 300, "%s %s: %.2000s", method, path, reply);
    return reply;
}

/* The string at `outer`.`inner`. */
static const char *string_in(const char *json, const char *outer, const char *inner)
{
    json_t *root = json_loads(json, 0, NULL);
    const char *value = json_string_value(json_object_get(json_object_get(root, outer), inner));
    ck_assert_msg(value, "no %s.%s in %.2000s", outer, inner, json);
    value = textf("%s", value);
    json_decref(root);
    return value;
}

static bool exists(const char *resource)
{
    long status;
    try_request("GET", NULL, textf("/api/v1/namespaces/%s/%s", test_namespace, resource), &status);
    return status == 200;
}

static void join(void)
{
    if (test_namespace)
        return;
    const char *body = textf("metadata: {generateName: test-, labels: {run: '%s'}}", node_run());
    test_namespace = string_in(request("POST", body, "/api/v1/namespaces"), "metadata", "name");
    /* A real node's pods mount these. */
    if (access(path_of("node"), F_OK) == 0)
        wait_until(exists("serviceaccounts/default") && exists("configmaps/kube-root-ca.crt"));
    test_kubeconfig = cluster_kubeconfig_for(NULL, NULL);
    setenv("KUBECONFIG", test_kubeconfig, true);
}

void cluster_start_private(const char *options)
{
    ck_assert_msg(!test_namespace, "the test is on a cluster already");
    private_dir = scratch_path("cluster");
    const char *simulator = TEST_BINARY_DIR "/node-simulator";
    shell("'%s/scripts/cluster' start --attached --simulator '%s' %s '%s'", TEST_SOURCE_DIR,
          access(simulator, X_OK) == 0 ? simulator : "", options ? options : "", private_dir);
    join();
}

void cluster_control(const char *command)
{
    ck_assert_msg(private_dir, "other tests use this cluster: call cluster_start_private()");
    shell("'%s/scripts/cluster' %s '%s'", TEST_SOURCE_DIR, command, private_dir);
}

const char *cluster_namespace(void)
{
    join();
    return test_namespace;
}

const char *cluster_url(void)
{
    join();
    return read_setting("url");
}

const char *cluster_file(const char *name)
{
    join();
    return path_of(name);
}

const char *cluster_kubeconfig(void)
{
    join();
    return test_kubeconfig;
}

const char *cluster_kubeconfig_for(const char *url, const char *token)
{
    return kubeconfig_write(&(kubeconfig_opts){
        .url = url ? url : cluster_url(),
        .ca = path_of("ca.crt"),
        .token = token ? token : read_setting("admin.token"),
        .ns = cluster_namespace(),
    });
}

const char *cluster_request(const char *method, const char *body, const char *path_format, ...)
{
    FORMAT_ARGUMENTS(path, path_format);
    const char *ns = cluster_namespace();
    const char *mark = strchr(path, '~');
    return request(method, body,
                   mark ? textf("%.*snamespaces/%s%s", (int)(mark - path), path, ns, mark + 1)
                        : path);
}

static bool may_use_marker(const char *account, unsigned marker)
{
    const char *review = textf("spec: {user: 'system:serviceaccount:%s:%s', resourceAttributes: "
                               "{namespace: %s, group: rig.test, resource: markers, verb: v%u}}",
                               test_namespace, account, test_namespace, marker);
    return strstr(request("POST", review, "/apis/authorization.k8s.io/v1/subjectaccessreviews"),
                  "RBAC: allowed");
}

/* The authorizer reads Roles from a cache. A rule that is new each time shows when it caught up. */
const char *cluster_account(const char *name, const char *rules)
{
    static unsigned marker;
    marker++;
    const char *start = strchr(rules, '[');
    ck_assert_msg(start, "rules are a list in brackets");
    const char *rbac = "rbac.authorization.k8s.io";
    const char *named = textf("metadata: {name: '%s'}", name);

    cluster_request("APPLY", textf("apiVersion: v1\nkind: ServiceAccount\n%s", named),
                    "/api/v1/~/serviceaccounts/%s", name);
    cluster_request("APPLY",
                    textf("apiVersion: %s/v1\nkind: Role\n%s\n"
                          "rules: [{apiGroups: [rig.test], resources: [markers], verbs: [v%u]}, %s",
                          rbac, named, marker, start + 1),
                    "/apis/%s/v1/~/roles/%s", rbac, name);
    cluster_request("APPLY",
                    textf("apiVersion: %s/v1\nkind: RoleBinding\n%s\n"
                          "roleRef: {apiGroup: %s, kind: Role, name: '%s'}\n"
                          "subjects: [{kind: ServiceAccount, name: '%s'}]",
                          rbac, named, rbac, name, name),
                    "/apis/%s/v1/~/rolebindings/%s", rbac, name);
    wait_until(may_use_marker(name, marker));
    return string_in(
        cluster_request("POST", "spec: {}", "/api/v1/~/serviceaccounts/%s/token", name), "status",
        "token");
}

const char *kubectl_with_input(const char *input, const char *format, ...)
{
    FORMAT_ARGUMENTS(arguments, format);
    process *child =
        process_start("env KUBECONFIG='%s' KUBECACHEDIR='%s' '%s' %s", cluster_kubeconfig(),
                      path_of("cache"), path_of("bin/kubectl"), arguments);
    process_feed(child, input);
    return process_result(child);
}

const char *kubectl(const char *format, ...)
{
    FORMAT_ARGUMENTS(arguments, format);
    return kubectl_with_input("", "%s", arguments);
}

void kubectl_apply(const char *format, ...)
{
    FORMAT_ARGUMENTS(yaml, format);
    kubectl_with_input(yaml, "apply --validate=false -f -");
}

void release_pods(const char *name)
{
    const char *path = textf("/api/v1/namespaces/%s/pods", cluster_namespace());
    json_t *list =
        json_loads(request("GET", NULL, textf("%s?labelSelector=app=%s", path, name)), 0, NULL);
    size_t i;
    json_t *pod;
    json_array_foreach (json_object_get(list, "items"), i, pod) {
        const json_t *pod_name = json_object_get(json_object_get(pod, "metadata"), "name");
        long status;
        try_request("PATCH", "{\"metadata\":{\"annotations\":{\"simulator/released\":\"true\"}}}",
                    textf("%s/%s", path, json_string_value(pod_name)), &status);
        ck_assert(status == 200 || status == 404); /* releasing one may end another */
    }
    json_decref(list);
}
