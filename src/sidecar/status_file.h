/* Keeps the status document in a file. The loop makes each piece, and a thread writes it. */
#ifndef KSETTLE_SIDECAR_STATUS_FILE_H
#define KSETTLE_SIDECAR_STATUS_FILE_H

#include "base/work.h"
#include "sidecar/status.h"

/* Zero is one that was never started. */
typedef struct sidecar_status_file {
    sidecar_context *context;
    uv_timer_t timer;
    sidecar_status status;
    uint64_t began_ms;
    uint64_t ended_ms;
    int reported; /* the errno of the last write, or 0 */
    bool writing;
    bool changed;    /* since the last write began */
    bool urgent;     /* and that change was the gate's own */
    bool says_ready; /* or may, if an earlier run left it */
    bool farewell;   /* this write is the last */

    /* While a piece is being written, these are the thread's. */
    ksettle__work work;
    char *draft; /* the path that is written, and then renamed */
    ksettle__buffer piece;
    int fd;
    int failure;
    bool last_piece;
    bool withdraw; /* a failure must remove the file, which would go on saying "ready" */
} sidecar_status_file;

/* Fails for a path that can never be written. Close it either way. */
int sidecar_status_file_start(sidecar_status_file *file, sidecar_context *context,
                              ksettle_error **error);

void sidecar_status_file_tell(sidecar_status_file *file, const ksettle_event *event);

/* Call it once the context has no gate. It writes that the watcher has stopped. */
void sidecar_status_file_close(sidecar_status_file *file);

#endif
