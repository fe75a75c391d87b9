/* embedded-gate KIND/NAME...: waits up to five minutes for a rollout, as `ksettle wait` does. */
#include <ksettle.h>
#include <stdio.h>

static ksettle_client *client;

static void on_event(ksettle_gate *gate, const ksettle_event *event, void *arg)
{
    (void)gate, (void)arg;
    const ksettle_item *item = ksettle_event_item(event);
    if (item)
        printf("%s: %s\n", ksettle_item_name(item), ksettle_state_name(ksettle_item_state(item)));
    fflush(stdout);
}

static void on_done(ksettle_gate *gate, ksettle_outcome outcome, void *exit_code)
{
    printf("%s: %s\n", ksettle_outcome_name(outcome), ksettle_gate_message(gate));
    *(int *)exit_code = outcome == KSETTLE_OUTCOME_READY ? 0 : 1;
    ksettle_client_close(client);
}

int main(int argc, char **argv)
{
    int exit_code = 2;
    const ksettle_gate_opts *opts = KSETTLE_OPTS(
        ksettle_gate_opts, .targets = (const char *const *)argv + (argc > 0),
        .timeout_ms = 5 * 60 * 1000, .on_event = on_event, .on_done = on_done, .arg = &exit_code);
    ksettle_error *error = NULL;
    if (ksettle_client_new(uv_default_loop(), NULL, &client, &error) ||
        ksettle_gate_start(client, opts, NULL, &error)) {
        fprintf(stderr, "embedded-gate: %s\n", ksettle_error_message(error));
        ksettle_error_free(error);
        ksettle_client_close(client);
    }
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    return exit_code;
}
