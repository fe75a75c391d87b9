#include "cli/targets.h"

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/output.h"
#include "object/object.h"

#include <dirent.h>
#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#define STANDARD_INPUT "standard input"
#define SPACE " \t\r\n"

enum {
    MAX_FILE_MIB = 256, /* ends an endless pipe; the parser has limits of its own */
};

static int unreadable(const char *name, int failure, ksettle_error **error)
{
    if (failure == ENOMEM)
        return KSETTLE__NOMEM(error);
    if (failure == EFBIG)
        return CLI_USAGE(error, "%s is larger than %d MiB", name, MAX_FILE_MIB);
    return CLI_USAGE(error, "cannot read %s: %s", name, strerror(failure));
}

/* The gate takes a manifest as its text too: see gate/private.h. */
static int add_object(json_t *object, void *objects, ksettle_error **error)
{
    ksettle__buffer text = {0};
    const bool added = ksettle__buffer_put_json(&text, object, 0) &&
                       ksettle__json_append(objects, json_stringn_nocheck(text.data, text.size));
    ksettle__buffer_free(&text);
    return added ? 0 : KSETTLE__NOMEM(error);
}

static const char *name_of(const char *path)
{
    if (strcmp(path, "-") == 0)
        return STANDARD_INPUT;
    return path;
}

static int add_file(cli_files *files, const char *path, ksettle_error **error)
{
    const char *name = name_of(path);
    const size_t limit = (size_t)MAX_FILE_MIB << 20;
    if (cli_results_check_input(files->result_paths, path, error)) {
        files->overwrites = true;
        return KSETTLE_EINVAL;
    }
    files->count++;
    if (files->names_only)
        return 0;
    ksettle__buffer data = {0};
    int failure;
    if (strcmp(path, "-") == 0)
        failure = ksettle__file_read_fd(STDIN_FILENO, limit, &data);
    else
        failure = ksettle__file_read(path, limit, &data);
    int rc;
    if (failure)
        rc = unreadable(name, failure, error);
    else
        rc = ksettle__manifest_each_in(&data, name, add_object, files->objects, error);
    ksettle__buffer_free(&data);
    return rc;
}

static bool is_manifest_name(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && (strcasecmp(dot, ".yaml") == 0 || strcasecmp(dot, ".yml") == 0 ||
                   strcasecmp(dot, ".json") == 0);
}

static int add_folder(cli_files *files, const char *path, ksettle_error **error);

/* As in kubectl, a link to a folder is not followed, so that there are no cycles. */
static int add_entry(cli_files *files, const char *path, const char *name, ksettle_error **error)
{
    struct stat info;
    if (lstat(path, &info) != 0)
        return unreadable(path, errno, error);
    if (!S_ISDIR(info.st_mode) && is_manifest_name(name))
        return add_file(files, path, error);
    if (!S_ISDIR(info.st_mode))
        return 0;
    if (files->recursive == CLI_YES)
        return add_folder(files, path, error);
    if (files->recursive == CLI_NO || name[0] == '.')
        return 0;

    /* `kubectl apply` does not read it, and `kubectl wait` does. */
    cli_files inner = {
        .recursive = CLI_YES, .names_only = true, .result_paths = files->result_paths};
    const int rc = add_folder(&inner, path, error);
    if (rc || !inner.count)
        return rc;
    return CLI_USAGE(
        error,
        "the folder %s has manifests too: -R reads them, and --recursive=false leaves them out",
        path);
}

/* macOS leaves "._NAME" beside each file in an archive; a mounted ConfigMap has "..data". */
static int is_content(const struct dirent *entry)
{
    const char *name = entry->d_name;
    return name[0] != '.' || (name[1] != '\0' && name[1] != '.' && name[1] != '_');
}

static int add_folder(cli_files *files, const char *path, ksettle_error **error)
{
    struct dirent **entries;
    const int count = scandir(path, &entries, is_content, alphasort);
    if (count < 0)
        return unreadable(path, errno, error);
    const char *separator = path[strlen(path) - 1] == '/' ? "" : "/";
    int rc = 0;
    for (int i = 0; !rc && i < count; i++) {
        char *child = ksettle__text_new("%s%s%s", path, separator, entries[i]->d_name);
        if (child)
            rc = add_entry(files, child, entries[i]->d_name, error);
        else
            rc = KSETTLE__NOMEM(error);
        free(child);
    }
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    return rc;
}

