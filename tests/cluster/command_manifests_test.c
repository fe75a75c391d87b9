/* What runs must be what was shipped, as the real server and kubectl record it. */
#include "base/macros.h"
#include "support/cluster.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/suite.h"
#include "support/widgets.h"

enum {
    EXIT_NOT_READY = 3
};

static const char *const applies[] = {"apply", "apply --server-side --force-conflicts"};

/* `container` has more members of the container, in flow style. */
static const char *web(const char *image, const char *container)
{
    return textf("apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n"
                 "  replicas: 1\n  selector: {matchLabels: {app: web}}\n  template:\n"
                 "    metadata: {labels: {app: web}}\n    spec:\n      containers:\n"
                 "      - {name: main, image: '%s', readinessProbe: {tcpSocket: {port: 80}}, %s}\n",
                 image, container);
}

static const char *shipped(const char *how, const char *manifest)
{
    kubectl_with_input(manifest, "%s -f -", how);
    return scratch_write("shipped.yaml", manifest);
}

static void assert_differs(const char *path, const char *difference)
{
    process *gate = command_start("status -f %s", path);
    assert_exit(gate, EXIT_NOT_READY);
    assert_contains(process_stdout(gate), difference);
    assert_lacks(process_stdout(gate), "hunter");
}

#define MAIN "spec.template.spec.containers[main]"
#define LIVE "command: [serve], env: [{name: KEY, value: hunter2}, {name: OLD, value: '1'}]"

START_TEST(another_release_does_not_pass_for_this_one)
{
    static const char *const others[][3] = {
        {"app:2", LIVE, MAIN ".image is app:1, not app:2"},
        {"app:1", "command: [serve], env: [{name: KEY, value: hunter3}, {name: OLD, value: '1'}]",
         MAIN ".env[KEY].value differs"},
        {"app:1", "command: [serve], env: [{name: KEY, value: hunter2}]",
         MAIN ".env[OLD] is not in it"},
        {"app:1", "env: [{name: KEY, value: hunter2}, {name: OLD, value: '1'}]",
         MAIN ".command is not in it"},
        {"app:1", LIVE ", args: [--new]", MAIN ".args is missing"},
        {"app:1", "command: [migrate], env: [{name: KEY, value: hunter2}, {name: OLD, value: '1'}]",
         MAIN ".command differs"},
        {"app:1", LIVE ", resources: {limits: {cpu: 1}}", MAIN ".resources.limits is missing"},
    };
    assert_exit(command_start("wait -f %s", shipped(applies[_i], web("app:1", LIVE))), 0);
    for (size_t i = 0; i < KSETTLE__COUNT(others); i++)
        assert_differs(scratch_write("new.yaml", web(others[i][0], others[i][1])), others[i][2]);

    const char *path = scratch_write("new.yaml", web("app:2", LIVE));
    assert_exit(command_start("status -f %s --names-only", path), 0);
    assert_exit(command_start("status -f %s --image app:1", path), 0);
    if (!_i) /* only this kind of apply records that no webhook rewrote it */
        assert_differs(scratch_write("moved.yaml", web("moved/app:1", LIVE)), "not moved/app:1");
    process *gate = command_start("wait -f %s", path);
    process_expect(gate, "waiting for its manifest");
    shipped(applies[_i], web("app:2", LIVE));
    assert_exit(gate, 0);
}
END_TEST

START_TEST(a_release_that_was_undone_does_not_pass)
{
    assert_exit(command_start("wait -f %s", shipped(applies[_i], web("app:1", ""))), 0);
    const char *path = shipped(applies[_i], web("app:2", ""));
    assert_exit(command_start("wait -f %s", path), 0);
    kubectl("rollout undo deploy/web");
    assert_differs(path, MAIN ".image is app:1, not app:2");

    const char *limited = web("app:1", "resources: {limits: {cpu: 1}}");
    path = shipped(applies[_i], limited);
    assert_exit(command_start("wait -f %s", path), 0);
    assert_differs(scratch_write("new.yaml", web("app:1", "")), MAIN ".resources");
    kubectl("rollout undo deploy/web");
    assert_differs(path, MAIN ".resources.limits is missing");
    assert_exit(command_start("wait -f %s", scratch_write("old.yaml", web("app:1", ""))), 0);
}
END_TEST

