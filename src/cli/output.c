#include "cli/output.h"

#include "base/file.h"
#include "base/text.h"
#include "cli/exit_code.h"
#include "sidecar/record.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

cli_output cli_output_open(int fd)
{
    return (cli_output){.fd = fd, .canvas.terminal = cli_terminal_of(fd)};
}

void cli_output_record(cli_output *output, json_t *record)
{
    sidecar_put_json(&output->canvas.text, record);
    ksettle__buffer_putc(&output->canvas.text, '\n');
}

static int deliver(cli_output *output)
{
    ksettle__buffer *text = &output->canvas.text;
    if (text->failed)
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
    fprintf(stderr, "ksettle: %s\n", text);
}
