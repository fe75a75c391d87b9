#include "cli/terminal.h"

#include "base/text.h"

#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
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

static bool speaks_utf8(void)
{
    return user_locale() && strcmp(nl_langinfo_l(CODESET, user_locale()), "UTF-8") == 0;
}

bool cli_in_foreground(int fd)
{
    const pid_t foreground = tcgetpgrp(fd);
    return foreground <= 0 || foreground == getpgrp();
}

static bool may_redraw(int fd)
{
    const char *name = getenv("TERM");
    if (!isatty(fd) || !name || !*name || strcmp(name, "dumb") == 0)
        return false;
    /* CI runners often give a job a terminal, whose every redraw would stay in the log. */
    const char *ci = getenv("CI");
    return (!ci || !*ci || strcmp(ci, "false") == 0) && cli_in_foreground(fd);
}

bool cli_terminal_measure(cli_terminal *terminal, int fd)
{
    const cli_terminal before = *terminal;
    struct winsize size = {0};
    ioctl(fd, TIOCGWINSZ, &size);
    terminal->width = size.ws_col > 0 ? size.ws_col : 80;
    terminal->height = size.ws_row > 0 ? size.ws_row : 24;
    return terminal->width != before.width || terminal->height != before.height;
}

cli_terminal cli_terminal_of(int fd)
{
    if (!may_redraw(fd))
        return (cli_terminal){0};
    cli_terminal terminal = {
        .live = true, .color = ksettle__text_empty(getenv("NO_COLOR")), .unicode = speaks_utf8()};
    cli_terminal_measure(&terminal, fd);
    return terminal;
}

/* Where the locale cannot tell, guesses wide: a line that is too short does no harm. */
static size_t character_width(const char *text, size_t length)
{
    if (length == 1)
        return 1;
    wchar_t wide;
    mbstate_t state = {0};
    const locale_t before = uselocale(user_locale());
    const int width = mbrtowc(&wide, text, length, &state) == length ? wcwidth(wide) : -1;
    uselocale(before);
    return width < 0 ? 2 : (size_t)width;
}

/* How many bytes fit in `room` columns; `width` receives the columns that they take. */
static size_t fit(const char *text, size_t size, size_t room, size_t *width)
{
    size_t taken = 0;
    *width = 0;
    while (taken < size) {
        const size_t valid = ksettle__text_utf8_length(text + taken, size - taken);
        const size_t length = valid > 0 ? valid : 1;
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
    const size_t room = canvas->limit > 0 ? canvas->limit - canvas->column : SIZE_MAX;
    size_t width;
    if (fit(text, size, room, &width) == size) {
        ksettle__buffer_puts(&canvas->text, text);
        canvas->column += width;
        return;
    }
    const size_t mark_width = canvas->terminal.unicode ? 1 : 3;
    if (room >= mark_width) {
        ksettle__buffer_append(&canvas->text, text, fit(text, size, room - mark_width, &width));
        ksettle__buffer_puts(&canvas->text, canvas->terminal.unicode ? "…" : "...");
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
