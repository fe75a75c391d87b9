/*
 * Loads the settings as kubectl does: merges the kubeconfig files, reads the chosen cluster and
 * user, falls back on the pod's account, lays the options over that, and checks the result.
 */
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "client/config/settings.h"
#include "object/base64.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define EXEC_GROUP "client.authentication.k8s.io"

enum {
    NAMESPACE_FILE_MAX = 4096
};

static void read_path(const ksettle__section *section, const char *key,
                      ksettle__part_source *source)
{
    const char *path = ksettle__section_text(section, key);
    if (path)
        *source = ksettle__settings_file(section->settings, ksettle__section_origin(section, key),
                                         section->path, path);
}

static void read_pem(const ksettle__section *section, const char *key, const char *data_key,
                     ksettle__part part)
{
    ksettle__settings *settings = section->settings;
    ksettle__part_source *source = &settings->sources[part];
    read_path(section, key, source);
    const char *data = ksettle__section_text(section, data_key);
    if (!data)
        return;
    if (source->path)
        ksettle__section_fail(section, data_key, "%s and %s are both set; keep one", key, data_key);
    if (strcmp(data, "DATA+OMITTED") == 0)
        ksettle__section_fail(section, data_key,
                              "%s was left out: `kubectl config view` needs --raw", data_key);

    ksettle__buffer decoded = {0};
    if (ksettle__decode_base64(data, &decoded))
        source->text = ksettle__settings_format(settings, "%s", ksettle__buffer_text(&decoded));
    else if (decoded.failed)
        ksettle__settings_nomem(settings);
    else
        ksettle__section_fail(section, data_key, "%s is not base64", data_key);
    source->origin = ksettle__section_origin(section, data_key);
    ksettle__buffer_free(&decoded);
}

static void read_cluster(const ksettle__section *cluster)
{
    ksettle__settings *settings = cluster->settings;
    ksettle__endpoint *endpoint = &settings->endpoint;
    endpoint->server = ksettle__section_copy(cluster, "server");
    endpoint->proxy_url = ksettle__section_copy(cluster, "proxy-url");
    endpoint->tls_server_name = ksettle__section_copy(cluster, "tls-server-name");
    endpoint->insecure = ksettle__section_flag(cluster, "insecure-skip-tls-verify");
    endpoint->disable_compression = ksettle__section_flag(cluster, "disable-compression");
    read_pem(cluster, "certificate-authority", "certificate-authority-data", KSETTLE__PART_CA);

    ksettle__section item;
    for (size_t cursor = 0; ksettle__section_next(cluster, "extensions", &cursor, &item);)
        if (ksettle__text_equal(ksettle__section_text(&item, "name"), EXEC_GROUP "/exec") &&
            !settings->exec.cluster_config)
            settings->exec.cluster_config = json_incref(json_object_get(item.node, "extension"));
}

static ksettle__interaction read_interaction(const ksettle__section *exec, const char *api_version)
{
    const char *mode = ksettle__section_text(exec, "interactiveMode");
    if (ksettle__text_equal(mode, "Never"))
        return KSETTLE__INTERACT_NEVER;
    if (ksettle__text_equal(mode, "Always"))
        return KSETTLE__INTERACT_ALWAYS;
    const bool optional = !ksettle__text_equal(api_version, EXEC_GROUP "/v1");
    if (!ksettle__text_equal(mode, "IfAvailable") && (mode || !optional))
        ksettle__section_fail(exec, "interactiveMode",
                              "exec needs an interactiveMode of Never, IfAvailable or Always");
    return KSETTLE__INTERACT_IF_AVAILABLE;
}

