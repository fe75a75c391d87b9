/* What is said of one pod. Statuses and events are shaped as a real kubelet wrote them. */
#include "base/macros.h"
#include "gate/pods/diagnosis.h"
#include "support/scratch.h"
#include "support/sketch.h"
#include "support/suite.h"

/* Times are minutes and seconds. */
#define AT(time) "'2026-01-01T00:" time "Z'"

#define APP(more) "containers: [{name: app, " more "}]"
#define SETUP(more) "initContainers: [{name: setup, " more "}], " APP("")
#define PROBE(kind, threshold) kind "Probe: {periodSeconds: 10, failureThreshold: " #threshold "}"

#define STATUS(members) "containerStatuses: [{name: app, image: 'web:2', " members "}], "
#define SETUP_STATUS(members)                                                                      \
    "initContainerStatuses: [{name: setup, " members "}], " STATUS(WAITS("PodInitializing", ""))
#define WAITS(reason, message) "state: {waiting: {reason: " reason ", message: '" message "'}}, "
#define RUNS(since) "state: {running: {startedAt: " AT(since) "}}, "
#define RUN(code, reason, from, to)                                                                \
    "{terminated: {exitCode: " #code ", reason: " reason                                           \
    ", startedAt: " AT(from) ", finishedAt: " AT(to) "}}, "
#define RAN(code, from, to) "restartCount: 1, lastState: " RUN(code, "Error", from, to)
#define BACKS_OFF WAITS("CrashLoopBackOff", "")
#define WITH_THE_OTHERS                                                                            \
    WAITS("RestartingAllContainers", "")                                                           \
    "lastState: {terminated: {exitCode: 137, reason: RestartingAllContainers}}"
#define IMAGE_VOLUME(image)                                                                        \
    "volumes: [{name: a, emptyDir: {}}, {name: b, image: {reference: '" image "'}}], "
#define CREATING STATUS(WAITS("ContainerCreating", ""))
#define READY CONDITIONS(IS(Ready, True))

#define EVENT(reason, message, first, last)                                                        \
    "reason: " reason ", message: '" message                                                       \
    "', firstTimestamp: " AT(first) ", lastTimestamp: " AT(last)
#define OF(container) ", involvedObject: {fieldPath: 'spec.containers{" container "}'}"
#define FAILED_PROBE(kind, first, last)                                                            \
    EVENT("Unhealthy", kind " probe failed: 503", first, last) OF("app")
#define NO_SECRET EVENT("FailedMount", "secret \"db\" not found", "00:00", "00:08")

typedef struct example {
    const char *spec;
    const char *status;
    const char *events[2];
    const char *causes; /* see describe() */
    const char *metadata;
} example;

