/* The names that Helm's records, Flux's objects and Argo CD's give. */
#include "base/macros.h"
#include "gate/sources/helm.h"
#include "gate/sources/parent.h"
#include "support/allocations.h"
#include "support/helm_record.h"
#include "support/scratch.h"
#include "support/sketch.h"
#include "support/suite.h"

#include <stdlib.h>

#define KUSTOMIZATION "kustomize.toolkit.fluxcd.io/v1 Kustomization"
#define HELM_RELEASE "helm.toolkit.fluxcd.io/v2 HelmRelease"
#define APPLICATION "argoproj.io/v1alpha1 Application"
#define METADATA "metadata: {name: shop, namespace: gitops}, "

#define NEW "0123abcdef0123abcdef0123abcdef0123abcdef"
#define OLD "fedcba9876fedcba9876fedcba9876fedcba9876"

static const char release[] =
    "{\"name\":\"shop\",\"namespace\":\"live\",\"config\":{\"password\":\"hunter2\"},"
    "\"hooks\":[{\"manifest\":\"apiVersion: batch/v1\\nkind: Job\\nmetadata: {name: hook}\"}],"
    "\"manifest\":\"---\\n# Source: a\\napiVersion: v1\\nkind: Secret\\n"
    "metadata: {name: key, labels: {a: b}}\\nstringData: {password: hunter2}\\n"
    "---\\n# Source: empty\\n---\\n# Source: b\\napiVersion: apps/v1\\nkind: Deployment\\n"
    "metadata:\\n  name: web\\n  namespace: other\\n"
    "  annotations: {ksettle/ignore: 'true', password: hunter2}\\n\"}";

/* A word for each object, and releases them. */
static const char *listed(json_t *objects)
{
    const char *text = "";
    for (size_t i = 0; i < json_array_size(objects); i++) {
        const json_t *object = json_array_get(objects, i);
        text = textf("%s%s,%s,%s,%s ", text, ksettle__json_text_at(object, "apiVersion"),
                     ksettle__json_text_at(object, "kind"),
                     ksettle__json_text_at(object, "metadata.namespace"),
                     ksettle__json_text_at(object, "metadata.name"));
    }
    json_decref(objects);
    return text;
}

START_TEST(a_helm_record_gives_names_and_nothing_else)
{
    json_t *record = helm_record_new(_i ? "ConfigMap" : "Secret", release, strlen(release), 0);
    ksettle__helm_release read;
    ck_assert_int_eq(ksettle__helm_read(record, &read, NULL), 0);
    ck_assert_str_eq(read.ns, "live");
    ck_assert_str_eq(scratch_keep(json_dumps(read.objects, JSON_COMPACT)),
                     "[{\"apiVersion\":\"v1\",\"kind\":\"Secret\",\"metadata\":{\"name\":\"key\"}},"
                     "{\"apiVersion\":\"apps/v1\",\"kind\":\"Deployment\",\"metadata\":{\"name\":"
                     "\"web\",\"namespace\":\"other\",\"annotations\":{\"ksettle/ignore\":"
                     "\"true\"}}}]");
    json_decref(read.objects);
    json_decref(record);
}
END_TEST

/* Releases the record. */
static void assert_refused(json_t *record, int code, const char *cause)
{
    ksettle__helm_release read;
    ksettle_error *error = NULL;
    ck_assert_int_eq(ksettle__helm_read(record, &read, &error), code);
    ck_assert_ptr_null(read.objects);
    assert_contains(ksettle_error_message(error), "secret/sh.helm.release.v1.shop.v1 -n store");
    assert_contains(ksettle_error_message(error), cause);
    assert_lacks(ksettle_error_message(error), "hunter2");
    ksettle_error_free(error);
    json_decref(record);
}

static json_t *secret_of(const char *text)
{
    return helm_record_new("Secret", text, strlen(text), 0);
}

static json_t *secret_with_data(const char *data)
{
    json_t *record = secret_of(release);
    json_object_set_new(json_object_get(record, "data"), "release", json_string(data));
    return record;
}

