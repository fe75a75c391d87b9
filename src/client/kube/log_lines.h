/* Cuts a container's log, which may hold any bytes, into plain lines, and keeps the last few. */
#ifndef KSETTLE_KUBE_LOG_LINES_H
#define KSETTLE_KUBE_LOG_LINES_H

#include "base/buffer.h"

enum {
    KSETTLE__LOG_LINE_SIZE = 2000
};

/* Start with the limits set, and the rest zero. */
typedef struct ksettle__log_lines {
    size_t line_size;  /* a line is cut to fit this, with its NUL; KSETTLE__LOG_LINE_SIZE at most */
    size_t tail_lines; /* how many `tail` keeps */
    size_t max_bytes;  /* once this many have come, more are dropped */

    size_t bytes;
    ksettle__buffer unread;
    size_t taken;         /* of `unread` */
    ksettle__buffer tail; /* the last lines that were taken, each with a newline */
    size_t tail_count;
    bool skipping; /* the rest of a line that was too long */
    bool ended;    /* its owner sets this, so that a last line with no newline is taken too */
} ksettle__log_lines;

void ksettle__log_lines_feed(ksettle__log_lines *lines, const char *data, size_t size);

/* Takes the next line, without its newline. False if there is none yet. */
bool ksettle__log_lines_next(ksettle__log_lines *lines, char line[KSETTLE__LOG_LINE_SIZE]);

/* Takes all that is left, for the sake of `tail`. */
void ksettle__log_lines_skip_to_end(ksettle__log_lines *lines);

static inline bool ksettle__log_lines_full(const ksettle__log_lines *lines)
{
    return lines->bytes >= lines->max_bytes;
}

void ksettle__log_lines_free(ksettle__log_lines *lines);

#endif
