#include "client/config/kubeconfig.h"

#include "base/file.h"
#include "base/text.h"
#include "client/config/entries.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct file {
    ksettle__yaml *yaml;
    ksettle__section root;
    struct file *next;
} file;

typedef struct loader {
    ksettle__settings *settings;
    const char *searched; /* the path or the list of paths, for messages */
    file *files;          /* in order of precedence */
} loader;

/* One of the three lists of named entries. */
typedef struct category {
    const char *list;
    const char *body;
} category;

static const category contexts = {"contexts", "context"};
static const category clusters = {"clusters", "cluster"};
static const category users = {"users", "user"};

static void parse_file(ksettle__settings *settings, const char *path, const ksettle__buffer *bytes,
                       file *out)
{
    ksettle_error *error = NULL;
    const int rc = ksettle__yaml_parse(bytes->data, bytes->size, path, &out->yaml, &error);
    out->root = (ksettle__section){settings, out->yaml, path, NULL};
    if (rc) {
        ksettle__settings_fail(
            settings,
            ksettle__error_new(rc == KSETTLE_ENOMEM ? rc : KSETTLE_ECONFIG, "%s", error->message));
        ksettle_error_free(error);
        return;
    }
    out->root.node = json_array_get(ksettle__yaml_documents(out->yaml), 0);
    const char *kind = ksettle__section_text(&out->root, "kind");
    if (out->root.node && !json_is_object(out->root.node))
        ksettle__section_fail(&out->root, NULL, "not a kubeconfig%s",
                              json_is_string(out->root.node) ? "; is it still in base64?" : "");
    else if (kind && strcmp(kind, "Config") != 0)
        ksettle__section_fail(&out->root, "kind", "not a kubeconfig: its kind must be Config");
}

static void add_file(loader *self, const char *path, bool required)
{
    ksettle__buffer bytes = {0};
    const int failure = ksettle__file_read(path, KSETTLE__YAML_MAX_BYTES, &bytes);
    file **end = &self->files;
    while (*end)
        end = &(*end)->next;

    if (failure == ENOMEM || (!failure && !(*end = calloc(1, sizeof **end))))
        ksettle__settings_fail(self->settings, ksettle__error_nomem());
    else if (!failure)
        parse_file(self->settings, path, &bytes, *end);
    else if (required || (failure != ENOENT && failure != ENOTDIR))
        ksettle__settings_fail(
            self->settings, ksettle__error_new(KSETTLE_ECONFIG, "cannot read the kubeconfig %s: %s",
                                               path, strerror(failure)));
    ksettle__buffer_free(&bytes);
}

static void add_listed_files(loader *self, const char *list)
{
    char *paths = ksettle__settings_format(self->settings, "%s", list);
    char *rest = NULL;
    for (char *path = paths ? strtok_r(paths, ":", &rest) : NULL; path && !self->settings->error;
         path = strtok_r(NULL, ":", &rest))
        add_file(self, path, false);
}

static void add_files(loader *self, const char *option)
{
    const bool required = option && *option;
    const char *home = getenv("HOME");
    self->searched = required ? option : getenv("KUBECONFIG");
    if (!self->searched || !*self->searched) {
        self->searched = ksettle__settings_format(self->settings, "%s/.kube/config",
                                                  ksettle__text_empty(home) ? "." : home);
        if (self->searched)
            add_file(self, self->searched, false);
    } else if (ksettle__looks_like_contents(self->searched)) {
        ksettle__settings_fail(self->settings,
                               ksettle__error_new(KSETTLE_ECONFIG,
                                                  "%s must be the path of a file, not its contents",
                                                  required ? "--kubeconfig" : "KUBECONFIG"));
    } else if (required) {
        add_file(self, option, true);
    } else {
        add_listed_files(self, self->searched);
    }
}

/* The first file that has the name gives the whole entry. */
static bool find(const loader *self, const category *among, const char *name,
                 ksettle__section *body)
{
    bool found = false;
    *body = (ksettle__section){.settings = self->settings};
    for (const file *each = self->files; each && name && !found; each = each->next) {
        ksettle__section item;
        for (size_t cursor = 0; ksettle__section_next(&each->root, among->list, &cursor, &item);) {
            if (!ksettle__text_equal(ksettle__section_text(&item, "name"), name))
                continue;
            if (found)
                ksettle__section_fail(&item, "name", "a second %s named \"%s\"", among->body, name);
            *body = ksettle__section_child(&item, among->body);
            found = true;
        }
    }
    return found;
}

