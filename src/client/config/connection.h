/* Where the cluster is and who we are there, from options, kubeconfig files or the pod. */
#ifndef KSETTLE_CONFIG_CONNECTION_H
#define KSETTLE_CONFIG_CONNECTION_H

#include "base/log.h"

#include <ksettle/client.h>

typedef struct ksettle__connection ksettle__connection;

/* What stays the same for the life of a connection. */
typedef struct ksettle__endpoint {
    const char *server;
    const char *ns;
    const char *proxy_url;       /* may be NULL */
    const char *tls_server_name; /* may be NULL */
    bool insecure;
    bool disable_compression;
} ksettle__endpoint;

/* What may rotate. Borrowed until the callback returns. */
typedef struct ksettle__credential {
    const char *const *headers; /* Authorization and Impersonate-*, as "Name: value" */
    const char *ca;             /* PEM text or NULL, as are the next two */
    const char *certificate;
    const char *key;
    uint64_t serial; /* changes whenever any of the above does */
} ksettle__credential;

/* Reads files, and runs nothing. Fails with KSETTLE_ECONFIG, naming the file and the line. */
int ksettle__connection_load(uv_loop_t *loop, const ksettle_client_opts *opts,
                             const ksettle__logger *logger, ksettle__connection **connection,
                             ksettle_error **error);

/* Ends a running plugin and makes no more callbacks. Frees itself on later turns of the loop. */
void ksettle__connection_close(ksettle__connection *connection);

const ksettle__endpoint *ksettle__connection_endpoint(const ksettle__connection *connection);

/* The credential to use now, borrowed until control returns to the loop; NULL if it is due. */
const ksettle__credential *ksettle__connection_credential(ksettle__connection *connection);

/* `error` is NULL, or KSETTLE_EAUTH or KSETTLE_ENOMEM. On success the credential is not due. */
typedef void (*ksettle__renewed_cb)(const ksettle_error *error, void *arg);

/*
 * Reads rotating files again and runs the exec plugin, off the loop. Calls back once, never from
 * inside this call. One renewal at a time: the caller gathers those who wait for it.
 */
void ksettle__connection_renew(ksettle__connection *connection, ksettle__renewed_cb on_renewed,
                               void *arg);

/*
 * The server refused the credential with this serial, or its certificate was refused. If that is
 * still the current one and it can be renewed, it becomes due. Returns whether trying again could
 * bring a different one: it is false when a renewal has just been tried for the same reason.
 */
bool ksettle__connection_reject(ksettle__connection *connection, uint64_t serial);

enum {
    KSETTLE__FLAW_SIZE = 128
};

/*
 * Writes what the credential with this serial shows to be wrong with it at that time, such as when
 * its token expired, or else "". It quotes no secret.
 */
void ksettle__connection_flaw(const ksettle__connection *connection, uint64_t serial, int64_t now_s,
                              char out[KSETTLE__FLAW_SIZE]);

/* Tests shorten the minute between readings of the files, and the minute that a plugin gets. */
void ksettle__connection_set_times(ksettle__connection *connection, uint32_t reread_ms,
                                   uint32_t plugin_limit_ms);

#endif
