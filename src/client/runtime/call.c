#include "client/runtime/call.h"

#include "base/error.h"
#include "base/text.h"
#include "base/time.h"
#include "client/runtime/client.h"
#include "object/kinds/reader.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_REFUSAL = 256 * 1024,
    SWITCHING_PROTOCOLS = 101,
    UNAUTHORIZED = 401,
    /* libcurl opens a connection for each request that finds the others full, all at once. */
    MAX_TURNS = 32,
};

static void pass_turn(ksettle__call *call)
{
    ksettle_client *client = call->client;
    if (!call->has_turn)
        return;
    call->has_turn = false;
    ksettle__ring *link = ksettle__ring_shift(&client->awaiting_turn);
    if (!link) {
        client->turns_taken--;
        return;
    }
    ksettle__call *next = KSETTLE__CONTAINER(link, ksettle__call, awaiting);
    next->has_turn = true;
    ksettle__task_post(&client->dispatcher, &next->admission);
}

/* Takes the error. */
static void finish(ksettle__call *call, ksettle_error *error)
{
    ksettle__call_cancel(call);
    call->error = error;
    ksettle__task_post(&call->client->dispatcher, &call->task);
}

static bool is_success(int status)
{
    return status >= 200 && status < 300;
}

static bool is_accepted(const ksettle__call *call)
{
    if (call->opts.transfer.websocket)
        return call->status == SWITCHING_PROTOCOLS;
    return is_success(call->status);
}

static ksettle_error *refusal_of(const ksettle__call *call)
{
    ksettle_error *error =
        ksettle__reply_to_error(call->status, call->retry_after_ms,
                                ksettle__buffer_text(&call->refusal), call->refusal.size);
    if (call->status != UNAUTHORIZED)
        return error;

    /* All that the server says is "Unauthorized". It judges by its own clock. */
    int64_t now_ms;
    if (!ksettle__client_server_time(call->client, &now_ms))
        now_ms = ksettle__timestamp_now_us() / 1000;
    char why[KSETTLE__FLAW_SIZE];
    ksettle__connection_flaw(call->client->connection, call->credential_serial, now_ms / 1000, why);
    const char *server = ksettle__client_server(call->client);
    if (*why)
        ksettle__error_prefix(&error, "%s refused the credential (%s)", server, why);
    else
        ksettle__error_prefix(&error, "%s refused the credential", server);
    return error;
}

static void on_head(const ksettle__head *head, void *arg)
{
    ksettle__call *call = arg;
    ksettle_error *error = NULL;
    pass_turn(call);
    call->status = head->status;
    call->retry_after_ms = head->retry_after_ms;
    if (head->date_s > 0) {
        call->client->server_date_s = head->date_s;
        call->client->server_date_at_ns = uv_hrtime();
    }
    if (call->handler->on_warnings)
        call->handler->on_warnings(call, head->warnings);
    if (is_accepted(call)) {
        if (call->handler->on_accepted(call, head, &error))
            finish(call, error);
    } else if (is_success(head->status)) {
        finish(call, ksettle__error_new(KSETTLE_EPROTO,
                                        "the upgrade to WebSocket did not reach the server"));
    }
}

static void on_data(const char *data, size_t size, bool ends_message, void *arg)
{
    ksettle__call *call = arg;
    ksettle_error *error = NULL;
    if (is_accepted(call)) {
        if (call->handler->on_data(call, data, size, ends_message, &error))
            finish(call, error);
    } else if (!ksettle__buffer_append(&call->refusal, data, size) ||
               call->refusal.size > LONGEST_REFUSAL) {
        finish(call, refusal_of(call));
    }
}

static void on_pong(void *arg)
{
    ksettle__call *call = arg;
    call->handler->on_pong(call);
}

static void on_end(const ksettle_error *error, void *arg)
{
    ksettle__call *call = arg;
    call->transfer = NULL;
    if (call->status != 0 && !is_accepted(call))
        finish(call, refusal_of(call)); /* the status says more than a body cut short does */
    else if (error)
        finish(call, ksettle_error_copy(error));
    else
        finish(call, NULL);
}

static bool may_send(void *arg)
{
    ksettle__call *call = arg;
    return !call->handler->may_send || call->handler->may_send(call);
}

