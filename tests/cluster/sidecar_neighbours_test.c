/* Hooks, the status file, and being a container's first process. */
#include "base/vector.h"
#include "gate/private.h"
#include "sidecar/sidecar.h"
#include "support/allocations.h"
#include "support/cluster.h"
#include "support/loop.h"
#include "support/records.h"
#include "support/scratch.h"
#include "support/suite.h"
#include "support/watcher.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define LOG "echo $KSETTLE_NAME $KSETTLE_PREVIOUS_STATE $KSETTLE_STATE >>log"
#define AWAIT_GO "for i in $(seq 1800); do [ -e go ] && break; sleep 0.05; done"

/* Targets are ConfigMaps: ready if they say so, else progressing. */
#define READY_IF_SAID "--for='jsonpath={.data.ready}=yes'"

static void put(const char *name, const char *ready)
{
    cluster_request("APPLY",
                    textf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, "
                          "data: {ready: '%s'}}",
                          name, ready),
                    "/api/v1/~/configmaps/%s", name);
}

static void erase(const char *name)
{
    cluster_request("DELETE", NULL, "/api/v1/~/configmaps/%s", name);
}

static void enter_scratch(void)
{
    cluster_namespace();
    ck_assert_int_eq(chdir(scratch_dir()), 0);
}

static void await_file(const char *path, const char *text)
{
    wait_until(strstr(file_text(path), text));
}

static void await_status(watcher watch, const char *name, const char *text)
{
    wait_until(strstr(watcher_get(watch, textf("/status?target=cm/%s", name)).body, text));
}

/* A zombie has ended too, and whoever inherits it here may never wait for it. */
static bool lives(const char *pid_file)
{
    const long pid = strtol(file_text(pid_file), NULL, 10);
    const char *stat = file_text(textf("/proc/%ld/stat", pid));
    ck_assert_int_gt(pid, 0);
    return *stat && !strstr(stat, ") Z ");
}

START_TEST(a_hook_is_told_of_each_change_of_state)
{
    enter_scratch();
    setenv("KSETTLE_STATE", "inherited", true);
    setenv("OWN", "kept", true);
    const watcher watch = watcher_start("cm/a -o json " READY_IF_SAID
                                        " --exec 'cat /dev/stdin >record; env >env; echo noise; "
                                        "echo $0 $# >words; xargs -0 </proc/$$/cmdline >arguments; "
                                        "grep SigIgn /proc/$$/status >ignored; " LOG "'");
    await_file("log", "a unknown missing\n");
    put("a", "no");
    await_file("log", "a missing progressing\n");
    put("a", "still no");
    put("a", "yes");
    await_file("log", "a progressing ready\n");
    json_t *record = last_record(file_text("record"), "modified");
    ck_assert_str_eq(record_text(record, "state"), "ready");
    erase("a");
    await_file("log", "a ready missing\n");
    wait_until(watcher_metric(watch, "ksettle_hook_runs_total{result=\"ok\"}") == 4);
    watcher_stop(watch);

    ck_assert_uint_eq(count_occurrences(file_text("log"), "\n"), 4);
    assert_contains(file_text("env"), "KSETTLE_KIND=ConfigMap\n");
    assert_contains(file_text("env"), textf("KSETTLE_NAMESPACE=%s\n", cluster_namespace()));
    assert_contains(file_text("env"), "OWN=kept\n");
    ck_assert_str_eq(file_text("words"), "sh 0\n");
    assert_contains(file_text("arguments"), "sh -c");
    assert_lacks(file_text("arguments"), cluster_namespace());
    const unsigned long long ignored = strtoull(strchr(file_text("ignored"), '\t'), NULL, 16);
    ck_assert_uint_eq(ignored & 1U << (SIGPIPE - 1), 0);
    ck_assert_uint_ge(json_array_size(records_of(process_stdout(watch.child))), 4);
    assert_contains(process_stderr(watch.child), "noise\n");
}
END_TEST

