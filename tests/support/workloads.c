/* The part of cluster.h that makes workloads. */
#include "support/cluster.h"
#include "support/scratch.h"

static const char *pod_template(const char *name, const char *image, const char *restart_policy)
{
    return textf("template: {metadata: {labels: {app: '%s'}}, spec: {restartPolicy: %s, "
                 "containers: [{name: main, image: '%s', "
                 "readinessProbe: {exec: {command: ['true']}, periodSeconds: 1}}]}}",
                 name, restart_policy, image);
}

static void apply(const char *api_version, const char *kind, const char *plural, const char *name,
                  const char *spec)
{
    cluster_request(
        "APPLY",
        textf("apiVersion: %s\nkind: %s\nmetadata: {name: '%s', labels: {app: '%s'}}\nspec: {%s}",
              api_version, kind, name, name, spec),
        "/apis/%s/~/%s/%s", api_version, plural, name);
}

static const char *pods_of(const char *name, const char *image)
{
    return textf("selector: {matchLabels: {app: '%s'}}, %s", name,
                 pod_template(name, image, "Always"));
}

void apply_deployment(const char *name, int replicas, const char *image)
{
    apply("apps/v1", "Deployment", "deployments", name,
          textf("replicas: %d, %s", replicas, pods_of(name, image)));
}

void apply_stateful_set(const char *name, int replicas, const char *image)
{
    apply("apps/v1", "StatefulSet", "statefulsets", name,
          textf("replicas: %d, serviceName: '%s', %s", replicas, name, pods_of(name, image)));
}

void apply_daemon_set(const char *name, const char *image)
{
    apply("apps/v1", "DaemonSet", "daemonsets", name, pods_of(name, image));
}

void apply_job(const char *name, const char *image)
{
    apply("batch/v1", "Job", "jobs", name,
          textf("backoffLimit: 0, %s", pod_template(name, image, "Never")));
}
