/* Targets, options, and judging without a cluster. */
#include "base/macros.h"
#include "gate/private.h"
#include "support/allocations.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <stdlib.h>

#define WEB .targets = KSETTLE_LIST("deploy/web")

START_TEST(bad_options_are_refused_by_name)
{
    const struct {
        ksettle_gate_opts opts;
        const char *complaint;
    } cases[] = {
        {{0}, "no targets"},
        {{.manifests = test_json("[]")}, "no objects"},
        {{.manifests = test_json("[{'kind':'Pod'}]")}, "manifest 1 lacks"},
        {{.manifests = test_json("['{oops']")}, "manifest 1 is not valid JSON"},
        {{.manifests = test_json("['{} {}']")}, "manifest 1 is not valid JSON"},
        {{.targets = KSETTLE_LIST("deploy/web", "api")}, "\"api\""},
        {{.targets = KSETTLE_LIST("deploy", "sts/db")}, "\"sts/db\""},
        {{.targets = KSETTLE_LIST("deploy,sts/db")}, "KIND/NAME"},
        {{.targets = KSETTLE_LIST("deploy/")}, "cannot be the name"},
        {{.targets = KSETTLE_LIST("deploy/a/b")}, "\"a/b\""},
        {{.targets = KSETTLE_LIST("deploy/web-*")}, "\"web-*\""},
        {{.targets = KSETTLE_LIST("deploy", "web,api")}, "\"web,api\""},
        {{.targets = KSETTLE_LIST("deploy/$NAME")}, "\"$NAME\""},
        {{WEB, .timeout_ms = 60000, .stable_for_ms = 60000}, "stable for 1m"},
        {{.targets = KSETTLE_LIST("/web")}, "lacks a kind"},
        {{.targets = KSETTLE_LIST("deploy,")}, "lacks a kind"},
        {{WEB, .ns = "a/b"}, "cannot be the namespace"},
        {{WEB, .ns = "$NS"}, "cannot be the namespace"},
        {{.targets = KSETTLE_LIST("deploy"), .ns = "a,b"}, "cannot be the namespace"},
        {{WEB, .label_selector = "a=b"}, "not with names"},
        {{WEB, .field_selector = "a=b"}, "a field selector goes with kinds"},
        {{WEB, .ns = KSETTLE_ALL_NAMESPACES}, "across all namespaces"},
        {{WEB, .until = KSETTLE_LIST("redy")}, "\"redy\""},
        {{WEB, .until = KSETTLE_LIST("delete", "ready")}, "deletion"},
        {{WEB, .fail_on = KSETTLE_LIST("jsonpath={")}, "jsonpath={"},
        {{WEB, .min_available = "101%"}, "\"101%\""},
        {{WEB, .min_available = "-1"}, "\"-1\""},
        {{WEB, .min_available = ""}, "minimum"},
        {{WEB, .images = KSETTLE_LIST("web:")}, "\"web:\""},
        {{WEB, .revision = ""}, "revision"},
        {{WEB, .annotations = KSETTLE_LIST("commit")}, "KEY=VALUE"},
        {{WEB, .shard = 2, .shard_count = 2}, "shard 2"},
        {{WEB, .revision = "abc"}, "no target can have the revision"},
        {{WEB, .commit = "main"}, "hexadecimal"},
        {{WEB, .exclude = KSETTLE_LIST("deploy/")}, "cannot exclude"},
        {{WEB, .exclude = KSETTLE_LIST("deployments")}, "every target is left out"},
        {{.targets = KSETTLE_LIST("deploy"), .label_selector = "a=(b"}, "a=(b"},
        {{.manifests = test_json(textf("[%s]", DEPLOYMENT(0))), .label_selector = "a=b"},
         "no object in the manifests"},
        {{.helm_releases = KSETTLE_LIST("Shop")}, "Helm release"},
        {{.helm_releases = KSETTLE_LIST("shop"), .until = KSETTLE_LIST("delete")}, "deletion"},
        {{WEB, .match_images = true}, "manifests"},
        {{WEB, .logs = true, .no_causes = true}, "logs"},
    };
    for (size_t i = 0; i < KSETTLE__COUNT(cases); i++) {
        ksettle_error *error = NULL;
        const int rc = engine_try_open(&cases[i].opts, &error);
        ck_assert_msg(rc == KSETTLE_EINVAL, "accepted: %s", cases[i].complaint);
        assert_contains(ksettle_error_message(error), cases[i].complaint);
        ksettle_error_free(error);
    }
}

START_TEST(a_wait_watches_each_name_of_each_kind_once)
{
    engine_open(.targets = KSETTLE_LIST("Deployment,Job,deployment", "a", "b", "a"));
    ck_assert_uint_eq(engine_count(), 4);
    ck_assert_str_eq(scripted_watches(engine_cluster(), NULL),
                     "deployments/shop[metadata.name=a] deployments/shop[metadata.name=b] "
                     "jobs/shop[metadata.name=a] jobs/shop[metadata.name=b]");
}

