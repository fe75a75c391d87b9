/* A typed view of a whole Event. Lists of them have each object's oldest first. */
#ifndef KSETTLE_GATE_PODS_EVENTS_H
#define KSETTLE_GATE_PODS_EVENTS_H

#include <ksettle/object.h>

/* The reason with which the volume controller leaves a claim alone until a pod uses it. */
#define KSETTLE__AWAITS_CONSUMER "WaitForFirstConsumer"

/* Strings are borrowed from the Event, and are "" if absent. */
typedef struct ksettle__event_view {
    const char *reason; /* NULL ends a list */
    const char *text;
    const char *subject;    /* the name of the object that it is about */
    const char *field_path; /* and the part of that, as in "spec.containers{NAME}" */

    /* When it last happened, and first, in Unix seconds by the clock of whoever reported it. */
    int64_t time;
    int64_t first_time;
    int64_t count;
    bool is_warning;
    bool is_about_claim;
} ksettle__event_view;

ksettle__event_view ksettle__view_event(const ksettle_object *event);

/* Whether it has the reason, its text starts with `opening`, and it names no other container. */
bool ksettle__event_matches(const ksettle__event_view *event, const char *container,
                            const char *reason, const char *opening);

/* The latest of `events` that matches, or that has the reason; or NULL. */
const ksettle__event_view *ksettle__latest_container_event(const ksettle__event_view *events,
                                                           const char *container,
                                                           const char *reason, const char *opening);
const ksettle__event_view *ksettle__latest_event(const ksettle__event_view *events,
                                                 const char *reason);

/* Whether the first of `events` is a warning, and no later one has its reason and its subject. */
bool ksettle__is_latest_warning(const ksettle__event_view *events);

/* Whether the kubelet has sent so many warnings about a pod that it now drops most of them. */
bool ksettle__events_are_throttled(const ksettle__event_view *events);

#endif
