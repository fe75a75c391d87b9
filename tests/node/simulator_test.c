/* The simulator, called here as a function, reports what the real kubelet does of the same pod. */
#include "base/macros.h"
#include "simulator/kubelet.h"
#include "support/cluster.h"
#include "support/loop.h"
#include "support/node.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <stdlib.h>

#define RUNS(script) "image: '" NODE_IMAGE "', command: [sh, -c, '" script "']"
#define IDLES "image: '" NODE_IMAGE "'"
#define MAIN(container) "containers: [{name: main, " container "}]"
#define INIT(container) "initContainers: [{name: init, " container "}], " MAIN(IDLES)

/* The simulator is given the same pod, with `image` for that of its first container. */
static const struct {
    const char *spec;
    const char *image;
    int steps; /* to the state that is compared; 0 is until it settles */
} examples[] = {
    {MAIN(IDLES), "web"},
    {MAIN(IDLES ", readinessProbe: {tcpSocket: {port: 1}}"), "unready"},
    {MAIN(RUNS("exit 3")), "crash"},
    {"volumes: [{name: v, emptyDir: {}}], " MAIN(
         RUNS("[ -e /v/ran ] && exec sleep 999; touch /v/ran; exit 3") ", volumeMounts: [{name: v, "
                                                                       "mountPath: /v}]"),
     "flaky", 3},
    {MAIN("image: '127.0.0.1:1/web:1'"), "unpullable"},
    {"restartPolicy: Never, " MAIN(RUNS("exit 0")), "task"},
    {"restartPolicy: Never, " MAIN(RUNS("exit 3")), "crash"},
    {INIT(RUNS("exit 0")), "task"},
    {INIT(IDLES), "held"},
    {INIT(RUNS("exit 3")), "crash"},
    {INIT(IDLES ", restartPolicy: Always"), "proxy"},
    {"readinessGates: [{conditionType: example.com/open}], " MAIN(IDLES), "web"},
    {MAIN(IDLES ", envFrom: [{secretRef: {name: none}}]"), "web"},
    {"volumes: [{name: v, secret: {secretName: none}}], " MAIN(
         IDLES ", volumeMounts: [{name: v, mountPath: /v}]"),
     "web"},
};

static const char *describe_state(const json_t *state)
{
    const char *name = json_object_iter_key(json_object_iter((json_t *)state));
    if (!name)
        return "none";
    const json_t *details = json_object_get(state, name);
    return textf("%s(%s %lld%s%s)", name, text_at(details, "reason"),
                 json_integer_value(json_object_get(details, "exitCode")),
                 *text_at(details, "startedAt") ? " startedAt" : "",
                 *text_at(details, "finishedAt") ? " finishedAt" : "");
}

/* All that a gate reads of a status, less times, messages and ids. */
static const char *describe(const json_t *status)
{
    static const char *const types[] = {"PodScheduled", "PodReadyToStartContainers", "Initialized",
                                        "ContainersReady", "Ready"};
    static const char *const lists[] = {"initContainerStatuses", "containerStatuses"};
    const char *text = text_at(status, "phase");
    size_t i;
    json_t *entry;
    for (size_t type = 0; type < KSETTLE__COUNT(types); type++)
        json_array_foreach (json_object_get(status, "conditions"), i, entry)
            if (strcmp(text_at(entry, "type"), types[type]) == 0)
                text = textf("%s %s=%s(%s)", text, types[type], text_at(entry, "status"),
                             text_at(entry, "reason"));
    for (size_t list = 0; list < KSETTLE__COUNT(lists); list++)
        json_array_foreach (json_object_get(status, lists[list]), i, entry)
            text = textf("%s; %s ready=%d started=%d restarted=%d id=%d %s, was %s", text,
                         text_at(entry, "name"), json_is_true(json_object_get(entry, "ready")),
                         json_is_true(json_object_get(entry, "started")),
                         json_integer_value(json_object_get(entry, "restartCount")) > 0,
                         *text_at(entry, "containerID") != '\0',
                         describe_state(json_object_get(entry, "state")),
                         describe_state(json_object_get(entry, "lastState")));
    return text;
}

static bool exists(const pod_view *view, const char *kind, const char *name)
{
    (void)view, (void)kind;
    return strcmp(name, "none") != 0;
}

static const char *simulate(const char *created, const char *image, int steps)
{
    json_t *pod = json_loads(created, 0, NULL);
    json_t *containers = json_at(pod, "spec", "initContainers");
    if (!containers)
        containers = json_at(pod, "spec", "containers");
    json_object_set_new(json_array_get(containers, 0), "image", json_string(image));

    /* Each step is a minute after the one before, and so past any delay. */
    json_t *warnings = json_object();
    for (int step = 1; step <= (steps ? steps : 9); step++) {
        const pod_view view = {pod,
                               textf("2000-01-01T00:0%d:30Z", step),
                               "2000-01-01T00:01:30Z",
                               textf("2000-01-01T00:0%d:27Z", step),
                               false,
                               exists};
        json_object_set_new(pod, "status", pod_status(&view, warnings));
    }
    const char *text = describe(json_object_get(pod, "status"));
    json_decref(warnings);
    json_decref(pod);
    return text;
}

/* A real pod goes round its states, so each must show the simulated one at some time. */
START_TEST(both_report_alike)
{
    const char *wanted[KSETTLE__COUNT(examples)];
    for (size_t i = 0; i < KSETTLE__COUNT(examples); i++) {
        const char *body =
            textf("metadata: {name: '%zu'}\nspec: {terminationGracePeriodSeconds: 1, %s}", i,
                  examples[i].spec);
        wanted[i] = simulate(cluster_request("POST", body, "/api/v1/~/pods"), examples[i].image,
                             examples[i].steps);
    }

    const uint64_t since_ms = now_ms();
    for (size_t left = KSETTLE__COUNT(examples); left; uv_sleep(500)) {
        json_t *list = json_loads(cluster_request("GET", NULL, "/api/v1/~/pods"), 0, NULL);
        size_t i;
        json_t *pod;
        json_array_foreach (json_object_get(list, "items"), i, pod) {
            const long index = strtol(text_at(json_object_get(pod, "metadata"), "name"), NULL, 10);
            if (!wanted[index])
                continue;
            const char *real = describe(json_object_get(pod, "status"));
            if (strcmp(real, wanted[index]) == 0) {
                wanted[index] = NULL;
                left--;
                continue;
            }
            ck_assert_msg(now_ms() - since_ms < 2 * (uint64_t)PATIENCE_MS,
                          "%s\nreal:      %s\nsimulated: %s", examples[index].spec, real,
                          wanted[index]);
        }
        json_decref(list);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, both_report_alike);
}
