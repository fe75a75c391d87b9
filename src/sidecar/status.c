#include "sidecar/status.h"
#include "gate/private.h"

#include "base/display.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "base/time.h"
#include "base/work.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FORMAT_VERSION = 1,
    VISITS_PER_PIECE = 1000, /* a target may match few of very many */

    SHORTEST_PAUSE_MS = 100,
    PAUSE_PER_WRITING_MS = 4, /* a large file is written at most a fifth of the time */
    RETRY_MS = 1000,
    HEARTBEAT_MS = 10000,
};

/* A document that is being made. Start from zero, with `context` and `target`. */
typedef struct status_document {
    sidecar_context *context;
    const char *target; /* borrowed; NULL for all */
    sidecar_walk walk;  /* zero until the first piece; to be ended by the owner */
    bool ready;         /* what its head says */
    bool has_object;
} status_document;

static void put_head(status_document *status, ksettle__buffer *out)
{
    const sidecar_context *context = status->context;
    char why[SIDECAR_WHY_SIZE] = "the watcher has stopped";
    char now[KSETTLE__TIMESTAMP_SIZE];
    ksettle__timestamp_format(now, ksettle__timestamp_now_us() / 1000000);
    const bool fresh = context->gate && ksettle_gate_fresh(context->gate);
    status->ready = context->gate && sidecar_is_ready(context, status->target, why);
    ksettle__put_record(out, json_pack("{sb sb ss si ss}", "fresh", fresh, "ready", status->ready,
                                       "time", now, "version", FORMAT_VERSION, "message", why));
    if (!out->failed)
        out->size--; /* reopens the object */
    ksettle__buffer_puts(out, ",\"objects\":[");
}

/* Appends the next piece, which may be empty, and returns true after the last. */
static bool put_piece(status_document *status, ksettle__buffer *out)
{
    if (!status->walk.roster) {
        put_head(status, out);
        sidecar_walk_begin(&status->walk, &status->context->roster);
    }
    for (size_t visits = 0; visits < VISITS_PER_PIECE && out->size < KSETTLE__PIECE_SIZE;
         visits++) {
        sidecar_entry *entry = sidecar_walk_next(&status->walk);
        if (!entry || !status->context->gate) {
            ksettle__buffer_puts(out, "]}\n");
            return true;
        }
        if (status->target && !ksettle__item_matches(entry->item, status->target))
            continue;
        if (status->has_object)
            ksettle__buffer_putc(out, ',');
        status->has_object = true;
        sidecar_entry_put_record(entry, "object", out);
    }
    return false;
}

typedef struct status_response {
    ksettle__response base;
    status_document status;
    char target[];
} status_response;

static ksettle__response_step produce(ksettle__response *response, ksettle__buffer *out)
{
    if (put_piece(&((status_response *)response)->status, out))
        return KSETTLE__RESPONSE_DONE;
    return KSETTLE__RESPONSE_MORE;
}

static void release(ksettle__response *response)
{
    sidecar_walk_end(&((status_response *)response)->status.walk);
}

ksettle__response *sidecar_status_response(sidecar_context *context, const char *target)
{
    const size_t size = target ? strlen(target) + 1 : 0;
    status_response *self = calloc(1, sizeof *self + size);
    if (!self)
        return NULL;
    self->base = (ksettle__response){.produce = produce,
                                     .release = release,
                                     .share = KSETTLE__SHARE_BULK,
                                     .status = 200,
                                     .content_type = "application/json"};
    self->status.context = context;
    if (target)
        self->status.target = memcpy(self->target, target, size);
    return &self->base;
}

/*
 * The status file is either being written, or waiting for its timer. The loop makes each piece, and
 * a thread appends it to a draft, which is renamed after the last. When the sidecar closes, a write
 * that is under way is given up, and a final one says that the watcher has stopped.
 */
struct sidecar_status_file {
    sidecar_context *context;
    uv_timer_t timer;
    status_document status;
    uint64_t began_ms;
    uint64_t ended_ms;
    int reported; /* the errno of the last write, or 0 */
    bool writing;
    bool changed;    /* since the last write began */
    bool urgent;     /* the change was to the gate itself, and not to an item */
    bool says_ready; /* or may do, as an earlier run may have left it */
    bool final_write;

    /* While a piece is being written, these are the thread's. */
    ksettle__work work;
    char *draft; /* the path that is written, and then renamed */
    ksettle__buffer piece;
    int fd;
    int failure;
    bool last_piece;
    bool withdraw; /* a failure must remove the file, which would go on saying "ready" */
};

