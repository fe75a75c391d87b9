/* What a terminal can show, and text cut to fit it. */
#ifndef KSETTLE_CLI_TERMINAL_H
#define KSETTLE_CLI_TERMINAL_H

#include "base/buffer.h"

/* Zero is a log or a pipe: no escape codes, and no limit on size. */
typedef struct cli_terminal {
    bool live; /* the cursor can be moved */
    bool color;
    bool unicode;
    size_t width;
    size_t height;
} cli_terminal;

/* Looks at `fd`, TERM, NO_COLOR and the locale. */
cli_terminal cli_terminal_of(int fd);

/* A job in the background must not redraw, as it would erase the prompt. */
bool cli_in_foreground(int fd);

/* Reads a live terminal's size again, and says whether it has changed. */
bool cli_terminal_measure(cli_terminal *terminal, int fd);

typedef enum cli_style {
    CLI_PLAIN,
    CLI_BOLD,
    CLI_DIM,
    CLI_RED,
    CLI_GREEN,
    CLI_YELLOW,
    CLI_CYAN,
} cli_style;

/* Lines being composed. All text is made plain on its way in. */
typedef struct cli_canvas {
    cli_terminal terminal;
    ksettle__buffer text;
    size_t limit;  /* the columns after which a line is cut; 0 is none */
    size_t column; /* of the line in hand */
    size_t lines;  /* finished so far */
} cli_canvas;

void cli_print(cli_canvas *canvas, cli_style style, const char *format, ...) KSETTLE_PRINTF(3, 4);

/* Adds spaces up to `column`. */
void cli_pad(cli_canvas *canvas, size_t column);

void cli_end_line(cli_canvas *canvas);

/* How many columns plain text takes. */
size_t cli_text_width(const char *text, size_t size);

#endif
