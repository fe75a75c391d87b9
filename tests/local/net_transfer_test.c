/* Requests, replies and their ends. Each looped test runs on both clients. */
#include "base/macros.h"
#include "support/exchange.h"
#include "support/loop.h"
#include "support/scratch.h"
#include "support/server.h"
#include "support/suite.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <zlib.h>

typedef void handler_fn(peer *client, const http_request *request, void *arg);

static server *api;
static ksettle__net *net;

static void serve(handler_fn *handler, const void *arg)
{
    api = server_start(&(server_opts){.handler = handler, .arg = (void *)arg, .tls = true});
    net = net_open((ksettle__net_opts){.url = textf("%s/under/", server_url(api))},
                   server_certificate(api));
}

static void finish(void)
{
    net_finish(net);
    server_stop(api);
}

static void send_and_cut(peer *client, const http_request *request, void *text)
{
    (void)request;
    peer_write(client, text, strlen(text));
    peer_cut(client);
}

START_TEST(the_target_and_large_headers_arrive_whole)
{
    serve(say_hello, NULL);
    const char *token = textf("Authorization: Bearer %0*d", 20000, 7);
    const char *target = textf("/a/../b%%2Fc?q=%0*d", 1950, 7);
    const char *const headers[] = {token, "Impersonate-Group: a", "Impersonate-Group: b", NULL};
    assert_greeted(exchange_run(
        net, (ksettle__transfer_opts){.target = target, .headers = headers, .websocket = _i}));
    const char *seen = server_request(api, NULL, 0);
    assert_contains(seen, textf("GET /under%s HTTP/1.1\r\n", target));
    ck_assert(strstr(seen, textf("%s\r\nImpersonate-Group: a\r\nImpersonate-Group: b\r\n", token)));
    ck_assert_uint_eq(server_count(api, textf("Origin: %s\r\n", server_url(api))), _i);
    ck_assert(!ksettle__net_can_upgrade(net, textf("/%0*d", 2040, 7)));
    finish();
}
END_TEST

START_TEST(text_cannot_break_out_of_the_head)
{
    serve(say_hello, NULL);
    const char *const headers[] = {"Authorization: hunter2\r\nX: y", NULL};
    const exchange *refused =
        exchange_run(net, (ksettle__transfer_opts){.headers = headers, .websocket = _i});
    assert_outcome(refused, KSETTLE_EINVAL, "Authorization");
    assert_lacks(refused->message, "hunter2");
    assert_outcome(exchange_run(net, (ksettle__transfer_opts){.target = "/ x", .websocket = _i}),
                   KSETTLE_EINVAL, "path");
    assert_outcome(exchange_run(net, (ksettle__transfer_opts){.target = "@h/", .websocket = _i}),
                   KSETTLE_EINVAL, "path");
    finish();
}
END_TEST

START_TEST(a_refusal_gives_its_head)
{
    serve(send_and_cut, textf("HTTP/1.1 429 Busy\r\nRetry-After: 3\r\nContent-Type: text/html\r\n"
                              "X-Long: %0*d\r\nContent-Length: 0\r\n\r\n",
                              12000, 7));
    const exchange *refused = exchange_get(net, _i);
    assert_outcome(refused, KSETTLE_OK, "");
    ck_assert_int_eq(refused->status, 429);
    ck_assert_uint_eq(refused->retry_after_ms, 3000);
    ck_assert_str_eq(refused->content_type, "text/html");
    finish();
}
END_TEST

START_TEST(a_redirect_is_not_followed)
{
    serve(send_and_cut, "HTTP/1.1 307 Moved\r\nLocation: /x\r\nContent-Length: 0\r\n\r\n");
    ck_assert_int_eq(exchange_get(net, _i)->status, 307);
    ck_assert_uint_eq(server_count(api, NULL), 1);
    finish();
}
END_TEST

static void stream_without_upgrade(peer *client, const http_request *request, void *arg)
{
    (void)request;
    const char head[] = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n";
    (void)arg;
    peer_write(client, head, strlen(head));
    peer_ignore(client);
}

