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

typedef enum input_type {
    GIVEN_FILE,
    INNER_FILE,
    GIVEN_FOLDER, /* it follows its files */
} input_type;

typedef struct input {
    input_type type;
    char path[];
} input;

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

static int read_file(const char *path, json_t *objects, ksettle_error **error)
{
    const size_t limit = (size_t)MAX_FILE_MIB << 20;
    ksettle__buffer data = {0};
    int failure;
    if (strcmp(path, "-") == 0)
        failure = ksettle__file_read_fd(STDIN_FILENO, limit, &data);
    else
        failure = ksettle__file_read(path, limit, &data);
    int rc;
    if (failure)
        rc = unreadable(name_of(path), failure, error);
    else
        rc = ksettle__manifest_each_in(&data, name_of(path), add_object, objects, error);
    ksettle__buffer_free(&data);
    return rc;
}

/*
 * The walk goes on after a fault, so that no input is missed and then overwritten by a result. This
 * is where to put an error: only the first is kept.
 */
static ksettle_error **fault(cli_targets *targets)
{
    return targets->fault ? NULL : &targets->fault;
}

static void add_input(cli_targets *targets, const char *path, input_type type)
{
    input *added = malloc(sizeof *added + strlen(path) + 1);
    if (!added || !ksettle__vector_push(&targets->inputs, added)) {
        free(added);
        ksettle__error_give(fault(targets), ksettle__error_nomem());
        return;
    }
    added->type = type;
    memcpy(added->path, path, strlen(path) + 1);
}

static bool is_manifest_name(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && (strcasecmp(dot, ".yaml") == 0 || strcasecmp(dot, ".yml") == 0 ||
                   strcasecmp(dot, ".json") == 0);
}

/* macOS leaves "._NAME" beside each file in an archive; a mounted ConfigMap has "..data". */
static int is_content(const struct dirent *entry)
{
    const char *name = entry->d_name;
    return name[0] != '.' || (name[1] != '\0' && name[1] != '.' && name[1] != '_');
}

/* As in kubectl, a link to a folder is not followed, so that there are no cycles. */
static void add_folder(cli_targets *targets, const char *path, cli_choice recursive)
{
    struct dirent **entries;
    const int count = scandir(path, &entries, is_content, alphasort);
    if (count < 0) {
        unreadable(path, errno, fault(targets));
        return;
    }
    const char *separator = path[strlen(path) - 1] == '/' ? "" : "/";
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        char *child = ksettle__text_new("%s%s%s", path, separator, name);
        const size_t before = targets->inputs.count;
        struct stat info;
        if (!child || lstat(child, &info) != 0) {
            unreadable(child, child ? errno : ENOMEM, fault(targets));
        } else if (!S_ISDIR(info.st_mode)) {
            if (is_manifest_name(name))
                add_input(targets, child, INNER_FILE);
        } else if (recursive == CLI_YES || (recursive == CLI_UNSAID && name[0] != '.')) {
            add_folder(targets, child, CLI_YES);
            /* `kubectl apply` does not read it, and `kubectl wait` does. */
            if (recursive == CLI_UNSAID && targets->inputs.count > before)
                (void)CLI_USAGE(
                    fault(targets),
                    "the folder %s has manifests too: -R reads them, and --recursive=false "
                    "leaves them out",
                    child);
        }
        free(child);
        free(entries[i]);
    }
    free(entries);
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static void add_path(cli_targets *targets, const char *path, cli_choice recursive)
{
    struct stat info;
    const bool is_folder =
        strcmp(path, "-") != 0 && stat(path, &info) == 0 && S_ISDIR(info.st_mode);
    if (is_folder)
        add_folder(targets, path, recursive);
    add_input(targets, path, is_folder ? GIVEN_FOLDER : GIVEN_FILE);
}

static void add_pattern(cli_targets *targets, const char *pattern, cli_choice recursive)
{
    glob_t found = {0};
    if (pattern && (ksettle__text_starts_with(pattern, "http://") ||
                    ksettle__text_starts_with(pattern, "https://")))
        (void)CLI_USAGE(fault(targets), "-f takes no URL: pipe `curl -fsSL URL` into -f -");
    else if (pattern && !*pattern)
        (void)CLI_USAGE(fault(targets), "a path in -f is empty; is a variable unset?");
    else if (pattern && (exists(pattern) || !strpbrk(pattern, "*?[")))
        add_path(targets, pattern, recursive);
    else if (!pattern || glob(pattern, GLOB_NOCHECK, NULL, &found) != 0)
        ksettle__error_give(fault(targets), ksettle__error_nomem());
    for (size_t i = 0; i < found.gl_pathc; i++)
        add_path(targets, found.gl_pathv[i], recursive);
    globfree(&found);
}

/* As in kubectl, -f takes a pattern or a list with commas, unless a file has that very name. */
int cli_targets_find(cli_targets *targets, const cli_arguments *arguments, ksettle_error **error)
{
    *targets = (cli_targets){0};
    for (size_t i = 0; i < arguments->files.count; i++) {
        const char *paths = arguments->files.items[i];
        const char *separators = exists(paths) ? "" : ",";
        do {
            const size_t length = strcspn(paths, separators);
            char *pattern = strndup(paths, length);
            add_pattern(targets, pattern, arguments->recursive);
            free(pattern);
            paths += length;
        } while (*paths++);
    }
    int rc = 0;
    for (size_t i = 0; !rc && i < targets->inputs.count; i++)
        rc = cli_results_check_input(arguments->result_paths,
                                     ((const input *)targets->inputs.items[i])->path, error);
    return rc;
}

/* Each path that was given must hold some object. */
static int read_files(cli_targets *targets, ksettle_error **error)
{
    if (targets->fault) {
        ksettle__error_give(error, ksettle_error_copy(targets->fault));
        return targets->fault->code;
    }
    if (targets->inputs.count && !(targets->objects = json_array()))
        return KSETTLE__NOMEM(error);
    int rc = 0;
    for (size_t i = 0, before = 0; !rc && i < targets->inputs.count; i++) {
        const input *each = targets->inputs.items[i];
        if (each->type != GIVEN_FOLDER)
            rc = read_file(each->path, targets->objects, error);
        if (rc || each->type == INNER_FILE)
            continue;
        if (json_array_size(targets->objects) == before)
            rc = CLI_USAGE(error, "%s holds no objects", name_of(each->path));
        before = json_array_size(targets->objects);
    }
    return rc;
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
    int rc = split(targets, &arguments->words, error);
    if (!rc)
        rc = check_words(&targets->words, arguments, error);
    return rc ? rc : read_files(targets, error);
}

void cli_targets_free(cli_targets *targets)
{
    free(targets->words.items);
    free(targets->storage);
    for (size_t i = 0; i < targets->inputs.count; i++)
        free(targets->inputs.items[i]);
    ksettle__vector_free(&targets->inputs);
    ksettle_error_free(targets->fault);
    json_decref(targets->objects);
    *targets = (cli_targets){0};
}
