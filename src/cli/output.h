/* Standard output or error, with what is composed for it and not yet written. */
#ifndef KSETTLE_CLI_OUTPUT_H
#define KSETTLE_CLI_OUTPUT_H

#include "cli/spool.h"
#include "cli/terminal.h"

#include <jansson.h>

typedef struct cli_output {
    int fd;
    int failure; /* the errno of the first loss; nothing is written after it */
    cli_canvas canvas;
    cli_spool *spool; /* borrowed, or NULL */
    const char *gap;  /* the line that stands for those that the spool drops */
} cli_output;

cli_output cli_output_open(int fd);

bool cli_same_file(int fd, int other_fd);

/* These add a record as one line, and release it. NULL, for want of memory, is a loss. */
void cli_put_record(ksettle__buffer *out, json_t *record);
void cli_output_record(cli_output *output, json_t *record);

/* Hands everything to the spool; without one, writes it however long that takes. */
void cli_output_flush(cli_output *output);

/*
 * Flushes and frees, and gives the exit code to use in place of `code`. Lost output is reported and
 * spoils a success, unless it was the reader who left.
 */
int cli_output_close(cli_output *output, int code);

/* One line on standard error, which needs no memory. */
void cli_complain(const char *format, ...) KSETTLE_PRINTF(1, 2);

#endif
