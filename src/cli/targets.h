/* What the words of a command line name, and the objects in the files and folders of -f. */
#ifndef KSETTLE_CLI_TARGETS_H
#define KSETTLE_CLI_TARGETS_H

#include "base/vector.h"
#include "cli/arguments.h"

typedef struct cli_targets {
    cli_list words; /* one word each, as the gate takes them */
    char **storage;
    ksettle__vector inputs;
    ksettle_error *fault; /* the first in finding those */
    json_t *objects;      /* NULL without -f */
} cli_targets;

/*
 * Finds the files of -f, and reads none. It fails only if a result file is among them, so call it
 * before those are emptied. Free `targets` either way.
 */
int cli_targets_find(cli_targets *targets, const cli_arguments *arguments, ksettle_error **error);

/* Fails unless there is at least one target. */
int cli_targets_read(cli_targets *targets, const cli_arguments *arguments, ksettle_error **error);
void cli_targets_free(cli_targets *targets);

#endif