static int add_path(cli_files *files, const char *path, ksettle_error **error)
{
    const size_t before = json_array_size(files->objects);
    struct stat info;
    const bool folder = strcmp(path, "-") != 0 && stat(path, &info) == 0 && S_ISDIR(info.st_mode);
    int rc;
    if (folder)
        rc = add_folder(files, path, error);
    else
        rc = add_file(files, path, error);
    if (rc || files->names_only || json_array_size(files->objects) > before)
        return rc;
    return CLI_USAGE(error, "%s holds no objects", name_of(path));
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static int add_pattern(cli_files *files, const char *pattern, ksettle_error **error)
{
    if (ksettle__text_starts_with(pattern, "http://") ||
        ksettle__text_starts_with(pattern, "https://"))
        return CLI_USAGE(error, "-f takes no URL: pipe `curl -fsSL URL` into -f -");
    if (!*pattern)
        return CLI_USAGE(error, "a path in -f is empty; is a variable unset?");
    if (exists(pattern) || !strpbrk(pattern, "*?["))
        return add_path(files, pattern, error);
    glob_t found = {0};
    int rc = 0;
    if (glob(pattern, GLOB_NOCHECK, NULL, &found) != 0)
        rc = KSETTLE__NOMEM(error);
    for (size_t i = 0; !rc && i < found.gl_pathc; i++)
        rc = add_path(files, found.gl_pathv[i], error);
    globfree(&found);
    return rc;
}

/*
 * Reads a file, a folder, or standard input for "-"; or, as kubectl does, a pattern or a list of
 * those with commas, unless a file has that very name. Fails if one holds no object at all.
 */
static int add_paths(cli_files *files, const char *paths, ksettle_error **error)
{
    if (!files->objects && !(files->objects = json_array()))
        return KSETTLE__NOMEM(error);
    if (exists(paths))
        return add_pattern(files, paths, error);
    for (;; paths++) {
        const size_t length = strcspn(paths, ",");
        char *pattern = strndup(paths, length);
        if (!pattern)
            return KSETTLE__NOMEM(error);
        const int rc = add_pattern(files, pattern, error);
        free(pattern);
        paths += length;
        if (rc || !*paths)
            return rc;
    }
}

int cli_targets_check_results(const cli_arguments *arguments, ksettle_error **error)
{
    cli_files files = {.recursive = arguments->recursive == CLI_YES ? CLI_YES : CLI_NO,
                       .names_only = true,
                       .result_paths = arguments->result_paths};
    ksettle_error *found = NULL;
    bool may_overwrite = false; /* only a file that is there can be an input */
    for (size_t kind = 0; kind < CLI_RESULT_KINDS; kind++)
        may_overwrite |= files.result_paths[kind] && exists(files.result_paths[kind]);
    for (size_t i = 0; may_overwrite && !files.overwrites && i < arguments->files.count; i++) {
        ksettle_error_free(found); /* any other is reported once the files are read */
        found = NULL;
        add_paths(&files, arguments->files.items[i], &found);
    }
    json_decref(files.objects);
    if (files.overwrites)
        *error = found;
    else
        ksettle_error_free(found);
    return files.overwrites ? KSETTLE_EINVAL : 0;
}

/* One argument may hold many words, as "$(kubectl apply -o name)" in quotes does. */
static int split(cli_targets *targets, const cli_list *given, ksettle_error **error)
{
    if (!(targets->storage = (void *)ksettle__list_copy(given->items)))
        return KSETTLE__NOMEM(error);
    for (char **argument = targets->storage; *argument; argument++) {
        char *rest;
        const char *word = strtok_r(*argument, SPACE, &rest);
        if (!word)
            return CLI_USAGE(error, "a target is empty; is a variable unset?");
        for (; word; word = strtok_r(NULL, SPACE, &rest)) {
            if (!cli_list_push(&targets->words, word))
                return KSETTLE__NOMEM(error);
        }
    }
    return 0;
}

/* A given flag that needs a kind, or NULL. With `of_files`, those that apply to -f do not count. */
static const char *selecting_flag(const cli_arguments *arguments, bool of_files)
{
    if (arguments->gate.field_selector)
        return "--field-selector";
    if (arguments->gate.min_objects > 0)
        return "--min-objects";
    if (of_files)
        return NULL;
    if (arguments->gate.label_selector)
        return "--selector";
    if (arguments->all)
        return "--all";
    return NULL;
}

/* The gate could not name the flags in these mistakes, or would wait until it timed out. */
static int check_words(const cli_list *words, const cli_arguments *arguments, ksettle_error **error)
{
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (strcmp(word, "-") == 0 || (is_manifest_name(word) && access(word, F_OK) == 0))
            return CLI_USAGE(error, "\"%s\" is a file: put -f before it", word);
    }
    const bool files = arguments->files.count > 0;
    const bool helm = arguments->helm_releases.count > 0;
    const bool names = words->count > 1 || (words->count == 1 && strchr(words->items[0], '/'));
    const char *flag = selecting_flag(arguments, files && words->count == 0);
    if (arguments->local && (words->count > 0 || helm || !files))
        return CLI_USAGE(error, "--local judges the objects in -f FILE, and takes no other target");
    if (flag && words->count == 0)
        return CLI_USAGE(error, "%s needs a kind to choose from, such as deploy or deploy,sts%s",
                         flag, files ? "; it does not apply to -f" : "");
    if (arguments->gate.match_images && !files)
        return CLI_USAGE(error, "--match-images needs -f FILE; without a file, use --image REF");
    if (flag && names)
        return CLI_USAGE(error, "%s cannot go with names: give the kind alone", flag);
    if (arguments->all_namespaces && names)
        return CLI_USAGE(error, "--all-namespaces cannot go with names: use -n, or "
                                "--field-selector metadata.name=NAME");
    if (arguments->all_namespaces && helm)
        return CLI_USAGE(error, "--all-namespaces cannot go with --helm: use -n");
    if (words->count == 0 && !files && !helm)
        return CLI_USAGE(error,
                         "no targets: give KIND/NAME, KIND -l SELECTOR, -f FILE or --helm NAME");
    return 0;
}

int cli_targets_read(cli_targets *targets, const cli_arguments *arguments, ksettle_error **error)
{
    *targets = (cli_targets){
        .files = {.recursive = arguments->recursive, .result_paths = arguments->result_paths}};
    int rc = split(targets, &arguments->words, error);
    if (!rc)
        rc = check_words(&targets->words, arguments, error);
    for (size_t i = 0; !rc && i < arguments->files.count; i++)
        rc = add_paths(&targets->files, arguments->files.items[i], error);
    return rc;
}

void cli_targets_free(cli_targets *targets)
{
    free(targets->words.items);
    free(targets->storage);
    json_decref(targets->files.objects);
    *targets = (cli_targets){0};
}