START_TEST(a_stripped_upgrade_ends_with_its_head)
{
    serve(stream_without_upgrade, NULL);
    const exchange *stripped = exchange_get(net, OVER_WEBSOCKET);
    assert_outcome(stripped, KSETTLE_OK, "");
    ck_assert_int_eq(stripped->status, 200);
    run_until(server_open_connections(api) == 0);
    finish();
}
END_TEST

static const struct {
    const char *reply;
    int client;
    ksettle_code code;
} broken[] = {
    {"", OVER_HTTP, KSETTLE_ECONNECT},
    {"", OVER_WEBSOCKET, KSETTLE_ECONNECT},
    {"HTTP/1.1 200 OK\r\nContent-Le", OVER_HTTP, KSETTLE_ECONNECT},
    {"HTTP/1.1 101 OK\r\nUpgra", OVER_WEBSOCKET, KSETTLE_ECONNECT},
    {"HTTP/1.1 101 OK\r\n\r\n", OVER_WEBSOCKET, KSETTLE_ECONNECT},
    {"HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\n{}", OVER_HTTP, KSETTLE_ECONNECT},
    {"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n", OVER_HTTP,
     KSETTLE_ECONNECT},
    {"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: 9\r\n\r\nnot gzip!", OVER_HTTP,
     KSETTLE_EPROTO},
    {"SSH-2.0-x\r\n\r\n", OVER_HTTP, KSETTLE_EPROTO},
    {"SSH-2.0-x\r\n\r\n", OVER_WEBSOCKET, KSETTLE_ECONNECT},
};

START_TEST(a_broken_reply_is_an_error)
{
    serve(send_and_cut, broken[_i].reply);
    assert_outcome(
        exchange_run(net, (ksettle__transfer_opts){.websocket = broken[_i].client, .gzip = true}),
        broken[_i].code, server_url(api));
    finish();
}
END_TEST

typedef struct gzipped_reply {
    size_t size;  /* of the text */
    size_t piece; /* how many bytes are written at once */
    int level;    /* 0 stores it as it is */
    int extra;    /* bytes cut from the end, or added to it */
    unsigned flip_from_end;
    ksettle_code code;
} gzipped_reply;

static const gzipped_reply gzipped_replies[] = {
    {3000, 1, 6},
    {8 * 1024 * 1024, SIZE_MAX, 1},
    {3 * 1024 * 1024, SIZE_MAX, 0},
    {128 * 1024, SIZE_MAX, 6},
    {3000, SIZE_MAX, 6, .extra = -1, .code = KSETTLE_EPROTO},
    {3000, SIZE_MAX, 6, .extra = -12, .code = KSETTLE_EPROTO},
    {3000, SIZE_MAX, 6, .extra = 40, .code = KSETTLE_EPROTO},
    {3000, SIZE_MAX, 6, .flip_from_end = 6, .code = KSETTLE_EPROTO}, /* the checksum */
};

