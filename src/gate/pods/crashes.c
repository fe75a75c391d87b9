/*
 * A container that the kubelet kills for a probe or a hook ends like any other, often with exit
 * code 0. Only the pod's events tell the two apart, so they are matched to the run by their times.
 */
#include "gate/pods/crashes.h"

#include "base/macros.h"
#include "base/text.h"
#include "gate/pods/events.h"

#include <inttypes.h>
#include <ksettle/object.h>
#include <stdio.h>
#include <string.h>

enum {
    EXIT_SIGKILL = 137,
    EXIT_SIGTERM = 143,
    SLACK_SECONDS = 2, /* times are whole seconds, and are taken at different moments */
    FIELD_SIZE = 64,
    MAX_HOOK_WORDS = 16,
};

typedef struct run {
    const char *reason;
    const char *message;
    int64_t started_at;
    int64_t finished_at;
    int32_t exit_code;
} run;

static const char *field_of(char out[FIELD_SIZE], const char *part, const char *name)
{
    snprintf(out, FIELD_SIZE, "%s.%s", part, name);
    return out;
}

/* False if `part` of the status holds no run. */
static bool read_run(const ksettle__container *container, const char *part, run *out)
{
    char field[FIELD_SIZE];
    out->reason = ksettle__container_text(container, field_of(field, part, "reason"));
    out->message = ksettle__container_text(container, field_of(field, part, "message"));
    out->started_at = ksettle__container_time(container, field_of(field, part, "startedAt"));
    out->finished_at = ksettle__container_time(container, field_of(field, part, "finishedAt"));
    out->exit_code =
        (int32_t)ksettle__container_int(container, field_of(field, part, "exitCode"), 0);
    return *out->reason || out->exit_code || out->finished_at;
}

/* The codes of a program that was told to stop, and did or did not. */
static bool looks_stopped(const run *last)
{
    return last->exit_code == 0 || last->exit_code == EXIT_SIGTERM ||
           last->exit_code == EXIT_SIGKILL;
}

/* Whether the event happened in the run's last `seconds`. Its repeats in later runs hide when. */
static bool came_before_end(const ksettle_object *event, const ksettle_object *const *events,
                            const run *last, int64_t seconds)
{
    if (!event || ksettle__event_first_time(event) > last->finished_at + SLACK_SECONDS)
        return false;
    const int64_t from =
        KSETTLE__MAX(last->started_at, last->finished_at - seconds - SLACK_SECONDS);
    return ksettle__event_time(event) >= from ||
           (looks_stopped(last) && ksettle__events_are_throttled(events));
}

static int64_t grace_seconds(const ksettle__container *container)
{
    const int64_t seconds =
        ksettle_object_int(container->pod, "spec.terminationGracePeriodSeconds", 30);
    return KSETTLE__MAX(0, KSETTLE__MIN(seconds, INT32_MAX));
}

static int64_t probe_setting(const ksettle__container *container, const char *probe,
                             const char *name)
{
    char field[FIELD_SIZE];
    return ksettle__container_int(container, field_of(field, probe, name), 0);
}

/* The probe's failure, if it came at the end of a run that was long enough for the probe to end. */
static const ksettle_object *fatal_probe(const ksettle__container *container,
                                         const ksettle_object *const *events, const run *last,
                                         const char *probe, const char *words)
{
    const ksettle_object *event =
        ksettle__latest_container_event(events, container->name, "Unhealthy", words);
    if (!event)
        return NULL;
    const int64_t shortest_run = probe_setting(container, probe, "initialDelaySeconds") +
                                 (probe_setting(container, probe, "failureThreshold") - 1) *
                                     probe_setting(container, probe, "periodSeconds");
    const int64_t grace = KSETTLE__MAX(
        grace_seconds(container), probe_setting(container, probe, "terminationGracePeriodSeconds"));
    if (last->finished_at - last->started_at + 1 < shortest_run ||
        !came_before_end(event, events, last, grace))
        return NULL;
    return event;
}

static void name_hook(const ksettle__container *container, ksettle__symptom *symptom)
{
    ksettle__text_format(symptom->message, sizeof symptom->message,
                         "container %s was killed, as its postStart hook failed", container->name);
    for (int i = 0; i < MAX_HOOK_WORDS; i++) {
        char field[FIELD_SIZE];
        snprintf(field, sizeof field, "lifecycle.postStart.exec.command.%d", i);
        const char *word = ksettle__container_text(container, field);
        const size_t used = strlen(symptom->message);
        if (!*word || used + strlen(word) + sizeof ": " > sizeof symptom->message)
            return;
        snprintf(symptom->message + used, sizeof symptom->message - used, "%s%s", i ? " " : ": ",
                 word);
    }
}

