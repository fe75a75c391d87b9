#include "operator/schedule/queue.h"

#include "base/backoff.h"
#include "base/macros.h"

#include <assert.h>
#include <string.h>

enum {
    TURNS_TO_GIVE_WAY = 9
};

static uint32_t hash_of(const ksettle__queue_item *work)
{
    return ksettle__hash_name(work->ns, work->name);
}

static bool same_key(const void *item, const void *key)
{
    const ksettle__queue_item *a = item;
    const ksettle__queue_item *b = key;
    return strcmp(a->name, b->name) == 0 && strcmp(a->ns, b->ns) == 0;
}

static bool comes_before(const ksettle__queue_item *a, const ksettle__queue_item *b)
{
    if (a->due_ms != b->due_ms)
        return a->due_ms < b->due_ms;
    return a->ticket < b->ticket;
}

static void place(ksettle__vector *heap, ksettle__queue_item *work, size_t position)
{
    heap->items[position] = work;
    work->position = position;
}

/* Fills the hole at `hole` with `work`, moving it up or down to where it belongs. */
static void fill_hole(ksettle__vector *heap, ksettle__queue_item *work, size_t hole)
{
    for (; hole > 0 && comes_before(work, heap->items[(hole - 1) / 2]); hole = (hole - 1) / 2)
        place(heap, heap->items[(hole - 1) / 2], hole);
    for (size_t child; (child = 2 * hole + 1) < heap->count; hole = child) {
        if (child + 1 < heap->count && comes_before(heap->items[child + 1], heap->items[child]))
            child++;
        if (!comes_before(heap->items[child], work))
            break;
        place(heap, heap->items[child], hole);
    }
    place(heap, work, hole);
}

static bool belongs_in_heap(const ksettle__queue_item *work)
{
    return work->due_ms != KSETTLE__NEVER && !work->running && !work->held;
}

static ksettle__vector *heap_of(ksettle__queue *queue, const ksettle__queue_item *work)
{
    if (work->low)
        return &queue->low_heap;
    return &queue->heap;
}

/* Every change to a key's state lies between these two. */
static void unschedule(ksettle__queue *queue, const ksettle__queue_item *work)
{
    if (!belongs_in_heap(work))
        return;
    ksettle__vector *heap = heap_of(queue, work);
    assert(heap->items[work->position] == work);
    ksettle__queue_item *last = heap->items[--heap->count];
    if (last != work)
        fill_hole(heap, last, work->position);
}

static void schedule(ksettle__queue *queue, ksettle__queue_item *work)
{
    ksettle__vector *heap = heap_of(queue, work);
    if (belongs_in_heap(work))
        fill_hole(heap, work, heap->count++);
}

ksettle__queue_item *ksettle__queue_find(const ksettle__queue *queue, const char *ns,
                                         const char *name)
{
    const ksettle__queue_item key = {.ns = ns, .name = name};
    const ksettle__slot *slot = ksettle__table_find(&queue->keys, hash_of(&key), same_key, &key);
    if (!slot)
        return NULL;
    return slot->item;
}

bool ksettle__queue_insert(ksettle__queue *queue, ksettle__queue_item *work)
{
    *work = (ksettle__queue_item){.ns = work->ns, .name = work->name, .due_ms = KSETTLE__NEVER};
    return ksettle__vector_reserve(&queue->heap, queue->keys.count + 1) &&
           ksettle__vector_reserve(&queue->low_heap, queue->keys.count + 1) &&
           ksettle__table_add(&queue->keys, hash_of(work), work);
}

/* A retry that will not be made must not hold up those of other keys. */
static void cancel_retry(ksettle__queue *queue, ksettle__queue_item *work)
{
    if (work->retrying)
        ksettle__bucket_give_back(&queue->retries);
    work->retrying = false;
}

void ksettle__queue_remove(ksettle__queue *queue, ksettle__queue_item *work)
{
    cancel_retry(queue, work);
    unschedule(queue, work);
    ksettle__table_remove(&queue->keys,
                          ksettle__table_find(&queue->keys, hash_of(work), same_key, work));
}

