/* The live page, in headless Chromium. Each test has several parts, as a browser is slow to start.
 */
#include "support/browser.h"
#include "support/cluster.h"
#include "support/fleet.h"
#include "support/loop.h"
#include "support/proxy.h"
#include "support/scratch.h"
#include "support/suite.h"
#include "support/watcher.h"

#include <stdio.h>
#include <stdlib.h>

/* Whether the middle of an element is on the screen, with nothing over it. */
#define IN_VIEW(element)                                                                           \
    "(e => { const r = e.getBoundingClientRect(); return e.contains(document.elementFromPoint("    \
    "r.x + r.width / 2, r.y + r.height / 2)) })(" element ")"
#define OPEN_HEAD "document.querySelector('[aria-expanded=true]')"

static void choose(const char *field, const char *value)
{
    browser_expect(textf("Boolean(document.querySelector('#%s [value=\"%s\"]'))", field, value),
                   "true");
    browser_eval("(e => { e.value = '%s'; e.dispatchEvent(new Event('change')) "
                 "})(document.getElementById('%s'))",
                 value, field);
}

static void assert_legible(const char *name)
{
    for (const char *const *scheme = KSETTLE_LIST("dark", "light"); *scheme; scheme++) {
        browser_set_scheme(*scheme);
        const char *lowest =
            browser_eval("%s", file_text(TEST_SOURCE_DIR "/tests/data/contrast.js"));
        const double ratio = strtod(lowest, NULL);
        ck_assert_msg(ratio >= 4.5 && ratio <= 21, "%s, %s: %.300s", name, *scheme, lowest);
    }
    ck_assert_str_eq(browser_eval("document.documentElement.scrollWidth <= innerWidth"), "true");
    browser_photograph(name);
}

static void find_the_bad_pods(void)
{
    browser_expect(TEXT("#why"), "/cart is degraded");
    ck_assert_str_eq(browser_eval(TEXT("#gate")), "gate closed");
    browser_click(ROW("cart") " .message");
    const char *pods = kubectl("get pods -l app=cart -o jsonpath='{range "
                               ".items[*]}{.metadata.name} on {.spec.nodeName};{end}'");
    ck_assert_uint_eq(count_occurrences(pods, " on node-"), 2);
    for (; *pods; pods = strchr(pods, ';') + 1)
        browser_expect(TEXT(".causes"), textf("%.*s", (int)strcspn(pods, ";"), pods));
    browser_expect(TEXT(".causes"), "ImagePullBackOff");
    browser_expect(TEXT(".conditions"), "MinimumReplicasUnavailable");
    ck_assert_str_eq(browser_eval(ALL(".log")), "<>");
    assert_legible("open");
    browser_set_width(390);
    assert_legible("narrow");
    browser_set_width(1360);

    assert_lacks(browser_eval(TEXT(".causes")), "kubectl logs");
    const char *command = textf("kubectl describe pod/%s -n %s", browser_eval(TEXT(".pod .name")),
                                cluster_namespace());
    browser_click(".pod .copy");
    browser_click("#name");
    browser_paste();
    browser_expect("document.getElementById('name').value", command);
    browser_expect(NAMES, "<>");
    browser_eval("history.go(-2)");
    browser_expect(NAMES, "<cart,db,web>");
}

/* The row's text changes, it moves up the list and down again, and it ceases to match the filter.
 */
static void keep_a_selection_through_a_rollout(void)
{
    browser_eval("document.querySelector('" ROW("web") " .toggle').focus()");
    browser_eval(
        "getSelection().selectAllChildren(document.querySelector('" ROW("web") " .name'))");
    const char *in_use = "getSelection() + ', ' + document.activeElement.ariaLabel";
    apply_deployment("web", 4, "held");
    browser_expect(NAMES, "<cart,web,db>");
    browser_expect("[...document.querySelectorAll('" ROW("web") " .fill')].map(e => e.style.width)",
                   "50%,75%");
    ck_assert_str_eq(browser_eval("%s", in_use), "web, Details of web");

    browser_eval("getSelection().empty()");
    browser_click("#states .unready");
    browser_expect(NAMES, "<cart,web>");
    browser_eval(
        "getSelection().selectAllChildren(document.querySelector('" ROW("web") " .name'))");
    apply_deployment("web", 4, "web:2");
    browser_expect(TEXT("#states"), "1 unready");
    ck_assert_str_eq(browser_eval("%s", in_use), "web, null");
    browser_eval("getSelection().empty()");
    browser_expect(NAMES, "<cart>");
    browser_click("#states .unready");
    browser_click(ROW("web") " .toggle");
    browser_expect(TEXT(".history"), "progressing");
    browser_click(ROW("web") " .toggle");
}

