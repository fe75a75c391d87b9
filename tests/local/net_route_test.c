/*
 * Names, addresses and proxies. This program replaces getaddrinfo() and connect(), so that made-up
 * names lead to loopback and no query leaves the machine. Each looped test runs on both clients.
 */
#include "support/exchange.h"
#include "support/loop.h"
#include "support/scratch.h"
#include "support/server.h"
#include "support/suite.h"

#include <arpa/inet.h>
#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <netdb.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define VISIBLE __attribute__((visibility("default")))
#define REFUSING "127.0.0.2"
#define UNROUTABLE "127.0.0.3"
#define SILENT "127.0.0.4"

static atomic_bool connecting_is_slow;
static atomic_long slow_lookup_thread;
static atomic_bool slow_lookup_may_end;

static struct addrinfo *find_address(const char *address, const char *service,
                                     const struct addrinfo *hints, struct addrinfo *next)
{
    int (*real)(const char *, const char *, const struct addrinfo *, struct addrinfo **);
    *(void **)&real = dlsym(RTLD_NEXT, "getaddrinfo");
    struct addrinfo numeric = *hints;
    numeric.ai_flags |= AI_NUMERICHOST;
    struct addrinfo *found = NULL;
    if (real(address, service, &numeric, &found))
        return NULL;
    found->ai_next = next;
    return found;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
VISIBLE int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                        struct addrinfo **found)
{
    if (strcmp(name, "slow.test") == 0) {
        slow_lookup_thread = syscall(SYS_gettid);
        while (!slow_lookup_may_end)
            usleep(1000);
    }
    if (strcmp(name, "several.test") == 0) {
        *found = find_address("127.0.0.1", service, hints, NULL);
        *found = find_address(REFUSING, service, hints, *found);
        *found = find_address(UNROUTABLE, service, hints, *found);
    } else if (strcmp(name, "silent.test") == 0) {
        *found = find_address("127.0.0.1", service, hints, NULL);
        *found = find_address(SILENT, service, hints, *found);
    } else {
        *found = find_address(name, service, hints, NULL);
    }
    return *found ? 0 : EAI_NONAME;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
VISIBLE int connect(int fd, const struct sockaddr *address, socklen_t size)
{
    const struct sockaddr_in *ipv4 = (const void *)address;
    if (address->sa_family == AF_INET && ipv4->sin_addr.s_addr == inet_addr(UNROUTABLE)) {
        errno = ENETUNREACH;
        return -1;
    }
    /* The delay is the stimulus: a time-out passes inside this call. */
    if (connecting_is_slow && ipv4->sin_addr.s_addr == htonl(INADDR_LOOPBACK))
        usleep(200 * 1000);
    return (int)syscall(SYS_connect, fd, address, size);
}

static exchange *get_from(const char *host, const server *api, int client)
{
    ksettle__net *net =
        net_open((ksettle__net_opts){.url = textf("http://%s:%d", host, server_port(api))}, NULL);
    exchange *result = exchange_get(net, client);
    net_finish(net);
    return result;
}

START_TEST(each_address_is_tried_and_the_cause_is_told)
{
    server *api = server_start(&(server_opts){.handler = say_hello});
    assert_greeted(get_from("several.test", api, _i));
    assert_outcome(get_from(REFUSING, api, _i), KSETTLE_ECONNECT, "connection refused");
    assert_outcome(get_from(UNROUTABLE, api, _i), KSETTLE_ECONNECT, "unreachable");
    assert_outcome(get_from("unknown.test", api, _i), KSETTLE_ECONNECT, "resolve");
    server_stop(api);
}
END_TEST

START_TEST(a_silent_address_is_passed_over)
{
    server *api = server_start(&(server_opts){.handler = say_hello});
    /* A listener whose queue is full ignores those who knock. */
    const struct sockaddr_in address = {.sin_family = AF_INET,
                                        .sin_port = htons(server_port(api)),
                                        .sin_addr.s_addr = inet_addr(SILENT)};
    const int listener = socket(AF_INET, SOCK_STREAM, 0);
    const int filler = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert_int_eq(bind(listener, (const struct sockaddr *)&address, sizeof address), 0);
    ck_assert_int_eq(listen(listener, 0), 0);
    ck_assert_int_eq(connect(filler, (const struct sockaddr *)&address, sizeof address), 0);

    ksettle__net *net = net_open(
        (ksettle__net_opts){.url = textf("http://silent.test:%d", server_port(api))}, NULL);
    /* The second gives the address up while the first is connecting to the next. */
    connecting_is_slow = true;
    const exchange *first =
        exchange_start(net, (ksettle__transfer_opts){.websocket = _i, .head_timeout_ms = 10000});
    const exchange *second =
        exchange_start(net, (ksettle__transfer_opts){.websocket = _i, .head_timeout_ms = 10200});
    run_until(first->ended && second->ended);
    assert_greeted(first);
    assert_greeted(second);
    net_finish(net);
    close(filler);
    close(listener);
    server_stop(api);
}
END_TEST

START_TEST(a_slow_lookup_does_not_hold_up_the_loop)
{
    ksettle__net *net = net_open((ksettle__net_opts){.url = "http://slow.test"}, NULL);
    const exchange *waiting = exchange_start(net, (ksettle__transfer_opts){.websocket = _i});
    run_until(slow_lookup_thread != 0);
    ksettle__transfer_cancel(waiting->transfer);
    ksettle__net_close(net);
    /* Closing takes a few turns, and none of them may wait for the lookup. */
    for (int turn = 0; turn < 20; turn++)
        uv_run(test_loop(), UV_RUN_NOWAIT);
    slow_lookup_may_end = true;
    const char *thread = textf("/proc/self/task/%ld", (long)slow_lookup_thread);
    run_until(access(thread, F_OK) != 0);
    loop_close();
    ck_assert(!waiting->ended);
}
END_TEST

static size_t count_paths(const char *pattern)
{
    glob_t found;
    ck_assert_int_eq(glob(pattern, 0, NULL, &found), 0);
    const size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

/* libcurl allows itself a leak under CURLOPT_QUICK_EXIT. The sanitizer checks for memory. */
START_TEST(abandoned_lookups_leave_nothing_once_they_end)
{
    ksettle__net *net = net_open((ksettle__net_opts){.url = "http://slow.test"}, NULL);
    const size_t threads = count_paths("/proc/self/task/*");
    const size_t descriptors = count_paths("/proc/self/fd/*");
    while (!slow_lookup_thread || count_paths("/proc/self/task/*") < threads + 3) {
        assert_outcome(exchange_run(net, (ksettle__transfer_opts){.head_timeout_ms = 20}),
                       KSETTLE_ETIMEDOUT, "no reply");
    }
    slow_lookup_may_end = true;
    run_until(count_paths("/proc/self/task/*") == threads &&
              count_paths("/proc/self/fd/*") == descriptors);
    net_finish(net);
}
END_TEST

static bool pass_on(peer *from, peer *to)
{
    const bool passed = peer_receive(from) && peer_write(to, from->unread.data, from->unread.size);
    ksettle__buffer_clear(&from->unread);
    return passed;
}

static void relay(peer *client, const server *api)
{
    client->upstream = peer_connect(server_port(api), NULL);
    struct pollfd ends[] = {{client->fd, POLLIN, 0}, {client->upstream->fd, POLLIN, 0}};
    while (poll(ends, 2, -1) > 0 && (!ends[0].revents || pass_on(client, client->upstream)) &&
           (!ends[1].revents || pass_on(client->upstream, client)))
        continue;
    peer_cut(client);
}

/* Wants the login "me@home:hunter2". */
static void tunnel(peer *client, const http_request *request, void *api)
{
    const char opened[] = "HTTP/1.1 200 OK\r\n\r\n";
    if (!request_matches(request, "Proxy-Authorization: Basic bWVAaG9tZTpodW50ZXIy\r\n"))
        peer_reply(client, 407, NULL, "");
    else if (peer_write(client, opened, strlen(opened)))
        relay(client, api);
}

/* The server's certificate is for "localhost", which only a proxy makes of "hidden.test". */
static ksettle__net *open_through(const char *proxy_url, const char *name, const char *ca)
{
    return net_open((ksettle__net_opts){.url = "https://hidden.test:6443",
                                        .proxy_url = proxy_url,
                                        .tls_server_name = name},
                    ca);
}

START_TEST(an_http_proxy_carries_both_clients)
{
    server *api = server_start(&(server_opts){.handler = say_hello, .tls = true});
    server *proxy = server_start(&(server_opts){.handler = tunnel, .arg = api});
    const char *ca = server_certificate(api);
    setenv("HTTPS_PROXY", textf("me%%40home:hunter2@several.test:%d", server_port(proxy)), true);

    ksettle__net *net = open_through(NULL, "localhost", ca);
    assert_greeted(exchange_get(net, _i));
    ck_assert_uint_eq(server_count(proxy, "CONNECT hidden.test:6443 "), 1);
    ck_assert_uint_eq(server_count(api, "Proxy-Authorization"), 0);
    net_finish(net);

    net = open_through(textf("me@home:hunter2@127.0.0.1:%d", server_port(proxy)), "localhost", ca);
    assert_greeted(exchange_get(net, _i));
    net_finish(net);

    net = open_through(NULL, NULL, ca);
    assert_outcome(exchange_get(net, _i), KSETTLE_ETLS, "hostname mismatch");
    net_finish(net);

    net = open_through(textf("http://me:hunter3@127.0.0.1:%d", server_port(proxy)), NULL, ca);
    const exchange *refused = exchange_get(net, _i);
    assert_outcome(refused, KSETTLE_ECONNECT, "through the proxy 127.0.0.1");
    assert_lacks(refused->message, "hunter3");
    ck_assert_int_eq(refused->status, 0);
    net_finish(net);
    server_stop(proxy);
    server_stop(api);
}
END_TEST

START_TEST(an_https_proxy_and_the_server_are_each_verified)
{
    server *api = server_start(&(server_opts){.handler = say_hello, .tls = true});
    server *proxy = server_start(&(server_opts){.handler = tunnel, .arg = api, .tls = true});
    const char *url = textf("https://me%%40home:hunter2@127.0.0.1:%d", server_port(proxy));
    const char *both = scratch_write("both", textf("%s%s", file_text(server_certificate(api)),
                                                   file_text(server_certificate(proxy))));
    ksettle__net *net = open_through(url, "localhost", both);
    ck_assert(!ksettle__net_can_upgrade(net, "/"));
    assert_greeted(exchange_get(net, OVER_HTTP));
    net_finish(net);

    net = open_through(url, "localhost", server_certificate(api));
    assert_outcome(exchange_get(net, OVER_HTTP), KSETTLE_ETLS, "the proxy's certificate");
    net_finish(net);

    net = open_through(url, NULL, both);
    assert_outcome(exchange_get(net, OVER_HTTP), KSETTLE_ETLS, "the server's certificate");
    net_finish(net);
    server_stop(proxy);
    server_stop(api);
}
END_TEST

static void speak_socks(peer *client, void *api)
{
    if (!peer_receive(client) || !peer_write(client, "\5\0", 2) || !peer_receive(client) ||
        !memmem(client->unread.data, client->unread.size, "hidden.test", 11))
        return;
    ksettle__buffer_clear(&client->unread);
    peer_write(client, "\5\0\0\1\0\0\0\0\0\0", 10);
    relay(client, api);
}

START_TEST(a_socks_proxy_resolves_the_name)
{
    server *api = server_start(&(server_opts){.handler = say_hello, .tls = true});
    server *proxy = server_start(&(server_opts){.on_connection = speak_socks, .arg = api});
    ksettle__net *net = open_through(textf("socks5://127.0.0.1:%d", server_port(proxy)),
                                     "localhost", server_certificate(api));
    ck_assert(!ksettle__net_can_upgrade(net, "/"));
    assert_greeted(exchange_get(net, OVER_HTTP));
    net_finish(net);
    server_stop(proxy);
    server_stop(api);
}
END_TEST

START_TEST(neither_library_picks_a_proxy_itself)
{
    server *api = server_start(&(server_opts){.handler = say_hello});
    server *proxy = server_start(&(server_opts){.handler = say_hello});
    setenv("http_proxy", textf("127.0.0.1:%d", server_port(proxy)), true);
    setenv("socks_proxy", textf("127.0.0.1:%d", server_port(proxy)), true);
    setenv("ALL_PROXY", server_url(proxy), true);
    assert_greeted(get_from("127.0.0.1", api, _i));
    ck_assert_uint_eq(server_connections(proxy), 0);
    assert_greeted(get_from("hidden.test", api, OVER_HTTP));
    ck_assert_uint_eq(server_count(proxy, "GET http://hidden.test:"), 1);
    server_stop(proxy);
    server_stop(api);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_address_is_tried_and_the_cause_is_told, 0, CLIENT_COUNT);
    tcase_add_loop_test(tests, a_silent_address_is_passed_over, 0, CLIENT_COUNT);
    tcase_add_loop_test(tests, a_slow_lookup_does_not_hold_up_the_loop, 0, CLIENT_COUNT);
    tcase_add_test(tests, abandoned_lookups_leave_nothing_once_they_end);
    tcase_add_loop_test(tests, an_http_proxy_carries_both_clients, 0, CLIENT_COUNT);
    tcase_add_test(tests, an_https_proxy_and_the_server_are_each_verified);
    tcase_add_test(tests, a_socks_proxy_resolves_the_name);
    tcase_add_loop_test(tests, neither_library_picks_a_proxy_itself, 0, CLIENT_COUNT);
}
