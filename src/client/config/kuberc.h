/* The policy on credential plugins in kubectl's preferences. The rest of that file is not read. */
#ifndef KSETTLE_CONFIG_KUBERC_H
#define KSETTLE_CONFIG_KUBERC_H

#include "client/config/settings.h"

/*
 * Fails the settings, which must have a plugin, unless that may run. An allowlist also fixes which
 * file is run. `option` is the path that --kuberc gives, or NULL.
 */
void ksettle__kuberc_apply(ksettle__settings *settings, const char *option,
                           const ksettle__logger *logger);

#endif