static void show_markup_from_the_cluster(void)
{
    const char *name = "<img src=x onerror=document.body.remove()>";
    cluster_request("POST", textf("metadata: {name: '%s'}", name),
                    "/apis/rbac.authorization.k8s.io/v1/~/roles");
    browser_expect(TEXT("#changes"), name);
    browser_click("[data-key^=Role] .toggle");
    browser_expect(TEXT(".details"), "Recent changes");
    assert_contains(browser_eval(NAMES), name);
    ck_assert_str_eq(browser_eval("document.querySelectorAll('img, .command').length"), "0");
    browser_click("[data-key^=Role] .toggle");
}

static void refuse_with(proxy *faults, int status, const char *message)
{
    const char *body =
        textf("{\"kind\":\"Status\",\"code\":%d,\"message\":\"%s\"}", status, message);
    proxy_clear(faults);
    proxy_add(faults, (proxy_rule){NULL, PROXY_ANSWER, .status = status, .body = body});
}

static void go_stale(proxy *faults)
{
    proxy_set_down(faults, true);
    browser_expect(BANNER, "Stale. What you see is ");
    ck_assert_str_eq(browser_eval("document.title"), "ksettle: gate unknown");
    refuse_with(faults, 503, "the second error");
    proxy_set_down(faults, false);
    browser_expect(BANNER, "the second error");
    const char *age = browser_eval("(" BANNER ").match(/(\\d+) s old/)[1]");
    browser_expect(textf("(" BANNER ").match(/(\\d+) s old/)[1] > %s", age), "true");
    assert_legible("stale");
    proxy_clear(faults);
    browser_expect(BANNER, "no banner");
}

START_TEST(it_says_what_is_broken_and_says_when_it_cannot)
{
    apply_deployment("web", 4, "web:1");
    apply_deployment("cart", 2, "unpullable");
    apply_stateful_set("db", 1, "db");
    proxy *faults = proxy_start(PROXY_HTTPS);
    const char *flags = textf("deploy,sts,roles --kubeconfig %s", proxy_kubeconfig(faults));
    watcher sidecar = watcher_start("%s", flags);
    assert_contains(watcher_get(sidecar, "/").head, "Content-Security-Policy: default-src 'none';");
    browser_start();
    browser_visit(sidecar.url);
    browser_expect(TEXT("#states"), "2 ready");
    browser_expect(NAMES, "<cart,db,web>");
    browser_expect(BANNER, "no banner");
    find_the_bad_pods();
    keep_a_selection_through_a_rollout();
    show_markup_from_the_cluster();
    assert_legible("fresh");
    go_stale(faults);
    ck_assert_str_eq(browser_complaints(), "");

    /* The new process begins with no cluster, and so with no objects. */
    browser_expect(TEXT(ROW("cart")), "ImagePullBackOff");
    watcher_stop(sidecar);
    browser_expect(BANNER, "Disconnected from ksettle. What you see is ");
    browser_eval("window.old = new Set(document.querySelectorAll('#changes li'))");
    cluster_request("DELETE", NULL, "/apis/apps/v1/~/statefulsets/db");
    cluster_request("POST", "metadata: {name: added}",
                    "/apis/rbac.authorization.k8s.io/v1/~/roles");
    proxy_set_down(faults, true);
    sidecar = watcher_start("%s --listen 127.0.0.1:%d", flags, sidecar.port);
    browser_expect(BANNER, "Not synced with the cluster yet. What you see is ");
    assert_contains(browser_eval(NAMES), "db,web");
    proxy_set_down(faults, false);
    browser_expect(BANNER, "no banner");
    browser_expect(TEXT(ROW("cart")), "ImagePullBackOff");
    assert_lacks(browser_eval(NAMES), "db");
    ck_assert_str_eq(
        browser_eval("[...document.querySelectorAll('#changes li')].filter(e => !old.has(e)).map(e "
                     "=> e.firstChild.innerText.split(' ')[0] + ' ' + e.children[1].innerText)"),
        "before added ready,before db deleted");
    browser_stop();
    watcher_stop(sidecar);
    proxy_stop(faults);
}
END_TEST

/* Each name below holds the name of a kind or of the namespace, which a search of all words mixes
 * up. */
