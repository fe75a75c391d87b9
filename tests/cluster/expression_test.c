/* Expressions against the real `kubectl wait`, on one object in a real API server. */
#include "base/macros.h"
#include "rules/judge.h"
#include "support/cluster.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <ksettle/rules.h>
#include <stdlib.h>

typedef enum answer {
    MET,
    UNMET,
    ERROR, /* refused at once; for ksettle, a parse error or a verdict of unknown */
} answer;

typedef struct row {
    const char *text;
    answer kubectl;
    answer ksettle;
} row;

#define BOTH(text, answer)                                                                         \
    {                                                                                              \
        (text), (answer), (answer)                                                                 \
    }

static const row rows[] = {
    BOTH("condition=Ready", MET),
    BOTH("condition=rEADY=tRUE", MET),
    BOTH("condition=Synced", UNMET),
    BOTH("condition=Synced=false", MET),
    BOTH("condition=Absent=False", UNMET),
    BOTH("condition=Old", UNMET),
    BOTH("condition=example.com/Twice", MET),
    BOTH("jsonpath={.status.phase}=Up", MET),
    BOTH("jsonpath={status.phase}=up", UNMET),
    BOTH("jsonpath=.status.phase='Up'", MET),
    BOTH("jsonpath=status.phase", MET),
    BOTH("jsonpath={.status.absent}", UNMET),
    BOTH("jsonpath={.status.readyReplicas}=0", UNMET),
    BOTH("jsonpath={.status.size}=3", MET),
    BOTH("jsonpath={.status.size}=3.0", UNMET),
    BOTH("jsonpath={.status.load}=0.25", MET),
    BOTH("jsonpath={.status.ok}=false", MET),
    BOTH("jsonpath={.status.ok}", MET),
    BOTH("jsonpath={.status.padded}=x y", MET),
    BOTH("jsonpath={.status.empty}", MET),
    BOTH("jsonpath={.status.map}=v", ERROR),
    BOTH("jsonpath={.status.map.*}=v", MET),
    BOTH("jsonpath={.status.map.a\\.b/c}=v", MET),
    BOTH("jsonpath={.status.map['a\\.b/c']}=v", MET),
    BOTH("jsonpath={..load}=0.25", MET),
    BOTH("jsonpath={.status.ports[-1].port}=443", MET),
    BOTH("jsonpath={.status.ports[0:1].port}=80", MET),
    BOTH("jsonpath={.status.ports[::2].port}=80", MET),
    BOTH("jsonpath={.status.ports[*].tls}=true", MET),
    BOTH("jsonpath={.status.ports[*].port}=80", ERROR),
    BOTH("jsonpath={.status.ports[0,1].port}", ERROR),
    BOTH("jsonpath={.status.ports[?(@.tls)].port}=443", MET),
    BOTH("jsonpath={.status.ports[?(@.port > 80)].port}=443", MET),
    BOTH("jsonpath={.status.ports[?(@.tls==true)].port}=80", UNMET),
    BOTH("jsonpath={.status.conditions[?(@.type==\"Ready\")].status}=True", MET),
    BOTH("jsonpath={.status.conditions[?(@.type=='ready')].status}=True", UNMET),
    BOTH("jsonpath={.status.phase}=", ERROR),
    BOTH("jsonpath={.status.phase", ERROR),
    BOTH("jsonpath={.status.phase}{.status.size}=Up", ERROR),
    BOTH("Condition=Ready", ERROR),

    /* The differences that docs/rules.md lists. */
    {"jsonpath={.status.conditions[?(@.type==\"Old\")].status}=True", MET, UNMET},
    {"jsonpath={.status.nothing}", MET, UNMET},
    {"jsonpath={.status.ports[2].port}", ERROR, UNMET},
    {"jsonpath={.status.ports[?(@.port!=80)].port}=443", ERROR, MET},
    {"jsonpath={.status.query}=a=b", ERROR, MET},
    {"jsonpath={.status.map['a.b/c']}=v", UNMET, MET},
    {"jsonpath={$.status.phase}=Up", UNMET, MET},
    {"jsonpath={.status.load}=0.250", UNMET, MET},
    {"condition=Ready=", UNMET, ERROR},
};

static const char definition[] =
    "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: "
    "probes.%1$s}, spec: {group: %1$s, scope: Namespaced, names: {plural: probes, kind: Probe}, "
    "versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, "
    "x-kubernetes-preserve-unknown-fields: true}}}]}}";

static const char probe[] =
    "{apiVersion: %s/v1, kind: Probe, metadata: {name: a}, status: {phase: Up, size: 3, load: "
    "0.25, "
    "ok: false, padded: ' x y ', empty: [], nothing: null, query: a=b, map: {a.b/c: v}, ports: "
    "[{port: 80}, {port: 443, tls: true}], conditions: [{type: Ready, status: 'True'}, {type: "
    "Synced, status: 'False'}, {type: Old, status: 'True', observedGeneration: 1}, {type: "
    "example.com/Twice, status: 'True'}, {type: example.com/Twice, status: 'False'}]}}";

static answer ask_kubectl(const char *text, const char *resource)
{
    setenv("EXPRESSION", text, 1);
    process *wait = process_start(
        "%s wait --kubeconfig %s --cache-dir %s --timeout=0 --for=\"$EXPRESSION\" %s",
        cluster_file("kubectl"), cluster_kubeconfig(), scratch_path("cache"), resource);
    if (process_wait(wait) == 0)
        return MET;
    return strstr(process_stderr(wait), "condition not met") ? UNMET : ERROR;
}

static answer ask_ksettle(const char *text, const ksettle_object *object)
{
    ksettle__expression *expression;
    if (ksettle__expression_parse(text, &expression, NULL))
        return ERROR;
    ksettle_verdict verdict;
    ksettle__expression_judge(expression, object, &verdict);
    ksettle__expression_free(expression);
    if (verdict.state == KSETTLE_STATE_UNKNOWN)
        return ERROR;
    return verdict.state == KSETTLE_STATE_READY ? MET : UNMET;
}

START_TEST(kubectl_agrees_but_for_the_listed_differences)
{
    const char *group = textf("%s.example.com", cluster_namespace());
    kubectl_apply(definition, group);
    kubectl("wait --for=condition=Established --timeout=2m crd/probes.%s", group);
    cluster_request("POST", textf(probe, group), "/apis/%s/v1/~/probes", group);
    const char *json =
        cluster_request("PATCH", "{\"spec\":{\"generation\":2}}", "/apis/%s/v1/~/probes/a", group);
    const ksettle_object *object;
    ck_assert_int_eq(ksettle_object_parse(json, strlen(json), &object, NULL), 0);

    const char *disagreements = "";
    for (size_t i = 0; i < KSETTLE__COUNT(rows); i++) {
        answer theirs = ask_kubectl(rows[i].text, textf("probes.%s/a", group));
        answer ours = ask_ksettle(rows[i].text, object);
        if (theirs != rows[i].kubectl || ours != rows[i].ksettle)
            disagreements =
                textf("%s\n%s: kubectl %d, ksettle %d", disagreements, rows[i].text, theirs, ours);
    }
    ksettle_object_unref(object);
    kubectl("delete --wait=false crd/probes.%s", group);
    ck_assert_msg(!*disagreements, "%s", disagreements);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, kubectl_agrees_but_for_the_listed_differences);
}
