#include "client/net/net.h"

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "client/net/transfer.h"
#include "client/net/url.h"

#include <assert.h>
#include <isa-l/igzip_lib.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum {
    PING_AFTER_MS = 5000,
    INFLATED_IN_A_TURN = 128 * 1024,
    LEAST_COMPRESSED_WAITING = 64 * 1024, /* unless it has ended: small parts cost more */
    MAX_COMPRESSED_WAITING = 1024 * 1024,
};

/*
 * One read from a socket can inflate to megabytes. So a gzipped body waits as it came, and is
 * inflated and delivered a part in each turn of the loop.
 */
typedef struct ksettle__inflater {
    ksettle__buffer input;
    size_t taken; /* of the input */
    bool input_ended;
    struct inflate_state state;
    char output[INFLATED_IN_A_TURN];
} ksettle__inflater;

static void on_idle(uv_idle_t *idle);

/* Makes the net look at its marked transfers and its pools on the next turn of the loop. */
static void wake(ksettle__net *net)
{
    uv_idle_start(&net->idle, on_idle);
}

void ksettle__transfer_mark(ksettle__transfer *transfer)
{
    if (transfer->over || !ksettle__ring_empty(&transfer->mark))
        return;
    ksettle__ring_append(&transfer->net->marked, &transfer->mark);
    wake(transfer->net);
}

static void end_transfer(ksettle__transfer *transfer)
{
    ksettle__transfer_mark(transfer);
    transfer->over = true;
    uv_timer_stop(&transfer->timer);
}

void ksettle__transfer_finish(ksettle__transfer *transfer)
{
    if (!transfer->inflater) {
        end_transfer(transfer);
        return;
    }
    transfer->inflater->input_ended = true;
    ksettle__transfer_mark(transfer);
}

void ksettle__transfer_fail(ksettle__transfer *transfer, ksettle_code code, const char *format, ...)
{
    if (transfer->over)
        return;
    char reason[400];
    va_list args;
    va_start(args, format);
    ksettle__text_vformat(reason, sizeof reason, format, args);
    va_end(args);
    /* Neither library says so when it could not open a socket, nor does a failed name look-up. */
    transfer->lacks_descriptor = code == KSETTLE_ECONNECT && !transfer->has_head &&
                                 !transfer->maybe_sent && !ksettle__file_can_open(1);
    if (transfer->lacks_descriptor)
        transfer->error = ksettle__error_new(code, KSETTLE__TOO_MANY_FILES);
    else
        transfer->error = ksettle__error_new(code, "%s", reason);
    end_transfer(transfer);
}

/* Comes after the connection is closed, as closing may be what reads the peer's alert. */
static void explain_error(ksettle__transfer *transfer)
{
    const ksettle__net *net = transfer->net;
    const ksettle_error *handshake = ksettle__tls_failure_since(net->tls, transfer->tls_mark);
    const ksettle_code code = transfer->error->code;
    if (handshake && !transfer->has_head && (code == KSETTLE_ECONNECT || code == KSETTLE_EPROTO)) {
        ksettle_error_free(transfer->error);
        transfer->error = ksettle_error_copy(handshake);
    }
    if (transfer->maybe_sent && !transfer->has_head) {
        /* The handshake that failed may be a later one, so it is no proof that nothing arrived. */
        ksettle_error *cause = transfer->error;
        ksettle_code reported = cause->code;
        if (reported == KSETTLE_ETLS)
            reported = KSETTLE_ECONNECT;
        transfer->error = ksettle__error_new(
            reported, "%s; the request may or may not have arrived", cause->message);
        ksettle_error_free(cause);
    }
    const char *failed = transfer->has_head ? "cannot go on reading from" : "cannot reach";
    if (net->proxy.host)
        ksettle__error_prefix(&transfer->error, "%s %s through the proxy %s", failed,
                              net->server.text, net->proxy.authority);
    else
        ksettle__error_prefix(&transfer->error, "%s %s", failed, net->server.text);
}

void ksettle__transfer_break(ksettle__transfer *transfer, ksettle_code code, const char *reason,
                             bool sent)
{
    const ksettle__net *net = transfer->net;
    if (sent && !net->has_answered && ksettle__url_is(&net->server, "http"))
        ksettle__transfer_fail(transfer, code, "%s; should its URL start with https://?", reason);
    else
        ksettle__transfer_fail(transfer, code, "%s", reason);
}

static void on_timer(uv_timer_t *timer);

static bool owes_ping(const ksettle__transfer *transfer)
{
    return transfer->transport->ping && !transfer->pinged;
}

static uint32_t ping_after_ms(const ksettle__transfer *transfer)
{
    return KSETTLE__MIN(transfer->idle_timeout_ms / 3, PING_AFTER_MS);
}

