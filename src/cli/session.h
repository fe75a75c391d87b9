/* A gate on a loop of its own, with its report and its signals: what the commands share. */
#ifndef KSETTLE_CLI_SESSION_H
#define KSETTLE_CLI_SESSION_H

#include "cli/clients.h"
#include "cli/report.h"
#include "cli/targets.h"

#include <signal.h>

enum {
    CLI_SIGNAL_COUNT = 3
};

typedef struct cli_session cli_session;
struct cli_session {
    cli_report report;
    uv_loop_t loop;
    cli_clients clients; /* none with --local */
    ksettle_gate *gate;
    int signal; /* SIGINT or SIGTERM, once one has come */

    /* May be set before the session runs. Called after the event has been reported. */
    void (*on_event)(ksettle_gate *gate, const ksettle_event *event, void *arg);
    void *arg;

    cli_targets targets;  /* until the gate has started */
    ksettle_rules *rules; /* likewise */
    bool has_loop;
    uint64_t started_ms;
    uv_signal_t signals[CLI_SIGNAL_COUNT];
    struct sigaction inherited[CLI_SIGNAL_COUNT];
    uv_timer_t ticker;
    uv_prepare_t flusher;
};

/* From here on the session must be closed. */
void cli_session_init(cli_session *session, const cli_arguments *arguments);

/* Reads the targets and the rules, which may wait for standard input. */
int cli_session_read(cli_session *session, ksettle_error **error);

/* Starts the gate; with --local, also ends it. */
int cli_session_start(cli_session *session, ksettle_error **error);

/* Until the gate ends, a signal comes, or a watch has nowhere to write. */
void cli_session_run(cli_session *session);

/*
 * Runs the loop until all on it has closed, so close any other handles first. Returns the exit
 * code to use in place of `code`. A signal that came meanwhile is in `signal`.
 */
int cli_session_close(cli_session *session, int code);

#endif
