/* What the command gives back: its exit code, and lines of text that fit the terminal. */
#ifndef KSETTLE_CLI_OUTPUT_H
#define KSETTLE_CLI_OUTPUT_H

#include "base/error.h"
#include "cli/spool.h"

#include <jansson.h>

/* Exit codes. Scripts depend on them. */
enum {
    CLI_EXIT_READY = 0,
    CLI_EXIT_FAILED = 1,
    CLI_EXIT_USAGE = 2, /* also input that cannot be read, and output that cannot be written */
    CLI_EXIT_NOT_READY = 3,
    CLI_EXIT_CLUSTER = 4,
    CLI_EXIT_SUPERSEDED = 5,
    CLI_EXIT_CANNOT_RUN = 126,
    CLI_EXIT_NOT_FOUND = 127,
    CLI_EXIT_SIGNAL = 128, /* plus its number */
};

/* `return CLI_USAGE(error, "...")` for what ends in CLI_EXIT_USAGE. */
#define CLI_USAGE(error, ...) KSETTLE__FAIL(error, KSETTLE_EINVAL, __VA_ARGS__)

/* Zero is a log or a pipe: no escape codes, and no limit on size. */
typedef struct cli_terminal {
    bool live; /* the cursor can be moved */
    bool color;
    bool unicode;
    size_t width;
    size_t height;
} cli_terminal;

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
    size_t column; /* in the current line */
    size_t lines;  /* finished so far */
} cli_canvas;

void cli_print(cli_canvas *canvas, cli_style style, const char *format, ...) KSETTLE_PRINTF(3, 4);

/* Adds spaces up to `column`. */
void cli_pad(cli_canvas *canvas, size_t column);

void cli_end_line(cli_canvas *canvas);

/* How many columns plain text takes. */
size_t cli_text_width(const char *text, size_t size);

/* Standard output or error, with what is composed for it and not yet written. */
typedef struct cli_output {
    int fd;
    int failure; /* the errno of the first loss; nothing is written after it */
    cli_canvas canvas;
    size_t escaped;   /* how much of its text is known to be safe for a CI log */
    cli_spool *spool; /* borrowed, or NULL */
    const char *gap;  /* the line that stands for those that the spool drops */
} cli_output;

/* Finds what the terminal can show from `fd`, TERM, CI, NO_COLOR and the locale. */
cli_output cli_output_open(int fd);

bool cli_same_file(int fd, int other_fd);

/* Adds a record as one line, and releases it. NULL, for want of memory, is a loss. */
void cli_output_record(cli_output *output, json_t *record);

/* Hands everything to the spool; without one, writes it however long that takes. */
void cli_output_flush(cli_output *output);

/*
 * Flushes and frees, and gives the exit code to use in place of `code`. Lost output is reported,
 * and turns a success into CLI_EXIT_USAGE, unless the reader closed the pipe.
 */
int cli_output_close(cli_output *output, int code);

/* One line on standard error, which needs no memory. */
void cli_complain(const char *format, ...) KSETTLE_PRINTF(1, 2);

#endif
