/* Writes to a descriptor from a thread, so that a reader who stalls cannot stall the loop. */
#ifndef KSETTLE_CLI_SPOOL_H
#define KSETTLE_CLI_SPOOL_H

#include "base/buffer.h"

typedef struct cli_spool cli_spool;

/* NULL without memory or a thread. */
cli_spool *cli_spool_start(int fd);

/*
 * Queues whole lines, and never waits. While too much is unread they are dropped, and the line
 * `gap` marks the place. Returns 0, or the errno that ended the writing.
 */
int cli_spool_put(cli_spool *spool, const ksettle__buffer *lines, const char *gap);

/* Waits a moment for what is queued. A stalled thread is left to end with the process. Takes NULL.
 */
void cli_spool_close(cli_spool *spool);

/* Writes on the caller's thread, however long that takes. Returns 0 or an errno. */
int cli_write_all(int fd, const ksettle__buffer *text);

#endif
