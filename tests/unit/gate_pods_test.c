/* The model of pods and owners, with no engine: whose a pod is, and what is watched and kept. */
#include "base/text.h"
#include "gate/pods/examine.h"
#include "gate/pods/logs.h"
#include "gate/pods/needs.h"
#include "rules/judge.h"
#include "support/scratch.h"
#include "support/sketch.h"
#include "support/suite.h"

#define HASH "labels: {app: web, pod-template-hash: h}"
#define RUNNING_STATUS                                                                             \
    "status: {phase: Running, "                                                                    \
    "containerStatuses: [{name: app, state: {running: {startedAt: '2026-01-01T00:00:00Z'}}}]}"
#define RUNNING "spec: {containers: [{name: app, image: 'example.com/db:1'}]}, " RUNNING_STATUS
#define ROLLED_OUT                                                                                 \
    "spec: {replicas: 1}, status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1}"

static ksettle__pod_index indexes[KSETTLE__EVIDENCE_TYPES];
static ksettle__gate_settings settings;
static ksettle__evidence evidence;
static ksettle__pod_report *report;

/* Its UID is its name. `owner` is "Kind/name", or NULL. */
static const ksettle_object *make(const char *type, const char *name, const char *owner,
                                  const char *metadata, const char *members)
{
    const char *reference = "";
    if (owner) {
        const char *slash = strchr(owner, '/');
        reference = textf("{kind: %.*s, name: %s, uid: %s, controller: true}", (int)(slash - owner),
                          owner, slash + 1, slash + 1);
    }
    return sketch(type, textf("metadata: {name: %s, namespace: shop, uid: %s, generation: 1, "
                              "ownerReferences: [%s], %s}, %s",
                              name, name, reference, metadata, members));
}

static const ksettle_object *pod(const char *name, const char *owner, const char *metadata)
{
    return make("v1 Pod", name, owner, metadata, RUNNING);
}

static const ksettle_object *set(const char *name, const char *owner, const char *metadata)
{
    return make("apps/v1 ReplicaSet", name, owner, metadata, "");
}

/* Makes the type one that is watched, and adds the object unless it is NULL. */
static void see(ksettle__evidence_type type, const ksettle_object *object)
{
    evidence.indexes[type] = &indexes[type];
    ck_assert(!object || ksettle__pod_index_put(&indexes[type], object));
}

static void lose(ksettle__evidence_type type, ksettle__missing why)
{
    evidence.indexes[type] = NULL;
    evidence.missing[type] = why;
}

static void ask_about(const char *type, const char *members)
{
    const ksettle_object *object = make(type, "web", NULL, "", members);
    const char *group = textf("%.*s", (int)strcspn(type, "/"), type);
    if (!strchr(type, '/'))
        group = "";
    settings = (ksettle__gate_settings){.mode = KSETTLE_GATE_WAIT};
    evidence = (ksettle__evidence){.settings = &settings,
                                   .object = object,
                                   .selector = "app=web",
                                   .namespaced = true,
                                   .rule.now_ms = 1000};
    ksettle__classify_kind(group, ksettle_object_kind(object), strchr(group, '.') != NULL,
                           &evidence.workload, &evidence.role);
}

static const ksettle__pod_report *examine(void)
{
    ksettle__report_free(report);
    report = ksettle__examine(&evidence, &(ksettle__effort){0});
    ck_assert(report && !report->failed);
    return report;
}

static void tear_down(void)
{
    ksettle__report_free(report);
    for (size_t i = 0; i < KSETTLE__EVIDENCE_TYPES; i++)
        ksettle__pod_index_free(&indexes[i]);
}

static const ksettle_object *find(ksettle__evidence_type type, const char *ns, const char *name,
                                  const void *arg)
{
    (void)arg;
    const ksettle__pod_entry *entry = ksettle__pod_index_entry(&indexes[type], ns, name);
    return entry ? entry->object : NULL;
}

static bool is_item(const char *ns, const char *name, const void *arg)
{
    (void)arg;
    return strcmp(ns, "shop") == 0 && strcmp(name, "web") == 0;
}

