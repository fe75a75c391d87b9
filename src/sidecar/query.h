/* The parameters of /gate, /status and /logs. */
#ifndef KSETTLE_SIDECAR_QUERY_H
#define KSETTLE_SIDECAR_QUERY_H

#include <ksettle/common.h>

typedef struct sidecar_query {
    const char *target; /* borrowed from the parameters; NULL for all */
    uint32_t timeout_ms;
} sidecar_query;

/*
 * A parameter that is unknown or repeated is KSETTLE_EINVAL: to ignore it would be to answer
 * another question than the one that was asked.
 */
int sidecar_query_parse(const char *const *parameters, bool takes_timeout, sidecar_query *query,
                        ksettle_error **error);

/* Sets `*value`, unless it is set already, to what follows `prefix`. Says whether it did. */
bool sidecar_query_take(const char *parameter, const char *prefix, const char **value);

#endif
