/* Argo CD's ApplicationSet, whose Applications are compared with its template. */
#include "base/macros.h"
#include "support/chain.h"
#include "support/scratch.h"
#include "support/suite.h"

static void see_set(const char *elements, const char *resources)
{
    see_link(
        "argoproj.io/v1alpha1", "ApplicationSet", (link_sketch){0},
        textf("'generators':[{'list':{'elements':[%s],'template':{'metadata':{}}}}],'template':{'"
              "metadata':{'name':'{{ .name }}'},"
              "'spec':{'source':{'path':'apps/{{path}}','repoURL':'{{ .url | lower }}'}}}",
              elements),
        textf("'conditions':[{'type':'ResourcesUpToDate','status':'True'}],'resources':[%s]",
              resources));
}

START_TEST(a_sets_applications_must_have_been_made_from_its_spec)
{
    const char *elements[] = {"{'name':'web','path':'two'}",
                              "{'name':'web','path':'one'},{'name':'api','path':'two'}"};
    SEE_ARGO(.name = "web", .at = OURS, .spec = "'source':{'path':'apps/one'},");
    see_set(elements[_i], "{'name':'web','namespace':'shop'}");
    engine_open(.targets = KSETTLE_LIST("applicationsets/root"), .commit = OURS);
    assert_contains(engine_verdict("root")->message, "has not been made from its spec yet");
    if (_i) {
        SEE_ARGO(.name = "api", .at = OLD, .spec = "'source':{'path':'apps/two'},");
        see_set(elements[_i],
                "{'name':'web','namespace':'shop'},{'name':'api','namespace':'shop'}");
    }
    assert_running();
    SEE_ARGO(.name = _i ? "api" : "web", .at = OURS, .spec = "'source':{'path':'apps/two'},");
    assert_outcome(KSETTLE_OUTCOME_READY);
}

static const struct {
    const char *wanted;
    const char *found;
    bool fits;
} sources[] = {
    {"'helm':{'valuesObject':{'n':2}}", "'helm':{'valuesObject':{'n':1}}"},
    {"'helm':{'valuesObject':{'on':false}}", "'helm':{'valuesObject':{'on':true}}"},
    {"'helm':{'valuesObject':{'a':{'on':false}}}", ""},
    {"'helm':{'valuesObject':{'list':[]}}", "'helm':{'valuesObject':{}}"},
    {"'helm':{'valuesObject':{'n':0}}", "'helm':{'valuesObject':{'n':false}}"},
    {"", "'helm':{'valuesObject':{'n':0}}"},
    {"'helm':{'skipCrds':true}", ""},
    {"'helm':{'parameters':[{'name':'a','value':'2'}]}",
     "'helm':{'parameters':[{'name':'a','value':'1'}]}"},
    {"'kustomize':{'images':['a:1']}", "'kustomize':{'images':['a:1','b:1']}"},
    {"'path':'a'", "'path':'a','kustomize':{'images':['a:1']}"},
    {"'repoURL':'https://git.example/a'", "'repoURL':'https://git.example/b'"},
    {"'helm':{'skipCrds':false},'directory':{}", "", true},
    {"'helm':{'valuesObject':{'n':0,'gone':null}}", "'helm':{'valuesObject':{'n':0}}", true},
};

static void see_generator(const char *metadata, const char *generator, const char *source)
{
    see_link(
        "argoproj.io/v1alpha1", "ApplicationSet", (link_sketch){.metadata = metadata},
        textf("'generators':[%s],'template':{'metadata':{'name':'web'},'spec':{'source':{%s}}}",
              generator, source),
        "'conditions':[{'type':'ResourcesUpToDate','status':'True'}],'resources':[{'name':'web'}]");
}

START_TEST(a_sets_template_is_compared_whole)
{
    SEE_ARGO(.name = "web", .at = OURS, .spec = textf("'source':{%s},", sources[_i].found));
    see_generator(NULL, "{'list':{'elements':[{}]}}", sources[_i].wanted);
    engine_open(.targets = KSETTLE_LIST("applicationsets/root"), .commit = OURS);
    ck_assert(engine_ended() == sources[_i].fits);
    ck_assert_str_eq(weaker_of("ApplicationSet", "root"), "");
}

START_TEST(an_applications_source_is_compared_whole)
{
    SEE_ARGO(.at = textf(OURS "','comparedTo':{'source':{%s}},'a':'", sources[_i].found),
             .spec = textf("'source':{%s},", sources[_i].wanted));
    engine_open(APP);
    ck_assert(engine_ended() == sources[_i].fits);
}

START_TEST(a_git_generator_is_given_its_period_or_a_refresh)
{
    const char *source = "'repoURL':'https://git.example/fleet'";
    const char *generator = textf("{'matrix':{'generators':[{'git':{'repoURL':'https://git.example/"
                                  "%s.git','revision':'HEAD','requeueAfterSeconds':60}}]}}",
                                  _i == 2 ? "other" : "fleet");
    SEE_ARGO(.name = "web", .at = OURS, .spec = textf("'source':{%s},", source));
    see_generator(NULL, generator, source);
    engine_open(.targets = KSETTLE_LIST("applicationsets/root"), .commit = OURS);
    ck_assert(engine_ended() == (_i == 2));
    if (_i == 0) {
        engine_wait(60 * 1000);
        assert_contains(engine_verdict("root")->message, "looks every 60s");
        engine_wait_for_end(10 * 1000);
    } else if (_i == 1) {
        see_generator("'annotations':{'argocd.argoproj.io/application-set-refresh':'true'},",
                      generator, source);
        assert_running();
        see_generator(NULL, generator, source);
    }
    assert_outcome(KSETTLE_OUTCOME_READY);
    assert_contains(weaker_of("ApplicationSet", "root"), "does not say which spec or commit");
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, serve_links, engine_close);
    tcase_add_loop_test(tests, a_sets_applications_must_have_been_made_from_its_spec, 0, 2);
    tcase_add_loop_test(tests, a_sets_template_is_compared_whole, 0, KSETTLE__COUNT(sources));
    tcase_add_loop_test(tests, an_applications_source_is_compared_whole, 0,
                        KSETTLE__COUNT(sources));
    tcase_add_loop_test(tests, a_git_generator_is_given_its_period_or_a_refresh, 0, 3);
}
