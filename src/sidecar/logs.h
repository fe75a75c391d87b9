/*
 * /logs: the last lines of a container that a cause names. No other container's are served,
 * whatever the account may read.
 */
#ifndef KSETTLE_SIDECAR_LOGS_H
#define KSETTLE_SIDECAR_LOGS_H

#include "sidecar/context.h"

/* Reads the log from the API server, or says why not. NULL without memory. */
ksettle__response *sidecar_logs_response(sidecar_context *context, const char *const *parameters);

#endif
