/*
 * Every pod is decoded for its verdict, which needs little. The view of a whole pod is read later
 * from its packed JSON, into the same struct and by the same tables, and by a few more.
 */
#include "object/kinds/pod.h"

#include "base/macros.h"
#include "base/text.h"
#include "base/time.h"
#include "object/codec/packed.h"
#include "object/kinds/conditions.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

enum {
    CONTAINERS_COMPARED = 100,   /* as each is looked for among the others */
    MAX_CONTAINERS_VIEWED = 256, /* of each sort, likewise */
    LARGEST_COUNT = 1 << 24,     /* half a year of seconds is as good as more */
    DEFAULT_GRACE = 30,
};

typedef ksettle__container_status container_status;

/* What a record keeps of the container that its verdict names. */
typedef struct blamed_container {
    const char *name;
    const char *waiting_reason;
    const char *waiting_message;
    int32_t exit_code; /* of its latest run that failed */
    int32_t restarts;
    bool is_failing;
    bool is_down; /* its present run has failed */
} blamed_container;

typedef struct container_spec {
    const char *name;
    const char *image;
} container_spec;

typedef struct pod_body {
    ksettle__body body;
    const char *phase;
    const char *reason;
    const char *message;
    blamed_container blamed;
    const char *outdated; /* the name of the first container that runs another image */
    /* Not kept. */
    const container_status *init_containers;
    const container_status *containers;
    const container_spec *init_specs;
    const container_spec *specs;
} pod_body;

#define AT(member) offsetof(pod_body, member)
#define IN_STATUS(member) offsetof(container_status, member)

static const ksettle__field waiting_fields[] = {
    KSETTLE__FIELD("reason", 1, TEXT, IN_STATUS(waiting_reason)),
    KSETTLE__FIELD("message", 2, TEXT, IN_STATUS(waiting_message)),
    {0},
};

static const ksettle__field terminated_fields[] = {
    KSETTLE__FIELD("exitCode", 1, INT32, IN_STATUS(ended.exit_code)),
    KSETTLE__FIELD("reason", 3, TEXT, IN_STATUS(ended.reason)),
    {0},
};

static const ksettle__field last_terminated_fields[] = {
    KSETTLE__FIELD("exitCode", 1, INT32, IN_STATUS(previous.exit_code)),
    {0},
};

static const ksettle__field state_fields[] = {
    KSETTLE__MESSAGE("waiting", 1, waiting_fields),
    KSETTLE__MESSAGE("terminated", 3, terminated_fields),
    {0},
};

static const ksettle__field last_state_fields[] = {
    KSETTLE__MESSAGE("terminated", 3, last_terminated_fields),
    {0},
};

static const ksettle__field container_fields[] = {
    KSETTLE__FIELD("name", 1, TEXT, IN_STATUS(name)),
    KSETTLE__MESSAGE("state", 2, state_fields),
    KSETTLE__MESSAGE("lastState", 3, last_state_fields),
    KSETTLE__FIELD("restartCount", 5, COUNT, IN_STATUS(restarts)),
    KSETTLE__FIELD("image", 6, TEXT, IN_STATUS(image)),
    KSETTLE__FIELD("imageID", 7, TEXT, IN_STATUS(image_id)),
    KSETTLE__FIELD("started", 9, BOOL, IN_STATUS(started)),
    {0},
};

static const ksettle__field container_spec_fields[] = {
    KSETTLE__FIELD("name", 1, TEXT, offsetof(container_spec, name)),
    KSETTLE__FIELD("image", 2, TEXT, offsetof(container_spec, image)),
    {0},
};

static const ksettle__field spec_fields[] = {
    KSETTLE__LIST_OF("containers", 2, AT(specs), container_spec, container_spec_fields),
    KSETTLE__LIST_OF("initContainers", 20, AT(init_specs), container_spec, container_spec_fields),
    {0},
};

