/* The recipes of docs/gate.md, run as the page has them but for namespaces and long times. */
#include "support/cluster.h"
#include "support/gitops.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <stdlib.h>
#include <sys/stat.h>

#define COMMIT "0123abcdef0123abcdef0123abcdef0123abcdef"

static const char web[] = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n"
                          "spec:\n  selector: {matchLabels: {app: web}}\n  template:\n"
                          "    metadata: {labels: {app: web}}\n"
                          "    spec: {containers: [{name: main, image: 'example.com/web:1.4.2',"
                          " readinessProbe: {tcpSocket: {port: 80}}}]}\n";

/* Runs the shell blocks from the heading `first` up to the heading `end`. */
static process *start_recipes(const char *first, const char *end, const char *shell_flags)
{
    const char *recipes =
        shell("sed -n '/^%s/,/^%s/p' '%s/docs/gate.md' | sed -n '/^```sh$/,/^```$/p' | "
              "sed -E '/^```/d; s/-n (shop|flux-system|argocd)/-n %s/; s/ -A / /;"
              " s/--stable-for 30s/--stable-for 1s/'",
              first, end, TEST_SOURCE_DIR, cluster_namespace());
    setenv("PATH", textf("%s:%s:%s", TEST_BINARY_DIR, cluster_file("bin"), getenv("PATH")), 1);
    return process_start("env -C '%s' sh %s '%s'", scratch_dir(), shell_flags,
                         scratch_write("recipes", recipes));
}

static void prepare_gitops(void)
{
    const char *ns = cluster_namespace();
    gitops_apply(&flux_kustomization, "apps", "");
    gitops_set_status(&flux_kustomization, "apps",
                      textf(FLUX_READY "lastAppliedRevision: 'main@sha1:" COMMIT "', inventory:"
                                       " {entries: [{id: %s_web_apps_Deployment, v: v1}]}",
                            ns));
    gitops_apply(&argo_application, "shop", "");
    gitops_set_status(&argo_application, "shop",
                      textf("health: {status: Healthy}, sync: {status: Synced, revision: " COMMIT
                            "}, resources: [{status: Synced, group: apps, version: v1,"
                            " kind: Deployment,"
                            " namespace: %s, name: web}]",
                            ns));
    setenv("GIT_SHA", COMMIT, 1);
}

static void prepare_contexts(void)
{
    const char *context = kubectl("config view -o 'jsonpath={.contexts[0].context}'");
    const char *more = scratch_write(
        "contexts",
        textf("contexts: [{name: eu, context: %s}, {name: us, context: %s}]", context, context));
    setenv("KUBECONFIG", textf("%s:%s", cluster_kubeconfig(), more), 1);
}

START_TEST(every_recipe_passes_a_healthy_release)
{
    apply_job("migrate", "app:1");
    scratch_write("release/web.yaml", web);
    scratch_write("operator/web.yaml", web);
    scratch_write("chart/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\n");
    scratch_write("chart/templates/c.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}");
    ck_assert_int_eq(chmod(scratch_write("server", "#!/bin/sh\necho \"serving $*\"\n"), 0700), 0);
    setenv("GITHUB_STEP_SUMMARY", scratch_path("summary"), 1);
    prepare_gitops();
    prepare_contexts();

    const char *output = process_result(start_recipes("# The gate", "## Exit codes", "-e"));
    assert_contains(output, "/c is ready");
    assert_contains(output, "deployment/web --context us ready");
    assert_contains(output, "serving --port 8080");
    assert_lacks(output, "someone should look");
    assert_contains(file_text(scratch_path("summary")), "ksettle: ready");
}
END_TEST

START_TEST(no_recipe_passes_when_an_apply_failed_halfway)
{
    scratch_write("release/web.yaml", web);
    scratch_write("release/z.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: z}\n"
                                    "data: {'not a key': a}");
    cluster_request("POST", "metadata: {name: z}", "/api/v1/~/configmaps");
    process *recipe = start_recipes("### After kubectl apply", "If an object", "");
    assert_exit(recipe, 1);
    assert_contains(process_stdout(recipe), "deployment.apps/web created");
    ck_assert_str_eq(
        shell("grep 'kubectl apply.*[^|]| *ksettle' '%s/docs/gate.md' || true", TEST_SOURCE_DIR),
        "");
}
END_TEST

void add_tests(TCase *tests)
{
    require_helm();
    tcase_add_test(tests, every_recipe_passes_a_healthy_release);
    tcase_add_test(tests, no_recipe_passes_when_an_apply_failed_halfway);
}
