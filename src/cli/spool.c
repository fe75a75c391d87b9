/*
 * The loop appends to a queue. The thread swaps that for an empty buffer and writes it, and after a
 * failure it tries the same bytes again each second. It ends when the reader has gone, or when the
 * spool is closing and empty.
 *
 * O_NONBLOCK would need no thread, but would also be set for hooks and the parent, who share it.
 */
#include "cli/spool.h"

#include "base/file.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <uv.h>

enum {
    LONGEST_QUEUE = 4 * 1024 * 1024,
    RETRY_NS = 1000 * 1000 * 1000,
    CLOSING_NS = 200 * 1000 * 1000,
};

struct cli_spool {
    int fd;
    uv_thread_t thread;
    ksettle__buffer writing; /* the thread's own */
    uv_cond_t changed;
    uv_mutex_t lock; /* for all that follows */
    ksettle__buffer queue;
    int failure;     /* ends the writing */
    int retry_error; /* of the last write, which will be tried again */
    bool dropping;
    bool closing;
    bool ended;
};

/* Called with the lock held, which it releases while it writes. */
static void write_queue(cli_spool *spool)
{
    if (!spool->retry_error) {
        const ksettle__buffer emptied = spool->writing;
        spool->writing = spool->queue;
        spool->queue = emptied;
    }
    uv_mutex_unlock(&spool->lock);
    const int failure = ksettle__file_write_fd(spool->fd, &spool->writing);
    if (!failure)
        ksettle__buffer_recycle(&spool->writing);
    uv_mutex_lock(&spool->lock);
    if (failure == EPIPE || (failure && spool->closing))
        spool->failure = failure;
    else if ((spool->retry_error = failure))
        uv_cond_timedwait(&spool->changed, &spool->lock, RETRY_NS);
}

static void run(void *arg)
{
    cli_spool *spool = arg;
    uv_mutex_lock(&spool->lock);
    while (!spool->failure) {
        if (spool->queue.size > 0 || spool->retry_error)
            write_queue(spool);
        else if (spool->closing)
            break;
        else
            uv_cond_wait(&spool->changed, &spool->lock);
    }
    spool->ended = true;
    uv_cond_signal(&spool->changed);
    uv_mutex_unlock(&spool->lock);
}

cli_spool *cli_spool_start(int fd)
{
    cli_spool *spool = calloc(1, sizeof *spool);
    if (!spool)
        return NULL;
    spool->fd = fd;
    if (uv_mutex_init(&spool->lock) == 0) {
        if (uv_cond_init(&spool->changed) == 0) {
            if (uv_thread_create(&spool->thread, run, spool) == 0)
                return spool;
            uv_cond_destroy(&spool->changed);
        }
        uv_mutex_destroy(&spool->lock);
    }
    free(spool);
    return NULL;
}

int cli_spool_put(cli_spool *spool, const ksettle__buffer *lines, const char *gap)
{
    uv_mutex_lock(&spool->lock);
    assert(!spool->closing);
    if (!spool->failure && lines->size > 0) {
        const bool full = spool->queue.size >= LONGEST_QUEUE;
        if (!full)
            ksettle__buffer_append(&spool->queue, lines->data, lines->size);
        else if (!spool->dropping)
            ksettle__buffer_puts(&spool->queue, gap);
        spool->dropping = full;
        if (spool->queue.failed)
            spool->failure = ENOMEM;
        uv_cond_signal(&spool->changed);
    }
    const int failure = spool->failure;
    uv_mutex_unlock(&spool->lock);
    return failure;
}

int cli_spool_retry_error(cli_spool *spool)
{
    uv_mutex_lock(&spool->lock);
    const int retry_error = spool->retry_error;
    uv_mutex_unlock(&spool->lock);
    return retry_error;
}

void cli_spool_close(cli_spool *spool, bool is_patient)
{
    if (!spool)
        return;
    uv_mutex_lock(&spool->lock);
    spool->closing = true;
    uv_cond_signal(&spool->changed);
    for (int rc = 0; !spool->ended && (!rc || is_patient);)
        rc = uv_cond_timedwait(&spool->changed, &spool->lock, CLOSING_NS);
    const bool ended = spool->ended;
    uv_mutex_unlock(&spool->lock);
    if (!ended)
        return;
    uv_thread_join(&spool->thread);
    uv_cond_destroy(&spool->changed);
    uv_mutex_destroy(&spool->lock);
    ksettle__buffer_free(&spool->writing);
    ksettle__buffer_free(&spool->queue);
    free(spool);
}
