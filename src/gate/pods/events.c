#include "gate/pods/events.h"

#include "base/macros.h"
#include "base/timestamp.h"

#include <string.h>

int64_t ksettle__event_time(const ksettle_object *event)
{
    static const char *const paths[] = {"series.lastObservedTime", "lastTimestamp", "eventTime"};
    for (size_t i = 0; i < KSETTLE__COUNT(paths); i++) {
        const char *text = ksettle_object_string(event, paths[i], "");
        int64_t time;
        if (ksettle__timestamp_parse(text, strlen(text), &time))
            return time;
    }
    return ksettle_object_creation_time(event);
}

const char *ksettle__event_text(const ksettle_object *event)
{
    return ksettle_object_string(event, "message", "");
}

const ksettle_object *ksettle__latest_event(const ksettle_object *const *events, const char *reason,
                                            const char *words)
{
    const ksettle_object *latest = NULL;
    for (; events && *events; events++)
        if (strcmp(ksettle_object_string(*events, "reason", ""), reason) == 0 &&
            strstr(ksettle__event_text(*events), words) &&
            (!latest || ksettle__event_time(*events) >= ksettle__event_time(latest)))
            latest = *events;
    return latest;
}
