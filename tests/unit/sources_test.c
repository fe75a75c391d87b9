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

START_TEST(a_helm_record_gives_its_manifests_but_no_secrets_data)
{
    json_t *record = helm_record_new(_i ? "ConfigMap" : "Secret", release, strlen(release), 0);
    ksettle__helm_release read;
    ck_assert_int_eq(ksettle__helm_read(record, !_i, &read, NULL), 0);
    ck_assert_str_eq(read.ns, "live");
    ck_assert_str_eq(scratch_keep(json_dumps(read.objects, JSON_COMPACT)),
                     "[{\"apiVersion\":\"v1\",\"kind\":\"Secret\",\"metadata\":{\"name\":\"key\","
                     "\"labels\":{\"a\":\"b\"}}},"
                     "{\"apiVersion\":\"apps/v1\",\"kind\":\"Deployment\",\"metadata\":{\"name\":"
                     "\"web\",\"namespace\":\"other\",\"annotations\":{\"ksettle/ignore\":"
                     "\"true\",\"password\":\"hunter2\"}}}]");
    json_decref(read.objects);
    json_decref(record);
}
END_TEST

START_TEST(a_helm_record_is_read_as_helm_installed_it)
{
    const char *text = "{\"name\":\"shop\",\"manifest\":\""
                       "apiVersion: batch/v1\\nkind: Job\\nmetadata: {generateName: run-}\\n---\\n"
                       "apiVersion: v1\\nkind: Pod\\nmetadata: {name: lost}\\n"
                       "apiVersion: v1\\nkind: Service\\nmetadata: {name: web}\"}";
    json_t *record = helm_record_new("Secret", text, strlen(text), 0);
    ksettle__helm_release read;
    ck_assert_int_eq(ksettle__helm_read(record, true, &read, NULL), 0);
    ck_assert_str_eq(listed(read.objects), "v1,Service,,web ");
    json_decref(record);
}
END_TEST

/* Releases the record. */
static void assert_refused(json_t *record, int code, const char *cause)
{
    ksettle__helm_release read;
    ksettle_error *error = NULL;
    ck_assert_int_eq(ksettle__helm_read(record, true, &read, &error), code);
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
    ck_assert_int_eq(ksettle__helm_read(record, true, &read, NULL), 0);
    ck_assert_str_eq(listed(read.objects), "v1,Secret,,key apps/v1,Deployment,other,web ");
    json_decref(record);
}
END_TEST

static const ksettle_object *labelled(const char *labels)
{
    return sketch("v1 Secret", textf("metadata: {name: s, labels: {%s}}", labels));
}

START_TEST(a_label_gives_the_revision)
{
    ck_assert_uint_eq(ksettle__helm_revision(labelled("version: '12'")), 12);
    ck_assert_uint_eq(ksettle__helm_revision(labelled("version: '1x'")), 0);
    ck_assert_uint_eq(ksettle__helm_revision(labelled("version: '4294967297'")), 0);
    ck_assert_uint_eq(ksettle__helm_revision(labelled("")), 0);
}
END_TEST

START_TEST(a_link_is_known_by_its_group_and_kind)
{
    ck_assert(ksettle__link_kind_of("helm.toolkit.fluxcd.io", "HelmRelease"));
    ck_assert(!ksettle__link_kind_of("kustomize.config.k8s.io", "Kustomization"));
    ck_assert(!ksettle__link_kind_of("argoproj.io", "Workflow"));
}
END_TEST

static const ksettle_object *parent_of(const char *kind, const char *fields)
{
    return sketch(kind, textf(METADATA "%s", fields));
}

static const ksettle__link_kind *kind_of(const ksettle_object *parent)
{
    const char *api_version = ksettle_object_api_version(parent);
    return ksettle__link_kind_of(textf("%.*s", (int)strcspn(api_version, "/"), api_version),
                                 ksettle_object_kind(parent));
}

static int read_children(const ksettle__link_kind *kind, const ksettle_object *parent,
                         ksettle__children *children, ksettle_error **error)
{
    ksettle__link link = {.kind = kind};
    const int rc = ksettle__link_read(&link, parent, children, error);
    json_decref(link.json);
    json_decref(children->sources);
    return rc;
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
    {KUSTOMIZATION, "spec: {kubeConfig: {secretRef: {name: prod}}, wait: true}",
     KSETTLE__CHILDREN_REMOTE, "the cluster of secret/prod"},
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
    const ksettle_object *parent = parent_of(families[_i].kind, families[_i].fields);
    ksettle__children children;
    ck_assert_int_eq(read_children(kind_of(parent), parent, &children, NULL), 0);
    ck_assert_int_eq(children.place, families[_i].place);
    const char *found = textf("%s%s", listed(children.objects), children.cluster);
    if (children.place == KSETTLE__CHILDREN_IN_HELM)
        found = textf("%s/%s.%u", children.helm.ns, children.helm.name, children.helm.revision);
    ck_assert_str_eq(found, families[_i].found);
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
    const ksettle_object *parent = parent_of(damaged[_i].kind, damaged[_i].fields);
    ksettle__children children;
    ksettle_error *error = NULL;
    ck_assert_int_eq(read_children(kind_of(parent), parent, &children, &error), KSETTLE_EPROTO);
    ck_assert_ptr_null(children.objects);
    assert_contains(ksettle_error_message(error), damaged[_i].cause);
    ksettle_error_free(error);
}
END_TEST

