/* What takes more than one object to judge: schemas, claims, and the pods of any owner. */
#include "support/gate_run.h"
#include "support/proxy.h"
#include "support/scratch.h"
#include "support/suite.h"
#include "support/widgets.h"

#define READY "status: {conditions: [{type: Ready, status: 'True'}]}"

static const char *the_widget(void)
{
    return textf("%s/w", widgets());
}

static const char *apply_widget(const char *members)
{
    cluster_request(
        "APPLY",
        textf("apiVersion: %s/v1\nkind: Widget\nmetadata: {name: w}\n%s", widget_group(), members),
        "/apis/%s/v1/~/widgets/w", widget_group());
    return textf(
        "ownerReferences: [{apiVersion: %s/v1, kind: Widget, name: w, uid: %s, controller: true}]",
        widget_group(), kubectl("get %s -o 'jsonpath={.metadata.uid}'", the_widget()));
}

static const struct {
    const char *version; /* more members of the definition's one version */
    bool ready;
} schemas[] = {
    {"schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object}}}}", true},
    {"schema: {openAPIV3Schema: {type: object, properties: {status: {type: object}}}}", false},
    {"schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}",
     false},
};

START_TEST(a_kind_is_ready_by_existing_only_if_its_schema_has_no_status)
{
    const char *group = widget_group();
    cluster_request(
        "POST",
        textf("metadata: {name: %s}\nspec: {group: %s, scope: Namespaced, names: {plural: "
              "widgets, kind: Widget}, versions: [{name: v1, served: true, storage: true, %s}]}",
              widgets(), group, schemas[_i].version),
        "/apis/apiextensions.k8s.io/v1/customresourcedefinitions");
    wait_until(strstr(
        kubectl("get --raw /openapi/v3/apis/%s/v1 2>&1 | grep -o WidgetList | head -n 1", group),
        "Widget"));
    apply_widget("");
    const char *rules =
        textf("[{apiGroups: [%s], resources: [widgets], verbs: [list, watch]}]", group);
    gates_connect(cluster_kubeconfig_for(NULL, cluster_account("reader", rules)));
    await_end(gate_start(.targets = KSETTLE_LIST(the_widget()), .mode = KSETTLE_GATE_ONCE),
              schemas[_i].ready ? KSETTLE_OUTCOME_READY : KSETTLE_OUTCOME_PENDING,
              schemas[_i].ready ? "'reason':'NoStatus'" : "'state':'unknown'");
    undefine_widgets();
}

#define POD_SPEC "spec: {containers: [{name: main, image: %s}]}"

static void make_owned(const char *kind, const char *name, const char *owner, const char *image)
{
    if (strcmp(kind, "Pod") == 0)
        kubectl_apply("apiVersion: v1\nkind: Pod\nmetadata: {name: %s, %s}\n" POD_SPEC, name, owner,
                      image);
    else
        kubectl_apply("apiVersion: apps/v1\nkind: %s\nmetadata: {name: %s, %s}\nspec: {selector: "
                      "{matchLabels: "
                      "{app: %s}}, template: {metadata: {labels: {app: %s}}, " POD_SPEC "}}",
                      kind, name, owner, name, name, image);
}

/* It says that it is ready, and nothing of its pods' names leads to it. */
START_TEST(any_owner_is_held_by_its_pods_and_gets_their_causes)
{
    const char *kind = (const char *[]){"Pod", "StatefulSet", "Deployment"}[_i];
    define_widgets("Namespaced", "v1");
    make_owned(kind, "engine", apply_widget(READY), "crash");
    apply_deployment("w-neighbour", 1, "unpullable");
    wait_until(strstr(kubectl("get pods -o name"), "engine"));
    gate_run *run = gate_start(.targets = KSETTLE_LIST(the_widget()), .min_uptime_ms = 60000,
                               .fail_after_ms = 1);
    await_end(run, KSETTLE_OUTCOME_FAILED, "'reason':'CrashLoopBackOff'");
    ck_assert_uint_eq(gate_said(run, "ImagePull"), 0);
    ck_assert_uint_eq(gate_said(run, "'state':'ready'"), 0);
    undefine_widgets();
}

START_TEST(an_owners_old_replica_set_does_not_count)
{
    define_widgets("Namespaced", "v1");
    const char *owner = apply_widget(READY);
    kubectl("annotate %s example.com/revision=2", the_widget());
    make_owned("ReplicaSet", "old", textf("%s, annotations: {example.com/revision: '1'}", owner),
               "crash");
    make_owned("ReplicaSet", "new", textf("%s, annotations: {example.com/revision: '2'}", owner),
               "web");
    await_record(gate_start(.targets = KSETTLE_LIST("rs/old")), "CrashLoopBackOff");
    settle("rs/new");
    await_end(gate_start(.targets = KSETTLE_LIST(the_widget()), .min_uptime_ms = 500),
              KSETTLE_OUTCOME_READY, "");
    undefine_widgets();
}

