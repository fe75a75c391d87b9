/* examples/site-operator in pods, from its own manifests, with the kubelet's probes and signals. */
#include "support/node.h"
#include "support/operator.h"

#define EXAMPLE TEST_SOURCE_DIR "/examples/site-operator"
#define LEASES "/apis/coordination.k8s.io/v1/~/leases"

/* The program, its libraries, and libwebsockets' plugin, which is loaded at run time. */
static void import_operator(const char *image)
{
    const char *files = scratch_path("image");
    shell(
        "mkdir '%s' && cd '%s' && strip -o operator '%s/site-operator' && "
        "{ ldd ./operator | grep -o '/[^ ]*'; "
        "find \"$(pkg-config --variable=libdir libwebsockets)\" -maxdepth 1 -name '*evlib_uv.so'; }"
        " | while read -r file; do case $file in "
        "*/libksettle.so*) install -D \"$file\" \"usr/lib/${file##*/}\" ;; "
        "*) cp --dereference --parents \"$file\" . ;; esac; done",
        files, files, TEST_BINARY_DIR);
    node_import(image, files, "/operator");
}

/* Each test has its own namespace, and the operator must leave those of others alone. */
static void deploy_operator(void)
{
    const char *ns = cluster_namespace();
    import_operator(textf("%s:1", ns));
    install_site_crd();
    kubectl_with_input(shell("cd '%s' && { cat rbac.yaml; echo ---; cat deployment.yaml; } | "
                             "sed 's/site-operator/%s/g; s/args: \\[/&--namespace=%s, /'",
                             EXAMPLE, ns, ns),
                       "apply --server-side -f -");
}

/* The name of the pod that holds the Lease, or "". */
static const char *leader(void)
{
    const char *holder = fetch_field(LEASES, "site-operator", "spec.holderIdentity");
    return textf("%.*s", (int)strcspn(holder, "_"), holder);
}

START_TEST(two_replicas_pass_their_probes_and_hand_the_lease_over)
{
    deploy_operator();
    assert_exit(command_start("wait deploy/%s", cluster_namespace()), 0);
    put_site("shop", NODE_IMAGE, 1);
    assert_exit(command_start("wait --min-uptime 0 site/shop"), 0);

    const char *first = leader();
    process *log = process_start("'%s' logs --namespace %s --follow %s", cluster_file("kubectl"),
                                 cluster_namespace(), first);
    process_expect(log, "acquired");
    cluster_request("DELETE", NULL, "/api/v1/~/pods/%s", first);
    process_expect(log, "\"msg\":\"stopped\"");
    assert_lacks(process_stdout(log), "forbidden");
    wait_until(*leader() && strcmp(leader(), first) != 0);

    /* With its finalizer, a Site that outlived the operator would hold the namespace up. */
    cluster_request("DELETE", NULL, SITES "/shop");
    wait_until(!*fetch_field(SITES, "shop", "metadata.name"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, two_replicas_pass_their_probes_and_hand_the_lease_over);
}
