/* --children and --commit, on the kinds of Flux and Argo CD. */
#include "support/cluster.h"
#include "support/gitops.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <stdio.h>

#define NEW "0123abcdef0123abcdef0123abcdef0123abcdef"
#define OLD "fedcba9876fedcba9876fedcba9876fedcba9876"
#define SOURCE "sourceRef: {kind: GitRepository, name: fleet}"

static void flux_fetched(const char *commit)
{
    const gitops_kind kind = {"source.toolkit.fluxcd.io", "v1", "GitRepository", "gitrepositories"};
    gitops_apply(&kind, "fleet", "url: 'https://git.example/fleet'");
    gitops_set_status(&kind, "fleet",
                      textf(FLUX_READY "artifact: {revision: 'main@sha1:%s'}", commit));
}

static const char *deployment_entry(const char *name)
{
    return textf("{id: %s_%s_apps_Deployment, v: v1}, ", cluster_namespace(), name);
}

static const char *kustomization_entry(const char *name)
{
    return textf("{id: %s_%s_kustomize.toolkit.fluxcd.io_Kustomization, v: v1}, ",
                 cluster_namespace(), name);
}

static void flux_applied(const char *name, const char *commit, const char *entries)
{
    flux_fetched(commit);
    gitops_apply(&flux_kustomization, name, SOURCE);
    gitops_set_status(&flux_kustomization, name,
                      textf(FLUX_READY "lastAppliedRevision: 'main@sha1:%s',"
                                       " inventory: {entries: [%s]}",
                            commit, entries));
}

START_TEST(children_are_judged_to_any_depth_with_causes)
{
    apply_deployment("web", 1, "unpullable:1");
    flux_applied("apps", NEW, textf("%s%s", deployment_entry("web"), kustomization_entry("root")));
    flux_applied("root", NEW,
                 textf("%s%s", kustomization_entry("root"), kustomization_entry("apps")));
    assert_exit(command_start("wait kustomization/root"), 0);

    process *gate = command_start("wait kustomization/root --children --fail-after 1s");
    assert_exit(gate, 1);
    assert_contains(process_stderr(gate), "Unfinished (1 of 4):\n  deployment/web failed");
    assert_contains(process_stderr(gate), "ImagePull");
    assert_exit(command_start("status kustomization/root --children"), 3);
    assert_exit(command_start("status kustomizations --children"), 3);
    assert_exit(command_start("wait kustomization/root --children --exclude deploy/web"), 0);
}
END_TEST

START_TEST(the_set_follows_the_parent)
{
    apply_deployment("old", 1, "held:1");
    apply_deployment("new", 1, "held:1");
    flux_applied("apps", OLD, deployment_entry("old"));
    process *gate = command_start("wait kustomization/apps --children");
    process_expect(gate, "deployment/old progressing: 0 of 1");
    flux_applied("apps", NEW, deployment_entry("new"));
    process_expect(gate, "deployment/new progressing: 0 of 1");
    cluster_request("DELETE", NULL, "/apis/apps/v1/~/deployments/old");
    release_pods("new");
    assert_contains(process_result(gate), "all 3 objects are ready");
}
END_TEST

START_TEST(a_parent_with_no_list_or_a_damaged_one_never_passes)
{
    flux_fetched(NEW);
    gitops_apply(&flux_kustomization, "apps", SOURCE);
    gitops_set_status(&flux_kustomization, "apps", FLUX_READY);
    assert_exit(command_start("status kustomization/apps --children"), 3);

    flux_applied("apps", NEW, "{id: nonsense, v: v1}");
    process *gate = command_start("wait kustomization/apps --children");
    assert_exit(gate, 4);
    assert_contains(process_stderr(gate),
                    textf("objects of Kustomization %s/apps", cluster_namespace()));
}
END_TEST

START_TEST(children_in_another_cluster_are_only_named)
{
    gitops_apply(&flux_kustomization, "apps", "wait: true, kubeConfig: {secretRef: {name: prod}}");
    gitops_set_status(&flux_kustomization, "apps",
                      textf(FLUX_READY "inventory: {entries: [%s]}", deployment_entry("far")));
    process *gate = command_start("wait kustomization/apps --children");
    assert_exit(gate, 0);
    assert_contains(process_stderr(gate), "secret/prod");
}
END_TEST