static void send_gzipped(peer *client, const http_request *request, void *arg)
{
    (void)request;
    const gzipped_reply *reply = arg;
    Bytef *text = malloc(reply->size);
    for (size_t i = 0; i < reply->size; i++)
        text[i] = (Bytef)('a' + i % 26);
    const uInt room = (uInt)reply->size + 4096;
    Bytef *bytes = calloc(1, room);
    z_stream stream = {
        .next_in = text, .avail_in = (uInt)reply->size, .next_out = bytes, .avail_out = room};
    deflateInit2(&stream, reply->level, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
    deflate(&stream, Z_FINISH);
    const size_t size = stream.total_out + (size_t)reply->extra;
    deflateEnd(&stream);
    bytes[size - reply->flip_from_end] ^= 1;

    char head[128];
    snprintf(head, sizeof head,
             "HTTP/1.1 200 OK\r\ncontent-encoding: gzip\r\nContent-Length: %zu\r\n\r\n", size);
    peer_write(client, head, strlen(head));
    for (size_t sent = 0, piece; sent < size; sent += piece) {
        piece = KSETTLE__MIN(reply->piece, size - sent);
        peer_write(client, bytes + sent, piece);
    }
    free(text);
    free(bytes);
}

START_TEST(a_gzipped_reply_is_checked_and_inflated_a_part_in_each_turn)
{
    const gzipped_reply *reply = &gzipped_replies[_i];
    serve(send_gzipped, reply);
    exchange *stream = exchange_start(net, (ksettle__transfer_opts){.gzip = true});
    for (size_t turn = 0; !stream->ended; turn++) {
        const size_t before = stream->size;
        const bool paused = turn % 5 == 4;
        ksettle__transfer_pause(stream->transfer, paused);
        uv_run(test_loop(), paused ? UV_RUN_NOWAIT : UV_RUN_ONCE);
        ck_assert_uint_le(stream->size - before, paused ? 0 : 128 * 1024);
    }
    assert_contains(server_request(api, NULL, 0), "Accept-Encoding: gzip\r\n");
    if (reply->code) {
        assert_outcome(stream, reply->code, "not whole gzip data");
    } else {
        assert_outcome(stream, KSETTLE_OK, "uvwxyzabcdef");
        ck_assert_uint_eq(stream->size, reply->size);
    }
    finish();
}
END_TEST

/* A watch's events would wait for more to inflate. */
START_TEST(gzip_that_was_not_asked_for_is_not_held_back)
{
    serve(send_and_cut,
          "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: 5\r\n\r\nhello");
    assert_greeted(exchange_get(net, OVER_HTTP));
    finish();
}
END_TEST

static void send_frames(peer *client, const http_request *request, void *arg)
{
    (void)arg;
    peer_stream_start(client, request);
    peer_send_frame(client, 0x01, "he", 2);
    peer_send_frame(client, 0x89, "", 0);
    peer_send_frame(client, 0x00, "llo", 3);
    if (!request_matches(request, "/midway"))
        peer_send_frame(client, 0x80, "", 0);
    if (request_matches(request, "/large"))
        peer_send_frame(client, 0x82, textf("%0*d", 100000, 7), 100000);
    if (request_matches(request, "/away"))
        peer_send_frame(client, 0x88,
                        "\x03\xe9"
                        "bye",
                        5);
    else if (!request_matches(request, "/cut"))
        peer_send_frame(client, 0x88, "\x03\xe8", 2);
    else
        peer_cut(client);
    peer_ignore(client);
}

static exchange *open_stream(const char *target)
{
    return exchange_run(net, (ksettle__transfer_opts){.target = target, .websocket = true});
}

START_TEST(only_a_normal_close_ends_a_websocket_well)
{
    serve(send_frames, NULL);
    const exchange *whole = open_stream("/large");
    assert_greeted(whole);
    ck_assert_int_eq(whole->status, 101);
    ck_assert_uint_eq(whole->messages, 2);
    ck_assert_uint_eq(whole->size, 100005);
    assert_outcome(open_stream("/away"), KSETTLE_ECONNECT, "code 1001: bye");
    assert_outcome(open_stream("/midway"), KSETTLE_ECONNECT, "middle of a message");
    assert_outcome(open_stream("/cut"), KSETTLE_ECONNECT, "without a close frame");
    finish();
}
END_TEST

static void cut_each_second_request(peer *client, const http_request *request, void *arg)
{
    atomic_int *count = arg;
    if (++*count % 2 == 0)
        peer_cut(client);
    else
        say_hello(client, request, NULL);
}

START_TEST(only_a_replayable_request_is_sent_again)
{
    atomic_int count = 0;
    serve(cut_each_second_request, &count);
    assert_greeted(exchange_get(net, OVER_HTTP));
    assert_greeted(exchange_run(net, (ksettle__transfer_opts){.replayable = true}));
    assert_outcome(
        exchange_run(net, (ksettle__transfer_opts){.method = "POST", .body = "{}", .body_size = 2}),
        KSETTLE_ECONNECT, "may or may not have arrived");
    ck_assert_uint_eq(server_count(api, "POST"), 1);
    finish();
}
END_TEST

static bool refuse(void *arg)
{
    (void)arg;
    return false;
}

START_TEST(a_request_can_be_withdrawn_once_connected)
{
    serve(say_hello, NULL);
    assert_outcome(
        exchange_run(net, (ksettle__transfer_opts){.method = "POST", .may_send = refuse}),
        KSETTLE_ECANCELED, "withdrawn");
    assert_greeted(exchange_get(net, OVER_HTTP));
    ck_assert_uint_eq(server_count(api, "POST"), 0);
    finish();
}
END_TEST

START_TEST(bodies_are_sent_at_once_on_one_connection)
{
    serve(say_hello, NULL);
    const char *body = textf("%0*d", 1500000, 7);
    const char *const typed[] = {"Content-Type: application/json", NULL};
    assert_greeted(exchange_run(
        net, (ksettle__transfer_opts){
                 .method = "PATCH", .headers = typed, .body = body, .body_size = strlen(body)}));
    assert_greeted(exchange_run(net, (ksettle__transfer_opts){.method = "POST"}));
    ck_assert(strstr(server_request(api, "PATCH*Content-Type: application/json", 0), body));
    ck_assert_uint_eq(server_count(api, "POST*Content-Length: 0"), 1);
    ck_assert_uint_eq(server_count(api, "Content-Type"), 1);
    ck_assert_uint_eq(server_count(api, "Expect"), 0);
    ck_assert_uint_eq(server_connections(api), 1);

    ksettle__net_drop_connections(net);
    run_until(server_open_connections(api) == 0);
    assert_greeted(exchange_get(net, OVER_HTTP));
    finish();
}
END_TEST

static void fall_silent(peer *client, const http_request *request, void *arg)
{
    if (request_matches(request, "/hello")) {
        say_hello(client, request, arg);
        return;
    }
    if (!request_matches(request, "/headless"))
        peer_stream_start(client, request);
    if (request_matches(request, "/alive"))
        peer_hold(client);
    else
        peer_ignore(client);
}

START_TEST(silence_times_out_and_drops_the_pool)
{
    serve(fall_silent, NULL);
    assert_greeted(exchange_run(net, (ksettle__transfer_opts){.target = "/hello"}));
    assert_outcome(exchange_run(net, (ksettle__transfer_opts){.websocket = _i,
                                                              .pausable = true,
                                                              .idle_timeout_ms = 150}),
                   KSETTLE_ETIMEDOUT, "silent for 0.15 s");
    run_until(server_open_connections(api) == 0);
    assert_outcome(exchange_run(net, (ksettle__transfer_opts){.target = "/headless",
                                                              .websocket = _i,
                                                              .head_timeout_ms = 100}),
                   KSETTLE_ETIMEDOUT, "no reply within 0.1 s");
    finish();
}
END_TEST

START_TEST(a_second_time_out_spares_the_connection_that_followed_the_first)
{
    serve(fall_silent, NULL);
    /* Each is paused, and so cannot time out, until its turn. */
    exchange *silent[2];
    for (size_t i = 0; i < 2; i++) {
        silent[i] =
            exchange_start(net, (ksettle__transfer_opts){.pausable = true, .idle_timeout_ms = 50});
        ksettle__transfer_pause(silent[i]->transfer, true);
    }
    run_until(silent[0]->status && silent[1]->status);
    ksettle__transfer_pause(silent[0]->transfer, false);
    run_until(silent[0]->ended);
    assert_greeted(exchange_run(net, (ksettle__transfer_opts){.target = "/hello"}));
    ck_assert_uint_eq(server_connections(api), 3);

    ksettle__transfer_pause(silent[1]->transfer, false);
    run_until(silent[1]->ended);
    ck_assert_int_eq(silent[1]->code, KSETTLE_ETIMEDOUT);
    assert_greeted(exchange_run(net, (ksettle__transfer_opts){.target = "/hello"}));
    ck_assert_uint_eq(server_connections(api), 3);
    finish();
}
END_TEST

START_TEST(pongs_keep_a_quiet_websocket_open)
{
    serve(fall_silent, NULL);
    const exchange *quiet = exchange_start(
        net,
        (ksettle__transfer_opts){.target = "/alive", .websocket = true, .idle_timeout_ms = 2400});
    run_until(quiet->pongs == 4 || quiet->ended);
    ck_assert_str_eq(quiet->message, "");
    ksettle__transfer_cancel(quiet->transfer);
    finish();
}
END_TEST

enum {
    PIECE_SIZE = 64 * 1024,
    PIECES = 400,
};

static void flood(peer *client, const http_request *request, void *arg)
{
    if (request_matches(request, "/silent")) {
        fall_silent(client, request, NULL);
        return;
    }
    atomic_int *sent = arg;
    const char *piece = textf("%0*d", PIECE_SIZE, 7);
    (void)setsockopt(client->fd, SOL_SOCKET, SO_SNDBUF, &(int){PIECE_SIZE}, sizeof(int));
    peer_stream_start(client, request);
    while (*sent < PIECES && peer_stream_send(client, piece))
        ++*sent;
    peer_stream_end(client);
}

static void pause_at_first_data(exchange *self)
{
    if (self->size > 0) {
        ksettle__transfer_pause(self->transfer, true);
        self->after_callback = NULL;
    }
}

START_TEST(a_pause_holds_the_sender_back_and_stops_the_clock)
{
    atomic_int sent = 0;
    serve(flood, &sent);
    exchange *stream = exchange_start(
        net, (ksettle__transfer_opts){.websocket = _i, .pausable = true, .idle_timeout_ms = 2000});
    stream->after_callback = pause_at_first_data;
    run_until(stream->size > 0);
    /* One that began later has the same time-out, and is not paused. */
    assert_outcome(
        exchange_run(net, (ksettle__transfer_opts){.target = "/silent", .idle_timeout_ms = 2000}),
        KSETTLE_ETIMEDOUT, "silent for 2 s");
    ck_assert_str_eq(stream->message, "");
    ck_assert_uint_le(stream->size, PIECE_SIZE);
    ck_assert_int_lt(sent, PIECES / 2);

    /* Each turn delivers a bounded amount, and pausing again and again loses nothing. */
    for (size_t turn = 0; !stream->ended; turn++) {
        const size_t before = stream->size;
        const bool paused = turn % 5 == 4;
        ksettle__transfer_pause(stream->transfer, paused);
        uv_run(test_loop(), paused ? UV_RUN_NOWAIT : UV_RUN_ONCE);
        ck_assert_uint_le(stream->size - before, 2 * 1024 * 1024);
    }
    assert_outcome(stream, KSETTLE_OK, "000");
    ck_assert_uint_eq(stream->size, PIECES * (PIECE_SIZE + (_i == OVER_HTTP)));
    finish();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_target_and_large_headers_arrive_whole, 0, CLIENT_COUNT);
    tcase_add_loop_test(tests, text_cannot_break_out_of_the_head, 0, CLIENT_COUNT);
    tcase_add_loop_test(tests, a_refusal_gives_its_head, 0, CLIENT_COUNT);
    tcase_add_loop_test(tests, a_redirect_is_not_followed, 0, CLIENT_COUNT);
    tcase_add_test(tests, a_stripped_upgrade_ends_with_its_head);
    tcase_add_loop_test(tests, a_broken_reply_is_an_error, 0, sizeof broken / sizeof *broken);
    tcase_add_loop_test(tests, a_gzipped_reply_is_checked_and_inflated_a_part_in_each_turn, 0,
                        KSETTLE__COUNT(gzipped_replies));
    tcase_add_test(tests, gzip_that_was_not_asked_for_is_not_held_back);
    tcase_add_test(tests, only_a_normal_close_ends_a_websocket_well);
    tcase_add_test(tests, only_a_replayable_request_is_sent_again);
    tcase_add_test(tests, a_request_can_be_withdrawn_once_connected);
    tcase_add_test(tests, bodies_are_sent_at_once_on_one_connection);
    tcase_add_loop_test(tests, silence_times_out_and_drops_the_pool, 0, CLIENT_COUNT);
    tcase_add_test(tests, a_second_time_out_spares_the_connection_that_followed_the_first);
    tcase_add_test(tests, pongs_keep_a_quiet_websocket_open);
    tcase_add_loop_test(tests, a_pause_holds_the_sender_back_and_stops_the_clock, 0, CLIENT_COUNT);
}
