/* Credential plugins: the ExecCredential objects that they take and give, and one run of one. */
#ifndef KSETTLE_CONFIG_PLUGIN_H
#define KSETTLE_CONFIG_PLUGIN_H

#include "base/buffer.h"
#include "client/config/credential.h"

#include <limits.h>

#define KSETTLE__NEVER_EXPIRES INT64_MAX

/* "KUBERNETES_EXEC_INFO=...", for free(). `ca` may be NULL. NULL without memory. */
char *ksettle__exec_info(const ksettle__settings *settings, const char *ca, bool interactive);

/*
 * Puts what a plugin printed into `material`, and gives its expiry in Unix seconds. Fails with
 * KSETTLE_EAUTH, quoting none of the output.
 */
int ksettle__exec_accept(const ksettle__settings *settings, const char *output, size_t size,
                         ksettle__material *material, int64_t *expiry, ksettle_error **error);

typedef struct ksettle__plugin ksettle__plugin;

/* All is borrowed. `failure` is NULL if the plugin exited with 0, else a phrase that says why. */
typedef struct ksettle__plugin_result {
    const char *failure;
    const ksettle__buffer *output; /* check its `failed` */
    const char *diagnostics;       /* the end of standard error */
} ksettle__plugin_result;

typedef struct ksettle__plugin_opts {
    const ksettle__settings *settings;
    const char *ca;
    const ksettle__logger *logger;
    uint32_t limit_ms; /* five times as long for a plugin that may talk to a person */
    void (*on_exit)(const ksettle__plugin_result *result, void *arg);
    void *arg;
} ksettle__plugin_opts;

/* Starts a child process. Calls back once, later, and frees itself. Fails with KSETTLE_EAUTH. */
int ksettle__plugin_start(uv_loop_t *loop, const ksettle__plugin_opts *opts,
                          ksettle__plugin **plugin, ksettle_error **error);

/* Kills the process. No callback follows. */
void ksettle__plugin_cancel(ksettle__plugin *plugin);

/* The file on PATH that a command without a slash names; otherwise the command as it is. */
const char *ksettle__plugin_find(const char *command, char found[PATH_MAX]);

#endif