START_TEST(a_damaged_helm_record_is_named_and_not_quoted)
{
    assert_refused(secret_with_data(""), KSETTLE_EPROTO, "no data.release");
    assert_refused(secret_with_data("hunter2!"), KSETTLE_EPROTO, "not base64");
    assert_refused(secret_with_data("YQ=="), KSETTLE_EPROTO, "not base64");
    assert_refused(secret_with_data("YUhWdWRHVnlNZz09"), KSETTLE_EPROTO, "gzip");
    for (size_t cut = 1; cut < 40; cut++)
        assert_refused(helm_record_new("Secret", release, strlen(release), cut), KSETTLE_EPROTO,
                       "gzip");
    assert_refused(secret_of("{\"config\":hunter2}"), KSETTLE_EPROTO, "does not hold a release");
    assert_refused(secret_of("[\"hunter2\"]"), KSETTLE_EPROTO, "does not hold a release");
    assert_refused(secret_of("{\"name\":\"shop\",\"manifest\":\"kind: *hunter2\"}"), KSETTLE_EPROTO,
                   "its manifest");
    assert_refused(secret_of("{\"name\":\"shop\",\"manifest\":\"kind: hunter2\"}"), KSETTLE_EPROTO,
                   "its manifest");
}
END_TEST

START_TEST(a_helm_record_is_read_up_to_its_limit)
{
    const size_t limit = (size_t)KSETTLE__HELM_MAX_MIB << 20;
    char *padded = scratch_keep(malloc(limit + 1));
    memset(padded, ' ', limit + 1);
    memcpy(padded, release, sizeof release - 1);
    assert_refused(helm_record_new("Secret", padded, limit + 1, 0), KSETTLE_ELIMIT, " MiB");

    json_t *record = helm_record_new("Secret", padded, limit, 0);
    ksettle__helm_release read;
    ck_assert_int_eq(ksettle__helm_read(record, &read, NULL), 0);
    ck_assert_str_eq(listed(read.objects), "v1,Secret,,key apps/v1,Deployment,other,web ");
    json_decref(record);
}
END_TEST

static const ksettle_object *labelled(const char *labels)
{
    return sketch("v1 Secret", textf("metadata: {name: s, labels: {%s}}", labels));
}

START_TEST(labels_give_the_revision_and_the_status)
{
    ck_assert_uint_eq(ksettle__helm_revision(labelled("version: '12'")), 12);
    ck_assert_uint_eq(ksettle__helm_revision(labelled("version: '1x'")), 0);
    ck_assert_uint_eq(ksettle__helm_revision(labelled("version: '4294967297'")), 0);
    ck_assert_uint_eq(ksettle__helm_revision(labelled("")), 0);
    ck_assert_int_eq(ksettle__helm_status_of(labelled("status: deployed")), KSETTLE__HELM_DEPLOYED);
    ck_assert_int_eq(ksettle__helm_status_of(labelled("status: pending-rollback")),
                     KSETTLE__HELM_PENDING_ROLLBACK);
    ck_assert_int_eq(ksettle__helm_status_of(labelled("status: novel")), KSETTLE__HELM_UNKNOWN);
    ck_assert_int_eq(ksettle__helm_status_of(labelled("")), KSETTLE__HELM_UNKNOWN);
}
END_TEST

START_TEST(a_parent_is_known_by_its_group_and_kind)
{
    ck_assert(ksettle__is_parent("helm.toolkit.fluxcd.io/v2beta2", "HelmRelease"));
    ck_assert(!ksettle__is_parent("kustomize.config.k8s.io/v1beta1", "Kustomization"));
    ck_assert(!ksettle__is_parent("argoproj.io/v1alpha1", "Rollout"));
    ck_assert(!ksettle__is_parent("argoproj.io.example/v1", "Application"));
}
END_TEST

static json_t *parent_of(const char *kind, const char *fields)
{
    return ksettle_object_json(sketch(kind, textf(METADATA "%s", fields)));
}

