/* The status document: what /status answers, and what the status file holds. */
#ifndef KSETTLE_SIDECAR_STATUS_H
#define KSETTLE_SIDECAR_STATUS_H

#include "sidecar/context.h"

/* `target` is copied; NULL is all objects. NULL without memory. */
ksettle__response *sidecar_status_response(sidecar_context *context, const char *target);

typedef struct sidecar_status_file sidecar_status_file;

/* Fails for a path that can never be written. */
int sidecar_status_file_start(sidecar_context *context, sidecar_status_file **out,
                              ksettle_error **error);

void sidecar_status_file_take_event(sidecar_status_file *file, const ksettle_event *event);

/* Close it once the context has no gate, and free it once the loop has stopped. */
void sidecar_status_file_close(sidecar_status_file *file);
void sidecar_status_file_free(sidecar_status_file *file);

#endif