static const ksettle__field status_fields[] = {
    KSETTLE__FIELD("observedGeneration", 17, INT64, AT(body.observed_generation)),
    KSETTLE__FIELD("phase", 1, TEXT, AT(phase)),
    KSETTLE__FIELD("reason", 4, TEXT, AT(reason)),
    KSETTLE__FIELD("message", 3, TEXT, AT(message)),
    KSETTLE__CONDITIONS(2, ksettle__probed_condition),
    KSETTLE__LIST_OF("initContainerStatuses", 10, AT(init_containers), container_status,
                     container_fields),
    KSETTLE__LIST_OF("containerStatuses", 8, AT(containers), container_status, container_fields),
    {0},
};

/* The kubelet's reasons for a container to wait. */
static ksettle__waiting waiting_for(const char *reason)
{
    static const struct {
        const char *reason;
        ksettle__waiting waiting;
    } reasons[] = {
        {"ContainerCreating", KSETTLE__WAITING_FOR_CREATION},
        {"PodInitializing", KSETTLE__WAITING_FOR_CREATION},
        {"RestartingAllContainers", KSETTLE__WAITING_FOR_RESTART},
        {"ErrImagePull", KSETTLE__PULL_FAILED},
        {"ImagePullBackOff", KSETTLE__PULL_BACKS_OFF},
        {"ErrImageNeverPull", KSETTLE__START_FAILED},
        {"InvalidImageName", KSETTLE__START_FAILED},
        {"ImageInspectError", KSETTLE__START_FAILED},
        {"RegistryUnavailable", KSETTLE__START_FAILED},
        {"SignatureValidationFailed", KSETTLE__START_FAILED},
        {"CreateContainerConfigError", KSETTLE__START_FAILED},
        {"CreateContainerError", KSETTLE__START_FAILED},
        {"RunContainerError", KSETTLE__START_FAILED},
        {"PreCreateHookError", KSETTLE__START_FAILED},
        {"PreStartHookError", KSETTLE__START_FAILED},
        {"PostStartHookError", KSETTLE__POST_START_FAILED},
        {"CrashLoopBackOff", KSETTLE__RESTART_BACKS_OFF},
    };
    if (ksettle__text_empty(reason))
        return KSETTLE__NOT_WAITING;
    for (size_t i = 0; i < KSETTLE__COUNT(reasons); i++)
        if (strcmp(reason, reasons[i].reason) == 0)
            return reasons[i].waiting;
    return KSETTLE__WAITING_FOR_UNKNOWN;
}

bool ksettle__may_quote_container(const char *waiting_reason)
{
    const ksettle__waiting waiting = waiting_for(waiting_reason);
    return waiting == KSETTLE__POST_START_FAILED || waiting == KSETTLE__WAITING_FOR_UNKNOWN ||
           ksettle__text_equal(waiting_reason, "CreateContainerError") ||
           ksettle__text_equal(waiting_reason, "RunContainerError");
}

ksettle__waiting ksettle__container_waiting(const container_status *status)
{
    return waiting_for(status->waiting_reason);
}

bool ksettle__run_was_restarted(const ksettle__container_run *run)
{
    return waiting_for(run->reason) == KSETTLE__WAITING_FOR_RESTART;
}

bool ksettle__container_is_failing(const container_status *status)
{
    const ksettle__waiting waiting = ksettle__container_waiting(status);
    /* Restarts of all containers have no back-off, and the present one has been counted. */
    if (waiting == KSETTLE__WAITING_FOR_RESTART)
        return status->restarts > 1;
    /* Between two back-offs, a crash loop shows as a container that has just exited again. */
    return waiting >= KSETTLE__PULL_FAILED ||
           (status->ended.exit_code != 0 && status->restarts > 0 &&
            !ksettle__run_was_restarted(&status->ended));
}

/* Finds the first container that is failing, or with `any_exit` that has failed once. */
static bool find_blamed(const container_status *list, bool any_exit, blamed_container *blamed)
{
    for (size_t i = 0; i < ksettle__arena_count(list); i++) {
        const container_status *status = &list[i];
        const bool is_failing = ksettle__container_is_failing(status);
        const bool is_down = status->ended.exit_code != 0;
        if (!is_failing && !(any_exit && is_down))
            continue;
        *blamed = (blamed_container){.name = status->name,
                                     .waiting_reason = status->waiting_reason,
                                     .waiting_message = status->waiting_message,
                                     .exit_code = status->previous.exit_code,
                                     .restarts = status->restarts,
                                     .is_failing = is_failing,
                                     .is_down = is_down};
        if (is_down)
            blamed->exit_code = status->ended.exit_code;
        return true;
    }
    return false;
}