START_TEST(an_object_first_seen_as_unknown_gets_its_run)
{
    enter_scratch();
    put("a", "yes");
    const watcher watch =
        watcher_start("cm --for='jsonpath={.data}=yes' --exec-parallel 1 --exec '" LOG "'");
    await_status(watch, "a", "\"state\":\"unknown\"");
    cluster_request("PATCH", "{\"data\":{\"other\":\"1\"}}", "/api/v1/~/configmaps/a");
    erase("a");
    await_file("log", "missing\n");
    ck_assert_str_eq(file_text("log"), "a unknown unknown\na unknown missing\n");
    watcher_stop(watch);
}
END_TEST

START_TEST(hooks_that_fall_behind_skip_to_the_newest_state)
{
    enter_scratch();
    put("a", "no");
    const watcher watch =
        watcher_start("cm " READY_IF_SAID " --exec-parallel 1 --exec '" LOG "; " AWAIT_GO "'");
    await_file("log", "a unknown progressing\n");
    put("b", "no");
    put("b", "yes");
    put("a", "yes");
    erase("a");
    put("a", "yes");
    await_status(watch, "b", "\"state\":\"ready\"");
    put("c", "no");
    await_status(watch, "c", "\"state\":\"progressing\"");
    ck_assert_int_eq(watcher_metric(watch, "ksettle_hooks_waiting"), 2);
    ck_assert_str_eq(file_text("log"), "a unknown progressing\n");

    scratch_write("go", "");
    wait_until(watcher_metric(watch, "ksettle_hook_runs_total{result=\"ok\"}") == 4);
    ck_assert_str_eq(file_text("log"), "a unknown progressing\nb unknown ready\n"
                                       "c unknown progressing\na progressing ready\n");
    watcher_stop(watch);
}
END_TEST

START_TEST(a_failure_is_heard_though_its_object_goes_while_a_hook_runs)
{
    enter_scratch();
    put("a", "no");
    const watcher watch =
        watcher_start("cm/a " READY_IF_SAID " --fail-on='jsonpath={.data.ready}=never' --exec '" LOG
                      "; cat >$KSETTLE_STATE; " AWAIT_GO "'");
    await_file("log", "a unknown progressing\n");
    put("a", "never");
    erase("a");
    await_status(watch, "a", "\"state\":\"missing\"");
    scratch_write("go", "");
    await_file("log", "a unknown progressing\na progressing failed\na failed missing\n");
    assert_contains(file_text("failed"), "\"state\":\"failed\"");
    watcher_stop(watch);
}
END_TEST

START_TEST(one_object_never_has_two_hooks_nor_one_for_no_change)
{
    enter_scratch();
    put("a", "no");
    const watcher watch = watcher_start("cm " READY_IF_SAID " --exec '" LOG "; " AWAIT_GO "'");
    await_file("log", "a unknown progressing\n");
    put("a", "yes");
    put("a", "no");
    put("b", "yes");
    await_file("log", "b unknown ready\n");
    scratch_write("go", "");
    wait_until(watcher_metric(watch, "ksettle_hook_runs_total{result=\"ok\"}") == 2);
    put("a", "yes");
    wait_until(watcher_metric(watch, "ksettle_hook_runs_total{result=\"ok\"}") == 3);
    ck_assert_str_eq(file_text("log"),
                     "a unknown progressing\nb unknown ready\na progressing ready\n");
    watcher_stop(watch);
}
END_TEST

START_TEST(a_hook_past_its_time_is_killed_with_its_children)
{
    enter_scratch();
    const watcher watch =
        watcher_start("cm/a --exec-timeout 2s --exec '[ $KSETTLE_STATE = ready ] && exit 7; "
                      "sleep 100 & echo $! >child; wait'");
    process_expect(watch.child, textf("ConfigMap %s/a was killed after 2s", cluster_namespace()));
    wait_until(!lives("child"));
    put("a", "yes");
    process_expect(watch.child, "/a exited with 7");
    ck_assert_int_eq(watcher_metric(watch, "ksettle_hook_runs_total{result=\"timeout\"}"), 1);
    ck_assert_int_eq(watcher_metric(watch, "ksettle_hook_runs_total{result=\"failed\"}"), 1);
    watcher_stop(watch);
}
END_TEST

