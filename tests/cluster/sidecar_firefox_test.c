/* The live page's main path in Firefox. sidecar_page_test.c has the rest, in Chromium. */
#include "support/browser.h"
#include "support/cluster.h"
#include "support/suite.h"
#include "support/watcher.h"

#include <stdlib.h>

START_TEST(firefox_shows_what_is_broken_too)
{
    apply_deployment("web", 1, "web:1");
    apply_deployment("cart", 1, "unpullable");
    const watcher sidecar = watcher_start("deploy");
    browser_start_firefox();
    browser_visit(sidecar.url);
    browser_expect(NAMES, "<cart,web>");
    browser_expect(TEXT("#gate"), "gate closed");
    browser_click(ROW("cart") " .toggle");
    browser_expect(TEXT(".causes"), "ImagePullBackOff");
    apply_deployment("cart", 1, "cart:2");
    browser_expect(TEXT("#gate"), "gate open");
    browser_expect(TEXT(".history"), "ready");
    browser_visit(browser_eval("location.href"));
    browser_expect(TEXT(".history"), "ready");
    watcher_stop(sidecar);
    browser_expect(BANNER, "Disconnected from ksettle.");
    browser_stop();
}
END_TEST

void add_tests(TCase *tests)
{
    if (!browser_available("firefox-esr")) {
        report_skip("the live page, for want of firefox-esr (scripts/setup ci installs it)");
        exit(EXIT_SKIPPED);
    }
    tcase_add_test(tests, firefox_shows_what_is_broken_too);
}
