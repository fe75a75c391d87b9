/* The one table of flags, which drives parsing, help, suggestions and completion. */
#ifndef KSETTLE_CLI_FLAGS_H
#define KSETTLE_CLI_FLAGS_H

#include "cli/arguments.h"

typedef struct cli_flag {
    const char *name;
    const char *letter; /* "" if it has none */
    const char *value;  /* the value's name in the help */
    const cli_type *type;
    size_t offset;     /* of its field in cli_arguments */
    unsigned commands; /* a bit for each cli_command that takes it */
    const char *help;
} cli_flag;

typedef enum cli_support {
    CLI_SUPPORTED,
    CLI_IGNORED, /* kubectl's, and without effect here */
    CLI_REFUSED, /* kubectl's; `help` says what to do instead */
} cli_support;

typedef struct cli_flag_group {
    const char *title;
    const cli_flag *flags; /* the last has no name */
    cli_support support;
} cli_flag_group;

/* Walks all flags in order: `for (cli_flag_walk walk = {0}; cli_flag_next(&walk);)`. */
typedef struct cli_flag_walk {
    const cli_flag_group *group;
    const cli_flag *flag;
} cli_flag_walk;

bool cli_flag_next(cli_flag_walk *walk);

/* The `flag` of the result is NULL if there is none. */
cli_flag_walk cli_flag_named(const char *name, size_t length);
cli_flag_walk cli_flag_lettered(char letter);

bool cli_flag_fits(const cli_flag *flag, cli_command command);

#endif
