/* The one table of flags, for parsing, help and completion, and the struct that it fills. */
#ifndef KSETTLE_CLI_FLAGS_H
#define KSETTLE_CLI_FLAGS_H

#include "base/flags.h"
#include "cli/results.h"
#include "sidecar/sidecar.h"

#include <ksettle/gate.h>

typedef struct cli_list {
    const char **items; /* ends in NULL; NULL while empty. The strings are borrowed. */
    size_t count;
} cli_list;

/* False without memory. */
bool cli_list_push(cli_list *list, const char *item);

typedef struct cli_shard {
    uint32_t index;
    uint32_t count; /* 0 is no sharding */
} cli_shard;

typedef struct cli_last {
    const char *value; /* NULL for an empty one */
    bool repeated;     /* it took the place of another */
} cli_last;

/* A switch for which there is no safe default. */
typedef enum cli_choice {
    CLI_UNSAID,
    CLI_YES,
    CLI_NO,
} cli_choice;

typedef enum cli_command {
    CLI_WAIT,
    CLI_STATUS,
    CLI_WATCH,
    CLI_VERSION,
    CLI_HELP,
    CLI_NO_COMMAND,
} cli_command;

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
    cli_list as_user_extra;
    cli_list contexts; /* each may have commas */
    cli_last context;
    cli_last ns;
    const char *result_paths[CLI_RESULT_KINDS];
    cli_shard shard;
    cli_format format;
    uint32_t verbosity;
    bool all;
    bool all_namespaces;
    cli_choice recursive;
    bool local;
    bool watch;
    bool problems;
    bool quiet;
    bool help;
    bool version;
} cli_arguments;

void cli_arguments_free(cli_arguments *arguments);

extern const ksettle__flag_group cli_flags[];

/* Every flag fits CLI_NO_COMMAND. */
bool cli_flag_fits(const ksettle__flag *flag, cli_command command);

/* "2/3", or "auto/3" to take the index from the end of `host_name`, as in "watcher-2". */
bool cli_shard_parse(const char *text, const char *host_name, cli_shard *shard);

#endif
