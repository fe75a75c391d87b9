/* The commands. Each returns the exit code. */
#ifndef KSETTLE_CLI_COMMANDS_H
#define KSETTLE_CLI_COMMANDS_H

#include "cli/arguments.h"

/* wait and status. It leaves the program after "--" to the caller. */
int cli_judge(const cli_arguments *arguments);

int cli_watch(const cli_arguments *arguments);

#endif
