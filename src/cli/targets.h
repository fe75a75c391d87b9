/* What the words of a command line name, and the objects in the files and folders of -f. */
#ifndef KSETTLE_CLI_TARGETS_H
#define KSETTLE_CLI_TARGETS_H

#include "cli/arguments.h"

typedef struct cli_files {
    cli_choice recursive;
    bool names_only;                 /* no file is read */
    const char *const *result_paths; /* none of which may be among them */
    bool overwrites;                 /* but one is */
    size_t count;                    /* of files */
    json_t *objects;                 /* NULL until something is read */
} cli_files;

typedef struct cli_targets {
    cli_list words; /* one word each, as the gate takes them */
    char **storage;
    cli_files files;
} cli_targets;

/* Fails unless there is at least one target. Free `targets` either way. */
int cli_targets_read(cli_targets *targets, const cli_arguments *arguments, ksettle_error **error);
void cli_targets_free(cli_targets *targets);

/* Fails if a result file is one that -f would read. Call it before those are emptied. */
int cli_targets_check_results(const cli_arguments *arguments, ksettle_error **error);

#endif
