#include "base/text.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "cli/output.h"
#include "client/net/lws_context.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* A socket must not take the number of a closed stream. Writes to these still fail. */
static void reserve_standard_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY | O_CLOEXEC) < 0)
            return;
    }
}

/* Without a command the help is an error, and goes to standard error. */
static int print_help(const char *path, const cli_arguments *arguments)
{
    const char *slash = strrchr(path, '/');
    const char *program = "ksettle";
    if (slash)
        path = slash + 1;
    if (strcmp(path, "kubectl-settle") == 0)
        program = "kubectl settle";
    int fd = STDOUT_FILENO;
    int code = CLI_EXIT_READY;
    if (arguments->command == CLI_NO_COMMAND) {
        fd = STDERR_FILENO;
        code = CLI_EXIT_USAGE;
    }
    cli_output out = cli_output_open(fd);
    cli_help(&out.canvas.text, program, arguments->topic);
    return cli_output_close(&out, code);
}

static int print_version(cli_format format)
{
    cli_output out = cli_output_open(STDOUT_FILENO);
    if (format == CLI_JSON)
        cli_output_record(&out, json_pack("{ss}", "version", ksettle_version()));
    else
        ksettle__buffer_printf(&out.canvas.text, "ksettle %s\n", ksettle_version());
    return cli_output_close(&out, CLI_EXIT_READY);
}

static int print_completions(char *const *words)
{
    cli_output out = cli_output_open(STDOUT_FILENO);
    cli_complete(&out.canvas.text, words);
    return cli_output_close(&out, CLI_EXIT_READY);
}

static int run(const char *path, const cli_arguments *arguments)
{
    switch (arguments->command) {
    case CLI_WAIT:
    case CLI_STATUS:
        return cli_judge(arguments);
    case CLI_WATCH:
        return cli_watch(arguments);
    case CLI_VERSION:
        return print_version(arguments->format);
    default:
        return print_help(path, arguments);
    }
}

static int exec_program(char *const *program, void (*on_sigpipe)(int))
{
    signal(SIGPIPE, on_sigpipe);
    execvp(program[0], program);
    const int failure = errno;
    cli_complain("cannot run %s: %s", program[0], strerror(failure));
    if (failure == ENOENT || failure == ENOTDIR)
        return CLI_EXIT_NOT_FOUND;
    return CLI_EXIT_CANNOT_RUN;
}

int main(int argc, char **argv)
{
    if (argc < 1)
        return CLI_EXIT_USAGE;
    reserve_standard_streams();
    ksettle__lws_silence();
    void (*const on_sigpipe)(int) = signal(SIGPIPE, SIG_IGN);
    if (ksettle__text_equal(argv[1], "__complete"))
        return print_completions(argv + 2);

    cli_arguments arguments;
    ksettle_error *error = NULL;
    int code = CLI_EXIT_USAGE;
    if (cli_arguments_parse(&arguments, argv + 1, &error) == 0)
        code = run(argv[0], &arguments);
    else
        cli_complain("%s", ksettle_error_message(error));
    ksettle_error_free(error);
    cli_arguments_free(&arguments);
    if (code == CLI_EXIT_READY && arguments.command == CLI_WAIT && arguments.program)
        return exec_program(arguments.program, on_sigpipe);
    return code;
}
