/*
 * A pod is scheduled, then set up by the kubelet (volumes and sandbox), and then its containers
 * run. An event outlives its trouble, so each counts only in the step that it belongs to. Where no
 * trouble is found, the cause is the stage at which the pod stands.
 */
#include "gate/pods/symptoms.h"

#include "base/macros.h"
#include "base/text.h"
#include "gate/pods/crashes.h"
#include "gate/pods/events.h"
#include "gate/pods/workload.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    PATH_SIZE = 64,
    MAX_GATES = 64,

    /* The kubelet retries a volume after half a second, and doubles that up to 122 s. */
    RETRY_SLACK_SECONDS = 10,
    LONGEST_RETRY_SECONDS = 122,
};

typedef struct diagnosis {
    const ksettle_object *pod;
    const ksettle_object *const *events;
    ksettle__pod_report *report;
    bool is_explained; /* it has a cause */
} diagnosis;

static void add_symptom(diagnosis *self, ksettle__symptom *symptom)
{
    /* What a program wrote ends in a line break. */
    for (size_t size = strlen(symptom->message);
         size && strchr(" \r\n", symptom->message[size - 1]);)
        symptom->message[--size] = '\0';
    symptom->pod = ksettle_object_name(self->pod);
    /* A pod that has failed is only a record. */
    symptom->harmful &= ksettle_object_pod_phase(self->pod) != KSETTLE_POD_FAILED;
    ksettle__report_add(self->report, symptom);
    self->is_explained = true;
}

/* The members of `symptom` are all but its message and its pod. */
KSETTLE_PRINTF(3, 4)
static void add(diagnosis *self, ksettle__symptom *symptom, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    ksettle__text_vformat(symptom->message, sizeof symptom->message, format, args);
    va_end(args);
    add_symptom(self, symptom);
}

#define TROUBLE(...) (&(ksettle__symptom){__VA_ARGS__})
#define STAGE(...) (&(ksettle__symptom){.is_stage = true, __VA_ARGS__})

static bool is_one_of(const char *word, const char *const *list)
{
    for (; *list; list++)
        if (strcmp(word, *list) == 0)
            return true;
    return false;
}

static bool is_running(const ksettle__container *container)
{
    return ksettle__container_time(container, "status.state.running.startedAt") != 0;
}

static bool has_running_container(const ksettle_object *pod)
{
    for (ksettle__container each = {.pod = pod}; ksettle__container_next(&each);)
        if (is_running(&each))
            return true;
    return false;
}

static bool is_about_claim(const ksettle_object *event)
{
    return strcmp(ksettle_object_string(event, "involvedObject.kind", ""),
                  "PersistentVolumeClaim") == 0;
}

static void diagnose_deletion(diagnosis *self)
{
    const char *finalizer = ksettle_object_finalizer_at(self->pod, 0);
    const int64_t grace = ksettle_object_int(self->pod, "metadata.deletionGracePeriodSeconds", 0);
    const ksettle_object *event = ksettle__latest_event(self->events, "FailedKillPod", "");
    if (event)
        add(self, TROUBLE(.reason = "FailedKillPod"), "%s", ksettle__event_text(event));
    if (finalizer)
        add(self, STAGE(.reason = "Terminating"), "being deleted, and held by the finalizer %s%s",
            finalizer, ksettle_object_finalizer_at(self->pod, 1) ? " and others" : "");
    else if (grace > 0)
        add(self, STAGE(.reason = "Terminating"),
            "being deleted, with a grace period of %" PRId64 "s", grace);
}

static void diagnose_scheduling(diagnosis *self, const ksettle_condition *scheduled)
{
    const char *gate = ksettle_object_string(self->pod, "spec.schedulingGates.0.name", NULL);
    if (gate) {
        const bool has_more = ksettle_object_string(self->pod, "spec.schedulingGates.1.name", NULL);
        add(self, TROUBLE(.reason = "SchedulingGated"), "held by the scheduling gate %s%s", gate,
            has_more ? " and others" : "");
        return;
    }
    add(self, TROUBLE(.reason = *scheduled->reason ? scheduled->reason : "Unschedulable"), "%s",
        scheduled->message);

    /* The scheduler says only that a claim is unbound. */
    for (const ksettle_object *const *event = self->events; event && *event; event++) {
        const char *reason = ksettle__event_reason(*event);
        if (is_about_claim(*event) && ksettle__event_is_warning(*event) && *reason &&
            ksettle__latest_event(self->events, reason, "") == *event)
            add(self, TROUBLE(.reason = reason), "claim %s: %s",
                ksettle_object_string(*event, "involvedObject.name", ""),
                ksettle__event_text(*event));
    }
}

