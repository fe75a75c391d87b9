#include "base/macros.h"
#include "base/text.h"
#include "kinds/conditions.h"

#include <string.h>

typedef struct container {
    const char *name;
    const char *waiting_reason;
    const char *waiting_message;
    int32_t exit_code;
    int32_t last_exit_code;
    int32_t restarts;
} container;

typedef struct pod {
    ksettle__body body;
    const char *phase;
    const char *reason;
    const char *message;
    container troubled; /* the first that is, if any */
    /* Not kept. */
    const container *init_containers;
    const container *containers;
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
    {0},
};

static const ksettle__field status_fields[] = {
    KSETTLE__FIELD("observedGeneration", 17, INT64, AT(body.observed_generation)),
    KSETTLE__FIELD("phase", 1, TEXT, AT(phase)),
    KSETTLE__FIELD("reason", 4, TEXT, AT(reason)),
    KSETTLE__FIELD("message", 3, TEXT, AT(message)),
    KSETTLE__CONDITIONS(2, ksettle__probed_condition),
    KSETTLE__LIST_OF("initContainerStatuses", 10, AT(init_containers), container, container_fields),
    KSETTLE__LIST_OF("containerStatuses", 8, AT(containers), container, container_fields),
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

static const container *first_troubled(const container *list, bool any_exit)
{
    for (size_t i = 0; i < ksettle__arena_count(list); i++) {
        if (waits_in_trouble(&list[i]) || crashed_again(&list[i]) ||
            (any_exit && list[i].exit_code != 0))
            return &list[i];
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
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "Ready", "the pod is ready");
}

const ksettle__kind ksettle__pod = {
    .status = status_fields,
    .kept_size = AT(init_containers),
    .texts = {AT(phase), AT(reason), AT(message), AT(troubled.name), AT(troubled.waiting_reason),
              AT(troubled.waiting_message)},
    .finish = finish,
    .judge = judge,
};
