#include "support/process.h"

#include "base/buffer.h"
#include "support/loop.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Output goes to a file, so that a child never blocks on a test that is not reading. */
typedef struct output {
    int fd;
    ksettle__buffer text;
} output;

struct process {
    const char *command;
    pid_t id;
    int input; /* -1 once closed */
    output out;
    output err;
    bool has_ended;
    int code;
};

static int open_output(void)
{
    char *path = scratch_keep(strdup(scratch_path(".output-XXXXXX")));
    const int fd = mkostemp(path, O_APPEND | O_CLOEXEC);
    ck_assert_msg(fd >= 0, "cannot make %s: %s", path, strerror(errno));
    unlink(path);
    return fd;
}

static const char *read_output(output *stream)
{
    char block[4096];
    ssize_t size;
    while (stream->fd >= 0 &&
           (size = pread(stream->fd, block, sizeof block, (off_t)stream->text.size)) > 0)
        if (!ksettle__buffer_append(&stream->text, block, (size_t)size))
            ck_abort_msg("the test rig is out of memory");
    return ksettle__buffer_text(&stream->text);
}

static void close_output(output *stream)
{
    read_output(stream);
    close(stream->fd);
    stream->fd = -1;
}

/* The child stays in the test's process group, which Check kills when the test ends. */
static process *spawn(const char *script)
{
    process *child = scratch_keep(calloc(1, sizeof *child));
    int input[2];
    ck_assert_int_eq(pipe2(input, O_CLOEXEC), 0);
    *child = (process){script, .input = input[1], .out = {open_output()}, .err = {open_output()}};

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, input[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, child->out.fd, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, child->err.fd, STDERR_FILENO);

    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

    char *const *argv = (char *const *)KSETTLE_LIST("sh", "-c", script);
    ck_assert_int_eq(posix_spawn(&child->id, "/bin/sh", &files, &attributes, argv, environ), 0);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    close(input[0]);
    return child;
}

process *process_start(const char *format, ...)
{
    FORMAT_ARGUMENTS(text, format);
    return spawn(textf("exec %s", text));
}

process *command_start(const char *format, ...)
{
    FORMAT_ARGUMENTS(text, format);
    return process_start("'%s/ksettle' %s", TEST_BINARY_DIR, text);
}

const char *shell(const char *format, ...)
{
    FORMAT_ARGUMENTS(text, format);
    return process_result(spawn(text));
}

void process_feed(process *child, const char *text)
{
    /* A child may exit without reading, and its exit code then says more than SIGPIPE would. */
    void (*before)(int) = signal(SIGPIPE, SIG_IGN);
    for (size_t left = strlen(text); left;) {
        const ssize_t written = write(child->input, text, left);
        if (written < 0) {
            ck_assert_int_eq(errno, EPIPE);
            break;
        }
        text += written;
        left -= (size_t)written;
    }
    signal(SIGPIPE, before);
}

void process_close_input(process *child)
{
    if (child->input >= 0)
        close(child->input);
    child->input = -1;
}

const char *process_stdout(process *child)
{
    return read_output(&child->out);
}

const char *process_stderr(process *child)
{
    return read_output(&child->err);
}

pid_t process_id(const process *child)
{
    return child->id;
}

bool process_running(process *child)
{
    int status;
    if (!child->has_ended && waitpid(child->id, &status, WNOHANG) == child->id) {
        child->has_ended = true;
        child->code = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
        close_output(&child->out);
        close_output(&child->err);
    }
    return !child->has_ended;
}

static const char *last_part(const char *text)
{
    const size_t size = strlen(text);
    return size > 1600 ? text + size - 1600 : text;
}

static const char *describe(process *child)
{
    return textf("%.300s\n--- stdout:\n%s--- stderr:\n%s", child->command,
                 last_part(process_stdout(child)), last_part(process_stderr(child)));
}

void process_signal(process *child, int signal_number)
{
    if (!process_running(child))
        ck_abort_msg("already ended with %d: %s", child->code, describe(child));
    ck_assert_int_eq(kill(child->id, signal_number), 0);
}

void process_expect_at(process *child, const char *text, const char *file, int line)
{
    for (const uint64_t since_ms = now_ms();; uv_sleep(5)) {
        const bool may_come = process_running(child) && now_ms() - since_ms < PATIENCE_MS;
        if (strstr(process_stdout(child), text) || strstr(process_stderr(child), text))
            return;
        if (!may_come)
            ck_abort_msg("%s:%d: no \"%.200s\" from: %s", file, line, text, describe(child));
    }
}

int process_wait(process *child)
{
    process_close_input(child);
    for (const uint64_t since_ms = now_ms(); process_running(child); uv_sleep(2))
        if (now_ms() - since_ms > PATIENCE_MS)
            ck_abort_msg("still running: %s", describe(child));
    return child->code;
}

void assert_exit_at(process *child, int code, const char *file, int line)
{
    if (process_wait(child) != code)
        ck_abort_msg("%s:%d: exit %d, not %d, from: %s", file, line, child->code, code,
                     describe(child));
}

const char *process_result(process *child)
{
    assert_exit(child, 0);
    const char *text = process_stdout(child);
    const size_t size = strlen(text);
    return size && text[size - 1] == '\n' ? textf("%.*s", (int)size - 1, text) : text;
}
