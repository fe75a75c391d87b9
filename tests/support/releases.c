/* The catalogue of releases.h. */
#include "support/releases.h"

#include "base/macros.h"
#include "support/node.h"

/* A container that runs a script. As a real server does, it ends with 0 when it is told to stop. */
#define CONTAINER(name, script, more)                                                              \
    "{name: " name ", image: '" NODE_IMAGE "', "                                                   \
    "command: [sh, -c, 'trap \"exit 0\" TERM; " script "'], " more "}"
#define APP(script, more) "containers: [" CONTAINER("app", script, more) "]"
#define INIT(script, more) "initContainers: [" CONTAINER("setup", script, more) "], "

#define IDLE "sleep 9999 & wait"
#define SERVE "echo ok >/tmp/ok; httpd -p 8080 -h /tmp; " IDLE
#define CRASH_LATE "sleep 4; echo cannot reach database; exit 1"
#define FIRST_RUN "! [ -e /data/ran ] && touch /data/ran"

#define PROBE(kind, path, more)                                                                    \
    kind "Probe: {httpGet: {port: 8080, path: /" path "}, periodSeconds: 1, "                      \
         "timeoutSeconds: 10, " more "}, "
#define READINESS PROBE("readiness", "ok", "")

#define MOUNT "volumeMounts: [{name: data, mountPath: /data}], "
#define VOLUME(source) "volumes: [{name: data, " source "}], "
#define SECRET "kind: Secret\nmetadata: {name: db}"
#define UNSAFE_SYSCTL "securityContext: {sysctls: [{name: kernel.msgmax, value: '65536'}]}, "

/* Without it, a ReplicaSet replaces rejected pods as fast as the kubelet can reject them. */
#define FEW_PODS "kind: ResourceQuota\nmetadata: {name: few}\nspec: {hard: {count/pods: 5}}"

