/*
 * The work queue: which key runs next, on the caller's clock. Only inserting a key allocates, so a
 * key that is known never loses a wake-up.
 *
 * Keys of low priority wait in a heap of their own. While others are due, they get one turn in ten.
 */
#ifndef KSETTLE_OPERATOR_SCHEDULE_QUEUE_H
#define KSETTLE_OPERATOR_SCHEDULE_QUEUE_H

#include "base/backoff.h"
#include "base/table.h"
#include "base/vector.h"

#define KSETTLE__NEVER UINT64_MAX

/* Part of the caller's record of a key. Set the first two fields; the rest are the queue's. */
typedef struct ksettle__queue_item {
    const char *ns;
    const char *name;
    uint64_t due_ms; /* of the next run, or KSETTLE__NEVER */
    uint64_t ticket; /* orders keys that are due together */
    size_t position; /* in the heap, while there */
    uint32_t failures;
    bool running;
    bool held;
    bool retrying; /* the next run has a token of the retries */
    bool low;      /* the priority of the next run */
} ksettle__queue_item;

/* Set the first four fields and zero the rest. */
typedef struct ksettle__queue {
    uint32_t max_running;
    uint32_t retry_first_ms;
    uint32_t retry_max_ms;
    ksettle__bucket retries;

    ksettle__table keys;
    ksettle__vector heap;     /* the keys that are due some time, and neither running nor held */
    ksettle__vector low_heap; /* those of low priority, which are all due */
    uint32_t passed_over;     /* turns for which the first of those has given way */
    uint64_t tickets;
    uint32_t running;
} ksettle__queue;

typedef enum ksettle__outcome {
    KSETTLE__SUCCEEDED,
    KSETTLE__FAILED,
    KSETTLE__GAVE_UP,
} ksettle__outcome;

/* NULL if the key is not known. */
ksettle__queue_item *ksettle__queue_find(const ksettle__queue *queue, const char *ns,
                                         const char *name);

/* Makes a new key known, with no run due. False without memory. */
bool ksettle__queue_insert(ksettle__queue *queue, ksettle__queue_item *work);

/* Forgets a key that is not running. */
void ksettle__queue_remove(ksettle__queue *queue, ksettle__queue_item *work);

/* Asks for a run at `due_ms`, or after the present one. The earliest request wins. */
void ksettle__queue_add(ksettle__queue *queue, ksettle__queue_item *work, uint64_t due_ms);

/* Asks for a run now, at low priority, unless one is due already. Any other request raises it. */
void ksettle__queue_add_low(ksettle__queue *queue, ksettle__queue_item *work, uint64_t now_ms);

/* Whether the key is not running, held or due. */
bool ksettle__queue_item_idle(const ksettle__queue_item *work);

/* Starts a run of this key, whether or not it is its turn. */
void ksettle__queue_start(ksettle__queue *queue, ksettle__queue_item *work);

/* Starts the run whose turn it is, and tells how long that has been due; or gives NULL. */
ksettle__queue_item *ksettle__queue_take(ksettle__queue *queue, uint64_t now_ms,
                                         uint64_t *waited_ms);

void ksettle__queue_finish(ksettle__queue *queue, ksettle__queue_item *work,
                           ksettle__outcome outcome, uint64_t now_ms);

/* A key that is held keeps its requests, but does not start and takes no other key's turn. */
void ksettle__queue_hold(ksettle__queue *queue, ksettle__queue_item *work, bool held);

/* When taking will next give a key, if nothing else happens; or KSETTLE__NEVER. */
uint64_t ksettle__queue_next_ms(const ksettle__queue *queue);

/* How many keys in the heaps are due by `now_ms`. */
size_t ksettle__queue_count_due(const ksettle__queue *queue, uint64_t now_ms);

/* The keys are the caller's to free. */
void ksettle__queue_free(ksettle__queue *queue);

#endif
