/* Reads what is wrong with one pod from its status and its warning events. */
#include "base/macros.h"
#include "base/text.h"
#include "gate/pods/diagnosis.h"
#include "gate/pods/events.h"

#include <stdio.h>
#include <string.h>

enum {
    PATH_SIZE = 96,
    MAX_CONTAINERS = 256,
};

typedef struct container {
    const ksettle_object *pod;
    const char *list; /* "containerStatuses" or "initContainerStatuses" */
    int index;
} container;

static const char *path_to(char out[PATH_SIZE], container self, const char *part, const char *field)
{
    snprintf(out, PATH_SIZE, "status.%s.%d.%s%s", self.list, self.index, part, field);
    return out;
}

static const char *text_of(container self, const char *part, const char *field)
{
    char path[PATH_SIZE];
    return ksettle_object_string(self.pod, path_to(path, self, part, field), "");
}

static int32_t number_of(container self, const char *part, const char *field)
{
    char path[PATH_SIZE];
    return (int32_t)ksettle_object_int(self.pod, path_to(path, self, part, field), 0);
}

static bool is_one_of(const char *word, const char *const *list)
{
    for (; *list; list++)
        if (strcmp(word, *list) == 0)
            return true;
    return false;
}

static bool has_failed(const ksettle_object *pod)
{
    return ksettle_object_pod_phase(pod) == KSETTLE_POD_FAILED;
}

/* The kubelet swaps the registry's words for a bare back-off, and back; both are one cause. */
static void describe_pull(container self, const char *waiting, const ksettle_object *const *events,
                          ksettle__symptom *symptom)
{
    const char *message = text_of(self, "state.waiting.", "message");
    symptom->reason = "ImagePullBackOff";
    symptom->harmful = symptom->sticky = true;
    symptom->vague = strcmp(waiting, "ImagePullBackOff") == 0;
    const ksettle_object *event =
        symptom->vague ? ksettle__latest_event(events, "Failed", "Failed to pull") : NULL;
    if (event && strstr(ksettle__event_text(event), text_of(self, "", "image"))) {
        message = ksettle__event_text(event);
        symptom->vague = false;
    }
    if (ksettle__text_starts_with(message, "Failed to pull"))
        ksettle__text_format(symptom->message, sizeof symptom->message, "container %s: %s",
                             symptom->container, message);
    else
        ksettle__text_format(symptom->message, sizeof symptom->message,
                             "container %s cannot pull %s: %s", symptom->container,
                             text_of(self, "", "image"), message);
}

/* One crash does no harm, and nor does a container that is running again. */
static bool describe_crash(container self, const char *waiting, ksettle__symptom *symptom)
{
    const bool ended = number_of(self, "state.terminated.", "exitCode") != 0;
    const bool backing_off = strcmp(waiting, "CrashLoopBackOff") == 0;
    const char *run = ended ? "state.terminated." : "lastState.terminated.";
    const bool completed = !ended && *text_of(self, "state.terminated.", "reason");
    symptom->exit_code = number_of(self, run, "exitCode");
    if (!backing_off && (!symptom->exit_code || completed))
        return false;
    const char *why = text_of(self, run, "reason");
    const char *words = text_of(self, run, "message");
    const bool killed = strcmp(why, "OOMKilled") == 0;
    symptom->harmful =
        !has_failed(self.pod) && (backing_off || (ended && number_of(self, "", "restartCount")));
    symptom->reason = killed ? "OOMKilled" : symptom->harmful ? "CrashLoopBackOff" : "Crashed";
    symptom->has_log = true;
    symptom->previous_log = !ended;
    ksettle__text_format(symptom->message, sizeof symptom->message,
                         "container %s %s with exit code %d%s%s%s", symptom->container,
                         symptom->harmful ? "keeps ending" : "ended", symptom->exit_code,
                         killed ? " (OOMKilled)" : "", *words ? ": " : "", words);
    return true;
}

