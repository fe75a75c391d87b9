/* Faults that the real API server makes by itself. */
#include "client/runtime/child.h"
#include "support/cluster.h"
#include "support/loop.h"
#include "support/observer.h"
#include "support/proxy.h"
#include "support/scratch.h"
#include "support/suite.h"
#include "support/widgets.h"

static const ksettle_transport transports[] = {KSETTLE_TRANSPORT_AUTO, KSETTLE_TRANSPORT_HTTP};

static ksettle_code stale_code(const observer *seen)
{
    const ksettle_error *why = ksettle__informer_last_error(seen->informer);
    return why && !observer_is_fresh(seen) ? ksettle_error_code(why) : KSETTLE_OK;
}

/* A new server knows no history, so each watch is told that its version has expired. */
static void restart_with_changes_in_the_gap(void)
{
    touch_config_map("gone");
    touch_config_map("again");
    touch_config_map("same");
    proxy *faults = proxy_start(PROXY_TCP);
    observer *seen[2];
    for (int i = 0; i < 2; i++)
        seen[i] = observer_start_synced(
            &(observer_opts){proxy_kubeconfig(faults), .transport = transports[i]});
    observer *direct = observer_start_synced(&(observer_opts){cluster_kubeconfig()});

    proxy_set_down(faults, true);
    delete_config_map("gone");
    delete_config_map("again");
    touch_config_map("again");
    cluster_control("stop-apiserver");
    run_until(stale_code(direct) == KSETTLE_ECONNECT);
    cluster_control("start-apiserver");
    proxy_set_down(faults, false);

    for (int i = 0; i < 2; i++) {
        run_until(seen[i]->syncs > 1);
        assert_contains(seen[i]->trace, "-gone ");
        assert_contains(seen[i]->trace, "-again +again ");
        assert_lacks(seen[i]->trace, "same");
    }
    touch_config_map("same");
    observer *all[] = {seen[0], seen[1], direct};
    for (int i = 0; i < 3; i++) {
        observer_catch_up(all[i], CONFIG_MAPS);
        observer_stop(all[i]);
    }
    proxy_stop(faults);
}

static void on_made(ksettle_reply *reply, void *count)
{
    ck_assert_int_eq(ksettle_reply_http_status(reply), 201);
    ++*(int *)count;
}

static void make_secrets(int total)
{
    ksettle_client *client = cluster_client(NULL);
    int made = 0;
    for (int i = 0; i < total; i++) {
        json_t *body = json_pack("{s:{s:o}}", "metadata", "name", json_sprintf("s%d", i));
        ck_assert_int_eq(
            ksettle_request_start(client,
                                  KSETTLE_OPTS(ksettle_request_opts, .verb = KSETTLE_CREATE,
                                               .resource = "secrets", .body = body,
                                               .on_reply = on_made, .arg = &made),
                                  NULL, NULL),
            0);
        json_decref(body);
        run_until(i - made < 20);
    }
    run_until(made == total);
    ksettle_client_close(client);
}

static void compact_between_two_pages(void)
{
    make_secrets(520);
    proxy *faults = proxy_start(PROXY_HTTPS);
    proxy_add(faults, (proxy_rule){"/secrets", PROXY_STALL, .times = 1});
    observer *seen = observer_start(&(observer_opts){proxy_kubeconfig(faults), "secrets"});
    run_until(proxy_stalls(faults));
    cluster_request("DELETE", NULL, "/api/v1/~/secrets/s0");
    cluster_request("DELETE", NULL, "/api/v1/~/secrets/s1");
    cluster_control("compact");
    proxy_clear(faults);

    run_until(seen->syncs);
    ck_assert_uint_gt(proxy_count(faults, "continue="), 0);
    ck_assert(!observer_has(seen, "s0"));
    observer_catch_up(seen, "/api/v1/~/secrets");
    observer_stop(seen);
    proxy_stop(faults);
}

/* The two share a server, as starting one takes seconds. Its cache would outlive a compaction. */
START_TEST(lost_history_is_made_up_for)
{
    cluster_start_private("--no-controllers --apiserver-flag=--watch-cache-sizes=secrets#0");
    restart_with_changes_in_the_gap();
    compact_between_two_pages();
    loop_close();
}
END_TEST

START_TEST(permission_is_withdrawn_and_restored)
{
    static const char rules[] =
        "[{apiGroups: [''], resources: [configmaps], verbs: [list, watch]}]";
    touch_config_map("gone");
    const char *token = cluster_account("reader", rules);
    proxy *faults = proxy_start(PROXY_TCP);
    observer *seen = observer_start_synced(&(observer_opts){
        cluster_kubeconfig_for(proxy_url(faults), token), .transport = transports[_i]});

    cluster_account("reader", "[]");
    proxy_cut(faults); /* the server checks only when a watch begins */
    run_until(stale_code(seen) == KSETTLE_EFORBIDDEN);
    assert_contains(ksettle_error_message(ksettle__informer_last_error(seen->informer)),
                    "configmaps");
    ck_assert(observer_has(seen, "gone"));
    delete_config_map("gone");

    cluster_account("reader", rules);
    observer_catch_up(seen, CONFIG_MAPS);
    observer_stop(seen);
    loop_close();
    proxy_stop(faults);
}
END_TEST

