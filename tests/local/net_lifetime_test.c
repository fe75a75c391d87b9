/* Closing, and what a net leaves in the process. Each looped test runs on both clients. */
#include "support/allocations.h"
#include "support/exchange.h"
#include "support/loop.h"
#include "support/scratch.h"
#include "support/server.h"
#include "support/suite.h"

#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <libwebsockets.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    DESCRIPTORS = 256 /* more than any test opens */
};

static bool plugin_is_missing;

/* Stands before libc's own, so that libwebsockets finds no plugin in any folder. */
__attribute__((visibility("default"))) int
scandir(const char *dir, struct dirent ***namelist, int (*selector)(const struct dirent *),
        int (*cmp)(const struct dirent **, const struct dirent **))
{
    return scandirat(AT_FDCWD, plugin_is_missing ? scratch_dir() : dir, namelist, selector, cmp);
}

static ksettle__net *open_to(const server *api)
{
    return net_open((ksettle__net_opts){.url = server_url(api)}, server_certificate(api));
}

static void greet_and_hold(peer *client, const http_request *request, void *arg)
{
    (void)arg;
    peer_stream_start(client, request);
    peer_stream_send(client, "hello");
    peer_stream_send(client, "again");
    peer_hold(client);
}

START_TEST(closing_is_clean_on_any_turn)
{
    server *api = server_start(&(server_opts){.handler = greet_and_hold, .tls = true});
    bool got_data = false;
    for (int turns = 0; !got_data; turns++) {
        ksettle__net *net = open_to(api);
        const exchange *stream = exchange_start(net, (ksettle__transfer_opts){.websocket = _i});
        for (int turn = 0; turn < turns && !stream->size; turn++)
            uv_run(test_loop(), UV_RUN_ONCE);
        got_data = stream->size > 0;
        ksettle__transfer_cancel(stream->transfer);
        net_finish(net);
        ck_assert(!stream->ended);
        wait_until(server_open_connections(api) == 0);
    }
    server_stop(api);
}
END_TEST

typedef struct closer {
    ksettle__net *net;
    exchange *sibling;
    int callbacks_left;
} closer;

static void close_in_callback(exchange *self)
{
    closer *plan = self->arg;
    ck_assert_ptr_nonnull(plan->net);
    if (--plan->callbacks_left > 0 && !self->ended)
        return;
    if (!self->ended)
        ksettle__transfer_cancel(self->transfer);
    if (!plan->sibling->ended)
        ksettle__transfer_cancel(plan->sibling->transfer);
    ksettle__net_close(plan->net);
    plan->net = NULL;
}

START_TEST(closing_in_a_callback_leaves_another_net_running)
{
    server *api = server_start(&(server_opts){.handler = say_hello, .tls = true});
    const ksettle__transfer_opts opts = {.websocket = _i};
    ksettle__net *other = open_to(api);
    for (int callbacks = 1; callbacks <= 3; callbacks++) {
        closer plan = {.net = open_to(api), .callbacks_left = callbacks};
        const exchange *unrelated = exchange_start(other, opts);
        exchange *first = exchange_start(plan.net, opts);
        plan.sibling = exchange_start(plan.net, opts);
        first->after_callback = close_in_callback;
        first->arg = &plan;
        run_until(!plan.net && unrelated->ended);
        assert_greeted(unrelated);
        assert_greeted(exchange_run(other, opts));
    }
    net_finish(other);
    server_stop(api);
}
END_TEST

/* Takes each number that has come free, as the host program might in the middle of a turn. */
static void take_descriptors(uv_prepare_t *handle)
{
    bool *taken = handle->data;
    for (int fd; (fd = dup(STDERR_FILENO)) >= 0; taken[fd] = true) {
        if (fd >= DESCRIPTORS) {
            close(fd);
            break;
        }
        ck_assert_msg(!taken[fd], "descriptor %d was closed by the library", fd);
    }
}

