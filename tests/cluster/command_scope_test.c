/* Which objects, images and clusters a command covers, and what it says when that may surprise. */
#include "support/cluster.h"
#include "support/loop.h"
#include "support/process.h"
#include "support/proxy.h"
#include "support/records.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <signal.h>
#include <stdlib.h>

static const char *manifest(const char *name, const char *metadata, const char *image)
{
    return textf("---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {name: %s, %s}\n"
                 "spec: {template: {spec: {containers: [{name: main, image: '%s'}]}}}\n",
                 name, metadata, image);
}

static process *run(int code, const char *arguments)
{
    process *child = command_start("%s", arguments);
    assert_exit(child, code);
    return child;
}

static const char *with_file(const char *arguments, const char *objects)
{
    return textf("%s -f '%s'", arguments, scratch_write("release.yaml", objects));
}

START_TEST(what_is_left_out_is_told_and_nothing_never_passes)
{
    apply_deployment("web", 0, "app:1");
    apply_deployment("stuck", 1, "held:1");
    assert_contains(process_stderr(run(0, "wait deploy --exclude deploy/stuck")), "stuck");
    run(3, "status deploy --exclude deploy/other --exclude sts");
    ck_assert_int_ne(process_wait(command_start("status deploy --exclude deployments")), 0);
    ck_assert_int_ne(process_wait(command_start("wait deploy/web --exclude deploy --timeout 2")),
                     0);

    const char *ignored = manifest("stuck", "annotations: {ksettle/ignore: 'true'}", "held:1");
    const char *both = textf("%s%s", manifest("web", "", "app:1"), ignored);
    assert_contains(process_stderr(run(0, with_file("wait", both))), "stuck");
    ck_assert_int_ne(process_wait(command_start("%s", with_file("wait --timeout 2", ignored))), 0);

    kubectl("annotate deploy/stuck ksettle/ignore=true");
    assert_contains(process_stderr(run(0, "wait deploy")), "stuck");
    run(0, with_file("wait",
                     textf("%s%s", manifest("web", "", "app:1"), manifest("stuck", "", "held:1"))));
    run(3, "status deploy/web deploy/stuck");
}
END_TEST

START_TEST(images_that_differ_from_the_file_are_awaited)
{
    apply_deployment("web", 1, "example.com/web:1");
    const char *next = manifest("web", "", "web:2");
    assert_contains(process_stdout(run(3, with_file("status", next))),
                    "is example.com/web:1, not web:2");
    run(3, with_file("status --match-images", next));

    process *gate = command_start("%s", with_file("wait --match-images", next));
    process_expect(gate, "web:2");
    apply_deployment("web", 1, "example.com/web:2");
    assert_exit(gate, 0);
    ck_assert_str_eq(process_stderr(run(0, with_file("wait", next))), "");
    assert_contains(process_stderr(run(2, "wait deploy/web --match-images")), "-f");
}
END_TEST

/* Two clusters are played by two namespaces. The context "us" is reached through the proxy. */
static const char *use_contexts(proxy *way)
{
    const char *us = textf("%s-us", cluster_namespace());
    cluster_request("POST", textf("metadata: {name: %s}", us), "/api/v1/namespaces");
    const char *config =
        textf("clusters:\n- {name: eu, cluster: {server: '%s', certificate-authority: '%s'}}\n"
              "- {name: us, cluster: {server: '%s', insecure-skip-tls-verify: true}}\n"
              "users:\n- {name: me, user: {tokenFile: '%s'}}\n"
              "contexts:\n- {name: eu, context: {cluster: eu, user: me, namespace: %s}}\n"
              "- {name: us, context: {cluster: us, user: me, namespace: %s}}\n",
              cluster_url(), cluster_file("ca.crt"), proxy_url(way), cluster_file("admin.token"),
              cluster_namespace(), us);
    setenv("KUBECONFIG", scratch_write("contexts", config), 1);
    cluster_request("POST", "metadata: {name: c}", "/api/v1/~/configmaps");
    return us;
}