static const struct {
    const char *kind;
    const char *fields;
    ksettle__children_place place;
    const char *found; /* the objects, the Helm record or the cluster */
} families[] = {
    {KUSTOMIZATION,
     "status: {inventory: {entries: [{id: live_web_apps_Deployment, v: v1},"
     " {id: _live__Namespace, v: v1},"
     " {id: _system__a_b_rbac.authorization.k8s.io_ClusterRole, v: v1}]}}",
     KSETTLE__CHILDREN_LISTED,
     "apps/v1,Deployment,live,web v1,Namespace,,live "
     "rbac.authorization.k8s.io/v1,ClusterRole,,system:a_b "},
    {KUSTOMIZATION, "status: {inventory: {entries: []}}", KSETTLE__CHILDREN_LISTED, ""},
    {KUSTOMIZATION, "status: {observedGeneration: -1}", KSETTLE__CHILDREN_UNLISTED, ""},
    {KUSTOMIZATION, "spec: {kubeConfig: {secretRef: {name: prod}}}", KSETTLE__CHILDREN_REMOTE,
     "the cluster of secret/prod"},
    {HELM_RELEASE, "spec: {kubeConfig: {configMapRef: {name: prod}}}", KSETTLE__CHILDREN_REMOTE,
     "the cluster of configmap/prod"},
    {HELM_RELEASE,
     "status: {storageNamespace: store, history: [{name: a, version: 2}, {name: b, version: 3}]}",
     KSETTLE__CHILDREN_IN_HELM, "store/b.3"},
    {HELM_RELEASE, "status: {history: [{name: a, namespace: live, version: 1}]}",
     KSETTLE__CHILDREN_IN_HELM, "gitops/a.1"},
    {HELM_RELEASE, "status: {history: [{name: a, version: 1, status: uninstalled}]}",
     KSETTLE__CHILDREN_UNLISTED, ""},
    {HELM_RELEASE, "status: {}", KSETTLE__CHILDREN_UNLISTED, ""},
    {APPLICATION,
     "spec: {destination: {server: 'https://kubernetes.default.svc'}}, status: {resources: ["
     "{group: apps, version: v1, kind: Deployment, namespace: live, name: web, status: Synced},"
     "{version: v1, kind: Pod, name: due, status: OutOfSync},"
     "{version: v1, kind: Pod, name: unread, status: Unknown},"
     "{version: v1, kind: Pod, name: hook, status: Unknown, hook: true},"
     "{version: v1, kind: Pod, name: skipped},"
     "{version: v1, kind: Pod, name: old, status: OutOfSync, requiresPruning: true}]}",
     KSETTLE__CHILDREN_LISTED, "apps/v1,Deployment,live,web v1,Pod,,due v1,Pod,,unread "},
    {APPLICATION, "spec: {destination: {name: in-cluster}}, status: {sync: {status: Synced}}",
     KSETTLE__CHILDREN_LISTED, ""},
    {APPLICATION, "status: {sync: {status: Unknown}}", KSETTLE__CHILDREN_UNLISTED, ""},
    {APPLICATION, "spec: {destination: {name: prod}}", KSETTLE__CHILDREN_REMOTE,
     "the cluster prod"},
    {APPLICATION, "spec: {destination: {server: 'https://me:hunter2@prod.example'}}",
     KSETTLE__CHILDREN_REMOTE, "the cluster prod.example"},
    {APPLICATION, "spec: {destination: {server: 'https://kubernetes.default.svc.example'}}",
     KSETTLE__CHILDREN_REMOTE, "the cluster https://kubernetes.default.svc.example"},
};

START_TEST(a_parent_says_where_its_children_are)
{
    json_t *parent = parent_of(families[_i].kind, families[_i].fields);
    ksettle__children children;
    ck_assert_int_eq(ksettle__parent_children(parent, &children, NULL), 0);
    ck_assert_int_eq(children.place, families[_i].place);
    const char *found = textf("%s%s", listed(children.objects), children.cluster);
    if (children.place == KSETTLE__CHILDREN_IN_HELM)
        found = textf("%s/%s.%u", children.helm.ns, children.helm.name, children.helm.revision);
    ck_assert_str_eq(found, families[_i].found);
    json_decref(parent);
}
END_TEST

static const struct {
    const char *kind;
    const char *fields;
    const char *cause;
} damaged[] = {
    {KUSTOMIZATION, "status: {inventory: {entries: [{id: a_b__C, v: v1}, {id: a_b_C, v: v1}]}}",
     "entry 2"},
    {KUSTOMIZATION, "status: {inventory: {entries: [7]}}", "entry 1"},
    {KUSTOMIZATION, "status: {inventory: {entries: [{id: a_b__C}]}}", "no version"},
    {KUSTOMIZATION, "status: {inventory: {entries: text}}", "not a list"},
    {HELM_RELEASE, "status: {history: [{name: a}]}", "status.history"},
    {APPLICATION, "status: {resources: [{version: v1, kind: Pod}]}", "no name"},
    {APPLICATION, "status: {resources: {}}", "not a list"},
};

START_TEST(a_damaged_inventory_is_named)
{
    json_t *parent = parent_of(damaged[_i].kind, damaged[_i].fields);
    ksettle__children children;
    ksettle_error *error = NULL;
    ck_assert_int_eq(ksettle__parent_children(parent, &children, &error), KSETTLE_EPROTO);
    ck_assert_ptr_null(children.objects);
    assert_contains(ksettle_error_message(error), "/shop -n gitops");
    assert_contains(ksettle_error_message(error), damaged[_i].cause);
    ksettle_error_free(error);
    json_decref(parent);
}
END_TEST

