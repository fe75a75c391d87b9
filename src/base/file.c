#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>
#include <uv.h>

int ksettle__file_read_fd(int fd, size_t limit, ksettle__buffer *bytes)
{
    char chunk[4096];
    ssize_t size;
    while ((size = read(fd, chunk, sizeof chunk)) != 0) {
        if (size < 0 && errno == EAGAIN) {
            poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, -1);
            continue;
        }
        if (size < 0 && errno == EINTR)
            continue;
        if (size < 0)
            return errno;
        if ((size_t)size > limit)
            return EFBIG;
        limit -= (size_t)size;
        if (!ksettle__buffer_append(bytes, chunk, (size_t)size))
            return ENOMEM;
    }
    return 0;
}

int ksettle__file_read(const char *path, size_t limit, ksettle__buffer *bytes)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno;
    int failure = ksettle__file_read_fd(fd, limit, bytes);
    close(fd);
    return failure;
}

int ksettle__file_write_fd(int fd, ksettle__buffer *bytes)
{
    size_t done = 0;
    int failure = 0;
    while (!failure && done < bytes->size) {
        const ssize_t written = write(fd, bytes->data + done, bytes->size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            failure = errno;
    }
    if (done > 0)
        ksettle__buffer_consume(bytes, done);
    return failure;
}

void ksettle__file_occupy(int fd)
{
    const int spare = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (spare < 0 || spare == fd)
        return;
    const int copy = fcntl(spare, F_DUPFD_CLOEXEC, fd);
    if (copy >= 0 && copy != fd)
        close(copy);
    close(spare);
}

bool ksettle__file_can_open(unsigned count)
{
    if (count == 0)
        return true;
    const int fd = open("/", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno != EMFILE && errno != ENFILE;
    const bool can = ksettle__file_can_open(count - 1);
    close(fd);
    return can;
}

int ksettle__loop_init(uv_loop_t *loop)
{
    return ksettle__file_can_open(KSETTLE__FILES_OF_LOOP) ? uv_loop_init(loop) : UV_EMFILE;
}
