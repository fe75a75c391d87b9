#include "cli/files.h"

#include "base/file.h"
#include "base/text.h"
#include "cli/exit_code.h"
#include "cli/slim.h"

#include <dirent.h>
#include <errno.h>
#include <glob.h>
#include <ksettle/object.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#define STANDARD_INPUT "standard input"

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

static int add_object(json_t *object, void *arg, ksettle_error **error)
{
    cli_files *files = arg;
    json_t *kept = files->whole ? json_incref(object) : cli_slim_manifest(object);
    return json_array_append_new(files->objects, kept) ? KSETTLE__NOMEM(error) : 0;
}

/* A NULL `path` is standard input. */
static int add_file(cli_files *files, const char *path, ksettle_error **error)
{
    const char *name = path ? path : STANDARD_INPUT;
    const size_t limit = (size_t)MAX_FILE_MIB << 20;
    ksettle__buffer data = {0};
    const int failure = path ? ksettle__file_read(path, limit, &data)
                             : ksettle__file_read_fd(STDIN_FILENO, limit, &data);
    int rc;
    if (failure)
        rc = unreadable(name, failure, error);
    else
        rc = ksettle_manifest_each(ksettle__buffer_text(&data), data.size, name, add_object, files,
                                   error);
    ksettle__buffer_free(&data);
    return rc;
}

bool cli_is_manifest_name(const char *name)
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
    if (!S_ISDIR(info.st_mode))
        return cli_is_manifest_name(name) ? add_file(files, path, error) : 0;
    if (files->recursive)
        return add_folder(files, path, error);
    if (name[0] == '.' || files->skipped_folder)
        return 0;
    return ksettle__text_copy(&files->skipped_folder, path) ? 0 : KSETTLE__NOMEM(error);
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
        rc = child ? add_entry(files, child, entries[i]->d_name, error) : KSETTLE__NOMEM(error);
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
    const bool piped = strcmp(path, "-") == 0;
    const char *name = piped ? STANDARD_INPUT : path;
    struct stat info;
    const bool folder = !piped && stat(path, &info) == 0 && S_ISDIR(info.st_mode);
    const int rc =
        folder ? add_folder(files, path, error) : add_file(files, piped ? NULL : path, error);
    if (rc || json_array_size(files->objects) > before)
        return rc;
    return CLI_USAGE(error, "%s holds no objects%s", name,
                     folder && files->skipped_folder ? "; -R reads the folders inside it" : "");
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
    int rc = glob(pattern, GLOB_NOCHECK, NULL, &found) == 0 ? 0 : KSETTLE__NOMEM(error);
    for (size_t i = 0; !rc && i < found.gl_pathc; i++)
        rc = add_path(files, found.gl_pathv[i], error);
    globfree(&found);
    return rc;
}

int cli_files_add(cli_files *files, const char *paths, ksettle_error **error)
{
    if (!files->objects && !(files->objects = json_array()))
        return KSETTLE__NOMEM(error);
    const char *separators = exists(paths) ? "" : ",";
    for (;; paths++) {
        const size_t length = strcspn(paths, separators);
        char *pattern = strndup(paths, length);
        const int rc = pattern ? add_pattern(files, pattern, error) : KSETTLE__NOMEM(error);
        free(pattern);
        paths += length;
        if (rc || !*paths)
            return rc;
    }
}

static const char *metadata_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(json_object_get(object, "metadata"), key));
}

bool cli_files_stray(const cli_files *files, const char *ns, char *note, size_t note_size)
{
    const json_t *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(files->objects); i++) {
        const json_t *object = json_array_get(files->objects, i);
        const char *own = metadata_text(object, "namespace");
        if (ksettle__text_empty(own) || strcmp(own, ns) == 0)
            continue;
        if (count++ == 0)
            first = object;
    }
    if (count == 0)
        return false;
    char others[64] = "";
    if (count > 1)
        ksettle__text_format(others, sizeof others, " (and to %zu more)", count - 1);
    ksettle__text_format(note, note_size,
                         "-n %s does not apply to %s %s%s: its file puts it in the namespace %s",
                         ns, json_string_value(json_object_get(first, "kind")),
                         metadata_text(first, "name"), others, metadata_text(first, "namespace"));
    return true;
}

void cli_files_free(cli_files *files)
{
    json_decref(files->objects);
    free(files->skipped_folder);
}