static const char *make_widget(const char *version)
{
    const char *path = textf("/apis/%s/%s/~/widgets", widget_group(), version);
    define_widgets("Namespaced", version);
    cluster_request("POST", widget_manifest(version), "%s", path);
    return path;
}

START_TEST(a_crd_is_deleted_and_made_again)
{
    observer *seen = observer_start(
        &(observer_opts){cluster_kubeconfig(), widgets(), .transport = transports[_i]});
    run_until(stale_code(seen) == KSETTLE_ENOKIND);
    const char *path = make_widget("v1");
    observer_catch_up(seen, path);
    cluster_request("PATCH", "{\"metadata\":{\"labels\":{\"watch\":\"open\"}}}", "%s/w", path);
    observer_catch_up(seen, path);

    kubectl("delete crd %s", widgets());
    run_until(!observer_has(seen, "w") && !observer_is_fresh(seen));

    observer_catch_up(seen, make_widget(_i ? "v1" : "v2"));
    undefine_widgets();
    observer_stop(seen);
    loop_close();
}
END_TEST

START_TEST(objects_go_with_their_crd_in_a_break_but_not_with_its_version)
{
    const char *path = make_widget("v1");
    proxy *faults = proxy_start(PROXY_TCP);
    observer *seen = observer_start(
        &(observer_opts){proxy_kubeconfig(faults), textf("widgets.v1.%s", widget_group())});
    observer_catch_up(seen, path);
    define_widgets("Namespaced", "v2");
    run_until(stale_code(seen) == KSETTLE_ENOKIND);
    ck_assert(observer_has(seen, "w"));

    proxy_set_down(faults, true);
    kubectl("delete crd %s", widgets());
    proxy_set_down(faults, false);
    run_until(!observer_has(seen, "w"));
    ck_assert(!observer_is_fresh(seen));
    observer_stop(seen);
    loop_close();
    proxy_stop(faults);
}
END_TEST

/* As while a server restarts: a balancer answers for it, and then its discovery is incomplete. */
START_TEST(one_sign_that_a_crd_is_gone_deletes_nothing)
{
    const char *path = make_widget("v1");
    proxy *faults = proxy_start(PROXY_HTTPS);
    observer *seen = observer_start(&(observer_opts){proxy_kubeconfig(faults), widgets()});
    observer_catch_up(seen, path);
    proxy_add(faults, (proxy_rule){"/widgets?*limit=", PROXY_ANSWER, .status = 404, .times = 1});
    proxy_add(faults, (proxy_rule){"GET /apis HTTP", PROXY_ANSWER, .status = 200, .times = 1,
                                   .body = "{\"kind\":\"APIGroupDiscoveryList\"}"});
    ksettle_informer_relist(seen->informer);
    run_until(proxy_faults(faults) == 2);
    observer_catch_up(seen, path);
    assert_lacks(seen->trace, "-w ");
    observer_stop(seen);
    undefine_widgets();
    loop_close();
    proxy_stop(faults);
}
END_TEST

static void count_reply(ksettle_reply *reply, void *made)
{
    const ksettle_error *error = ksettle_reply_error(reply);
    ck_assert_msg(!error, "%s", ksettle_error_message(error));
    ++*(int *)made;
}

/* The server ends one HTTP/2 connection in fifty requests, and refuses the streams behind it. */
START_TEST(no_create_is_lost_to_a_goaway)
{
    cluster_start_private("--no-controllers --apiserver-flag --goaway-chance=0.02");
    ksettle_client *client = cluster_client(NULL);
    json_t *body = json_pack("{s:s, s:s, s:{s:s}}", "apiVersion", "v1", "kind", "ConfigMap",
                             "metadata", "generateName", "a");
    int made = 0;
    for (int sent = 0; sent < 600; sent++) {
        ck_assert_int_eq(
            ksettle_request_start(client,
                                  KSETTLE_OPTS(ksettle_request_opts, .verb = KSETTLE_CREATE,
                                               .body = body, .on_reply = count_reply, .arg = &made),
                                  NULL, NULL),
            0);
        run_until(sent - made < 8);
    }
    run_until(made == 600);
    json_decref(body);
    cluster_client_close(client);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, permission_is_withdrawn_and_restored, 0, 2);
    tcase_add_loop_test(tests, a_crd_is_deleted_and_made_again, 0, 2);
    tcase_add_test(tests, objects_go_with_their_crd_in_a_break_but_not_with_its_version);
    tcase_add_test(tests, one_sign_that_a_crd_is_gone_deletes_nothing);
    tcase_add_test(tests, lost_history_is_made_up_for);
    tcase_add_test(tests, no_create_is_lost_to_a_goaway);
}