static const ksettle__lookup lookup = {.find = find, .is_item = is_item};

static const char *pods_in(ksettle__evidence_type type)
{
    ksettle__vector pods = {0};
    const char *names = "";
    ck_assert(ksettle__list_candidates(&evidence, type, &pods));
    ksettle__keep_own_pods(&evidence, type, &pods);
    for (size_t i = 0; i < pods.count; i++)
        names = textf("%s%s ", names, ksettle_object_name(ksettle__pod_at(&pods, i)->object));
    ksettle__vector_free(&pods);
    return names;
}

START_TEST(a_deployment_has_its_own_pods_and_drains_the_orphans_too)
{
    ask_about("apps/v1 Deployment", ROLLED_OUT);
    see(KSETTLE__REPLICA_SETS, set("legacy", "Deployment/web", ""));
    see(KSETTLE__REPLICA_SETS, set("canary-h", "Deployment/canary", ""));
    see(KSETTLE__REPLICA_SETS, set("bare", NULL, ""));
    const ksettle_object *const pods[] = {pod("adopted", "ReplicaSet/legacy", ""),
                                          pod("by-name", "ReplicaSet/web-h", HASH),
                                          pod("canary", "ReplicaSet/canary-h", HASH),
                                          pod("of-bare-set", "ReplicaSet/bare", HASH),
                                          pod("set-is-gone", "ReplicaSet/gone", HASH),
                                          pod("stray", NULL, HASH),
                                          pod("unselected", NULL, ""),
                                          pod("database", "StatefulSet/web", HASH)};
    for (size_t i = 0; i < KSETTLE__COUNT(pods); i++) {
        see(KSETTLE__PODS, pods[i]);
        see(KSETTLE__ALL_PODS, pods[i]);
    }
    ck_assert_str_eq(pods_in(KSETTLE__PODS), "adopted by-name ");
    ck_assert_str_eq(pods_in(KSETTLE__ALL_PODS), "adopted by-name set-is-gone stray ");
}
END_TEST

#define REVISION(number) "annotations: {deployment.kubernetes.io/revision: '" #number "'}"

START_TEST(another_owner_has_the_pods_of_its_chain_but_not_of_old_sets)
{
    ask_about("example.com/v1 Widget", "");
    see(KSETTLE__DEPLOYMENTS, make("apps/v1 Deployment", "api", "Widget/web", REVISION(2), ""));
    see(KSETTLE__STATEFUL_SETS, make("apps/v1 StatefulSet", "db", "Widget/web", "", ""));
    see(KSETTLE__REPLICA_SETS, set("api-1", "Deployment/api", REVISION(1)));
    see(KSETTLE__REPLICA_SETS, set("api-2", "Deployment/api", REVISION(2)));
    see(KSETTLE__PODS, pod("old", "ReplicaSet/api-1", ""));
    see(KSETTLE__PODS, pod("new", "ReplicaSet/api-2", ""));
    see(KSETTLE__PODS, pod("db-0", "StatefulSet/db", ""));
    see(KSETTLE__PODS, pod("own", "Widget/web", ""));
    see(KSETTLE__PODS, pod("namesake", "ReplicaSet/web-h", HASH));
    ck_assert_str_eq(pods_in(KSETTLE__PODS), "db-0 new own ");

    ksettle__owners owners;
    ksettle__owners_of(pod("new", "ReplicaSet/api-2", ""), &lookup, &owners);
    ck_assert_uint_eq(owners.count, 3);
    ck_assert_str_eq(owners.links[2].name, "web");
    ck_assert(!owners.is_orphan);
}
END_TEST

