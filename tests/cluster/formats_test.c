/* JSON and protobuf give the same records for the same objects from the real server. */
#include "base/macros.h"
#include "support/cluster.h"
#include "support/loop.h"
#include "support/reading.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <ksettle.h>

#define TIME "'2024-01-02T03:04:05Z'"
#define CONDITION(type, more)                                                                      \
    "conditions: [{type: " type ", status: 'False', reason: Why, message: 'é \"x\"', "            \
    "lastTransitionTime: " TIME more "}]"
#define TEMPLATE(more)                                                                             \
    "template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]" more "}}"
#define WORKLOAD "selector: {matchLabels: {app: a}}, " TEMPLATE("")
#define TARGET "scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: 9"
#define REPLICAS "observedGeneration: 1, replicas: 9, readyReplicas: 7, availableReplicas: 6, "
#define ADDRESS "loadBalancer: {ingress: [{hostname: lb.example}]}"

/* Each is compared as it is created, when its status is all zeros, and then with this status. */
static const struct {
    const char *api_version, *kind, *plural;
    bool namespaced;
    const char *spec, *status;
    const char *shown; /* proves that the status arrived */
} kinds[] = {
    {"apps/v1", "Deployment", "deployments", true, "replicas: 0, paused: true, " WORKLOAD,
     REPLICAS "updatedReplicas: 8, unavailableReplicas: 3, collisionCount: 0, " CONDITION(
         "Progressing", ", lastUpdateTime: '2024-02-02T00:00:00Z'"),
     "paused Paused"},
    {"apps/v1", "ReplicaSet", "replicasets", true, "replicas: 9, " WORKLOAD,
     REPLICAS "fullyLabeledReplicas: 8, " CONDITION("ReplicaFailure", ""), "6 of 9"},
    {"v1", "ReplicationController", "replicationcontrollers", true, "replicas: 9, " TEMPLATE(""),
     REPLICAS CONDITION("ReplicaFailure", ""), "6 of 9"},
    {"apps/v1", "StatefulSet", "statefulsets", true,
     "replicas: 9, updateStrategy: {rollingUpdate: {partition: 2}}, " WORKLOAD,
     REPLICAS "currentReplicas: 5, updatedReplicas: 4, currentRevision: a, updateRevision: b, "
              "collisionCount: 1, " CONDITION("Odd", ""),
     "4 of 7"},
    {"apps/v1", "DaemonSet", "daemonsets", true, "updateStrategy: {type: OnDelete}, " WORKLOAD,
     "observedGeneration: 1, desiredNumberScheduled: 5, currentNumberScheduled: 6, numberReady: 7, "
     "updatedNumberScheduled: 2, numberAvailable: 8, numberUnavailable: 3, numberMisscheduled: 1",
     "AwaitingDeletion"},
    {"autoscaling/v1", "HorizontalPodAutoscaler", "horizontalpodautoscalers", true, TARGET,
     "currentReplicas: 2, desiredReplicas: 3, currentCPUUtilizationPercentage: 0, "
     "lastScaleTime: " TIME,
     "Percentage\":0"},
    {"autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers", true, TARGET,
     "desiredReplicas: 3, currentMetrics: [{type: Resource, resource: {name: cpu, "
     "current: {averageUtilization: 40}}}], " CONDITION("ScalingActive", ""),
     "Percentage\":40"},
    {"batch/v1", "Job", "jobs", true,
     "completions: 4, parallelism: 2, " TEMPLATE(", restartPolicy: Never"),
     "active: 2, ready: 0, succeeded: 1, failed: 3, uncountedTerminatedPods: {failed: [a]}, "
     "startTime: " TIME ", " CONDITION("Suspended", ", lastProbeTime: " TIME),
     "1 of 4 pods succeeded, 2 active, 4 failed"},
    {"v1", "Pod", "pods", true, "containers: [{name: a, image: a}]",
     "phase: Running, containerStatuses: [{name: a, image: a, imageID: a, ready: false, "
     "restartCount: 2, state: {waiting: {reason: CrashLoopBackOff, message: m}}, "
     "lastState: {terminated: {exitCode: -1}}}], " CONDITION("Ready", ""),
     "code -1"},
    {"v1", "Service", "services", true,
     "type: LoadBalancer, externalIPs: [192.0.2.7], ports: [{port: 80}]",
     ADDRESS ", " CONDITION("Odd", ", observedGeneration: 1"), "lb.example"},
    {"networking.k8s.io/v1", "Ingress", "ingresses", true,
     "defaultBackend: {service: {name: a, port: {number: 80}}}", ADDRESS, "lb.example"},
    {"v1", "PersistentVolumeClaim", "persistentvolumeclaims", true,
     "accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}",
     "phase: Lost, " CONDITION("Resizing", ""), "Lost"},
    {"policy/v1", "PodDisruptionBudget", "poddisruptionbudgets", true, "minAvailable: 1",
     "observedGeneration: 1, currentHealthy: 1, desiredHealthy: 2, expectedPods: 3", "1 pods"},
    {"v1", "PersistentVolume", "persistentvolumes", false,
     "accessModes: [ReadWriteOnce], capacity: {storage: 1Mi}, hostPath: {path: /a}",
     "phase: Failed, reason: Why, message: words", "(Why): words"},
    {"storage.k8s.io/v1", "VolumeAttachment", "volumeattachments", false,
     "attacher: disk.example, nodeName: a, source: {persistentVolumeName: a}",
     "attached: false, attachError: {message: words}", "attach: words"},
    {"v1", "Node", "nodes", false, "unschedulable: true",
     CONDITION("Ready", ", lastHeartbeatTime: " TIME), "lastHeartbeatTime"},
    {"v1", "ResourceQuota", "resourcequotas", true, "hard: {secrets: 9}", "used: {secrets: 1}",
     "Exists"},
};