/* clang-format off */
static const example examples[] = {
    /* Crashes. */
    {APP(""), STATUS("state: " RUN(1, "Error", "00:00", "00:04")), {0},
     "Crashed (log): container app ended with exit code 1"},
    {APP(""), STATUS(RAN(1, "00:00", "00:04") BACKS_OFF), {0},
     "CrashLoopBackOff! (previous log): container app keeps ending with exit code 1"},
    {APP(""), STATUS(RAN(0, "00:00", "00:04") "state: " RUN(0, "Completed", "00:05", "00:09")), {0},
     "CrashLoopBackOff! (log): container app keeps ending with exit code 0, but is meant to run on"},
    {APP(""), STATUS("ready: true, " RAN(1, "00:00", "00:04") RUNS("00:05")) READY, {0},
     "Crashed (previous log): container app ended with exit code 1"},
    {SETUP("restartPolicy: Always"), SETUP_STATUS("state: " RUN(0, "Completed", "00:00", "00:04")), {0},
     "Crashed (log): container setup ended with exit code 0, but is meant to run on"},
    {"containers: [{name: other}, {name: app, resources: {limits: {memory: 64Mi}}}]",
     STATUS("restartCount: 1, state: " RUN(137, "OOMKilled", "00:00", "00:04")), {0},
     "OOMKilled! (log): container app keeps ending with exit code 137 (OOMKilled; its memory limit is 64Mi)"},
    {APP(""), STATUS("state: " RUN(137, "OOMKilled", "00:00", "00:04")), {0},
     "OOMKilled (log): container app ended with exit code 137 (OOMKilled; it has no memory limit of its own)"},

    {APP(""), STATUS("state: " RUN(-1073741510, "Error", "00:00", "00:04")), {0},
     "Crashed (log): container app ended with exit code -1073741510"},

    {APP("restartPolicy: Never"), STATUS("state: " RUN(1, "Error", "00:00", "00:04")), {0},
     "Crashed! (log): container app ended with exit code 1"},
    {"restartPolicy: Never, " APP("restartPolicy: Always"), STATUS("state: " RUN(0, "Completed", "00:00", "00:04")), {0},
     "Crashed (log): container app ended with exit code 0, but is meant to run on"},
    {APP(""), STATUS("restartCount: 1, " WITH_THE_OTHERS), {0},
     "RestartingAllContainers: container app was restarted with all the others, by a rule in restartPolicyRules"},
    {APP(""), STATUS("restartCount: 2, " WITH_THE_OTHERS), {0},
     "RestartingAllContainers!: container app keeps being restarted with all the others, by a rule in restartPolicyRules"},

    /* Pulls. */
    {IMAGE_VOLUME("web:2-data") APP(""), STATUS(WAITS("ErrImagePull", "library/web:2-data: not found")), {0},
     "ImagePullBackOff!: container app cannot pull its image volume web:2-data: library/web:2-data: not found"},
    {IMAGE_VOLUME("web") APP(""), STATUS(WAITS("ErrImagePull", "library/web:2: not found")), {0},
     "ImagePullBackOff!: container app cannot pull web:2: library/web:2: not found"},

    /* Kills. */
    {APP(PROBE("liveness", 3)), STATUS(RAN(0, "00:00", "00:31") BACKS_OFF),
     {FAILED_PROBE("Liveness", "00:10", "00:30")},
     "CrashLoopBackOff! (previous log): container app keeps being killed: Liveness probe failed: 503"},
    {APP(PROBE("startup", 3)), STATUS(RAN(2, "00:00", "00:31") BACKS_OFF),
     {FAILED_PROBE("Startup", "00:10", "00:30")},
     "CrashLoopBackOff! (previous log): container app keeps ending with exit code 2, after: Startup probe failed: 503"},
    /* It crashed before the probe could have ended it; and long after the probe had passed. */
    {APP(PROBE("startup", 30)), STATUS(RAN(1, "00:00", "00:31") BACKS_OFF),
     {FAILED_PROBE("Startup", "00:10", "00:30")},
     "CrashLoopBackOff! (previous log): container app keeps ending with exit code 1"},
    {APP(PROBE("startup", 3)), STATUS(RAN(1, "00:00", "05:00") BACKS_OFF),
     {FAILED_PROBE("Startup", "00:10", "00:20")},
     "CrashLoopBackOff! (previous log): container app keeps ending with exit code 1"},
    /* The kubelet was slow to kill it; it has yet to record this run's failures; and too few came. */
    {"terminationGracePeriodSeconds: 2, " APP(PROBE("startup", 2)), STATUS(RAN(0, "00:00", "00:31") BACKS_OFF),
     {FAILED_PROBE("Startup", "00:10", "00:20") ", count: 2"},
     "CrashLoopBackOff! (previous log): container app keeps being killed: Startup probe failed: 503"},
    {"terminationGracePeriodSeconds: 2, " APP(PROBE("startup", 2)), STATUS(RAN(0, "00:22", "00:43") BACKS_OFF),
     {FAILED_PROBE("Startup", "00:10", "00:20") ", count: 2"},
     "CrashLoopBackOff! (previous log): container app keeps being killed: Startup probe failed: 503"},
    {"terminationGracePeriodSeconds: 2, " APP(PROBE("startup", 2)), STATUS(RAN(0, "00:00", "00:31") BACKS_OFF),
     {FAILED_PROBE("Startup", "00:10", "00:10")},
     "CrashLoopBackOff! (previous log): container app keeps ending with exit code 0, but is meant to run on"},
    {"terminationGracePeriodSeconds: 2, " APP(PROBE("startup", 2)), STATUS(RAN(0, "00:00", "00:31") BACKS_OFF),
     {FAILED_PROBE("Startup", "00:10", "00:10") ", series: {count: 2, lastObservedTime: " AT("00:20") "}"},
     "CrashLoopBackOff! (previous log): container app keeps being killed: Startup probe failed: 503"},
    /* The kubelet has stopped counting. */
    {APP(PROBE("liveness", 3)), STATUS(RAN(137, "09:00", "10:00") BACKS_OFF),
     {FAILED_PROBE("Liveness", "00:10", "05:00") ", count: 25"},
     "CrashLoopBackOff! (previous log): container app keeps being killed: Liveness probe failed: 503"},
    {APP(""), STATUS(RAN(0, "00:00", "00:02") WAITS("PostStartHookError", "no licence ")), {0},
     "PostStartHookError! (previous log): container app was killed, as its postStart hook failed: no licence"},
    {APP("lifecycle: {postStart: {exec: {command: [cat, /key]}}}"), STATUS(RAN(0, "00:00", "00:02") BACKS_OFF),
     {EVENT("FailedPostStartHook", "PostStartHook failed", "00:01", "00:01") OF("app")},
     "PostStartHookError! (previous log): container app was killed, as its postStart hook failed: cat /key"},

    /* Probes. */
    {APP(""), STATUS("started: true, " RUNS("00:00")),
     {FAILED_PROBE("Readiness", "00:20", "00:30"), FAILED_PROBE("Startup", "00:10", "00:40")},
     "Unhealthy (log): Readiness probe failed: 503"},
    {APP(""), STATUS("ready: true, " RUNS("00:00")) READY, {FAILED_PROBE("Liveness", "00:10", "00:10")},
     "Unhealthy (log): Liveness probe failed: 503"},
    {APP(""), STATUS("ready: true, " RUNS("00:00")) READY, {FAILED_PROBE("Readiness", "00:10", "00:10")}, ""},
    {APP(""), STATUS("started: true, " RUNS("00:00")),
     {EVENT("Unhealthy", "Readiness probe failed", "00:10", "00:10") OF("apple")},
     "NotReady... (log): container app is running, but has not passed its readiness probe"},

    /* Volumes, while they fail and once they have healed. */
    {APP(""), CREATING, {NO_SECRET}, "FailedMount!: secret \"db\" not found"},
    {APP(""), CREATING, {EVENT("FailedMount", "hostPath type check failed: /x", "00:00", "00:08")},
     "FailedMount!: hostPath type check failed: /x"},
    {APP(""), CREATING, {EVENT("FailedMount", "references non-existent secret key: k", "00:00", "00:08")},
     "FailedMount!: references non-existent secret key: k"},
    {APP(""), CREATING, {NO_SECRET, EVENT("FailedAttachVolume", "in use", "00:09", "00:09")},
     "FailedMount!: secret \"db\" not found"},
    {APP(""), CREATING, {NO_SECRET, EVENT("Pulling", "", "00:16", "00:16") OF("app") ", type: Normal"},
     "ContainerCreating...: container app is waiting for its image web:2"},
    {APP(""), CREATING, {NO_SECRET, EVENT("FailedCreatePodSandBox", "no addresses", "00:16", "00:16")},
     "FailedCreatePodSandBox: no addresses"},
    {APP(""), CREATING, {NO_SECRET, EVENT("FailedMount", "disk is busy", "00:00", "01:00")},
     "FailedMount: disk is busy"},
    {APP(""), CREATING CONDITIONS(IS(PodReadyToStartContainers, True)), {NO_SECRET},
     "ContainerCreating...: container app has not started"},

    /* Scheduling. */
    {"schedulingGates: [{name: example.com/budget}], " APP(""), CONDITIONS(IS(PodScheduled, False)), {0},
     "SchedulingGated: held by the scheduling gate example.com/budget"},
    {APP(""), CONDITIONS(IS_WITH(PodScheduled, False, "message: unbound claims")),
     {EVENT("ProvisioningFailed", "no class \"fast\"", "00:00", "00:00")
      ", involvedObject: {kind: PersistentVolumeClaim, name: files}"},
     "Unschedulable: unbound claims; ProvisioningFailed: claim files: no class \"fast\""},
    {APP(""), CONDITIONS(IS_WITH(PodScheduled, False, "message: unbound")),
     {EVENT("Failed", "no class", "00:00", "00:08") ", involvedObject: {kind: PersistentVolumeClaim, name: data-db-0}",
      EVENT("Failed", "no class", "00:00", "00:08") ", involvedObject: {kind: PersistentVolumeClaim, name: logs-db-0}"},
     "Unschedulable: unbound; Failed: claim data-db-0: no class; Failed: claim logs-db-0: no class"},
    {"schedulerName: batch, " APP(""), "", {0}, "Pending...: the scheduler batch has not looked at it"},
    {"nodeName: n1, " APP(""), "", {0}, "Pending...: the node n1 has not taken it up"},

    /* No trouble is told of, or none that is known. */
    {SETUP(""), SETUP_STATUS(RUNS("00:00")), {0},
     "Initializing... (log): init container setup is still running"},
    {APP("lifecycle: {postStart: {exec: {command: [sleep]}}}"), CREATING, {0},
     "ContainerCreating...: container app has not started, or its postStart hook has not returned"},
    {"readinessGates: [{conditionType: A}, {conditionType: B}], " APP(""),
     STATUS("ready: true, " RUNS("00:00")) CONDITIONS(IS(A, True) IS_WITH(B, False, "message: draining")), {0},
     "ReadinessGatesNotReady...: the readiness gate B is not met: draining"},
    {APP(""), STATUS("ready: true, " RAN(1, "00:00", "00:04") RUNS("00:05")),
     {EVENT("NodeNotReady", "Node is not ready", "09:00", "09:00")},
     "NotReady...: the pod is marked as not ready; NodeNotReady...: Node is not ready"},
    {APP(""), STATUS(RAN(1, "00:00", "00:04") BACKS_OFF), {0},
     "Terminating...: being deleted, and held by the finalizer example.com/backup",
     "deletionTimestamp: " AT("00:00") ", finalizers: [example.com/backup]"},
    {"restartPolicy: Never, " APP(""), STATUS("ready: true, " RUNS("00:00")) READY, {0},
     "Running... (log): container app has not finished",
     "ownerReferences: [{apiVersion: batch/v1, kind: Job, name: j, uid: j, controller: true}]"},
    {"restartPolicy: Never, " APP(""), STATUS("state: " RUN(0, "Completed", "00:00", "00:04")) "phase: Running",
     {0}, ""},
};
/* clang-format on */

