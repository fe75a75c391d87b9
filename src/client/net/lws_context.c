#include "client/net/lws_context.h"

#include "base/file.h"

#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

/*
 * Before 4.2, libwebsockets closes its wake-up descriptor as it begins to close, and again as that
 * turn ends, whoever has the number by then. So that is filled at once, and lower numbers are freed
 * just before, for any other thread to get in between.
 */
#define CLOSES_TWICE (LWS_LIBRARY_VERSION_NUMBER < 4002000)

enum {
    NEVER_S = 24 * 3600, /* connections keep their own time */
    DESCRIPTORS = 4,     /* /dev/urandom, a pipe, and one with which to load its plugin */
    TURNS_TO_CLOSE = 3,  /* its sockets close on one turn, and its timers on the next */
};

/* Two threads that each put back the level that they found could leave the log off. */
static pthread_mutex_t log_level_lock = PTHREAD_MUTEX_INITIALIZER;

void ksettle__lws_silence(void)
{
    pthread_mutex_lock(&log_level_lock);
    lws_set_log_level(0, NULL);
    pthread_mutex_unlock(&log_level_lock);
}

/*
 * A new context prints a banner, and its vhost complains of the empty proxy. The process has one
 * log for that, which is the host's, and so is off only for this moment.
 */
static void create_quietly(ksettle__lws_context *context,
                           const struct lws_context_creation_info *info)
{
    pthread_mutex_lock(&log_level_lock);
    int levels = 0;
    for (int bit = 0; bit < LLL_COUNT; bit++)
        if (lwsl_visible(1 << bit))
            levels |= 1 << bit;
    lws_set_log_level(0, NULL);
    context->lws = lws_create_context(info);
    if (context->lws)
        context->vhost = lws_create_vhost(context->lws, info);
    lws_set_log_level(levels, NULL);
    pthread_mutex_unlock(&log_level_lock);
}

static void count_handle(uv_handle_t *handle, void *count)
{
    (void)handle;
    ++*(size_t *)count;
}

typedef struct handle_walk {
    size_t to_skip;
    int fd;
} handle_walk;

/* Connections keep the loop alive; the context's own handles should not, nor reach a child. */
static void tame_handle_after(uv_handle_t *handle, void *arg)
{
    handle_walk *walk = arg;
    if (walk->to_skip > 0) {
        walk->to_skip--;
        return;
    }
    uv_unref(handle);
    if (uv_fileno(handle, &walk->fd) == 0)
        (void)fcntl(walk->fd, F_SETFD, FD_CLOEXEC);
}

static void free_spares(const ksettle__lws_context *context)
{
    for (int i = 0; CLOSES_TWICE && i < KSETTLE__LWS_SPARES; i++)
        if (context->spares[i] >= 0)
            close(context->spares[i]);
}

int ksettle__lws_context_open(ksettle__lws_context *context, uv_loop_t *loop,
                              const struct lws_context_creation_info *info)
{
    assert(!context->lws);
    *context = (ksettle__lws_context){.wake_fd = -1};
    /* libwebsockets crashes if it lacks either. */
    if (access("/dev/urandom", R_OK) != 0)
        return UV_ENOSYS;
    if (!ksettle__file_can_open(DESCRIPTORS + CLOSES_TWICE * KSETTLE__LWS_SPARES))
        return UV_EMFILE;
    for (int i = 0; CLOSES_TWICE && i < KSETTLE__LWS_SPARES; i++)
        context->spares[i] = open("/", O_RDONLY | O_CLOEXEC);

    void *loops[] = {loop};
    struct lws_context_creation_info full = *info;
    full.options |= LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS;
    full.foreign_loops = loops;
    full.pcontext = &context->lws;
    full.user = loop;
    full.http_proxy_address = ""; /* or it would read http_proxy */
#ifdef LWS_WITH_SOCKS5
    full.socks_proxy_address = ""; /* and socks_proxy */
#endif
#if LWS_LIBRARY_VERSION_NUMBER >= 4003000
    full.log_cx = &context->log;
#endif
    full.timeout_secs = NEVER_S;
    full.connect_timeout_secs = NEVER_S;

    handle_walk walk = {.fd = -1};
    uv_walk(loop, count_handle, &walk.to_skip);
    create_quietly(context, &full);
    if (!context->lws) {
        free_spares(context);
        return UV_ENOSYS;
    }
    uv_walk(loop, tame_handle_after, &walk); /* the walk goes from old to new */
    context->wake_fd = walk.fd;
    if (!context->vhost)
        return UV_ENOSYS;
    return 0;
}

/* On a foreign loop, the first lws_context_destroy() closes its handles and a later one frees it.
 */
bool ksettle__lws_context_close_step(ksettle__lws_context *context)
{
    if (!context->lws)
        return true;
    const unsigned turn = context->closing_turns++;
    if (turn == 0)
        free_spares(context);
    if (turn == 0 || turn >= TURNS_TO_CLOSE)
        lws_context_destroy(context->lws);
    if (CLOSES_TWICE && turn == 0 && context->wake_fd >= 0)
        ksettle__file_occupy(context->wake_fd);
    return !context->lws || turn >= 2 * TURNS_TO_CLOSE;
}