static const char *closest_name(const loader *self, const category *among, const char *name)
{
    const char *closest = NULL;
    size_t fewest = SIZE_MAX;
    for (const file *each = self->files; each; each = each->next) {
        ksettle__section item;
        for (size_t cursor = 0; ksettle__section_next(&each->root, among->list, &cursor, &item);) {
            const char *known = ksettle__section_text(&item, "name");
            const size_t slips = known ? ksettle__text_distance(name, known) : SIZE_MAX;
            if (slips < fewest) {
                fewest = slips;
                closest = known;
            }
        }
    }
    return closest;
}

/* Fails if `name` is given and no file has it. */
static ksettle__section require(const loader *self, const category *among, const char *name)
{
    ksettle__section body;
    if (find(self, among, name, &body) || !name || self->settings->error)
        return body;
    const char *closest = closest_name(self, among, name);
    ksettle__settings_fail(self->settings,
                           ksettle__error_new(KSETTLE_ECONFIG, "no %s named \"%s\" in %s%s%s%s",
                                              among->body, name, self->searched,
                                              closest ? "; did you mean \"" : "",
                                              closest ? closest : "", closest ? "\"?" : ""));
    return body;
}

static const char *context_name(const loader *self, const char *option)
{
    const char *name = ksettle__text_empty(option) ? NULL : option;
    for (const file *each = self->files; each && !name; each = each->next)
        name = ksettle__section_text(&each->root, "current-context");
    return name;
}

/* As in kubectl, a context may name a user that does not exist, and an option may not. */
static ksettle__section choose_user(const loader *self, const ksettle__section *context,
                                    const char *option, const ksettle__logger *logger)
{
    if (!ksettle__text_empty(option))
        return require(self, &users, option);
    const char *name = ksettle__section_text(context, "user");
    ksettle__section user;
    if (!find(self, &users, name, &user) && name && !self->settings->error)
        ksettle__log(logger, KSETTLE_LOG_WARNING, "no user named \"%s\" in %s", name,
                     self->searched);
    return user;
}

static const char *choose(const loader *self, const ksettle_client_opts *opts,
                          const ksettle__logger *logger)
{
    ksettle__settings *settings = self->settings;
    const char *name = context_name(self, opts->context);
    const ksettle__section context = require(self, &contexts, name);
    settings->endpoint.ns = ksettle__section_copy(&context, "namespace");

    const char *cluster_name = ksettle__text_empty(opts->cluster)
                                   ? ksettle__section_text(&context, "cluster")
                                   : opts->cluster;
    const bool optional = ksettle__text_empty(opts->cluster) && !ksettle__text_empty(opts->server);
    ksettle__section cluster;
    if (optional)
        find(self, &clusters, cluster_name, &cluster);
    else
        cluster = require(self, &clusters, cluster_name);
    ksettle__read_cluster(&cluster);
    const ksettle__section user = choose_user(self, &context, opts->user, logger);
    ksettle__read_user(&user);

    if (settings->endpoint.server)
        return NULL;
    if (cluster_name)
        return ksettle__settings_format(settings, "the cluster \"%s\" in %s has no server",
                                        cluster_name, self->searched);
    if (name)
        return ksettle__settings_format(settings, "the context \"%s\" in %s names no cluster", name,
                                        self->searched);
    return self->files
               ? ksettle__settings_format(settings,
                                          "%s has no current-context; set one, or pass --context",
                                          self->searched)
               : ksettle__settings_format(
                     settings,
                     "%s does not exist; set KUBECONFIG, or pass --kubeconfig or --server",
                     self->searched);
}

const char *ksettle__kubeconfig_load(ksettle__settings *settings, const ksettle_client_opts *opts,
                                     const ksettle__logger *logger)
{
    loader self = {.settings = settings};
    add_files(&self, opts->kubeconfig);
    const char *missing = settings->error ? NULL : choose(&self, opts, logger);
    while (self.files) {
        file *first = self.files;
        self.files = first->next;
        ksettle__yaml_free(first->yaml);
        free(first);
    }
    return missing;
}
