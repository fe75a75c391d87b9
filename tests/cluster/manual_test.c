/* The commands, code and files in the README, and in docs/{rules,connecting,sidecar}.md. */
#include "support/cluster.h"
#include "support/loop.h"
#include "support/scratch.h"
#include "support/server.h"
#include "support/suite.h"
#include "support/watcher.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

/* The path of a file with the blocks of `page` that are marked with `name`. */
static const char *extract(const char *page, const char *name)
{
    const char *path = scratch_path(name);
    shell("cd '%s' && tests/guide/extract.sh %s %s '%s'", TEST_SOURCE_DIR, page, name, path);
    return path;
}

static void set_up_a_users_shell(void)
{
    setenv("KUBECONFIG", cluster_kubeconfig(), 1);
    setenv("PATH", textf("%s:%s:%s", TEST_BINARY_DIR, cluster_file("bin"), getenv("PATH")), 1);
}

START_TEST(the_three_uses_in_the_readme_work)
{
    set_up_a_users_shell();
    process *commands =
        process_start("sh -e -c 'cd \"$1\"; . \"$2\"; kill $!; wait $!' - '%s' '%s'",
                      TEST_SOURCE_DIR, extract("README.md", "readme.sh"));
    assert_exit(commands, 0);
    assert_contains(process_stdout(commands), "/web is ready");
    process_expect(process_start("guide-readme"), "web: 3 of 3 replicas available");
}
END_TEST

#define WIDGET(rest)                                                                               \
    "{\"apiVersion\":\"example.com/v1\",\"kind\":\"Widget\",\"metadata\":{\"name\":\"w\"}," rest "}"

START_TEST(the_rule_file_and_the_callback_judge_a_widget)
{
    process *status = command_start(
        "status --local --rules '%s' -f '%s'", extract("docs/rules.md", "widgets.yaml"),
        scratch_write("w.json",
                      WIDGET("\"status\":{\"phase\":\"Broken\",\"lastError\":\"no parts\"}")));
    assert_exit(status, 1);
    assert_contains(process_stdout(status), "no parts");
    ck_assert_str_eq(
        shell("'%s/guide-widgets' '%s'", TEST_BINARY_DIR, WIDGET("\"status\":{\"partsLeft\":2}")),
        "progressing: 2 parts left");
}
END_TEST

START_TEST(the_credential_plugin_is_run_as_shown)
{
    const char *user = extract("docs/connecting.md", "plugin.yaml");
    const char *plugin = scratch_write(
        "bin/aws",
        textf(
            "#!/bin/sh\n[ \"$*\" = 'eks get-token --cluster-name shop' ] && echo "
            "'{\"kind\":\"ExecCredential\","
            "\"apiVersion\":\"client.authentication.k8s.io/v1\",\"status\":{\"token\":\"%s\"}}'\n",
            file_text(cluster_file("admin.token"))));
    ck_assert_int_eq(chmod(plugin, 0700), 0);
    setenv("PATH", textf("%s:%s", scratch_path("bin"), getenv("PATH")), 1);
    setenv("KUBECONFIG", textf("%s:%s", cluster_kubeconfig(), user), 1);
    assert_exit(command_start("status --user ci namespace/default"), 0);
}
END_TEST

/* Runs a block of one line, so that a signal reaches its first command. */
static process *start_sidecar_block(const char *name)
{
    const char *line = shell("grep -v '^#' '%s' | grep .", extract("docs/sidecar.md", name));
    const char *script = textf("%s%s\n", strstr(line, "&&") ? "" : "exec ", line);
    return process_start("env -C '%s' sh -e '%s'", scratch_dir(), scratch_write(name, script));
}

START_TEST(neighbours_ask_the_sidecar_as_shown)
{
    set_up_a_users_shell();
    ck_assert_int_eq(chmod(scratch_write("migrate", "#!/bin/sh\necho migrated\n"), 0700), 0);
    const watcher sidecar = watcher_of(start_sidecar_block("watch.sh"));
    wait_until(file_json(scratch_path("status.json")));
    assert_exit(start_sidecar_block("file.sh"), 1);
    process *migration = start_sidecar_block("gate.sh");
    apply_stateful_set("db", 1, "db");
    kubectl("label --overwrite sts/db app=shop");
    assert_contains(process_result(migration), "migrated");
    wait_until(process_wait(start_sidecar_block("file.sh")) == 0);
    watcher_stop(sidecar);
}
END_TEST

static void take_report(peer *client, const http_request *request, void *arg)
{
    (void)request;
    (void)arg;
    peer_reply(client, 200, NULL, "reported");
}

START_TEST(the_hook_reports_a_failure_as_shown)
{
    set_up_a_users_shell();
    server *webhook = server_start(&(server_opts){.handler = take_report});
    setenv("WEBHOOK", server_url(webhook), 1);
    process *watch = start_sidecar_block("hook.sh");
    apply_job("migrate", "crash");
    process_expect(watch, "reported");
    assert_contains(server_request(webhook, "POST", 0), "\"state\":\"failed\"");
    process_signal(watch, SIGTERM);
    assert_exit(watch, 0);
    server_stop(webhook);
}
END_TEST

START_TEST(the_watcher_is_installed_as_shown)
{
    set_up_a_users_shell();
    shell("cd '%s' && sh -e '%s'", TEST_SOURCE_DIR, extract("docs/sidecar.md", "watcher.sh"));
    assert_exit(command_start("wait -n ksettle sts/ksettle pod/ksettle-0"), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_three_uses_in_the_readme_work);
    tcase_add_test(tests, the_rule_file_and_the_callback_judge_a_widget);
    tcase_add_test(tests, the_credential_plugin_is_run_as_shown);
    tcase_add_test(tests, neighbours_ask_the_sidecar_as_shown);
    tcase_add_test(tests, the_hook_reports_a_failure_as_shown);
    tcase_add_test(tests, the_watcher_is_installed_as_shown);
}
