/* What a kubelet would report of a pod, as README.md describes it. No I/O and no clock. */
#ifndef SIMULATOR_KUBELET_H
#define SIMULATOR_KUBELET_H

#include <jansson.h>
#include <stdbool.h>

typedef struct pod_view {
    const json_t *pod;
    const char *now;
    const char *start_time;
    const char *delay_ago; /* for what began no later than this, the delay of an image is over */
    bool is_released;

    /* Whether the pod's namespace has this "secret" or "configmap". */
    bool (*exists)(const struct pod_view *view, const char *kind, const char *name);
} pod_view;

/* Both give new references. `warnings` gains each Event to go with it, under its reason, as
 * {"message", "fieldPath"}. */
json_t *pod_status(const pod_view *view, json_t *warnings);
json_t *container_status(const pod_view *view, const json_t *container, const json_t *before,
                         bool is_init, json_t *warnings);

/* Takes `message`. `field_path` names the container that the Event is about, or is "". */
static inline void add_warning(json_t *warnings, const char *reason, const char *field_path,
                               json_t *message)
{
    json_object_set_new(warnings, reason,
                        json_pack("{s:o, s:s}", "message", message, "fieldPath", field_path));
}

/* The status of a container whose turn has not come. */
json_t *container_pending(const json_t *container, const char *reason);

/* Whether the last part of any container's image name is `name`. */
bool pod_has_image(const json_t *pod, const char *name);

/* A new string such as `secret "db" not found`, or NULL if all that is needed exists. */
json_t *missing_for_container(const pod_view *view, const json_t *container);
json_t *missing_for_volume(const pod_view *view, const json_t *volume);

static inline json_t *json_at(const json_t *object, const char *outer, const char *inner)
{
    return json_object_get(json_object_get(object, outer), inner);
}

/* "" if there is none. */
static inline const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

#endif
