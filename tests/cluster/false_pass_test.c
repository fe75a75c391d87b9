/* Watches that are late, silent or busy never make a wait pass for a state that did not exist. */
#include "support/cluster.h"
#include "support/loop.h"
#include "support/process.h"
#include "support/proxy.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <signal.h>
#include <string.h>

#define WEB "/apis/apps/v1/~/deployments/web"
#define DB "/apis/apps/v1/~/statefulsets/db"
#define WEB_WATCH "/deployments?*watch="

enum {
    UPGRADE_ONLY = 200, /* bytes: more than the head of a WebSocket, and less than an event more */
    LARGE_EDIT = 250 * 1000, /* nearly all that annotations may hold */
    STABLE_MS = 4000,
};

static void await_text(const char *path, const char *text)
{
    wait_until(strstr(cluster_request("GET", NULL, "%s", path), text));
}

static void await_held_pods(size_t count)
{
    wait_until(count_occurrences(cluster_request("GET", NULL, "/api/v1/~/pods"), "\"Running\"") ==
               count);
}

static void scale_web(int replicas)
{
    cluster_request("PATCH", textf("{\"spec\":{\"replicas\":%d}}", replicas), WEB);
}

static void relabel(const char *path, int round)
{
    cluster_request("PATCH", textf("{\"metadata\":{\"labels\":{\"round\":\"%d\"}}}", round), "%s",
                    path);
}

/* It is ready, and stops being so when it is scaled up. */
static void start_web(void)
{
    apply_deployment("web", 1, "held");
    await_held_pods(1);
    release_pods("web");
    await_text(WEB, "\"availableReplicas\":1");
}

static process *start_on_both(proxy *faults)
{
    start_web();
    apply_stateful_set("db", 1, "held");
    await_held_pods(2);
    return command_start("wait deploy/web sts/db --kubeconfig %s", proxy_kubeconfig(faults));
}

static void await_both_watches(proxy *faults)
{
    wait_until(proxy_count(faults, WEB_WATCH) && proxy_count(faults, "/statefulsets?*watch="));
}

/* The Deployment is unready before the StatefulSet is ready. */
static void trade_places(void)
{
    scale_web(2);
    release_pods("db");
    await_text(DB, "\"availableReplicas\":1");
}

static void assert_passes_only_once_mended(process *gate, proxy *faults)
{
    process_expect(gate, "statefulset/db ready");
    process_expect(gate, "deployment/web progressing");
    await_held_pods(3);
    ck_assert(process_running(gate));
    proxy_clear(faults);
    release_pods("web");
    assert_exit(gate, 0);
    proxy_stop(faults);
}

START_TEST(a_process_that_was_stopped_reads_one_watch_ahead_of_the_other)
{
    proxy *faults = proxy_start(PROXY_HTTPS);
    process *gate = start_on_both(faults);
    await_both_watches(faults);
    process_signal(gate, SIGSTOP);
    for (int round = 0; round < 20; round++)
        relabel(WEB, round);
    trade_places();
    process_signal(gate, SIGCONT);
    assert_passes_only_once_mended(gate, faults);
}
END_TEST

START_TEST(a_large_edit_holds_one_watch_up)
{
    proxy *faults = proxy_start(PROXY_HTTPS);
    proxy_add(faults, (proxy_rule){WEB_WATCH, PROXY_STALL, .bytes = LARGE_EDIT / 2, .times = 1});
    process *gate = start_on_both(faults);
    await_both_watches(faults);
    cluster_request("PATCH",
                    textf("{\"metadata\":{\"annotations\":{\"large\":\"%0*d\"}}}", LARGE_EDIT, 0),
                    WEB);
    trade_places();
    assert_passes_only_once_mended(gate, faults);
}
END_TEST

/* Either one connection is silent, or each is, as they are from a server that lags. */
static proxy *silence_web(bool for_good)
{
    proxy *faults = proxy_start(PROXY_HTTPS);
    proxy_add(faults,
              (proxy_rule){WEB_WATCH, PROXY_STALL, .bytes = UPGRADE_ONLY, .times = !for_good});
    return faults;
}

START_TEST(one_watch_is_silent)
{
    proxy *faults = silence_web(_i);
    process *gate = start_on_both(faults);
    await_both_watches(faults);
    trade_places();
    assert_passes_only_once_mended(gate, faults);
}
END_TEST

START_TEST(one_list_is_outdated_when_it_arrives)
{
    proxy *faults = proxy_start(PROXY_HTTPS);
    proxy_add(faults, (proxy_rule){"/deployments?*limit=", PROXY_STALL, .bytes = 1, .times = 1});
    process *gate = start_on_both(faults);
    wait_until(proxy_stalls(faults) == 1);
    trade_places();
    process_expect(gate, "statefulset/db ready");
    proxy_clear(faults);
    assert_passes_only_once_mended(gate, faults);
}
END_TEST

START_TEST(a_break_that_a_silent_watch_hid_starts_the_hold_again)
{
    start_web();
    proxy *faults = silence_web(_i);
    const uint64_t started_ms = now_ms();
    process *gate = command_start("wait deploy/web --stable-for %dms --kubeconfig %s", STABLE_MS,
                                  proxy_kubeconfig(faults));
    wait_until(proxy_count(faults, WEB_WATCH));
    scale_web(2);
    const uint64_t broken_ms = now_ms();
    await_held_pods(2);
    wait_until(now_ms() > started_ms + STABLE_MS / 2); /* so that an early pass is well short */
    const uint64_t mended_ms = now_ms();
    release_pods("web");
    assert_exit(gate, 0);
    /* On a slow machine, the stretch before the break may have been long enough. */
    if (broken_ms - started_ms < STABLE_MS)
        ck_assert_uint_ge(now_ms() - mended_ms, STABLE_MS);
    proxy_stop(faults);
}
END_TEST

START_TEST(a_fleet_that_never_stops_changing_is_confirmed)
{
    start_web();
    apply_stateful_set("db", 1, "app");
    await_text(DB, "\"availableReplicas\":1");
    proxy *faults = proxy_start(PROXY_HTTPS);
    process *gate = command_start("wait deploy,sts --all --stable-for 1s --timeout 1m "
                                  "--kubeconfig %s",
                                  proxy_kubeconfig(faults));
    for (int round = 0; process_running(gate); round++) {
        relabel(WEB, round);
        relabel(DB, round);
    }
    assert_exit(gate, 0);
    for (const char *const *kind = KSETTLE_LIST("deployments", "statefulsets"); *kind; kind++) {
        const size_t lists = proxy_count(faults, textf("/%s?*limit=", *kind));
        ck_assert_uint_ge(lists, 2);
        ck_assert_uint_le(lists, 4);
    }
    proxy_stop(faults);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_process_that_was_stopped_reads_one_watch_ahead_of_the_other);
    tcase_add_test(tests, a_large_edit_holds_one_watch_up);
    tcase_add_loop_test(tests, one_watch_is_silent, 0, 2);
    tcase_add_test(tests, one_list_is_outdated_when_it_arrives);
    tcase_add_loop_test(tests, a_break_that_a_silent_watch_hid_starts_the_hold_again, 0, 2);
    tcase_add_test(tests, a_fleet_that_never_stops_changing_is_confirmed);
}