static bool describe_container(container self, const ksettle_object *const *events,
                               ksettle__symptom *symptom)
{
    char path[PATH_SIZE];
    const char *waiting = text_of(self, "state.waiting.", "reason");
    if (ksettle_object_bool(self.pod, path_to(path, self, "", "ready"), false))
        return false;
    if (is_one_of(waiting, KSETTLE_LIST("ErrImagePull", "ImagePullBackOff"))) {
        describe_pull(self, waiting, events, symptom);
        return true;
    }
    if (is_one_of(waiting,
                  KSETTLE_LIST("", "ContainerCreating", "PodInitializing", "CrashLoopBackOff")))
        return describe_crash(self, waiting, symptom);
    symptom->reason = waiting;
    symptom->harmful = strstr(waiting, "Err") || strstr(waiting, "Invalid") ||
                       strcmp(waiting, "RegistryUnavailable") == 0;
    ksettle__text_format(symptom->message, sizeof symptom->message, "container %s cannot start: %s",
                         symptom->container, text_of(self, "state.waiting.", "message"));
    return true;
}

/* Whether any has trouble that explains the pod. */
static bool diagnose_containers(const ksettle_object *pod, const ksettle_object *const *events,
                                ksettle__pod_report *report)
{
    static const char *const lists[] = {"initContainerStatuses", "containerStatuses"};
    bool explained = false;
    for (size_t i = 0; i < KSETTLE__COUNT(lists); i++) {
        for (container self = {pod, lists[i], 0}; self.index < MAX_CONTAINERS; self.index++) {
            ksettle__symptom symptom = {.pod = ksettle_object_name(pod),
                                        .container = text_of(self, "", "name")};
            if (!*symptom.container)
                break;
            if (describe_container(self, events, &symptom)) {
                symptom.harmful &= !has_failed(pod); /* it is only a record */
                ksettle__report_add(report, &symptom);
                explained |= symptom.harmful;
            }
        }
    }
    return explained;
}

static void add(ksettle__pod_report *report, const ksettle_object *pod, const char *reason,
                const char *message, bool harmful)
{
    ksettle__symptom symptom = {
        .reason = reason, .pod = ksettle_object_name(pod), .harmful = harmful && !has_failed(pod)};
    ksettle__text_format(symptom.message, sizeof symptom.message, "%s", message);
    ksettle__report_add(report, &symptom);
}

static bool is_being_created(const ksettle_object *pod)
{
    const bool has_init = *text_of((container){pod, "initContainerStatuses", 0}, "", "name");
    const container first = {pod, has_init ? "initContainerStatuses" : "containerStatuses", 0};
    return !ksettle__condition_true(pod, "PodReadyToStartContainers") &&
           is_one_of(text_of(first, "state.waiting.", "reason"),
                     KSETTLE_LIST("ContainerCreating", "PodInitializing"));
}

/*
 * An event outlives its trouble, so each counts only in the stage that it belongs to. Probes fail
 * during any slow start, and volumes take minutes to move: of these only a missing thing is
 * harmful.
 */
static void diagnose_events(const ksettle_object *pod, const ksettle_object *const *events,
                            ksettle__pod_report *report)
{
    static const char *const set_up[] = {"FailedMount", "FailedAttachVolume",
                                         "FailedCreatePodSandBox"};
    const ksettle_object *event;
    if (!is_being_created(pod)) {
        if ((event = ksettle__latest_event(events, "Unhealthy", "")))
            add(report, pod, "Unhealthy", ksettle__event_text(event), false);
        return;
    }
    if ((event = ksettle__latest_event(events, "FailedMount", "\" not found"))) {
        add(report, pod, "FailedMount", ksettle__event_text(event), true);
        return;
    }
    for (size_t i = 0; i < KSETTLE__COUNT(set_up); i++)
        if ((event = ksettle__latest_event(events, set_up[i], "")))
            add(report, pod, set_up[i], ksettle__event_text(event), false);
}

void ksettle__diagnose_pod(const ksettle_object *pod, const ksettle_object *const *events,
                           ksettle__pod_report *report)
{
    if (ksettle__condition_true(pod, "Ready"))
        return;
    const ksettle_condition *scheduled = ksettle_object_condition(pod, "PodScheduled");
    if (scheduled && strcmp(scheduled->status, "False") == 0) {
        add(report, pod, *scheduled->reason ? scheduled->reason : "Unschedulable",
            scheduled->message, false);
        return;
    }
    const char *evicted = ksettle_object_string(pod, "status.reason", "");
    if (*evicted)
        add(report, pod, evicted, ksettle_object_string(pod, "status.message", evicted), false);
    if (!diagnose_containers(pod, events, report))
        diagnose_events(pod, events, report);
}