static void share_a_view(void)
{
    const char *ns = cluster_namespace();
    const char *other = textf("%s-2", ns);
    kubectl("create namespace %s", other);
    kubectl("-n %s create deployment %s --image=held --replicas=0", other, ns);
    kubectl("-n %s label deployment %s test=%s", other, ns, ns);
    apply_deployment("statefulset", 1, "held");
    apply_stateful_set("db", 1, "held");
    apply_stateful_set("fine", 1, "fine");
    kubectl("label deploy,sts --all test=%s", ns);
    const watcher sidecar = watcher_start("deploy,sts -A --no-causes -l test=%s", ns);
    browser_visit(sidecar.url);
    browser_expect(NAMES, ns);
    choose("namespace", ns);
    browser_expect(NAMES, "<db,statefulset,fine>");
    choose("kind", "StatefulSet");
    browser_expect(NAMES, "<db,fine>");
    browser_click("#states .unready");
    browser_expect(NAMES, "<db>");
    browser_click(".toggle");
    browser_expect(TEXT(".causes"), "Causes are not being followed: ");
    const char *link = browser_eval("location.href");
    ck_assert_str_eq(
        link, textf("%s/?namespace=%s&kind=StatefulSet&state=unready&open=StatefulSet.apps/%s/db",
                    sidecar.url, ns, ns));
    browser_eval("history.back()");
    browser_expect(ALL(".details"), "<>");
    browser_eval("history.back()");
    browser_expect(NAMES, "<db,fine>");
    browser_click("#name");
    browser_type("FIN");
    browser_expect(NAMES, "<fine>");
    browser_eval("history.back()");
    browser_expect(NAMES, "<db,fine>");

    browser_new_tab();
    browser_visit(link);
    browser_expect(NAMES, "<db>");
    browser_expect(TEXT(".details"), textf("kubectl describe statefulset.apps/db -n %s", ns));
    ck_assert_str_eq(browser_eval("document.getElementById('kind').value"), "StatefulSet");
    browser_visit(textf("%s/?namespace=none&state=a+b&open=gone", sidecar.url));
    browser_expect(TEXT("#shown"), "gone is not among them");
    watcher_stop(sidecar);
    kubectl("delete namespace %s --wait=false", other);
}

static void say_that_a_permission_is_missing(void)
{
    const char *token = cluster_account(
        "narrow", "[{apiGroups: [apps], resources: [statefulsets], verbs: [list, watch]}]");
    const watcher sidecar =
        watcher_start("sts/db --kubeconfig %s", cluster_kubeconfig_for(NULL, token));
    browser_visit(sidecar.url);
    browser_expect(TEXT(".trouble"), "Causes are not being followed: ");
    browser_expect(TEXT(".trouble"), "permission");
    watcher_stop(sidecar);
}

/* Simulated nodes have no logs. tests/node reads a real one. */
static void show_a_log(void)
{
    apply_deployment("cart", 1, "crash");
    proxy *faults = proxy_start(PROXY_HTTPS);
    proxy_add(faults,
              (proxy_rule){"/log?", PROXY_ANSWER, .status = 200, .body = "<b>one\033\ntwo"});
    const watcher sidecar =
        watcher_start("deploy/cart --serve-logs --kubeconfig %s", proxy_kubeconfig(faults));
    browser_visit(textf("%s/?open=Deployment.apps/%s/cart", sidecar.url, cluster_namespace()));
    browser_expect(TEXT(".causes"), "CrashLoopBackOff");
    browser_expect(TEXT(".pod code"), "-c main -n ");
    assert_lacks(browser_eval(TEXT(".causes")), "--previous");
    browser_click(".log");
    browser_expect(TEXT("pre"), "<b>one?\ntwo\n");
    assert_legible("log");
    watcher_stop(sidecar);
    proxy_stop(faults);
}

/* After a rollback the crashing pod is an old one, which a StatefulSet waits for. */
static void show_the_pod_that_blocks_a_rollback(void)
{
    apply_stateful_set("stuck", 1, "db:1");
    const watcher sidecar = watcher_start("sts/stuck --min-uptime 0");
    ck_assert_int_eq(watcher_get(sidecar, "/gate?timeout=80s").status, 200);
    apply_stateful_set("stuck", 1, "crash");
    browser_visit(textf("%s/?open=StatefulSet.apps/%s/stuck", sidecar.url, cluster_namespace()));
    browser_expect(TEXT(".causes"), "CrashLoopBackOff");
    assert_lacks(browser_eval(TEXT(".message")), "stuck-0");
    kubectl("rollout undo sts/stuck");
    browser_expect(TEXT(".causes"), "OldPodNotReady");
    assert_contains(browser_eval(TEXT(".causes")), "stuck-0 on node-");
    assert_contains(browser_eval(TEXT(".causes")), "kubectl logs stuck-0 -c main -n ");
    watcher_stop(sidecar);
}

