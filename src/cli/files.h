/* The objects in the files and folders of -f. */
#ifndef KSETTLE_CLI_FILES_H
#define KSETTLE_CLI_FILES_H

#include <jansson.h>
#include <ksettle/common.h>

typedef struct cli_files {
    bool recursive;
    bool whole;           /* keeps all of each object, and not only what names it */
    json_t *objects;      /* NULL until something is read */
    char *skipped_folder; /* the first that was left out for want of `recursive`, or NULL */
} cli_files;

/*
 * Reads a file, a folder, or standard input for "-"; or, as kubectl does, a pattern or a list of
 * those with commas, unless a file has that very name. Fails if one holds no object at all.
 */
int cli_files_add(cli_files *files, const char *paths, ksettle_error **error);
void cli_files_free(cli_files *files);

/* Whether some object names a namespace other than `ns`. `note` then receives a sentence. */
bool cli_files_stray(const cli_files *files, const char *ns, char *note, size_t note_size);

/* Whether a file of this name is read when it is found in a folder. */
bool cli_is_manifest_name(const char *name);

#endif
