/* Reads whole Event objects. */
#ifndef KSETTLE_GATE_PODS_EVENTS_H
#define KSETTLE_GATE_PODS_EVENTS_H

#include <ksettle/object.h>

/* When it last happened, in Unix seconds by the clock of whoever reported it. */
int64_t ksettle__event_time(const ksettle_object *event);
const char *ksettle__event_text(const ksettle_object *event);

/* The latest of `events`, which may be NULL, with that reason and those words in it; or NULL. */
const ksettle_object *ksettle__latest_event(const ksettle_object *const *events, const char *reason,
                                            const char *words);

#endif