static bool is_being_set_up(const ksettle_object *pod)
{
    ksettle__container first = {.pod = pod};
    return !ksettle__condition_true(pod, "PodReadyToStartContainers") &&
           ksettle__container_next(&first) &&
           is_one_of(ksettle__container_text(&first, "status.state.waiting.reason"),
                     KSETTLE_LIST("ContainerCreating", "PodInitializing"));
}

/* The steps of setting up, in order. Once volumes and sandbox are there, images are pulled. */
typedef enum step {
    STEP_NONE,
    STEP_NETWORK,
    STEP_ATTACH,
    STEP_MOUNT,
    STEP_SANDBOX,
    STEP_CONTAINERS,
} step;

static step step_of(const ksettle_object *event)
{
    const char *reason = ksettle__event_reason(event);
    if (strcmp(reason, "NetworkNotReady") == 0)
        return STEP_NETWORK;
    if (strcmp(reason, "FailedAttachVolume") == 0)
        return STEP_ATTACH;
    if (is_one_of(reason, KSETTLE_LIST("FailedMount", "FailedMapVolume")))
        return STEP_MOUNT;
    if (strcmp(reason, "FailedCreatePodSandBox") == 0)
        return STEP_SANDBOX;
    if (*ksettle_object_string(event, "involvedObject.fieldPath", ""))
        return STEP_CONTAINERS;
    return STEP_NONE;
}

/*
 * The kubelet writes no status until the first containers have started, which a pull can put off
 * for minutes. So a failure is over if the pod has come further since, or if a mount was not tried
 * again though the kubelet has had other things to say.
 */
static bool has_healed(const ksettle_object *failure, const ksettle_object *const *events)
{
    const step failed = step_of(failure);
    const int64_t failed_at = ksettle__event_time(failure);
    const int64_t lasted = failed_at - ksettle__event_first_time(failure);
    const int64_t retried_by =
        failed_at + KSETTLE__MIN(2 * lasted, LONGEST_RETRY_SECONDS) + RETRY_SLACK_SECONDS;
    for (; *events; events++) {
        const step reached = step_of(*events);
        const int64_t time = ksettle__event_time(*events);
        if (reached > KSETTLE__MAX(failed, STEP_MOUNT) && time >= failed_at)
            return true;
        if (failed == STEP_MOUNT && reached == STEP_MOUNT && time > retried_by)
            return true;
    }
    return false;
}

/* Volumes take minutes to move between nodes, so only a missing thing is harmful. */
static bool lacks_source(const ksettle_object *event)
{
    const char *text = ksettle__event_text(event);
    return step_of(event) == STEP_MOUNT &&
           (strstr(text, "\" not found") || strstr(text, "references non-existent") ||
            strstr(text, "hostPath type check failed"));
}

static void diagnose_set_up(diagnosis *self)
{
    const ksettle_object *latest[STEP_CONTAINERS] = {0};
    const ksettle_object *missing = NULL;
    for (const ksettle_object *const *event = self->events; event && *event; event++) {
        const step failed = step_of(*event);
        if (failed == STEP_NONE || failed == STEP_CONTAINERS || has_healed(*event, self->events))
            continue;
        const ksettle_object **kept = lacks_source(*event) ? &missing : &latest[failed];
        if (!*kept || ksettle__event_time(*event) >= ksettle__event_time(*kept))
            *kept = *event;
    }
    if (missing) {
        add(self, TROUBLE(.reason = ksettle__event_reason(missing), .harmful = true), "%s",
            ksettle__event_text(missing));
        return;
    }
    for (size_t i = 0; i < KSETTLE__COUNT(latest); i++)
        if (latest[i])
            add(self, TROUBLE(.reason = ksettle__event_reason(latest[i])), "%s",
                ksettle__event_text(latest[i]));
}

/* The kubelet swaps the registry's words for a bare back-off, and back; both are one cause. */
static void diagnose_pull(diagnosis *self, const ksettle__container *container, bool backs_off)
{
    const char *image = ksettle__container_text(container, "status.image");
    const char *message = ksettle__container_text(container, "status.state.waiting.message");
    ksettle__symptom *symptom = TROUBLE(.reason = "ImagePullBackOff", .container = container->name,
                                        .harmful = true, .sticky = true, .vague = backs_off);
    const ksettle_object *event =
        ksettle__latest_container_event(self->events, container->name, "Failed", "Failed to pull");
    if (backs_off && event && strstr(ksettle__event_text(event), image)) {
        message = ksettle__event_text(event);
        symptom->vague = false;
    }
    if (ksettle__text_starts_with(message, "Failed to pull"))
        add(self, symptom, "container %s: %s", container->name, message);
    else
        add(self, symptom, "container %s cannot pull %s: %s", container->name, image, message);
}

