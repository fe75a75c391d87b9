/* Reads a command line, and refuses one whose parts do not go together. */
#ifndef KSETTLE_CLI_ARGUMENTS_H
#define KSETTLE_CLI_ARGUMENTS_H

#include "cli/flags.h"

/* Indexed by cli_command; ends in NULL. */
extern const char *const cli_command_names[];

/*
 * `argv` lacks the program's name, and ends in NULL. No error quotes the value of a flag that may
 * hold a credential, or of an unknown one. Free `arguments` either way.
 */
int cli_arguments_parse(cli_arguments *arguments, char *const *argv, ksettle_error **error);

/* CLI_NO_COMMAND if there is none of that name. */
cli_command cli_command_find(const char *name);

#endif
