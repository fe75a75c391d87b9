/*
 * A pod is scheduled, then set up by the kubelet (volumes and sandbox), and then its containers
 * run. An event outlives its trouble, so each counts only in the step that it belongs to. Where no
 * trouble is found, the cause is the stage at which the pod stands.
 */
#include "gate/pods/diagnosis.h"

#include "base/macros.h"
#include "base/text.h"
#include "object/kinds/pod.h"
#include "object/object.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_HOOK_WORDS = 16,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGKILL = 137,
    EXIT_SIGTERM = 143,
    KILL_LAG_SECONDS = 60, /* a busy kubelet is slow to act on a failure, and to record one */
    SLACK_SECONDS = 2,     /* times are whole seconds, and are taken at different moments */

    /* How soon what is hopeless fails. A sidecar may take a while to follow its Job's work out. */
    CERTAIN_MS = 1000,
    SIDECAR_MS = 10 * 1000,

    /* The kubelet retries a volume after half a second, and doubles that up to 122 s. */
    RETRY_SLACK_SECONDS = 10,
    LONGEST_RETRY_SECONDS = 122,
};

typedef struct diagnosis {
    const ksettle_object *pod;
    ksettle__pod_view view;
    const ksettle__event_view *events;
    ksettle__pod_report *report;
    bool is_explained; /* it has a cause */
} diagnosis;

