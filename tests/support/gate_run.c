#include "support/gate_run.h"

#include "base/vector.h"
#include "support/suite.h"

#include <stdlib.h>

static ksettle__vector clients;
static ksettle__vector runs;

ksettle_client *gates_connect(const char *kubeconfig)
{
    ksettle_client *client = cluster_client(kubeconfig);
    ck_assert(ksettle__vector_push(&clients, client));
    return client;
}

static void append_record(ksettle__buffer *records, json_t *record)
{
    char *text = json_dumps(record, JSON_COMPACT);
    ck_assert_ptr_nonnull(text);
    for (char *quote = text; (quote = strchr(quote, '"'));)
        *quote = '\'';
    ksettle__buffer_printf(records, "%s\n", text);
    free(text);
    json_decref(record);
}

static void on_event(ksettle_gate *gate, const ksettle_event *event, void *arg)
{
    gate_run *run = arg;
    ck_assert(gate == run->gate && !run->done);
    append_record(&run->records, ksettle_event_json(event));
}

static void on_done(ksettle_gate *gate, ksettle_outcome outcome, void *arg)
{
    gate_run *run = arg;
    ck_assert(!run->done && outcome == ksettle_gate_outcome(gate));
    run->done = true;
    append_record(&run->records, ksettle_gate_result_json(gate));
}

gate_run *gate_start_with(const ksettle_gate_opts *opts)
{
    ksettle_client *client = clients.count ? clients.items[clients.count - 1] : gates_connect(NULL);
    gate_run *run = calloc(1, sizeof *run);
    ck_assert(run && ksettle__vector_push(&runs, run));
    ksettle_gate_opts own = *opts;
    if (!own.min_uptime_ms)
        own.min_uptime_ms = KSETTLE_NEVER;
    own.on_event = on_event;
    own.on_done = on_done;
    own.arg = run;
    ksettle_error *error = NULL;
    if (ksettle_gate_start(client, &own, &run->gate, &error))
        ck_abort_msg("%s", ksettle_error_message(error));
    return run;
}

void gates_close(void)
{
    for (size_t i = 0; i < clients.count; i++)
        ksettle_client_close(clients.items[i]);
    loop_close();
    for (size_t i = 0; i < runs.count; i++) {
        ksettle__buffer_free(&((gate_run *)runs.items[i])->records);
        free(runs.items[i]);
    }
    ksettle__vector_free(&clients);
    ksettle__vector_free(&runs);
}

size_t gate_said(const gate_run *run, const char *text)
{
    size_t count = 0;
    for (const char *at = ksettle__buffer_text(&run->records); (at = strstr(at, text)); at++)
        count++;
    return count;
}

static const char *latest_records(const gate_run *run)
{
    const size_t shown = 3000;
    const size_t size = run->records.size;
    return ksettle__buffer_text(&run->records) + (size > shown ? size - shown : 0);
}

/* Gives up a little before the loop would, so as to show the records. */
static void run_while_silent(const gate_run *run, const char *text)
{
    const uint64_t end_ms = now_ms() + PATIENCE_MS - 5000;
    run_until(run->done || gate_said(run, text) || now_ms() > end_ms);
}

void await_record_at(const gate_run *run, const char *text, const char *file, int line)
{
    run_while_silent(run, text);
    ck_assert_msg(gate_said(run, text) && !run->done, "%s:%d: wanted %s before the end, in\n%s",
                  file, line, text, latest_records(run));
}

void await_end_at(const gate_run *run, ksettle_outcome outcome, const char *text, const char *file,
                  int line)
{
    const char *start = "{'event':'result'";
    run_while_silent(run, start);
    ck_assert_msg(run->done && ksettle_gate_outcome(run->gate) == outcome &&
                      strstr(strstr(run->records.data, start), text),
                  "%s:%d: wanted %s with %s, in\n%s", file, line, ksettle_outcome_name(outcome),
                  text, latest_records(run));
}

static void on_round_trip(ksettle_reply *reply, void *arg)
{
    ck_assert_ptr_null(ksettle_reply_error(reply));
    *(bool *)arg = true;
}

void round_trip(ksettle_client *client)
{
    bool replied = false;
    const ksettle_request_opts *opts = KSETTLE_OPTS(ksettle_request_opts, .path = "/version",
                                                    .on_reply = on_round_trip, .arg = &replied);
    ck_assert_int_eq(ksettle_request_start(client, opts, NULL, NULL), 0);
    run_until(replied);
}

void settle(const char *target)
{
    await_end(gate_start(.targets = KSETTLE_LIST(target), .no_causes = true), KSETTLE_OUTCOME_READY,
              "");
}