START_TEST(a_stop_waits_for_no_hook_and_no_reader)
{
    enter_scratch();
    const watcher watch = watcher_start("cm/a --status-file status --exec-timeout 0 --exec "
                                        "'trap \"\" TERM; sleep 200 & echo $! >child; wait'");
    peer *reader = watcher_open(watch, "/events");
    peer *held = watcher_open(watch, "/gate?timeout=1h");
    read_through(reader, "\"synced\"");
    await_file("child", "\n");
    watcher_stop(watch);
    wait_until(!lives("child"));
    assert_lacks(read_rest(held), " 200 ");
    read_rest(reader);
    assert_contains(file_text("status"), "\"message\":\"the watcher has stopped\",\"objects\":[]}");
}
END_TEST

START_TEST(the_status_file_is_always_whole_and_never_falsely_ready)
{
    enter_scratch();
    scratch_write("victim", "untouched");
    shell("ln -s victim status.tmp");
    const watcher watch = watcher_start("cm/a --status-file status " READY_IF_SAID);
    wait_until(file_json("status"));
    for (int i = 0; i < 40; i++) {
        put("a", i % 2 ? "yes" : "no");
        ck_assert(file_json("status"));
    }
    put("a", "last");
    await_file("status", "last");
    put("a", "yes");
    await_file("status", "\"ready\":true");
    ck_assert_str_eq(file_text("victim"), "untouched");

    wait_until(*shell("mkdir status.tmp 2>/dev/null && echo made || true"));
    cluster_request("PATCH", "{\"data\":{\"other\":\"1\"}}", "/api/v1/~/configmaps/a");
    process_expect(watch.child, "cannot write the status file status: File exists; trying again");
    assert_contains(file_text("status"), "\"ready\":true");
    put("a", "no");
    wait_until(access("status", F_OK) != 0);
    shell("rmdir status.tmp");
    await_file("status", "{\"fresh\":true,\"ready\":false,");
    watcher_stop(watch);
    ck_assert_uint_eq(count_occurrences(process_stderr(watch.child), "cannot write"), 1);
}
END_TEST

static bool can_unshare(const char *flags, const char *what)
{
    if (*shell("unshare %s echo yes 2>/dev/null || true", flags))
        return true;
    report_skip("%s, for want of user namespaces", what);
    return false;
}

START_TEST(a_full_disk_is_reported_and_outlasted)
{
    enter_scratch();
    if (!can_unshare("-Urm", "a full disk"))
        return;
    const watcher watch = watcher_of(process_start(
        "unshare -Urm sh -c 'mkdir disk && mount -t tmpfs -o size=64k none disk && "
        "head -c 65536 /dev/zero >disk/filler && "
        "exec \"%s/ksettle\" watch cm/a --listen 127.0.0.1:0 --status-file disk/status "
        ">disk/log'",
        TEST_BINARY_DIR));
    process_expect(watch.child, "disk/status: No space left on device; trying again");
    ck_assert_int_ge(watcher_metric(watch, "ksettle_status_file_errors_total"), 1);
    const char *disk = textf("/proc/%d/cwd/disk", process_id(watch.child));
    shell("rm %s/filler", disk);
    process_expect(watch.child, "is being written again");
    await_file(textf("%s/status", disk), "{\"fresh\":true,");
    await_file(textf("%s/log", disk), "configmap/a missing");
    watcher_stop(watch);
}
END_TEST

