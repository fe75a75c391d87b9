/* Credential plugins and rotating files. Nothing here connects to a server. */
#include "base/macros.h"
#include "base/time.h"
#include "client/config/connection.h"
#include "support/allocations.h"
#include "support/identity.h"
#include "support/loop.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define SERVER "server: 'https://a.test'"
#define NUMBERED_TOKEN "\"token\": \"t$(wc -l <runs)\""

enum {
    LONG_MS = 600 * 1000
};

static ksettle__connection *connection;
static const char *logged = "";
static const char *outcome; /* of the last renewal: the first header, or the error */
static ksettle__credential current;

static void on_log(ksettle_log_level level, const char *message, void *arg)
{
    (void)level, (void)arg;
    allocations_suspend(true);
    logged = textf("%s%s\n", logged, message);
}

static void note_credential(void)
{
    const ksettle__credential *credential = ksettle__connection_credential(connection);
    ck_assert_ptr_nonnull(credential);
    current = *credential;
    outcome = textf("%s", current.headers[0] ? current.headers[0] : "no header");
}

static void on_renewed(const ksettle_error *error, void *arg)
{
    (void)arg;
    allocations_suspend(true);
    if (!error) {
        note_credential();
        return;
    }
    ck_assert(ksettle_error_code(error) == KSETTLE_EAUTH ||
              ksettle_error_code(error) == KSETTLE_ENOMEM);
    outcome = textf("%s", ksettle_error_message(error));
}

static void open_connection(const char *cluster, const char *user)
{
    const ksettle_client_opts *opts =
        KSETTLE_OPTS(ksettle_client_opts, .kubeconfig = kubeconfig_from(cluster, user));
    ksettle_error *error = NULL;
    if (ksettle__connection_load(test_loop(), opts, &(ksettle__logger){on_log, NULL}, &connection,
                                 &error))
        ck_abort_msg("%s", ksettle_error_message(error));
    ksettle__connection_set_times(connection, LONG_MS, LONG_MS);
}

static void close_connection(void)
{
    ksettle__connection_close(connection);
    loop_close();
}

static bool is_due(void)
{
    return !ksettle__connection_credential(connection);
}

static void start_renewal(void)
{
    ck_assert(is_due());
    outcome = NULL;
    ksettle__connection_renew(connection, on_renewed, NULL);
    ck_assert_ptr_null(outcome);
}

static const char *renew(void)
{
    start_renewal();
    run_until(outcome);
    return outcome;
}

static bool reject(void)
{
    return ksettle__connection_reject(connection, current.serial);
}

static const char *run_once(const char *body, const char *user)
{
    plugin_write(body);
    open_connection(SERVER, user);
    renew();
    close_connection();
    return outcome;
}

static void set_input(int fd)
{
    ck_assert_int_eq(dup2(fd, STDIN_FILENO), STDIN_FILENO);
}

START_TEST(a_plugin_gets_its_words_and_variables)
{
    const identity ca = identity_new("ca", KEY_EC, "/CN=ca", NULL);
    setenv("KEPT", "kept", true);
    setenv("SET", "old", true);
    signal(SIGPIPE, SIG_IGN);
    plugin_write(textf("printf '[%%s]' \"$@\" \"$KEPT\" \"$SET\" \"$KUBERNETES_EXEC_INFO\" >seen\n"
                       "sh -c 'kill -PIPE $$' && exit 1\n%s",
                       plugin_reply(NUMBERED_TOKEN)));
    open_connection(SERVER ", certificate-authority: ca.crt, extensions: "
                           "[{name: client.authentication.k8s.io/exec, extension: {a: 1}}]",
                    PLUGIN_USER("args: ['a b', '$KEPT;', ''], env: [{name: SET, value: new}], "
                                "provideClusterInfo: true"));
    ck_assert_uint_eq(plugin_runs(), 0);
    ck_assert_str_eq(renew(), "Authorization: Bearer t1");
    ck_assert_str_eq(current.ca, file_text(ca.certificate));
    ck_assert_str_eq(
        file_text(scratch_path("seen")),
        textf("[a b][$KEPT;][][kept][new][{\"kind\":\"ExecCredential\",\"apiVersion\":"
              "\"client.authentication.k8s.io/v1\",\"spec\":{\"cluster\":{\"server\":"
              "\"https://a.test\",\"certificate-authority-data\":\"%s\",\"config\":{\"a\":1}},"
              "\"interactive\":false}}]",
              file_base64(ca.certificate)));
    close_connection();
}
END_TEST

