#include "sidecar/status_file.h"

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SHORTEST_PAUSE_MS = 100,
    PAUSE_PER_WRITING_MS = 4, /* a large file is written at most a fifth of the time */
    RETRY_MS = 1000,
    HEARTBEAT_MS = 10000,
};

/* These two run on the thread, and give 0 or an errno value. */

static int open_draft(sidecar_status_file *file)
{
    /* The folder is shared, so what stands under this name may be a link to something else. */
    unlink(file->draft);
    file->fd = open(file->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    return file->fd < 0 ? errno : 0;
}

static int publish(sidecar_status_file *file)
{
    const int fd = file->fd;
    file->fd = -1;
    return close(fd) == 0 && rename(file->draft, file->context->opts.status_file) == 0 ? 0 : errno;
}

static void work(ksettle__work *request)
{
    sidecar_status_file *file = request->data;
    if (!file->failure && file->fd < 0)
        file->failure = open_draft(file);
    if (!file->failure)
        file->failure = ksettle__file_write_fd(file->fd, &file->piece);
    if (!file->failure && file->last_piece)
        file->failure = publish(file);
    if (!file->failure)
        return;
    if (file->fd >= 0)
        close(file->fd);
    file->fd = -1;
    unlink(file->draft);
    if (file->withdraw)
        unlink(file->context->opts.status_file);
}

static void on_worked(ksettle__work *request);

static void queue_piece(sidecar_status_file *file)
{
    ksettle__buffer_clear(&file->piece);
    if (!file->context->gate && !file->farewell)
        file->failure = ECANCELED;
    else
        file->last_piece = sidecar_status_put(&file->status, &file->piece);
    if (file->piece.failed)
        file->failure = ENOMEM;
    file->withdraw = file->says_ready && !file->status.ready;
    ksettle__work_start(file->context->loop, &file->work, work, on_worked);
}

static void begin_write(sidecar_status_file *file)
{
    file->status = (sidecar_status){.context = file->context};
    file->began_ms = uv_now(file->context->loop);
    file->writing = true;
    file->changed = file->urgent = false;
    file->farewell = !file->context->gate;
    file->failure = 0;
    queue_piece(file);
}

static void on_due(uv_timer_t *timer)
{
    begin_write(timer->data);
}

static void schedule(sidecar_status_file *file)
{
    const uint64_t rest_ms = PAUSE_PER_WRITING_MS * (file->ended_ms - file->began_ms);
    uint64_t pause_ms = HEARTBEAT_MS;
    if (file->urgent)
        pause_ms = SHORTEST_PAUSE_MS;
    else if (file->reported)
        pause_ms = RETRY_MS;
    else if (file->changed)
        pause_ms = KSETTLE__MIN(KSETTLE__MAX(rest_ms, SHORTEST_PAUSE_MS), HEARTBEAT_MS);
    const uint64_t due_ms = file->ended_ms + pause_ms;
    const uint64_t now_ms = uv_now(file->context->loop);
    uv_timer_start(&file->timer, on_due, due_ms > now_ms ? due_ms - now_ms : 0, 0);
}

static void report(sidecar_status_file *file)
{
    sidecar_context *context = file->context;
    const char *path = context->opts.status_file;
    if (file->failure)
        context->tally.status_file_errors++;
    if (file->failure == file->reported)
        return;
    file->reported = file->failure;
    if (file->failure)
        sidecar_notice(context, "cannot write the status file %s: %s%s", path,
                       strerror(file->failure), file->farewell ? "" : "; trying again");
    else
        sidecar_notice(context, "the status file %s is being written again", path);
}

static void on_worked(ksettle__work *request)
{
    sidecar_status_file *file = request->data;
    if (!file->failure && !file->last_piece) {
        queue_piece(file);
        return;
    }
    sidecar_status_end(&file->status);
    file->writing = false;
    file->ended_ms = uv_now(file->context->loop);
    if (!file->failure)
        file->says_ready = file->status.ready;
    if (file->failure != ECANCELED)
        report(file);
    if (file->context->gate) {
        schedule(file);
    } else if (!file->farewell) {
        begin_write(file);
    } else {
        free(file->draft);
        ksettle__buffer_free(&file->piece);
    }
}

/* NULL, or what is wrong. A rename would replace a device or a link, rather than write to it. */
static const char *fault_of(const char *path)
{
    struct stat found;
    if (path[strlen(path) - 1] == '/')
        return "it names a folder";
    if (lstat(path, &found) == 0)
        return S_ISREG(found.st_mode) ? NULL : "it exists, and is not a regular file";
    if (errno != ENOENT)
        return strerror(errno);
    char *copy = strdup(path);
    const int failure = copy && access(dirname(copy), W_OK) == 0 ? 0 : errno;
    free(copy);
    return failure ? strerror(failure) : NULL;
}

int sidecar_status_file_start(sidecar_status_file *file, sidecar_context *context,
                              ksettle_error **error)
{
    const char *path = context->opts.status_file;
    const char *fault = fault_of(path);
    if (fault)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "cannot write the status file %s: %s", path,
                             fault);
    char *draft = ksettle__text_new("%s.tmp", path);
    if (!draft)
        return KSETTLE__NOMEM(error);
    *file = (sidecar_status_file){.context = context, .draft = draft, .fd = -1, .says_ready = true};
    uv_timer_init(context->loop, &file->timer);
    file->timer.data = file->work.data = file;
    begin_write(file);
    return 0;
}

void sidecar_status_file_tell(sidecar_status_file *file, const ksettle_event *event)
{
    if (!file->context)
        return;
    file->changed = true;
    file->urgent |= !ksettle_event_item(event);
    if (!file->writing)
        schedule(file);
}

void sidecar_status_file_close(sidecar_status_file *file)
{
    if (!file->context)
        return;
    uv_close((uv_handle_t *)&file->timer, NULL);
    if (!file->writing)
        begin_write(file);
}