/* A runtime may add or rewrite the registry, or know the image only by its ID. */
static bool runs_image(const container_status *status, const char *wanted)
{
    const char *running = status->image;
    const char *digest = strchr(wanted, '@');
    if (digest)
        return !status->image_id || !strchr(status->image_id, '@') ||
               strstr(status->image_id, digest) || strstr(running, digest);
    if (ksettle__text_starts_with(running, "sha256:") || strchr(running, '@'))
        return true;
    if (strrchr(running, '/'))
        running = strrchr(running, '/') + 1;
    if (strrchr(wanted, '/'))
        wanted = strrchr(wanted, '/') + 1;
    if (!ksettle__text_starts_with(running, wanted))
        return false;
    const char *rest = running + strlen(wanted);
    return !*rest || strcmp(rest, ":latest") == 0;
}

/*
 * A pod stays Ready, at the new generation, while the container of its old image is being stopped.
 * A runtime may also report any other tag of the same image. So a difference counts only while the
 * spec has changed more often than the container has been restarted.
 */
static const char *first_outdated(const container_status *list, const container_spec *specs,
                                  int64_t generation)
{
    const size_t spec_count =
        KSETTLE__MIN(ksettle__arena_count(specs), (size_t)CONTAINERS_COMPARED);
    for (size_t i = 0; list && i < ksettle__arena_count(list); i++) {
        const container_status *status = &list[i];
        if (!status->started || ksettle__text_empty(status->image) ||
            (int64_t)status->restarts + 1 >= generation)
            continue;
        for (size_t j = 0; j < spec_count; j++)
            if (specs[j].image && ksettle__text_equal(specs[j].name, status->name) &&
                !runs_image(status, specs[j].image))
                return specs[j].name;
    }
    return NULL;
}

static void finish(ksettle__draft *draft)
{
    pod_body *body = (void *)draft;
    const bool failed = ksettle__text_equal(body->phase, "Failed");
    if (!find_blamed(body->init_containers, failed, &body->blamed))
        find_blamed(body->containers, failed, &body->blamed);
    body->outdated = first_outdated(body->containers, body->specs, draft->generation);
    if (!body->outdated)
        body->outdated = first_outdated(body->init_containers, body->init_specs, draft->generation);
}

static void blame(const blamed_container *status, ksettle_state state, const char *reason,
                  ksettle_verdict *verdict)
{
    char lead[160];
    if (status->exit_code != 0)
        ksettle__text_format(lead, sizeof lead,
                             "container %s exited with code %d after %d restart%s", status->name,
                             status->exit_code, status->restarts, status->restarts == 1 ? "" : "s");
    else
        ksettle__text_format(lead, sizeof lead, "container %s is waiting", status->name);
    /* A verdict is shown to anyone. A gate adds these words as a cause, where it may. */
    const char *words = status->waiting_message;
    if (ksettle__may_quote_container(status->waiting_reason))
        words = "";
    ksettle__verdict_quote(verdict, state, reason, lead, status->waiting_reason, words);
}

static void judge_unready(const ksettle_object *object, const pod_body *body,
                          ksettle_verdict *verdict)
{
    const blamed_container *blamed = &body->blamed;
    const ksettle_condition *unplaced = ksettle__condition_with(object, "PodScheduled", "False");
    const ksettle_condition *ready = ksettle_object_condition(object, "Ready");
    if (waiting_for(blamed->waiting_reason) >= KSETTLE__PULL_FAILED)
        blame(blamed, KSETTLE_STATE_DEGRADED, blamed->waiting_reason, verdict);
    else if (blamed->is_failing)
        blame(blamed, KSETTLE_STATE_DEGRADED, "CrashLoopBackOff", verdict);
    else if (unplaced)
        ksettle__verdict_quote(verdict, KSETTLE_STATE_PROGRESSING, "Unschedulable", "not scheduled",
                               unplaced->reason, unplaced->message);
    else if (ready)
        ksettle__verdict_cite(verdict, KSETTLE_STATE_PROGRESSING, "NotReady", ready);
    else
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "NotReady", "not started yet");
}