typedef struct watcher {
    ksettle_client *client;
    ksettle_informer *informer;
} watcher;

/* JSON first; then protobuf, over a WebSocket and over HTTP. */
enum {
    WATCHERS = 3
};

static void open_clients(watcher *watchers)
{
    for (int i = 0; i < WATCHERS; i++) {
        const ksettle_client_opts *opts = KSETTLE_OPTS(
            ksettle_client_opts, .kubeconfig = cluster_kubeconfig(), .json_only = i == 0,
            .watch_transport = i == 1 ? KSETTLE_TRANSPORT_WEBSOCKET : KSETTLE_TRANSPORT_HTTP);
        ck_assert_int_eq(ksettle_client_new(test_loop(), opts, &watchers[i].client, NULL), 0);
        watchers[i].informer = NULL;
    }
}

static void watch(watcher *watchers, const char *resource, ksettle_detail detail)
{
    for (int i = 0; i < WATCHERS; i++) {
        ksettle_informer_close(watchers[i].informer);
        const ksettle_informer_opts *opts =
            KSETTLE_OPTS(ksettle_informer_opts, .resource = resource, .detail = detail);
        ck_assert_int_eq(
            ksettle_informer_start(watchers[i].client, opts, &watchers[i].informer, NULL), 0);
    }
}

/* Waits until all hold that version of an object, and gives the description that they share. */
static const char *agreed(const watcher *watchers, const char *ns, const char *name,
                          const char *version)
{
    const char *first = NULL;
    for (int i = 0; i < WATCHERS; i++) {
        const ksettle_object *object;
        run_until((object = ksettle_informer_get(watchers[i].informer, ns, name)) &&
                  strcmp(ksettle_object_resource_version(object), version) == 0);
        ksettle__buffer text = {0};
        describe_object(&text, object);
        first = first ? first : text.data;
        ck_assert_str_eq(scratch_keep(text.data), first);
    }
    return first;
}

