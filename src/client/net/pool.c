/* For curl_multi_socket_all, which nothing replaces. */
#define CURL_DISABLE_DEPRECATION

#include "client/net/pool.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    IDLE_CONNECTIONS = 25 /* as client-go keeps */
};

struct ksettle__pool {
    ksettle__ring link;
    CURLM *multi;
    ksettle__pool_done_cb on_done;
    uv_timer_t timer;
    uv_idle_t at_once; /* a timer that restarts itself with no delay keeps libuv from polling */
    ksettle__ring watchers;
    size_t transfers;
    bool multiplexed;
    bool retired;
    bool may_have_stalled;
};

typedef struct socket_watcher {
    uv_poll_t poll;
    ksettle__ring link;
    ksettle__pool *pool;
    curl_socket_t fd;
    bool may_be_connecting;
} socket_watcher;

/* Around 7.88, when one address fails libcurl sets no timer for the next, and waits for ever. */
static bool forgets_next_address(void)
{
    return curl_version_info(CURLVERSION_NOW)->version_num < 0x080200;
}

static int close_socket(void *arg, curl_socket_t fd)
{
    ksettle__pool *pool = arg;
    pool->may_have_stalled = true;
    return close(fd);
}

static void drive(ksettle__pool *pool, curl_socket_t fd, int events)
{
    int count;
    curl_multi_socket_action(pool->multi, fd, events, &count);
    while (pool->may_have_stalled && forgets_next_address()) {
        pool->may_have_stalled = false;
        curl_multi_socket_all(pool->multi, &count);
    }
    for (const CURLMsg *message; (message = curl_multi_info_read(pool->multi, &count));) {
        if (message->msg == CURLMSG_DONE)
            pool->on_done(message->easy_handle, message->data.result);
    }
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    const socket_watcher *watcher = poll->data;
    /* After an error, reading lets libcurl find the data that came before it, and the cause. */
    if (status < 0)
        events = UV_READABLE | UV_WRITABLE;
    drive(watcher->pool, watcher->fd,
          (events & UV_READABLE ? CURL_CSELECT_IN : 0) |
              (events & UV_WRITABLE ? CURL_CSELECT_OUT : 0));
}

static void on_timer(uv_timer_t *timer)
{
    drive(timer->data, CURL_SOCKET_TIMEOUT, 0);
}

static void on_at_once(uv_idle_t *idle)
{
    uv_idle_stop(idle);
    drive(idle->data, CURL_SOCKET_TIMEOUT, 0);
}

static void free_owner(uv_handle_t *handle)
{
    free(handle->data);
}

static void close_watcher(socket_watcher *watcher)
{
    ksettle__ring_remove(&watcher->link);
    uv_close((uv_handle_t *)&watcher->poll, free_owner);
}

static socket_watcher *new_watcher(ksettle__pool *pool, curl_socket_t fd)
{
    socket_watcher *watcher = malloc(sizeof *watcher);
    if (!watcher || uv_poll_init_socket(pool->timer.loop, &watcher->poll, fd)) {
        free(watcher);
        return NULL;
    }
    watcher->poll.data = watcher;
    watcher->pool = pool;
    watcher->fd = fd;
    ksettle__ring_append(&pool->watchers, &watcher->link);
    curl_multi_assign(pool->multi, fd, watcher);
    return watcher;
}

static int on_socket_change(CURL *easy, curl_socket_t fd, int what, void *arg, void *assigned)
{
    ksettle__pool *pool = arg;
    socket_watcher *watcher = assigned;
    if (what == CURL_POLL_REMOVE) {
        /* A socket whose address has timed out is closed without close_socket. */
        pool->may_have_stalled |= watcher && watcher->may_be_connecting;
        if (watcher)
            close_watcher(watcher);
        return 0;
    }
    if (!watcher && !(watcher = new_watcher(pool, fd))) {
        pool->retired = true;
        pool->on_done(easy, CURLE_OUT_OF_MEMORY);
        return 0;
    }
    watcher->may_be_connecting = what == CURL_POLL_OUT;
    const int events =
        (what & CURL_POLL_IN ? UV_READABLE : 0) | (what & CURL_POLL_OUT ? UV_WRITABLE : 0);
    uv_poll_start(&watcher->poll, events, on_ready);
    return 0;
}

static int on_timeout_change(CURLM *multi, long timeout_ms, void *arg)
{
    (void)multi;
    ksettle__pool *pool = arg;
    uv_timer_stop(&pool->timer);
    uv_idle_stop(&pool->at_once);
    if (timeout_ms == 0)
        uv_idle_start(&pool->at_once, on_at_once);
    else if (timeout_ms > 0)
        uv_timer_start(&pool->timer, on_timer, (uint64_t)timeout_ms, 0);
    return 0;
}