/* A reason is followed by "!" if it is harmful, and by "..." if it is only a stage. */
static const char *describe(const ksettle__pod_report *report)
{
    const char *text = "";
    for (size_t i = 0; i < report->causes.count; i++) {
        const ksettle__cause *cause = report->causes.items[i];
        const char *log = cause->shown.previous_log ? " (previous log)" : " (log)";
        ck_assert_str_eq(cause->shown.pods[0], "a");
        text = textf("%s%s%s%s%s%s: %s", text, i ? "; " : "", cause->shown.reason,
                     cause->shown.harmful ? "!" : "", cause->symptom.is_stage ? "..." : "",
                     cause->symptom.has_log ? log : "", cause->shown.message);
    }
    return text;
}

START_TEST(a_pod_says_why_it_is_not_ready)
{
    const example *given = &examples[_i];
    ksettle__event_view events[KSETTLE__COUNT(given->events) + 1] = {0};
    for (size_t i = 0; i < KSETTLE__COUNT(given->events) && given->events[i]; i++)
        events[i] = ksettle__view_event(sketch("v1 Event", given->events[i]));
    const ksettle_object *pod =
        sketch("v1 Pod", textf("metadata: {name: a, %s}, spec: {%s}, status: {%s}",
                               given->metadata ? given->metadata : "", given->spec, given->status));
    ksettle__pod_report *report = ksettle__report_new(0);
    ksettle__diagnose_pod(pod, events, report);
    const char *causes = describe(report);
    ksettle__report_free(report);
    ck_assert_str_eq(causes, given->causes);
}
END_TEST

