/* A pod's phase and conditions, from its containers. */
#include "kubelet.h"

#include <string.h>

typedef struct tally {
    size_t total;
    size_t ready;
    size_t unstarted; /* waiting, and never run */
    size_t succeeded;
    size_t failed;
    size_t passed;   /* init containers that have finished, and sidecars that have started */
    bool is_blocked; /* no later container may start */
} tally;

static json_t *find_by(const json_t *list, const char *key, const char *value)
{
    size_t i;
    json_t *entry;
    json_array_foreach (list, i, entry)
        if (strcmp(text_at(entry, key), value) == 0)
            return entry;
    return NULL;
}

static bool holds(const json_t *status, const char *type)
{
    const json_t *condition = find_by(json_object_get(status, "conditions"), "type", type);
    return strcmp(text_at(condition, "status"), "True") == 0;
}

static void count(tally *sum, const json_t *status)
{
    const json_t *end = json_at(status, "state", "terminated");
    const bool is_clean = json_integer_value(json_object_get(end, "exitCode")) == 0;
    sum->total++;
    sum->ready += json_is_true(json_object_get(status, "ready"));
    sum->unstarted +=
        json_at(status, "state", "waiting") && !json_at(status, "lastState", "terminated");
    sum->succeeded += end && is_clean;
    sum->failed += end && !is_clean;
}

static tally run_containers(const pod_view *view, json_t *status, bool is_init, bool is_blocked,
                            json_t *warnings)
{
    const char *key = is_init ? "initContainerStatuses" : "containerStatuses";
    const char *pending =
        json_at(view->pod, "spec", "initContainers") ? "PodInitializing" : "ContainerCreating";
    const bool was_initialized = holds(status, "Initialized");
    tally sum = {.is_blocked = is_blocked};
    json_t *statuses = json_array();
    size_t i;
    json_t *container;
    json_array_foreach (json_at(view->pod, "spec", is_init ? "initContainers" : "containers"), i,
                        container) {
        const json_t *before =
            find_by(json_object_get(status, key), "name", text_at(container, "name"));
        json_t *after = sum.is_blocked
                            ? container_pending(container, pending)
                            : container_status(view, container, before, is_init, warnings);
        count(&sum, after);
        json_array_append_new(statuses, after);
        sum.passed += was_initialized || json_is_true(json_object_get(after, "ready"));
        if (is_init && sum.passed < sum.total)
            sum.is_blocked = true;
    }
    if (sum.total)
        json_object_set(status, key, statuses);
    json_decref(statuses);
    return sum;
}

static bool mount_volumes(const pod_view *view, const json_t *status, json_t *warnings)
{
    if (strcmp(text_at(status, "phase"), "Pending") != 0)
        return true;
    size_t i;
    json_t *volume;
    json_array_foreach (json_at(view->pod, "spec", "volumes"), i, volume) {
        json_t *missing = missing_for_volume(view, volume);
        if (missing) {
            add_warning(warnings, "FailedMount", "",
                        json_sprintf("MountVolume.SetUp failed for volume \"%s\" : %s",
                                     text_at(volume, "name"), json_string_value(missing)));
            json_decref(missing);
            return false;
        }
    }
    return true;
}

/* `reason` is why it does not hold, which may be "", or NULL if it does. */
static void set_condition(const pod_view *view, json_t *status, const char *type,
                          const char *reason)
{
    if (!json_object_get(status, "conditions"))
        json_object_set_new(status, "conditions", json_array());
    json_t *conditions = json_object_get(status, "conditions");
    json_t *condition = find_by(conditions, "type", type);
    if (!condition) {
        condition = json_pack("{s:s, s:n}", "type", type, "lastProbeTime");
        json_array_append_new(conditions, condition);
    }

    const char *value = reason ? "False" : "True";
    if (strcmp(text_at(condition, "status"), value) != 0) {
        json_object_set_new(condition, "status", json_string(value));
        json_object_set_new(condition, "lastTransitionTime", json_string(view->now));
    }
    if (reason && *reason)
        json_object_set_new(condition, "reason", json_string(reason));
    else
        json_object_del(condition, "reason");
}

/* The first readiness gate that is not met, or NULL. */
static const char *unmet_gate(const pod_view *view, const json_t *status)
{
    size_t i;
    json_t *gate;
    json_array_foreach (json_at(view->pod, "spec", "readinessGates"), i, gate)
        if (!holds(status, text_at(gate, "conditionType")))
            return text_at(gate, "conditionType");
    return NULL;
}

static const char *phase_of(const pod_view *view, const tally *init, const tally *main)
{
    const bool is_final =
        strcmp(text_at(json_object_get(view->pod, "spec"), "restartPolicy"), "Never") == 0;
    const bool runs_on =
        strcmp(text_at(json_object_get(view->pod, "spec"), "restartPolicy"), "Always") == 0;
    if (main->succeeded == main->total && !runs_on)
        return "Succeeded";
    if (is_final && (init->failed || main->succeeded + main->failed == main->total))
        return "Failed";
    return main->unstarted ? "Pending" : "Running";
}

json_t *pod_status(const pod_view *view, json_t *warnings)
{
    json_t *status = json_deep_copy(json_object_get(view->pod, "status"));
    const bool is_mounted = mount_volumes(view, status, warnings);
    const tally init = run_containers(view, status, true, !is_mounted, warnings);
    const tally main = run_containers(view, status, false, init.is_blocked, warnings);

    const char *phase = phase_of(view, &init, &main);
    const bool has_ended = strcmp(phase, "Succeeded") == 0 || strcmp(phase, "Failed") == 0;
    const char *unready = main.ready == main.total && init.ready == init.total ? NULL
                          : strcmp(phase, "Succeeded") == 0                    ? "PodCompleted"
                          : strcmp(phase, "Failed") == 0                       ? "PodFailed"
                                                         : "ContainersNotReady";
    set_condition(view, status, "PodScheduled", NULL);
    set_condition(view, status, "PodReadyToStartContainers", is_mounted && !has_ended ? NULL : "");
    set_condition(view, status, "Initialized",
                  init.passed == init.total ? NULL : "ContainersNotInitialized");
    if (strcmp(phase, "Succeeded") == 0)
        json_object_set_new(find_by(json_object_get(status, "conditions"), "type", "Initialized"),
                            "reason", json_string("PodCompleted"));
    set_condition(view, status, "ContainersReady", unready);
    if (!unready && unmet_gate(view, status))
        unready = "ReadinessGatesNotReady";
    set_condition(view, status, "Ready", unready);
    json_object_set_new(status, "phase", json_string(phase));
    json_object_set_new(status, "startTime", json_string(view->start_time));
    json_object_set(status, "observedGeneration", json_at(view->pod, "metadata", "generation"));
    return status;
}
