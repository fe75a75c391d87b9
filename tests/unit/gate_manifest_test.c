/* Comparing an object with its manifest, where a webhook or a controller has had a hand in it. */
#include "base/macros.h"
#include "gate/checks/manifest.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <malloc.h>
#include <stdlib.h>

#define POD(containers) "'template':{'spec':{'containers':[" containers "]}}"
#define WEB(members) "{'name':'web'," members "}"
#define APPLIER(fields) "{'manager':'kubectl','operation':'Apply','fieldsV1':{'f:spec':" fields "}}"
#define OWNS_ALL APPLIER("{'f:template':{},'f:size':{},'f:a':{}}")
#define CONTROLLER(field) ",{'manager':'operator','fieldsV1':{'f:spec':{'f:" field "':{}}}}"
#define OWNS_WEB                                                                                   \
    APPLIER(                                                                                       \
        "{'f:template':{'f:spec':{'f:containers':{'k:{\\'name\\':\\'web\\'}':{'f:image':{}}}}}}")

static const struct {
    const char *wanted;
    const char *found;
    const char *writers;
    bool is_from_helm;
    const char *difference;
} cases[] = {
    {POD(WEB("'image':'docker.io/shop/web:2'")),
     POD(WEB("'image':'mirror.test/hub/web:2@sha256:1'")), OWNS_ALL, false, ""},
    {POD(WEB("'image':'web:2'")), POD(WEB("'image':'mirror.test/web:1'")), OWNS_ALL, false,
     "spec.template.spec.containers[web].image is mirror.test/web:1, not web:2"},
    {POD(WEB("'image':'web:2'")), POD(WEB("'image':'web@sha256:1'")), OWNS_ALL, true, ""},
    {POD(WEB("'image':'web'")), POD("{'name':'mesh'}," WEB("'image':'web','env':[{'name':'A'}]")),
     OWNS_WEB, false, ""},
    {POD(WEB("'image':'web'") ",{'name':'new'}"), POD(WEB("'image':'web'")), OWNS_WEB, true,
     "spec.template.spec.containers[new] is missing"},
    {POD(WEB("'misplaced':1")), POD(WEB("'image':'web'")), OWNS_WEB, true, ""},
    {POD(WEB("'args':['echo $NEW']")), POD(WEB("'args':['echo $OLD']")), OWNS_ALL, false,
     "spec.template.spec.containers[web].args differs"},
    {POD(WEB("'args':['v=$TAG *']")), POD(WEB("'args':['v=2 *']")), OWNS_ALL, false, ""},
    {POD(WEB("'args':['v=$TAG *']")), POD(WEB("'args':['v=2 x']")), OWNS_ALL, false,
     "spec.template.spec.containers[web].args differs"},
    {"'resources':{'cpu':'1e3','memory':'1.5Gi','disk':0.1}",
     "'resources':{'cpu':'1k','memory':'1536Mi','disk':'100m'}", OWNS_ALL, false, ""},
    {"'resources':{'memory':'1G'}", "'resources':{'memory':'1Gi'}", OWNS_ALL, false,
     "spec.resources.memory differs"},
    {"'size':'1.10'", "'size':'1.1'", OWNS_ALL, false, "spec.size differs"},
    {"'caBundle':'Cg=='", "'caBundle':'LS0t'", OWNS_ALL CONTROLLER("caBundle"), false, ""},
    {"'replicas':0", "'replicas':3", APPLIER("{'f:replicas':{}}"), false, "spec.replicas differs"},
    {"'runAsUser':0", "'runAsUser':1000", "", false, "spec.runAsUser differs"},
    {"'ingress':[]", "'ingress':[{}]", "", false, "spec.ingress differs"},
    {"'path':{}", "'path':{'value':'/'}", OWNS_ALL, false, ""},
    {"'tolerance':1", "", APPLIER("{'f:tolerance':{}}"), false, ""},
    {"'resources':{'memory':'0.3333Gi'}", "'resources':{'memory':'357878149940m'}", "", false, ""},
    {POD(WEB("'args':['db $HOST']")), POD(WEB("'args':['db old --debug']")), OWNS_ALL, false,
     "spec.template.spec.containers[web].args differs"},
    {POD(WEB("'env':[{'name':'A','value':'${A}'}]")), POD(WEB("'env':[{'name':'A'}]")), OWNS_ALL,
     false, ""},
    {"'initContainers':[{'name':'a'},{'name':'b'}]", "'initContainers':[{'name':'b'},{'name':'a'}]",
     "", false, "spec.initContainers are in another order"},
    {"'suspend':false", "'suspend':true", "", false, "spec.suspend differs"},
    {"'nodePort':0,'ip':''", "'nodePort':30001,'ip':'10.0.0.1'", "", false, ""},
    {"'sessionAffinityConfig':{'clientIP':{'timeoutSeconds':60}}", "'sessionAffinity':'None'", "",
     false, ""},
    {"'sessionAffinityConfig':{'clientIP':{'timeoutSeconds':60}},'sessionAffinity':'ClientIP'",
     "'sessionAffinity':'None'", "", false, "spec.sessionAffinity differs"},
};

START_TEST(a_difference_is_named_unless_it_is_excused)
{
    json_t *manifest =
        json_deep_copy(test_json(textf("{'apiVersion':'v1','spec':{%s}}", cases[_i].wanted)));
    json_t *live = json_deep_copy(
        test_json(textf("{'apiVersion':'v1','metadata':{'managedFields':[%s]},'spec':{%s}}",
                        cases[_i].writers, cases[_i].found)));
    ksettle__manifest_comparison found = {.is_from_helm = cases[_i].is_from_helm};
    ck_assert(ksettle__compare_manifest(manifest, live, &found));
    ck_assert_str_eq(found.difference, cases[_i].difference);
    json_decref(manifest);
    json_decref(live);
    engine_close();
}
END_TEST

START_TEST(what_is_kept_of_a_manifest_takes_no_more_than_its_length)
{
    char *text;
    ck_assert(ksettle__manifest_text(
        test_json(textf("{'apiVersion':'v1','data':{'a':'%2100s'}}", "")), &text));
    ck_assert_uint_lt(malloc_usable_size(text), strlen(text) + 64);
    free(text);
    engine_close();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_difference_is_named_unless_it_is_excused, 0,
                        KSETTLE__COUNT(cases));
    tcase_add_test(tests, what_is_kept_of_a_manifest_takes_no_more_than_its_length);
}
