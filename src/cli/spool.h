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

/* 0, or the errno of a write that is being retried, as on a full disk. Lines queue meanwhile. */
int cli_spool_retry_error(cli_spool *spool);

/*
 * Accepts NULL. Waits for what is queued; unless `is_patient` only for a moment, and a stalled
 * thread then ends with the process.
 */
void cli_spool_close(cli_spool *spool, bool is_patient);

#endif