/*
 * Older libcurl opens a pair of descriptors for curl_multi_wakeup that a child would inherit, and
 * does not tell which. They get the lowest free numbers, as a pair opened just before it does,
 * unless another thread opens a descriptor in between.
 */
static CURLM *new_multi(void)
{
    int next[2];
    const bool known = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, next) == 0;
    for (int i = 0; known && i < 2; i++)
        close(next[i]);
    CURLM *multi = curl_multi_init();
    for (int i = 0; known && i < 2; i++)
        (void)fcntl(next[i], F_SETFD, FD_CLOEXEC);
    return multi;
}

static ksettle__pool *new_pool(uv_loop_t *loop, bool multiplexed, ksettle__pool_done_cb on_done)
{
    ksettle__pool *pool = calloc(1, sizeof *pool);
    if (!pool || !(pool->multi = new_multi())) {
        free(pool);
        return NULL;
    }
    pool->on_done = on_done;
    pool->multiplexed = multiplexed;
    ksettle__ring_init(&pool->watchers);
    uv_timer_init(loop, &pool->timer);
    pool->timer.data = pool;
    uv_idle_init(loop, &pool->at_once);
    pool->at_once.data = pool;
    curl_multi_setopt(pool->multi, CURLMOPT_SOCKETFUNCTION, on_socket_change);
    curl_multi_setopt(pool->multi, CURLMOPT_SOCKETDATA, pool);
    curl_multi_setopt(pool->multi, CURLMOPT_TIMERFUNCTION, on_timeout_change);
    curl_multi_setopt(pool->multi, CURLMOPT_TIMERDATA, pool);
    curl_multi_setopt(pool->multi, CURLMOPT_MAXCONNECTS, (long)IDLE_CONNECTIONS);
#if LIBCURL_VERSION_NUM >= 0x081400
    /* Without this, closing waits for DNS look-ups to finish. */
    curl_multi_setopt(pool->multi, CURLMOPT_QUICK_EXIT, 1L);
#endif
    return pool;
}

static void on_at_once_closed(uv_handle_t *idle)
{
    ksettle__pool *pool = idle->data;
    uv_close((uv_handle_t *)&pool->timer, free_owner);
}

static void close_pool(ksettle__pool *pool)
{
    ksettle__ring_remove(&pool->link);
    curl_multi_setopt(pool->multi, CURLMOPT_SOCKETFUNCTION, NULL);
    KSETTLE__RING_EACH (link, &pool->watchers)
        close_watcher(KSETTLE__CONTAINER(link, socket_watcher, link));
    curl_multi_cleanup(pool->multi);
    uv_timer_stop(&pool->timer);
    uv_close((uv_handle_t *)&pool->at_once, on_at_once_closed);
}

ksettle__pool *ksettle__pools_current(ksettle__ring *pools, uv_loop_t *loop, bool multiplexed,
                                      ksettle__pool_done_cb on_done)
{
    KSETTLE__RING_EACH (link, pools) {
        ksettle__pool *pool = KSETTLE__CONTAINER(link, ksettle__pool, link);
        if (!pool->retired && pool->multiplexed == multiplexed)
            return pool;
    }
    ksettle__pool *pool = new_pool(loop, multiplexed, on_done);
    if (pool)
        ksettle__ring_append(pools, &pool->link);
    return pool;
}

void ksettle__pools_retire(ksettle__ring *pools)
{
    KSETTLE__RING_EACH (link, pools)
        KSETTLE__CONTAINER(link, ksettle__pool, link)->retired = true;
}

void ksettle__pools_sweep(ksettle__ring *pools)
{
    KSETTLE__RING_EACH (link, pools) {
        ksettle__pool *pool = KSETTLE__CONTAINER(link, ksettle__pool, link);
        if (pool->retired && pool->transfers == 0)
            close_pool(pool);
    }
}

bool ksettle__pool_add(ksettle__pool *pool, CURL *easy)
{
    curl_easy_setopt(easy, CURLOPT_CLOSESOCKETFUNCTION, close_socket);
    curl_easy_setopt(easy, CURLOPT_CLOSESOCKETDATA, pool);
    if (curl_multi_add_handle(pool->multi, easy) != CURLM_OK)
        return false;
    pool->transfers++;
    return true;
}

void ksettle__pool_remove(ksettle__pool *pool, CURL *easy)
{
    curl_multi_remove_handle(pool->multi, easy);
    pool->transfers--;
}