START_TEST(a_commit_is_awaited_in_each_parent_of_one_source)
{
    flux_applied("apps", OLD, "");
    flux_applied("root", OLD, kustomization_entry("apps"));
    process *gate = command_start("wait kustomization/root --children --commit %.7s", NEW);
    process_expect(gate, "fedcba9");
    flux_applied("root", NEW, kustomization_entry("apps"));
    assert_exit(command_start("status kustomization/root --no-children --commit " NEW), 0);
    assert_exit(command_start("status kustomization/root --children --commit " NEW), 3);
    ck_assert(process_running(gate));
    flux_applied("apps", NEW, "");
    assert_exit(gate, 0);

    assert_exit(command_start("wait kustomization/root --commit 0123ab"), 2);
    assert_exit(command_start("wait kustomization/root --commit main"), 2);
    apply_deployment("web", 0, "app:1");
    ck_assert_int_ne(process_wait(command_start("status deploy/web --commit " NEW)), 0);
}
END_TEST

START_TEST(only_the_awaited_commit_can_fail_a_wait)
{
    const char *stalled = "observedGeneration: 1, conditions: [{type: Stalled, status: 'True'}],"
                          " lastAppliedRevision: " OLD ", lastAttemptedRevision: ";
    gitops_apply(&flux_kustomization, "apps", SOURCE);
    gitops_set_status(&flux_kustomization, "apps", textf("%s%s", stalled, OLD));
    process *gate = command_start("wait kustomization/apps --no-children --commit " NEW);
    process_expect(gate, "fedcba9");
    assert_exit(command_start("status kustomization/apps --no-children --commit " NEW), 3);
    gitops_set_status(&flux_kustomization, "apps", textf("%s%s", stalled, NEW));
    assert_exit(gate, 1);
}
END_TEST

#define ASK_GIT "status kustomization/apps --commit %s --git %s"

START_TEST(git_says_whether_a_later_commit_descends_from_ours)
{
    const char *script =
        "cd \"$0\" && git init -q && for i in 1 2 3; do git -c user.name=a -c user.email=a@b"
        " commit -q --allow-empty -m $i && git rev-parse HEAD; done";
    char commits[3][41];
    const char *output = process_result(process_start("sh -c '%s' %s", script, scratch_dir()));
    ck_assert_int_eq(sscanf(output, "%40s %40s %40s", commits[0], commits[1], commits[2]), 3);
    flux_applied("apps", commits[1], "");
    assert_exit(command_start(ASK_GIT, commits[0], scratch_dir()), 0);
    assert_exit(command_start(ASK_GIT, commits[2], scratch_dir()), 3);
    assert_exit(command_start(ASK_GIT, commits[0], scratch_path("absent")), 2);
    process *gate = command_start(ASK_GIT, NEW, scratch_dir());
    assert_exit(gate, 3);
    assert_contains(process_stderr(gate), "Git cannot tell");
}
END_TEST

static void argo_compared(const char *sync, const char *compared, const char *synced)
{
    const char *ns = cluster_namespace();
    gitops_set_status(
        &argo_application, "shop",
        textf("health: {status: Healthy}, sync: {status: %s, revision: %s},"
              " operationState: {phase: Succeeded, syncResult: {revision: %s}}, resources: ["
              "{group: apps, version: v1, kind: Deployment, namespace: %s, name: web, status: %s},"
              "{version: v1, kind: Pod, namespace: %s, name: skipped},"
              "{group: batch, version: v1, kind: Job, namespace: %s, name: gone, hook: true}]",
              sync, compared, synced, ns, sync, ns, ns));
}

START_TEST(an_application_passes_once_its_commit_is_synced_and_its_children_are_ready)
{
    apply_deployment("web", 1, "held:1");
    gitops_apply(&argo_application, "shop", "destination: {name: in-cluster}");
    argo_compared("Synced", OLD, OLD);
    process *gate = command_start("wait application/shop --children --commit " NEW);
    process_expect(gate, "fedcba9");
    argo_compared("OutOfSync", NEW, OLD);
    assert_exit(command_start("status application/shop --commit " NEW), 3);
    argo_compared("Synced", NEW, NEW);
    assert_exit(command_start("status application/shop --no-children --commit " NEW), 0);
    process_expect(gate, "deployment/web progressing: 0 of 1");
    release_pods("web");
    assert_contains(process_result(gate), "all 2 objects are ready");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, children_are_judged_to_any_depth_with_causes);
    tcase_add_test(tests, the_set_follows_the_parent);
    tcase_add_test(tests, a_parent_with_no_list_or_a_damaged_one_never_passes);
    tcase_add_test(tests, children_in_another_cluster_are_only_named);
    tcase_add_test(tests, a_commit_is_awaited_in_each_parent_of_one_source);
    tcase_add_test(tests, git_says_whether_a_later_commit_descends_from_ours);
    tcase_add_test(tests, only_the_awaited_commit_can_fail_a_wait);
    tcase_add_test(tests,
                   an_application_passes_once_its_commit_is_synced_and_its_children_are_ready);
}