START_TEST(an_inventory_has_a_limit)
{
    const ksettle__object_name name = {.version = "v1", .kind = "Pod", .name = "web"};
    json_t *names = json_array();
    while (json_array_size(names) < KSETTLE__SOURCE_MAX_OBJECTS)
        json_array_append(names, json_null());
    ck_assert_int_eq(ksettle__names_add(names, &name, NULL), KSETTLE_ELIMIT);
    json_decref(names);
}
END_TEST

START_TEST(a_revision_gives_its_hash)
{
    static const char *const revisions[][2] = {
        {"main@sha1:" NEW, NEW}, {"main/" NEW, NEW},
        {NEW "@sha1:" OLD, OLD}, {"1.0.0+0123ABCDEF01.2", "0123abcdef01"},
        {"1.0.0+0", ""},         {"--output=0123abc", ""},
        {NEW NEW, ""},
    };
    char hash[KSETTLE__HASH_SIZE];
    for (size_t i = 0; i < KSETTLE__COUNT(revisions); i++)
        ck_assert_str_eq(ksettle__revision_hash(revisions[i][0], hash), revisions[i][1]);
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
    const ksettle_object *parent = parent_of(families[0].kind, families[0].fields);
    const ksettle__link_kind *kind = kind_of(parent);
    ksettle__children whole;
    ck_assert_int_eq(read_children(kind, parent, &whole, NULL), 0);
    ck_assert_uint_eq(json_array_size(whole.objects), 3);
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        ksettle__helm_release read;
        ksettle__children children;
        const int helm_rc = ksettle__helm_read(record, true, &read, NULL);
        const int flux_rc = read_children(kind, parent, &children, NULL);
        allocations_suspend(true);
        ck_assert(helm_rc == KSETTLE_ENOMEM || json_array_size(read.objects) == 2);
        ck_assert(flux_rc == KSETTLE_ENOMEM || json_equal(children.objects, whole.objects));
        allocations_suspend(false);
        json_decref(read.objects);
        json_decref(children.objects);
    }
    json_decref(whole.objects);
    json_decref(record);
}
END_TEST

START_TEST(a_failed_hook_is_not_lost_without_memory)
{
    json_t *record =
        secret_of("{\"name\":\"shop\",\"info\":{\"status\":\"failed\"},\"manifest\":\"\","
                  "\"hooks\":[{\"last_run\":{\"phase\":\"Failed\"},\"manifest\":"
                  "\"apiVersion: v1\\nkind: Pod\\nmetadata: {name: hook}\"}]}");
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        ksettle__helm_release read;
        const int rc = ksettle__helm_read(record, true, &read, NULL);
        ck_assert(rc == KSETTLE_ENOMEM || json_array_size(read.objects) == 1);
        json_decref(read.objects);
    }
    json_decref(record);
}
END_TEST

static const ksettle_object *wanted;
static const ksettle_object *outdated;

static ksettle__found find_child(ksettle__link *link, const ksettle__object_name *name)
{
    (void)link;
    return (ksettle__found){.is_item = true,
                            .object = strcmp(name->name, "new") == 0 ? wanted : outdated};
}

START_TEST(a_child_is_not_left_uncompared_without_memory)
{
    const ksettle_object *parent;
    if (_i) {
        parent = parent_of("flagger.app/v1beta1 Canary",
                           "spec: {targetRef: {kind: Deployment, name: new}},"
                           " status: {phase: Succeeded}");
        wanted = parent_of("apps/v1 Deployment", "spec: {template: {spec: {hostname: two}}}");
        outdated = parent_of("apps/v1 Deployment", "spec: {template: {spec: {hostname: one}}}");
    } else {
        parent = parent_of("argoproj.io/v1alpha1 ApplicationSet",
                           "spec: {template: {spec: {source: {path: two}}}},"
                           " status: {resources: [{name: web}]}");
        outdated = parent_of("argoproj.io/v1alpha1 Application", "spec: {source: {path: one}}");
    }
    ksettle__chain chain = {.find = find_child};
    ksettle__link link = {.kind = kind_of(parent),
                          .chain = &chain,
                          .object = parent,
                          .json = ksettle_object_json(parent)};
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        chain.out_of_memory = false;
        ksettle__link_assess(&link);
        ck_assert(chain.out_of_memory || link.state != KSETTLE__LINK_CURRENT);
    }
    ck_assert(!chain.out_of_memory);
    json_decref(link.json);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_helm_record_gives_its_manifests_but_no_secrets_data, 0, 2);
    tcase_add_test(tests, a_damaged_helm_record_is_named_and_not_quoted);
    tcase_add_test(tests, a_helm_record_is_read_up_to_its_limit);
    tcase_add_test(tests, a_label_gives_the_revision);
    tcase_add_test(tests, a_link_is_known_by_its_group_and_kind);
    tcase_add_loop_test(tests, a_parent_says_where_its_children_are, 0, KSETTLE__COUNT(families));
    tcase_add_loop_test(tests, a_damaged_inventory_is_named, 0, KSETTLE__COUNT(damaged));
    tcase_add_test(tests, an_inventory_has_a_limit);
    tcase_add_test(tests, a_revision_gives_its_hash);
    tcase_add_test(tests, a_helm_record_is_read_as_helm_installed_it);
    tcase_add_test(tests, a_commit_has_seven_digits_or_more);
    tcase_add_test(tests, any_allocation_may_fail);
    tcase_add_test(tests, a_failed_hook_is_not_lost_without_memory);
    tcase_add_loop_test(tests, a_child_is_not_left_uncompared_without_memory, 0, 2);
}
