/* Each image that tests/simulator/README.md lists does what it says. */
#include "base/macros.h"
#include "support/cluster.h"
#include "support/loop.h"
#include "support/scratch.h"
#include "support/suite.h"

typedef struct example {
    const char *name;
    const char *spec;
    const char *first;    /* in the pod's JSON */
    const char *released; /* the same, after the pod is released */
    const char *event;
} example;

#define RUNS(image) "containers: [{name: main, image: '" image "'}]"
#define READY "\"ready\":true"

static const example examples[] = {
    {"plain", RUNS("example.com/crash/web:1"), READY},
    {"slow", RUNS("slow"), READY},
    {"held", RUNS("held"), "\"ready\":false", READY},
    {"unpullable", RUNS("unpullable:9"), "ImagePullBackOff", .event = "manifest unknown"},
    {"crash", RUNS("example.com:5000/crash:2"), "\"lastState\":{\"terminated\":{\"exitCode\":3"},
    {"held-crash", RUNS("held-crash"), "\"ready\":false", "CrashLoopBackOff"},
    {"oom", RUNS("oom"), "\"exitCode\":137,\"reason\":\"OOMKilled\""},
    {"unready", RUNS("unready"), "\"ready\":false", READY, "Readiness probe failed"},
    {"flaky", RUNS("flaky"), "CrashLoopBackOff"},
    {"fragile", RUNS("fragile"), READY, "CrashLoopBackOff"},
    {"succeeds", "restartPolicy: Never, " RUNS("task"), "\"phase\":\"Succeeded\""},
    {"fails", "restartPolicy: Never, " RUNS("crash"), "\"phase\":\"Failed\""},
    {"init", "initContainers: [{name: i, image: held}], " RUNS("web"), "PodInitializing",
     "\"phase\":\"Running\""},
    {"init-crash", "initContainers: [{name: i, image: crash}], " RUNS("web"), "CrashLoopBackOff"},
    {"env", "containers: [{name: main, image: web, envFrom: [{secretRef: {name: late}}]}]",
     "CreateContainerConfigError", READY, "secret \\\"late\\\" not found"},
    {"mount", "volumes: [{name: v, configMap: {name: late}}], " RUNS("web"), "ContainerCreating",
     READY, "FailedMount"},
};

static void make_pod(const char *name, const char *spec)
{
    cluster_request("POST",
                    textf("metadata: {name: %s, labels: {app: all}}\nspec: {%s}", name, spec),
                    "/api/v1/~/pods");
}

static void await_text(const char *path, const char *text)
{
    if (text)
        wait_until(strstr(cluster_request("GET", NULL, "/api/v1/~/%s", path), text));
}

START_TEST(the_image_chooses_what_a_pod_does)
{
    const example *end = examples + KSETTLE__COUNT(examples);
    for (const example *pod = examples; pod < end; pod++)
        make_pod(pod->name, pod->spec);
    for (const example *pod = examples; pod < end; pod++) {
        await_text(textf("pods/%s", pod->name), pod->first);
        await_text("events", pod->event);
    }

    release_pods("all");
    cluster_request("POST", "metadata: {name: late}", "/api/v1/~/secrets");
    cluster_request("POST", "metadata: {name: late}", "/api/v1/~/configmaps");
    for (const example *pod = examples; pod < end; pod++)
        await_text(textf("pods/%s", pod->name), pod->released);
}
END_TEST

static bool is_listed(const char *name)
{
    return strstr(cluster_request("GET", NULL, "/api/v1/~/pods"), textf("\"name\":\"%s\"", name));
}

START_TEST(a_lingering_pod_goes_once_released)
{
    make_pod("stays", RUNS("lingering"));
    make_pod("goes", RUNS("web"));
    await_text("pods/stays", READY);
    await_text("pods/goes", READY);
    cluster_request("DELETE", NULL, "/api/v1/~/pods/stays");
    cluster_request("DELETE", NULL, "/api/v1/~/pods/goes");
    wait_until(!is_listed("goes"));
    ck_assert(is_listed("stays"));
    release_pods("all");
    wait_until(!is_listed("stays"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_image_chooses_what_a_pod_does);
    tcase_add_test(tests, a_lingering_pod_goes_once_released);
}
