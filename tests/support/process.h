/*
 * Child processes. They inherit the test's environment, so use setenv(), and they die with the
 * test, as do their own children. Nothing here runs the test's loop, or is freed by the caller.
 *
 *     process *gate = command_start("wait deploy/%s", name);
 *     process_expect(gate, "1 of 3");
 *     assert_exit(gate, 0);
 */
#ifndef TEST_SUPPORT_PROCESS_H
#define TEST_SUPPORT_PROCESS_H

#include <ksettle/common.h>
#include <sys/types.h>

typedef struct process process;

/* Starts one program, with words and redirections as sh reads them: quote what needs it. */
process *process_start(const char *format, ...) KSETTLE_PRINTF(1, 2);

/* Starts the ksettle command with these arguments. */
process *command_start(const char *format, ...) KSETTLE_PRINTF(1, 2);

/* Runs a whole sh script, which must succeed. Gives its output without the last line break. */
const char *shell(const char *format, ...) KSETTLE_PRINTF(1, 2);

/* Writes to standard input, which stays open until it is closed or the process is waited for. */
void process_feed(process *child, const char *text);
void process_close_input(process *child);

/* What was written so far. Valid until the next call on this process. */
const char *process_stdout(process *child);
const char *process_stderr(process *child);

/* Waits until either stream holds `text`. Fails, showing both, if the process ends first. */
#define process_expect(child, text) process_expect_at((child), (text), __FILE__, __LINE__)

pid_t process_id(const process *child);
bool process_running(process *child);
void process_signal(process *child, int signal_number);

/* Waits for the end. Gives the exit code, or minus the signal that killed it. */
int process_wait(process *child);

/* Waits for the end, and fails, showing the output, unless process_wait() gives `code`. */
#define assert_exit(child, code) assert_exit_at((child), (code), __FILE__, __LINE__)

/* Waits for exit code 0, and gives the output without its last line break. */
const char *process_result(process *child);

void process_expect_at(process *child, const char *text, const char *file, int line);
void assert_exit_at(process *child, int code, const char *file, int line);

#endif
