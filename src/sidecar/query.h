/* The parameters of /gate and /status. */
#ifndef KSETTLE_SIDECAR_QUERY_H
#define KSETTLE_SIDECAR_QUERY_H

#include <ksettle/error.h>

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

#endif
