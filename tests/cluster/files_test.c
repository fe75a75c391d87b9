/* kubectl is the reference for what a manifest and a kubeconfig mean. */
#include "base/macros.h"
#include "object/object.h"
#include "support/cluster.h"
#include "support/identity.h"
#include "support/loop.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/server.h"
#include "support/suite.h"

#include <ksettle.h>
#include <stdlib.h>

START_TEST(manifests_read_as_kubectl_reads_them)
{
    const char *text = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n"
                       "flags: [y, Yes, ON, n, off, tRue, ~, Null, '', !!str 1, !!binary aGk=]\n"
                       "numbers: [0644, 0o17, 0x1F, -0b11, 1_000, +7, 08, 1.0, 1e3, .5, 1., 1_.5]\n"
                       "words: [1.2.3, 12:30, 2001-02-03, 100m, 0x, 1e, _1, =]\n"
                       "keys: {on: 1, 0x10: 2, a: 3, a: 4}\n"
                       "base: &base {p: 1, q: 1, r: 1}\n"
                       "merged: {p: 0, <<: [*base, {q: 2, s: 2}], r: 3}\n";
    json_t *theirs = json_loads(
        kubectl_with_input(text, "patch --local --type=merge -p '{}' -o json -f -"), 0, NULL);
    json_t *ours;
    ck_assert_int_eq(ksettle__manifest_parse(text, strlen(text), "-", &ours, NULL), 0);
    ck_assert_str_eq(scratch_keep(json_dumps(json_array_get(ours, 0), JSON_SORT_KEYS)),
                     scratch_keep(json_dumps(theirs, JSON_SORT_KEYS)));
    json_decref(ours);
    json_decref(theirs);
}
END_TEST

static void answer(peer *client, const http_request *request, void *arg)
{
    (void)request, (void)arg;
    peer_reply(client, 200, NULL, "{}");
}

static void on_reply(ksettle_reply *reply, void *arg)
{
    ck_assert_ptr_null(ksettle_reply_error(reply));
    *(bool *)arg = true;
}

/* The headers that say who is asking, in one spelling and order. */
static const char *identity_sent(server *recorder, const char *path)
{
    const char *head = server_request(recorder, textf("GET %s", path), 0);
    ck_assert_ptr_nonnull(head);
    return shell("tr A-Z a-z <'%s' | grep -E '^(authorization|impersonate)' | sort",
                 scratch_write("head", head));
}

static const struct {
    const char *scheme;
    const char *user;
} cases[] = {
    {"https://", "token: inline, tokenFile: token"},
    {"https://", "token: inline, tokenFile: none"},
    {"https://", "username: a, password: b"},
    {"https://", "token: inline, " PLUGIN_USER("")},
    {"https://", "as: u, as-uid: '1', as-groups: [g], as-user-extra: {a/b: [v]}, " PLUGIN_USER("")},
    {"http://", "token: inline, as: u"},
    {"", "token: inline, as: u"},
};

START_TEST(kubeconfigs_give_the_headers_that_kubectl_sends)
{
    server *recorder = server_start(
        &(server_opts){.handler = answer, .tls = strcmp(cases[_i].scheme, "https://") == 0});
    scratch_write("token", "file\n");
    plugin_write(plugin_reply("\"token\": \"plugin\""));
    const char *kubeconfig =
        kubeconfig_from(textf("server: '%s127.0.0.1:%d', insecure-skip-tls-verify: true",
                              cases[_i].scheme, server_port(recorder)),
                        cases[_i].user);
    shell("'%s' --kubeconfig '%s' get --raw /theirs", cluster_file("bin/kubectl"), kubeconfig);

    ksettle_client *client = cluster_client(kubeconfig);
    bool done = false;
    ck_assert(!ksettle_request_start(
        client,
        KSETTLE_OPTS(ksettle_request_opts, .path = "/ours", .on_reply = on_reply, .arg = &done),
        NULL, NULL));
    run_until(done);
    cluster_client_close(client);
    ck_assert_str_ne(identity_sent(recorder, "/theirs"), "");
    ck_assert_str_eq(identity_sent(recorder, "/ours"), identity_sent(recorder, "/theirs"));
    server_stop(recorder);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, manifests_read_as_kubectl_reads_them);
    tcase_add_loop_test(tests, kubeconfigs_give_the_headers_that_kubectl_sends, 0,
                        KSETTLE__COUNT(cases));
}