/* Probes fail during any slow start, so this is not harmful. */
static void diagnose_probes(diagnosis *self, const ksettle__container *container)
{
    const char *probe = "";
    if (ksettle__container_flag(container, "status.ready"))
        probe = "Liveness probe";
    else if (ksettle__container_flag(container, "status.started"))
        probe = "Readiness probe";
    const ksettle_object *event =
        ksettle__latest_container_event(self->events, container->name, "Unhealthy", probe);
    if (!event)
        return;
    if (ksettle__event_time(event) >=
            ksettle__container_time(container, "status.state.running.startedAt") ||
        ksettle__events_are_throttled(self->events))
        add(self, TROUBLE(.reason = "Unhealthy", .container = container->name, .has_log = true),
            "%s", ksettle__event_text(event));
}

static void diagnose_container(diagnosis *self, const ksettle__container *container)
{
    const char *waiting = ksettle__container_text(container, "status.state.waiting.reason");
    if (is_one_of(waiting, KSETTLE_LIST("ErrImagePull", "ImagePullBackOff"))) {
        diagnose_pull(self, container, strcmp(waiting, "ImagePullBackOff") == 0);
        return;
    }
    if (!is_one_of(waiting, KSETTLE_LIST("", "ContainerCreating", "PodInitializing",
                                         "CrashLoopBackOff", "PostStartHookError"))) {
        const bool is_error = strstr(waiting, "Err") || strstr(waiting, "Invalid") ||
                              strcmp(waiting, "RegistryUnavailable") == 0;
        add(self, TROUBLE(.reason = waiting, .container = container->name, .harmful = is_error),
            "container %s cannot start: %s", container->name,
            ksettle__container_text(container, "status.state.waiting.message"));
        return;
    }
    ksettle__symptom crash = {.container = container->name};
    if (ksettle__describe_crash(container, self->events, &crash))
        add_symptom(self, &crash);
    if (is_running(container))
        diagnose_probes(self, container);
}

static void diagnose_readiness_gates(diagnosis *self)
{
    for (int i = 0; i < MAX_GATES; i++) {
        char path[PATH_SIZE];
        snprintf(path, sizeof path, "spec.readinessGates.%d.conditionType", i);
        const char *gate = ksettle_object_string(self->pod, path, NULL);
        if (!gate)
            return;
        if (ksettle__condition_true(self->pod, gate))
            continue;
        const ksettle_condition *condition = ksettle_object_condition(self->pod, gate);
        const char *words = "nothing has set its condition";
        if (condition)
            words = *condition->message ? condition->message : condition->reason;
        add(self, STAGE(.reason = "ReadinessGatesNotReady"), "the readiness gate %s is not met%s%s",
            gate, *words ? ": " : "", words);
        return;
    }
}

static void describe_creation(diagnosis *self, const ksettle__container *container)
{
    const ksettle_object *pulling =
        ksettle__latest_container_event(self->events, container->name, "Pulling", "");
    const ksettle_object *pulled =
        ksettle__latest_container_event(self->events, container->name, "Pulled", "");
    const bool has_hook =
        *ksettle__container_text(container, "lifecycle.postStart.exec.command.0") ||
        *ksettle__container_text(container, "lifecycle.postStart.httpGet.scheme") ||
        ksettle__container_int(container, "lifecycle.postStart.sleep.seconds", 0);
    ksettle__symptom *stage = STAGE(.reason = "ContainerCreating", .container = container->name);
    if (pulling && !pulled)
        add(self, stage, "container %s is waiting for its image %s", container->name,
            ksettle__container_text(container, "status.image"));
    else
        add(self, stage, "container %s has not started%s", container->name,
            has_hook ? ", or its postStart hook has not returned" : "");
}