static void read_exec(const ksettle__section *section)
{
    ksettle__settings *settings = section->settings;
    ksettle__exec *exec = &settings->exec;
    const char *command = ksettle__section_text(section, "command");
    if (!command) {
        ksettle__section_fail(section, "command", "exec needs a command");
        return;
    }
    exec->api_version = ksettle__section_copy(section, "apiVersion");
    if (!ksettle__text_equal(exec->api_version, EXEC_GROUP "/v1") &&
        !ksettle__text_equal(exec->api_version, EXEC_GROUP "/v1beta1"))
        ksettle__section_fail(section, "apiVersion",
                              "exec needs the apiVersion " EXEC_GROUP "/v1 or v1beta1");
    exec->interaction = read_interaction(section, exec->api_version);
    exec->install_hint = ksettle__section_copy(section, "installHint");
    exec->provide_cluster_info = ksettle__section_flag(section, "provideClusterInfo");

    char *program;
    if (strchr(command, '/'))
        program = ksettle__settings_path(settings, section->path, command);
    else
        program = ksettle__settings_format(settings, "%s", command);
    ksettle__settings_push(settings, &exec->words, program);
    ksettle__section_strings(section, "args", NULL, &exec->words);
    ksettle__settings_push(settings, &exec->words, NULL);

    ksettle__section item;
    for (size_t cursor = 0; ksettle__section_next(section, "env", &cursor, &item);) {
        const char *name = ksettle__section_text(&item, "name");
        const char *value = ksettle__text_or(ksettle__section_text(&item, "value"), "");
        if (!name)
            ksettle__section_fail(&item, NULL, "an env entry needs a name");
        else
            ksettle__settings_push(settings, &exec->env,
                                   ksettle__settings_format(settings, "%s=%s", name, value));
    }
}

static void read_token(const ksettle__section *section, const char *key)
{
    ksettle__part_source *source = &section->settings->sources[KSETTLE__PART_TOKEN];
    source->text = ksettle__section_copy(section, key);
    if (source->text && !source->path)
        source->origin = ksettle__section_origin(section, key);
}

static void read_auth_provider(const ksettle__section *user)
{
    ksettle__settings *settings = user->settings;
    const ksettle__section provider = ksettle__section_child(user, "auth-provider");
    if (!provider.node || settings->sources[KSETTLE__PART_TOKEN].origin)
        return;
    const ksettle__section config = ksettle__section_child(&provider, "config");
    if (ksettle__text_equal(ksettle__section_text(&provider, "name"), "oidc"))
        read_token(&config, "id-token");
    if (!settings->sources[KSETTLE__PART_TOKEN].origin)
        settings->auth_provider = ksettle__section_origin(user, "auth-provider");
}

static void read_impersonation(const ksettle__section *user)
{
    ksettle__settings *settings = user->settings;
    settings->as_user = ksettle__section_copy(user, "as");
    settings->as_uid = ksettle__section_copy(user, "as-uid");
    ksettle__section_strings(user, "as-groups", NULL, &settings->as_groups);

    const ksettle__section extra = ksettle__section_child(user, "as-user-extra");
    for (void *at = json_object_iter(extra.node); at; at = json_object_iter_next(extra.node, at)) {
        const char *key = json_object_iter_key(at);
        ksettle__section_strings(&extra, key, key, &settings->as_extras);
    }
}

static void read_user(const ksettle__section *user)
{
    ksettle__settings *settings = user->settings;
    read_path(user, "tokenFile", &settings->sources[KSETTLE__PART_TOKEN]);
    read_token(user, "token");
    read_pem(user, "client-certificate", "client-certificate-data", KSETTLE__PART_CERTIFICATE);
    read_pem(user, "client-key", "client-key-data", KSETTLE__PART_KEY);
    settings->username = ksettle__section_copy(user, "username");
    settings->password = ksettle__section_copy(user, "password");
    read_impersonation(user);

    const ksettle__section exec = ksettle__section_child(user, "exec");
    if (exec.node)
        read_exec(&exec);
    if (exec.node && ksettle__section_child(user, "auth-provider").node)
        ksettle__section_fail(user, "exec", "exec and auth-provider are both set; keep one");
    read_auth_provider(user);
}

typedef struct kubeconfig_file {
    ksettle__yaml *yaml;
    ksettle__section root;
    struct kubeconfig_file *next;
} kubeconfig_file;

typedef struct kubeconfig_loader {
    ksettle__settings *settings;
    const char *searched;   /* the path or the list of paths, for messages */
    kubeconfig_file *files; /* in order of precedence */
} kubeconfig_loader;

/* One of the three lists of named entries. */
typedef struct category {
    const char *list;
    const char *body;
} category;

static const category contexts = {"contexts", "context"};
static const category clusters = {"clusters", "cluster"};
static const category users = {"users", "user"};

