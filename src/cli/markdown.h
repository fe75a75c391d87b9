#ifndef KSETTLE_CLI_MARKDOWN_H
#define KSETTLE_CLI_MARKDOWN_H

#include "base/buffer.h"
#include "cli/ending.h"

/* Appends the outcome, the causes, and a table of the items with the worst first. */
void cli_put_summary(ksettle__buffer *out, const cli_ending *ending);

#endif