START_TEST(as_pid_1_it_reaps_orphans_and_heeds_sigterm)
{
    const char *flags = "-Urpf --mount-proc --kill-child";
    enter_scratch();
    if (!can_unshare(flags, "running as PID 1"))
        return;
    const watcher watch = watcher_of(process_start(
        "unshare %s '%s/ksettle' watch cm $(seq -f c%%g 30) --listen 127.0.0.1:0 --exec "
        "'echo $PPID >parent; true & sleep 0.1 & exit 3'",
        flags, TEST_BINARY_DIR));
    wait_until(watcher_metric(watch, "ksettle_hook_runs_total{result=\"failed\"}") == 30);
    wait_until(count_occurrences(process_stderr(watch.child), "exited with 3") == 30);
    ck_assert_str_eq(file_text("parent"), "1\n");
    const pid_t outer = process_id(watch.child);
    const long pid = strtol(file_text(textf("/proc/%d/task/%d/children", outer, outer)), NULL, 10);
    ck_assert_int_gt(pid, 1);
    wait_until(!*file_text(textf("/proc/%ld/task/%ld/children", pid, pid)));
    kill((pid_t)pid, SIGTERM);
    assert_exit(watch.child, 0);
}
END_TEST

static ksettle__vector starved;
static size_t refusals;

static void count_refusal(const char *message, void *arg)
{
    (void)arg;
    refusals += strstr(message, "memory") != NULL;
}

/* Gives one event to a new sidecar for each allocation that can fail. */
static void starve_sidecars(ksettle_gate *gate, const ksettle_event *event, void *arg)
{
    if (ksettle_event_get_type(event) != KSETTLE_EVENT_ADDED)
        return;
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        allocations_suspend(true);
        const sidecar_opts opts = {.status_file = textf("status-%zu", n),
                                   .exec = "true",
                                   .exec_parallel = 1,
                                   .on_notice = count_refusal};
        sidecar *made;
        allocations_suspend(false);
        refusals += sidecar_start(test_loop(), gate, &opts, &made, NULL) != 0 ||
                    !sidecar_take_event(made, event);
        sidecar_close(made);
        allocations_suspend(true);
        ksettle__item_set_data(ksettle_event_item(event), NULL);
        ck_assert(ksettle__vector_push(&starved, made));
        allocations_suspend(false);
    }
    *(bool *)arg = true;
}

START_TEST(any_allocation_may_fail)
{
    enter_scratch();
    put("a", "yes");
    bool done = false;
    ksettle_client *client = cluster_client(NULL);
    const ksettle_gate_opts *opts =
        KSETTLE_OPTS(ksettle_gate_opts, .targets = KSETTLE_LIST("cm/a"), .mode = KSETTLE_GATE_WATCH,
                     .on_event = starve_sidecars, .arg = &done);
    ck_assert_int_eq(ksettle_gate_start(client, opts, NULL, NULL), 0);
    run_until(done);
    cluster_client_close(client);
    ck_assert_uint_gt(refusals, 50);
    for (size_t i = 0; i < starved.count; i++) {
        const json_t *status = file_json(textf("status-%zu", i));
        ck_assert(!status || json_is_false(json_object_get(status, "fresh")));
        sidecar_free(starved.items[i]);
    }
    ksettle__vector_free(&starved);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_hook_is_told_of_each_change_of_state);
    tcase_add_test(tests, an_object_first_seen_as_unknown_gets_its_run);
    tcase_add_test(tests, hooks_that_fall_behind_skip_to_the_newest_state);
    tcase_add_test(tests, a_failure_is_heard_though_its_object_goes_while_a_hook_runs);
    tcase_add_test(tests, one_object_never_has_two_hooks_nor_one_for_no_change);
    tcase_add_test(tests, a_hook_past_its_time_is_killed_with_its_children);
    tcase_add_test(tests, a_stop_waits_for_no_hook_and_no_reader);
    tcase_add_test(tests, the_status_file_is_always_whole_and_never_falsely_ready);
    tcase_add_test(tests, a_full_disk_is_reported_and_outlasted);
    tcase_add_test(tests, as_pid_1_it_reaps_orphans_and_heeds_sigterm);
    tcase_add_test(tests, any_allocation_may_fail);
}