/* A pod is Ready all through a change of its size or its image. */
static void judge_ready(const ksettle_object *object, const pod_body *body,
                        ksettle_verdict *verdict)
{
    const ksettle_condition *resize = ksettle__condition_with(object, "PodResizePending", "True");
    if (!resize)
        resize = ksettle__condition_with(object, "PodResizeInProgress", "True");
    const bool is_current = resize && !ksettle__condition_is_behind(object, resize);
    if (is_current && strcmp(resize->reason, "Infeasible") == 0)
        ksettle__verdict_cite(verdict, KSETTLE_STATE_FAILED, "ResizeInfeasible", resize);
    else if (resize && strcmp(resize->reason, "Error") == 0)
        ksettle__verdict_cite(verdict, KSETTLE_STATE_DEGRADED, "ResizeError", resize);
    else if (resize)
        ksettle__verdict_cite(verdict, KSETTLE_STATE_PROGRESSING, "Resizing", resize);
    else if (*body->outdated)
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "OldImage",
                            "container %s does not run the image of the spec yet", body->outdated);
    else
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "Ready", "the pod is ready");
}

ksettle_pod_phase ksettle_object_pod_phase(const ksettle_object *object)
{
    static const char *const names[] = {
        [KSETTLE_POD_PENDING] = "Pending",
        [KSETTLE_POD_RUNNING] = "Running",
        [KSETTLE_POD_SUCCEEDED] = "Succeeded",
        [KSETTLE_POD_FAILED] = "Failed",
    };
    const pod_body *body = ksettle__object_body(object, &ksettle__pod);
    for (size_t i = KSETTLE_POD_PENDING; body && i < KSETTLE__COUNT(names); i++)
        if (strcmp(body->phase, names[i]) == 0)
            return (ksettle_pod_phase)i;
    return KSETTLE_POD_UNKNOWN;
}

static void judge(const ksettle_object *object, ksettle_verdict *verdict)
{
    const pod_body *body = ksettle__object_body(object, &ksettle__pod);
    const ksettle_condition *ready = ksettle__condition_with(object, "Ready", "True");
    const ksettle_condition *restarting =
        ksettle__condition_with(object, "AllContainersRestarting", "True");
    const ksettle_pod_phase phase = ksettle_object_pod_phase(object);
    const bool failed = phase == KSETTLE_POD_FAILED;
    if (failed && !*body->reason && !*body->message && body->blamed.is_down)
        blame(&body->blamed, KSETTLE_STATE_FAILED, "PodFailed", verdict);
    else if (failed)
        ksettle__verdict_quote(verdict, KSETTLE_STATE_FAILED, "PodFailed", "the pod has failed",
                               body->reason, body->message);
    else if (phase == KSETTLE_POD_SUCCEEDED)
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "Succeeded", "the pod has succeeded");
    else if (restarting && !body->blamed.is_failing)
        ksettle__verdict_cite(verdict, KSETTLE_STATE_PROGRESSING, "RestartingAllContainers",
                              restarting);
    else if (!ready || restarting)
        judge_unready(object, body, verdict);
    else if (ksettle__condition_is_behind(object, ready))
        ksettle__verdict_behind(verdict, object, ready);
    else
        judge_ready(object, body, verdict);
}

const ksettle__kind ksettle__pod = {
    .spec = spec_fields,
    .status = status_fields,
    .kept_size = AT(init_containers),
    .texts = {AT(phase), AT(reason), AT(message), AT(blamed.name), AT(blamed.waiting_reason),
              AT(blamed.waiting_message), AT(outdated)},
    .finish = finish,
    .judge = judge,
};

/* The tables from here on are only for views. A name may be a path, and a message has an offset. */
#define VIEWED(path, kind, type, member) KSETTLE__FIELD(path, 0, kind, offsetof(type, member))
#define VIEWED_PART(path, type, member, table)                                                     \
    KSETTLE__FIELD(path, 0, MESSAGE, offsetof(type, member), .fields = (table))

static const ksettle__field pod_spec_view[] = {
    VIEWED("nodeName", TEXT, ksettle__pod_view, node),
    VIEWED("schedulerName", TEXT, ksettle__pod_view, scheduler),
    VIEWED("terminationGracePeriodSeconds", COUNT, ksettle__pod_view, grace),
    {0},
};

