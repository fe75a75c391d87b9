#include "base/work.h"

#include "base/macros.h"

#include <assert.h>

enum {
    STACK_SIZE = 512 * 1024
};

static void run_and_tell(void *arg)
{
    ksettle__work *work = arg;
    work->run(work);
    uv_async_send(&work->finished);
}

static void on_closed(uv_handle_t *handle)
{
    ksettle__work *work = handle->data;
    work->on_done(work);
}

static void on_finished(uv_async_t *async)
{
    ksettle__work *work = async->data;
    if (work->has_thread)
        uv_thread_join(&work->thread);
    uv_close((uv_handle_t *)async, on_closed);
}

void ksettle__work_start(uv_loop_t *loop, ksettle__work *work, ksettle__work_fn run,
                         ksettle__work_fn on_done)
{
    const uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE,
                                         KSETTLE__MAX(work->stack_size, (size_t)STACK_SIZE)};
    work->run = run;
    work->on_done = on_done;
    /* Every loop has an async handle of its own already, so one more needs no descriptor. */
    const int rc = uv_async_init(loop, &work->finished, on_finished);
    assert(rc == 0);
    (void)rc;
    work->finished.data = work;
    work->has_thread = uv_thread_create_ex(&work->thread, &options, run_and_tell, work) == 0;
    if (!work->has_thread && work->needs_thread)
        uv_async_send(&work->finished);
    else if (!work->has_thread)
        run_and_tell(work);
}
