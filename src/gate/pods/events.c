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

int64_t ksettle__event_time(const ksettle_object *event)
{
    return first_time_of(event,
                         KSETTLE_LIST("series.lastObservedTime", "lastTimestamp", "eventTime"));
}

int64_t ksettle__event_first_time(const ksettle_object *event)
{
    return first_time_of(event, KSETTLE_LIST("firstTimestamp", "eventTime"));
}

int64_t ksettle__event_count(const ksettle_object *event)
{
    const int64_t count =
        ksettle_object_int(event, "series.count", ksettle_object_int(event, "count", 1));
    return KSETTLE__MAX(1, KSETTLE__MIN(count, INT32_MAX));
}

const char *ksettle__event_reason(const ksettle_object *event)
{
    return ksettle_object_string(event, "reason", "");
}

const char *ksettle__event_text(const ksettle_object *event)
{
    return ksettle_object_string(event, "message", "");
}

bool ksettle__event_is_warning(const ksettle_object *event)
{
    return strcmp(ksettle_object_string(event, "type", ""), "Normal") != 0;
}

const char *ksettle__event_subject(const ksettle_object *event)
{
    return ksettle_object_string(event, "involvedObject.name", "");
}

bool ksettle__event_is_about(const ksettle_object *event, const char *kind)
{
    return strcmp(ksettle_object_string(event, "involvedObject.kind", ""), kind) == 0;
}

bool ksettle__event_matches(const ksettle_object *event, const char *container, const char *reason,
                            const char *opening)
{
    if (strcmp(ksettle__event_reason(event), reason) != 0 ||
        !ksettle__text_starts_with(ksettle__event_text(event), opening))
        return false;
    /* The kubelet names a container as "spec.containers{NAME}". */
    const char *brace = strchr(ksettle_object_string(event, "involvedObject.fieldPath", ""), '{');
    if (!container || !brace)
        return true;
    const size_t size = strlen(container);
    return strncmp(brace + 1, container, size) == 0 && brace[size + 1] == '}';
}

const ksettle_object *ksettle__latest_container_event(const ksettle_object *const *events,
                                                      const char *container, const char *reason,
                                                      const char *opening)
{
    const ksettle_object *latest = NULL;
    for (; events && *events; events++)
        if (ksettle__event_matches(*events, container, reason, opening))
            latest = *events;
    return latest;
}

const ksettle_object *ksettle__latest_event(const ksettle_object *const *events, const char *reason)
{
    return ksettle__latest_container_event(events, NULL, reason, "");
}

bool ksettle__is_latest_warning(const ksettle_object *const *events)
{
    const char *reason = ksettle__event_reason(*events);
    const char *subject = ksettle__event_subject(*events);
    if (!*reason || !ksettle__event_is_warning(*events))
        return false;
    while (*++events)
        if (strcmp(ksettle__event_reason(*events), reason) == 0 &&
            strcmp(ksettle__event_subject(*events), subject) == 0)
            return false;
    return true;
}

bool ksettle__events_are_throttled(const ksettle_object *const *events)
{
    int64_t sent = 0;
    for (; events && *events; events++)
        if (ksettle__event_is_warning(*events))
            sent += ksettle__event_count(*events);
    return sent >= EVENT_BURST;
}