START_TEST(the_filter_drops_the_pods_of_others_and_knows_whose_they_were)
{
    ksettle__pod_filter filter = {.opts.type = KSETTLE__PODS, .lookup = lookup};
    const ksettle_object *unknown = pod("a", "StatefulSet/db", "");
    ck_assert(ksettle__filter_keeps(&filter, pod("a", "ReplicaSet/web-h", HASH), 0));
    ck_assert(!ksettle__filter_keeps(&filter, pod("a", "ReplicaSet/api-h", HASH), 0));
    ck_assert(ksettle__filter_missed(&filter, "shop", "api"));

    /* An owner that was never seen may be about to become an item. */
    ck_assert(ksettle__filter_keeps(&filter, unknown, 1000));
    ck_assert(!ksettle__filter_missed(&filter, "shop", "db"));
    ck_assert(!ksettle__filter_keeps(&filter, unknown, 5000));
    ck_assert(ksettle__filter_missed(&filter, "shop", "db"));

    ck_assert(ksettle__filter_widen(&filter, &(ksettle__filter_opts){.all_owners = true}));
    ksettle__filter_reset(&filter);
    ck_assert(ksettle__filter_keeps(&filter, unknown, 0));
    see(KSETTLE__STATEFUL_SETS, make("apps/v1 StatefulSet", "db", "Widget/other", "", ""));
    ck_assert(!ksettle__filter_keeps(&filter, unknown, 0));
    ck_assert(ksettle__filter_missed(&filter, "shop", "other"));
    ksettle__filter_reset(&filter);
}
END_TEST

/* A resource is followed by its label selector, and by "!" if readiness rests on it. */
static const char *needs(void)
{
    ksettle__need list[KSETTLE__EVIDENCE_TYPES];
    const char *text = "";
    for (size_t i = 0, count = ksettle__list_needs(&evidence, list); i < count; i++)
        text = textf("%s%s(%s)%s ", text, list[i].plural, list[i].label_selector,
                     list[i].decides ? "!" : "");
    return text;
}

START_TEST(an_item_needs_only_the_watches_that_its_question_takes)
{
    ask_about("apps/v1 Deployment", ROLLED_OUT);
    evidence.rule.min_ms = 10000;
    ck_assert_str_eq(needs(), "");
    settings.finds_causes = true;
    ck_assert_str_eq(needs(), "pods(app=web) ");
    evidence.in_trouble = true;
    ck_assert_str_eq(needs(), "pods(app=web) events() replicasets(app=web) ");
    settings.until_drained = true;
    ck_assert_str_eq(needs(), "pods(app=web) pods()! events() replicasets()! ");

    ask_about("example.com/v1 Widget", "");
    evidence.selector = "";
    settings.finds_causes = true;
    const char *controllers = "replicasets() deployments() statefulsets() daemonsets() jobs() ";
    ck_assert_str_eq(needs(), controllers);
    for (ksettle__evidence_type type = KSETTLE__FIRST_CONTROLLER; type < KSETTLE__EVIDENCE_TYPES;
         type++)
        see(type, NULL);
    ck_assert_str_eq(needs(), textf("pods() %s", controllers));
}
END_TEST

START_TEST(events_that_are_awaited_leave_no_old_report_standing)
{
    ask_about("apps/v1 Deployment", ROLLED_OUT);
    settings.finds_causes = evidence.watch_for_liveness = true;
    see(KSETTLE__PODS, pod("a", "ReplicaSet/web-h", HASH));
    lose(KSETTLE__EVENTS, KSETTLE__MISSING_AWAITED);
    ck_assert(ksettle__needs_met(&evidence));
}

START_TEST(without_causes_uptime_rests_on_the_workloads_status)
{
    ask_about("apps/v1 Deployment", ROLLED_OUT);
    evidence.rule.min_ms = 10000;
    ck_assert_int_eq(examine()->hold, KSETTLE__HOLD_ON_STATUS);
    assert_contains(report->weaker, "its pods were not read");
}
END_TEST

static const ksettle__missing outstanding[] = {KSETTLE__MISSING_AWAITED, KSETTLE__MISSING_FAILING,
                                               KSETTLE__MISSING_STALE};

