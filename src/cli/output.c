#include "cli/output.h"

#include "base/ci_commands.h"
#include "base/display.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/exit_code.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

cli_output cli_output_open(int fd)
{
    return (cli_output){.fd = fd, .canvas.terminal = cli_terminal_of(fd)};
}

bool cli_same_file(int fd, int other_fd)
{
    struct stat one;
    struct stat other;
    return fstat(fd, &one) == 0 && fstat(other_fd, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

void cli_put_record(ksettle__buffer *out, json_t *record)
{
    ksettle__put_record(out, record);
    ksettle__buffer_putc(out, '\n');
}

void cli_output_record(cli_output *output, json_t *record)
{
    cli_put_record(&output->canvas.text, record);
}

/* Every line of both streams passes here, but for those of cli_complain(). */
static int deliver(cli_output *output)
{
    ksettle__buffer *text = &output->canvas.text;
    if (!ksettle__escape_ci_commands(text, 0, KSETTLE__SYNTAX_TEXT))
        return ENOMEM;
    return output->spool ? cli_spool_put(output->spool, text, output->gap)
                         : ksettle__file_write_fd(output->fd, text);
}

void cli_output_flush(cli_output *output)
{
    if (!output->failure)
        output->failure = deliver(output);
    ksettle__buffer_clear(&output->canvas.text);
}

int cli_output_close(cli_output *output, int code)
{
    cli_output_flush(output);
    ksettle__buffer_free(&output->canvas.text);
    if (!output->failure || output->failure == EPIPE)
        return code;
    cli_complain("cannot write the output: %s", strerror(output->failure));
    return code == CLI_EXIT_READY ? CLI_EXIT_USAGE : code;
}

void cli_complain(const char *format, ...)
{
    char text[4096];
    va_list args;
    va_start(args, format);
    ksettle__text_vformat_plain(text, sizeof text, format, args);
    va_end(args);

    char line[2 * sizeof text];
    char *end = line;
    ksettle__ci_scanner scanner = {.in_line = true};
    for (const char *at = text; *at; at++) {
        const char *escape = ksettle__ci_scan(&scanner, *at, KSETTLE__SYNTAX_TEXT);
        if (escape)
            end = stpcpy(end, escape);
        else
            *end++ = *at;
    }
    fprintf(stderr, "ksettle: %.*s\n", (int)(end - line), line);
}