static const ksettle__field pod_status_view[] = {
    VIEWED("reason", TEXT, ksettle__pod_view, reason),
    VIEWED("message", TEXT, ksettle__pod_view, message),
    VIEWED("startTime", TIME, ksettle__pod_view, started_at),
    {0},
};

static const ksettle__field run_view[] = {
    VIEWED("reason", TEXT, ksettle__container_run, reason),
    VIEWED("message", TEXT, ksettle__container_run, message),
    VIEWED("startedAt", TIME, ksettle__container_run, started_at),
    VIEWED("finishedAt", TIME, ksettle__container_run, finished_at),
    {0},
};

static const ksettle__field container_status_view[] = {
    VIEWED("containerID", TEXT, container_status, id),
    VIEWED("ready", BOOL, container_status, ready),
    VIEWED("state.running.startedAt", TIME, container_status, running_since),
    VIEWED_PART("state.terminated", container_status, ended, run_view),
    VIEWED_PART("lastState.terminated", container_status, previous, run_view),
    {0},
};

static const ksettle__field probe_view[] = {
    VIEWED("periodSeconds", COUNT, ksettle__probe, period),
    VIEWED("initialDelaySeconds", COUNT, ksettle__probe, initial_delay),
    VIEWED("timeoutSeconds", COUNT, ksettle__probe, timeout),
    VIEWED("failureThreshold", COUNT, ksettle__probe, failure_threshold),
    VIEWED("terminationGracePeriodSeconds", COUNT, ksettle__probe, grace),
    {0},
};

static const ksettle__field container_view[] = {
    VIEWED("name", TEXT, ksettle__container, name),
    VIEWED("image", TEXT, ksettle__container, image),
    VIEWED("resources.limits.memory", TEXT, ksettle__container, memory_limit),
    VIEWED_PART("livenessProbe", ksettle__container, liveness, probe_view),
    VIEWED_PART("readinessProbe", ksettle__container, readiness, probe_view),
    VIEWED_PART("startupProbe", ksettle__container, startup, probe_view),
    {0},
};

static const char *text_at(const char *value, const char *path)
{
    return ksettle__packed_string(ksettle__packed_find(value, path), "");
}

static const char *item_at(const char *list, unsigned index)
{
    char step[16];
    snprintf(step, sizeof step, "%u", index);
    return ksettle__packed_find(list, step);
}

/* `parent` is a packed value, or NULL. A number that is absent stays as it was in `target`. */
static void read_fields(const char *parent, const ksettle__field *fields, void *target)
{
    for (const ksettle__field *field = fields; field->name; field++) {
        const char *value = ksettle__packed_find(parent, field->name);
        void *member = (char *)target + field->offset;
        const char *text;
        int64_t number;
        switch (field->type) {
        case KSETTLE__FIELD_MESSAGE:
            read_fields(value, field->fields, member);
            break;
        case KSETTLE__FIELD_TEXT:
            *(const char **)member = ksettle__packed_string(value, "");
            break;
        case KSETTLE__FIELD_BOOL:
            *(bool *)member = ksettle__packed_bool(value, false);
            break;
        case KSETTLE__FIELD_TIME:
            text = ksettle__packed_string(value, "");
            if (ksettle__timestamp_parse(text, strlen(text), &number))
                *(int64_t *)member = number;
            break;
        default:
            assert(field->type == KSETTLE__FIELD_INT32 || field->type == KSETTLE__FIELD_COUNT);
            number = ksettle__packed_int(value, *(int32_t *)member);
            if (field->type == KSETTLE__FIELD_COUNT)
                number = KSETTLE__MAX(0, KSETTLE__MIN(number, LARGEST_COUNT));
            *(int32_t *)member = (int32_t)number;
        }
    }
}

ksettle__pod_view ksettle__view_pod(const ksettle_object *pod)
{
    const char *spec = ksettle__object_value(pod, "spec");
    const char *status = ksettle__object_value(pod, "status");
    ksettle__pod_view view = {.grace = DEFAULT_GRACE,
                              .has_container_statuses =
                                  *text_at(status, "containerStatuses.0.name") != '\0'};
    read_fields(spec, pod_spec_view, &view);
    read_fields(status, pod_status_view, &view);
    return view;
}