START_TEST(an_inventory_has_a_limit)
{
    json_t *parent =
        parent_of(KUSTOMIZATION, "status: {inventory: {entries: [{id: a_b__C, v: v1}]}}");
    json_t *entries = json_object_get(ksettle__json_at(parent, "status.inventory"), "entries");
    while (json_array_size(entries) <= KSETTLE__SOURCE_MAX_OBJECTS)
        json_array_append(entries, json_array_get(entries, 0));
    ksettle__children children;
    ck_assert_int_eq(ksettle__parent_children(parent, &children, NULL), KSETTLE_ELIMIT);
    json_decref(parent);
}
END_TEST

#define SYNC(state, hash) "sync: {status: " state ", revision: " hash "}, "
#define OPERATION(phase, hash)                                                                     \
    "operationState: {phase: " phase ", syncResult: {revision: " hash "}}"

static const struct {
    const char *kind;
    const char *status;
    ksettle__commit_state state;
    const char *applied;
} commits[] = {
    {KUSTOMIZATION, "lastAppliedRevision: 'main@sha1:" NEW "'", KSETTLE__COMMIT_APPLIED,
     "main@sha1:" NEW},
    {KUSTOMIZATION, "lastAppliedRevision: main/" NEW, KSETTLE__COMMIT_APPLIED, "main/" NEW},
    {KUSTOMIZATION, "lastAppliedRevision: '" NEW "@sha1:" OLD "'", KSETTLE__COMMIT_AWAITED,
     NEW "@sha1:" OLD},
    {KUSTOMIZATION, "lastAppliedRevision: 'v1@sha256:" OLD "', lastAppliedOriginRevision: " NEW,
     KSETTLE__COMMIT_APPLIED, NEW},
    {KUSTOMIZATION, "lastAppliedRevision: " OLD ", lastAttemptedRevision: " NEW,
     KSETTLE__COMMIT_TRIED, OLD},
    {KUSTOMIZATION, "", KSETTLE__COMMIT_AWAITED, ""},
    {HELM_RELEASE, "history: [{status: deployed, chartVersion: 1.0.0+0123abcdef01.2}]",
     KSETTLE__COMMIT_APPLIED, "1.0.0+0123abcdef01.2"},
    {HELM_RELEASE, "history: [{status: deployed, chartVersion: 1.0.0+0}]", KSETTLE__COMMIT_AWAITED,
     "1.0.0+0"},
    {HELM_RELEASE,
     "lastAttemptedRevision: 1.0.0+0123abcdef01,"
     " history: [{status: failed, chartVersion: 1.0.0+0123abcdef01}]",
     KSETTLE__COMMIT_TRIED, ""},
    {APPLICATION, SYNC("Synced", NEW) OPERATION("Succeeded", OLD), KSETTLE__COMMIT_APPLIED, NEW},
    {APPLICATION, SYNC("OutOfSync", NEW) OPERATION("Succeeded", OLD), KSETTLE__COMMIT_AWAITED, OLD},
    {APPLICATION, SYNC("OutOfSync", NEW) OPERATION("Succeeded", NEW), KSETTLE__COMMIT_APPLIED, NEW},
    {APPLICATION, SYNC("Synced", OLD) OPERATION("Succeeded", NEW), KSETTLE__COMMIT_AWAITED, OLD},
    {APPLICATION, SYNC("Synced", NEW) OPERATION("Running", NEW), KSETTLE__COMMIT_TRIED, NEW},
    {APPLICATION, SYNC("OutOfSync", NEW) OPERATION("Failed", NEW), KSETTLE__COMMIT_TRIED, ""},
    {APPLICATION, "sync: {status: Synced, revisions: [1.2.3, " NEW "]}", KSETTLE__COMMIT_APPLIED,
     "1.2.3, " NEW},
};

START_TEST(a_parent_says_whether_it_has_applied_a_commit)
{
    json_t *parent = parent_of(commits[_i].kind, textf("status: {%s}", commits[_i].status));
    char applied[128];
    ck_assert_int_eq(ksettle__parent_commit(parent, NEW, applied, sizeof applied),
                     commits[_i].state);
    ck_assert_str_eq(applied, commits[_i].applied);
    ck_assert_int_eq(ksettle__parent_commit(parent, "0123ABC", applied, 2), commits[_i].state);
    ck_assert_int_eq(ksettle__parent_commit(parent, "123abcd", applied, sizeof applied),
                     KSETTLE__COMMIT_AWAITED);
    json_decref(parent);
}
END_TEST

static json_t *with_spec(const char *kind, const char *spec)
{
    return parent_of(kind, textf("spec: {%s}", spec));
}