/* How long a silence lasts before a ping is sent or, failing that, the transfer times out. */
static uint32_t silence_limit_ms(const ksettle__transfer *transfer)
{
    if (owes_ping(transfer))
        return ping_after_ms(transfer);
    return transfer->idle_timeout_ms;
}

/* Data does not move the timer, which would cost a heap operation for each part. */
static void end_silence(ksettle__transfer *transfer)
{
    transfer->heard_at = uv_now(transfer->net->loop);
    transfer->overdue = false;
    if (transfer->pinged && !transfer->paused)
        uv_timer_start(&transfer->timer, on_timer, ping_after_ms(transfer), 0);
    transfer->pinged = false;
}

/* Counts silence from now on, unless paused. */
static void restart_silence(ksettle__transfer *transfer)
{
    end_silence(transfer);
    if (transfer->paused || !transfer->idle_timeout_ms)
        uv_timer_stop(&transfer->timer);
    else
        uv_timer_start(&transfer->timer, on_timer, silence_limit_ms(transfer), 0);
}

static void time_out(ksettle__transfer *transfer)
{
    /* If the loop was held up, the reply may be waiting in the socket: read once more first. */
    if (!transfer->overdue) {
        transfer->overdue = true;
        uv_timer_start(&transfer->timer, on_timer, 1, 0);
        return;
    }
    if (transfer->has_head)
        ksettle__transfer_fail(transfer, KSETTLE_ETIMEDOUT, "it has been silent for %g s",
                               transfer->idle_timeout_ms / 1000.0);
    else
        ksettle__transfer_fail(transfer, KSETTLE_ETIMEDOUT, "no reply within %g s",
                               transfer->head_timeout_ms / 1000.0);
    ksettle__transfer_drop_connections(transfer);
}

static void on_timer(uv_timer_t *timer)
{
    ksettle__transfer *transfer = timer->data;
    assert(!transfer->over);
    if (!transfer->has_head) {
        time_out(transfer);
        return;
    }
    const uint64_t silence = uv_now(timer->loop) - transfer->heard_at;
    const uint32_t limit = silence_limit_ms(transfer);
    if (silence < limit) {
        uv_timer_start(timer, on_timer, limit - silence, 0);
    } else if (owes_ping(transfer)) {
        /* However late the ping is, the peer gets its full time to answer. */
        transfer->pinged = true;
        uv_timer_start(timer, on_timer, transfer->idle_timeout_ms - limit, 0);
        transfer->transport->ping(transfer);
    } else {
        time_out(transfer);
    }
}

void ksettle__transfer_head(ksettle__transfer *transfer, int status, const char *content_type,
                            int64_t retry_after_s)
{
    if (transfer->over)
        return;
    assert(transfer->begun);
    transfer->has_head = true;
    transfer->drops_seen = transfer->net->drops;
    transfer->net->has_answered = true;
    restart_silence(transfer);
    const int64_t seconds = KSETTLE__MIN(KSETTLE__MAX(retry_after_s, 0), UINT32_MAX / 1000);
    const ksettle__head head = {
        .status = status,
        .content_type = ksettle__text_or(content_type, ""),
        .retry_after_ms = (uint32_t)seconds * 1000,
        .date_s = transfer->date_s,
        .warnings = ksettle__buffer_text(&transfer->warnings),
    };
    transfer->handler->on_head(&head, transfer->arg);
}

bool ksettle__transfer_takes_data(const ksettle__transfer *transfer)
{
    if (transfer->over)
        return true;
    if (transfer->inflater)
        return transfer->inflater->input.size < MAX_COMPRESSED_WAITING;
    return !transfer->paused;
}

static void keep_compressed(ksettle__transfer *transfer, const char *data, size_t size)
{
    ksettle__inflater *inflater = transfer->inflater;
    if (!inflater && (inflater = transfer->inflater = calloc(1, sizeof *inflater))) {
        isal_inflate_init(&inflater->state);
        inflater->state.crc_flag = ISAL_GZIP;
    }
    if (!inflater || !ksettle__buffer_append(&inflater->input, data, size))
        ksettle__transfer_fail(transfer, KSETTLE_ENOMEM, "out of memory");
    else if (inflater->input.size >= LEAST_COMPRESSED_WAITING)
        ksettle__transfer_mark(transfer);
}

