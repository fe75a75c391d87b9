#ifndef KSETTLE_CLI_COMPLETE_H
#define KSETTLE_CLI_COMPLETE_H

#include "base/buffer.h"

/*
 * Answers `ksettle __complete WORD... PARTIAL`, which the shells' scripts call, as kubectl expects
 * of a plugin: a line for each candidate, with any description after a tab, and last ":0" to offer
 * files, ":4" not to, or ":6" to add no space either. It never asks the cluster.
 */
void cli_complete(ksettle__buffer *out, char *const *words);

#endif
