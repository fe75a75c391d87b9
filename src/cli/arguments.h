/* The command line, parsed. */
#ifndef KSETTLE_CLI_ARGUMENTS_H
#define KSETTLE_CLI_ARGUMENTS_H

#include "cli/results.h"
#include "cli/values.h"
#include "sidecar/sidecar.h"

#include <ksettle/gate.h>

typedef enum cli_command {
    CLI_WAIT,
    CLI_STATUS,
    CLI_WATCH,
    CLI_VERSION,
    CLI_HELP,
    CLI_NO_COMMAND,
} cli_command;

/* Indexed by cli_command; ends in NULL. */
extern const char *const cli_command_names[];

typedef enum cli_format {
    CLI_TEXT,
    CLI_JSON,
    CLI_NAME,
} cli_format;

/* Strings are borrowed from argv. */
typedef struct cli_arguments {
    cli_command command;
    cli_command topic;    /* of CLI_HELP; CLI_NO_COMMAND for the overview */
    cli_list words;       /* what is neither a flag nor the command */
    char *const *program; /* what follows "--"; NULL without it */

    /* Flags that pass straight to the library are read into its options. */
    ksettle_client_opts client;
    ksettle_gate_opts gate;
    sidecar_opts sidecar;

    cli_list files;
    cli_list helm_releases;
    cli_list exclude;
    cli_list rule_files;
    cli_list until;
    cli_list fail_on;
    cli_list images;
    cli_list annotations;
    cli_list as_groups;
    cli_list contexts; /* each may have commas */
    cli_last context;
    const char *result_paths[CLI_RESULT_KINDS];
    cli_shard shard;
    cli_format format;
    uint32_t verbosity;
    bool all;
    bool all_namespaces;
    bool recursive;
    bool local;
    bool watch;
    bool serve_logs;
    bool problems;
    bool quiet;
    bool help;
    bool version;
} cli_arguments;

/*
 * `argv` lacks the program's name, and ends in NULL. No error quotes the value of a flag that may
 * hold a credential, or of an unknown one. Free `arguments` either way.
 */
int cli_arguments_parse(cli_arguments *arguments, char *const *argv, ksettle_error **error);
void cli_arguments_free(cli_arguments *arguments);

/* CLI_NO_COMMAND if there is none of that name. */
cli_command cli_command_find(const char *name);

#endif