START_TEST(pods_are_not_counted_while_replica_sets_are_outstanding)
{
    ask_about("apps/v1 Deployment", ROLLED_OUT);
    settings.until_drained = true;
    see(KSETTLE__ALL_PODS, pod("a", "ReplicaSet/web-h", HASH));
    lose(KSETTLE__REPLICA_SETS, outstanding[_i]);
    ck_assert(!examine()->pods_counted);
    ck_assert(ksettle__needs_met(&evidence) == (outstanding[_i] == KSETTLE__MISSING_FAILING));
    lose(KSETTLE__REPLICA_SETS, KSETTLE__MISSING_DENIED);
    ck_assert(examine()->pods_counted);
}
END_TEST

START_TEST(an_owner_is_not_let_go_while_its_workloads_are_outstanding)
{
    ask_about("example.com/v1 Widget", "");
    evidence.rule.min_ms = 10000;
    settings.finds_causes = true;
    see(KSETTLE__PODS, pod("db-0", "StatefulSet/db", ""));
    lose(KSETTLE__STATEFUL_SETS, outstanding[_i]);
    ck_assert_int_eq(examine()->hold, KSETTLE__HOLD_UNCHECKED);
    lose(KSETTLE__STATEFUL_SETS, KSETTLE__MISSING_DENIED);
    ck_assert_int_eq(examine()->hold, KSETTLE__HOLD_NONE);
    assert_contains(ksettle__needs_notice(&evidence), "are not followed");
}
END_TEST

START_TEST(a_failure_does_not_stand_while_its_controller_is_outstanding)
{
    ask_about("v1 Pod", "");
    evidence.object = make("v1 Pod", "a", "ReplicaSet/web-h", "", "status: {phase: Failed}");
    evidence.checks_history = true;
    lose(KSETTLE__REPLICA_SETS, outstanding[_i]);
    ck_assert_int_eq(examine()->history, KSETTLE__NOT_YET_REPLACED);
    lose(KSETTLE__REPLICA_SETS, KSETTLE__MISSING_DENIED);
    ck_assert_int_eq(examine()->history, KSETTLE__FAILURE_STANDS);
    see(KSETTLE__REPLICA_SETS, make("apps/v1 ReplicaSet", "web-h", NULL, "", ROLLED_OUT));
    ck_assert_int_eq(examine()->history, KSETTLE__REPLACED);
}
END_TEST

static const struct {
    const char *type;
    const char *spec;
    bool is_held;
} images[] = {
    {"postgresql.cnpg.io/v1 Cluster", "imageName: 'example.com/db:2'", true},
    {"postgresql.cnpg.io/v1 Cluster", "imageName: 'example.com/db:1'", false},
    {"postgresql.cnpg.io/v1 Cluster", "instances: 1", false},
    {"monitoring.coreos.com/v1 Prometheus", "image: 'example.com/db:2'", true},
    {"monitoring.coreos.com/v1 Prometheus", "image: 'example.com/db:2', tag: '1'", false},
    {"monitoring.coreos.com/v1 Alertmanager", "image: 'example.com/db:2', sha: abc", false},
    {"example.com/v1 Widget", "image: 'example.com/db:2'", false},
};

START_TEST(an_owner_is_held_until_its_pods_have_the_image_that_its_rule_names)
{
    ask_about(images[_i].type, textf("spec: {%s}", images[_i].spec));
    ksettle_rules *rules;
    char image[80] = "";
    ck_assert_int_eq(ksettle_rules_new(&rules, NULL), 0);
    ck_assert(ksettle__rules_pod_image(rules, evidence.object, image, sizeof image));
    ksettle_rules_unref(rules);
    if (*image)
        evidence.pod_image = image;
    evidence.rule.min_ms = 10000;
    see(KSETTLE__PODS, pod("a", textf("%s/web", ksettle_object_kind(evidence.object)), ""));
    ck_assert_str_eq(examine()->hold_message,
                     images[_i].is_held ? "pod a still has the image example.com/db:1"
                                        : "container app of pod a has not yet run for 10s");
}
END_TEST

static const struct {
    const char *of_pod;
    const char *of_container;
    ksettle__hold hold;
} policies[] = {
    {"Never", "Always", KSETTLE__HOLD_YOUNG},
    {"Always", "Never", KSETTLE__HOLD_NONE},
};

