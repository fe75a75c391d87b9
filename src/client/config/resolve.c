/* Lays the options over the kubeconfig or the pod's account, and checks the result. */
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "client/config/kubeconfig.h"
#include "client/config/kuberc.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define REFUSE(settings, ...)                                                                      \
    ksettle__settings_fail((settings), ksettle__error_new(KSETTLE_ECONFIG, __VA_ARGS__))

enum {
    NAMESPACE_FILE_MAX = 4096
};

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
    const bool ipv6 = strchr(host, ':') && *host != '[';
    return ksettle__settings_format(settings, "https://%s%s%s:%s", ipv6 ? "[" : "", host,
                                    ipv6 ? "]" : "", port);
}

/* NULL outside a pod, or if the pod has no account. */
static const char *pod_namespace(ksettle__settings *settings)
{
    if (!pod_server(settings) || !exists(account_file(settings, "token")))
        return NULL;
    const char *ns = ksettle__settings_copy(settings, getenv("POD_NAMESPACE"));
    const char *path = ns ? NULL : account_file(settings, "namespace");
    if (!path)
        return ns;
    ksettle__buffer text = {0};
    const int failure = ksettle__file_read(path, NAMESPACE_FILE_MAX, &text);
    char *rest = NULL;
    if (failure == ENOMEM)
        ksettle__settings_fail(settings, ksettle__error_nomem());
    else if (failure && failure != ENOENT)
        REFUSE(settings, "cannot read %s: %s", path, strerror(failure));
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
    const int failure = access(token, F_OK) == 0 ? 0 : errno;
    if (!server)
        REFUSE(settings, "no cluster to connect to: %s", missing);
    else if (failure && failure != ENOENT && failure != ENOTDIR)
        REFUSE(settings, "cannot read the pod's token %s: %s", token, strerror(failure));
    else if (failure)
        REFUSE(settings,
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
        settings->sources[KSETTLE__PART_CA] = (ksettle__source){0};
    }
    override_text(settings, &endpoint->server, opts->server);
    override_text(settings, &endpoint->tls_server_name, opts->tls_server_name);
    override_text(settings, &endpoint->ns, opts->ns);
    override_file(settings, KSETTLE__PART_CA, "--certificate-authority",
                  opts->certificate_authority);
}

static void override_user(ksettle__settings *settings, const ksettle_client_opts *opts)
{
    if (!ksettle__text_empty(opts->token))
        settings->sources[KSETTLE__PART_TOKEN] = (ksettle__source){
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

static void settle_credentials(ksettle__settings *settings, const ksettle__logger *logger)
{
    ksettle__source *sources = settings->sources;
    if (settings->endpoint.insecure && sources[KSETTLE__PART_CA].origin)
        REFUSE(settings, "%s cannot be used with insecure-skip-tls-verify",
               sources[KSETTLE__PART_CA].origin);
    else if (settings->endpoint.insecure)
        ksettle__log(logger, KSETTLE_LOG_WARNING,
                     "insecure-skip-tls-verify is set: the server's identity is not checked");
    if (sources[KSETTLE__PART_TOKEN].origin && (settings->username || settings->password))
        REFUSE(settings, "%s cannot be used with a username and password",
               sources[KSETTLE__PART_TOKEN].origin);
    if (!sources[KSETTLE__PART_CERTIFICATE].origin)
        sources[KSETTLE__PART_KEY] = (ksettle__source){0};
    else if (!sources[KSETTLE__PART_KEY].origin)
        REFUSE(settings, "%s needs a client-key", sources[KSETTLE__PART_CERTIFICATE].origin);

    if (has_static_credential(settings))
        settings->exec.api_version = NULL;
    else if (settings->auth_provider)
        REFUSE(settings,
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
        REFUSE(settings, "to impersonate a group, a UID or extra fields, name a user too (--as)");

    if (strncasecmp(endpoint->server, "https://", strlen("https://")) == 0) {
        settle_credentials(settings, logger);
        return;
    }
    drop_credentials(settings, logger);
    if (!strstr(endpoint->server, "://"))
        endpoint->server = ksettle__settings_format(settings, "http://%s", endpoint->server);
}

int ksettle__settings_load(ksettle__settings *settings, const ksettle_client_opts *opts,
                           const ksettle__logger *logger, ksettle_error **error)
{
    const char *missing = ksettle__kubeconfig_load(settings, opts, logger);
    if (missing && ksettle__text_empty(opts->server))
        use_pod_account(settings, missing, logger);
    override_cluster(settings, opts);
    override_user(settings, opts);
    if (!settings->error)
        finish(settings, logger);
    if (!settings->error && settings->exec.api_version)
        ksettle__kuberc_apply(settings, opts->kuberc, logger);
    if (!settings->error)
        return 0;
    const int rc = settings->error->code;
    ksettle__error_give(error, settings->error);
    settings->error = NULL;
    return rc;
}
