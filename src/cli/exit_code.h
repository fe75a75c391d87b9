#ifndef KSETTLE_CLI_EXIT_CODE_H
#define KSETTLE_CLI_EXIT_CODE_H

#include "base/error.h"

/* Scripts depend on these. */
enum {
    CLI_EXIT_READY = 0,
    CLI_EXIT_FAILED = 1,
    CLI_EXIT_USAGE = 2, /* also input that cannot be read, and output that cannot be written */
    CLI_EXIT_NOT_READY = 3,
    CLI_EXIT_CLUSTER = 4,
    CLI_EXIT_SUPERSEDED = 5,
    CLI_EXIT_CANNOT_RUN = 126,
    CLI_EXIT_NOT_FOUND = 127,
    CLI_EXIT_SIGNAL = 128, /* plus its number */
};

/* `return CLI_USAGE(error, "...")` for what ends in CLI_EXIT_USAGE. */
#define CLI_USAGE(error, ...) KSETTLE__FAIL(error, KSETTLE_EINVAL, __VA_ARGS__)

#endif
