#ifndef KSETTLE_BASE_FILE_H
#define KSETTLE_BASE_FILE_H

#include "base/buffer.h"

struct uv_loop_s;

/* Appends a file's bytes. Gives 0 or an errno value, which is EFBIG past `limit` bytes. */
int ksettle__file_read(const char *path, size_t limit, ksettle__buffer *bytes);

/* The same, to the end of `fd`, even if whoever shares it has made it non-blocking. */
int ksettle__file_read_fd(int fd, size_t limit, ksettle__buffer *bytes);

/*
 * Writes all, however long that takes, even if `fd` is non-blocking. Gives 0 or an errno value, and
 * leaves in `bytes` what was not written.
 */
int ksettle__file_write_fd(int fd, ksettle__buffer *bytes);

/* If `fd` is closed, opens /dev/null in its place, for a second close() that cannot be stopped. */
void ksettle__file_occupy(int fd);

enum {
    /* libuv aborts if they run out while it makes the process's first loop. */
    KSETTLE__FILES_OF_LOOP = 8
};

/* False if the process, or the system, has fewer than `count` file descriptors left. */
bool ksettle__file_can_open(unsigned count);

/* As uv_loop_init(), but it fails with UV_EMFILE where that would abort. */
int ksettle__loop_init(struct uv_loop_s *loop);

#endif