static void inflate_part(ksettle__transfer *transfer)
{
    ksettle__inflater *inflater = transfer->inflater;
    struct inflate_state *state = &inflater->state;
    state->next_in = (uint8_t *)inflater->input.data + inflater->taken;
    state->avail_in = (uint32_t)(inflater->input.size - inflater->taken);
    state->next_out = (uint8_t *)inflater->output;
    state->avail_out = sizeof inflater->output;
    const bool is_damaged = isal_inflate(state) != ISAL_DECOMP_OK;
    const bool is_whole = state->block_state == ISAL_BLOCK_FINISH;
    const bool has_more = !is_whole && state->avail_out == 0;
    if (is_damaged || (is_whole && state->avail_in > 0) ||
        (inflater->input_ended && !is_whole && !has_more)) {
        ksettle__transfer_fail(transfer, KSETTLE_EPROTO, "the reply is not whole gzip data");
        return;
    }
    inflater->taken = inflater->input.size - state->avail_in;
    if (state->avail_in == 0)
        inflater->taken = inflater->input.size = 0;

    const size_t size = sizeof inflater->output - state->avail_out;
    end_silence(transfer);
    if (size > 0)
        transfer->handler->on_data(inflater->output, size, false, transfer->arg);
    if (has_more)
        ksettle__transfer_mark(transfer);
    else if (inflater->input_ended)
        end_transfer(transfer);
}

void ksettle__transfer_data(ksettle__transfer *transfer, const char *data, size_t size,
                            bool ends_message)
{
    if (transfer->over)
        return;
    transfer->drops_seen = transfer->net->drops;
    end_silence(transfer);
    if (transfer->gzipped)
        keep_compressed(transfer, data, size);
    else
        transfer->handler->on_data(data, size, ends_message, transfer->arg);
}

void ksettle__transfer_pong(ksettle__transfer *transfer)
{
    if (transfer->over)
        return;
    transfer->drops_seen = transfer->net->drops;
    end_silence(transfer);
    if (transfer->handler->on_pong)
        transfer->handler->on_pong(transfer->arg);
}

static void on_timer_closed(uv_handle_t *timer)
{
    ksettle__transfer *transfer = timer->data;
    ksettle_error_free(transfer->error);
    ksettle__buffer_free(&transfer->warnings);
    if (transfer->inflater)
        ksettle__buffer_free(&transfer->inflater->input);
    free(transfer->inflater);
    free(transfer);
}

/* Acts on a transfer's mark. */
static void serve_marked(ksettle__transfer *transfer)
{
    if (transfer->over) {
        transfer->transport->destroy(transfer);
        transfer->net->transfers--;
        if (transfer->error && !transfer->lacks_descriptor)
            explain_error(transfer);
        uv_close((uv_handle_t *)&transfer->timer, on_timer_closed);
        if (transfer->handler)
            transfer->handler->on_end(transfer->error, transfer->arg);
        return;
    }
    if (!transfer->begun) {
        transfer->begun = true;
        transfer->drops_seen = transfer->net->drops;
        transfer->tls_mark = ksettle__tls_mark(transfer->net->tls);
        if (transfer->head_timeout_ms)
            uv_timer_start(&transfer->timer, on_timer, transfer->head_timeout_ms, 0);
    }
    if (transfer->inflater && !transfer->paused)
        inflate_part(transfer);
    if (!transfer->over)
        transfer->transport->advance(transfer);
}

static bool has_control(const char *text)
{
    for (; *text; text++) {
        if ((unsigned char)*text < ' ' || *text == '\x7f')
            return true;
    }
    return false;
}

static int check_request(const ksettle__transfer_opts *opts, ksettle_error **error)
{
    if (opts->target[0] != '/' || has_control(opts->target) || strpbrk(opts->target, " #"))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "\"%s\" is not an escaped, absolute path",
                             opts->target);
    if (opts->method && (has_control(opts->method) || strchr(opts->method, ' ')))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "\"%s\" is not an HTTP method", opts->method);
    for (size_t i = 0; opts->headers && opts->headers[i]; i++) {
        const char *header = opts->headers[i];
        const size_t name_length = strcspn(header, ": ");
        if (name_length == 0 || header[name_length] != ':')
            return KSETTLE__FAIL(error, KSETTLE_EINVAL, "a request header has no valid name");
        if (has_control(header))
            return KSETTLE__FAIL(error, KSETTLE_EINVAL, "the %.*s header holds a control character",
                                 (int)name_length, header);
    }
    return 0;
}

int ksettle__transfer_start(ksettle__net *net, const ksettle__transfer_opts *opts,
                            ksettle__transfer **out, ksettle_error **error)
{
    assert(!net->closing);
    int rc = check_request(opts, error);
    if (rc)
        return rc;
    ksettle__transfer *transfer = malloc(sizeof *transfer);
    if (!transfer)
        return KSETTLE__NOMEM(error);
    *transfer = (ksettle__transfer){
        .net = net,
        .transport = opts->websocket ? &ksettle__ws_transport : &ksettle__http_transport,
        .handler = opts->handler,
        .arg = opts->arg,
        .gzipped = opts->gzip && !opts->websocket,
        .drops_seen = net->drops,
        .head_timeout_ms = opts->head_timeout_ms,
        .idle_timeout_ms = opts->idle_timeout_ms,
    };
    if ((rc = transfer->transport->create(transfer, opts, error))) {
        free(transfer);
        return rc;
    }
    uv_timer_init(net->loop, &transfer->timer);
    transfer->timer.data = transfer;
    ksettle__ring_init(&transfer->mark);
    ksettle__transfer_mark(transfer);
    net->transfers++;
    *out = transfer;
    return 0;
}