/* The hook's output is only in the status, and only until the back-off begins. */
static bool describe_hook(const ksettle__container *container, const ksettle_object *const *events,
                          const run *last, ksettle__symptom *symptom)
{
    const char *waiting = ksettle__container_text(container, "status.state.waiting.reason");
    const ksettle_object *event =
        ksettle__latest_container_event(events, container->name, "FailedPostStartHook", "");
    const bool has_output = strcmp(waiting, "PostStartHookError") == 0;
    if (!has_output && !came_before_end(event, events, last, grace_seconds(container)))
        return false;

    symptom->reason = "PostStartHookError";
    symptom->exit_code = 0;
    symptom->harmful |= has_output;
    symptom->sticky = true;
    symptom->vague = !has_output;
    if (has_output)
        ksettle__text_format(symptom->message, sizeof symptom->message,
                             "container %s was killed, as its postStart hook failed: %s",
                             container->name,
                             ksettle__container_text(container, "status.state.waiting.message"));
    else
        name_hook(container, symptom);
    return true;
}

static void describe_end(const ksettle__container *container, const ksettle_object *const *events,
                         const run *last, ksettle__symptom *symptom)
{
    const char *name = container->name;
    const char *ends = symptom->harmful ? "keeps ending" : "ended";
    const char *colon = *last->message ? ": " : "";
    char *out = symptom->message;
    const size_t size = sizeof symptom->message;

    if (strcmp(last->reason, "OOMKilled") == 0) {
        const char *limit = ksettle__container_text(container, "resources.limits.memory");
        symptom->reason = "OOMKilled";
        ksettle__text_format(out, size,
                             "container %s %s with exit code %" PRId32 " (OOMKilled; %s%s)%s%s",
                             name, ends, last->exit_code,
                             *limit ? "its memory limit is " : "it has no memory limit of its own",
                             limit, colon, last->message);
        return;
    }

    const ksettle_object *probe =
        fatal_probe(container, events, last, "livenessProbe", "Liveness probe");
    if (!probe)
        probe = fatal_probe(container, events, last, "startupProbe", "Startup probe");
    if (probe && looks_stopped(last))
        ksettle__text_format(out, size, "container %s %s killed: %s", name,
                             symptom->harmful ? "keeps being" : "was", ksettle__event_text(probe));
    else if (probe)
        ksettle__text_format(out, size, "container %s %s with exit code %" PRId32 ", after: %s",
                             name, ends, last->exit_code, ksettle__event_text(probe));
    else
        ksettle__text_format(out, size, "container %s %s with exit code %" PRId32 "%s%s%s", name,
                             ends, last->exit_code,
                             last->exit_code ? "" : ", but is meant to run on", colon,
                             last->message);
}

bool ksettle__is_meant_to_end(const ksettle__container *container)
{
    const char *policy = ksettle__container_text(container, "restartPolicy");
    if (!*policy && !container->init)
        policy = ksettle_object_string(container->pod, "spec.restartPolicy", "Always");
    return strcmp(policy, "Always") != 0;
}

bool ksettle__describe_crash(const ksettle__container *container,
                             const ksettle_object *const *events, ksettle__symptom *symptom)
{
    const char *waiting = ksettle__container_text(container, "status.state.waiting.reason");
    const bool backs_off = strcmp(waiting, "CrashLoopBackOff") == 0;
    run last;
    const bool is_down = read_run(container, "status.state.terminated", &last);
    if (!is_down && !read_run(container, "status.lastState.terminated", &last) && !backs_off)
        return false;
    if (is_down && last.exit_code == 0 && ksettle__is_meant_to_end(container))
        return false;

    /* One crash does no harm, and nor does a container that is running again. */
    symptom->harmful =
        ksettle_object_pod_phase(container->pod) != KSETTLE_POD_FAILED &&
        (backs_off || (is_down && ksettle__container_int(container, "status.restartCount", 0) > 0));
    symptom->reason = symptom->harmful ? "CrashLoopBackOff" : "Crashed";
    symptom->exit_code = last.exit_code;
    symptom->has_log = true;
    symptom->previous_log = !is_down;
    if (!describe_hook(container, events, &last, symptom))
        describe_end(container, events, &last, symptom);
    return true;
}
