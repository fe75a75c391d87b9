/* Where the sidecar listens, and how it treats clients that are wrong, idle, slow or many. */
#include "base/macros.h"
#include "support/fleet.h"
#include "support/loop.h"
#include "support/scratch.h"
#include "support/suite.h"
#include "support/watcher.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static server *api;

static const char *kubeconfig(size_t count)
{
    api = fleet_start(count);
    return server_kubeconfig(api);
}

static watcher start(size_t count)
{
    const watcher sidecar =
        watcher_start("deploy -q --min-uptime 0 --kubeconfig %s", kubeconfig(count));
    ck_assert_int_eq(watcher_get(sidecar, "/gate?timeout=80s").status, 200);
    return sidecar;
}

static void stop(watcher sidecar)
{
    watcher_stop(sidecar);
    fleet_stop(api);
}

static bool answers_at(const char *host, int port)
{
    return *shell("curl -gs 'http://%s:%d/livez' || true", host, port);
}

START_TEST(it_binds_only_where_told)
{
    static const struct {
        const char *address;
        bool first, second, v6;
    } cases[] = {
        {"127.0.0.1:0", true, false, false},
        {"[::1]:0", false, false, true},
        {":0", true, true, true},
    };
    const bool has_v6 = strstr(file_text("/proc/net/if_inet6"), " lo\n");
    if (!has_v6 && !cases[_i].first) {
        report_skip("listening on IPv6, which loopback lacks here");
        return;
    }
    const watcher sidecar = watcher_start("deploy --min-uptime 0 --kubeconfig %s --listen '%s'",
                                          kubeconfig(0), cases[_i].address);
    ck_assert_int_eq(answers_at("127.0.0.1", sidecar.port), cases[_i].first);
    ck_assert_int_eq(answers_at("127.0.0.2", sidecar.port), cases[_i].second);
    ck_assert_int_eq(answers_at("[::1]", sidecar.port), cases[_i].v6 && has_v6);
    stop(sidecar);
}
END_TEST

static void assert_refused(const char *flags, const char *message)
{
    process *child =
        command_start("watch deploy --kubeconfig %s %s", server_kubeconfig(api), flags);
    assert_exit(child, 2);
    assert_contains(process_stderr(child), message);
}

START_TEST(what_can_never_work_is_refused_at_the_start)
{
    const watcher first = start(1);
    const char *file = scratch_write("status", "the first one's");
    assert_refused(textf("--listen 127.0.0.1:%d --status-file %s", first.port, file),
                   textf("cannot listen on 127.0.0.1:%d: address already in use", first.port));
    ck_assert_str_eq(file_text(file), "the first one's");
    assert_refused("--listen 9440", "an address and a port, such as");
    assert_refused(textf("--status-file %s", scratch_dir()), "is not a regular file");
    assert_refused(textf("--listen 127.0.0.1:0 --status-file %s", scratch_path("no/status")),
                   "no/status: No such file or directory");
    assert_refused(textf("--status-file %s/", scratch_path("absent")), "it names a folder");
    stop(first);
}
END_TEST

START_TEST(odd_requests_get_an_answer_or_a_closed_door)
{
    const struct {
        const char *request;
        const char *reply; /* NULL for anything but success */
    } cases[] = {
        {"POST /gate HTTP/1.1\r\nContent-Length: 3\r\n\r\nabc", "Allow: GET, HEAD"},
        {"PUT /gate HTTP/1.1\r\nContent-Length: 999999999\r\n\r\n", " 405 "},
        {"DELETE /status HTTP/1.1\r\n\r\n", " 405 "},
        {"GET /events HTTP/1.1\r\nContent-Length: 3\r\n\r\nabc", " 413 "},
        {"GET /livez HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", " 413 "},
        {"GET /livez HTTP/1.1\r\nContent-Length: 0\r\n\r\n", " 200 "},
        {"GET /livez HTTP/1.1\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABk\r\n\r\n", " 200 "},
        {"GET /livez HTTP/1.1\r\nUpgrade: websocket\r\nConnection: upgrade\r\n\r\n", " 200 "},
        {"GET /livez HTTP/1.1\r\n\r\nGET /other HTTP/1.1\r\n\r\n", " 200 "},
        {"GET /gate?target=cm&timeout=0.1 HTTP/1.1\r\n\r\nGET / HTTP/1.1\r\n\r\n"},
        {"GET /gate?target=%1b%ff%0d%0aX:1 HTTP/1.1\r\n\r\n"},
        {"GET /gate?a&b&c&d&e&f&g&h&i HTTP/1.1\r\n\r\n", " 414 "},
        {textf("GET /gate?target=%01000d HTTP/1.1\r\n\r\n", 0), " 414 "},
        {textf("GET /livez HTTP/1.1\r\nCookie: %08000d\r\n\r\n", 0), " 200 "},
        {textf("GET /livez HTTP/1.1\r\nCookie: %020000d\r\n\r\n", 0)},
        {textf("GET /%020000d HTTP/1.1\r\n\r\n", 0)},
        {"GET /livez HTTP/1.1\r\nUpgrade: other\r\n\r\n"},
        {"GET /../page.html HTTP/1.1\r\n\r\n"},
        {"CONNECT /livez HTTP/1.1\r\n\r\n"},
        {"\x16\x03\x01 not HTTP\r\n\r\n"},
    };
    const watcher sidecar = start(1);
    for (size_t i = 0; i < KSETTLE__COUNT(cases); i++) {
        const char *reply = read_rest(watcher_send(sidecar, cases[i].request));
        const bool fits =
            cases[i].reply ? strstr(reply, cases[i].reply) != NULL : strstr(reply, " 200 ") == NULL;
        ck_assert_msg(fits && !strpbrk(reply, "\033\xff"), "%.80s\n%s", cases[i].request, reply);
    }
    stop(sidecar);
}
END_TEST

