/* Reads the chosen cluster and user of a kubeconfig into the section's settings. */
#ifndef KSETTLE_CONFIG_ENTRIES_H
#define KSETTLE_CONFIG_ENTRIES_H

#include "client/config/section.h"

void ksettle__read_cluster(const ksettle__section *cluster);
void ksettle__read_user(const ksettle__section *user);

#endif