/* The watches of the namespace were made for Deployments, and have dropped the owner's pod. */
START_TEST(an_owner_loses_no_pod_by_sharing_watches_with_workloads)
{
    define_widgets("Namespaced", "v1");
    kubectl("create deployment web --image web");
    make_owned("StatefulSet", "engine", apply_widget(READY), "crash");
    wait_until(strstr(kubectl("get pods -o name"), "engine"));
    kubectl("label deploy/web chosen=yes");
    gate_run *run = gate_start(.targets = KSETTLE_LIST(textf("deploy,%s", widgets())),
                               .label_selector = "chosen", .mode = KSETTLE_GATE_WATCH,
                               .min_uptime_ms = 3600 * 1000);
    await_record(run, "of pod web-");
    kubectl("label %s chosen=yes", the_widget());
    await_record(run, "CrashLoopBackOff");
    ck_assert_uint_eq(gate_said(run, "'state':'ready'"), 0);
    undefine_widgets();
}

/* The watches that it needs have all answered before it comes. */
START_TEST(an_owner_that_comes_late_has_its_pods_looked_at)
{
    define_widgets("Namespaced", "v1");
    make_owned("Pod", "engine", apply_widget(READY), "web");
    gate_run *run =
        gate_start(.targets = KSETTLE_LIST(widgets()), .min_objects = 2, .min_uptime_ms = 1);
    await_record(run, "'state':'ready'");
    cluster_request(
        "POST",
        textf("apiVersion: %s/v1\nkind: Widget\nmetadata: {name: late}\n" READY, widget_group()),
        "/apis/%s/v1/~/widgets", widget_group());
    await_end(run, KSETTLE_OUTCOME_READY, "");
    undefine_widgets();
}

/* A watch of the whole namespace drops the pods of what is left out. */
START_TEST(a_workload_that_is_no_longer_left_out_has_its_pods_looked_at)
{
    kubectl("create deployment first --image web");
    kubectl("create deployment second --image web");
    kubectl("annotate deploy/second ksettle/ignore=true");
    settle("deploy/first");
    settle("deploy/second");
    gate_run *run = gate_start(.targets = KSETTLE_LIST("deploy"), .mode = KSETTLE_GATE_WATCH,
                               .min_uptime_ms = 3600 * 1000);
    await_record(run, "of pod first-");
    kubectl("annotate deploy/second ksettle/ignore-");
    await_record(run, "of pod second-");
    ck_assert_uint_eq(gate_said(run, "'state':'ready'"), 0);
}

START_TEST(a_claim_that_waits_for_a_consumer_blocks_only_once_it_has_one)
{
    const char *class = cluster_namespace();
    cluster_request("POST",
                    textf("metadata: {name: %s}\nprovisioner: example.com/none\nvolumeBindingMode: "
                          "WaitForFirstConsumer",
                          class),
                    "/apis/storage.k8s.io/v1/storageclasses");
    for (const char *const *name = KSETTLE_LIST("idle", "used", "lost"); *name; name++)
        cluster_request(
            "POST",
            textf("metadata: {name: %s}\nspec: {storageClassName: %s, accessModes: [ReadWriteOnce],"
                  " resources: {requests: {storage: 1Gi}}}",
                  *name, strcmp(*name, "lost") == 0 ? "absent" : class),
            "/api/v1/~/persistentvolumeclaims");
    await_end(gate_start(.targets = KSETTLE_LIST("pvc/idle", "pvc/used")), KSETTLE_OUTCOME_READY,
              "no pod uses this claim");

    cluster_request("POST",
                    "metadata: {name: user}\nspec: {nodeSelector: {pool: none}, containers: "
                    "[{name: main, image: web}],"
                    " volumes: [{name: v, persistentVolumeClaim: {claimName: used}}]}",
                    "/api/v1/~/pods");
    for (const char *const *target = KSETTLE_LIST("pvc/used", "pvc/lost"); *target; target++)
        await_end(gate_start(.targets = KSETTLE_LIST(*target), .mode = KSETTLE_GATE_ONCE),
                  KSETTLE_OUTCOME_PENDING, "");
    cluster_request("DELETE", NULL, "/apis/storage.k8s.io/v1/storageclasses/%s", class);
}

START_TEST(where_pods_are_forbidden_or_not_served_the_counts_are_held)
{
    kubectl("create deployment web --image web");
    settle("deploy/web");
    proxy *faults = proxy_start(PROXY_HTTPS);
    proxy_add(faults, (proxy_rule){"/pods?", PROXY_ANSWER, .status = _i ? 404 : 403});
    gates_connect(proxy_kubeconfig(faults));
    gate_run *run = gate_start(.targets = KSETTLE_LIST("deploy/web"), .min_uptime_ms = 3000);
    await_record(run, "it has not yet been seen so for 3s");
    await_end(run, KSETTLE_OUTCOME_READY, "'weakerEvidence':['its pods were not read");
    proxy_stop(faults);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, gates_close);
    tcase_add_loop_test(tests, a_kind_is_ready_by_existing_only_if_its_schema_has_no_status, 0, 3);
    tcase_add_loop_test(tests, any_owner_is_held_by_its_pods_and_gets_their_causes, 0, 3);
    tcase_add_test(tests, an_owners_old_replica_set_does_not_count);
    tcase_add_test(tests, an_owner_loses_no_pod_by_sharing_watches_with_workloads);
    tcase_add_test(tests, an_owner_that_comes_late_has_its_pods_looked_at);
    tcase_add_test(tests, a_workload_that_is_no_longer_left_out_has_its_pods_looked_at);
    tcase_add_test(tests, a_claim_that_waits_for_a_consumer_blocks_only_once_it_has_one);
    tcase_add_loop_test(tests, where_pods_are_forbidden_or_not_served_the_counts_are_held, 0, 2);
}
