#include "cli/clients.h"

#include "base/text.h"
#include "cli/exit_code.h"

#include <stdlib.h>
#include <string.h>

enum {
    GATE_MAX_BACKOFF_MS = 5000
};

typedef struct member {
    ksettle_gate_context context;
    cli_report *report;
    char name[]; /* "" without --contexts */
} member;

static void on_log(ksettle_log_level level, const char *message, void *arg)
{
    const member *self = arg;
    const cli_arguments *arguments = self->report->arguments;
    const uint32_t shown = arguments->quiet ? KSETTLE_LOG_ERROR : KSETTLE_LOG_WARNING;
    if (level > shown + arguments->verbosity)
        return;
    if (*self->name)
        cli_report_notice(self->report, "context %s: %s", self->name, message);
    else
        cli_report_notice(self->report, "%s", message);
}

static int add_member(cli_clients *clients, cli_report *report, const char *name, size_t length,
                      ksettle_error **error)
{
    member *added = calloc(1, sizeof *added + length + 1);
    if (!added || !ksettle__vector_push(&clients->members, added)) {
        free(added);
        return KSETTLE__NOMEM(error);
    }
    memcpy(added->name, name, length);
    added->report = report;
    added->context = (ksettle_gate_context){.size = sizeof added->context, .name = added->name};
    for (size_t i = 0; i + 1 < clients->members.count; i++) {
        const member *earlier = clients->members.items[i];
        if (strcmp(earlier->name, added->name) == 0)
            return CLI_USAGE(error, "--contexts names %s twice", added->name);
    }
    return 0;
}

static int add_members(cli_clients *clients, cli_report *report, const char *names,
                       ksettle_error **error)
{
    for (;; names++) {
        names += strspn(names, " ");
        const size_t length = strcspn(names, ",");
        if (length == 0)
            return CLI_USAGE(error, "a name in --contexts is empty; is a variable unset?");
        const int rc = add_member(clients, report, names, length, error);
        names += length;
        if (rc || !*names)
            return rc;
    }
}

static int connect_member(member *self, uv_loop_t *loop, ksettle_error **error)
{
    const cli_arguments *arguments = self->report->arguments;
    ksettle_client_opts opts = arguments->client;
    opts.on_log = on_log;
    opts.arg = self;
    if (*self->name)
        opts.context = self->name;
    if (arguments->command != CLI_WATCH)
        opts.max_backoff_ms = GATE_MAX_BACKOFF_MS;
    const int rc = ksettle_client_new(loop, &opts, &self->context.client, error);
    if (rc && *self->name)
        ksettle__error_prefix(error, "context %s", self->name);
    return rc;
}

int cli_clients_open(cli_clients *clients, uv_loop_t *loop, cli_report *report,
                     ksettle_error **error)
{
    const cli_list *given = &report->arguments->contexts;
    int rc = given->count == 0 ? add_member(clients, report, "", 0, error) : 0;
    for (size_t i = 0; !rc && i < given->count; i++)
        rc = add_members(clients, report, given->items[i], error);
    if (rc)
        return rc;
    const size_t count = clients->members.count;
    if (given->count > 0 && !(clients->contexts = calloc(count + 1, sizeof *clients->contexts)))
        return KSETTLE__NOMEM(error);
    for (size_t i = 0; !rc && i < count; i++) {
        member *next = clients->members.items[i];
        rc = connect_member(next, loop, error);
        if (i == 0)
            clients->first = next->context.client;
        if (clients->contexts)
            clients->contexts[i] = &next->context;
    }
    return rc;
}

const char *cli_clients_namespace(const cli_clients *clients)
{
    const char *ns = ksettle_client_namespace(clients->first);
    for (size_t i = 1; i < clients->members.count; i++) {
        const member *other = clients->members.items[i];
        if (!ksettle__text_equal(ns, ksettle_client_namespace(other->context.client)))
            return NULL;
    }
    return ns;
}

void cli_clients_close(cli_clients *clients)
{
    for (size_t i = 0; i < clients->members.count; i++)
        ksettle_client_close(((member *)clients->members.items[i])->context.client);
}

void cli_clients_free(cli_clients *clients)
{
    for (size_t i = 0; i < clients->members.count; i++)
        free(clients->members.items[i]);
    ksettle__vector_free(&clients->members);
    free(clients->contexts);
}
