/*
 * Runs tasks from the loop, in order, for a bounded time each turn. Requests and informers call
 * their users only from tasks, so never from inside a public call or a transport's callback.
 *
 * A task is in at most one of three lists: ready, timed or retired. A retired task frees its owner.
 */
#ifndef KSETTLE_RUNTIME_DISPATCHER_H
#define KSETTLE_RUNTIME_DISPATCHER_H

#include "base/ring.h"

#include <stdint.h>
#include <uv.h>

enum {
    /* Its owner reads it this often. A reading that comes much later shows a hold-up. */
    KSETTLE__CLOCK_TICK_MS = 3000
};

/*
 * The time by which caches age. It is the loop's, but for two things that would keep a cache fresh
 * too long: uv_now() stands still within a turn, however long the process is stopped in it, and the
 * monotonic clock can stand still while a machine is suspended. So it also counts each leap forward
 * of the wall clock. Zero is a clock that has not been read.
 */
typedef struct ksettle__clock {
    uint64_t now_ms;     /* at the last reading */
    uint64_t skipped_ms; /* how far that is ahead of the loop's time */
    uint64_t wall_ms;
    uint64_t turn_ms;

    /* The last stretch in which the process did not run, or its loop was blocked. */
    uint64_t held_from_ms;
    uint64_t held_until_ms;
} ksettle__clock;

/* Takes a reading of the system's clocks, and gives the time. */
uint64_t ksettle__clock_set(ksettle__clock *clock, uint64_t monotonic_ms, uint64_t wall_ms);

uint64_t ksettle__clock_read(ksettle__clock *clock);

/* Cheaper, as it reads once in a turn of the loop. */
uint64_t ksettle__clock_now(ksettle__clock *clock, const uv_loop_t *loop);

/* One of its times as uv_now() counts; at least 1. */
uint64_t ksettle__clock_to_loop(const ksettle__clock *clock, uint64_t time_ms);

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
