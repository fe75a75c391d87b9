/* Certificates and credential plugins, made among the test's scratch files. */
#ifndef TEST_SUPPORT_IDENTITY_H
#define TEST_SUPPORT_IDENTITY_H

#include <stddef.h>

/* The paths of two PEM files. */
typedef struct identity {
    const char *certificate;
    const char *key;
} identity;

#define KEY_EC "ec -pkeyopt ec_paramgen_curve:prime256v1"
#define KEY_RSA "rsa:2048"

/* Makes NAME.crt and NAME.key. It can sign others. A NULL `issuer` makes it self-signed. */
identity identity_new(const char *name, const char *key_type, const char *subject,
                      const identity *issuer);

/* A file's contents in base64. */
const char *file_base64(const char *path);

/* Writes the sh script "plugin", which counts its runs and then runs `body`. Gives its path. */
const char *plugin_write(const char *body);
size_t plugin_runs(void);

/* A command that prints an ExecCredential of v1 whose status has these JSON members. */
const char *plugin_reply(const char *members);

/* The members of a status that give this certificate. */
const char *plugin_certificate(const identity *who);

/* The keys of a kubeconfig's user, in flow style, that run the plugin; `more` goes into exec. */
#define PLUGIN_USER(more)                                                                          \
    "exec: {apiVersion: client.authentication.k8s.io/v1, command: ./plugin, "                      \
    "interactiveMode: Never, " more "}"

/* Writes the kubeconfig "config" from the keys of a cluster and of a user, in flow style. */
const char *kubeconfig_from(const char *cluster, const char *user);

#endif
