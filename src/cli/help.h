#ifndef KSETTLE_CLI_HELP_H
#define KSETTLE_CLI_HELP_H

#include "base/buffer.h"
#include "cli/arguments.h"

/* The help of one command, or the overview, in 80 columns. `program` is how the user runs it. */
void cli_help(ksettle__buffer *out, const char *program, cli_command topic);

#endif
