/*
 * Applies manifests/ under the restricted Pod Security level, and then does a kubelet's part: it
 * runs the arguments of the admitted pod's ksettle container as that pod's service account.
 */
#include "support/cluster.h"
#include "support/loop.h"
#include "support/records.h"
#include "support/scratch.h"
#include "support/suite.h"
#include "support/watcher.h"

#define STATEFUL_SETS "group: apps, resource: statefulsets"

/* An overlay moves everything into the test's namespace, as a user's would into theirs. */
static void install(const char *folder)
{
    const char *ns = cluster_namespace();
    kubectl("label namespace %s pod-security.kubernetes.io/enforce=restricted "
            "pod-security.kubernetes.io/warn=restricted",
            ns);
    shell("cp -R '%s/manifests/%s' %s", TEST_SOURCE_DIR, folder, scratch_path("base"));
    scratch_write("overlay/kustomization.yaml",
                  textf("{resources: [../base], namespace: %s, nameSuffix: -%s, "
                        "images: [{name: ksettle, newName: held}]}",
                        ns, ns));
    kubectl("apply --warnings-as-errors -k %s", scratch_path("overlay"));
    wait_until(*kubectl("get pods -o name"));
}

static void allow_plain_pods(void)
{
    kubectl("label namespace %s pod-security.kubernetes.io/enforce- "
            "pod-security.kubernetes.io/warn-",
            cluster_namespace());
}

typedef struct container {
    json_t *spec;
    const char *account;
    const char *arguments; /* for sh */
} container;

static json_t *find_ksettle(const json_t *pod_spec)
{
    for (const char *const *key = KSETTLE_LIST("initContainers", "containers"); *key; key++) {
        json_t *first = json_array_get(json_object_get(pod_spec, *key), 0);
        if (strcmp(record_text(first, "name"), "ksettle") == 0)
            return first;
    }
    ck_abort_msg("the pod has no ksettle container");
    return NULL;
}

/* Only the port and the volume's place differ from the pod's. */
static container read_container(void)
{
    const json_t *list =
        file_json(scratch_write("pods", cluster_request("GET", NULL, "/api/v1/~/pods")));
    const json_t *pod = json_object_get(json_array_get(json_object_get(list, "items"), 0), "spec");
    container made = {find_ksettle(pod), record_text(pod, "serviceAccountName"), ""};
    ck_assert_str_eq(record_text(made.spec, "image"), "held:1.0.0");
    const json_t *port = json_array_get(json_object_get(made.spec, "ports"), 0);
    const char *listen =
        textf("--listen=:%d", (int)json_integer_value(json_object_get(port, "containerPort")));
    size_t i;
    json_t *value;
    json_array_foreach (json_object_get(made.spec, "args"), i, value) {
        const char *word = json_string_value(value);
        if (strcmp(word, listen) == 0)
            word = "--listen=127.0.0.1:0";
        else if (strcmp(word, "--status-file=/run/ksettle/status.json") == 0)
            word = textf("--status-file=%s", scratch_path("status.json"));
        made.arguments = textf("%s '%s'", made.arguments, word);
    }
    return made;
}

/* `action` is the members of a SubjectAccessReview's resourceAttributes. */
static bool may(const container *self, const char *action)
{
    const char *ns = cluster_namespace();
    const char *review = textf("spec: {user: 'system:serviceaccount:%s:%s', "
                               "resourceAttributes: {namespace: %s, %s}}",
                               ns, self->account, ns, action);
    return strstr(
        cluster_request("POST", review, "/apis/authorization.k8s.io/v1/subjectaccessreviews"),
        "RBAC: allowed");
}

/* `needed` is something that the account may do once its role is in force. */
static container prepare(const char *folder, const char *needed)
{
    install(folder);
    const container made = read_container();
    wait_until(may(&made, needed));
    ck_assert(!may(&made, "verb: list, resource: secrets"));
    ck_assert(!may(&made, "verb: patch, name: db, " STATEFUL_SETS));
    scratch_write("account/token", kubectl("create token %s", made.account));
    scratch_write("account/ca.crt", file_text(cluster_file("ca.crt")));
    scratch_write("account/namespace", cluster_namespace());
    allow_plain_pods();
    return made;
}

static process *run(const container *self, const char *host_name)
{
    return process_start(
        "env -u KUBECONFIG HOSTNAME=%s KUBERNETES_SERVICE_HOST=127.0.0.1 "
        "KUBERNETES_SERVICE_PORT=%s KSETTLE_SERVICE_ACCOUNT_DIR=%s '%s/ksettle' %s",
        host_name, strrchr(cluster_url(), ':') + 1, scratch_path("account"), TEST_BINARY_DIR,
        self->arguments);
}

