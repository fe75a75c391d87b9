/* What the words and the -f files of a command line name. */
#ifndef KSETTLE_CLI_TARGETS_H
#define KSETTLE_CLI_TARGETS_H

#include "cli/arguments.h"
#include "cli/files.h"

typedef struct cli_targets {
    cli_list words; /* one word each, as the gate takes them */
    char **storage;
    cli_files files;
} cli_targets;

/* Fails unless there is at least one target. Free `targets` either way. */
int cli_targets_read(cli_targets *targets, const cli_arguments *arguments, ksettle_error **error);
void cli_targets_free(cli_targets *targets);

#endif
