/* One container's status, from the name of its image. */
#include "kubelet.h"

#include <stdio.h>
#include <string.h>

typedef enum stage {
    WORKING, /* ready, or finished if it is meant to end */
    STARTING,
    FAILING_PROBE,
    CRASHING,
    RELAPSING, /* crashes a while after each start */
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
    {"flaky", RELAPSING, RELAPSING, false},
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

static bool is_late(const pod_view *view, const char *since)
{
    return strcmp(since, view->delay_ago) <= 0;
}

static stage stage_of(const pod_view *view, const json_t *container)
{
    for (size_t i = 0; i < sizeof behaviours / sizeof *behaviours; i++) {
        const behaviour *plan = &behaviours[i];
        if (has_image(container, plan->image))
            return (plan->waits_for_release ? view->is_released : is_late(view, view->start_time))
                       ? plan->then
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

/* One container at one look. */
typedef struct container_view {
    const pod_view *pod;
    const json_t *spec;
    const json_t *before; /* its status so far, or NULL */
    json_t *warnings;
    char field_path[96];
} container_view;

static bool restarts(const json_t *owner, const char *policy)
{
    return strcmp(text_at(owner, "restartPolicy"), policy) == 0;
}

static json_int_t restart_count(const json_t *status)
{
    return json_integer_value(json_object_get(status, "restartCount"));
}

/* `last_run` may be NULL. Each run has an id of its own. */
static json_t *with_history(const container_view *self, json_t *status, json_t *last_run,
                            json_int_t count)
{
    const char *uid = text_at(json_object_get(self->pod->pod, "metadata"), "uid");
    json_object_set_new(status, "lastState", json_pack("{s:O*}", "terminated", last_run));
    json_object_set_new(status, "restartCount", json_integer(count));
    json_object_set_new(
        status, "containerID",
        json_sprintf("simulator://%s-%s-%lld", uid, text_at(self->spec, "name"), count));
    return status;
}

static json_t *with_same_history(const container_view *self, json_t *status)
{
    return with_history(self, status, json_at(self->before, "lastState", "terminated"),
                        restart_count(self->before));
}

/* When the present run began, or the one that has just ended. */
static const char *started_at(const container_view *self)
{
    const json_t *run = json_at(self->before, "state", "running");
    if (!run)
        run = json_at(self->before, "state", "terminated");
    return run ? text_at(run, "startedAt") : self->pod->now;
}

static json_t *ending(const container_view *self, int code, const char *reason)
{
    json_t *reported = json_at(self->before, "state", "terminated");
    if (reported)
        return json_incref(reported);
    return json_pack("{s:i, s:s, s:s, s:s}", "exitCode", code, "reason", reason, "startedAt",
                     started_at(self), "finishedAt", self->pod->now);
}

static json_t *running_since(const container_view *self, const char *start, bool ready)
{
    return status_of(self->spec, "running", json_pack("{s:s}", "startedAt", start), ready);
}

static json_t *running(const container_view *self, bool ready)
{
    const bool has_new_image =
        json_at(self->before, "state", "running") &&
        strcmp(text_at(self->before, "image"), text_at(self->spec, "image")) != 0;
    if (!has_new_image && !json_at(self->before, "state", "terminated"))
        return with_same_history(self, running_since(self, started_at(self), ready));

    json_t *last_run = ending(self, 0, "Completed");
    json_t *status = with_history(self, running_since(self, self->pod->now, ready), last_run,
                                  restart_count(self->before) + 1);
    json_decref(last_run);
    return status;
}

static bool backs_off(const json_t *status)
{
    return strcmp(text_at(json_at(status, "state", "waiting"), "reason"), "CrashLoopBackOff") == 0;
}

/* As with a kubelet, the exit is reported first, and the back-off after it. */
static json_t *crashed(const container_view *self, int code, const char *reason)
{
    const bool is_final = restarts(json_object_get(self->pod->pod, "spec"), "Never") &&
                          !restarts(self->spec, "Always");
    json_t *last_run = json_at(self->before, "state", "terminated");
    if (backs_off(self->before))
        last_run = json_at(self->before, "lastState", "terminated");
    if (is_final || !last_run)
        return with_same_history(
            self, status_of(self->spec, "terminated", ending(self, code, reason), false));

    const char *name = text_at(self->spec, "name");
    const char *pod = text_at(json_object_get(self->pod->pod, "metadata"), "name");
    add_warning(self->warnings, "BackOff", self->field_path,
                json_sprintf("Back-off restarting failed container %s in pod %s", name, pod));
    json_t *status =
        waiting(self->spec, "CrashLoopBackOff",
                json_sprintf("back-off 10s restarting failed container=%s pod=%s", name, pod));
    const json_int_t count = restart_count(self->before);
    return with_history(self, status, last_run, count ? count : 1);
}

/* A kubelet restarts a container at once the first time, and it is then ready again. */
static json_t *relapsing(const container_view *self)
{
    bool is_down = is_late(self->pod, started_at(self));
    if (json_at(self->before, "state", "terminated") || backs_off(self->before))
        is_down = restart_count(self->before) > 0 ||
                  restarts(json_object_get(self->pod->pod, "spec"), "Never");
    if (is_down)
        return crashed(self, 3, "Error");
    return running(self, true);
}

static json_t *unpulled(const container_view *self, bool is_backing_off)
{
    const char *image = text_at(self->spec, "image");
    if (is_backing_off)
        return waiting(self->spec, "ImagePullBackOff",
                       json_sprintf("Back-off pulling image \"%s\"", image));
    json_t *cause = json_sprintf("failed to resolve reference \"%s\": manifest unknown", image);
    add_warning(self->warnings, "Failed", self->field_path,
                json_sprintf("Failed to pull image \"%s\": %s", image, json_string_value(cause)));
    return waiting(self->spec, "ErrImagePull", cause);
}

static bool has_run(const json_t *before)
{
    return before &&
           (!json_at(before, "state", "waiting") || json_at(before, "lastState", "terminated"));
}

json_t *container_status(const pod_view *view, const json_t *container, const json_t *before,
                         bool is_init, json_t *warnings)
{
    container_view self = {view, container, before, warnings, ""};
    snprintf(self.field_path, sizeof self.field_path, "spec.%s{%s}",
             is_init ? "initContainers" : "containers", text_at(container, "name"));

    const stage now = stage_of(view, container);
    if (now == FAILING_PULL || now == BACKING_OFF_PULL)
        return unpulled(&self, now == BACKING_OFF_PULL);

    json_t *missing = has_run(before) ? NULL : missing_for_container(view, container);
    if (missing) {
        add_warning(warnings, "Failed", self.field_path,
                    json_sprintf("Error: %s", json_string_value(missing)));
        return waiting(container, "CreateContainerConfigError", missing);
    }

    if (now == CRASHING)
        return crashed(&self, 3, "Error");
    if (now == OUT_OF_MEMORY)
        return crashed(&self, 137, "OOMKilled");
    if (now == RELAPSING)
        return relapsing(&self);
    if (now == FAILING_PROBE)
        add_warning(warnings, "Unhealthy", self.field_path,
                    json_string("Readiness probe failed: HTTP probe failed with statuscode: 503"));

    const bool runs_on =
        restarts(is_init ? container : json_object_get(view->pod, "spec"), "Always");
    if (now == WORKING && !runs_on)
        return with_same_history(
            &self, status_of(container, "terminated", ending(&self, 0, "Completed"), is_init));
    return running(&self, now == WORKING);
}