/* clang-format off */
const release releases[] = {
    /* Updates, which come first as they take longest. */
    {"crash-late-update", RELEASE_FAILS, RELEASE_DEPLOYMENT,
     APP(CRASH_LATE, ""),
     "CrashLoopBackOff", {"cannot reach database"}, .earlier_pod = APP(SERVE, READINESS)},
    {"old-pod-stays", RELEASE_TIMES_OUT, RELEASE_STATEFUL_SET,
     APP("true; " SERVE, READINESS),
     "Terminating", {"example.com/backup"},
     .earlier_pod = APP(SERVE, READINESS), .finalizer = "example.com/backup"},
    {"update", RELEASE_PASSES, RELEASE_STATEFUL_SET,
     APP(IDLE, ""),
     .earlier_pod = APP(SERVE, READINESS)},

    /* Ready at first, as they have no readiness probe. */
    {"crash-late", RELEASE_FAILS, RELEASE_DEPLOYMENT,
     APP(CRASH_LATE, ""),
     "CrashLoopBackOff", {"cannot reach database"}},
    {"crash-late-stateful-set", RELEASE_FAILS, RELEASE_STATEFUL_SET,
     APP(CRASH_LATE, ""),
     "CrashLoopBackOff", {"cannot reach database"}},
    {"crash-late-daemon-set", RELEASE_FAILS, RELEASE_DAEMON_SET,
     APP(CRASH_LATE, ""),
     "CrashLoopBackOff", {"cannot reach database"}},
    {"crash-late-pod", RELEASE_FAILS, RELEASE_POD,
     APP(CRASH_LATE, ""),
     "CrashLoopBackOff", {"cannot reach database"}},
    {"second-container-dies", RELEASE_FAILS, RELEASE_DEPLOYMENT,
     "containers: [" CONTAINER("app", SERVE, READINESS) ", " CONTAINER("proxy", CRASH_LATE, "") "]",
     "CrashLoopBackOff", {"cannot reach database", "proxy"}},
    {"native-sidecar-dies", RELEASE_FAILS, RELEASE_DEPLOYMENT,
     INIT(CRASH_LATE, "restartPolicy: Always") APP(SERVE, READINESS),
     "CrashLoopBackOff", {"cannot reach database", "setup"}},
    {"exits-with-zero", RELEASE_FAILS, RELEASE_DEPLOYMENT,
     APP("sleep 3; echo nothing to do", ""),
     "CrashLoopBackOff", {"nothing to do"}},
    {"liveness-probe", RELEASE_FAILS, RELEASE_DEPLOYMENT,
     APP("echo deadlocked; " SERVE, PROBE("liveness", "gone", "")),
     "CrashLoopBackOff", {"Liveness probe failed", "deadlocked"}},

    {"ready-but-not-alive", RELEASE_FAILS, RELEASE_DEPLOYMENT,
     APP("echo deadlocked; sleep 12; " SERVE, READINESS PROBE("liveness", "gone", "failureThreshold: 20")),
     "CrashLoopBackOff", {"Liveness probe failed", "deadlocked"}},

    /* Containers that end, or are ended. */
    {"crash-at-once", RELEASE_FAILS, RELEASE_DEPLOYMENT,
     APP("echo bad flag --prot; exit 2", READINESS),
     "CrashLoopBackOff", {"bad flag --prot"}},
    {"termination-message", RELEASE_FAILS, RELEASE_DEPLOYMENT,
     APP("echo licence expired >/dev/termination-log; exit 1", READINESS),
     "CrashLoopBackOff", {"licence expired"}},
    {"no-such-command", RELEASE_FAILS, RELEASE_DEPLOYMENT,
     "containers: [{name: app, image: '" NODE_IMAGE "', command: [/srv/missing]}]",
     NULL, {"/srv/missing", "no such file"}, .is_hopeless = true},
    {"init-crashes", RELEASE_FAILS, RELEASE_DEPLOYMENT,
     INIT("echo migration 7 failed; exit 1", "") APP(IDLE, ""),
     "CrashLoopBackOff", {"migration 7 failed", "setup"}},
    {"startup-probe", RELEASE_FAILS, RELEASE_DEPLOYMENT,
     APP("echo warming up; " SERVE, PROBE("startup", "gone", "failureThreshold: 2")),
     "CrashLoopBackOff", {"Startup probe failed", "warming up"}},
    {"post-start-hook", RELEASE_FAILS, RELEASE_DEPLOYMENT,
     APP(SERVE, READINESS "lifecycle: {postStart: {exec: {command: [cat, /etc/licence]}}}"),
     "PostStartHookError", {"postStart", "/etc/licence"}},

    /* Containers that run, and never get ready. */
    {"readiness-probe", RELEASE_TIMES_OUT, RELEASE_DEPLOYMENT,
     APP("echo cache is cold; " SERVE, PROBE("readiness", "gone", "")),
     "Unhealthy", {"statuscode: 404", "cache is cold"}},
    {"readiness-probe-wrong-port", RELEASE_TIMES_OUT, RELEASE_DEPLOYMENT,
     APP("echo listening on 80; " IDLE, READINESS),
     "Unhealthy", {"connection refused", "listening on 80"}},
    {"init-hangs", RELEASE_TIMES_OUT, RELEASE_DEPLOYMENT,
     INIT("echo waiting for lock; " IDLE, "") APP(IDLE, ""),
     "Initializing", {"waiting for lock", "setup"}},
    {"native-sidecar-never-starts", RELEASE_TIMES_OUT, RELEASE_DEPLOYMENT,
     INIT("echo no mesh; " IDLE, "restartPolicy: Always, " PROBE("startup", "ok", "failureThreshold: 999"))
     APP(IDLE, ""),
     "Unhealthy", {"Startup probe failed", "no mesh"}},
    {"post-start-hook-hangs", RELEASE_TIMES_OUT, RELEASE_DEPLOYMENT,
     APP(IDLE, "lifecycle: {postStart: {exec: {command: [sleep, '500']}}}"),
     "ContainerCreating", {"postStart"}},
    {"readiness-gate", RELEASE_TIMES_OUT, RELEASE_DEPLOYMENT,
     "readinessGates: [{conditionType: example.com/in-balancer}], " APP(SERVE, READINESS),
     "ReadinessGatesNotReady", {"example.com/in-balancer"}},

    /* Jobs. The first two lose their pod as they fail. */
    {"job-on-failure", RELEASE_FAILS, RELEASE_JOB,
     "restartPolicy: OnFailure, " APP("echo column exists; sleep 3; exit 1", ""),
     NULL, {"column exists"}, "backoffLimit: 2"},
    {"job-deadline", RELEASE_FAILS, RELEASE_JOB,
     "restartPolicy: Never, " APP("echo waiting for lock; " IDLE, ""),
     NULL, {"waiting for lock"}, "activeDeadlineSeconds: 600", .runs_out = true},
    {"job-fails-beside-sidecar", RELEASE_FAILS, RELEASE_JOB,
     "restartPolicy: Never, containers: [" CONTAINER("app", "echo column exists; exit 1", "") ", "
     CONTAINER("proxy", IDLE, "") "]",
     "Crashed", {"column exists"}, .is_hopeless = true},
    {"job-fails", RELEASE_FAILS, RELEASE_JOB,
     "restartPolicy: Never, " APP("echo column exists; exit 1", ""),
     "Crashed", {"column exists"}, "backoffLimit: 0"},

    /* Containers that cannot be made. */
    {"no-such-image", RELEASE_FAILS, RELEASE_DEPLOYMENT,
     "containers: [{name: app, image: '127.0.0.1:1/app:2'}]",
     "ImagePullBackOff", {"127.0.0.1:1/app:2", "connection refused"}},
    {"image-not-loaded", RELEASE_FAILS, RELEASE_DEPLOYMENT,
     "containers: [{name: app, image: 'app:2', imagePullPolicy: Never}]",
     "ErrImageNeverPull", {"app:2"}, .is_hopeless = true},
    {"bad-image-name", RELEASE_FAILS, RELEASE_DEPLOYMENT,
     "containers: [{name: app, image: 'app:${TAG}'}]",
     "InvalidImageName", {"app:${TAG}"}, .is_hopeless = true},
    {"no-such-secret", RELEASE_FAILS, RELEASE_DEPLOYMENT,
     APP(IDLE, "envFrom: [{secretRef: {name: db}}]"),
     "CreateContainerConfigError", {"secret \"db\" not found"}},
    {"runs-as-root", RELEASE_FAILS, RELEASE_DEPLOYMENT,
     APP(IDLE, "securityContext: {runAsNonRoot: true}"),
     "CreateContainerConfigError", {"runAsNonRoot"}, .is_hopeless = true},

    /* Volumes. */
    {"no-such-config-map", RELEASE_FAILS, RELEASE_DEPLOYMENT,
     VOLUME("configMap: {name: settings}") APP(IDLE, MOUNT),
     "FailedMount", {"configmap \"settings\" not found"}},
    {"no-such-key", RELEASE_FAILS, RELEASE_DEPLOYMENT,
     VOLUME("secret: {secretName: db, items: [{key: tls.key, path: key}]}") APP(IDLE, MOUNT),
     "FailedMount", {"tls.key"}, .prepared = SECRET},
    {"no-such-host-path", RELEASE_FAILS, RELEASE_DEPLOYMENT,
     VOLUME("hostPath: {path: /var/lib/missing, type: Directory}") APP(IDLE, MOUNT),
     "FailedMount", {"/var/lib/missing"}},
    {"no-such-claim", RELEASE_TIMES_OUT, RELEASE_DEPLOYMENT,
     VOLUME("persistentVolumeClaim: {claimName: files}") APP(IDLE, MOUNT),
     "Unschedulable", {"\"files\" not found"}},
    {"no-such-storage-class", RELEASE_TIMES_OUT, RELEASE_DEPLOYMENT,
     VOLUME("persistentVolumeClaim: {claimName: files}") APP(IDLE, MOUNT),
     "ProvisioningFailed", {"fast-ssd"},
     .prepared = "kind: PersistentVolumeClaim\nmetadata: {name: files}\nspec: {storageClassName: "
                 "fast-ssd, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"},

    /* Pods that find no node, are turned away by it, or are never made. */
    {"too-large", RELEASE_TIMES_OUT, RELEASE_DEPLOYMENT,
     APP(IDLE, "resources: {requests: {cpu: 9999}}"),
     "Unschedulable", {"Insufficient cpu"}},
    {"scheduling-gate", RELEASE_TIMES_OUT, RELEASE_DEPLOYMENT,
     "schedulingGates: [{name: example.com/budget}], " APP(IDLE, ""),
     "SchedulingGated", {"example.com/budget"}},
    {"no-such-scheduler", RELEASE_TIMES_OUT, RELEASE_DEPLOYMENT,
     "schedulerName: batch-scheduler, " APP(IDLE, ""),
     "Pending", {"batch-scheduler"}},
    {"no-such-node", RELEASE_TIMES_OUT, RELEASE_DEPLOYMENT,
     "nodeName: retired-node, " APP(IDLE, ""),
     "Pending", {"retired-node"}},
    {"rejected-for-cpu", RELEASE_FAILS, RELEASE_DEPLOYMENT,
     "nodeName: node, " APP(IDLE, "resources: {requests: {cpu: 9999}}"),
     "Rejected", {"OutOfcpu"}, .prepared = FEW_PODS},
    {"rejected-for-affinity", RELEASE_FAILS, RELEASE_DEPLOYMENT,
     "nodeName: node, nodeSelector: {disk: ssd}, " APP(IDLE, ""),
     "Rejected", {"NodeAffinity"}, .prepared = FEW_PODS},
    {"rejected-stateful-set", RELEASE_FAILS, RELEASE_STATEFUL_SET,
     UNSAFE_SYSCTL APP(IDLE, ""),
     "Rejected", {"kernel.msgmax"}},
    {"rejected-daemon-set", RELEASE_FAILS, RELEASE_DAEMON_SET,
     UNSAFE_SYSCTL APP(IDLE, ""),
     "Rejected", {"kernel.msgmax"}},
    {"over-quota", RELEASE_FAILS, RELEASE_DEPLOYMENT,
     APP(IDLE, ""),
     "FailedCreate", {"exceeded quota"},
     .prepared = "kind: ResourceQuota\nmetadata: {name: none}\nspec: {hard: {pods: 0}}"},
    {"no-such-service-account", RELEASE_FAILS, RELEASE_STATEFUL_SET,
     "serviceAccountName: robot, " APP(IDLE, ""),
     "FailedCreate", {"\"robot\" not found"}},

    /* Healthy. */
    {"probed", RELEASE_PASSES, RELEASE_DEPLOYMENT,
     APP(SERVE, READINESS)},
    {"unprobed", RELEASE_PASSES, RELEASE_DAEMON_SET,
     APP(IDLE, "")},
    {"slow-start", RELEASE_PASSES, RELEASE_DEPLOYMENT,
     APP("sleep 15; " SERVE, PROBE("startup", "ok", "failureThreshold: 999") PROBE("liveness", "ok", ""))},
    {"liveness-fails-at-first", RELEASE_PASSES, RELEASE_DEPLOYMENT,
     APP("sleep 3; " SERVE, PROBE("liveness", "ok", "failureThreshold: 999"))},
    {"one-crash", RELEASE_PASSES, RELEASE_DEPLOYMENT,
     VOLUME("emptyDir: {}") APP(FIRST_RUN " && exit 1; " IDLE, MOUNT)},
    {"init-crashes-once", RELEASE_PASSES, RELEASE_DEPLOYMENT,
     VOLUME("emptyDir: {}") INIT(FIRST_RUN " && exit 1; true", MOUNT) APP(SERVE, READINESS)},
    {"long-init", RELEASE_PASSES, RELEASE_DEPLOYMENT,
     INIT("sleep 15", "") APP(SERVE, READINESS)},
    {"native-sidecar", RELEASE_PASSES, RELEASE_DEPLOYMENT,
     INIT(IDLE, "restartPolicy: Always") APP(SERVE, READINESS)},
    {"late-secret", RELEASE_PASSES, RELEASE_DEPLOYMENT,
     APP(SERVE, READINESS "envFrom: [{secretRef: {name: db}}]"),
     .late = SECRET},
    {"late-secret-volume", RELEASE_PASSES, RELEASE_DEPLOYMENT,
     VOLUME("secret: {secretName: db}") APP(SERVE, READINESS MOUNT), .late = SECRET},
    {"job", RELEASE_PASSES, RELEASE_JOB,
     "restartPolicy: Never, " APP("echo migrated", "")},
    {"job-retried", RELEASE_PASSES, RELEASE_JOB,
     "restartPolicy: OnFailure, " VOLUME("emptyDir: {}") APP(FIRST_RUN " && exit 1; true", MOUNT)},
};
/* clang-format on */

const size_t release_count = KSETTLE__COUNT(releases);
