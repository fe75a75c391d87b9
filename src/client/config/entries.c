#include "client/config/entries.h"

#include "base/text.h"
#include "object/yaml/encoding.h"

#include <string.h>

#define EXEC_GROUP "client.authentication.k8s.io"

static void read_path(const ksettle__section *section, const char *key, ksettle__source *source)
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
    ksettle__source *source = &settings->sources[part];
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
        ksettle__settings_fail(settings, ksettle__error_nomem());
    else
        ksettle__section_fail(section, data_key, "%s is not base64", data_key);
    source->origin = ksettle__section_origin(section, data_key);
    ksettle__buffer_free(&decoded);
}

void ksettle__read_cluster(const ksettle__section *cluster)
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
    if (mode ? strcmp(mode, "IfAvailable") != 0
             : ksettle__text_equal(api_version, EXEC_GROUP "/v1"))
        ksettle__section_fail(exec, "interactiveMode",
                              "exec needs an interactiveMode of Never, IfAvailable or Always");
    return KSETTLE__INTERACT_IF_AVAILABLE;
}

static void read_exec_env(const ksettle__section *section)
{
    ksettle__settings *settings = section->settings;
    ksettle__section item;
    for (size_t cursor = 0; ksettle__section_next(section, "env", &cursor, &item);) {
        const char *name = ksettle__section_text(&item, "name");
        const char *value = ksettle__section_text(&item, "value");
        if (!name)
            ksettle__section_fail(&item, NULL, "an env entry needs a name");
        else
            ksettle__settings_push(
                settings, &settings->exec.env,
                ksettle__settings_format(settings, "%s=%s", name, value ? value : ""));
    }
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

    ksettle__settings_push(settings, &exec->words,
                           strchr(command, '/')
                               ? ksettle__settings_path(settings, section->path, command)
                               : ksettle__settings_format(settings, "%s", command));
    ksettle__section_strings(section, "args", NULL, &exec->words);
    ksettle__settings_push(settings, &exec->words, NULL);
    read_exec_env(section);
}

static void read_token(const ksettle__section *section, const char *key)
{
    ksettle__source *source = &section->settings->sources[KSETTLE__PART_TOKEN];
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

void ksettle__read_user(const ksettle__section *user)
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
