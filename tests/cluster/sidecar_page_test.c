/* The live page, in headless Chromium. */
#include "support/browser.h"
#include "support/cluster.h"
#include "support/fleet.h"
#include "support/proxy.h"
#include "support/scratch.h"
#include "support/suite.h"
#include "support/watcher.h"

#include <stdio.h>
#include <stdlib.h>

#define OBJECTS "document.getElementById('objects').innerText"
#define CHANGES "document.getElementById('changes').innerText"
#define SHOWN "document.getElementById('shown').innerText"
#define NAMES "'<' + [...document.querySelectorAll('#objects .name')].map(e => e.innerText) + '>'"
#define BANNER "document.querySelector('#banner:not([hidden])')?.innerText ?? 'no banner'"

static void filter(const char *text)
{
    browser_eval("(input => { input.value = '%s'; input.dispatchEvent(new Event('input')) })"
                 "(document.getElementById('filter'))",
                 text);
}

static void show_markup_from_the_cluster(void)
{
    cluster_request("POST", "metadata: {name: '<img src=x onerror=document.body.remove()>'}",
                    "/apis/rbac.authorization.k8s.io/v1/~/roles");
    browser_expect(OBJECTS, "<img src=x onerror=document.body.remove()>");
    browser_expect(CHANGES, "<img src=x onerror=document.body.remove()>");
    ck_assert_str_eq(browser_eval("document.images.length"), "0");
}

START_TEST(it_shows_the_cluster_and_says_when_it_cannot)
{
    apply_deployment("web", 4, "web:1");
    apply_deployment("cart", 2, "crash");
    apply_stateful_set("db", 3, "db");
    proxy *faults = proxy_start(PROXY_HTTPS);
    const char *flags = textf("deploy,sts,roles --kubeconfig %s", proxy_kubeconfig(faults));
    watcher sidecar = watcher_start("%s", flags);
    assert_contains(watcher_get(sidecar, "/").head, "Content-Security-Policy: default-src 'none';");
    browser_start();
    browser_visit(sidecar.url);
    browser_expect(OBJECTS, "4 of 4 replicas available");
    browser_expect(OBJECTS, "CrashLoopBackOff");
    browser_expect(NAMES, "<cart,db,web>");
    browser_expect(BANNER, "no banner");

    apply_deployment("web", 4, "held");
    browser_expect(CHANGES, "web progressing");
    filter("Deployment WEB");
    browser_expect(NAMES, "<web>");
    browser_expect("[...document.querySelectorAll('.fill')].map(e => e.style.width)", "50%,75%");
    filter("");
    show_markup_from_the_cluster();
    browser_photograph("fresh");
    cluster_request("DELETE", NULL, "/apis/apps/v1/~/statefulsets/db");
    browser_expect(CHANGES, "db deleted");
    assert_lacks(browser_eval(NAMES), "db");
    ck_assert_str_eq(browser_complaints(), "");

    proxy_set_down(faults, true);
    browser_expect(BANNER, "Stale");
    browser_photograph("stale");
    proxy_set_down(faults, false);
    browser_expect(BANNER, "no banner");

    watcher_stop(sidecar);
    browser_expect(BANNER, "Disconnected");
    cluster_request("DELETE", NULL, "/apis/apps/v1/~/deployments/cart");
    sidecar = watcher_start("%s --listen 127.0.0.1:%d", flags, sidecar.port);
    browser_expect(BANNER, "no banner");
    assert_lacks(browser_eval(NAMES), "cart");
    browser_stop();
    watcher_stop(sidecar);
    proxy_stop(faults);
}
END_TEST

START_TEST(ten_thousand_objects_make_a_short_page)
{
    server *api = fleet_start(10000);
    const watcher sidecar = watcher_start("deploy -q --kubeconfig %s", server_kubeconfig(api));
    browser_start();
    browser_visit(sidecar.url);
    browser_expect(SHOWN, "200 of 10000 objects");
    browser_expect("document.title", "gate open");
    browser_eval("document.getElementById('more').click()");
    ck_assert_str_eq(browser_eval("document.querySelectorAll('#objects > li').length"), "400");
    filter("app-9999");
    browser_expect(NAMES, "<app-9999>");
    ck_assert_str_eq(browser_complaints(), "");
    browser_stop();
    watcher_stop(sidecar);
    fleet_stop(api);
}
END_TEST

void add_tests(TCase *tests)
{
    if (!browser_available()) {
        puts("skipped: the live page, for want of chromium (scripts/setup ci installs it)");
        exit(77);
    }
    tcase_add_test(tests, it_shows_the_cluster_and_says_when_it_cannot);
    tcase_add_test(tests, ten_thousand_objects_make_a_short_page);
}