/* With this limit on open files there are 64 connections. */
START_TEST(no_crowd_starves_the_probes)
{
    const watcher sidecar = watcher_of(
        process_start("prlimit --nofile=256 '%s/ksettle' watch deploy --kubeconfig %s --listen "
                      "127.0.0.1:0",
                      TEST_BINARY_DIR, kubeconfig(1)));
    peer *crowd[32 + 16 + 300];
    size_t count = 0;
    while (count < 32)
        read_through(crowd[count++] = watcher_open(sidecar, "/events"), " 200 ");
    assert_contains(watcher_get(sidecar, "/events").body, "too many requests of this kind");
    while (count < 32 + 16)
        crowd[count++] = watcher_open(sidecar, "/gate?target=cm&timeout=1h");
    wait_until(strstr(watcher_get(sidecar, "/gate?target=cm&timeout=1ms").body, "too many"));
    for (; count < KSETTLE__COUNT(crowd); count++)
        crowd[count] = watcher_send(sidecar, count % 2 ? "" : "GET /livez HTTP/1.1\r\nX: ");

    ck_assert_int_eq(watcher_get(sidecar, "/livez").status, 200);
    ck_assert_int_eq(watcher_get(sidecar, "/gate?timeout=80s").status, 200);
    ck_assert_int_eq(watcher_metric(sidecar, "ksettle_event_readers"), 32);
    stop(sidecar);
    while (count > 0)
        read_rest(crowd[--count]);
}
END_TEST

static long cpu_ticks(watcher sidecar)
{
    const char *ticks = shell("awk '{print $14 + $15}' /proc/%d/stat", process_id(sidecar.child));
    return strtol(ticks, NULL, 10);
}

START_TEST(a_reader_that_talks_or_leaves_costs_nothing)
{
    const watcher sidecar = start(1);
    peer *talker = watcher_open(sidecar, "/events");
    peer *leaver = watcher_open(sidecar, "/events");
    read_through(talker, "opened");
    read_through(leaver, "opened");
    peer_free(leaver);
    peer_free(watcher_open(sidecar, "/gate?target=cm&timeout=1h"));
    peer_write(talker, "hello", 5);
    wait_until(watcher_metric(sidecar, "ksettle_event_readers") <= 1);
    const long before = cpu_ticks(sidecar);
    run_for(1000); /* the span over which CPU time is measured */
    ck_assert_int_lt(cpu_ticks(sidecar) - before, 10);
    stop(sidecar);
    read_rest(talker);
    loop_close();
}
END_TEST

START_TEST(a_reader_that_falls_behind_is_dropped_and_others_miss_nothing)
{
    const watcher sidecar = start(1);
    peer *slow = watcher_open(sidecar, "/events");
    peer *quick = watcher_open(sidecar, "/events");
    read_through(slow, "opened");
    read_through(quick, "opened");
    size_t changes = 0;
    while (watcher_metric(sidecar, "ksettle_slow_readers_total") == 0) {
        ck_assert_uint_lt(changes, 30000);
        fleet_change(500);
        changes += 500;
        const char *events = read_through(quick, textf("\"generation\":%zu,", 1 + changes));
        ck_assert_uint_eq(count_occurrences(events, "\"modified\""), 500);
    }
    assert_lacks(read_rest(slow), textf("\"generation\":%zu,", 1 + changes));
    ck_assert_int_eq(watcher_metric(sidecar, "ksettle_event_readers"), 1);
    stop(sidecar);
    read_rest(quick);
}
END_TEST

/* Gives the reading end of a pipe that takes the records, once more of them wait than are kept. */
static int start_with_unread_output(watcher *sidecar)
{
    const char *path = scratch_path("pipe");
    shell("mkfifo %s", path);
    const int log = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    *sidecar =
        watcher_start("deploy -o json --min-uptime 0 --kubeconfig %s >%s", kubeconfig(1), path);
    fleet_change(10000);
    wait_until(strstr(watcher_get(*sidecar, "/status").body, "\"generation\":10001,"));
    return log;
}

