#include "client/config/exec_credential.h"

#include "base/json.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "object/yaml/encoding.h"
#include "object/yaml/yaml.h"

#include <string.h>

static bool set_text(json_t *object, const char *key, const char *text)
{
    return !text || !json_object_set_new(object, key, json_string_nocheck(text));
}

static bool set_flag(json_t *object, const char *key, bool set)
{
    return !set || !json_object_set_new(object, key, json_true());
}

/* NULL without memory. */
static json_t *add_object(json_t *parent, const char *key)
{
    json_t *child = json_object();
    return json_object_set_new(parent, key, child) ? NULL : child;
}

static bool add_cluster(json_t *spec, const ksettle__settings *settings, const char *ca)
{
    const ksettle__endpoint *endpoint = &settings->endpoint;
    json_t *config = settings->exec.cluster_config;
    json_t *cluster = add_object(spec, "cluster");
    ksettle__buffer encoded = {0};
    const bool added = cluster && (!ca || ksettle__encode_base64(ca, &encoded)) &&
                       set_text(cluster, "server", endpoint->server) &&
                       set_text(cluster, "tls-server-name", endpoint->tls_server_name) &&
                       set_flag(cluster, "insecure-skip-tls-verify", endpoint->insecure) &&
                       set_text(cluster, "certificate-authority-data", encoded.data) &&
                       set_text(cluster, "proxy-url", endpoint->proxy_url) &&
                       set_flag(cluster, "disable-compression", endpoint->disable_compression) &&
                       !json_object_set(cluster, "config", config ? config : json_null());
    ksettle__buffer_free(&encoded);
    return added;
}

char *ksettle__exec_info(const ksettle__settings *settings, const char *ca, bool interactive)
{
    json_t *info = json_object();
    json_t *spec = NULL;
    ksettle__buffer variable = {0};
    const bool made = set_text(info, "kind", "ExecCredential") &&
                      set_text(info, "apiVersion", settings->exec.api_version) &&
                      (spec = add_object(info, "spec")) &&
                      (!settings->exec.provide_cluster_info || add_cluster(spec, settings, ca)) &&
                      !json_object_set_new(spec, "interactive", json_boolean(interactive)) &&
                      ksettle__buffer_puts(&variable, "KUBERNETES_EXEC_INFO=") &&
                      ksettle__buffer_put_json(&variable, info, 0);
    json_decref(info);
    variable.failed |= !made;
    return ksettle__buffer_take(&variable);
}

static ksettle__offer offer_of(const json_t *status, const char *key, const char *origin)
{
    const json_t *value = json_object_get(status, key);
    const size_t size = json_string_length(value);
    return (ksettle__offer){size ? json_string_value(value) : NULL, size, origin};
}

static bool read_expiry(const json_t *status, int64_t *expiry)
{
    const json_t *value = json_object_get(status, "expirationTimestamp");
    *expiry = KSETTLE__NEVER_EXPIRES;
    /* The last is how Go writes a time that was never set, and kubectl reads it so. */
    if (!value || json_is_null(value) ||
        ksettle__text_equal(json_string_value(value), "0001-01-01T00:00:00Z"))
        return true;
    return json_is_string(value) &&
           ksettle__timestamp_parse(json_string_value(value), json_string_length(value), expiry);
}

static int accept_reply(const ksettle__settings *settings, const json_t *reply,
                        ksettle__material *material, int64_t *expiry, ksettle_error **error)
{
    const json_t *status = json_object_get(reply, "status");
    const char *kind = json_string_value(json_object_get(reply, "kind"));
    if (!json_is_object(status) || (kind && strcmp(kind, "ExecCredential") != 0))
        return KSETTLE__FAIL(error, KSETTLE_EAUTH,
                             "its output is not an ExecCredential with a status");
    const char *api_version = json_string_value(json_object_get(reply, "apiVersion"));
    if (api_version && !ksettle__text_equal(api_version, settings->exec.api_version))
        return KSETTLE__FAIL(error, KSETTLE_EAUTH,
                             "its output does not have the kubeconfig's apiVersion, %s",
                             settings->exec.api_version);
    if (!read_expiry(status, expiry))
        return KSETTLE__FAIL(error, KSETTLE_EAUTH,
                             "its expirationTimestamp is not an RFC 3339 time");

    const char *ca = material->parts[KSETTLE__PART_CA];
    const ksettle__offer offers[KSETTLE__PART_COUNT] = {
        [KSETTLE__PART_TOKEN] = offer_of(status, "token", "its token"),
        [KSETTLE__PART_CA] = {ca, ca ? strlen(ca) : 0, "the CA"},
        [KSETTLE__PART_CERTIFICATE] =
            offer_of(status, "clientCertificateData", "its clientCertificateData"),
        [KSETTLE__PART_KEY] = offer_of(status, "clientKeyData", "its clientKeyData"),
    };
    if (!offers[KSETTLE__PART_CERTIFICATE].data != !offers[KSETTLE__PART_KEY].data)
        return KSETTLE__FAIL(error, KSETTLE_EAUTH, "it gave a certificate or a key, but not both");
    if (!offers[KSETTLE__PART_TOKEN].data && !offers[KSETTLE__PART_KEY].data)
        return KSETTLE__FAIL(error, KSETTLE_EAUTH, "it gave neither a token nor a certificate");

    ksettle_error *cause = NULL;
    int rc = ksettle__material_set(material, settings, offers, KSETTLE__PART_TOKEN,
                                   KSETTLE__PART_KEY, &cause);
    if (rc)
        rc = rc == KSETTLE_ENOMEM ? KSETTLE__NOMEM(error)
                                  : KSETTLE__FAIL(error, KSETTLE_EAUTH, "%s", cause->message);
    ksettle_error_free(cause);
    return rc;
}

int ksettle__exec_accept(const ksettle__settings *settings, const char *output, size_t size,
                         ksettle__material *material, int64_t *expiry, ksettle_error **error)
{
    ksettle__yaml *yaml;
    int rc = ksettle__yaml_parse(output, size, "", &yaml, NULL);
    if (rc)
        return rc == KSETTLE_ENOMEM ? KSETTLE__NOMEM(error)
                                    : KSETTLE__FAIL(error, KSETTLE_EAUTH, "its output is not JSON");
    rc = accept_reply(settings, json_array_get(ksettle__yaml_documents(yaml), 0), material, expiry,
                      error);
    ksettle__yaml_free(yaml);
    return rc;
}