static int transmit(ksettle__call *call, const ksettle__credential *credential,
                    ksettle_error **error)
{
    static const ksettle__transfer_handler handler = {on_head, on_data, on_pong, on_end};
    ksettle_client *client = call->client;
    int rc = ksettle__net_set_tls(client->net, credential->ca, credential->certificate,
                                  credential->key, error);
    if (rc)
        return rc;

    const char *const own[] = {client->user_agent, call->opts.accept, call->opts.content_type,
                               NULL};
    const size_t count = ksettle__list_count(credential->headers);
    const char **headers = malloc(count * sizeof *headers + sizeof own);
    if (!headers)
        return KSETTLE__NOMEM(error);
    for (size_t i = 0; i < count; i++)
        headers[i] = credential->headers[i];
    memcpy(headers + count, own, sizeof own);

    ksettle__transfer_opts opts = call->opts.transfer;
    opts.headers = headers;
    opts.may_send = may_send;
    opts.handler = &handler;
    opts.arg = call;
    rc = ksettle__transfer_start(client->net, &opts, &call->transfer, error);
    free(headers);
    return rc;
}

static void send_when_authorized(ksettle__call *call);

static void on_renewed(const ksettle_error *error, void *arg)
{
    ksettle_client *client = arg;
    client->renewing = false;
    KSETTLE__RING_EACH (link, &client->awaiting_credential) {
        ksettle__call *call = KSETTLE__CONTAINER(link, ksettle__call, awaiting);
        ksettle__ring_remove(link);
        if (error)
            finish(call, ksettle_error_copy(error));
        else
            send_when_authorized(call);
        if (client->renewing) /* due again already: the rest wait for that one */
            break;
    }
}

static void send_when_authorized(ksettle__call *call)
{
    ksettle_client *client = call->client;
    const ksettle__credential *credential = NULL;
    if (!client->renewing)
        credential = ksettle__connection_credential(client->connection);
    call->status = 0;
    if (credential) {
        ksettle_error *error = NULL;
        call->credential_serial = credential->serial;
        if (transmit(call, credential, &error))
            finish(call, error);
        return;
    }
    ksettle__ring_append(&client->awaiting_credential, &call->awaiting);
    if (!client->renewing) {
        client->renewing = true;
        ksettle__connection_renew(client->connection, on_renewed, client);
    }
}

/* In these cases the server has not acted on the request, so any may be sent again. */
static bool was_credential_refused(const ksettle__call *call)
{
    return call->error && (call->status == UNAUTHORIZED ||
                           (call->status == 0 && call->error->code == KSETTLE_ETLS));
}

static void deliver_end(ksettle__task *task)
{
    ksettle__call *call = KSETTLE__CONTAINER(task, ksettle__call, task);
    if (was_credential_refused(call) && !call->sent_again &&
        ksettle__connection_reject(call->client->connection, call->credential_serial)) {
        ksettle__call_cancel(call);
        call->sent_again = true;
        send_when_authorized(call);
        return;
    }
    ksettle_error *error = call->error;
    call->error = NULL;
    call->handler->on_end(call, error);
}

static void admit(ksettle__task *task)
{
    send_when_authorized(KSETTLE__CONTAINER(task, ksettle__call, admission));
}

void ksettle__call_init(ksettle__call *call, ksettle_client *client,
                        const ksettle__call_handler *handler)
{
    *call = (ksettle__call){.client = client, .handler = handler};
    ksettle__task_init(&call->task, deliver_end);
    ksettle__task_init(&call->admission, admit);
    ksettle__ring_init(&call->awaiting);
}

void ksettle__call_start(ksettle__call *call, const ksettle__call_opts *opts)
{
    assert(!call->transfer && !call->has_turn && !call->error);
    assert(ksettle__ring_empty(&call->awaiting));
    const char *target = opts->transfer.target;
    ksettle__log(&call->client->logger, KSETTLE_LOG_DEBUG, "%s %s%s", opts->transfer.method, target,
                 opts->transfer.websocket ? " (WebSocket)" : "");
    call->opts = *opts;
    call->sent_again = false;
    if (opts->paced && call->client->turns_taken == MAX_TURNS) {
        ksettle__ring_append(&call->client->awaiting_turn, &call->awaiting);
        return;
    }
    call->has_turn = opts->paced;
    call->client->turns_taken += call->has_turn;
    send_when_authorized(call);
}

void ksettle__call_pause(ksettle__call *call, bool paused)
{
    if (call->transfer)
        ksettle__transfer_pause(call->transfer, paused);
}

void ksettle__call_cancel(ksettle__call *call)
{
    if (call->transfer)
        ksettle__transfer_cancel(call->transfer);
    call->transfer = NULL;
    ksettle__ring_remove(&call->awaiting);
    ksettle__task_cancel(&call->task);
    ksettle__task_cancel(&call->admission);
    pass_turn(call);
    ksettle__buffer_free(&call->refusal);
    ksettle_error_free(call->error);
    call->error = NULL;
}