static const char *version_in(const char *reply)
{
    const ksettle_object *object;
    ck_assert_int_eq(ksettle_object_parse(reply, strlen(reply), &object, NULL), 0);
    const char *version = textf("%s", ksettle_object_resource_version(object));
    ksettle_object_unref(object);
    return version;
}

static void compare_kind(watcher *watchers, size_t index)
{
    const char *api_version = kinds[index].api_version;
    const char *slash = strchr(api_version, '/');
    const char *name = textf("object-%zu", index);
    const char *ns = kinds[index].namespaced ? cluster_namespace() : NULL;
    const char *path = textf("/%s/%s/%s%s/%s", slash ? "apis" : "api", api_version, ns ? "~/" : "",
                             kinds[index].plural, name);
    const char *head =
        textf("apiVersion: %s, kind: %s, metadata: {name: %s, labels: {a: '', b: c}, "
              "annotations: {d: \"\\0\\U0001F600\"}, finalizers: [example.com/e], "
              "ownerReferences: [{apiVersion: v1, kind: K, name: o, uid: u, controller: true}]}",
              api_version, kinds[index].kind, name);
    const char *resource = slash ? textf("%s.%s.%.*s", kinds[index].plural, slash + 1,
                                         (int)(slash - api_version), api_version)
                                 : kinds[index].plural;

    const char *reply = cluster_request(
        "APPLY", textf("# YAML\n{%s, spec: {%s}}", head, kinds[index].spec), "%s", path);
    watch(watchers, resource, KSETTLE_DETAIL_STATUS);
    assert_contains(agreed(watchers, ns, name, version_in(reply)), "owner v1 K o u 1 0");
    reply = cluster_request("APPLY",
                            textf("# YAML\n{apiVersion: %s, kind: %s, status: {%s}}", api_version,
                                  kinds[index].kind, kinds[index].status),
                            "%s/status", path);
    assert_contains(agreed(watchers, ns, name, version_in(reply)), kinds[index].shown);
    watch(watchers, resource, KSETTLE_DETAIL_METADATA);
    assert_contains(agreed(watchers, ns, name, version_in(reply)), "status {}");
}

/* The server writes the status of these two itself. */
static void compare_definition(watcher *watchers)
{
    kubectl_apply(
        "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n"
        "metadata: {name: ws.example.com}\nspec: {group: example.com, scope: Cluster, "
        "names: {plural: ws, kind: W, shortNames: [x, z], categories: [c]}, versions: [{name: "
        "v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}");
    kubectl("wait --for=condition=Established --timeout=90s crd/ws.example.com");
    watch(watchers, "customresourcedefinitions", KSETTLE_DETAIL_STATUS);
    const char *version = version_in(kubectl("get -o json crd/ws.example.com"));
    assert_contains(agreed(watchers, NULL, "ws.example.com", version), "[\"x\",\"z\"]");

    watch(watchers, "apiservices", KSETTLE_DETAIL_STATUS);
    version = version_in(kubectl("get -o json apiservice/v1.apps"));
    assert_contains(agreed(watchers, NULL, "v1.apps", version), "ready Available");

    version = version_in(cluster_request("APPLY",
                                         "apiVersion: example.com/v1\nkind: W\nmetadata: {name: w}",
                                         "/apis/example.com/v1/ws/w"));
    watch(watchers, "ws.example.com", KSETTLE_DETAIL_METADATA);
    assert_contains(agreed(watchers, NULL, "w", version), "example.com/v1 W /w");
}

START_TEST(every_built_in_kind_reads_the_same)
{
    /* Controllers would write over the statuses. */
    cluster_start_private("--no-controllers");
    watcher watchers[WATCHERS];
    open_clients(watchers);
    for (size_t i = 0; i < KSETTLE__COUNT(kinds); i++)
        compare_kind(watchers, i);
    compare_definition(watchers);
    for (int i = 0; i < WATCHERS; i++) {
        ksettle_informer_close(watchers[i].informer);
        ksettle_client_close(watchers[i].client);
    }
    loop_close();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_built_in_kind_reads_the_same);
}
