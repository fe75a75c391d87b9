/* An intrusive, circular, doubly linked list. A head and a lone node look the same. */
#ifndef KSETTLE_BASE_RING_H
#define KSETTLE_BASE_RING_H

#include "base/macros.h"

#include <stdbool.h>

typedef struct ksettle__ring {
    struct ksettle__ring *next;
    struct ksettle__ring *previous;
} ksettle__ring;

/* Declares `node`. The body may remove that node, and no other. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `node` is a declarator */
#define KSETTLE__RING_EACH(node, head)                                                             \
    for (ksettle__ring *node = (head)->next, *node##_next = node->next; node != (head);            \
         node = node##_next, node##_next = node->next)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline void ksettle__ring_init(ksettle__ring *ring)
{
    ring->next = ring;
    ring->previous = ring;
}

/* Of a head: whether the list is empty. Of a node: whether it is in no list. */
static inline bool ksettle__ring_empty(const ksettle__ring *ring)
{
    return ring->next == ring;
}

static inline void ksettle__ring_append(ksettle__ring *head, ksettle__ring *node)
{
    node->next = head;
    node->previous = head->previous;
    head->previous->next = node;
    head->previous = node;
}

/* Leaves the node lone, so that removing it twice is harmless. */
static inline void ksettle__ring_remove(ksettle__ring *node)
{
    node->previous->next = node->next;
    node->next->previous = node->previous;
    ksettle__ring_init(node);
}

/* Removes and returns the first node, or NULL. */
static inline ksettle__ring *ksettle__ring_shift(ksettle__ring *head)
{
    ksettle__ring *first = head->next;
    if (first == head)
        return NULL;
    head->next = first->next;
    first->next->previous = head;
    ksettle__ring_init(first);
    return first;
}

#endif
