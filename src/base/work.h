/*
 * Runs a blocking job on a thread of its own. libuv's pool would do, but it aborts the process if
 * it cannot start four threads with 8 MiB of stack each, as under `ulimit -v` or a limit on pids.
 */
#ifndef KSETTLE_BASE_WORK_H
#define KSETTLE_BASE_WORK_H

#include <stdbool.h>
#include <uv.h>

typedef struct ksettle__work ksettle__work;
typedef void (*ksettle__work_fn)(ksettle__work *work);

struct ksettle__work {
    void *data;        /* the user's */
    size_t stack_size; /* may be set for more than the library's own jobs need */
    ksettle__work_fn run;
    ksettle__work_fn on_done;
    uv_async_t finished;
    uv_thread_t thread;
    bool needs_thread; /* may be set, so that `run` is not called at all without one */
    bool has_thread;
};

/*
 * `on_done` comes from the loop, which stays alive until then. It may free the work or start it
 * again. If no thread can be had, `run` is called inside this call instead.
 */
void ksettle__work_start(uv_loop_t *loop, ksettle__work *work, ksettle__work_fn run,
                         ksettle__work_fn on_done);

#endif