START_TEST(what_a_healthy_pipeline_changes_after_the_apply_is_excused)
{
    const char *path = shipped(
        applies[_i], web("app:1", "resources: {limits: {cpu: 0.5, memory: 1024Mi}}, "
                                  "ports: [{containerPort: 80}], env: [{name: EMPTY, value: ''}]"));
    kubectl("scale deploy/web --replicas=2");
    kubectl("rollout restart deploy/web");
    process *gate = command_start("wait -f %s", path);
    assert_contains(process_result(gate), "checks: exists, release, rolledOut, observed, staysUp");
    assert_lacks(process_stdout(gate), "weaker");

    kubectl("set image deploy/web main=app:2");
    assert_contains(process_result(command_start("wait -f %s", path)),
                    "weaker evidence: deployment/web: its image is not its manifest's");
    assert_exit(command_start("status -f %s --match-images", path), EXIT_NOT_READY);

    shipped(applies[_i], web("app:3", ""));
    path = scratch_write("template.yaml", web("app:${TAG}", ""));
    assert_contains(process_result(command_start("wait -f %s", path)), "has a variable");
    assert_differs(scratch_write("template.yaml", web("other:${TAG}", "")), "not other:${TAG}");
}
END_TEST

START_TEST(data_and_custom_resources_are_compared_but_not_secrets)
{
#define OBJECT(kind, body) "apiVersion: v1\nkind: " kind "\nmetadata: {name: a}\n" body "\n"
    assert_exit(command_start("status -f %s",
                              shipped(applies[_i], OBJECT("ConfigMap", "data: {a: b, c: d}"))),
                0);
    assert_differs(scratch_write("new.yaml", OBJECT("ConfigMap", "data: {a: hunter2, c: d}")),
                   "data.a differs");
    assert_differs(scratch_write("new.yaml", OBJECT("ConfigMap", "data: {a: b}")),
                   "data.c is not in it");
    shipped(applies[_i], OBJECT("Secret", "stringData: {a: b}"));
    assert_exit(command_start("status -f %s",
                              scratch_write("new.yaml", OBJECT("Secret", "stringData: {a: c}"))),
                0);

    define_widgets("Namespaced", "v1");
    const char *widget =
        textf("apiVersion: %s/v1\nkind: Widget\nmetadata: {name: w}\n", widget_group());
    shipped(applies[_i], textf("%sspec: {size: 1}\n", widget));
    assert_differs(scratch_write("new.yaml", textf("%sspec: {size: 2}\n", widget)),
                   "spec.size differs");
    undefine_widgets();
}
END_TEST

START_TEST(hooks_and_jobs_that_are_removed_are_not_waited_for)
{
    static const char job[] =
        "---\napiVersion: batch/v1\nkind: Job\nmetadata: {name: certs}\nspec:\n"
        "  ttlSecondsAfterFinished: 0\n"
        "  template: {spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}\n";
    static const char hook[] = "---\napiVersion: v1\nkind: Pod\n"
                               "metadata: {name: check, annotations: {helm.sh/hook: test}}\n";
    shipped("apply", web("app:1", ""));
    process *gate = command_start(
        "wait -f %s", scratch_write("all.yaml", textf("%s%s%s", web("app:1", ""), job, hook)));
    assert_contains(process_result(gate), "all 2 objects are ready, with 1 left out");
    assert_contains(process_stdout(gate), "job/certs: it had been removed");

    gate = command_start("status -f %s", scratch_write("job.yaml", job));
    assert_exit(gate, EXIT_NOT_READY);
    assert_contains(process_stderr(gate), "nothing shows that they were applied");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, another_release_does_not_pass_for_this_one, 0, 2);
    tcase_add_loop_test(tests, a_release_that_was_undone_does_not_pass, 0, 2);
    tcase_add_loop_test(tests, what_a_healthy_pipeline_changes_after_the_apply_is_excused, 0, 2);
    tcase_add_loop_test(tests, data_and_custom_resources_are_compared_but_not_secrets, 0, 2);
    tcase_add_test(tests, hooks_and_jobs_that_are_removed_are_not_waited_for);
}
