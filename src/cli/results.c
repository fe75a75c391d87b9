#include "cli/results.h"

#include "base/file.h"
#include "base/macros.h"
#include "cli/exit_code.h"
#include "cli/junit.h"
#include "cli/markdown.h"
#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void put_record(ksettle__buffer *out, const cli_ending *ending)
{
    cli_put_record(out, cli_ending_record(ending));
}

static const struct {
    const char *flag;
    void (*put)(ksettle__buffer *out, const cli_ending *ending);
} kinds[CLI_RESULT_KINDS] = {
    [CLI_JUNIT] = {"--junit", cli_put_junit},
    [CLI_SUMMARY] = {"--summary", cli_put_summary},
    [CLI_RESULT_RECORD] = {"--result-file", put_record},
};

int cli_results_check_input(const char *const paths[CLI_RESULT_KINDS], const char *input,
                            ksettle_error **error)
{
    for (size_t kind = 0; input && kind < CLI_RESULT_KINDS; kind++) {
        struct stat written;
        struct stat given;
        if (paths[kind] && stat(paths[kind], &written) == 0 && S_ISREG(written.st_mode) &&
            stat(input, &given) == 0 && given.st_dev == written.st_dev &&
            given.st_ino == written.st_ino)
            return CLI_USAGE(error, "%s %s would overwrite an input", kinds[kind].flag,
                             paths[kind]);
    }
    return 0;
}

/* The stream that a path such as /dev/stdout leads to, or -1. */
static int standard_stream_of(int fd)
{
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        if (cli_same_file(fd, stream))
            return stream;
    }
    return -1;
}

static int open_one(cli_results *results, size_t kind, ksettle_error **error)
{
    const char *path = results->paths[kind];
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY, 0666);
    struct stat info;
    const bool regular = fd >= 0 && fstat(fd, &info) == 0 && S_ISREG(info.st_mode);

    /* A log is not emptied, and takes its writes at one offset. */
    const int stream = regular ? standard_stream_of(fd) : -1;
    if (stream >= 0) {
        close(fd);
        fd = fcntl(stream, F_DUPFD_CLOEXEC, 0);
    }
    if (fd < 0)
        return CLI_USAGE(error, "cannot write %s %s: %s", kinds[kind].flag, path, strerror(errno));
    const bool own = regular && stream < 0;
    for (size_t other = 0; own && other < kind; other++) {
        if (cli_same_file(fd, results->fds[other])) {
            close(fd);
            return CLI_USAGE(error, "%s and %s are the same file, %s", kinds[other].flag,
                             kinds[kind].flag, path);
        }
    }
    results->fds[kind] = fd;
    if (own && kind != CLI_SUMMARY && ftruncate(fd, 0) != 0)
        return CLI_USAGE(error, "cannot write %s %s: %s", kinds[kind].flag, path, strerror(errno));
    return 0;
}

int cli_results_open(cli_results *results, const char *const paths[CLI_RESULT_KINDS],
                     ksettle_error **error)
{
    results->paths = paths;
    int rc = 0;
    for (size_t kind = 0; kind < CLI_RESULT_KINDS; kind++) {
        results->fds[kind] = -1;
        if (paths[kind] && open_one(results, kind, rc ? NULL : error))
            rc = KSETTLE_EINVAL;
    }
    return rc;
}

/* A handler may not allocate, so what each signal would write is composed beforehand. */
static struct guard {
    const int number;
    struct sigaction inherited;
    ksettle__buffer texts[CLI_RESULT_KINDS];
} guards[] = {{.number = SIGINT}, {.number = SIGTERM}};

static const cli_results *guarded;

static void on_signal(int number)
{
    const struct guard *guard = &guards[number == SIGTERM];
    for (size_t kind = 0; kind < CLI_RESULT_KINDS; kind++) {
        const ksettle__buffer *text = &guard->texts[kind];
        if (text->size > 0 && !text->failed &&
            write(guarded->fds[kind], text->data, text->size) < 0)
            continue; /* the exit code already says that the gate did not pass */
    }
    _exit(CLI_EXIT_SIGNAL + number);
}

void cli_results_guard(const cli_results *results)
{
    guarded = results;
    struct sigaction action = {.sa_handler = on_signal};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < KSETTLE__COUNT(guards); i++) {
        const cli_ending ending = cli_ending_of_gate(NULL, guards[i].number, 0);
        for (size_t kind = 0; kind < CLI_RESULT_KINDS; kind++) {
            if (results->fds[kind] >= 0)
                kinds[kind].put(&guards[i].texts[kind], &ending);
        }
        sigaction(guards[i].number, &action, &guards[i].inherited);
    }
}

void cli_results_unguard(void)
{
    for (size_t i = 0; i < KSETTLE__COUNT(guards); i++) {
        sigaction(guards[i].number, &guards[i].inherited, NULL);
        for (size_t kind = 0; kind < CLI_RESULT_KINDS; kind++)
            ksettle__buffer_free(&guards[i].texts[kind]);
    }
    guarded = NULL;
}

int cli_results_close(cli_results *results, const cli_ending *ending)
{
    int code = ending->code;
    for (size_t kind = 0; kind < CLI_RESULT_KINDS; kind++) {
        const int fd = results->fds[kind];
        if (fd < 0)
            continue;
        ksettle__buffer text = {0};
        kinds[kind].put(&text, ending);
        int failure = text.failed ? ENOMEM : ksettle__file_write_fd(fd, &text);
        ksettle__buffer_free(&text);
        if (close(fd) != 0 && !failure)
            failure = errno;
        if (!failure)
            continue;
        cli_complain("cannot write %s %s: %s", kinds[kind].flag, results->paths[kind],
                     strerror(failure));
        if (code == CLI_EXIT_READY)
            code = CLI_EXIT_USAGE;
    }
    return code;
}
