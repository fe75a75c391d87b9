#include "base/macros.h"
#include "base/text.h"
#include "object/kinds/conditions.h"

#include <string.h>

typedef struct container {
    const char *name;
    const char *waiting_reason;
    const char *waiting_message;
    int32_t exit_code;
    int32_t last_exit_code;
    int32_t restarts;
} container;

typedef struct container_status {
    container state;
    const char *image;
    const char *image_id;
    bool started;
} container_status;

typedef struct container_spec {
    const char *name;
    const char *image;
} container_spec;

enum {
    CONTAINERS_COMPARED = 100 /* as each is looked for among the others */
};

typedef struct pod {
    ksettle__body body;
    const char *phase;
    const char *reason;
    const char *message;
    container troubled;   /* the first that is, if any */
    const char *outdated; /* the name of the first container that runs another image */
    /* Not kept. */
    const container_status *init_containers;
    const container_status *containers;
    const container_spec *init_specs;
    const container_spec *specs;
} pod;

#define AT(member) offsetof(pod, member)
#define IN_CONTAINER(member) offsetof(container, member)

static const ksettle__field waiting_fields[] = {
    KSETTLE__FIELD("reason", 1, TEXT, IN_CONTAINER(waiting_reason)),
    KSETTLE__FIELD("message", 2, TEXT, IN_CONTAINER(waiting_message)),
    {0},
};

static const ksettle__field terminated_fields[] = {
    KSETTLE__FIELD("exitCode", 1, INT32, IN_CONTAINER(exit_code)),
    {0},
};

static const ksettle__field last_terminated_fields[] = {
    KSETTLE__FIELD("exitCode", 1, INT32, IN_CONTAINER(last_exit_code)),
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
    KSETTLE__FIELD("name", 1, TEXT, IN_CONTAINER(name)),
    KSETTLE__MESSAGE("state", 2, state_fields),
    KSETTLE__MESSAGE("lastState", 3, last_state_fields),
    KSETTLE__FIELD("restartCount", 5, COUNT, IN_CONTAINER(restarts)),
    KSETTLE__FIELD("image", 6, TEXT, offsetof(container_status, image)),
    KSETTLE__FIELD("imageID", 7, TEXT, offsetof(container_status, image_id)),
    KSETTLE__FIELD("started", 9, BOOL, offsetof(container_status, started)),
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

static bool waits_in_trouble(const container *status)
{
    static const char *const reasons[] = {
        "CrashLoopBackOff",           "ErrImagePull",
        "ImagePullBackOff",           "ErrImageNeverPull",
        "InvalidImageName",           "ImageInspectError",
        "RegistryUnavailable",        "SignatureValidationFailed",
        "CreateContainerConfigError", "CreateContainerError",
        "RunContainerError",          "PreCreateHookError",
        "PreStartHookError",          "PostStartHookError",
    };
    for (size_t i = 0; i < KSETTLE__COUNT(reasons); i++) {
        if (ksettle__text_equal(status->waiting_reason, reasons[i]))
            return true;
    }
    return false;
}

/* Between two back-offs, a crash loop shows as a container that has just exited again. */
static bool crashed_again(const container *status)
{
    return status->exit_code != 0 && status->restarts > 0;
}

static const container *first_troubled(const container_status *list, bool any_exit)
{
    for (size_t i = 0; i < ksettle__arena_count(list); i++) {
        const container *state = &list[i].state;
        if (waits_in_trouble(state) || crashed_again(state) || (any_exit && state->exit_code != 0))
            return state;
    }
    return NULL;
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
            (int64_t)status->state.restarts + 1 >= generation)
            continue;
        for (size_t j = 0; j < spec_count; j++)
            if (specs[j].image && ksettle__text_equal(specs[j].name, status->state.name) &&
                !runs_image(status, specs[j].image))
                return specs[j].name;
    }
    return NULL;
}

static void finish(ksettle__draft *draft, ksettle__arena *arena)
{
    (void)arena;
    pod *body = (void *)draft;
    const bool failed = ksettle__text_equal(body->phase, "Failed");
    const container *troubled = first_troubled(body->init_containers, failed);
    if (troubled || (troubled = first_troubled(body->containers, failed)))
        body->troubled = *troubled;
    body->outdated = first_outdated(body->containers, body->specs, draft->generation);
    if (!body->outdated)
        body->outdated = first_outdated(body->init_containers, body->init_specs, draft->generation);
}

static void blame(const container *status, ksettle_state state, const char *reason,
                  ksettle_verdict *verdict)
{
    const int32_t exit_code = status->exit_code ? status->exit_code : status->last_exit_code;
    char lead[160];
    if (exit_code != 0)
        ksettle__text_format(lead, sizeof lead,
                             "container %s exited with code %d after %d restart%s", status->name,
                             exit_code, status->restarts, status->restarts == 1 ? "" : "s");
    else
        ksettle__text_format(lead, sizeof lead, "container %s is waiting", status->name);
    ksettle__verdict_quote(verdict, state, reason, lead, status->waiting_reason,
                           status->waiting_message);
}

static void judge_unready(const ksettle_object *object, const pod *body, ksettle_verdict *verdict)
{
    const container *troubled = &body->troubled;
    const ksettle_condition *unplaced = ksettle__condition_with(object, "PodScheduled", "False");
    const ksettle_condition *ready = ksettle_object_condition(object, "Ready");
    if (waits_in_trouble(troubled))
        blame(troubled, KSETTLE_STATE_DEGRADED, troubled->waiting_reason, verdict);
    else if (crashed_again(troubled))
        blame(troubled, KSETTLE_STATE_DEGRADED, "CrashLoopBackOff", verdict);
    else if (unplaced)
        ksettle__verdict_quote(verdict, KSETTLE_STATE_PROGRESSING, "Unschedulable", "not scheduled",
                               unplaced->reason, unplaced->message);
    else if (ready)
        ksettle__verdict_cite(verdict, KSETTLE_STATE_PROGRESSING, "NotReady", ready);
    else
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "NotReady", "not started yet");
}

/* A pod is Ready all through a change of its size or its image. */
static void judge_ready(const ksettle_object *object, const pod *body, ksettle_verdict *verdict)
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
    const pod *body = ksettle__object_body(object, &ksettle__pod);
    for (size_t i = KSETTLE_POD_PENDING; body && i < KSETTLE__COUNT(names); i++)
        if (strcmp(body->phase, names[i]) == 0)
            return (ksettle_pod_phase)i;
    return KSETTLE_POD_UNKNOWN;
}

static void judge(const ksettle_object *object, ksettle_verdict *verdict)
{
    const pod *body = ksettle__object_body(object, &ksettle__pod);
    const ksettle_condition *ready = ksettle__condition_with(object, "Ready", "True");
    const ksettle_pod_phase phase = ksettle_object_pod_phase(object);
    const bool failed = phase == KSETTLE_POD_FAILED;
    if (failed && !*body->reason && !*body->message && body->troubled.exit_code != 0)
        blame(&body->troubled, KSETTLE_STATE_FAILED, "PodFailed", verdict);
    else if (failed)
        ksettle__verdict_quote(verdict, KSETTLE_STATE_FAILED, "PodFailed", "the pod has failed",
                               body->reason, body->message);
    else if (phase == KSETTLE_POD_SUCCEEDED)
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "Succeeded", "the pod has succeeded");
    else if (!ready)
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
    .texts = {AT(phase), AT(reason), AT(message), AT(troubled.name), AT(troubled.waiting_reason),
              AT(troubled.waiting_message), AT(outdated)},
    .finish = finish,
    .judge = judge,
};