void ksettle__transfer_pause(ksettle__transfer *transfer, bool paused)
{
    if (transfer->over || transfer->paused == paused)
        return;
    transfer->paused = paused;
    if (transfer->has_head)
        restart_silence(transfer);
    ksettle__transfer_mark(transfer);
}

void ksettle__transfer_drop_connections(ksettle__transfer *transfer)
{
    if (transfer->drops_seen == transfer->net->drops)
        ksettle__net_drop_connections(transfer->net);
}

void ksettle__transfer_cancel(ksettle__transfer *transfer)
{
    transfer->handler = NULL;
    end_transfer(transfer);
}

static void free_net(ksettle__net *net)
{
    ksettle__tls_free(net->tls);
    ksettle__url_free(&net->server);
    ksettle__url_free(&net->proxy);
    free(net);
}

static void on_idle_closed(uv_handle_t *idle)
{
    free_net(idle->data);
}

static void on_idle(uv_idle_t *idle)
{
    ksettle__net *net = idle->data;

    /* Transfers that are marked meanwhile wait for the next turn, so that sockets get theirs. */
    ksettle__ring last;
    ksettle__ring_append(&net->marked, &last);
    for (ksettle__ring *mark; (mark = ksettle__ring_shift(&net->marked)) != &last;)
        serve_marked(KSETTLE__CONTAINER(mark, ksettle__transfer, mark));
    ksettle__http_sweep_pools(net);

    if (!ksettle__ring_empty(&net->marked))
        return;
    if (!net->closing || net->transfers > 0)
        uv_idle_stop(idle);
    else if (!net->ws_context || ksettle__ws_context_close_step(net->ws_context))
        uv_close((uv_handle_t *)idle, on_idle_closed);
}

/* OpenSSL writes to sockets with write(), which raises the signal. A handler is left in place. */
static void ignore_sigpipe(void)
{
    struct sigaction action;
    if (sigaction(SIGPIPE, NULL, &action) == 0 && action.sa_handler == SIG_DFL)
        signal(SIGPIPE, SIG_IGN);
}

static int configure(ksettle__net *net, const ksettle__net_opts *opts, ksettle_error **error)
{
    int rc = ksettle__url_parse(opts->url, "the server's URL", &net->server, error);
    if (rc)
        return rc;
    if (!ksettle__url_is(&net->server, "https") && !ksettle__url_is(&net->server, "http"))
        return KSETTLE__FAIL(error, KSETTLE_ECONFIG,
                             "the server's URL must start with https:// or http://");
    if ((rc = ksettle__proxy_choose(&net->server, opts->proxy_url, &net->proxy, error)))
        return rc;
    const char *name = ksettle__text_or(opts->tls_server_name, net->server.host);
    net->tls = ksettle__tls_new(name, net->proxy.host, opts->insecure);
    if (!net->tls)
        return KSETTLE__NOMEM(error);
    return 0;
}

int ksettle__net_new(uv_loop_t *loop, const ksettle__net_opts *opts, ksettle__net **out,
                     ksettle_error **error)
{
    ksettle__net *net = calloc(1, sizeof *net);
    if (!net)
        return KSETTLE__NOMEM(error);
    const int rc = configure(net, opts, error);
    if (rc) {
        free_net(net);
        return rc;
    }
    net->loop = loop;
    net->logger = opts->logger;
    ksettle__ring_init(&net->pools);
    ksettle__ring_init(&net->marked);
    uv_idle_init(loop, &net->idle);
    net->idle.data = net;
    ignore_sigpipe();
    if (net->proxy.host)
        ksettle__log(&net->logger, KSETTLE_LOG_DEBUG, "reaching %s through the proxy %s",
                     net->server.text, net->proxy.text);
    *out = net;
    return 0;
}

void ksettle__net_close(ksettle__net *net)
{
    assert(!net->closing);
    net->closing = true;
    ksettle__net_drop_connections(net);
}

const char *ksettle__net_url(const ksettle__net *net)
{
    return net->server.text;
}

int ksettle__net_set_tls(ksettle__net *net, const char *ca, const char *certificate,
                         const char *key, ksettle_error **error)
{
    bool changed;
    const int rc = ksettle__tls_set(net->tls, ca, certificate, key, &changed, error);
    if (changed)
        ksettle__net_drop_connections(net);
    return rc;
}

void ksettle__net_drop_connections(ksettle__net *net)
{
    net->drops++;
    ksettle__http_retire_pools(net);
    wake(net);
}