/* The kubelet sorts statuses by name, and not as the spec has them. NULL if there is none. */
static const char *find_status(const ksettle__container *container)
{
    const char *path = "status.containerStatuses";
    if (container->init)
        path = "status.initContainerStatuses";
    const char *list = ksettle__object_value(container->pod, path);
    const char *status;
    for (unsigned i = 0; i < MAX_CONTAINERS_VIEWED && (status = item_at(list, i)); i++)
        if (ksettle__text_equal(text_at(status, "name"), container->name))
            return status;
    return NULL;
}

bool ksettle__container_next(ksettle__container *container)
{
    const ksettle_object *pod = container->pod;
    const char *pod_spec = ksettle__object_value(pod, "spec.template.spec");
    if (!pod_spec)
        pod_spec = ksettle__object_value(pod, "spec");
    bool init = true;
    unsigned index = 0;
    if (container->spec) {
        init = container->init;
        index = container->index + 1;
    }
    const char *spec = NULL;
    if (init && index < MAX_CONTAINERS_VIEWED)
        spec = item_at(ksettle__packed_find(pod_spec, "initContainers"), index);
    if (init && !spec) {
        init = false;
        index = 0;
    }
    if (!init && index < MAX_CONTAINERS_VIEWED)
        spec = item_at(ksettle__packed_find(pod_spec, "containers"), index);
    if (!spec)
        return false;

    ksettle__pod_view view = {.grace = DEFAULT_GRACE};
    read_fields(pod_spec, pod_spec_view, &view);
    const ksettle__probe none = {.timeout = 1, .failure_threshold = 3, .grace = view.grace};
    *container = (ksettle__container){.pod = pod,
                                      .liveness = none,
                                      .readiness = none,
                                      .startup = none,
                                      .grace = view.grace,
                                      .init = init,
                                      .has_post_start_hook =
                                          ksettle__packed_find(spec, "lifecycle.postStart") != NULL,
                                      .spec = spec,
                                      .index = index};
    read_fields(spec, container_view, container);
    const char *own_policy = text_at(spec, "restartPolicy");
    const char *pod_policy = ksettle__text_or(text_at(pod_spec, "restartPolicy"), "Always");
    const bool pod_runs_on = !init && strcmp(pod_policy, "Always") == 0;
    container->is_meant_to_end = !pod_runs_on;
    if (*own_policy)
        container->is_meant_to_end = strcmp(own_policy, "Always") != 0;
    container->stays_down = pod_runs_on && strcmp(own_policy, "Never") == 0;

    const char *status = find_status(container);
    read_fields(status, container_fields, &container->status);
    read_fields(status, container_status_view, &container->status);
    return true;
}

const char *ksettle__container_hook_word(const ksettle__container *container, unsigned index)
{
    const char *command = ksettle__packed_find(container->spec, "lifecycle.postStart.exec.command");
    return ksettle__packed_string(item_at(command, index), "");
}

/* The public part of the view. */

static bool can_be_viewed(const ksettle_object *object)
{
    return ksettle__object_body(object, &ksettle__pod) &&
           ksettle__object_requires(object, KSETTLE_LIST(KSETTLE_POD_PATHS));
}

bool ksettle_object_pod(const ksettle_object *object, ksettle_pod *pod)
{
    const bool is_pod = can_be_viewed(object);
    if (!is_pod)
        object = NULL;
    const char *status = ksettle__object_value(object, "status");
    *pod = (ksettle_pod){
        .node = ksettle__view_pod(object).node,
        .host_ip = text_at(status, "hostIP"),
        .ips = {text_at(status, "podIPs[0].ip"), text_at(status, "podIPs[1].ip")},
    };
    return is_pod;
}

bool ksettle_object_container_at(const ksettle_object *object, size_t index,
                                 ksettle_container *container)
{
    ksettle__container view = {.pod = object};
    bool found = can_be_viewed(object);
    for (size_t i = 0; found && i <= index; i++)
        found = ksettle__container_next(&view);
    if (found)
        *container = (ksettle_container){view.name, view.status.id, view.init};
    return found;
}