START_TEST(a_bare_command_is_found_on_our_path)
{
    setenv("PATH", textf("%s:%s", scratch_dir(), getenv("PATH")), true);
    ck_assert_str_eq(run_once("echo '{\"apiVersion\": \"client.authentication.k8s.io/v1beta1\", "
                              "\"status\": {\"token\": \"t\"}}'",
                              "exec: {apiVersion: client.authentication.k8s.io/v1beta1, "
                              "command: plugin, env: [{name: PATH, value: /bin}]}"),
                     "Authorization: Bearer t");
}
END_TEST

START_TEST(only_an_interactive_plugin_gets_the_terminal)
{
    const char *body = textf("test -t 0 && t=terminal || t=none\n"
                             "case $KUBERNETES_EXEC_INFO in *true*) t=$t-told ;; esac\n%s",
                             plugin_reply("\"token\": \"$t\""));
    set_input(open("/dev/null", O_RDONLY));
    assert_contains(run_once(body, PLUGIN_USER("interactiveMode: IfAvailable")), "Bearer none");
    assert_contains(run_once(body, PLUGIN_USER("interactiveMode: Always")), "is not a terminal");

    const int master = posix_openpt(O_RDWR | O_NOCTTY);
    ck_assert(master >= 0 && grantpt(master) == 0 && unlockpt(master) == 0);
    set_input(open(ptsname(master), O_RDWR | O_NOCTTY));
    assert_contains(run_once(body, PLUGIN_USER("interactiveMode: Always")), "Bearer terminal-told");
    ck_assert_str_eq(run_once(body, PLUGIN_USER("")), "Authorization: Bearer none");
}
END_TEST

START_TEST(a_failure_shows_standard_error_and_never_the_output)
{
    const char *cases[][2] = {
        {"echo hunter2; echo 'please\nlog in' >/dev/stderr; exit 3",
         "plugin failed: it exited with code 3: please log in; get it"},
        {"seq 100000 >&2; exit 1", "99999 100000; get it"},
        {"kill -TERM $$", "ended by signal 15"},
        {"exec yes hunter2", "more than 1 MiB"},
        {"echo '{\"hunter2'", "not JSON"},
        {"echo hunter2", "not an ExecCredential"},
        {"true", "not an ExecCredential"},
        {"echo '{\"apiVersion\": \"hunter2\", \"status\": {}}'", "kubeconfig's apiVersion"},
        {plugin_reply(""), "neither a token nor a certificate"},
        {plugin_reply("\"token\": \"hunter2\\nX: y\""), "its token holds a line break"},
        {plugin_reply("\"token\": \"t\", \"expirationTimestamp\": \"hunter2\""), "RFC 3339"},
        {plugin_reply("\"clientKeyData\": \"hunter2\""), "but not both"},
        {plugin_reply("\"clientKeyData\": \"hunter2\", \"clientCertificateData\": \"x\""),
         "no PEM"},
    };
    for (size_t i = 0; i < KSETTLE__COUNT(cases); i++) {
        assert_contains(run_once(cases[i][0], PLUGIN_USER("installHint: get it")), cases[i][1]);
        assert_lacks(outcome, "hunter2");
    }
    assert_contains(run_once("", PLUGIN_USER("command: ./absent, installHint: get it")),
                    "absent failed: it cannot be run: no such file or directory; get it");
    assert_lacks(logged, "hunter2");
}
END_TEST

START_TEST(a_plugin_has_a_time_limit)
{
    plugin_write("exec sleep 600");
    open_connection(SERVER, PLUGIN_USER(""));
    ksettle__connection_set_times(connection, LONG_MS, 50);
    assert_contains(renew(), "did not finish within 0.05 s");
    close_connection();
}
END_TEST

static pid_t noted_process(void)
{
    return (pid_t)strtol(file_text(scratch_path("pid")), NULL, 10);
}