START_TEST(a_containers_own_restart_policy_says_whether_it_must_stay_up)
{
    ask_about("example.com/v1 Widget", "");
    evidence.rule.min_ms = 10000;
    see(KSETTLE__PODS, make("v1 Pod", "a", "Widget/web", "",
                            textf("spec: {restartPolicy: %s, containers: [{name: app, "
                                  "restartPolicy: %s}]}, " RUNNING_STATUS,
                                  policies[_i].of_pod, policies[_i].of_container)));
    ck_assert_int_eq(examine()->hold, policies[_i].hold);
}
END_TEST

static void note_log(ksettle__log_source *source, void *arg)
{
    const char **text = arg;
    *text = textf("%s%s since %u%s", *text, source->run, source->since_s,
                  source->quiet ? ", quietly" : "");
}

static const char *logs(void)
{
    const char *text = "";
    ksettle__choose_logs(&evidence, note_log, &text);
    return text;
}

START_TEST(a_log_is_followed_if_it_is_streamed_or_could_be_lost)
{
    ask_about("apps/v1 Deployment", ROLLED_OUT);
    settings.finds_causes = true;
    see(KSETTLE__PODS, pod("a", "ReplicaSet/web-h", HASH));
    ck_assert_str_eq(logs(), "");
    settings.streams_logs = true;
    ck_assert_str_eq(logs(), "a/app/0 since 61");

    ask_about("batch/v1 Job", "spec: {activeDeadlineSeconds: 5}");
    settings.finds_causes = true;
    see(KSETTLE__PODS, pod("b", "Job/web", ""));
    ck_assert_str_eq(logs(), "b/app/0 since 0, quietly");
}
END_TEST

START_TEST(a_native_sidecar_with_no_probe_holds_a_workload_whose_pods_are_not_read)
{
    ask_about("apps/v1 Deployment",
              textf("spec: {template: {spec: {initContainers: [{name: mesh, %s}], containers: "
                    "[{name: app, readinessProbe: {periodSeconds: 10}}]}}}, "
                    "status: {observedGeneration: 1}",
                    _i ? "restartPolicy: Always" : ""));
    evidence.rule.min_ms = 10000;
    ck_assert_int_eq(examine()->hold, _i ? KSETTLE__HOLD_ON_STATUS : KSETTLE__HOLD_NONE);
}
END_TEST

void add_tests(TCase *tests)
{
    const int ways = KSETTLE__COUNT(outstanding);
    tcase_add_checked_fixture(tests, NULL, tear_down);
    tcase_add_test(tests, a_deployment_has_its_own_pods_and_drains_the_orphans_too);
    tcase_add_test(tests, another_owner_has_the_pods_of_its_chain_but_not_of_old_sets);
    tcase_add_test(tests, the_filter_drops_the_pods_of_others_and_knows_whose_they_were);
    tcase_add_test(tests, an_item_needs_only_the_watches_that_its_question_takes);
    tcase_add_test(tests, events_that_are_awaited_leave_no_old_report_standing);
    tcase_add_test(tests, without_causes_uptime_rests_on_the_workloads_status);
    tcase_add_loop_test(tests, a_containers_own_restart_policy_says_whether_it_must_stay_up, 0,
                        KSETTLE__COUNT(policies));
    tcase_add_loop_test(tests, pods_are_not_counted_while_replica_sets_are_outstanding, 0, ways);
    tcase_add_loop_test(tests, an_owner_is_not_let_go_while_its_workloads_are_outstanding, 0, ways);
    tcase_add_loop_test(tests, a_failure_does_not_stand_while_its_controller_is_outstanding, 0,
                        ways);
    tcase_add_loop_test(tests, an_owner_is_held_until_its_pods_have_the_image_that_its_rule_names,
                        0, KSETTLE__COUNT(images));
    tcase_add_test(tests, a_log_is_followed_if_it_is_streamed_or_could_be_lost);
    tcase_add_loop_test(
        tests, a_native_sidecar_with_no_probe_holds_a_workload_whose_pods_are_not_read, 0, 2);
}
