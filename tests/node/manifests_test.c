/*
 * Runs manifests/ on the real node, under the restricted Pod Security level. Only the names and the
 * images are changed. KSETTLE_TEST_IMAGE may name an image that the node has, such as the project's
 * own; otherwise one is made of the command at hand.
 */
#include "support/cluster.h"
#include "support/loop.h"
#include "support/node.h"
#include "support/records.h"
#include "support/scratch.h"
#include "support/suite.h"
#include "support/watcher.h"

#include <stdlib.h>
#include <unistd.h>

#define STATEFUL_SETS "group: apps, resource: statefulsets"

static const char *ksettle_image(void)
{
    const char *image = getenv("KSETTLE_TEST_IMAGE");
    if (image)
        return image;
    /* The tests of one run share it. */
    image = textf("ksettle:%s", node_run());
    if (strstr(cluster_request("GET", NULL, "/api/v1/namespaces?labelSelector=ksettle-image=%s",
                               node_run()),
               "\"uid\""))
        return image;
    const char *root = scratch_path("image");
    shell("mkdir -p %s && cd %s && strip -o ksettle '%s/ksettle' && ldd ./ksettle | grep -o '/[^ "
          "]*' >../files && "
          "{ ls \"$(pkg-config --variable=libdir libwebsockets)\"/*evlib_uv.so >>../files || true; "
          "} && "
          "xargs cp --dereference --parents -t . <../files",
          root, root, TEST_BINARY_DIR);
    node_import(image, root, "/ksettle");
    kubectl("label namespace %s ksettle-image=%s", cluster_namespace(), node_run());
    return image;
}

/* An overlay moves everything into the test's namespace, as a user's would into theirs. */
static void apply_overlay(const char *resources, const char *more)
{
    const char *image = ksettle_image();
    const char *tag = strrchr(image, ':');
    const char *images =
        textf("{name: ksettle, newName: '%.*s', newTag: '%s'}", (int)(tag - image), image, tag + 1);
    for (const char *const *name = KSETTLE_LIST("shop", "worker", "nginx", "redis", "busybox");
         *name; name++)
        images = textf("%s, {name: %s, newName: busybox, newTag: test}", images, *name);
    scratch_write("kustomization.yaml", textf("{resources: [%s], namespace: %s, images: [%s], %s}",
                                              resources, cluster_namespace(), images, more));
    kubectl("apply --warnings-as-errors -k %s", scratch_dir());
}

static void install(const char *folder)
{
    const char *ns = cluster_namespace();
    kubectl("label namespace %s pod-security.kubernetes.io/enforce=restricted "
            "pod-security.kubernetes.io/warn=restricted",
            ns);
    shell("cp -R '%s/manifests/%s' %s", TEST_SOURCE_DIR, folder, scratch_path("base"));
    apply_overlay("base", textf("nameSuffix: -%s", ns));
}

static void allow_plain_pods(void)
{
    kubectl(
        "label namespace %s pod-security.kubernetes.io/enforce- pod-security.kubernetes.io/warn-",
        cluster_namespace());
}

/* The value at a path such as "status.phase", in the first pod that matches; or "". */
static const char *pod_field(const char *selector, const char *path)
{
    json_t *list = json_loads(
        cluster_request("GET", NULL, "/api/v1/~/pods?labelSelector=%s", selector), 0, NULL);
    const json_t *at = json_array_get(json_object_get(list, "items"), 0);
    char *rest = scratch_keep(strdup(path));
    for (const char *key; (key = strsep(&rest, "."));) {
        if (json_is_array(at))
            at = json_array_get(at, strtoul(key, NULL, 10));
        else
            at = json_object_get(at, key);
    }
    const char *value = "";
    if (json_is_string(at))
        value = textf("%s", json_string_value(at));
    else if (at)
        value = scratch_keep(json_dumps(at, JSON_ENCODE_ANY));
    json_decref(list);
    return value;
}

