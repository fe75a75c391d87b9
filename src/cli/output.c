#include "cli/output.h"

#include "base/ci_commands.h"
#include "base/display.h"
#include "base/file.h"
#include "base/macros.h"
#include "base/text.h"

#include <errno.h>
#include <langinfo.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wchar.h>

/* Not setlocale(), which would change how the whole process folds case. (locale_t)0 if none. */
static locale_t user_locale(void)
{
    static locale_t locale;
    if (!locale)
        locale = newlocale(LC_CTYPE_MASK, "", (locale_t)0);
    return locale;
}

bool cli_in_foreground(int fd)
{
    const pid_t foreground = tcgetpgrp(fd);
    return foreground <= 0 || foreground == getpgrp();
}

bool cli_terminal_measure(cli_terminal *terminal, int fd)
{
    const cli_terminal before = *terminal;
    struct winsize size = {0};
    ioctl(fd, TIOCGWINSZ, &size);
    terminal->width = 80;
    terminal->height = 24;
    if (size.ws_col > 0)
        terminal->width = size.ws_col;
    if (size.ws_row > 0)
        terminal->height = size.ws_row;
    return terminal->width != before.width || terminal->height != before.height;
}

cli_output cli_output_open(int fd)
{
    cli_output output = {.fd = fd};
    const char *name = getenv("TERM");
    if (!isatty(fd) || !name || !*name || strcmp(name, "dumb") == 0 || !cli_in_foreground(fd))
        return output;
    /* CI runners often give a job a terminal, whose every redraw would stay in the log. */
    const char *ci = getenv("CI");
    if (ci && *ci && strcmp(ci, "false") != 0)
        return output;
    cli_terminal *terminal = &output.canvas.terminal;
    terminal->live = true;
    terminal->color = ksettle__text_empty(getenv("NO_COLOR"));
    terminal->unicode =
        user_locale() && strcmp(nl_langinfo_l(CODESET, user_locale()), "UTF-8") == 0;
    cli_terminal_measure(terminal, fd);
    return output;
}

/* Where the locale cannot tell, guesses wide: a line that is too short does no harm. */
static size_t character_width(const char *text, size_t length)
{
    if (length == 1)
        return 1;
    wchar_t wide;
    mbstate_t state = {0};
    const locale_t before = uselocale(user_locale());
    int width = -1;
    if (mbrtowc(&wide, text, length, &state) == length)
        width = wcwidth(wide);
    uselocale(before);
    if (width < 0)
        return 2;
    return (size_t)width;
}

/* How many bytes fit in `room` columns; `width` receives the columns that they take. */
static size_t fit(const char *text, size_t size, size_t room, size_t *width)
{
    size_t taken = 0;
    *width = 0;
    while (taken < size) {
        const size_t valid = ksettle__text_utf8_length(text + taken, size - taken);
        const size_t length = KSETTLE__MAX(valid, 1U);
        const size_t columns = character_width(text + taken, length);
        if (columns > room - *width)
            break;
        *width += columns;
        taken += length;
    }
    return taken;
}

size_t cli_text_width(const char *text, size_t size)
{
    size_t width;
    fit(text, size, SIZE_MAX, &width);
    return width;
}

static void append_fitted(cli_canvas *canvas, const char *text)
{
    const size_t size = strlen(text);
    size_t room = SIZE_MAX;
    if (canvas->limit > 0)
        room = canvas->limit - canvas->column;
    size_t width;
    if (fit(text, size, room, &width) == size) {
        ksettle__buffer_puts(&canvas->text, text);
        canvas->column += width;
        return;
    }
    const char *mark = "...";
    size_t mark_width = strlen(mark);
    if (canvas->terminal.unicode) {
        mark = "…";
        mark_width = 1;
    }
    if (room >= mark_width) {
        ksettle__buffer_append(&canvas->text, text, fit(text, size, room - mark_width, &width));
        ksettle__buffer_puts(&canvas->text, mark);
    }
    canvas->column = canvas->limit;
}

void cli_print(cli_canvas *canvas, cli_style style, const char *format, ...)
{
    static const char *const codes[] = {
        [CLI_BOLD] = "\033[1m",   [CLI_DIM] = "\033[2m",     [CLI_RED] = "\033[31m",
        [CLI_GREEN] = "\033[32m", [CLI_YELLOW] = "\033[33m", [CLI_CYAN] = "\033[36m"};
    char text[4096];
    va_list args;
    va_start(args, format);
    ksettle__text_vformat_plain(text, sizeof text, format, args);
    va_end(args);

    const bool styled = canvas->terminal.color && style != CLI_PLAIN && *text;
    if (styled)
        ksettle__buffer_puts(&canvas->text, codes[style]);
    append_fitted(canvas, text);
    if (styled)
        ksettle__buffer_puts(&canvas->text, "\033[0m");
}

void cli_pad(cli_canvas *canvas, size_t column)
{
    if (canvas->limit > 0 && column > canvas->limit)
        column = canvas->limit;
    for (; canvas->column < column; canvas->column++)
        ksettle__buffer_putc(&canvas->text, ' ');
}

void cli_end_line(cli_canvas *canvas)
{
    ksettle__buffer *text = &canvas->text;
    while (text->size > 0 && text->data[text->size - 1] == ' ')
        text->size--;
    ksettle__buffer_putc(text, '\n');
    canvas->column = 0;
    canvas->lines++;
}

bool cli_same_file(int fd, int other_fd)
{
    struct stat one;
    struct stat other;
    return fstat(fd, &one) == 0 && fstat(other_fd, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

void cli_output_record(cli_output *output, json_t *record)
{
    ksettle__buffer *text = &output->canvas.text;
    ksettle__escape_ci_commands(text, output->escaped, KSETTLE__SYNTAX_TEXT);
    ksettle__put_record(text, record);
    ksettle__buffer_putc(text, '\n');
    output->escaped = text->size;
}

/* Every line of both streams passes here, except those of cli_complain(). */
void cli_output_flush(cli_output *output)
{
    ksettle__buffer *text = &output->canvas.text;
    if (!output->failure) {
        if (!ksettle__escape_ci_commands(text, output->escaped, KSETTLE__SYNTAX_TEXT))
            output->failure = ENOMEM;
        else if (output->spool)
            output->failure = cli_spool_put(output->spool, text, output->gap);
        else
            output->failure = ksettle__file_write_fd(output->fd, text);
    }
    ksettle__buffer_clear(text);
    output->escaped = 0;
}

int cli_output_close(cli_output *output, int code)
{
    cli_output_flush(output);
    ksettle__buffer_free(&output->canvas.text);
    if (!output->failure || output->failure == EPIPE)
        return code;
    cli_complain("cannot write the output: %s", strerror(output->failure));
    if (code == CLI_EXIT_READY)
        return CLI_EXIT_USAGE;
    return code;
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
