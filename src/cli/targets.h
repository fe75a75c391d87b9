/* What the words of a command line name, and the objects in the files and folders of -f. */
#ifndef KSETTLE_CLI_TARGETS_H
#define KSETTLE_CLI_TARGETS_H

#include "cli/arguments.h"

typedef struct cli_files {
    bool recursive;
    bool whole;           /* keeps all of each object, and not only what names it */
    json_t *objects;      /* NULL until something is read */
    char *skipped_folder; /* the first that was left out for want of `recursive`, or NULL */
} cli_files;

typedef struct cli_targets {
    cli_list words; /* one word each, as the gate takes them */
    char **storage;
    cli_files files;
} cli_targets;

/* Fails unless there is at least one target. Free `targets` either way. */
int cli_targets_read(cli_targets *targets, const cli_arguments *arguments, ksettle_error **error);
void cli_targets_free(cli_targets *targets);

/* Whether some object names a namespace other than `ns`. `note` then receives a sentence. */
bool cli_files_in_other_namespace(const cli_files *files, const char *ns, char *note,
                                  size_t note_size);

/*
 * What a gate on a cluster reads of a manifest: its type, name, namespace, UID, generation, labels
 * and ksettle/ignore, and its containers' names and images. It shares those values with `object`.
 * A new reference; NULL without memory.
 */
json_t *cli_slim_manifest(const json_t *object);

#endif
