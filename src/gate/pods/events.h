/* Reads whole Event objects. Lists end in NULL, may be NULL, and have each object's oldest first.
 */
#ifndef KSETTLE_GATE_PODS_EVENTS_H
#define KSETTLE_GATE_PODS_EVENTS_H

#include <ksettle/object.h>

/* The reason with which the volume controller leaves a claim alone until a pod uses it. */
#define KSETTLE__AWAITS_CONSUMER "WaitForFirstConsumer"

/* When it last happened, and first, in Unix seconds by the clock of whoever reported it. */
int64_t ksettle__event_time(const ksettle_object *event);
int64_t ksettle__event_first_time(const ksettle_object *event);

int64_t ksettle__event_count(const ksettle_object *event);
const char *ksettle__event_reason(const ksettle_object *event);
const char *ksettle__event_text(const ksettle_object *event);
bool ksettle__event_is_warning(const ksettle_object *event);

/* The name of the object that it is about, and whether that is of some kind. */
const char *ksettle__event_subject(const ksettle_object *event);
bool ksettle__event_is_about(const ksettle_object *event, const char *kind);

/* Whether it has the reason, its text starts with `opening`, and it names no other container. */
bool ksettle__event_matches(const ksettle_object *event, const char *container, const char *reason,
                            const char *opening);

/* The latest of `events` that matches, or that has the reason; or NULL. */
const ksettle_object *ksettle__latest_container_event(const ksettle_object *const *events,
                                                      const char *container, const char *reason,
                                                      const char *opening);
const ksettle_object *ksettle__latest_event(const ksettle_object *const *events,
                                            const char *reason);

/* Whether the first of `events` is a warning, and no later one has its reason and its subject. */
bool ksettle__is_latest_warning(const ksettle_object *const *events);

/* Whether the kubelet has sent so many warnings about a pod that it now drops most of them. */
bool ksettle__events_are_throttled(const ksettle_object *const *events);

#endif
