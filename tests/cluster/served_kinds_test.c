#include "support/cluster.h"
#include "support/scratch.h"
#include "support/sketch.h"
#include "support/suite.h"

#include <ksettle/object.h>

/* What a kind that is judged by conventions has once its controller has seen it. */
static const char *usual_status(const char *kind)
{
    if (strcmp(kind, "ServiceCIDR") == 0)
        return "status: {" CONDITIONS(IS(Ready, True)) "}";
    return "";
}

static size_t check_version(const char *api_version)
{
    json_t *list =
        json_loads(cluster_request("GET", NULL, "/%s/%s", strchr(api_version, '/') ? "apis" : "api",
                                   api_version),
                   0, NULL);
    const json_t *resources = json_object_get(list, "resources");
    size_t checked = 0;
    for (size_t i = 0; i < json_array_size(resources); i++) {
        const json_t *resource = json_array_get(resources, i);
        const char *kind = json_string_value(json_object_get(resource, "kind"));
        const char *verbs = scratch_keep(json_dumps(json_object_get(resource, "verbs"), 0));
        if (!strstr(verbs, "\"list\""))
            continue;
        ksettle_verdict verdict;
        ksettle_judge(sketch(textf("%s %s", api_version, kind), usual_status(kind)), &verdict);
        ck_assert_msg(verdict.state != KSETTLE_STATE_UNKNOWN, "%s %s: %s", api_version, kind,
                      verdict.message);
        checked++;
    }
    json_decref(list);
    return checked;
}

/* The API server labels the APIService of each of its own groups so, and those of CRDs "true". */
START_TEST(every_kind_that_the_server_has_of_its_own_gets_a_verdict)
{
    char *versions = scratch_keep(
        strdup(kubectl("get apiservices -l kube-aggregator.kubernetes.io/automanaged=onstart -o "
                       "'jsonpath={range .items[*]}{.spec.group}/{.spec.version} {end}'")));
    size_t checked = check_version("apiregistration.k8s.io/v1");
    char *rest;
    for (char *next = strtok_r(versions, " ", &rest); next; next = strtok_r(NULL, " ", &rest))
        checked += check_version(next + (*next == '/'));
    ck_assert_uint_ge(checked, 50);
}
END_TEST

START_TEST(a_component_status_has_its_conditions_at_the_top)
{
    ksettle_verdict verdict;
    ksettle_judge(sketch("v1 ComponentStatus", CONDITIONS(IS(Healthy, True))), &verdict);
    ck_assert_int_eq(verdict.state, KSETTLE_STATE_READY);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_kind_that_the_server_has_of_its_own_gets_a_verdict);
    tcase_add_test(tests, a_component_status_has_its_conditions_at_the_top);
}