START_TEST(a_slow_plugin_is_heard_and_closing_ends_it)
{
    plugin_write("echo $$ >pid; echo 'enter code 42' >&2; exec sleep 600");
    open_connection(SERVER, PLUGIN_USER(""));
    start_renewal();
    run_until(strstr(logged, "the credential plugin says: enter code 42"));
    close_connection();
    ck_assert_ptr_null(outcome);
    ck_assert(kill(noted_process(), 0) == -1 && errno == ESRCH);
}
END_TEST

START_TEST(a_child_that_the_plugin_leaves_is_not_awaited)
{
    run_once(textf("sleep 120 & echo $! >pid\n%s", plugin_reply(NUMBERED_TOKEN)), PLUGIN_USER(""));
    ck_assert_int_gt(noted_process(), 0);
    ck_assert_int_eq(kill(noted_process(), SIGKILL), 0);
    ck_assert_str_eq(outcome, "Authorization: Bearer t1");
}
END_TEST

START_TEST(a_plugin_runs_again_at_expiry)
{
    const int64_t expiry_us = (ksettle__timestamp_now_us() / 1000000 + 2) * 1000000;
    char expiry[KSETTLE__TIMESTAMP_SIZE];
    ksettle__timestamp_format_us(expiry, expiry_us);
    plugin_write(plugin_reply(textf(NUMBERED_TOKEN ", \"expirationTimestamp\": \"%s\"", expiry)));
    open_connection(SERVER, PLUGIN_USER(""));
    assert_contains(renew(), "t1");
    run_until(is_due());
    ck_assert_int_ge(ksettle__timestamp_now_us(), expiry_us);
    assert_contains(renew(), "t2");
    ck_assert(!is_due()); /* though it came expired */
    close_connection();
}
END_TEST

START_TEST(an_unset_time_is_no_expiry)
{
    plugin_write(
        plugin_reply(NUMBERED_TOKEN ", \"expirationTimestamp\": \"0001-01-01T00:00:00Z\""));
    open_connection(SERVER, PLUGIN_USER(""));
    assert_contains(renew(), "t1");
    ck_assert(reject()); /* an expired credential would have begun a pause */
    close_connection();
}
END_TEST

/* The loop's clock stands still between its turns, so no pause can end between these steps. */
START_TEST(rejections_are_paced)
{
    plugin_write(plugin_reply(NUMBERED_TOKEN));
    open_connection(SERVER, PLUGIN_USER(""));
    renew();
    const uint64_t first = current.serial;
    ck_assert(reject());
    assert_contains(renew(), "t2");
    ck_assert(ksettle__connection_reject(connection, first) && !is_due());
    ck_assert(!reject() && !is_due());
    run_until(is_due());
    assert_contains(renew(), "t3");
    close_connection();
}
END_TEST

START_TEST(failures_are_paced_and_then_forgotten)
{
    plugin_write("exit 1");
    open_connection(SERVER, PLUGIN_USER(""));
    const uint64_t since_ms = now_ms();
    for (int i = 0; i < 20; i++)
        assert_contains(renew(), "exited with code 1");
    ck_assert_uint_le(plugin_runs(), 2 + (now_ms() - since_ms) / 1000);
    plugin_write(plugin_reply(NUMBERED_TOKEN));
    wait_until(strstr(renew(), "Bearer"));
    close_connection();
}
END_TEST

START_TEST(a_fixed_credential_is_never_due)
{
    open_connection(SERVER, "token: t");
    ksettle__connection_set_times(connection, 0, 0);
    note_credential();
    ck_assert(!reject() && !is_due());
    close_connection();

    int ends[2];
    ck_assert(pipe(ends) == 0 && write(ends[1], "piped\n", 6) == 6 && close(ends[1]) == 0);
    open_connection(SERVER, textf("tokenFile: /dev/fd/%d", ends[0]));
    note_credential();
    ck_assert_str_eq(outcome, "Authorization: Bearer piped");
    ck_assert(!reject() && !is_due());
    close_connection();
}
END_TEST

