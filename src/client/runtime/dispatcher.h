/*
 * Runs tasks from the loop, in order, for a bounded time each turn. Users are called back only from
 * tasks, so never from inside a public call or a transport's callback.
 */
#ifndef KSETTLE_RUNTIME_DISPATCHER_H
#define KSETTLE_RUNTIME_DISPATCHER_H

#include "base/ring.h"
#include "client/runtime/clock.h"

#include <stdint.h>
#include <uv.h>

typedef struct ksettle__task ksettle__task;
typedef void (*ksettle__task_fn)(ksettle__task *task);

struct ksettle__task {
    ksettle__ring link;
    ksettle__task_fn run;
    uint64_t due_ms; /* 0 unless it is waiting for its time */
};

typedef struct ksettle__dispatcher ksettle__dispatcher;
typedef void (*ksettle__dispatcher_fn)(ksettle__dispatcher *dispatcher);

struct ksettle__dispatcher {
    uv_idle_t idle;
    uv_timer_t timer;
    ksettle__clock clock; /* which the timer keeps ticking */
    ksettle__ring ready;
    ksettle__ring timed; /* earliest first */
    ksettle__ring retired;
    int open_handles;
    ksettle__dispatcher_fn on_closed;
};

/* It keeps the loop alive until it is closed. */
void ksettle__dispatcher_init(ksettle__dispatcher *dispatcher, uv_loop_t *loop);

/* Runs the ready tasks, those that they post, and the retired ones; then calls `on_closed`. */
void ksettle__dispatcher_close(ksettle__dispatcher *dispatcher, ksettle__dispatcher_fn on_closed);

void ksettle__task_init(ksettle__task *task, ksettle__task_fn run);

/* A task runs once for any number of posts, at the time that the last one gave. */
void ksettle__task_post(ksettle__dispatcher *dispatcher, ksettle__task *task);
void ksettle__task_post_at(ksettle__dispatcher *dispatcher, ksettle__task *task, uint64_t due_ms);
void ksettle__task_cancel(ksettle__task *task);

/* Cancels the task, and runs `destroy` once no callback can be using the task's owner. */
void ksettle__task_retire(ksettle__dispatcher *dispatcher, ksettle__task *task,
                          ksettle__task_fn destroy);

#endif
