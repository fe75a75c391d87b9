#include "support/gitops.h"

#include "support/cluster.h"
#include "support/loop.h"
#include "support/scratch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFINITION "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/%s"

const gitops_kind flux_kustomization = {"kustomize.toolkit.fluxcd.io", "v1", "Kustomization",
                                        "kustomizations"};
const gitops_kind flux_helm_release = {"helm.toolkit.fluxcd.io", "v2", "HelmRelease",
                                       "helmreleases"};
const gitops_kind argo_application = {"argoproj.io", "v1alpha1", "Application", "applications"};
const gitops_kind argo_rollout = {"argoproj.io", "v1alpha1", "Rollout", "rollouts"};

static void define(const gitops_kind *kind)
{
    const char *name = textf("%s.%s", kind->plural, kind->group);
    const char *definition =
        textf("apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n"
              "metadata: {name: %s}\nspec: {group: %s, scope: Namespaced,"
              " names: {plural: %s, kind: %s}, versions: [{name: %s, served: true, storage: true,"
              " subresources: {status: {}}, schema: {openAPIV3Schema:"
              " {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}",
              name, kind->group, kind->plural, kind->kind, kind->version);
    cluster_request("APPLY", definition, DEFINITION, name);
    wait_until(strstr(cluster_request("GET", NULL, DEFINITION, name), "InitialNamesAccepted"));
}

static void apply(const gitops_kind *kind, const char *name, const char *field, const char *value,
                  const char *subresource)
{
    cluster_request("APPLY",
                    textf("apiVersion: %s/%s\nkind: %s\nmetadata: {name: %s}\n%s: {%s}",
                          kind->group, kind->version, kind->kind, name, field, value),
                    "/apis/%s/%s/~/%s/%s%s", kind->group, kind->version, kind->plural, name,
                    subresource);
}

void gitops_apply(const gitops_kind *kind, const char *name, const char *spec)
{
    define(kind);
    apply(kind, name, "spec", spec, "");
}

void gitops_set_status(const gitops_kind *kind, const char *name, const char *status)
{
    apply(kind, name, "status", status, "/status");
}

void require_helm(void)
{
    const char *cluster = getenv("KSETTLE_TEST_CLUSTER");
    if (cluster && access(textf("%s/bin/helm", cluster), X_OK) != 0) {
        fputs("Skipped: the cluster has no Helm; start it with --helm\n", stderr);
        exit(77);
    }
}
