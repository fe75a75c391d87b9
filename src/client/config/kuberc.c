/*
 * The policy on credential plugins in kubectl's preferences. The rest of that file is not read.
 * Where kubectl would warn of a mistake and run the plugin, this refuses to run it.
 */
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
#include <sys/stat.h>
#include <unistd.h>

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
    settings->exec.path = NULL;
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
    for (void *at = json_object_iter(preference->node); at;
         at = json_object_iter_next(preference->node, at)) {
        const char *key = json_object_iter_key(at);
        const json_t *entries = json_object_iter_value(at);
        if (strcmp(key, POLICY) != 0 &&
            (strstr(key, "olicy") || ksettle__text_distance(key, POLICY) != SIZE_MAX))
            ksettle__section_fail(preference, key, "unknown key %s; did you mean " POLICY "?", key);
        for (size_t i = 0; i < json_array_size(entries); i++)
            if (json_object_get(json_array_get(entries, i), POLICY))
                ksettle__section_fail(preference, key, POLICY " is indented under %s", key);
    }
    if (ksettle__yaml_repeated(preference->yaml, preference->node, POLICY))
        ksettle__section_fail(preference, POLICY, POLICY " is given twice");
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

/* Which document a kubectl takes depends on its version, so each must allow the plugin. */
static void apply_documents(ksettle__settings *settings, const ksettle__yaml *yaml,
                            const char *path)
{
    const json_t *documents = ksettle__yaml_documents(yaml);
    bool is_kuberc = json_array_size(documents) == 0;
    for (size_t i = 0; i < json_array_size(documents); i++) {
        json_t *node = json_array_get(documents, i);
        const char *version = ksettle__json_text_at(node, "apiVersion");
        is_kuberc |= strcmp(ksettle__json_text_at(node, "kind"), "Preference") == 0 &&
                     ksettle__text_starts_with(version, GROUP "v1");
        apply_policy(&(ksettle__section){settings, yaml, path, node});
    }
    if (!is_kuberc)
        ksettle__settings_refuse(settings, "%s: not a kuberc: expected a Preference of " GROUP "v1",
                                 path);
}

static void apply_file(ksettle__settings *settings, const char *path)
{
    ksettle__buffer bytes = {0};
    ksettle__yaml *yaml = NULL;
    ksettle_error *error = NULL;
    const int failure = ksettle__file_read(path, LARGEST_FILE, &bytes);
    int rc = 0;
    if (!failure)
        rc = ksettle__yaml_parse(bytes.data, bytes.size, path, &yaml, &error);
    if (failure == ENOMEM || rc == KSETTLE_ENOMEM)
        ksettle__settings_nomem(settings);
    else if (failure)
        ksettle__settings_refuse(settings, "cannot read the kuberc %s: %s", path,
                                 strerror(failure));
    else if (rc)
        ksettle__settings_refuse(settings, "%s", error->message);
    else
        apply_documents(settings, yaml, path);
    ksettle_error_free(error);
    ksettle__yaml_free(yaml);
    ksettle__buffer_free(&bytes);
}

void ksettle__kuberc_apply(ksettle__settings *settings, const char *option)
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
    if (ksettle__text_empty(path)) {
        path = ksettle__settings_home_file(settings, "kuberc");
        /* A home folder that cannot be entered has none, but a link that leads nowhere is a slip.
         */
        struct stat info;
        if (!path ||
            (lstat(path, &info) != 0 && (errno == ENOENT || errno == ENOTDIR || errno == EACCES)))
            return;
    }
    apply_file(settings, path);
}