/* Pods take seconds, and each look costs the API server more than wait_until() assumes. */
#define await(condition) wait_until((condition) || (usleep(300 * 1000), false))

static void await_field(const char *selector, const char *path, const char *text)
{
    await(strstr(pod_field(selector, path), text));
}

static const char *log_of(const char *selector)
{
    await(*pod_field(selector, "status.containerStatuses.0.containerID") ||
          *pod_field(selector, "status.initContainerStatuses.0.containerID"));
    return cluster_request("GET", NULL, "/api/v1/~/pods/%s/log?container=ksettle",
                           pod_field(selector, "metadata.name"));
}

static watcher sidecar_of(const char *selector)
{
    await(strstr(log_of(selector), "listening on"));
    return (watcher){.url = textf("http://%s:9440", pod_field(selector, "status.podIP"))};
}

/* `action` is the members of a SubjectAccessReview's resourceAttributes. */
static void assert_forbidden(const char *selector, const char *action)
{
    const char *ns = cluster_namespace();
    const char *review = textf(
        "spec: {user: 'system:serviceaccount:%s:%s', resourceAttributes: {namespace: %s, %s}}", ns,
        pod_field(selector, "spec.serviceAccountName"), ns, action);
    assert_contains(
        cluster_request("POST", review, "/apis/authorization.k8s.io/v1/subjectaccessreviews"),
        "\"allowed\":false");
}

static void apply_database(int replicas, const char *image)
{
    cluster_request(
        "APPLY",
        textf("{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: %d, "
              "selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}, spec: "
              "{terminationGracePeriodSeconds: 0, containers: [{name: main, image: '%s', "
              "readinessProbe: {exec: {command: ['true']}, periodSeconds: 2, timeoutSeconds: "
              "60}}]}}}}",
              replicas, image),
        "/apis/apps/v1/~/statefulsets/db");
}

START_TEST(the_sidecar_holds_its_pod_back_until_the_database_serves)
{
    const char *shop = "app=shop";
    apply_database(0, NODE_IMAGE);
    install("sidecar");
    const watcher sidecar = sidecar_of(shop);
    await(strstr(watcher_get(sidecar, "/status").body, "\"observedGeneration\":1"));
    ck_assert_int_eq(watcher_get(sidecar, "/gate").status, 503);
    ck_assert_str_eq(pod_field(shop, "status.containerStatuses.0.containerID"), "");
    assert_forbidden(shop, "verb: list, " STATEFUL_SETS);
    assert_forbidden(shop, "verb: patch, name: db, " STATEFUL_SETS);

    allow_plain_pods();
    apply_database(2, NODE_IMAGE);
    await_field(shop, "status.containerStatuses.0.ready", "true");
    assert_contains(
        kubectl(
            "exec %s -c shop -- sh -c 'cat /run/ksettle/status.json; test ! -e /var/run/secrets'",
            pod_field(shop, "metadata.name")),
        "{\"fresh\":true,\"ready\":true,");

    /* The rollout stops for good with one of the two pods replaced. */
    await(strstr(watcher_get(sidecar, "/status").body, "\"available\":2"));
    apply_database(2, "absent:1");
    await(strstr(watcher_get(sidecar, "/status").body, "\"updated\":1,\"ready\":1,"));
    ck_assert_int_eq(watcher_get(sidecar, "/gate").status, 200);
    ck_assert_str_eq(pod_field(shop, "status.initContainerStatuses.0.restartCount"), "0");
    assert_lacks(log_of(shop), "permission");
}
END_TEST

START_TEST(the_init_container_ends_when_the_database_serves)
{
    const char *worker = "app=worker";
    apply_database(0, NODE_IMAGE);
    install("init-gate");
    await(strstr(log_of(worker), "statefulset/db progressing"));
    assert_forbidden(worker, "verb: list, " STATEFUL_SETS);
    allow_plain_pods();
    ck_assert_str_eq(pod_field(worker, "status.containerStatuses.0.containerID"), "");
    apply_database(1, NODE_IMAGE);
    await_field(worker, "status.containerStatuses.0.ready", "true");
    ck_assert_str_eq(pod_field(worker, "status.initContainerStatuses.0.restartCount"), "0");
    assert_lacks(log_of(worker), "permission");
}
END_TEST