/* Init containers run in turn, so the first container that is not ready holds up the rest. */
static void describe_containers(diagnosis *self)
{
    for (ksettle__container each = {.pod = self->pod}; ksettle__container_next(&each);) {
        if (ksettle__container_flag(&each, "status.ready") ||
            *ksettle__container_text(&each, "status.state.terminated.reason"))
            continue;
        if (!is_running(&each))
            describe_creation(self, &each);
        else if (each.init && ksettle__is_meant_to_end(&each))
            add(self, STAGE(.reason = "Initializing", .container = each.name, .has_log = true),
                "init container %s is still running", each.name);
        else
            add(self, STAGE(.reason = "NotReady", .container = each.name, .has_log = true),
                "container %s is running, but has not passed its %s probe", each.name,
                ksettle__container_flag(&each, "status.started") ? "readiness" : "startup");
        return;
    }
}

static void describe_stage(diagnosis *self)
{
    const char *node = ksettle_object_string(self->pod, "spec.nodeName", NULL);
    if (ksettle_object_string(self->pod, "status.containerStatuses.0.name", NULL))
        describe_containers(self);
    else if (node)
        add(self, STAGE(.reason = "Pending"), "the node %s has not taken it up", node);
    else
        add(self, STAGE(.reason = "Pending"), "the scheduler %s has not looked at it",
            ksettle_object_string(self->pod, "spec.schedulerName", "default-scheduler"));
    if (!self->is_explained)
        diagnose_readiness_gates(self);
    /* With every container ended, the kubelet is about to end the pod. */
    if (self->is_explained || !has_running_container(self->pod))
        return;

    /* As when the node controller has lost touch with the kubelet. */
    const ksettle_condition *ready = ksettle_object_condition(self->pod, "Ready");
    const char *words = ready ? ready->message : "";
    add(self, STAGE(.reason = "NotReady"), "the pod is marked as not ready%s%s", *words ? ": " : "",
        words);
}

/* Warnings of any other kind may be beside the point, so they are shown with the stage. */
static void list_other_warnings(diagnosis *self)
{
    static const char *const read_above[] = {"BackOff",
                                             "ErrImageNeverPull",
                                             "Failed",
                                             "FailedPostStartHook",
                                             "FailedScheduling",
                                             "InspectFailed",
                                             "Unhealthy",
                                             "",
                                             NULL};
    for (const ksettle_object *const *event = self->events; event && *event; event++) {
        const char *reason = ksettle__event_reason(*event);
        const step failed = step_of(*event);
        if (ksettle__event_is_warning(*event) && !is_about_claim(*event) &&
            (failed == STEP_NONE || failed == STEP_CONTAINERS) && !is_one_of(reason, read_above) &&
            ksettle__latest_event(self->events, reason, "") == *event)
            add(self, STAGE(.reason = reason), "%s", ksettle__event_text(*event));
    }
}

static void describe_job(diagnosis *self)
{
    const ksettle_owner *owner = ksettle_object_controlling_owner(self->pod);
    if (!owner || strcmp(owner->kind, "Job") != 0)
        return;
    for (ksettle__container each = {.pod = self->pod}; ksettle__container_next(&each);)
        if (!each.init && is_running(&each))
            add(self, STAGE(.reason = "Running", .container = each.name, .has_log = true),
                "container %s has not finished", each.name);
}

void ksettle__diagnose_pod(const ksettle_object *pod, const ksettle_object *const *events,
                           ksettle__pod_report *report)
{
    diagnosis self = {.pod = pod, .events = events, .report = report};
    const ksettle_pod_phase phase = ksettle_object_pod_phase(pod);
    const ksettle_condition *scheduled = ksettle_object_condition(pod, "PodScheduled");
    if (ksettle_object_deletion_time(pod)) {
        diagnose_deletion(&self);
        return;
    }
    if (phase == KSETTLE_POD_SUCCEEDED)
        return;
    if (scheduled && strcmp(scheduled->status, "False") == 0) {
        diagnose_scheduling(&self, scheduled);
        return;
    }

    const char *reason = ksettle_object_string(pod, "status.reason", "");
    if (*reason)
        add(&self, TROUBLE(.reason = reason), "%s",
            ksettle_object_string(pod, "status.message", reason));
    if (is_being_set_up(pod))
        diagnose_set_up(&self);

    /* In a pod that is not ready, the past of a container that is ready explains nothing. */
    const bool is_ready = ksettle__condition_true(pod, "Ready");
    for (ksettle__container each = {.pod = pod}; ksettle__container_next(&each);)
        if (is_ready || !ksettle__container_flag(&each, "status.ready"))
            diagnose_container(&self, &each);

    if (phase == KSETTLE_POD_FAILED)
        return;
    if (!self.is_explained)
        describe_job(&self);
    if (is_ready)
        return;
    if (!self.is_explained)
        describe_stage(&self);
    list_other_warnings(&self);
}
