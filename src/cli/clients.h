/* The client of a command, or one for each context of --contexts. */
#ifndef KSETTLE_CLI_CLIENTS_H
#define KSETTLE_CLI_CLIENTS_H

#include "base/vector.h"
#include "cli/report.h"

/* Zero is none. */
typedef struct cli_clients {
    ksettle_client *first;
    const ksettle_gate_context **contexts; /* for the gate's options; NULL without --contexts */
    ksettle__vector members;
} cli_clients;

/* What the clients log goes to `report`. Close them either way. */
int cli_clients_open(cli_clients *clients, uv_loop_t *loop, cli_report *report,
                     ksettle_error **error);

/* The default namespace, or NULL if the clients differ in it. */
const char *cli_clients_namespace(const cli_clients *clients);

/* Once the loop has run out after the first, call the second. */
void cli_clients_close(cli_clients *clients);
void cli_clients_free(cli_clients *clients);

#endif