/* A missing volume is told of only by an event, so this cause takes every rule for causes. */
START_TEST(the_job_explains_the_samples_and_passes_with_them)
{
    const char *job = "job-name";
    install("gate-job");
    await(*pod_field(job, "metadata.name"));
    assert_forbidden(job, "verb: list, resource: secrets");
    allow_plain_pods();
    shell("cp -R '%s/manifests/samples' %s", TEST_SOURCE_DIR, scratch_dir());
    kubectl("apply --dry-run=server -f %s", scratch_path("samples"));
    apply_overlay("samples/deployment.yaml, samples/statefulset.yaml, samples/daemonset.yaml",
                  "replicas: [{name: web, count: 1}, {name: db, count: 1}], "
                  "patches: [{target: {name: web}, patch: '["
                  "{\"op\": \"add\", \"path\": \"/spec/template/spec/volumes\", \"value\": "
                  "[{\"name\": \"v\", \"configMap\": {\"name\": \"settings\"}}]}, "
                  "{\"op\": \"add\", \"path\": \"/spec/template/spec/containers/0/volumeMounts\", "
                  "\"value\": [{\"name\": \"v\", \"mountPath\": \"/v\"}]}]'}]");
    await(strstr(log_of(job), "FailedMount"));
    kubectl("create configmap settings");
    await_field(job, "status.phase", "Succeeded");
    assert_lacks(log_of(job), "permission");
    await_field("app=agent", "status.phase", "Running");
}
END_TEST

START_TEST(the_watchers_shards_cover_everything_once_and_find_causes)
{
    const char *ns = cluster_namespace();
    for (int i = 0; i < 10; i++)
        apply_deployment(textf("app-%d", i), 0, NODE_IMAGE);
    apply_database(1, "absent:1");
    await(*pod_field("app=db", "metadata.name"));
    install("watcher");
    /* This node enforces no policy, so it shows only that the policy selects the shards. */
    assert_contains(kubectl("get networkpolicy -o jsonpath='{.items[0].spec.podSelector}'"),
                    "{\"app.kubernetes.io/name\":\"ksettle\"}");

    const char *all = "";
    for (int i = 0; i < 3; i++) {
        const char *shard = textf("apps.kubernetes.io/pod-index=%d,app.kubernetes.io/name", i);
        await_field(shard, "status.containerStatuses.0.ready", "true");
        const watcher sidecar = sidecar_of(shard);
        all = textf("%s%s", all, watcher_get(sidecar, "/metrics").body);
        const char *db = textf("/status?target=sts/%s/db", ns);
        await(!strstr(watcher_get(sidecar, db).body, "\"name\":\"db\"") ||
              strstr(watcher_get(sidecar, db).body, "\"pods\":[\"db-0\"]"));
        assert_lacks(log_of(shard), "permission");
        assert_forbidden(shard, "verb: get, resource: pods, subresource: log");
    }
    ck_assert_uint_eq(count_occurrences(all, textf("\"%s\",name=\"db\",state=", ns)), 1);
    for (int i = 0; i < 10; i++)
        ck_assert_uint_eq(count_occurrences(all, textf("\"%s\",name=\"app-%d\",state=", ns, i)), 1);
    kubectl("delete clusterrole,clusterrolebinding ksettle-watcher-%s", ns);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_sidecar_holds_its_pod_back_until_the_database_serves);
    tcase_add_test(tests, the_init_container_ends_when_the_database_serves);
    tcase_add_test(tests, the_job_explains_the_samples_and_passes_with_them);
    tcase_add_test(tests, the_watchers_shards_cover_everything_once_and_find_causes);
}