static void parse_file(ksettle__settings *settings, const char *path, const ksettle__buffer *bytes,
                       kubeconfig_file *out)
{
    ksettle_error *error = NULL;
    const int rc = ksettle__yaml_parse(bytes->data, bytes->size, path, &out->yaml, &error);
    out->root = (ksettle__section){settings, out->yaml, path, NULL};
    if (rc) {
        if (rc == KSETTLE_ENOMEM)
            ksettle__settings_nomem(settings);
        else
            ksettle__settings_refuse(settings, "%s", error->message);
        ksettle_error_free(error);
        return;
    }
    out->root.node = json_array_get(ksettle__yaml_documents(out->yaml), 0);
    const char *kind = ksettle__section_text(&out->root, "kind");
    if (json_is_string(out->root.node))
        ksettle__section_fail(&out->root, NULL, "not a kubeconfig; is it still in base64?");
    else if (out->root.node && !json_is_object(out->root.node))
        ksettle__section_fail(&out->root, NULL, "not a kubeconfig");
    else if (kind && strcmp(kind, "Config") != 0)
        ksettle__section_fail(&out->root, "kind", "not a kubeconfig: its kind must be Config");
}

static void add_file(kubeconfig_loader *self, const char *path, bool required)
{
    ksettle__buffer bytes = {0};
    const int failure = ksettle__file_read(path, KSETTLE__YAML_MAX_BYTES, &bytes);
    kubeconfig_file **end = &self->files;
    while (*end)
        end = &(*end)->next;

    if (failure == ENOMEM || (!failure && !(*end = calloc(1, sizeof **end))))
        ksettle__settings_nomem(self->settings);
    else if (!failure)
        parse_file(self->settings, path, &bytes, *end);
    else if (required || (failure != ENOENT && failure != ENOTDIR))
        ksettle__settings_refuse(self->settings, "cannot read the kubeconfig %s: %s", path,
                                 strerror(failure));
    ksettle__buffer_free(&bytes);
}

static void add_files(kubeconfig_loader *self, const char *option)
{
    ksettle__settings *settings = self->settings;
    const bool required = !ksettle__text_empty(option);
    self->searched = ksettle__text_or(option, getenv("KUBECONFIG"));
    if (ksettle__text_empty(self->searched)) {
        self->searched = ksettle__settings_home_file(settings, "config");
        if (self->searched)
            add_file(self, self->searched, false);
    } else if (ksettle__looks_like_contents(self->searched)) {
        ksettle__settings_refuse(settings, "%s must be the path of a file, not its contents",
                                 required ? "--kubeconfig" : "KUBECONFIG");
    } else if (required) {
        add_file(self, option, true);
    } else {
        char *paths = ksettle__settings_format(settings, "%s", self->searched);
        char *rest = NULL;
        for (const char *path; !settings->error && (path = strtok_r(paths, ":", &rest));
             paths = NULL)
            add_file(self, path, false);
    }
}

