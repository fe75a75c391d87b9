/* site-operator [--leader-elect] [--namespace NAME]: runs the controller until told to stop. */
#include "site.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

enum {
    GRACE_MS = 10000
};

typedef struct program {
    ksettle_client *client;
    ksettle_election *election;
    ksettle_controller *controller;
    int exit_code;
} program;

static void on_log(ksettle_log_level level, const char *message, void *arg)
{
    (void)arg;
    if (level <= KSETTLE_LOG_INFO)
        fprintf(stderr, "%s\n", message);
}

static void on_stopped(void *arg)
{
    program *self = arg;
    ksettle_client_close(self->client);
    self->client = NULL;
}

/* Without this callback the operator would stand for election again, which is just as safe. */
static void on_lost(ksettle_election *election, void *arg)
{
    (void)election;
    program *self = arg;
    self->exit_code = 1;
    on_stopped(self);
}

static void on_signal(uv_signal_t *handle, int number)
{
    (void)number;
    program *self = handle->data;
    if (self->client && self->election)
        ksettle_election_stop(self->election, GRACE_MS, on_stopped, self);
    else if (self->client)
        ksettle_controller_stop(self->controller, GRACE_MS, on_stopped, self);
}

static int start(program *self, bool elect, const char *ns, ksettle_error **error)
{
    const ksettle_client_opts *client =
        KSETTLE_OPTS(ksettle_client_opts, .name = "site-operator", .on_log = on_log);
    const ksettle_election_opts *election = KSETTLE_OPTS(
        ksettle_election_opts, .name = "site-operator", .on_lost = on_lost, .arg = self);
    int rc = ksettle_client_new(uv_default_loop(), client, &self->client, error);
    if (rc == 0 && elect)
        rc = ksettle_election_start(self->client, election, &self->election, error);
    if (rc != 0)
        return rc;
    return ksettle_controller_start(
        self->client,
        KSETTLE_OPTS(ksettle_controller_opts, .name = "site-operator",
                     .resource = "sites.v1.example.com", .owns = KSETTLE_LIST("deployments"),
                     .namespaces = KSETTLE_LIST(ns), .election = self->election,
                     .reconcile = site_reconcile),
        &self->controller, error);
}

int main(int argc, char **argv)
{
    bool elect = false;
    const char *ns = KSETTLE_ALL_NAMESPACES;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--leader-elect") == 0) {
            elect = true;
        } else if (strcmp(argv[i], "--namespace") == 0 && i + 1 < argc) {
            ns = argv[++i];
        } else {
            fprintf(stderr, "usage: site-operator [--leader-elect] [--namespace NAME]\n");
            return 2;
        }
    }

    static program self;
    static uv_signal_t signals[2];
    for (int i = 0; i < 2; i++) {
        uv_signal_init(uv_default_loop(), &signals[i]);
        signals[i].data = &self;
        uv_signal_start(&signals[i], on_signal, i == 0 ? SIGTERM : SIGINT);
        uv_unref((uv_handle_t *)&signals[i]);
    }
    ksettle_error *error = NULL;
    if (start(&self, elect, ns, &error) != 0) {
        fprintf(stderr, "site-operator: %s\n", ksettle_error_message(error));
        ksettle_error_free(error);
        self.exit_code = 1;
        on_stopped(&self);
    }
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    return self.exit_code;
}