START_TEST(closing_spares_the_descriptors_of_the_host)
{
    server *api = server_start(&(server_opts){.handler = say_hello});
    ksettle__net *net = open_to(api);
    assert_greeted(exchange_get(net, _i));
    server_stop(api);

    bool taken[DESCRIPTORS] = {false};
    uv_prepare_t host = {.data = taken};
    uv_prepare_init(test_loop(), &host);
    uv_prepare_start(&host, take_descriptors);
    uv_unref((uv_handle_t *)&host);
    ksettle__net_close(net);
    uv_run(test_loop(), UV_RUN_DEFAULT);
    take_descriptors(&host);
    uv_close((uv_handle_t *)&host, NULL);
    loop_close();
}
END_TEST

static bool has_neighbour;
static int neighbours_fd = -1;

/* Stands before libc's own, to act as a thread that opens a file just after each is closed. */
__attribute__((visibility("default"))) int close(int fd)
{
    const int rc = (int)syscall(SYS_close, fd);
    if (has_neighbour) {
        ck_assert_msg(fd != neighbours_fd, "descriptor %d was closed by the library", fd);
        (void)syscall(SYS_close, neighbours_fd);
        neighbours_fd = dup(STDERR_FILENO);
    }
    return rc;
}

START_TEST(closing_spares_the_descriptors_of_another_thread)
{
    ksettle__net *net = net_open((ksettle__net_opts){.url = "http://127.0.0.1:1"}, NULL);
    ck_assert(ksettle__net_can_upgrade(net, "/"));
    has_neighbour = true;
    net_finish(net);
    has_neighbour = false;
    ck_assert_int_eq(close(neighbours_fd), 0);
}
END_TEST

START_TEST(only_transfers_keep_the_loop_alive)
{
    server *api = server_start(&(server_opts){.handler = say_hello});
    ksettle__net *net = open_to(api);
    const exchange *stream = exchange_start(net, (ksettle__transfer_opts){.websocket = _i});
    ck_assert_int_eq(uv_run(test_loop(), UV_RUN_DEFAULT), 0);
    assert_greeted(stream);
    net_finish(net);
    server_stop(api);
}
END_TEST

static int count_inheritable(void)
{
    int count = 0;
    for (int fd = 0; fd < DESCRIPTORS; fd++)
        count += fcntl(fd, F_GETFD) == 0;
    return count;
}

START_TEST(a_child_inherits_no_descriptor_and_sigpipe_is_ignored)
{
    server *api = server_start(&(server_opts){.handler = greet_and_hold, .tls = true});
    signal(SIGPIPE, SIG_DFL);
    const int before = count_inheritable();
    ksettle__net *net = open_to(api);
    raise(SIGPIPE);
    const exchange *stream = exchange_start(net, (ksettle__transfer_opts){.websocket = _i});
    run_until(stream->size > 0);
    ck_assert_int_eq(count_inheritable(), before);
    ksettle__transfer_cancel(stream->transfer);
    net_finish(net);
    server_stop(api);
}
END_TEST

static void count_warning(ksettle_log_level level, const char *message, void *count)
{
    *(int *)count += level == KSETTLE_LOG_WARNING && strstr(message, "libwebsockets-evlib-uv");
}

START_TEST(a_missing_plugin_warns_once_and_leaves_http)
{
    int warnings = 0;
    plugin_is_missing = true;
    server *api = server_start(&(server_opts){.handler = say_hello});
    ksettle__net *net = net_open(
        (ksettle__net_opts){.url = server_url(api), .logger = {count_warning, &warnings}}, NULL);
    assert_greeted(exchange_get(net, OVER_HTTP));
    ck_assert_int_eq(warnings, 0);
    ck_assert(!ksettle__net_can_upgrade(net, "/"));
    ck_assert(!ksettle__net_can_upgrade(net, "/"));
    ck_assert_int_eq(warnings, 1);
    net_finish(net);
    server_stop(api);
}
END_TEST

static void ignore_head(const ksettle__head *head, void *arg)
{
    (void)head;
    (void)arg;
}

static void ignore_data(const char *data, size_t size, bool ends_message, void *arg)
{
    (void)data;
    (void)size;
    (void)ends_message;
    (void)arg;
}