static void reschedule(ksettle__queue *queue, ksettle__queue_item *work, uint64_t due_ms, bool low)
{
    cancel_retry(queue, work);
    unschedule(queue, work);
    work->due_ms = due_ms;
    work->low = low;
    work->ticket = queue->tickets++;
    schedule(queue, work);
}

void ksettle__queue_add(ksettle__queue *queue, ksettle__queue_item *work, uint64_t due_ms)
{
    if (due_ms >= work->due_ms && !work->low)
        return;
    reschedule(queue, work, KSETTLE__MIN(due_ms, work->due_ms), false);
}

void ksettle__queue_add_low(ksettle__queue *queue, ksettle__queue_item *work, uint64_t now_ms)
{
    if (now_ms < work->due_ms)
        reschedule(queue, work, now_ms, true);
}

bool ksettle__queue_item_idle(const ksettle__queue_item *work)
{
    return work->due_ms == KSETTLE__NEVER && !work->running && !work->held;
}

static uint64_t first_due_ms(const ksettle__vector *heap)
{
    if (heap->count == 0)
        return KSETTLE__NEVER;
    const ksettle__queue_item *first = heap->items[0];
    return first->due_ms;
}

void ksettle__queue_start(ksettle__queue *queue, ksettle__queue_item *work)
{
    assert(!work->running);
    unschedule(queue, work);
    work->low = false;
    work->retrying = false;
    work->due_ms = KSETTLE__NEVER;
    work->running = true;
    queue->running++;
}

ksettle__queue_item *ksettle__queue_take(ksettle__queue *queue, uint64_t now_ms,
                                         uint64_t *waited_ms)
{
    if (ksettle__queue_next_ms(queue) > now_ms)
        return NULL;
    const ksettle__vector *heap = &queue->heap;
    if (first_due_ms(&queue->low_heap) <= now_ms &&
        (first_due_ms(heap) > now_ms || queue->passed_over++ == TURNS_TO_GIVE_WAY)) {
        heap = &queue->low_heap;
        queue->passed_over = 0;
    }
    ksettle__queue_item *work = heap->items[0];
    *waited_ms = now_ms - work->due_ms;
    ksettle__queue_start(queue, work);
    return work;
}

static uint64_t retry_delay_ms(ksettle__queue *queue, uint32_t failures, uint64_t now_ms)
{
    const uint64_t own = ksettle__backoff_ms(queue->retry_first_ms, queue->retry_max_ms, failures);
    const uint64_t shared = ksettle__bucket_take_ms(&queue->retries, now_ms);
    return KSETTLE__MAX(own, shared);
}

void ksettle__queue_finish(ksettle__queue *queue, ksettle__queue_item *work,
                           ksettle__outcome outcome, uint64_t now_ms)
{
    assert(work->running && queue->running > 0);
    if (outcome == KSETTLE__FAILED && work->due_ms > now_ms) {
        ksettle__queue_add(queue, work, now_ms + retry_delay_ms(queue, work->failures, now_ms));
        work->retrying = true;
    }
    if (outcome == KSETTLE__SUCCEEDED)
        work->failures = 0;
    else if (work->failures < UINT32_MAX)
        work->failures++;
    work->running = false;
    queue->running--;
    schedule(queue, work);
}

void ksettle__queue_hold(ksettle__queue *queue, ksettle__queue_item *work, bool held)
{
    unschedule(queue, work);
    work->held = held;
    schedule(queue, work);
}

uint64_t ksettle__queue_next_ms(const ksettle__queue *queue)
{
    if (queue->running >= queue->max_running)
        return KSETTLE__NEVER;
    const uint64_t low_ms = first_due_ms(&queue->low_heap);
    const uint64_t other_ms = first_due_ms(&queue->heap);
    return KSETTLE__MIN(low_ms, other_ms);
}

size_t ksettle__queue_count_due(const ksettle__queue *queue, uint64_t now_ms)
{
    size_t count = queue->low_heap.count;
    for (size_t i = 0; i < queue->heap.count; i++) {
        const ksettle__queue_item *work = queue->heap.items[i];
        count += work->due_ms <= now_ms;
    }
    return count;
}

void ksettle__queue_free(ksettle__queue *queue)
{
    ksettle__table_free(&queue->keys);
    ksettle__vector_free(&queue->heap);
    ksettle__vector_free(&queue->low_heap);
}
