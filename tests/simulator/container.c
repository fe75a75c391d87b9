/* One container's status, from the name of its image. */
#include "kubelet.h"

#include <string.h>

typedef enum stage {
    WORKING, /* ready, or finished if it is meant to end */
    STARTING,
    FAILING_PROBE,
    CRASHING,
    OUT_OF_MEMORY,
    FAILING_PULL,
    BACKING_OFF_PULL,
} stage;

typedef struct behaviour {
    const char *image;
    stage first;
    stage then;
    bool waits_for_release; /* and not for the delay */
} behaviour;

static const behaviour behaviours[] = {
    {"slow", STARTING, WORKING, false},
    {"held", STARTING, WORKING, true},
    {"unpullable", FAILING_PULL, BACKING_OFF_PULL, false},
    {"crash", CRASHING, CRASHING, false},
    {"held-crash", STARTING, CRASHING, true},
    {"oom", OUT_OF_MEMORY, OUT_OF_MEMORY, false},
    {"unready", FAILING_PROBE, WORKING, true},
    {"flaky", WORKING, CRASHING, false},
    {"fragile", WORKING, CRASHING, true},
};

static bool has_image(const json_t *container, const char *name)
{
    const char *image = text_at(container, "image");
    const char *slash = strrchr(image, '/');
    const char *last = slash ? slash + 1 : image;
    return strcspn(last, ":@") == strlen(name) && strncmp(last, name, strlen(name)) == 0;
}

bool pod_has_image(const json_t *pod, const char *name)
{
    size_t i;
    json_t *container;
    json_array_foreach (json_at(pod, "spec", "containers"), i, container)
        if (has_image(container, name))
            return true;
    return false;
}

static stage stage_of(const pod_view *view, const json_t *container)
{
    for (size_t i = 0; i < sizeof behaviours / sizeof *behaviours; i++) {
        const behaviour *plan = &behaviours[i];
        if (has_image(container, plan->image))
            return (plan->waits_for_release ? view->is_released : view->is_late) ? plan->then
                                                                                 : plan->first;
    }
    return WORKING;
}

/* Takes `details`. */
static json_t *status_of(const json_t *container, const char *state, json_t *details, bool ready)
{
    return json_pack("{s:s, s:s, s:s, s:{s:o}, s:{}, s:b, s:b, s:i}", "name",
                     text_at(container, "name"), "image", text_at(container, "image"), "imageID",
                     "", "state", state, details, "lastState", "ready", ready, "started",
                     strcmp(state, "running") == 0, "restartCount", 0);
}

/* Takes `message`, which may be NULL. */
static json_t *waiting(const json_t *container, const char *reason, json_t *message)
{
    return status_of(container, "waiting",
                     json_pack("{s:s, s:o*}", "reason", reason, "message", message), false);
}

json_t *container_pending(const json_t *container, const char *reason)
{
    return waiting(container, reason, NULL);
}

static json_t *running(const pod_view *view, const json_t *container, bool ready)
{
    return status_of(container, "running", json_pack("{s:s}", "startedAt", view->start_time),
                     ready);
}

static json_t *ending(const pod_view *view, int code, const char *reason)
{
    return json_pack("{s:i, s:s, s:s, s:s}", "exitCode", code, "reason", reason, "startedAt",
                     view->start_time, "finishedAt", view->start_time);
}

static bool restarts(const json_t *owner, const char *policy)
{
    return strcmp(text_at(owner, "restartPolicy"), policy) == 0;
}

/* Takes `end`. As with a kubelet, the exit is reported first, and the back-off after it. */
static json_t *crashed(const pod_view *view, const json_t *container, const json_t *before,
                       json_t *end, json_t *warnings)
{
    const bool was_reported =
        json_at(before, "state", "terminated") || json_at(before, "lastState", "terminated");
    const bool is_final =
        restarts(json_object_get(view->pod, "spec"), "Never") && !restarts(container, "Always");
    if (is_final || !was_reported)
        return status_of(container, "terminated", end, false);

    const char *name = text_at(container, "name");
    const char *pod = text_at(json_object_get(view->pod, "metadata"), "name");
    json_object_set_new(
        warnings, "BackOff",
        json_sprintf("Back-off restarting failed container %s in pod %s", name, pod));
    json_t *status =
        waiting(container, "CrashLoopBackOff",
                json_sprintf("back-off 10s restarting failed container=%s pod=%s", name, pod));
    json_object_set_new(status, "lastState", json_pack("{s:o}", "terminated", end));
    json_object_set_new(status, "restartCount", json_integer(1));
    return status;
}

static json_t *unpulled(const json_t *container, bool backs_off, json_t *warnings)
{
    const char *image = text_at(container, "image");
    if (backs_off)
        return waiting(container, "ImagePullBackOff",
                       json_sprintf("Back-off pulling image \"%s\"", image));
    json_t *cause = json_sprintf("failed to resolve reference \"%s\": manifest unknown", image);
    json_object_set_new(
        warnings, "Failed",
        json_sprintf("Failed to pull image \"%s\": %s", image, json_string_value(cause)));
    return waiting(container, "ErrImagePull", cause);
}

static bool has_run(const json_t *before)
{
    return before &&
           (!json_at(before, "state", "waiting") || json_at(before, "lastState", "terminated"));
}

json_t *container_status(const pod_view *view, const json_t *container, const json_t *before,
                         bool is_init, json_t *warnings)
{
    const stage now = stage_of(view, container);
    if (now == FAILING_PULL || now == BACKING_OFF_PULL)
        return unpulled(container, now == BACKING_OFF_PULL, warnings);

    json_t *missing = has_run(before) ? NULL : missing_for_container(view, container);
    if (missing) {
        json_object_set_new(warnings, "Failed",
                            json_sprintf("Error: %s", json_string_value(missing)));
        return waiting(container, "CreateContainerConfigError", missing);
    }

    if (now == CRASHING)
        return crashed(view, container, before, ending(view, 3, "Error"), warnings);
    if (now == OUT_OF_MEMORY)
        return crashed(view, container, before, ending(view, 137, "OOMKilled"), warnings);
    if (now == FAILING_PROBE)
        json_object_set_new(
            warnings, "Unhealthy",
            json_string("Readiness probe failed: HTTP probe failed with statuscode: 503"));

    const bool runs_on =
        restarts(is_init ? container : json_object_get(view->pod, "spec"), "Always");
    if (now != WORKING || runs_on)
        return running(view, container, now == WORKING);
    return status_of(container, "terminated", ending(view, 0, "Completed"), is_init);
}