/* These two release their arguments. */
static bool share_source(json_t *parent, json_t *other)
{
    const bool shared = ksettle__parents_share_source(parent, other);
    json_decref(parent);
    json_decref(other);
    return shared;
}

static bool has_commits(json_t *parent)
{
    const bool has = ksettle__parent_has_commits(parent);
    json_decref(parent);
    return has;
}

#define GIT(more) "sourceRef: {kind: GitRepository, name: fleet" more "}"
#define CHART(strategy) "chart: {spec: {reconcileStrategy: " strategy ", " GIT("") "}}"

START_TEST(only_parents_with_one_source_share_commits)
{
    ck_assert(share_source(with_spec(KUSTOMIZATION, GIT("")),
                           with_spec(KUSTOMIZATION, GIT(", namespace: gitops"))));
    ck_assert(!share_source(with_spec(KUSTOMIZATION, GIT("")),
                            with_spec(KUSTOMIZATION, GIT(", namespace: other"))));
    ck_assert(!share_source(with_spec(KUSTOMIZATION, ""), with_spec(KUSTOMIZATION, "")));
    ck_assert(share_source(with_spec(KUSTOMIZATION, GIT("")),
                           with_spec(HELM_RELEASE, CHART("Revision"))));
    ck_assert(!share_source(with_spec(KUSTOMIZATION, GIT("")),
                            with_spec(HELM_RELEASE, CHART("ChartVersion"))));
    ck_assert(share_source(with_spec(APPLICATION, "source: {repoURL: a.git, targetRevision: HEAD}"),
                           with_spec(APPLICATION, "sources: [{chart: c}, {repoURL: a}]")));
    ck_assert(!share_source(with_spec(APPLICATION, "source: {repoURL: a, targetRevision: v1}"),
                            with_spec(APPLICATION, "source: {repoURL: a}")));

    ck_assert(has_commits(with_spec(KUSTOMIZATION, "")));
    ck_assert(has_commits(with_spec(HELM_RELEASE, CHART("Revision"))));
    ck_assert(!has_commits(with_spec(HELM_RELEASE, CHART("ChartVersion"))));
    ck_assert(has_commits(with_spec(APPLICATION, "sources: [{chart: c}, {repoURL: a}]")));
    ck_assert(!has_commits(with_spec(APPLICATION, "source: {chart: c}")));
}
END_TEST

START_TEST(a_commit_has_seven_digits_or_more)
{
    ck_assert(ksettle__is_commit("0123abc"));
    ck_assert(!ksettle__is_commit("0123ab"));
    ck_assert(!ksettle__is_commit("0123abcg"));
    ck_assert(!ksettle__is_commit(NEW NEW));
}
END_TEST

START_TEST(any_allocation_may_fail)
{
    json_t *record = secret_of(release);
    json_t *parent = parent_of(families[0].kind, families[0].fields);
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        ksettle__helm_release read;
        ksettle__children children;
        const int helm_rc = ksettle__helm_read(record, &read, NULL);
        const int flux_rc = ksettle__parent_children(parent, &children, NULL);
        allocations_suspend(true);
        ck_assert(helm_rc == KSETTLE_ENOMEM || json_array_size(read.objects) == 2);
        ck_assert(flux_rc == KSETTLE_ENOMEM || json_array_size(children.objects) == 3);
        allocations_suspend(false);
        json_decref(read.objects);
        json_decref(children.objects);
    }
    json_decref(record);
    json_decref(parent);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_helm_record_gives_names_and_nothing_else, 0, 2);
    tcase_add_test(tests, a_damaged_helm_record_is_named_and_not_quoted);
    tcase_add_test(tests, a_helm_record_is_read_up_to_its_limit);
    tcase_add_test(tests, labels_give_the_revision_and_the_status);
    tcase_add_test(tests, a_parent_is_known_by_its_group_and_kind);
    tcase_add_loop_test(tests, a_parent_says_where_its_children_are, 0, KSETTLE__COUNT(families));
    tcase_add_loop_test(tests, a_damaged_inventory_is_named, 0, KSETTLE__COUNT(damaged));
    tcase_add_test(tests, an_inventory_has_a_limit);
    tcase_add_loop_test(tests, a_parent_says_whether_it_has_applied_a_commit, 0,
                        KSETTLE__COUNT(commits));
    tcase_add_test(tests, only_parents_with_one_source_share_commits);
    tcase_add_test(tests, a_commit_has_seven_digits_or_more);
    tcase_add_test(tests, any_allocation_may_fail);
}