static void keep_code(const ksettle_error *error, void *code)
{
    *(int *)code = error ? ksettle_error_code(error) : 0;
}

/* Makes no allocation of its own. Gives the first code that is not 0. */
static int get_sparingly(uv_loop_t *loop, const char *url, const char *ca, bool websocket)
{
    static const ksettle__transfer_handler handler = {ignore_head, ignore_data, NULL, keep_code};
    ksettle__net *net;
    int code = ksettle__net_new(loop, &(ksettle__net_opts){.url = url}, &net, NULL);
    if (code)
        return code;
    const ksettle__transfer_opts opts = {
        .method = "GET", .target = "/", .websocket = websocket, .handler = &handler, .arg = &code};
    ksettle__transfer *transfer;
    if (!(code = ksettle__net_set_tls(net, ca, NULL, NULL, NULL)))
        code = ksettle__transfer_start(net, &opts, &transfer, NULL);
    uv_run(loop, UV_RUN_DEFAULT);
    ksettle__net_close(net);
    uv_run(loop, UV_RUN_DEFAULT);
    return code;
}

START_TEST(each_allocation_may_fail)
{
    server *api = server_start(&(server_opts){.handler = say_hello, .tls = true});
    const char *url = textf("https://localhost:%d", server_port(api));
    const char *ca = file_text(server_certificate(api));
    uv_loop_t *loop = test_loop();
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        const int code = get_sparingly(loop, url, ca, _i);
        ck_assert_msg(code == 0 || (code == KSETTLE_ENOMEM && allocations_failed()), "%zu gave %d",
                      n, code);
    }
    loop_close();
    server_stop(api);
}
END_TEST

static void close_listener(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    close(*(const int *)poll->data);
    uv_close((uv_handle_t *)poll, NULL);
}

/* The server dies after the socket was polled as connected, and before that is acted on. */
START_TEST(a_reset_just_after_connecting_leaves_no_handle)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert_int_eq(bind(listener, (const struct sockaddr *)&address, sizeof address), 0);
    ck_assert_int_eq(listen(listener, 1), 0);
    getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    ksettle__net *net = net_open(
        (ksettle__net_opts){.url = textf("http://127.0.0.1:%d", ntohs(address.sin_port))}, NULL);

    /* This is always ready and is polled first, so it runs ahead of the socket in the same turn. */
    int ends[2];
    uv_poll_t first = {.data = &listener};
    ck_assert_int_eq(pipe(ends), 0);
    uv_poll_init(test_loop(), &first, ends[1]);
    uv_poll_start(&first, UV_WRITABLE, close_listener);
    ck_assert_int_eq(exchange_get(net, _i)->code, KSETTLE_ECONNECT);
    net_finish(net);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, closing_is_clean_on_any_turn, 0, CLIENT_COUNT);
    tcase_add_loop_test(tests, closing_in_a_callback_leaves_another_net_running, 0, CLIENT_COUNT);
    tcase_add_loop_test(tests, closing_spares_the_descriptors_of_the_host, 0, CLIENT_COUNT);
    tcase_add_test(tests, closing_spares_the_descriptors_of_another_thread);
    tcase_add_loop_test(tests, only_transfers_keep_the_loop_alive, 0, CLIENT_COUNT);
    tcase_add_loop_test(tests, a_child_inherits_no_descriptor_and_sigpipe_is_ignored, 0,
                        CLIENT_COUNT);
#ifdef LWS_WITH_EVLIB_PLUGINS
    tcase_add_test(tests, a_missing_plugin_warns_once_and_leaves_http);
#else
    (void)a_missing_plugin_warns_once_and_leaves_http;
    report_skip("a missing plugin, as this libwebsockets has libuv built in");
#endif
    tcase_add_loop_test(tests, a_reset_just_after_connecting_leaves_no_handle, 0, CLIENT_COUNT);
    tcase_add_loop_test(tests, each_allocation_may_fail, 0, CLIENT_COUNT);
}
