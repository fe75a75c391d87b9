#ifndef KSETTLE_CLI_JUNIT_H
#define KSETTLE_CLI_JUNIT_H

#include "base/buffer.h"
#include "cli/ending.h"

/*
 * Appends a JUnit XML report with a test case for each item. Where those would not show why the
 * gate did not pass, the gate itself is one more.
 */
void cli_put_junit(ksettle__buffer *out, const cli_ending *ending);

#endif