START_TEST(names_apply_to_each_kind_once)
{
    engine_open(.targets = KSETTLE_LIST("Deployment,Job,deployment", "a", "b", "a"),
                .mode = KSETTLE_GATE_WATCH);
    ck_assert_uint_eq(engine_count(), 4);
    ck_assert_str_eq(scripted_watches(engine_cluster(), NULL), "deployments/shop jobs/shop");
}

START_TEST(no_more_is_read_than_is_needed)
{
    const struct {
        ksettle_gate_opts opts;
        const char *plural;
        ksettle_detail detail;
    } cases[] = {
        {{.images = KSETTLE_LIST("a:1")}, "secrets", KSETTLE_DETAIL_METADATA},
        {{0}, "customresourcedefinitions", KSETTLE_DETAIL_STATUS},
        {{0}, "deployments", KSETTLE_DETAIL_WHOLE},
        {{.mode = KSETTLE_GATE_WATCH}, "deployments", KSETTLE_DETAIL_STATUS},
        {{.until = KSETTLE_LIST("delete")}, "deployments", KSETTLE_DETAIL_METADATA},
        {{.until = KSETTLE_LIST("delete")}, "namespaces", KSETTLE_DETAIL_STATUS},
        {{.until = KSETTLE_LIST("jsonpath={.data.a}")}, "secrets", KSETTLE_DETAIL_WHOLE},
    };
    for (size_t i = 0; i < KSETTLE__COUNT(cases); i++) {
        ksettle_gate_opts opts = cases[i].opts;
        opts.targets = KSETTLE_LIST(cases[i].plural);
        scripted_pause(engine_cluster(), NULL, true);
        engine_open_with(&opts);
        ck_assert_msg(scripted_detail(engine_cluster(), NULL) == cases[i].detail, "case %zu", i);
        engine_close();
    }
}

static const json_t *saved_objects(void)
{
    return test_json(textf("[%s,%s]", DEPLOYMENT(.stale = 1), DEPLOYMENT(.name = "api")));
}

START_TEST(saved_objects_give_records)
{
    ksettle_gate *gate;
    ck_assert_int_eq(
        ksettle_gate_judge(KSETTLE_OPTS(ksettle_gate_opts, .manifests = saved_objects()), &gate,
                           NULL),
        0);
    ck_assert_int_eq(ksettle_gate_outcome(gate), KSETTLE_OUTCOME_PENDING);
    ck_assert_uint_eq(ksettle__gate_count_in(gate, KSETTLE_STATE_READY), 1);
    char why[200];
    ck_assert(ksettle_gate_is_open(gate, "deployment/shop/api", NULL, 0));
    ck_assert(!ksettle_gate_is_open(gate, "deployment/other/api", NULL, 0));
    ck_assert(!ksettle_gate_is_open(gate, "Deployment", why, sizeof why));
    assert_contains(why, "Deployment shop/web is progressing");

    json_t *result = ksettle_gate_result_json(gate);
    char *text = json_dumps(result, JSON_COMPACT);
    assert_contains(text, "{\"event\":\"result\",\"outcome\":\"pending\",");
    assert_contains(text,
                    "{\"event\":\"object\",\"apiVersion\":\"apps/v1\",\"kind\":\"Deployment\","
                    "\"namespace\":\"shop\",\"name\":\"web\",\"uid\":\"u1\",\"generation\":1,"
                    "\"state\":\"progressing\",");
    assert_contains(text, "\"counts\":{\"desired\":3,\"current\":3,\"updated\":2,\"ready\":3,"
                          "\"available\":3},\"status\":{");
    free(text);
    json_decref(result);
    ksettle_gate_close(gate);
}

START_TEST(each_allocation_may_fail)
{
    const ksettle_gate_opts *opts = KSETTLE_OPTS(
        ksettle_gate_opts, .manifests = test_json(textf("[%s]", DEPLOYMENT(.replicas = 3))),
        .images = KSETTLE_LIST("web:1"), .fail_on = KSETTLE_LIST("spec.replicas>2"));
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        ksettle_gate *gate = NULL;
        const int rc = ksettle_gate_judge(opts, &gate, NULL);
        json_t *result = rc ? NULL : ksettle_gate_result_json(gate);
        const bool right =
            rc ? rc == KSETTLE_ENOMEM : ksettle_gate_outcome(gate) == KSETTLE_OUTCOME_FAILED;
        if (!right || (!result && !allocations_failed()))
            ck_abort_msg("allocation %zu: %d %s", n, rc, gate ? ksettle_gate_message(gate) : "");
        json_decref(result);
        ksettle_gate_close(gate);
    }
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, engine_close);
    tcase_add_test(tests, bad_options_are_refused_by_name);
    tcase_add_test(tests, a_wait_watches_each_name_of_each_kind_once);
    tcase_add_test(tests, names_apply_to_each_kind_once);
    tcase_add_test(tests, no_more_is_read_than_is_needed);
    tcase_add_test(tests, saved_objects_give_records);
    tcase_add_test(tests, each_allocation_may_fail);
}