/* Runs on the thread, and gives 0 or an errno value. */
static int write_piece(sidecar_status_file *file)
{
    if (file->fd < 0) {
        /* The folder is shared, so what stands under this name may be a link to something else. */
        unlink(file->draft);
        file->fd = open(file->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    }
    const int fd = file->fd;
    if (fd < 0)
        return errno;
    const int failure = ksettle__file_write_fd(fd, &file->piece);
    if (failure || !file->last_piece)
        return failure;
    file->fd = -1;
    if (close(fd) != 0 || rename(file->draft, file->context->opts.status_file) != 0)
        return errno;
    return 0;
}

static void work(ksettle__work *request)
{
    sidecar_status_file *file = request->data;
    if (!file->failure)
        file->failure = write_piece(file);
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
    if (!file->context->gate && !file->final_write)
        file->failure = ECANCELED;
    else
        file->last_piece = put_piece(&file->status, &file->piece);
    if (file->piece.failed)
        file->failure = ENOMEM;
    file->withdraw = file->says_ready && !file->status.ready;
    ksettle__work_start(file->context->loop, &file->work, work, on_worked);
}

static void begin_write(sidecar_status_file *file)
{
    assert(!file->writing && file->fd < 0);
    file->status = (status_document){.context = file->context};
    file->began_ms = uv_now(file->context->loop);
    file->writing = true;
    file->changed = file->urgent = false;
    file->final_write = !file->context->gate;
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
    uv_timer_start(&file->timer, on_due, due_ms - KSETTLE__MIN(now_ms, due_ms), 0);
}

static void report(sidecar_status_file *file)
{
    sidecar_context *context = file->context;
    const char *path = context->opts.status_file;
    if (file->failure)
        ksettle_metric_add(context->status_file_errors, NULL, 1);
    if (file->failure == file->reported)
        return;
    file->reported = file->failure;
    if (file->failure)
        sidecar_notice(context, "cannot write the status file %s: %s%s", path,
                       strerror(file->failure), file->final_write ? "" : "; trying again");
    else
        sidecar_notice(context, "the status file %s is being written again", path);
}

static void on_worked(ksettle__work *request)
{
    sidecar_status_file *file = request->data;
    assert(file->writing);
    if (!file->failure && !file->last_piece) {
        queue_piece(file);
        return;
    }
    sidecar_walk_end(&file->status.walk);
    file->writing = false;
    file->ended_ms = uv_now(file->context->loop);
    if (!file->failure)
        file->says_ready = file->status.ready;
    if (file->failure != ECANCELED)
        report(file);
    if (file->context->gate)
        schedule(file);
    else if (!file->final_write)
        begin_write(file);
}

/* Why the path can never be written, or NULL. A rename would replace a device or a link. */
static const char *check_path(const char *path)
{
    struct stat found;
    if (path[strlen(path) - 1] == '/')
        return "it names a folder";
    if (lstat(path, &found) == 0) {
        if (!S_ISREG(found.st_mode))
            return "it exists, and is not a regular file";
        return NULL;
    }
    if (errno != ENOENT)
        return strerror(errno);
    const char *fault = NULL;
    char *copy = strdup(path);
    if (!copy || access(dirname(copy), W_OK) != 0)
        fault = strerror(errno);
    free(copy);
    return fault;
}

int sidecar_status_file_start(sidecar_context *context, sidecar_status_file **out,
                              ksettle_error **error)
{
    const char *path = context->opts.status_file;
    const char *fault = check_path(path);
    if (fault)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "cannot write the status file %s: %s", path,
                             fault);
    sidecar_status_file *file = malloc(sizeof *file);
    char *draft = ksettle__text_new("%s.tmp", path);
    if (!file || !draft) {
        free(file);
        free(draft);
        return KSETTLE__NOMEM(error);
    }
    *file = (sidecar_status_file){.context = context, .draft = draft, .fd = -1, .says_ready = true};
    uv_timer_init(context->loop, &file->timer);
    file->timer.data = file->work.data = file;
    begin_write(file);
    *out = file;
    return 0;
}

void sidecar_status_file_take_event(sidecar_status_file *file, const ksettle_event *event)
{
    file->changed = true;
    file->urgent |= !ksettle_event_item(event);
    if (!file->writing)
        schedule(file);
}

void sidecar_status_file_close(sidecar_status_file *file)
{
    assert(!file->context->gate);
    uv_close((uv_handle_t *)&file->timer, NULL);
    if (!file->writing)
        begin_write(file);
}

void sidecar_status_file_free(sidecar_status_file *file)
{
    assert(!file->writing);
    free(file->draft);
    ksettle__buffer_free(&file->piece);
    free(file);
}
