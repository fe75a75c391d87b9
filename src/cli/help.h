/* The help, and the shells' completion. */
#ifndef KSETTLE_CLI_HELP_H
#define KSETTLE_CLI_HELP_H

#include "base/buffer.h"
#include "cli/arguments.h"

/* The help of one command, or the overview, in 80 columns. `program` is how the user runs it. */
void cli_help(ksettle__buffer *out, const char *program, cli_command topic);

/*
 * Answers `ksettle __complete WORD... PARTIAL`, which the shells' scripts call, as kubectl expects
 * of a plugin: a line for each candidate, with any description after a tab, and last ":0" to offer
 * files, ":4" not to, or ":6" to add no space either. It never asks the cluster.
 */
void cli_complete(ksettle__buffer *out, char *const *words);

#endif
