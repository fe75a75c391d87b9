/* Finds and merges kubeconfig files as kubectl does. */
#ifndef KSETTLE_CONFIG_KUBECONFIG_H
#define KSETTLE_CONFIG_KUBECONFIG_H

#include "client/config/settings.h"

/*
 * Reads the chosen context, cluster and user into `settings`, where a failure is noted too. If they
 * give no server, returns a phrase that says what is missing, owned by the settings; else NULL.
 */
const char *ksettle__kubeconfig_load(ksettle__settings *settings, const ksettle_client_opts *opts,
                                     const ksettle__logger *logger);

#endif