/* The members of `symptom` are all but its message and its pod. */
KSETTLE_PRINTF(3, 4)
static void add(diagnosis *self, const ksettle__symptom *symptom, const char *format, ...)
{
    char message[KSETTLE__SYMPTOM_SIZE];
    va_list args;
    va_start(args, format);
    ksettle__text_vformat(message, sizeof message, format, args);
    va_end(args);
    /* What a program wrote ends in a line break. */
    for (size_t size = strlen(message); size && strchr(" \r\n", message[size - 1]);)
        message[--size] = '\0';
    ksettle__symptom whole = *symptom;
    whole.message = message;
    whole.pod = ksettle_object_name(self->pod);
    whole.node = self->view.node;
    /* A pod that has failed is only a record. */
    whole.harmful &= ksettle_object_pod_phase(self->pod) != KSETTLE_POD_FAILED;
    ksettle__report_add(self->report, &whole);
    self->is_explained = true;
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

/* What goes before words that may be empty. */
static const char *colon_before(const char *words)
{
    return *words ? ": " : "";
}

/* All that a container wrote or was given passes through one of these two, as it may be secret. */
static const char *output(const diagnosis *self, const char *words)
{
    if (self->report->hides_output && *words)
        return "(shown with --serve-logs)";
    return words;
}

/* How much to quote of an event such as "Readiness probe failed: OUTPUT". */
static int probe_length(const diagnosis *self, const ksettle__event_view *event)
{
    return (int)strcspn(event->text, self->report->hides_output ? ":" : "");
}

static const char *and_others(const char *second)
{
    return second ? " and others" : "";
}

static void diagnose_deletion(diagnosis *self)
{
    const char *finalizer = ksettle__object_finalizer_at(self->pod, 0);
    const int64_t grace = ksettle_object_int(self->pod, "metadata.deletionGracePeriodSeconds", 0);
    const ksettle__event_view *event = ksettle__latest_event(self->events, "FailedKillPod");
    if (event)
        add(self, TROUBLE(.reason = "FailedKillPod"), "%s", event->text);
    if (finalizer)
        add(self, STAGE(.reason = "Terminating"), "being deleted, and held by the finalizer %s%s",
            finalizer, and_others(ksettle__object_finalizer_at(self->pod, 1)));
    else if (grace > 0)
        add(self, STAGE(.reason = "Terminating"),
            "being deleted, with a grace period of %" PRId64 "s", grace);
}

static void diagnose_scheduling(diagnosis *self, const ksettle_condition *scheduled)
{
    const char *gate = ksettle_object_string(self->pod, "spec.schedulingGates.0.name", NULL);
    if (gate) {
        add(self, TROUBLE(.reason = "SchedulingGated"), "held by the scheduling gate %s%s", gate,
            and_others(ksettle_object_string(self->pod, "spec.schedulingGates.1.name", NULL)));
        return;
    }
    add(self, TROUBLE(.reason = ksettle__text_or(scheduled->reason, "Unschedulable")), "%s",
        scheduled->message);

    /* The scheduler says only that a claim is unbound. */
    for (const ksettle__event_view *event = self->events; event->reason; event++)
        if (event->is_about_claim && ksettle__is_latest_warning(event))
            add(self, TROUBLE(.reason = event->reason), "claim %s: %s", event->subject,
                event->text);
}

static bool is_being_set_up(const ksettle_object *pod)
{
    ksettle__container first = {.pod = pod};
    return !ksettle__condition_true(pod, "PodReadyToStartContainers") &&
           ksettle__container_next(&first) &&
           ksettle__container_waiting(&first.status) == KSETTLE__WAITING_FOR_CREATION;
}

/* The steps of setting up, in order. Once volumes and sandbox are there, images are pulled. */
typedef enum set_up_step {
    STEP_NONE,
    STEP_NETWORK,
    STEP_ATTACH,
    STEP_MOUNT,
    STEP_SANDBOX,
    STEP_CONTAINERS,
} set_up_step;

static set_up_step step_of(const ksettle__event_view *event)
{
    if (strcmp(event->reason, "NetworkNotReady") == 0)
        return STEP_NETWORK;
    if (strcmp(event->reason, "FailedAttachVolume") == 0)
        return STEP_ATTACH;
    if (is_one_of(event->reason, KSETTLE_LIST("FailedMount", "FailedMapVolume")))
        return STEP_MOUNT;
    if (strcmp(event->reason, "FailedCreatePodSandBox") == 0)
        return STEP_SANDBOX;
    if (*event->field_path)
        return STEP_CONTAINERS;
    return STEP_NONE;
}

/*
 * The kubelet writes no status until the first containers have started, which a pull can put off
 * for minutes. So a failure is over if the pod has come further since, or if a mount was not tried
 * again though the kubelet has had other things to say.
 */
static bool has_healed(const ksettle__event_view *failure, const ksettle__event_view *events)
{
    const set_up_step failed = step_of(failure);
    const int64_t lasted = failure->time - failure->first_time;
    const int64_t retried_by =
        failure->time + KSETTLE__MIN(2 * lasted, LONGEST_RETRY_SECONDS) + RETRY_SLACK_SECONDS;
    for (; events->reason; events++) {
        const set_up_step reached = step_of(events);
        if (reached > KSETTLE__MAX(failed, STEP_MOUNT) && events->time >= failure->time)
            return true;
        if (failed == STEP_MOUNT && reached == STEP_MOUNT && events->time > retried_by)
            return true;
    }
    return false;
}

/* Volumes take minutes to move between nodes, so only a missing thing is harmful. */
static bool lacks_source(const ksettle__event_view *event)
{
    return step_of(event) == STEP_MOUNT &&
           (strstr(event->text, "\" not found") || strstr(event->text, "references non-existent") ||
            strstr(event->text, "hostPath type check failed"));
}

static void diagnose_set_up(diagnosis *self)
{
    const ksettle__event_view *latest[STEP_CONTAINERS] = {0};
    const ksettle__event_view *missing = NULL;
    for (const ksettle__event_view *event = self->events; event->reason; event++) {
        const set_up_step failed = step_of(event);
        if (failed == STEP_NONE || failed == STEP_CONTAINERS || has_healed(event, self->events))
            continue;
        if (lacks_source(event))
            missing = event;
        latest[failed] = event;
    }
    if (missing) {
        add(self, TROUBLE(.reason = missing->reason, .harmful = true), "%s", missing->text);
        return;
    }
    for (size_t i = 0; i < KSETTLE__COUNT(latest); i++)
        if (latest[i])
            add(self, TROUBLE(.reason = latest[i]->reason), "%s", latest[i]->text);
}

/* A failed pull of an image volume is reported as the container's. Only the message tells. */
static const char *image_in_message(const diagnosis *self, const ksettle__container_status *status)
{
    const char *image = status->image;
    bool is_named = strstr(status->waiting_message, image);
    KSETTLE__PACKED_EACH (volume, ksettle__object_value(self->pod, "spec.volumes")) {
        const char *reference = ksettle__text_in(volume.value, "image.reference");
        if (reference && strstr(status->waiting_message, reference) &&
            (!is_named || strlen(reference) > strlen(image))) {
            image = reference;
            is_named = true;
        }
    }
    return image;
}

/* The kubelet swaps the registry's words for a bare back-off, and back; both are one cause. */
static void diagnose_pull(diagnosis *self, const ksettle__container *container, bool backs_off)
{
    const char *image = image_in_message(self, &container->status);
    const char *message = container->status.waiting_message;
    ksettle__symptom *symptom = TROUBLE(.reason = "ImagePullBackOff", .container = container->name,
                                        .harmful = true, .sticky = true, .vague = backs_off);
    const ksettle__event_view *event =
        ksettle__latest_container_event(self->events, container->name, "Failed", "Failed to pull");
    if (backs_off && event && strstr(event->text, image)) {
        message = event->text;
        symptom->vague = false;
    }
    if (ksettle__text_starts_with(message, "Failed to pull"))
        add(self, symptom, "container %s: %s", container->name, message);
    else if (image != container->status.image)
        add(self, symptom, "container %s cannot pull its image volume %s: %s", container->name,
            image, message);
    else
        add(self, symptom, "container %s cannot pull %s: %s", container->name, image, message);
}

/* Probes fail during any slow start, so this is not harmful. */
static void diagnose_probes(diagnosis *self, const ksettle__container *container)
{
    const char *probe = "";
    if (container->status.ready)
        probe = "Liveness probe";
    else if (container->status.started)
        probe = "Readiness probe";
    const ksettle__event_view *event =
        ksettle__latest_container_event(self->events, container->name, "Unhealthy", probe);
    if (!event)
        return;
    if (event->time >= container->status.running_since ||
        ksettle__events_are_throttled(self->events))
        add(self, TROUBLE(.reason = "Unhealthy", .container = container->name, .has_log = true),
            "%.*s", probe_length(self, event), event->text);
}

/* The codes of a program that was told to stop, and did or did not. */
static bool looks_stopped(const ksettle__container_run *run)
{
    return run->exit_code == 0 || run->exit_code == EXIT_SIGTERM || run->exit_code == EXIT_SIGKILL;
}

/*
 * A container that the kubelet kills for a probe or a hook ends like any other, often with exit
 * code 0. Only an event tells the two apart. This says whether a failure, of which it takes
 * `threshold` to kill, came within the grace period before the run's end. That cannot always be
 * seen: repeats in later runs hide when it came, and the kubelet may be behind with its events.
 */
static bool came_before_end(const diagnosis *self, const ksettle__event_view *event,
                            const ksettle__container_run *run, int32_t grace, int32_t threshold)
{
    if (!event || event->first_time > run->finished_at + SLACK_SECONDS)
        return false;
    const int64_t stopped_from = run->finished_at - grace - SLACK_SECONDS;
    if (event->time >= KSETTLE__MAX(run->started_at, stopped_from))
        return true;
    if (!looks_stopped(run))
        return false;
    return ksettle__events_are_throttled(self->events) ||
           (event->count >= threshold && event->time >= stopped_from - KILL_LAG_SECONDS);
}

/* The probe's failure, if it came at the end of a run that was long enough for the probe to end. */
static const ksettle__event_view *fatal_probe(const diagnosis *self,
                                              const ksettle__container *container,
                                              const ksettle__container_run *run,
                                              const ksettle__probe *probe, const char *opening)
{
    const ksettle__event_view *event =
        ksettle__latest_container_event(self->events, container->name, "Unhealthy", opening);
    const int64_t shortest_run =
        probe->initial_delay + (int64_t)(probe->failure_threshold - 1) * probe->period;
    if (run->finished_at - run->started_at + 1 < shortest_run ||
        !came_before_end(self, event, run, KSETTLE__MAX(container->grace, probe->grace),
                         probe->failure_threshold))
        return NULL;
    return event;
}

/* The hook's output is only in the status, and only until the back-off begins. */
static void describe_failed_hook(diagnosis *self, const ksettle__container *container,
                                 ksettle__symptom *symptom)
{
    char command[KSETTLE__SYMPTOM_SIZE] = "";
    const char *words = container->status.waiting_message;
    symptom->reason = "PostStartHookError";
    symptom->exit_code = 0;
    symptom->sticky = true;
    symptom->vague = ksettle__container_waiting(&container->status) != KSETTLE__POST_START_FAILED;
    if (symptom->vague) {
        size_t size = 0;
        for (unsigned i = 0; i < MAX_HOOK_WORDS && size < sizeof command; i++)
            size += (size_t)snprintf(command + size, sizeof command - size, "%s ",
                                     ksettle__container_hook_word(container, i));
        words = command + strspn(command, " ");
    }
    add(self, symptom, "container %s was killed, as its postStart hook failed%s%s", container->name,
        colon_before(words), output(self, words));
}

/* Whether the runtime's words say that the image or the spec can never start as it is. */
static bool cannot_be_run(const char *message)
{
    static const char *const faults[] = {"executable file not found", "no such file or directory",
                                         "permission denied", "is a directory"};
    const char *words = strstr(message, "exec: \"");
    for (size_t i = 0; words && i < KSETTLE__COUNT(faults); i++)
        if (strstr(words, faults[i]))
            return true;
    return strstr(message, "has runAsNonRoot") || strstr(message, "breaks non-root policy") ||
           strstr(message, "no command specified") || strstr(message, "exec format error");
}

/* With a second container, a program that is not there may yet be put on a volume. */
static bool is_alone(const ksettle_object *pod)
{
    size_t count = 0;
    for (ksettle__container each = {.pod = pod}; ksettle__container_next(&each);)
        count += !each.init || !each.is_meant_to_end;
    return count == 1;
}

/* Whether some container that is neither an init container nor a native sidecar still runs. */
static bool is_at_work(const ksettle_object *pod)
{
    for (ksettle__container each = {.pod = pod}; ksettle__container_next(&each);)
        if (!each.init && !ksettle__run_exists(&each.status.ended))
            return true;
    return false;
}

/* Its pod cannot succeed now, and does not fail while another container runs on. */
static bool has_failed_its_job(const diagnosis *self, const ksettle__container *container)
{
    return ksettle__has_controller(self->pod, "Job") && !container->init &&
           container->status.ended.exit_code && is_at_work(self->pod) &&
           strcmp(ksettle_object_string(self->pod, "spec.restartPolicy", ""), "Never") == 0;
}

/* Says how the container's last run ended, and what ended it; unless it has finished its work. */
static void diagnose_crash(diagnosis *self, const ksettle__container *container)
{
    const ksettle__container_status *status = &container->status;
    const bool is_failing = ksettle__container_is_failing(status);
    const bool is_down = ksettle__run_exists(&status->ended);
    const ksettle__container_run *run = is_down ? &status->ended : &status->previous;
    if (!is_failing && (!ksettle__run_exists(run) ||
                        (is_down && run->exit_code == 0 && container->is_meant_to_end &&
                         (container->init || !container->stays_down))))
        return;

    if (container->init && !container->is_meant_to_end && !is_at_work(self->pod))
        return; /* the kubelet ends a native sidecar once the work is over */

    /* One crash does no harm, and nor does a container that is running again. */
    const bool repeats = ksettle_object_pod_phase(self->pod) != KSETTLE_POD_FAILED &&
                         (is_failing || (is_down && status->restarts > 0));
    const char *name = container->name;
    const char *ends = "ended";
    const char *is = "was";
    ksettle__symptom symptom = {.reason = "Crashed",
                                .container = name,
                                .exit_code = run->exit_code,
                                .harmful = repeats || (is_down && container->stays_down),
                                .is_crash = true,
                                .has_log = true,
                                .previous_log = !is_down};
    if (cannot_be_run(run->message) ||
        (run->exit_code == EXIT_NOT_FOUND && run->finished_at - run->started_at <= 1 &&
         is_alone(self->pod)))
        symptom.hopeless_ms = CERTAIN_MS;
    if (has_failed_its_job(self, container)) {
        symptom.harmful = true;
        symptom.hopeless_ms = SIDECAR_MS;
    }
    if (repeats) {
        symptom.reason = "CrashLoopBackOff";
        ends = "keeps ending";
        is = "keeps being";
    }

    if (ksettle__run_was_restarted(run)) {
        add(self, TROUBLE(.reason = run->reason, .container = name, .harmful = is_failing),
            "container %s %s restarted with all the others, by a rule in restartPolicyRules", name,
            is);
        return;
    }
    const ksettle__event_view *hook =
        ksettle__latest_container_event(self->events, name, "FailedPostStartHook", "");
    if (ksettle__container_waiting(status) == KSETTLE__POST_START_FAILED ||
        came_before_end(self, hook, run, container->grace, 1)) {
        describe_failed_hook(self, container, &symptom);
        return;
    }
    if (strcmp(run->reason, "OOMKilled") == 0) {
        const char *limit = "it has no memory limit of its own";
        if (*container->memory_limit)
            limit = "its memory limit is ";
        symptom.reason = "OOMKilled";
        add(self, &symptom, "container %s %s with exit code %" PRId32 " (OOMKilled; %s%s)%s%s",
            name, ends, run->exit_code, limit, container->memory_limit, colon_before(run->message),
            output(self, run->message));
        return;
    }

    const ksettle__event_view *probe =
        fatal_probe(self, container, run, &container->liveness, "Liveness probe");
    if (!probe)
        probe = fatal_probe(self, container, run, &container->startup, "Startup probe");
    if (probe && looks_stopped(run))
        add(self, &symptom, "container %s %s killed: %.*s", name, is, probe_length(self, probe),
            probe->text);
    else if (probe)
        add(self, &symptom, "container %s %s with exit code %" PRId32 ", after: %.*s", name, ends,
            run->exit_code, probe_length(self, probe), probe->text);
    else if (run->exit_code)
        add(self, &symptom, "container %s %s with exit code %" PRId32 "%s%s", name, ends,
            run->exit_code, colon_before(run->message), output(self, run->message));
    else
        add(self, &symptom, "container %s %s with exit code 0, but is meant to run on%s%s", name,
            ends, colon_before(run->message), output(self, run->message));
}

static void diagnose_container(diagnosis *self, const ksettle__container *container)
{
    const ksettle__container_status *status = &container->status;
    const ksettle__waiting waiting = ksettle__container_waiting(status);
    if (waiting == KSETTLE__PULL_FAILED || waiting == KSETTLE__PULL_BACKS_OFF) {
        diagnose_pull(self, container, waiting == KSETTLE__PULL_BACKS_OFF);
    } else if (waiting == KSETTLE__START_FAILED || waiting == KSETTLE__WAITING_FOR_UNKNOWN) {
        ksettle__symptom symptom = {.reason = status->waiting_reason,
                                    .container = container->name,
                                    .harmful = ksettle__container_is_failing(status)};
        if (is_one_of(symptom.reason, KSETTLE_LIST("InvalidImageName", "ErrImageNeverPull")) ||
            cannot_be_run(status->waiting_message))
            symptom.hopeless_ms = CERTAIN_MS;
        const char *words = status->waiting_message;
        if (ksettle__may_quote_container(status->waiting_reason))
            words = output(self, words);
        add(self, &symptom, "container %s cannot start: %s", container->name, words);
    } else {
        diagnose_crash(self, container);
        if (status->running_since)
            diagnose_probes(self, container);
    }
}

static void diagnose_readiness_gates(diagnosis *self)
{
    KSETTLE__PACKED_EACH (each, ksettle__object_value(self->pod, "spec.readinessGates")) {
        const char *gate = ksettle__text_in(each.value, "conditionType");
        if (!gate || ksettle__condition_true(self->pod, gate))
            continue;
        const ksettle_condition *condition = ksettle_object_condition(self->pod, gate);
        const char *words = "nothing has set its condition";
        if (condition)
            words = ksettle__text_or(condition->message, condition->reason);
        add(self, STAGE(.reason = "ReadinessGatesNotReady"), "the readiness gate %s is not met%s%s",
            gate, colon_before(words), words);
        return;
    }
}

static void describe_unready_container(diagnosis *self, const ksettle__container *container)
{
    const char *name = container->name;
    if (container->status.running_since) {
        ksettle__symptom *stage = STAGE(.reason = "NotReady", .container = name, .has_log = true);
        if (container->init && container->is_meant_to_end) {
            stage->reason = "Initializing";
            add(self, stage, "init container %s is still running", name);
        } else {
            const char *probe = container->status.started ? "readiness" : "startup";
            add(self, stage, "container %s is running, but has not passed its %s probe", name,
                probe);
        }
        return;
    }
    ksettle__symptom *stage = STAGE(.reason = "ContainerCreating", .container = name);
    if (ksettle__latest_container_event(self->events, name, "Pulling", "") &&
        !ksettle__latest_container_event(self->events, name, "Pulled", ""))
        add(self, stage, "container %s is waiting for its image %s", name, container->status.image);
    else if (container->has_post_start_hook)
        add(self, stage, "container %s has not started, or its postStart hook has not returned",
            name);
    else
        add(self, stage, "container %s has not started", name);
}

static void describe_stage(diagnosis *self)
{
    const ksettle__pod_view *view = &self->view;
    if (!view->has_container_statuses) {
        ksettle__symptom *stage = STAGE(.reason = "Pending");
        if (*view->node)
            add(self, stage, "the node %s has not taken it up", view->node);
        else
            add(self, stage, "the scheduler %s has not looked at it",
                ksettle__text_or(view->scheduler, "default-scheduler"));
        return;
    }

    /* Init containers run in turn, so the first container that is not ready holds up the rest. */
    bool any_running = false;
    for (ksettle__container each = {.pod = self->pod}; ksettle__container_next(&each);) {
        if (!each.status.ready && !ksettle__run_exists(&each.status.ended)) {
            describe_unready_container(self, &each);
            return;
        }
        any_running |= each.status.running_since != 0;
    }
    diagnose_readiness_gates(self);
    /* With every container ended, the kubelet is about to end the pod. */
    if (self->is_explained || !any_running)
        return;

    const ksettle_condition *ready = ksettle_object_condition(self->pod, "Ready");
    const char *words = "";
    if (ready)
        words = ready->message;
    add(self, STAGE(.reason = "NotReady"), "the pod is marked as not ready%s%s",
        colon_before(words), words);
}

/* Warnings of any other kind may be beside the point, so they are shown with the stage. */
static void list_other_warnings(diagnosis *self)
{
    const char *const *read_above =
        KSETTLE_LIST("BackOff", "ErrImageNeverPull", "Failed", "FailedPostStartHook",
                     "FailedScheduling", "InspectFailed", "Unhealthy");
    for (const ksettle__event_view *event = self->events; event->reason; event++) {
        const set_up_step failed = step_of(event);
        if ((failed == STEP_NONE || failed == STEP_CONTAINERS) &&
            !is_one_of(event->reason, read_above) && !event->is_about_claim &&
            ksettle__is_latest_warning(event)) {
            const char *words = event->text;
            if (failed == STEP_CONTAINERS)
                words = output(self, words);
            add(self, STAGE(.reason = event->reason), "%s", words);
        }
    }
}

static void describe_job(diagnosis *self)
{
    for (ksettle__container each = {.pod = self->pod}; ksettle__container_next(&each);)
        if (!each.init && each.status.running_since)
            add(self, STAGE(.reason = "Running", .container = each.name, .has_log = true),
                "container %s has not finished", each.name);
}

void ksettle__diagnose_pod(const ksettle_object *pod, const ksettle__event_view *events,
                           ksettle__pod_report *report)
{
    diagnosis self = {
        .pod = pod, .view = ksettle__view_pod(pod), .events = events, .report = report};
    const ksettle_pod_phase phase = ksettle_object_pod_phase(pod);
    const ksettle_condition *unscheduled = ksettle__condition_with(pod, "PodScheduled", "False");
    if (ksettle__is_on_lost_node(pod)) {
        add(&self, TROUBLE(.reason = "NodeUnreachable"),
            "the node %s is unreachable or not ready, so nothing is known of the pod",
            self.view.node);
        return;
    }
    if (ksettle_object_deletion_time(pod)) {
        diagnose_deletion(&self);
        return;
    }
    if (phase == KSETTLE_POD_SUCCEEDED)
        return;
    if (unscheduled) {
        diagnose_scheduling(&self, unscheduled);
        return;
    }

    const char *reason = self.view.reason;
    if (*reason)
        add(&self, TROUBLE(.reason = reason), "%s", ksettle__text_or(self.view.message, reason));
    if (is_being_set_up(pod))
        diagnose_set_up(&self);

    /* In a pod that is not ready, the past of a container that is ready explains nothing. */
    const bool is_ready = ksettle__condition_true(pod, "Ready");
    for (ksettle__container each = {.pod = pod}; ksettle__container_next(&each);)
        if (is_ready || !each.status.ready)
            diagnose_container(&self, &each);

    if (phase == KSETTLE_POD_FAILED)
        return;
    if (!self.is_explained && ksettle__has_controller(pod, "Job"))
        describe_job(&self);
    if (is_ready)
        return;
    if (!self.is_explained)
        describe_stage(&self);
    list_other_warnings(&self);
}