#define TOLD(reason)                                                                               \
    "restartCount: 1, state: {terminated: {exitCode: 1, message: hunter2, reason: " reason         \
    ", finishedAt: " AT("00:04") "}}"

/* clang-format off */
static const example secrets[] = {
    {APP(""), STATUS(TOLD("Error")), {0}, "exit code 1"},
    {APP(""), STATUS(TOLD("OOMKilled")), {0}, "OOMKilled"},
    {APP(""), STATUS(WAITS("PostStartHookError", "hunter2")), {0}, "postStart"},
    {APP(""), STATUS(WAITS("RunContainerError", "hunter2")), {0}, "cannot start"},
    {APP("lifecycle: {postStart: {exec: {command: [login, hunter2]}}}"), STATUS(RAN(0, "00:00", "00:04") BACKS_OFF),
     {EVENT("FailedPostStartHook", "", "00:03", "00:03") OF("app")}, "postStart"},
    {APP(PROBE("readiness", 3)), STATUS("started: true, " RUNS("00:00")),
     {EVENT("Unhealthy", "Readiness probe failed: hunter2", "00:03", "00:03") OF("app")}, "Readiness probe failed"},
    {APP(PROBE("liveness", 1)), STATUS(RAN(0, "00:00", "00:14") BACKS_OFF),
     {EVENT("Unhealthy", "Liveness probe failed: hunter2", "00:13", "00:13") OF("app")}, "Liveness probe failed"},
    {APP(""), STATUS(RUNS("00:00")),
     {"type: Warning, " EVENT("ProbeWarning", "hunter2", "00:03", "00:03") OF("app")}, "ProbeWarning"},
};
/* clang-format on */

