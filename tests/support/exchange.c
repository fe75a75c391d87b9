#include "support/exchange.h"

#include "base/macros.h"
#include "support/loop.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <stdlib.h>

ksettle__net *net_open(ksettle__net_opts opts, const char *ca)
{
    ksettle__net *net = NULL;
    ksettle_error *error = NULL;
    if (ksettle__net_new(test_loop(), &opts, &net, &error) ||
        (ca && ksettle__net_set_tls(net, file_text(ca), NULL, NULL, &error)))
        ck_abort_msg("%s", ksettle_error_message(error));
    return net;
}

void net_finish(ksettle__net *net)
{
    ksettle__net_close(net);
    loop_close();
}

static void called_back(exchange *self)
{
    if (self->after_callback)
        self->after_callback(self);
}

static void on_head(const ksettle__head *head, void *arg)
{
    exchange *self = arg;
    ck_assert(!self->status && !self->ended);
    self->status = head->status;
    self->content_type = textf("%s", head->content_type);
    self->retry_after_ms = head->retry_after_ms;
    called_back(self);
}

static void on_data(const char *data, size_t size, bool ends_message, void *arg)
{
    exchange *self = arg;
    if (!self->status || self->ended)
        ck_abort_msg("data came before the head or after the end");
    if (self->size < sizeof self->text - 1)
        memcpy(self->text + self->size, data,
               KSETTLE__MIN(size, sizeof self->text - 1 - self->size));
    self->size += size;
    self->messages += ends_message;
    called_back(self);
}

static void on_pong(void *arg)
{
    exchange *self = arg;
    self->pongs++;
    called_back(self);
}

static void on_end(const ksettle_error *error, void *arg)
{
    exchange *self = arg;
    ck_assert(!self->ended);
    self->ended = true;
    if (error) {
        self->code = ksettle_error_code(error);
        self->message = textf("%s", ksettle_error_message(error));
    }
    called_back(self);
}

exchange *exchange_start(ksettle__net *net, ksettle__transfer_opts opts)
{
    static const ksettle__transfer_handler handler = {on_head, on_data, on_pong, on_end};
    exchange *self = scratch_keep(calloc(1, sizeof *self));
    self->message = "";
    opts.method = opts.method ? opts.method : "GET";
    opts.target = opts.target ? opts.target : "/";
    opts.handler = &handler;
    opts.arg = self;
    ksettle_error *error = NULL;
    if (ksettle__transfer_start(net, &opts, &self->transfer, &error))
        on_end(error, self);
    ksettle_error_free(error);
    return self;
}

exchange *exchange_run(ksettle__net *net, ksettle__transfer_opts opts)
{
    exchange *self = exchange_start(net, opts);
    run_until(self->ended);
    return self;
}

exchange *exchange_get(ksettle__net *net, int client)
{
    return exchange_run(
        net, (ksettle__transfer_opts){.websocket = client == OVER_WEBSOCKET, .replayable = true});
}

void say_hello(peer *client, const http_request *request, void *arg)
{
    (void)arg;
    peer_stream_start(client, request);
    peer_stream_send(client, "hello");
    peer_stream_end(client);
}

void assert_outcome_at(const exchange *self, ksettle_code code, const char *part, const char *file,
                       int line)
{
    ck_assert_msg(self->ended && self->code == code, "%s:%d: wanted code %d, got %d: %s", file,
                  line, code, self->code, self->message);
    assert_contains_at(code ? self->message : self->text, part, true, file, line);
}