START_TEST(a_token_file_is_read_again)
{
    scratch_write("token", "one");
    open_connection(SERVER, "tokenFile: token");
    note_credential();
    scratch_write("token", "two\n");
    ck_assert(!is_due() && reject());
    assert_contains(renew(), "two");

    const uint64_t serial = current.serial;
    ck_assert(reject());
    renew();
    ck_assert(!reject());
    scratch_write("token", "");
    assert_contains(renew(), "two");
    ck_assert_int_eq(unlink(scratch_path("token")), 0);
    reject();
    assert_contains(renew(), "two");
    ck_assert_uint_eq(current.serial, serial);
    assert_contains(logged, "token is empty; keeping what was read before");

    scratch_write("token", "three");
    ksettle__connection_set_times(connection, 10, LONG_MS);
    run_until(is_due());
    assert_contains(renew(), "three");
    close_connection();
}
END_TEST

START_TEST(half_a_rotation_keeps_the_old_files)
{
    const char *old = file_text(identity_new("me", KEY_EC, "/CN=old", NULL).certificate);
    const identity next = identity_new("next", KEY_EC, "/CN=next", NULL);
    const char *new = file_text(next.certificate);
    scratch_write("ca", old);
    open_connection(SERVER ", certificate-authority: ca",
                    "client-certificate: me.crt, client-key: me.key");
    ksettle__connection_set_times(connection, 0, LONG_MS);
    scratch_write("me.crt", new);
    scratch_write("ca", textf("%s%.200s", old, new));
    renew();
    ck_assert_str_eq(current.certificate, old);
    ck_assert_str_eq(current.ca, old);

    scratch_write("me.key", file_text(next.key));
    scratch_write("ca", new);
    renew();
    ck_assert_str_eq(current.certificate, new);
    ck_assert_str_eq(current.key, file_text(next.key));
    ck_assert_str_eq(current.ca, new);
    close_connection();
}
END_TEST

START_TEST(closing_is_clean_at_each_turn)
{
    identity_new("ca", KEY_EC, "/CN=ca", NULL);
    plugin_write(plugin_reply(NUMBERED_TOKEN));
    for (int turns = 0; !outcome; turns++) {
        open_connection(SERVER ", certificate-authority: ca.crt", PLUGIN_USER(""));
        ksettle__connection_set_times(connection, 0, LONG_MS);
        start_renewal();
        for (int i = 0; i < turns && !outcome; i++)
            uv_run(test_loop(), UV_RUN_ONCE);
        const char *before = outcome;
        close_connection();
        ck_assert_ptr_eq(outcome, before);
    }
}
END_TEST

START_TEST(each_allocation_may_fail)
{
    const identity me = identity_new("me", KEY_EC, "/CN=me", NULL);
    plugin_write(plugin_reply(textf("\"token\": \"t\", %s", plugin_certificate(&me))));
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        allocations_suspend(true);
        open_connection(SERVER ", certificate-authority: me.crt",
                        PLUGIN_USER("provideClusterInfo: true"));
        ksettle__connection_set_times(connection, 0, LONG_MS);
        start_renewal();
        uv_loop_t *loop = test_loop();
        allocations_suspend(false);
        uv_run(loop, UV_RUN_DEFAULT);
        if (!allocations_failed() || strcmp(outcome, "out of memory") != 0) {
            ck_assert_str_eq(outcome, "Authorization: Bearer t");
            ck_assert_str_eq(current.key, file_text(me.key));
        }
        close_connection();
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_plugin_gets_its_words_and_variables);
    tcase_add_test(tests, a_bare_command_is_found_on_our_path);
    tcase_add_test(tests, only_an_interactive_plugin_gets_the_terminal);
    tcase_add_test(tests, a_failure_shows_standard_error_and_never_the_output);
    tcase_add_test(tests, a_plugin_has_a_time_limit);
    tcase_add_test(tests, a_slow_plugin_is_heard_and_closing_ends_it);
    tcase_add_test(tests, a_child_that_the_plugin_leaves_is_not_awaited);
    tcase_add_test(tests, a_plugin_runs_again_at_expiry);
    tcase_add_test(tests, an_unset_time_is_no_expiry);
    tcase_add_test(tests, rejections_are_paced);
    tcase_add_test(tests, failures_are_paced_and_then_forgotten);
    tcase_add_test(tests, a_fixed_credential_is_never_due);
    tcase_add_test(tests, a_token_file_is_read_again);
    tcase_add_test(tests, half_a_rotation_keeps_the_old_files);
    tcase_add_test(tests, closing_is_clean_at_each_turn);
    tcase_add_test(tests, each_allocation_may_fail);
}
