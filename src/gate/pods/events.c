#include "gate/pods/events.h"

#include "base/macros.h"
#include "base/text.h"
#include "base/time.h"

#include <string.h>

/* client-go's recorder lets this many through for one object, and then one in five minutes. */
enum {
    EVENT_BURST = 25
};

static int64_t first_time_of(const ksettle_object *event, const char *const *paths)
{
    for (; *paths; paths++) {
        const char *text = ksettle_object_string(event, *paths, "");
        int64_t time;
        if (ksettle__timestamp_parse(text, strlen(text), &time))
            return time;
    }
    return ksettle_object_creation_time(event);
}

ksettle__event_view ksettle__view_event(const ksettle_object *event)
{
    const char *kind = ksettle_object_string(event, "involvedObject.kind", "");
    const int64_t count =
        ksettle_object_int(event, "series.count", ksettle_object_int(event, "count", 1));
    return (ksettle__event_view){
        .reason = ksettle_object_string(event, "reason", ""),
        .text = ksettle_object_string(event, "message", ""),
        .subject = ksettle_object_string(event, "involvedObject.name", ""),
        .field_path = ksettle_object_string(event, "involvedObject.fieldPath", ""),
        .time = first_time_of(
            event, KSETTLE_LIST("series.lastObservedTime", "lastTimestamp", "eventTime")),
        .first_time = first_time_of(event, KSETTLE_LIST("firstTimestamp", "eventTime")),
        .count = KSETTLE__MAX(1, KSETTLE__MIN(count, INT32_MAX)),
        .is_warning = strcmp(ksettle_object_string(event, "type", ""), "Normal") != 0,
        .is_about_claim = strcmp(kind, "PersistentVolumeClaim") == 0};
}

bool ksettle__event_matches(const ksettle__event_view *event, const char *container,
                            const char *reason, const char *opening)
{
    if (strcmp(event->reason, reason) != 0 || !ksettle__text_starts_with(event->text, opening))
        return false;
    const char *brace = strchr(event->field_path, '{');
    if (!container || !brace)
        return true;
    const size_t size = strlen(container);
    return strncmp(brace + 1, container, size) == 0 && brace[size + 1] == '}';
}

const ksettle__event_view *ksettle__latest_container_event(const ksettle__event_view *events,
                                                           const char *container,
                                                           const char *reason, const char *opening)
{
    const ksettle__event_view *latest = NULL;
    for (; events->reason; events++)
        if (ksettle__event_matches(events, container, reason, opening))
            latest = events;
    return latest;
}

const ksettle__event_view *ksettle__latest_event(const ksettle__event_view *events,
                                                 const char *reason)
{
    return ksettle__latest_container_event(events, NULL, reason, "");
}

bool ksettle__is_latest_warning(const ksettle__event_view *events)
{
    for (const ksettle__event_view *later = events + 1; later->reason; later++)
        if (strcmp(later->reason, events->reason) == 0 &&
            strcmp(later->subject, events->subject) == 0)
            return false;
    return *events->reason && events->is_warning;
}

bool ksettle__events_are_throttled(const ksettle__event_view *events)
{
    int64_t sent = 0;
    for (; events->reason; events++)
        if (events->is_warning)
            sent += events->count;
    return sent >= EVENT_BURST;
}
