/* The document of /status and of the status file, made a piece at a time. */
#ifndef KSETTLE_SIDECAR_STATUS_H
#define KSETTLE_SIDECAR_STATUS_H

#include "sidecar/context.h"

typedef struct sidecar_status {
    sidecar_context *context;
    const char *target; /* borrowed; NULL for all */
    sidecar_walk walk;
    bool ready; /* what the document says, once it has begun */
    bool begun;
    bool has_object;
} sidecar_status;

/*
 * Start from a zero struct with `context` and `target`. Appends the next piece, which may be empty,
 * and returns true after the last. A sidecar that is closing is not fresh and has no objects.
 */
bool sidecar_status_put(sidecar_status *status, ksettle__buffer *out);

/* Whether or not the document was finished. */
void sidecar_status_end(sidecar_status *status);

#endif