static int probe(watcher sidecar, const container *self, const char *name)
{
    const json_t *get = json_object_get(json_object_get(self->spec, name), "httpGet");
    const json_t *port = json_array_get(json_object_get(self->spec, "ports"), 0);
    ck_assert_str_eq(record_text(get, "port"), record_text(port, "name"));
    return watcher_get(sidecar, record_text(get, "path")).status;
}

START_TEST(the_sidecar_holds_its_pod_back_until_the_database_is_ready)
{
    const container ksettle = prepare("sidecar", "verb: watch, name: db, " STATEFUL_SETS);
    ck_assert_str_eq(record_text(ksettle.spec, "restartPolicy"), "Always");
    ck_assert(!may(&ksettle, "verb: list, " STATEFUL_SETS));
    const watcher sidecar = watcher_of(run(&ksettle, "shop"));
    process_expect(sidecar.child, "statefulset/db missing");
    ck_assert_int_eq(probe(sidecar, &ksettle, "livenessProbe"), 200);
    ck_assert_int_eq(probe(sidecar, &ksettle, "startupProbe"), 503);
    apply_stateful_set("db", 1, "db");
    wait_until(probe(sidecar, &ksettle, "startupProbe") == 200);
    wait_until(strstr(file_text(scratch_path("status.json")), "\"ready\":true"));
    watcher_stop(sidecar);
    assert_lacks(process_stderr(sidecar.child), "permission");
}
END_TEST

START_TEST(the_init_container_ends_when_the_database_is_ready)
{
    const container ksettle = prepare("init-gate", "verb: watch, name: db, " STATEFUL_SETS);
    ck_assert(!may(&ksettle, "verb: list, " STATEFUL_SETS));
    process *gate = run(&ksettle, "worker");
    process_expect(gate, "statefulset/db missing");
    apply_stateful_set("db", 1, "db");
    assert_exit(gate, 0);
    assert_lacks(process_stderr(gate), "permission");
}
END_TEST

/* A missing volume is told of only by an event, so this cause takes every rule for causes. */
static void apply_deployment_that_lacks_a_volume(void)
{
    kubectl_apply("{apiVersion: apps/v1, kind: Deployment, "
                  "metadata: {name: web, labels: {app.kubernetes.io/part-of: shop}}, "
                  "spec: {selector: {matchLabels: {app: web}}, template: {"
                  "metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: web, "
                  "volumeMounts: [{name: v, mountPath: /v}]}], "
                  "volumes: [{name: v, configMap: {name: settings}}]}}}}");
}

START_TEST(the_job_explains_a_release_and_passes_with_it)
{
    const container ksettle = prepare("gate-job", "verb: get, resource: pods, subresource: log");
    apply_deployment_that_lacks_a_volume();
    process *gate = run(&ksettle, "release-gate");
    process_expect(gate, "FailedMount");
    kubectl("create configmap settings");
    assert_exit(gate, 0);
    assert_lacks(process_stderr(gate), "permission");
}
END_TEST

START_TEST(the_watchers_shards_cover_everything_once)
{
    const container ksettle = prepare("watcher", "verb: watch, " STATEFUL_SETS);
    const char *ns = cluster_namespace();
    ck_assert_str_eq(kubectl("get sts ksettle-%s -o jsonpath={.spec.replicas}", ns), "3");
    for (int i = 0; i < 20; i++)
        apply_deployment(textf("app-%d", i), 0, "web");
    watcher shards[3];
    for (int i = 0; i < 3; i++)
        shards[i] = watcher_of(run(&ksettle, textf("ksettle-%d", i)));

    const char *all = "";
    for (int i = 0; i < 3; i++) {
        wait_until(probe(shards[i], &ksettle, "readinessProbe") == 200);
        ck_assert_int_eq(probe(shards[i], &ksettle, "livenessProbe"), 200);
        const char *metrics = watcher_get(shards[i], "/metrics").body;
        assert_contains(metrics, textf("namespace=\"%s\"", ns));
        all = textf("%s%s", all, metrics);
    }
    for (int i = 0; i < 20; i++)
        ck_assert_uint_eq(count_occurrences(all, textf("\"%s\",name=\"app-%d\",state=", ns, i)), 1);
    /* Other tests' namespaces may crowd this one's causes out, so the rules are asked about. */
    for (const char *const *kind = KSETTLE_LIST("pods", "events", "replicasets, group: apps");
         *kind; kind++)
        ck_assert(may(&ksettle, textf("verb: watch, resource: %s", *kind)));
    for (int i = 0; i < 3; i++) {
        watcher_stop(shards[i]);
        assert_lacks(process_stderr(shards[i].child), "permission");
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_sidecar_holds_its_pod_back_until_the_database_is_ready);
    tcase_add_test(tests, the_init_container_ends_when_the_database_is_ready);
    tcase_add_test(tests, the_job_explains_a_release_and_passes_with_it);
    tcase_add_test(tests, the_watchers_shards_cover_everything_once);
}