START_TEST(what_a_container_wrote_or_was_given_can_be_left_out)
{
    const example *given = &secrets[_i];
    ksettle__event_view events[2] = {0};
    if (given->events[0])
        events[0] = ksettle__view_event(sketch("v1 Event", given->events[0]));
    const ksettle_object *pod =
        sketch("v1 Pod",
               textf("metadata: {name: a}, spec: {%s}, status: {%s}", given->spec, given->status));
    for (int hides = 0; hides < 2; hides++) {
        ksettle__pod_report *report = ksettle__report_new(0);
        report->hides_output = hides;
        ksettle__diagnose_pod(pod, events, report);
        const char *causes = describe(report);
        ksettle__report_free(report);
        assert_contains(causes, given->causes);
        ck_assert_msg((strstr(causes, "hunter2") == NULL) == hides, "%s", causes);
    }
    ksettle_verdict verdict;
    ksettle_judge(pod, &verdict);
    assert_lacks(verdict.message, "hunter2");
}
END_TEST

static const struct {
    const char *state;
    bool is_harmful;
} states[] = {
    {WAITS("ContainerCreating", ""), false},
    {WAITS("SomeNewErrand", ""), false},
    {WAITS("ErrImagePull", ""), true},
    {WAITS("ImagePullBackOff", ""), true},
    {WAITS("ErrImageNeverPull", ""), true},
    {WAITS("InvalidImageName", ""), true},
    {WAITS("ImageInspectError", ""), true},
    {WAITS("RegistryUnavailable", ""), true},
    {WAITS("SignatureValidationFailed", ""), true},
    {WAITS("CreateContainerConfigError", ""), true},
    {WAITS("CreateContainerError", ""), true},
    {WAITS("RunContainerError", ""), true},
    {WAITS("PreCreateHookError", ""), true},
    {WAITS("PreStartHookError", ""), true},
    {WAITS("PostStartHookError", ""), true},
    {BACKS_OFF, true},
    {"state: " RUN(1, "Error", "00:00", "00:04"), false},
    {"restartCount: 1, state: " RUN(1, "Error", "00:00", "00:04"), true},
};

START_TEST(what_degrades_a_pod_harms_its_owner_and_nothing_else_does)
{
    const ksettle_object *pod = sketch(
        "v1 Pod", textf("metadata: {name: a}, spec: {" APP("") "}, status: {" STATUS("%s") "}",
                        states[_i].state));
    ksettle_verdict verdict;
    ksettle_judge(pod, &verdict);
    ck_assert_int_eq(verdict.state == KSETTLE_STATE_DEGRADED, states[_i].is_harmful);

    ksettle__pod_report *report = ksettle__report_new(0);
    ksettle__diagnose_pod(pod, &(ksettle__event_view){0}, report);
    ck_assert_uint_eq(report->causes.count, 1);
    const bool is_harmful = ((const ksettle__cause *)report->causes.items[0])->shown.harmful;
    ksettle__report_free(report);
    ck_assert_int_eq(is_harmful, states[_i].is_harmful);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, what_degrades_a_pod_harms_its_owner_and_nothing_else_does, 0,
                        KSETTLE__COUNT(states));
    tcase_add_loop_test(tests, what_a_container_wrote_or_was_given_can_be_left_out, 0,
                        KSETTLE__COUNT(secrets));
    tcase_add_loop_test(tests, a_pod_says_why_it_is_not_ready, 0, KSETTLE__COUNT(examples));
}