START_TEST(output_that_nobody_reads_holds_up_neither_probes_nor_the_end)
{
    watcher sidecar;
    const int log = start_with_unread_output(&sidecar);
    ck_assert_int_eq(watcher_get(sidecar, "/livez").status, 200);
    stop(sidecar);
    close(log);
}
END_TEST

static bool has_read(int fd, ksettle__buffer *text, const char *wanted)
{
    char piece[64 * 1024];
    for (ssize_t size; (size = read(fd, piece, sizeof piece)) > 0;)
        ksettle__buffer_append(text, piece, (size_t)size);
    return strstr(ksettle__buffer_text(text), wanted);
}

START_TEST(output_that_is_read_late_shows_its_gap_and_goes_on)
{
    watcher sidecar;
    ksettle__buffer text = {0};
    const int log = start_with_unread_output(&sidecar);
    wait_until(has_read(log, &text, "}\n{\"event\":\"notice\",\"message\":\"lines were dropped"));
    fleet_change(1);
    wait_until(has_read(log, &text, "\"generation\":10002,"));
    ck_assert_uint_eq(count_occurrences(text.data, "lines were dropped"), 1);
    ck_assert_uint_lt(text.size, 5 * 1024 * 1024);
    stop(sidecar);
    close(log);
    ksettle__buffer_free(&text);
}
END_TEST

START_TEST(output_on_a_full_disk_is_reported_and_ends_nothing)
{
    const watcher sidecar =
        watcher_start("deploy --min-uptime 0 --kubeconfig %s >/dev/full", kubeconfig(1));
    wait_until(watcher_get(sidecar, "/gate").status == 200 &&
               strstr(process_stderr(sidecar.child), "No space left on device; trying again"));
    fleet_change(10);
    wait_until(strstr(watcher_get(sidecar, "/status").body, "\"generation\":11,"));
    stop(sidecar);
    ck_assert_uint_eq(count_occurrences(process_stderr(sidecar.child), "No space left"), 1);
}
END_TEST

START_TEST(objects_that_come_and_go_do_not_pile_up_behind_a_slow_hook)
{
    const watcher sidecar = watcher_start(
        "deploy -q --min-uptime 0 --kubeconfig %s --exec-timeout 0 --exec 'exec sleep 200'",
        kubeconfig(4));
    fleet_visit(1500);
    wait_until(watcher_metric(sidecar, "ksettle_informer_events_total{informer=\"deployments.apps "
                                       "in default\"}") == 3000);
    /* The last events are counted as they arrive, a little before they are handled. */
    wait_until(watcher_metric(sidecar, "ksettle_hooks_waiting") == 1000);
    stop(sidecar);
    ck_assert_uint_eq(count_occurrences(process_stderr(sidecar.child), "hooks are far behind"), 1);
}
END_TEST

/* These all take real time, and so share it. */
START_TEST(silence_is_timed)
{
    const char *path = scratch_path("status");
    const watcher sidecar = watcher_start(
        "deploy -q --min-uptime 0 --kubeconfig %s --status-file %s", kubeconfig(3000), path);
    ck_assert_int_eq(watcher_get(sidecar, "/gate?timeout=80s").status, 200);
    peer *silent = watcher_send(sidecar, "GET /livez HTTP/1.1\r\n");
    peer *stalled = watcher_send(sidecar, "GET /metrics HTTP/1.1\r\n\r\n");
    peer *patient = watcher_open(sidecar, "/events");
    read_through(patient, "opened");
    wait_until(*shell("grep -o '\"ready\":true' %s || true", path));
    const char *head = shell("head -c 80 %s", path);

    ck_assert_str_eq(read_rest(silent), "");
    read_through(patient, "event: heartbeat\ndata: {\"event\":\"heartbeat\"}\n\n");
    wait_until(watcher_metric(sidecar, "ksettle_slow_readers_total") == 1);
    assert_lacks(read_rest(stalled), "\r\n0\r\n\r\n");
    wait_until(strcmp(shell("head -c 80 %s", path), head) != 0);
    stop(sidecar);
    read_rest(patient);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, it_binds_only_where_told, 0, 3);
    tcase_add_test(tests, what_can_never_work_is_refused_at_the_start);
    tcase_add_test(tests, odd_requests_get_an_answer_or_a_closed_door);
    tcase_add_test(tests, no_crowd_starves_the_probes);
    tcase_add_test(tests, a_reader_that_talks_or_leaves_costs_nothing);
    tcase_add_test(tests, a_reader_that_falls_behind_is_dropped_and_others_miss_nothing);
    tcase_add_test(tests, output_that_nobody_reads_holds_up_neither_probes_nor_the_end);
    tcase_add_test(tests, output_that_is_read_late_shows_its_gap_and_goes_on);
    tcase_add_test(tests, output_on_a_full_disk_is_reported_and_ends_nothing);
    tcase_add_test(tests, objects_that_come_and_go_do_not_pile_up_behind_a_slow_hook);
    tcase_add_test(tests, silence_is_timed);
}