static void keep_what_is_wanted_in_view(void)
{
    const char *ns = cluster_namespace();
    for (int i = 10; i < 34; i++)
        apply_deployment(textf("long-%d", i), i == 21 ? 8 : 1, "unpullable");
    kubectl("create job once --image=held");
    proxy *faults = proxy_start(PROXY_HTTPS);
    const watcher sidecar = watcher_start("deploy,jobs --kubeconfig %s", proxy_kubeconfig(faults));
    wait_until(count_occurrences(watcher_get(sidecar, "/status").body, "\"ImagePullBackOff\"") >=
               24);
    browser_visit(textf("%s/?open=Deployment.apps/%s/long-21", sidecar.url, ns));
    browser_expect(TEXT(".causes"), "8 pods");
    browser_expect(IN_VIEW(OPEN_HEAD), "true");
    browser_expect(ALL(ROW("once") " .bar"), "<succeeded0/1>");
    browser_click(ROW("long-22") " .toggle");
    browser_expect(OPEN_HEAD ".ariaLabel", "long-22");
    ck_assert_str_eq(browser_eval(IN_VIEW(OPEN_HEAD)), "true");

    apply_deployment("long-22", 0, "unpullable");
    browser_expect(TEXT(".history"), "ready");
    browser_eval("(window.isOld = true, location.reload())");
    browser_expect("window.isOld + ' ' + " TEXT("#changes li"), "undefined ");
    browser_expect(TEXT("#changes"), "long-22 ready");
    browser_expect(TEXT(".history"), "ready");

    browser_set_width(390);
    ck_assert_str_eq(browser_eval("[...document.querySelectorAll('td')].filter(e => "
                                  "e.getBoundingClientRect().right > innerWidth).length"),
                     "0");
    browser_eval("scrollTo(0, 0)");
    ck_assert_str_eq(browser_eval(IN_VIEW("document.querySelector('#changes li')")), "true");
    browser_photograph("phone");

    proxy_set_down(faults, true);
    browser_expect(BANNER, "Stale.");
    browser_eval("document.querySelector('" ROW("long-33") " .toggle').focus()");
    for (int i = 0; i < 12; i++) {
        browser_tab_back();
        ck_assert_str_eq(browser_eval(IN_VIEW("document.activeElement")), "true");
    }
    browser_set_width(1360);
    watcher_stop(sidecar);
    proxy_stop(faults);
    kubectl("delete deploy --all --wait=false");
}

START_TEST(a_view_can_be_shared_and_tells_what_it_lacks)
{
    browser_start();
    share_a_view();
    say_that_a_permission_is_missing();
    show_a_log();
    show_the_pod_that_blocks_a_rollback();
    keep_what_is_wanted_in_view();
    browser_stop();
}
END_TEST

START_TEST(seven_tabs_of_ten_thousand_objects_are_short_and_share_a_connection)
{
    server *api = fleet_start(10000);
    const watcher sidecar =
        watcher_start("deploy -q --min-uptime 0 --kubeconfig %s", server_kubeconfig(api));
    ck_assert_int_eq(watcher_get(sidecar, "/gate?timeout=80s").status, 200);
    browser_start();
    for (int tab = 1; tab < 7; tab++) {
        browser_visit(textf("%s/?name=app-999%d", sidecar.url, tab));
        browser_expect(NAMES, textf("<app-999%d>", tab));
        browser_new_tab();
    }
    browser_visit(sidecar.url);
    browser_expect(TEXT("#shown"), "10000 objects; the first 200 are shown");
    browser_expect("document.title", "gate open");
    ck_assert_int_eq(watcher_metric(sidecar, "ksettle_event_readers"), 1);
    browser_click("#more");
    browser_expect("document.querySelectorAll('#objects > li').length", "400");
    ck_assert_str_eq(browser_eval(IN_VIEW("document.activeElement")), "true");

    /* However many changes come, rows that say the same are not touched. */
    browser_eval("new MutationObserver(() => window.touched = "
                 "true).observe(document.getElementById('objects'), {subtree: true, childList: "
                 "true, attributes: true, characterData: true})");
    fleet_change(500);
    browser_expect("document.querySelectorAll('#changes li').length", "30");
    ck_assert_str_eq(browser_eval("window.touched"), "undefined");

    /* As when a laptop wakes: time has passed, and no timer knows it. */
    browser_eval("Date.now = (now => () => now() + 600000)(Date.now)");
    browser_expect(BANNER, "Disconnected from ksettle. What you see is 10 min old.");
    ck_assert_str_eq(browser_complaints(), "");
    browser_stop();
    watcher_stop(sidecar);
    fleet_stop(api);
}
END_TEST

void add_tests(TCase *tests)
{
    if (!browser_available("chromium")) {
        report_skip("the live page, for want of chromium (scripts/setup ci installs it)");
        exit(EXIT_SKIPPED);
    }
    tcase_add_test(tests, it_says_what_is_broken_and_says_when_it_cannot);
    tcase_add_test(tests, a_view_can_be_shared_and_tells_what_it_lacks);
    tcase_add_test(tests, seven_tabs_of_ten_thousand_objects_are_short_and_share_a_connection);
}