START_TEST(each_context_must_be_ready_and_is_named)
{
    proxy *way = proxy_start(PROXY_HTTPS);
    const char *us = use_contexts(way);
    process *gate = command_start("wait cm/c --contexts eu,us");
    process_expect(gate, "--context eu ready");
    process_expect(gate, "--context us missing");
    process *status = run(3, "status cm/c --contexts eu --contexts us -o json --problems");
    ck_assert_str_eq(record_text(last_record(process_stdout(status), "object"), "context"), "us");
    run(3, "status cm --contexts eu,us --field-selector metadata.name=c");

    cluster_request("POST", "metadata: {name: c}", "/api/v1/namespaces/%s/configmaps", us);
    assert_contains(process_result(gate), "all 2 objects are ready");
    ck_assert_str_eq(process_stdout(run(0, "wait cm/c --contexts eu,us -o name")),
                     "configmap/c --context eu\nconfigmap/c --context us\n");

    proxy_set_down(way, true);
    assert_contains(process_stderr(run(4, "status cm/c --contexts eu,us")), "context us");
    assert_contains(process_stderr(run(4, "wait cm/c --contexts eu,us --timeout 2")), "context us");
    assert_contains(process_stderr(run(2, "wait cm/c --contexts eu,asia")), "asia");
    assert_contains(process_stderr(run(2, "wait cm/c --context us --context eu")), "--contexts");
    proxy_stop(way);
}
END_TEST

static void set_endpoint(bool ready)
{
    cluster_request("APPLY",
                    textf("apiVersion: discovery.k8s.io/v1\nkind: EndpointSlice\n"
                          "metadata: {name: web, labels: {kubernetes.io/service-name: web}}\n"
                          "addressType: IPv4\n"
                          "endpoints: [{addresses: [192.0.2.7], conditions: {ready: %s}}]",
                          ready ? "true" : "false"),
                    "/apis/discovery.k8s.io/v1/~/endpointslices/web");
}

START_TEST(serving_needs_a_ready_endpoint)
{
    const char *ns = cluster_namespace();
    cluster_request("POST",
                    "metadata: {name: web}\nspec: {selector: {app: web}, ports: [{port: 1}]}",
                    "/api/v1/~/services");
    cluster_request("POST", "metadata: {name: plain}\nspec: {ports: [{port: 1}]}",
                    "/api/v1/~/services");

    /* It has no rules, and so is never called. */
    const char *webhooks = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations";
    cluster_request(
        "POST",
        textf("metadata: {name: %s}\nwebhooks: [{name: a.example.com, sideEffects: None,"
              " admissionReviewVersions: [v1],"
              " clientConfig: {service: {namespace: %s, name: web}}}]",
              ns, ns),
        "%s", webhooks);
    const char *webhook = textf("validatingwebhookconfiguration/%s", ns);
    set_endpoint(false);
    run(0, textf("status svc/web %s", webhook));
    run(0, "status svc/plain apiservice/v1.apps --for=serving");
    run(3, "status svc/web --for=serving");
    run(3, textf("status %s --for=serving", webhook));

    process *gate = command_start("wait svc/web %s --for=serving", webhook);
    process_expect(gate, "endpoint");
    set_endpoint(true);
    assert_exit(gate, 0);
    cluster_request("DELETE", NULL, "%s/%s", webhooks, ns);
}
END_TEST

START_TEST(an_interrupted_wait_writes_its_files_with_causes)
{
    apply_deployment("web", 1, "unpullable:1");
    process *gate = command_start("wait deploy/web --junit %s --summary %s --result-file %s",
                                  scratch_path("junit"), scratch_path("md"), scratch_path("json"));
    process_expect(gate, "ImagePull");
    process_signal(gate, SIGTERM);
    assert_exit(gate, 143);
    assert_contains(shell("xmllint --xpath 'string(//failure)' %s", scratch_path("junit")),
                    "(pod web-");
    assert_contains(file_text(scratch_path("md")), "<pre>\nImagePull");
    assert_contains(file_text(scratch_path("json")), "\"signal\":15");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, what_is_left_out_is_told_and_nothing_never_passes);
    tcase_add_test(tests, images_that_differ_from_the_file_are_awaited);
    tcase_add_test(tests, each_context_must_be_ready_and_is_named);
    tcase_add_test(tests, serving_needs_a_ready_endpoint);
    tcase_add_test(tests, an_interrupted_wait_writes_its_files_with_causes);
}