/* The first file that has the name gives the whole entry. */
static bool find(const kubeconfig_loader *self, const category *among, const char *name,
                 ksettle__section *body)
{
    bool found = false;
    *body = (ksettle__section){.settings = self->settings};
    for (const kubeconfig_file *each = self->files; each && name && !found; each = each->next) {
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

static const char *closest_name(const kubeconfig_loader *self, const category *among,
                                const char *name)
{
    const char *closest = NULL;
    size_t least = SIZE_MAX;
    for (const kubeconfig_file *each = self->files; each; each = each->next) {
        ksettle__section item;
        for (size_t cursor = 0; ksettle__section_next(&each->root, among->list, &cursor, &item);) {
            const char *known = ksettle__section_text(&item, "name");
            if (!known)
                continue;
            const size_t distance = ksettle__text_distance(name, known);
            if (distance < least) {
                least = distance;
                closest = known;
            }
        }
    }
    return closest;
}

/* Fails if `name` is given and no file has it. */
static ksettle__section require(const kubeconfig_loader *self, const category *among,
                                const char *name)
{
    ksettle__section body;
    if (find(self, among, name, &body) || !name || self->settings->error)
        return body;
    const char *closest = closest_name(self, among, name);
    if (closest)
        ksettle__settings_refuse(self->settings, "no %s named \"%s\" in %s; did you mean \"%s\"?",
                                 among->body, name, self->searched, closest);
    else
        ksettle__settings_refuse(self->settings, "no %s named \"%s\" in %s", among->body, name,
                                 self->searched);
    return body;
}

/* As in kubectl, a context may name a user that does not exist, and an option may not. */
static ksettle__section choose_user(const kubeconfig_loader *self, const ksettle__section *context,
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

static const char *choose(const kubeconfig_loader *self, const ksettle_client_opts *opts,
                          const ksettle__logger *logger)
{
    ksettle__settings *settings = self->settings;
    const char *name = ksettle__text_or(opts->context, NULL);
    for (const kubeconfig_file *each = self->files; each && !name; each = each->next)
        name = ksettle__section_text(&each->root, "current-context");
    const ksettle__section context = require(self, &contexts, name);
    settings->endpoint.ns = ksettle__section_copy(&context, "namespace");

    const char *cluster_name = opts->cluster;
    if (ksettle__text_empty(cluster_name))
        cluster_name = ksettle__section_text(&context, "cluster");
    const bool optional = ksettle__text_empty(opts->cluster) && !ksettle__text_empty(opts->server);
    ksettle__section cluster;
    if (optional)
        find(self, &clusters, cluster_name, &cluster);
    else
        cluster = require(self, &clusters, cluster_name);
    read_cluster(&cluster);
    const ksettle__section user = choose_user(self, &context, opts->user, logger);
    read_user(&user);

    if (settings->endpoint.server)
        return NULL;
    if (cluster_name)
        return ksettle__settings_format(settings, "the cluster \"%s\" in %s has no server",
                                        cluster_name, self->searched);
    if (name)
        return ksettle__settings_format(settings, "the context \"%s\" in %s names no cluster", name,
                                        self->searched);
    if (self->files)
        return ksettle__settings_format(
            settings, "%s has no current-context; set one, or pass --context", self->searched);
    return ksettle__settings_format(
        settings, "%s does not exist; set KUBECONFIG, or pass --kubeconfig or --server",
        self->searched);
}

/*
 * Reads the chosen context, cluster and user into `settings`, where a failure is noted too. If they
 * give no server, returns a phrase that says what is missing, owned by the settings; else NULL.
 */
static const char *load_kubeconfig(ksettle__settings *settings, const ksettle_client_opts *opts,
                                   const ksettle__logger *logger)
{
    kubeconfig_loader self = {.settings = settings};
    add_files(&self, opts->kubeconfig);
    const char *missing = NULL;
    if (!settings->error)
        missing = choose(&self, opts, logger);
    while (self.files) {
        kubeconfig_file *first = self.files;
        self.files = first->next;
        ksettle__yaml_free(first->yaml);
        free(first);
    }
    return missing;
}

static const char *account_file(ksettle__settings *settings, const char *name)
{
    const char *folder = getenv("KSETTLE_SERVICE_ACCOUNT_DIR");
    if (ksettle__text_empty(folder))
        folder = "/var/run/secrets/kubernetes.io/serviceaccount";
    return ksettle__settings_format(settings, "%s/%s", folder, name);
}

static bool exists(const char *path)
{
    return path && access(path, F_OK) == 0;
}

/* NULL outside a pod. */
static const char *pod_server(ksettle__settings *settings)
{
    const char *host = getenv("KUBERNETES_SERVICE_HOST");
    const char *port = getenv("KUBERNETES_SERVICE_PORT");
    if (!host || !*host || !port || !*port)
        return NULL;
    if (strchr(host, ':') && *host != '[')
        return ksettle__settings_format(settings, "https://[%s]:%s", host, port);
    return ksettle__settings_format(settings, "https://%s:%s", host, port);
}

/* NULL outside a pod, or if the pod has no account. */
static const char *pod_namespace(ksettle__settings *settings)
{
    if (!pod_server(settings) || !exists(account_file(settings, "token")))
        return NULL;
    const char *ns = ksettle__settings_copy(settings, getenv("POD_NAMESPACE"));
    if (ns)
        return ns;
    const char *path = account_file(settings, "namespace");
    if (!path)
        return NULL;
    ksettle__buffer text = {0};
    const int failure = ksettle__file_read(path, NAMESPACE_FILE_MAX, &text);
    char *rest = NULL;
    if (failure == ENOMEM)
        ksettle__settings_nomem(settings);
    else if (failure && failure != ENOENT)
        ksettle__settings_refuse(settings, "cannot read %s: %s", path, strerror(failure));
    else if (text.data)
        ns = ksettle__settings_copy(settings, strtok_r(text.data, " \t\r\n", &rest));
    ksettle__buffer_free(&text);
    return ns;
}

static void use_pod_account(ksettle__settings *settings, const char *missing,
                            const ksettle__logger *logger)
{
    const char *server = pod_server(settings);
    const char *token = account_file(settings, "token");
    const char *ca = account_file(settings, "ca.crt");
    if (settings->error)
        return;
    int failure = 0;
    if (access(token, F_OK) != 0)
        failure = errno;
    if (!server)
        ksettle__settings_refuse(settings, "no cluster to connect to: %s", missing);
    else if (failure && failure != ENOENT && failure != ENOTDIR)
        ksettle__settings_refuse(settings, "cannot read the pod's token %s: %s", token,
                                 strerror(failure));
    else if (failure)
        ksettle__settings_refuse(settings,
                                 "no cluster to connect to: this pod has no %s; "
                                 "is automountServiceAccountToken false?",
                                 token);
    else
        ksettle__log(logger, KSETTLE_LOG_DEBUG, "using the pod's service account");
    settings->endpoint = (ksettle__endpoint){.server = server, .ns = settings->endpoint.ns};
    memset(settings->sources, 0, sizeof settings->sources);
    settings->username = settings->password = NULL;
    settings->sources[KSETTLE__PART_TOKEN] =
        ksettle__settings_file(settings, "the pod's token", NULL, token);
    if (exists(ca))
        settings->sources[KSETTLE__PART_CA] =
            ksettle__settings_file(settings, "the pod's CA", NULL, ca);
}

static void override_text(ksettle__settings *settings, const char **field, const char *option)
{
    if (!ksettle__text_empty(option))
        *field = ksettle__settings_copy(settings, option);
}

static void override_file(ksettle__settings *settings, ksettle__part part, const char *flag,
                          const char *option)
{
    if (!ksettle__text_empty(option))
        settings->sources[part] = ksettle__settings_file(settings, flag, NULL, option);
}

static void override_cluster(ksettle__settings *settings, const ksettle_client_opts *opts)
{
    ksettle__endpoint *endpoint = &settings->endpoint;
    if (!ksettle__text_empty(opts->server))
        endpoint->tls_server_name = NULL;
    if (opts->insecure_skip_tls_verify || !ksettle__text_empty(opts->certificate_authority)) {
        endpoint->insecure = opts->insecure_skip_tls_verify;
        settings->sources[KSETTLE__PART_CA] = (ksettle__part_source){0};
    }
    override_text(settings, &endpoint->server, opts->server);
    override_text(settings, &endpoint->tls_server_name, opts->tls_server_name);
    override_text(settings, &endpoint->proxy_url, opts->proxy_url);
    override_text(settings, &endpoint->ns, opts->ns);
    override_file(settings, KSETTLE__PART_CA, "--certificate-authority",
                  opts->certificate_authority);
}

/* As in kubectl, the values that are given for a key replace the file's for that key alone. */
static void override_extras(ksettle__settings *settings, const char *const *pairs)
{
    ksettle__vector *extras = &settings->as_extras;
    size_t from_file = extras->count;
    for (; pairs && *pairs; pairs++) {
        char *key = ksettle__settings_format(settings, "%s", *pairs);
        if (!key)
            return;
        char *equals = strchr(key, '=');
        if (!equals || equals == key) {
            ksettle__settings_refuse(settings, "--as-user-extra takes KEY=VALUE");
            return;
        }
        *equals = '\0';
        for (size_t end = from_file; end >= 2; end -= 2) {
            if (!ksettle__text_equal(extras->items[end - 2], key))
                continue;
            memmove(extras->items + end - 2, extras->items + end,
                    (extras->count - end) * sizeof *extras->items);
            extras->count -= 2;
            from_file -= 2;
        }
        ksettle__settings_push(settings, extras, key);
        ksettle__settings_push(settings, extras, equals + 1);
    }
}

static void override_user(ksettle__settings *settings, const ksettle_client_opts *opts)
{
    if (!ksettle__text_empty(opts->token))
        settings->sources[KSETTLE__PART_TOKEN] = (ksettle__part_source){
            .text = ksettle__settings_copy(settings, opts->token), .origin = "--token"};
    override_file(settings, KSETTLE__PART_CERTIFICATE, "--client-certificate",
                  opts->client_certificate);
    override_file(settings, KSETTLE__PART_KEY, "--client-key", opts->client_key);
    override_text(settings, &settings->as_user, opts->as_user);
    override_text(settings, &settings->as_uid, opts->as_uid);
    for (size_t i = 0; i < ksettle__list_count(opts->as_groups); i++) {
        if (i == 0)
            settings->as_groups.count = 0;
        ksettle__settings_push(settings, &settings->as_groups,
                               ksettle__settings_format(settings, "%s", opts->as_groups[i]));
    }
    override_extras(settings, opts->as_user_extra);
}

static bool has_static_credential(const ksettle__settings *settings)
{
    return settings->sources[KSETTLE__PART_TOKEN].origin ||
           settings->sources[KSETTLE__PART_CERTIFICATE].origin || settings->username ||
           settings->password;
}

/* As kubectl does, so that `kubectl proxy` can be the server of any context. */
static void drop_credentials(ksettle__settings *settings, const ksettle__logger *logger)
{
    if (has_static_credential(settings) || settings->exec.api_version || settings->auth_provider)
        ksettle__log(logger, KSETTLE_LOG_INFO,
                     "the server's URL is not https, so no credentials are sent to it");
    memset(settings->sources, 0, sizeof settings->sources);
    settings->username = settings->password = NULL;
    settings->auth_provider = settings->exec.api_version = NULL;
    settings->endpoint.tls_server_name = NULL;
    settings->endpoint.insecure = false;
}

static void check_credentials(ksettle__settings *settings, const ksettle__logger *logger)
{
    ksettle__part_source *sources = settings->sources;
    if (settings->endpoint.insecure && sources[KSETTLE__PART_CA].origin)
        ksettle__settings_refuse(settings, "%s cannot be used with insecure-skip-tls-verify",
                                 sources[KSETTLE__PART_CA].origin);
    else if (settings->endpoint.insecure)
        ksettle__log(logger, KSETTLE_LOG_WARNING,
                     "insecure-skip-tls-verify is set: the server's identity is not checked");
    if (sources[KSETTLE__PART_TOKEN].origin && (settings->username || settings->password))
        ksettle__settings_refuse(settings, "%s cannot be used with a username and password",
                                 sources[KSETTLE__PART_TOKEN].origin);
    if (!sources[KSETTLE__PART_CERTIFICATE].origin)
        sources[KSETTLE__PART_KEY] = (ksettle__part_source){0};
    else if (!sources[KSETTLE__PART_KEY].origin)
        ksettle__settings_refuse(settings, "%s needs a client-key",
                                 sources[KSETTLE__PART_CERTIFICATE].origin);

    if (has_static_credential(settings))
        settings->exec.api_version = NULL;
    else if (settings->auth_provider)
        ksettle__settings_refuse(
            settings,
            "%s is not supported; use an exec plugin, such as gke-gcloud-auth-plugin or "
            "kubelogin",
            settings->auth_provider);
}

static void finish(ksettle__settings *settings, const ksettle__logger *logger)
{
    ksettle__endpoint *endpoint = &settings->endpoint;
    if (!endpoint->ns && !(endpoint->ns = pod_namespace(settings)))
        endpoint->ns = "default";
    if (!settings->as_user &&
        (settings->as_uid || settings->as_groups.count || settings->as_extras.count))
        ksettle__settings_refuse(
            settings, "to impersonate a group, a UID or extra fields, name a user too (--as)");

    if (strncasecmp(endpoint->server, "https://", strlen("https://")) == 0) {
        check_credentials(settings, logger);
        return;
    }
    drop_credentials(settings, logger);
    if (!strstr(endpoint->server, "://"))
        endpoint->server = ksettle__settings_format(settings, "http://%s", endpoint->server);
}

int ksettle__settings_load(ksettle__settings *settings, const ksettle_client_opts *opts,
                           const ksettle__logger *logger, ksettle_error **error)
{
    const char *missing = load_kubeconfig(settings, opts, logger);
    if (missing && ksettle__text_empty(opts->server))
        use_pod_account(settings, missing, logger);
    override_cluster(settings, opts);
    override_user(settings, opts);
    if (!settings->error)
        finish(settings, logger);
    if (!settings->error && settings->exec.api_version)
        ksettle__kuberc_apply(settings, opts->kuberc);
    if (!settings->error)
        return 0;
    const int rc = settings->error->code;
    ksettle__error_give(error, settings->error);
    settings->error = NULL;
    return rc;
}
