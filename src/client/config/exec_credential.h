/* The ExecCredential objects that go to a credential plugin and come back from it. */
#ifndef KSETTLE_CONFIG_EXEC_CREDENTIAL_H
#define KSETTLE_CONFIG_EXEC_CREDENTIAL_H

#include "client/config/material.h"

#define KSETTLE__NEVER_EXPIRES INT64_MAX

/* "KUBERNETES_EXEC_INFO=...", for free(). `ca` may be NULL. NULL without memory. */
char *ksettle__exec_info(const ksettle__settings *settings, const char *ca, bool interactive);

/*
 * Puts what a plugin printed into `material`, and gives its expiry in Unix seconds. Fails with
 * KSETTLE_EAUTH, quoting none of the output.
 */
int ksettle__exec_accept(const ksettle__settings *settings, const char *output, size_t size,
                         ksettle__material *material, int64_t *expiry, ksettle_error **error);

#endif
