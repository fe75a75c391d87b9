/* An APIService under --for=serving. A real one is Available only once its endpoint has answered.
 */
#include "base/macros.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/suite.h"

#define NAME "v1.metrics.example.com"

static const struct {
    const char *ns; /* of the EndpointSlice */
    const char *service;
    const char *endpoints;
    bool serves;
} slices[] = {
    {"metrics", "adapter", "{'addresses':['192.0.2.7'],'conditions':{'ready':true}}", true},
    {"metrics", "adapter", "{'addresses':['192.0.2.7'],'conditions':{'ready':false}}", false},
    {"metrics", "adapter", "", false},
    {"metrics", "other", "{'addresses':['192.0.2.7']}", false},
    {"shop", "adapter", "{'addresses':['192.0.2.7']}", false},
};

START_TEST(an_api_service_needs_a_ready_endpoint_of_its_own_service)
{
    scripted_pause(engine_cluster(), "endpointslices", true);
    engine_open(.targets = KSETTLE_LIST("APIService/" NAME), .until = KSETTLE_LIST("serving"));
    engine_see("{'apiVersion':'apiregistration.k8s.io/v1','kind':'APIService',"
               "'metadata':{'name':'" NAME "','uid':'u1'},"
               "'spec':{'service':{'namespace':'metrics','name':'adapter'}},"
               "'status':{'conditions':[{'type':'Available','status':'True'}]}}");
    ck_assert_str_eq(engine_verdict(NAME)->reason, "EndpointsNotChecked");
    ck_assert_str_eq(scripted_watches(engine_cluster(), "endpointslices"),
                     "endpointslices/metrics");

    scripted_pause(engine_cluster(), "endpointslices", false);
    engine_see(textf("{'apiVersion':'discovery.k8s.io/v1','kind':'EndpointSlice',"
                     "'metadata':{'name':'s','namespace':'%s',"
                     "'labels':{'kubernetes.io/service-name':'%s'}},'endpoints':[%s]}",
                     slices[_i].ns, slices[_i].service, slices[_i].endpoints));
    if (slices[_i].serves) {
        assert_outcome(KSETTLE_OUTCOME_READY);
    } else {
        assert_running();
        ck_assert_str_eq(engine_verdict(NAME)->message,
                         "the Service metrics/adapter has no ready endpoint");
    }
}
END_TEST

START_TEST(a_service_that_serves_needs_no_events)
{
    engine_see("{'apiVersion':'v1','kind':'Service','metadata':{'name':'web','namespace':'shop'},"
               "'spec':{'selector':{'app':'web'}}}");
    engine_see("{'apiVersion':'discovery.k8s.io/v1','kind':'EndpointSlice','metadata':{'name':'s',"
               "'namespace':'shop','labels':{'kubernetes.io/service-name':'web'}},"
               "'endpoints':[{'addresses':['10.0.0.1']}]}");
    engine_open(.targets = KSETTLE_LIST("svc/web"), .until = KSETTLE_LIST("serving"));
    engine_wait(100);
    assert_outcome(KSETTLE_OUTCOME_READY);
    ck_assert_uint_eq(scripted_reads(engine_cluster(), "events"), 0);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, engine_close);
    tcase_add_test(tests, a_service_that_serves_needs_no_events);
    tcase_add_loop_test(tests, an_api_service_needs_a_ready_endpoint_of_its_own_service, 0,
                        KSETTLE__COUNT(slices));
}
