#include "client/core/inbox.h"

#include <stdlib.h>

static ksettle__arrival *at(const ksettle__inbox *inbox, size_t index)
{
    return &inbox->arrivals[(inbox->first + index) & (inbox->capacity - 1)];
}

static bool grow(ksettle__inbox *inbox)
{
    const size_t capacity = inbox->capacity ? inbox->capacity * 2 : 4;
    ksettle__arrival *arrivals = malloc(capacity * sizeof *arrivals);
    if (!arrivals)
        return false;
    for (size_t i = 0; i < inbox->count; i++)
        arrivals[i] = *at(inbox, i);
    free(inbox->arrivals);
    *inbox = (ksettle__inbox){.arrivals = arrivals, .capacity = capacity, .count = inbox->count};
    return true;
}

bool ksettle__inbox_push(ksettle__inbox *inbox, ksettle__arrival arrival)
{
    if (inbox->count == inbox->capacity && !grow(inbox))
        return false;
    *at(inbox, inbox->count++) = arrival;
    return true;
}

const ksettle__arrival *ksettle__inbox_first(const ksettle__inbox *inbox)
{
    return inbox->count > 0 ? at(inbox, 0) : NULL;
}

void ksettle__inbox_pop(ksettle__inbox *inbox)
{
    ksettle_object_unref(at(inbox, 0)->object);
    inbox->first++;
    inbox->count--;
}

void ksettle__inbox_free(ksettle__inbox *inbox)
{
    while (inbox->count > 0)
        ksettle__inbox_pop(inbox);
    free(inbox->arrivals);
    *inbox = (ksettle__inbox){0};
}
