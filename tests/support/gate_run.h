/* Runs gates against the test's cluster, and records what they say. */
#ifndef TEST_SUPPORT_GATE_RUN_H
#define TEST_SUPPORT_GATE_RUN_H

#include "base/buffer.h"
#include "support/cluster.h"
#include "support/loop.h"

#include <ksettle/gate.h>

typedef struct gate_run {
    ksettle_gate *gate;
    bool done;
    ksettle__buffer records; /* each event's JSON, with ' for " */
} gate_run;

/* The gates that follow use this kubeconfig, in place of the administrator's. */
ksettle_client *gates_connect(const char *kubeconfig);

/* A run lives until gates_close(), a fixture's teardown. It checks uptime only if asked to. */
#define gate_start(...) gate_start_with(KSETTLE_OPTS(ksettle_gate_opts, __VA_ARGS__))
gate_run *gate_start_with(const ksettle_gate_opts *opts);
void gates_close(void);

/* How often the text occurs in the records. */
size_t gate_said(const gate_run *run, const char *text);

/* Runs the loop until the text occurs; fails if the gate ends first. */
#define await_record(run, text) await_record_at((run), (text), __FILE__, __LINE__)
void await_record_at(const gate_run *run, const char *text, const char *file, int line);

/* Runs the loop until the gate ends. Its result record must then hold `text`. */
#define await_end(run, outcome, text) await_end_at((run), (outcome), (text), __FILE__, __LINE__)
void await_end_at(const gate_run *run, ksettle_outcome outcome, const char *text, const char *file,
                  int line);

/* Sends a request and waits for its reply, by when the client has done what it had begun. */
void round_trip(ksettle_client *client);

/* Waits, with a gate of its own, until the target is ready. */
void settle(const char *target);

#endif
