/* The policy on credential plugins in kubectl's preferences. The rest of that file is not read. */
#include "base/error.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "client/config/plugin.h"
#include "client/config/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define GROUP "kubectl.config.k8s.io/"
#define POLICY "credentialPluginPolicy"
#define ALLOWLIST "credentialPluginAllowlist"

enum {
    LARGEST_FILE = 4 * 1024 * 1024
};

/* Drops "//", "." and "NAME/.." from an absolute path in place, without looking at the disk. */
static void clean_path(char *path)
{
    size_t kept = 0;
    for (const char *at = path; *(at += strspn(at, "/"));) {
        const size_t size = strcspn(at, "/");
        if (size == 2 && strncmp(at, "..", 2) == 0) {
            while (kept > 0 && path[--kept] != '/')
                continue;
        } else if (size != 1 || *at != '.') {
            path[kept++] = '/';
            memmove(path + kept, at, size);
            kept += size;
        }
        at += size;
    }
    path[kept] = '\0';
}

/* The absolute path that a command stands for, owned by the settings; NULL if it is not on PATH. */
static const char *locate(ksettle__settings *settings, const char *command)
{
    char found[PATH_MAX];
    const char *place = ksettle__plugin_find(command, found);
    if (*place != '/')
        return NULL;
    char *path = ksettle__settings_format(settings, "%s", place);
    if (path)
        clean_path(path);
    return path;
}

/* `name` is how Kubernetes 1.35 spelt `command`. */
static const char *read_entry(const ksettle__section *entry)
{
    const char *command = ksettle__section_text(entry, "command");
    const char *name = ksettle__section_text(entry, "name");
    if (command && name && strcmp(command, name) != 0)
        ksettle__section_fail(entry, "name", "name and command differ; keep only command");
    else if (!command && !name)
        ksettle__section_fail(entry, NULL, "an entry of " ALLOWLIST " needs a command");
    return ksettle__text_or(command, name);
}

static void apply_allowlist(const ksettle__section *preference)
{
    ksettle__settings *settings = preference->settings;
    const char *command = settings->exec.words.items[0];
    const char *path = locate(settings, command);
    size_t count = 0;
    ksettle__section entry;
    for (size_t cursor = 0; ksettle__section_next(preference, ALLOWLIST, &cursor, &entry);
         count++) {
        const char *allowed = read_entry(&entry);
        if (path && allowed && ksettle__text_equal(locate(settings, allowed), path))
            settings->exec.path = path;
    }
    if (count == 0)
        ksettle__section_fail(preference, POLICY,
                              "the policy Allowlist needs a " ALLOWLIST " with an entry");
    else if (!path)
        ksettle__section_fail(
            preference, ALLOWLIST,
            "the credential plugin %s is not on PATH, so " ALLOWLIST " cannot allow it", command);
    else if (!settings->exec.path)
        ksettle__section_fail(preference, ALLOWLIST,
                              "the credential plugin %s is not in " ALLOWLIST, path);
}

static void apply_policy(const ksettle__section *preference)
{
    const char *policy = ksettle__section_text(preference, POLICY);
    const json_t *allowlist = json_object_get(preference->node, ALLOWLIST);
    if (ksettle__text_equal(policy, "Allowlist"))
        apply_allowlist(preference);
    else if (ksettle__text_equal(policy, "DenyAll"))
        ksettle__section_fail(preference, POLICY,
                              POLICY " is DenyAll, so the credential plugin %s may not run",
                              (const char *)preference->settings->exec.words.items[0]);
    else if (policy && strcmp(policy, "AllowAll") != 0)
        ksettle__section_fail(preference, POLICY, POLICY " must be AllowAll, DenyAll or Allowlist");
    else if (allowlist && !json_is_null(allowlist))
        ksettle__section_fail(preference, ALLOWLIST, ALLOWLIST " needs `" POLICY ": Allowlist`");
}

static bool has_text(const json_t *node, const char *key, const char *text)
{
    return strcmp(ksettle__json_text_at(node, key), text) == 0;
}

/* The first Preference of a known version counts. False if there are documents, but no such one. */
static bool apply_first(ksettle__settings *settings, const ksettle__yaml *yaml, const char *path,
                        const ksettle__logger *logger)
{
    const json_t *documents = ksettle__yaml_documents(yaml);
    for (size_t i = 0; i < json_array_size(documents); i++) {
        json_t *node = json_array_get(documents, i);
        if (!has_text(node, "kind", "Preference"))
            continue;
        if (has_text(node, "apiVersion", GROUP "v1beta1")) {
            apply_policy(&(ksettle__section){settings, yaml, path, node});
            return true;
        }
        if (has_text(node, "apiVersion", GROUP "v1alpha1")) {
            if (json_object_get(node, POLICY))
                ksettle__log(logger, KSETTLE_LOG_WARNING,
                             "%s: " POLICY " is ignored, as it needs the version v1beta1", path);
            return true;
        }
    }
    return json_array_size(documents) == 0;
}

/* Gives why the file cannot be used, or NULL. */
static ksettle_error *apply_file(ksettle__settings *settings, const char *path, bool required,
                                 const ksettle__logger *logger)
{
    ksettle__buffer bytes = {0};
    ksettle__yaml *yaml = NULL;
    ksettle_error *error = NULL;
    const int failure = ksettle__file_read(path, LARGEST_FILE, &bytes);
    if (failure == ENOMEM)
        error = ksettle__error_nomem();
    else if (failure && (required || (failure != ENOENT && failure != ENOTDIR)))
        error = ksettle__error_new(KSETTLE_ECONFIG, "cannot read the kuberc %s: %s", path,
                                   strerror(failure));
    else if (!failure && !ksettle__yaml_parse(bytes.data, bytes.size, path, &yaml, &error) &&
             !apply_first(settings, yaml, path, logger))
        error = ksettle__error_new(
            KSETTLE_ECONFIG, "%s: not a kuberc: expected a Preference of " GROUP "v1beta1", path);
    ksettle__yaml_free(yaml);
    ksettle__buffer_free(&bytes);
    return error;
}

/* As in kubectl, a file that was named must be usable, and the default one only gets a warning. */
void ksettle__kuberc_apply(ksettle__settings *settings, const char *option,
                           const ksettle__logger *logger)
{
    const char *feature = getenv("KUBECTL_KUBERC");
    const char *variable = getenv("KUBERC");
    if (feature && strcasecmp(feature, "false") == 0)
        return;
    if (ksettle__text_equal(variable, "off")) {
        if (!ksettle__text_empty(option))
            ksettle__settings_refuse(settings, "--kuberc cannot be used with KUBERC=off");
        return;
    }
    const char *path = ksettle__text_or(option, variable);
    const bool required = !ksettle__text_empty(path);
    if (!required)
        path = ksettle__settings_home_file(settings, "kuberc");
    if (!path)
        return;
    ksettle_error *error = apply_file(settings, path, required, logger);
    if (!error)
        return;
    if (error->code == KSETTLE_ENOMEM)
        ksettle__settings_nomem(settings);
    else if (required)
        ksettle__settings_refuse(settings, "%s", error->message);
    else
        ksettle__log(logger, KSETTLE_LOG_WARNING, "no policy on plugins applies: %s",
                     error->message);
    ksettle_error_free(error);
}
