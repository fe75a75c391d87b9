#include "base/macros.h"
#include "object/kinds/record.h"
#include "object/object.h"
#include "support/reading.h"
#include "support/scratch.h"
#include "support/suite.h"

#define DEPLOYMENT "apps/v1", "Deployment"
#define STATEFUL_SET "apps/v1", "StatefulSet"
#define DAEMON_SET "apps/v1", "DaemonSet"
#define AUTOSCALER "autoscaling/v2", "HorizontalPodAutoscaler"
#define CRD "apiextensions.k8s.io/v1", "CustomResourceDefinition"
#define JOB "batch/v1", "Job"
#define POD "v1", "Pod"
#define WIDGET "example.com/v1", "Widget"

#define SEEN "'observedGeneration':2,"
#define THREE "'replicas':3"
#define COUNTS(all, updated, available)                                                            \
    SEEN "'replicas':" #all ",'updatedReplicas':" #updated ",'availableReplicas':" #available
#define NODES(desired, updated, available)                                                         \
    SEEN "'desiredNumberScheduled':" #desired ",'currentNumberScheduled':" #desired                \
         ",'updatedNumberScheduled':" #updated ",'numberAvailable':" #available
#define IS(type, status, reason)                                                                   \
    "{'type':'" #type "','status':'" #status "','reason':'" #reason "'}"
#define UP IS(Available, True, )
#define WITH(conditions) "'conditions':[" conditions "]"
#define READY IS(Ready, True, )
#define OLD(type) "{'type':'" #type "','status':'True','observedGeneration':1}"
#define LATE WITH(IS(Progressing, False, ProgressDeadlineExceeded))
#define ON_DELETE "'updateStrategy':{'type':'OnDelete'}"
#define PARTITION(n) THREE ",'updateStrategy':{'rollingUpdate':{'partition':" #n "}}"
#define STEADY "'currentReplicas':2,'desiredReplicas':2"
#define WAITING(list, reason)                                                                      \
    "'" #list "':[{'name':'a','state':{'waiting':{'reason':'" #reason "'}}}]"
#define NO_METRIC(why) WITH("{'type':'ScalingActive','status':'False','message':'cpu: " why "'}")
#define RUNS(image) "'containers':[{'name':'b','image':'other'},{'name':'a','image':'" image "'}]"
#define RUNNING(image, more)                                                                       \
    WITH(READY) ",'containerStatuses':[{'name':'a','started':true,'image':'" image "'" more "}]"
#define AT(generation, type, status, reason)                                                       \
    "{'type':'" #type "','status':'" #status "','reason':'" #reason                                \
    "','observedGeneration':" #generation "}"
#define MIGRATION "storagemigration.k8s.io/v1", "StorageVersionMigration"
#define POD_GROUP "scheduling.k8s.io/v1beta1", "PodGroup"
#define RESTARTED(count)                                                                           \
    "'containerStatuses':[{'name':'a','restartCount':" #count                                      \
    ",'state':{'waiting':{'reason':'RestartingAllContainers'}}}]"
#define CSR "certificates.k8s.io/v1", "CertificateSigningRequest"

/* The object is at generation 2. `verdict` is how "STATE REASON: MESSAGE [WARNING]" starts. */
typedef struct example {
    const char *api_version, *kind, *spec, *status, *verdict;
} example;

/* clang-format off */
static const example examples[] = {
    {DEPLOYMENT, THREE, COUNTS(3, 3, 3), "ready Available: 3 of 3 replicas available []"},
    {DEPLOYMENT, "", COUNTS(1, 1, 1), "ready"},
    {DEPLOYMENT, "'replicas':null", SEEN "'conditions':null", "progressing Scaling: 0 of 1"},
    {DEPLOYMENT, "'replicas':0", SEEN "'replicas':null", "ready"},
    {DEPLOYMENT, "'replicas':0", "", "progressing NotObserved"},
    {DEPLOYMENT, "'replicas':'3'", SEEN "'replicas':'3','updatedReplicas':'3','availableReplicas':'3'", "ready"},
    {DEPLOYMENT, THREE, COUNTS(3, 3, 3) ",'observedGeneration':1," LATE, "progressing NotObserved"},
    {DEPLOYMENT, THREE, COUNTS(4, 2, 3), "progressing Updating: 2 of 3 replicas updated"},
    {DEPLOYMENT, THREE, COUNTS(4, 3, 3), "progressing Updating: 3 of 3 replicas updated, 1 old"},
    {DEPLOYMENT, THREE, COUNTS(5, 5, 5), "progressing Scaling: 5 replicas where 3"},
    {DEPLOYMENT, THREE, COUNTS(3, 4, 3), "progressing Scaling"},
    {DEPLOYMENT, THREE, COUNTS(3, 3, 2), "progressing Unavailable: 2 of 3"},
    {DEPLOYMENT, THREE ",'paused':true", COUNTS(3, 0, 3) "," LATE, "paused Paused"},
    {DEPLOYMENT, THREE ",'paused':true", COUNTS(3, 3, 3), "ready"},
    {DEPLOYMENT, THREE, COUNTS(4, 1, 3) "," LATE, "failed ProgressDeadlineExceeded: 1 of 3"},
    {DEPLOYMENT, THREE, COUNTS(3, 3, 3) "," LATE, "ready"},
    {DEPLOYMENT, THREE, SEEN WITH(IS(ReplicaFailure, True, )), "degraded ReplicaFailure"},
    {DEPLOYMENT, "'replicas':-1", COUNTS(-1, -1, 0), "unknown Undecodable: it cannot be decoded: spec.replicas is not"},
    {DEPLOYMENT, THREE, COUNTS(3, 4294967299, 3), "unknown Undecodable"},
    {"extensions/v1beta1", "Deployment", THREE, COUNTS(3, 3, 3), "ready Available"},
    {"apps/v1", "ReplicaSet", THREE, COUNTS(3, 0, 3), "ready"},
    {"apps/v1", "ReplicaSet", THREE, SEEN WITH(IS(ReplicaFailure, True, )), "degraded"},
    {"v1", "ReplicationController", THREE, COUNTS(3, 0, 2), "progressing Unavailable"},

    {STATEFUL_SET, THREE, COUNTS(3, 3, 3), "ready Available"},
    {STATEFUL_SET, THREE, COUNTS(3, null, 3) ",'currentReplicas':3", "progressing Updating"},
    {STATEFUL_SET, THREE, COUNTS(3, null, 3) ",'currentReplicas':3,'currentRevision':'a','updateRevision':'b'", "progressing Updating"},
    {STATEFUL_SET, THREE, COUNTS(3, 3, null) ",'readyReplicas':3", "ready Available"},
    {STATEFUL_SET, THREE, COUNTS(3, 3, 0) ",'readyReplicas':3", "progressing Unavailable"},
    {STATEFUL_SET, THREE ",'minReadySeconds':5", COUNTS(3, 3, null) ",'readyReplicas':3", "progressing Unavailable"},
    {"apps/v1beta1", "StatefulSet", THREE, COUNTS(3, null, null) ",'readyReplicas':3,'currentReplicas':3,'currentRevision':'a','updateRevision':'a'", "ready"},
    {STATEFUL_SET, PARTITION(2), COUNTS(3, 1, 3), "ready PartitionUpdated"},
    {STATEFUL_SET, PARTITION(2), COUNTS(3, 2, 3) ",'currentRevision':'a','updateRevision':'a'", "progressing Updating: 2 of 3"},
    {STATEFUL_SET, PARTITION(3), COUNTS(3, 2, 3) ",'currentRevision':'a','updateRevision':'a'", "ready PartitionUpdated"},
    {STATEFUL_SET, PARTITION(1), COUNTS(3, 1, 3), "progressing Updating: 1 of 2"},
    {STATEFUL_SET, PARTITION(9), COUNTS(3, 0, 3), "ready"},
    {STATEFUL_SET, PARTITION(9), COUNTS(4, 0, 4), "progressing Scaling"},
    {STATEFUL_SET, THREE "," ON_DELETE, COUNTS(3, 1, 3), "paused AwaitingDeletion: 1 of 3 replicas updated; 2 pods await"},
    {STATEFUL_SET, THREE "," ON_DELETE, COUNTS(3, 1, 2), "progressing"},

    {DAEMON_SET, "", NODES(2, 2, 2) ",'numberMisscheduled':1", "ready Available: 2 of 2 pods available [1 pod is misscheduled]"},
    {DAEMON_SET, "", NODES(0, 0, 0), "ready Available: 0 of 0 pods available [no node"},
    {DAEMON_SET, "", "'desiredNumberScheduled':0", "progressing NotObserved"},
    {DAEMON_SET, "", NODES(2, 1, 2), "progressing Updating"},
    {DAEMON_SET, "", NODES(2, 2, 1), "progressing Unavailable"},
    {DAEMON_SET, ON_DELETE, NODES(2, 1, 2), "paused AwaitingDeletion: 1 of 2 pods updated; 1 pod awaits"},

    {AUTOSCALER, "", "'desiredReplicas':0,'currentMetrics':null", "progressing NotObserved"},
    {"autoscaling/v1", "HorizontalPodAutoscaler", "", "'desiredReplicas':0,'currentReplicas':0", "progressing NotObserved"},
    {AUTOSCALER, "", STEADY, "ready Scaled"},
    {AUTOSCALER, "'minReplicas':2,'maxReplicas':2", STEADY, "ready Scaled"},
    {AUTOSCALER, "'minReplicas':5,'maxReplicas':9", STEADY, "progressing Scaling: scaling from 2 to 5"},
    {"autoscaling/v1", "HorizontalPodAutoscaler", "'maxReplicas':1", STEADY, "progressing Scaling: scaling from 2 to 1"},
    {AUTOSCALER, "'minReplicas':1", WITH(IS(ScalingActive, False, ScalingDisabled)), "ready"},
    {AUTOSCALER, "", STEADY ",'observedGeneration':1", "progressing NotObserved"},
    {AUTOSCALER, "", STEADY ",'observedGeneration':1," WITH(AT(2, AbleToScale, False, FailedGetScale)), "degraded UnableToScale"},
    {AUTOSCALER, "", STEADY ",'observedGeneration':1," WITH(AT(1, AbleToScale, False, FailedGetScale)), "progressing NotObserved"},
    {AUTOSCALER, "", STEADY ",'observedGeneration':1," WITH(AT(2, AbleToScale, True, SucceededGetScale)), "progressing NotObserved"},
    {AUTOSCALER, "", WITH(AT(1, AbleToScale, False, FailedGetScale)), "progressing OldCondition"},
    {AUTOSCALER, "", "'currentReplicas':1,'desiredReplicas':2", "progressing Scaling"},
    {AUTOSCALER, "", STEADY "," WITH(IS(AbleToScale, True, FailedGetScale)), "degraded UnableToScale"},
    {AUTOSCALER, "", STEADY "," WITH(IS(AbleToScale, False, BackoffBoth)), "progressing ScalingDelayed"},
    {AUTOSCALER, "", STEADY "," WITH(IS(ScalingActive, False, FailedGetResourceMetric)), "degraded ScalingInactive"},
    {AUTOSCALER, "", NO_METRIC("did not receive metrics for targeted pods"), "progressing AwaitingMetrics"},
    {AUTOSCALER, "", NO_METRIC("no metrics returned from resource metrics API"), "progressing AwaitingMetrics"},
    {AUTOSCALER, "", NO_METRIC("missing request for cpu"), "degraded ScalingInactive"},
    {AUTOSCALER, "", WITH(IS(ScalingActive, False, ScalingDisabled)), "ready"},
    {AUTOSCALER, "", STEADY "," WITH(IS(ScalingLimited, True, TooManyReplicas)), "ready Scaled: 2 of 2 replicas; limited: TooMany"},

    {CRD, "", "'conditions':null", "progressing NotEstablished"},
    {CRD, "", WITH(IS(Established, True, )) ",'storedVersions':['v1']", "ready Established: established []"},
    {CRD, "", WITH(IS(Established, True, ) "," IS(NamesAccepted, False, KindConflict)), "failed NameConflict: NamesAccepted is False (KindConflict)"},
    {CRD, "", WITH(IS(Established, True, ) "," IS(NonStructuralSchema, True, )) ",'storedVersions':['v1','v2']", "ready Established: established [the schema is not structural; objects may need migrating, as storedVersions lists v1, v2]"},

    {JOB, "'completions':2", "'succeeded':2", "progressing Running: 2 of 2"},
    {JOB, "", WITH(IS(SuccessCriteriaMet, True, )), "progressing"},
    {JOB, "", WITH(IS(Complete, True, )), "ready Complete"},
    {JOB, "", WITH(IS(FailureTarget, True, )), "failed JobFailed"},
    {JOB, "", "'failed':1," WITH(IS(Failed, True, DeadlineExceeded)), "failed JobFailed: 0 of 1 pods succeeded, 0 active, 1 failed (DeadlineExceeded)"},
    {JOB, "'completions':3", "'failed':1,'uncountedTerminatedPods':{'failed':['a'],'succeeded':['b']}," WITH(IS(FailureTarget, True, )), "failed JobFailed: 1 of 3 pods succeeded, 0 active, 2 failed"},
    {JOB, "'suspend':true", "", "paused Suspended"},
    {JOB, "", WITH(IS(Suspended, True, )), "paused Suspended"},
    {JOB, "'suspend':false", WITH(IS(Suspended, True, )), "progressing"},

    {MIGRATION, "", WITH(IS(Running, True, )), "progressing NotReady: it has no Succeeded condition"},
    {MIGRATION, "", WITH(IS(Running, False, ) "," IS(Succeeded, True, )), "ready Succeeded"},
    {MIGRATION, "", WITH(IS(Failed, True, )), "failed MigrationFailed"},
    {POD_GROUP, "", WITH(IS(PodGroupInitiallyScheduled, False, Unschedulable)), "progressing NotReady: PodGroupInitiallyScheduled is False (Unschedulable)"},
    {POD_GROUP, "", WITH(IS(PodGroupInitiallyScheduled, True, )), "ready Scheduled"},
    {POD_GROUP, "", WITH(IS(PodGroupScheduled, True, )), "ready Scheduled"},
    {POD_GROUP, "", WITH(IS(PodGroupInitiallyScheduled, True, ) "," IS(DisruptionTarget, True, )), "degraded Disrupted"},
    {"scheduling.k8s.io/v1alpha3", "CompositePodGroup", "", WITH(IS(CompositePodGroupInitiallyScheduled, True, )), "ready Scheduled"},
    {"scheduling.k8s.io/v1beta1", "Workload", "", "", "ready Exists"},
    {"lifecycle.k8s.io/v1alpha1", "Eviction", "", WITH(IS(Failed, True, )), "failed EvictionFailed"},
    {"lifecycle.k8s.io/v1alpha1", "EvictionRequest", "", SEEN WITH(IS(TargetEvicted, True, )), "ready Evicted"},
    {"lifecycle.k8s.io/v1alpha1", "EvictionRequest", "", "'observedGeneration':1," WITH(IS(TargetEvicted, True, )), "progressing NotObserved"},
    {"resource.k8s.io/v1alpha3", "ResourcePoolStatusRequest", "", WITH(IS(Complete, True, )), "ready Complete"},

    {POD, "", "", "progressing NotReady"},
    {POD, "", WITH(READY "," IS(AllContainersRestarting, True, )), "progressing RestartingAllContainers"},
    {POD, "", RESTARTED(1) "," WITH(IS(AllContainersRestarting, True, )), "progressing RestartingAllContainers"},
    {POD, "", RESTARTED(2) "," WITH(IS(AllContainersRestarting, True, )), "degraded CrashLoopBackOff"},
    {POD, "", "'containerStatuses':[{'name':'a','restartCount':1,'state':{'terminated':{'exitCode':137,'reason':'RestartingAllContainers'}}}]", "progressing NotReady"},
    {POD, "", WITH(READY), "ready Ready"},
    {POD, "", WITH(OLD(Ready)), "progressing OldCondition"},
    {POD, "", WITH(READY "," IS(PodResizeInProgress, True, )), "progressing Resizing"},
    {POD, "", WITH(READY "," IS(PodResizeInProgress, True, Error)), "degraded ResizeError"},
    {POD, "", WITH(READY "," IS(PodResizePending, True, Deferred)), "progressing Resizing"},
    {POD, "", WITH(READY "," IS(PodResizePending, True, Infeasible)), "failed ResizeInfeasible"},
    {POD, RUNS("app:2"), RUNNING("docker.io/library/app:1", ""), "progressing OldImage: container a "},
    {POD, RUNS("app:2"), RUNNING("app:22", ""), "progressing OldImage"},
    {POD, RUNS("app:2"), RUNNING("mirror:5000/library/app:2", ""), "ready"},
    {POD, RUNS("app"), RUNNING("docker.io/library/app:latest", ""), "ready"},
    {POD, RUNS("app:2"), RUNNING("sha256:5f", ""), "ready"},
    {POD, RUNS("app:2"), RUNNING("app:alias", ",'restartCount':1"), "ready"},
    {POD, RUNS("app@sha256:5f"), RUNNING("app:1", ",'imageID':'app@sha256:11'"), "progressing OldImage"},
    {POD, RUNS("app@sha256:5f"), RUNNING("app:1", ",'imageID':'app@sha256:5f'"), "ready"},
    {POD, "", "'phase':'Succeeded'", "ready Succeeded"},
    {POD, "", "'phase':'Failed','reason':'Evicted'," WITH(READY), "failed PodFailed: the pod has failed (Evicted)"},
    {POD, "", "'phase':'Failed','containerStatuses':[{'name':'a','state':{'terminated':{'exitCode':3}}}]", "failed PodFailed: container a exited with code 3"},
    {POD, "", WAITING(containerStatuses, ImagePullBackOff), "degraded ImagePullBackOff: container a"},
    {POD, "", WAITING(initContainerStatuses, CrashLoopBackOff), "degraded CrashLoopBackOff"},
    {POD, "", WAITING(containerStatuses, CreateContainerConfigError), "degraded"},
    {POD, "", WAITING(containerStatuses, ContainerCreating), "progressing"},
    {POD, "", "'containerStatuses':[{'restartCount':2,'state':{'terminated':{'exitCode':1}}}]", "degraded CrashLoopBackOff"},
    {POD, "", WITH("{'type':'PodScheduled','status':'False','message':'0/3 nodes'}"), "progressing Unschedulable: not scheduled: 0/3 nodes"},

    {"v1", "PersistentVolumeClaim", "", "'phase':'Bound'", "ready"},
    {"v1", "PersistentVolumeClaim", "", "'phase':'Bound','conditions':[{'type':'Resizing','status':'True'}]", "progressing"},
    {"v1", "PersistentVolumeClaim", "", "'phase':'Lost'", "failed"},
    {"v1", "PersistentVolumeClaim", "", "'phase':'Bound\\u0000'", "progressing"},
    {"v1", "PersistentVolume", "", "'phase':'Available'", "ready"},
    {"v1", "PersistentVolume", "", "'phase':'Released'", "paused"},
    {"v1", "PersistentVolume", "", "'phase':'Failed'", "failed"},
    {"v1", "PersistentVolume", "", "", "progressing"},
    {"v1", "Service", "'type':'NodePort'", "", "ready Exists"},
    {"v1", "Service", "'type':'LoadBalancer'", "'loadBalancer':{'ingress':[]}", "progressing NoAddress"},
    {"v1", "Service", "'type':'LoadBalancer'", "'loadBalancer':{'ingress':[{'hostname':'lb'}]}", "ready HasAddress: the load balancer is at lb"},
    {"v1", "Service", "'type':'LoadBalancer','externalIPs':['192.0.2.7']", "", "ready HasAddress: it has the external IP 192.0.2.7"},
    {"networking.k8s.io/v1", "Ingress", "", "'loadBalancer':{}", "progressing"},
    {"networking.k8s.io/v1", "Ingress", "", "'loadBalancer':{'ingress':[{'ip':'192.0.2.1'}]}", "ready"},
    {"apiregistration.k8s.io/v1", "APIService", "", WITH(IS(Available, True, )), "ready"},
    {"apiregistration.k8s.io/v1", "APIService", "", WITH(IS(Available, False, )), "progressing"},
    {"v1", "Node", "'unschedulable':true", WITH(READY), "ready Ready: Ready is True [the node is cordoned]"},
    {"v1", "Node", "", WITH(IS(Ready, False, )), "progressing"},
    {"v1", "Node", "", WITH(IS(Ready, Unknown, )), "degraded"},
    {"policy/v1", "PodDisruptionBudget", "", "'currentHealthy':0,'desiredHealthy':0", "progressing NotObserved"},
    {"policy/v1", "PodDisruptionBudget", "", SEEN "'currentHealthy':1,'desiredHealthy':2", "progressing InsufficientPods"},
    {"policy/v1", "PodDisruptionBudget", "", SEEN "'currentHealthy':2,'desiredHealthy':2", "ready"},
    {"policy/v1", "PodDisruptionBudget", "", SEEN WITH(IS(DisruptionAllowed, False, SyncFailed)), "degraded"},
    {"policy/v1", "PodDisruptionBudget", "", SEEN "'desiredHealthy':1,'expectedPods':0", "ready NoPods: it has no pods to protect [it requires 1"},
    {"policy/v1", "PodDisruptionBudget", "", SEEN "'desiredHealthy':1,'expectedPods':1", "progressing"},
    {"v1", "ConfigMap", "", "", "ready Exists"},
    {"v1", "Namespace", "", "'phase':'Active'", "ready Exists"},
    {"apps/v1", "deployment", "", WITH(IS(Available, True, )), "unknown UnknownKind: no kind \"deployment\" is known in apps/v1; did you mean Deployment?"},
    {"v1", "Deployment", "", WITH(IS(Available, True, )), "unknown UnknownKind: no kind \"Deployment\" is known in v1 []"},
    {"storage.k8s.io/v1", "VolumeAttachment", "", "'attached':false", "progressing Attaching"},
    {"storage.k8s.io/v1", "VolumeAttachment", "", "'attachError':{'message':'why'}", "degraded AttachError: cannot attach: why"},
    {"storage.k8s.io/v1", "VolumeAttachment", "", "'attached':true", "ready Attached"},
    {"resource.k8s.io/v1", "ResourceClaim", "", "", "progressing Pending"},
    {"resource.k8s.io/v1", "ResourceClaim", "", "'allocation':{}", "ready Allocated"},
    {CSR, "", "", "progressing Pending"},
    {CSR, "", WITH(IS(Approved, True, )), "progressing Approved"},
    {CSR, "", "'certificate':'LS0t'," WITH(IS(Approved, True, )), "ready Issued"},
    {CSR, "", WITH(IS(Denied, True, )), "failed Denied"},
    {CSR, "", WITH(IS(Approved, True, ) "," IS(Failed, True, )), "failed SigningFailed"},
    {"certificates.k8s.io/v1alpha1", "PodCertificateRequest", "", WITH(IS(Issued, True, )), "ready Issued"},
    {"internal.apiserver.k8s.io/v1alpha1", "StorageVersion", "", WITH(IS(AllEncodingVersionsEqual, False, )), "progressing"},
    {"internal.apiserver.k8s.io/v1alpha1", "StorageVersion", "", WITH(IS(AllEncodingVersionsEqual, True, )), "ready"},

    {"serving.knative.dev/v1", "Service", "", "", "unknown NoCondition"},
    {WIDGET, "", WITH(READY), "ready Ready"},
    {WIDGET, "", "'observedGeneration':-1," WITH(READY), "progressing NotObserved"},
    {WIDGET, "", "'observedGeneration':0," WITH(READY), "progressing NotObserved"},
    {WIDGET, "", "'observedGeneration':'1'," WITH(READY), "progressing NotObserved"},
    {WIDGET, "'replicas':{},'paused':'no'", "'observedGeneration':'5d4f'," WITH(READY), "ready"},
    {WIDGET, "", "'conditions':{'Ready':'True'}", "unknown NoCondition"},
    {WIDGET, "", WITH("{'type':'Ready','status':true}"), "progressing NotReady"},
    {WIDGET, "", WITH("{'type':'Ready','status':'True','lastTransitionTime':'noon'}"), "ready"},
    {WIDGET, "", WITH(OLD(Ready) "," IS(Available, True, )), "progressing OldCondition"},
    {WIDGET, "", WITH(READY "," OLD(Stalled)), "progressing OldCondition"},
    {WIDGET, "", WITH(READY "," OLD(Synced)), "progressing OldCondition"},
    {WIDGET, "", WITH(READY "," IS(Ready, False, )), "progressing NotReady"},
    {WIDGET, "", WITH(IS(Available, True, ) "," IS(Ready, Unknown, )), "progressing NotReady"},
    {WIDGET, THREE, COUNTS(3, 3, 3) "," WITH(UP "," IS(Progressing, True, NewReplicaSetAvailable)), "ready Available"},
    {WIDGET, THREE, WITH(UP "," IS(Progressing, False, AsExpected)), "ready Available"},
    {WIDGET, "", WITH(UP "," IS(Progressing, False, ProgressDeadlineExceeded)), "degraded ProgressDeadlineExceeded"},
    {WIDGET, "", WITH(UP "," IS(Progressing, True, ReplicaSetUpdated)), "progressing Updating"},
    {WIDGET, "", WITH(UP "," IS(Progressing, Unknown, )), "progressing Updating"},
    {WIDGET, THREE, COUNTS(4, 3, 3) "," WITH(UP), "progressing Updating: 3 of 4 replicas updated"},
    {WIDGET, THREE, COUNTS(3, 3, 2) "," WITH(UP), "progressing Unavailable: 2 of 3 replicas available"},
    {WIDGET, THREE, "'readyReplicas':0," WITH(UP), "progressing Unavailable: 0 of 3 replicas ready"},
    {WIDGET, "", COUNTS(0, 0, 0) "," WITH(UP), "ready Available"},
    {WIDGET, THREE, COUNTS(3, 3, 2) "," WITH(READY "," UP), "ready Ready"},
    {WIDGET, "", WITH(IS(Complete, True, )), "ready Complete"},
    {WIDGET, "", WITH(IS(Reconciling, True, ) "," IS(Stalled, True, )), "failed Stalled"},
    {WIDGET, "'suspend':true", WITH(READY "," IS(Reconciling, True, )), "progressing Reconciling"},
    {WIDGET, "'suspend':true", WITH(READY), "paused"},
    {WIDGET, "'paused':true,'suspend':false", WITH(READY), "paused"},
    {WIDGET, "", WITH(READY "," IS(Degraded, True, )), "degraded Degraded"},
    {WIDGET, "", WITH(READY "," IS(Failed, True, )), "degraded Failed"},
    {WIDGET, "", WITH(READY "," IS(Synced, False, )), "degraded NotSynced"},
};

static const example updated_examples[] = {
    {DEPLOYMENT, THREE, COUNTS(3, 3, 0), "ready Updated"},
    {DEPLOYMENT, THREE, COUNTS(3, 3, 0) ",'observedGeneration':1", "progressing NotObserved"},
    {DEPLOYMENT, THREE, COUNTS(4, 3, 3), "progressing Updating"},
    {DEPLOYMENT, THREE, COUNTS(4, 1, 3) "," LATE, "failed"},
    {STATEFUL_SET, PARTITION(2), COUNTS(3, 1, 3), "progressing Updating: 1 of 3"},
    {DAEMON_SET, "", NODES(2, 2, 0), "ready Updated"},
    {AUTOSCALER, "", STEADY "," WITH(IS(ScalingActive, False, NoMetrics)), "ready Updated"},
    {AUTOSCALER, "", WITH(IS(AbleToScale, False, FailedGetScale)), "degraded"},
    {AUTOSCALER, "", "'desiredReplicas':0", "progressing"},
    {JOB, "", "'active':1", "progressing"},
    {WIDGET, THREE, COUNTS(3, 3, 0), "ready Updated"},
    {WIDGET, THREE, COUNTS(3, null, 3) "," WITH(READY), "progressing"},
    {WIDGET, THREE, COUNTS(3, 3, 3) "," WITH(OLD(Ready)), "progressing OldCondition"},
    {WIDGET, "'replicas':0", "", "unknown"},
    {"v1", "ConfigMap", "", "", "ready Exists"},
};
/* clang-format on */

static void read_example(reading *run, const example *given, const char *more_metadata)
{
    const char *list = requoted(
        textf("{'items':[{'metadata':{'name':'a','generation':2%s},'spec':{%s},'status':{%s}}]}",
              more_metadata, given->spec, given->status));
    run->api_version = given->api_version;
    run->kind = given->kind;
    reading_run(run, textf("%s", list), strlen(list));
    ck_assert_msg(run->objects.count == 1, "%s: %s", list, run->message);
}

static void assert_verdict(const example *given, ksettle_detail detail, const char *more_metadata,
                           void (*judge)(const ksettle_object *, ksettle_verdict *),
                           const char *expected)
{
    reading run = {.detail = detail};
    read_example(&run, given, more_metadata);
    ksettle_verdict verdict;
    memset(&verdict, 'x', sizeof verdict);
    judge(run.objects.items[0], &verdict);
    const char *said = textf("%s %s: %s [%s]", ksettle_state_name(verdict.state), verdict.reason,
                             verdict.message, verdict.warning);
    ck_assert_msg(strncmp(said, expected, strlen(expected)) == 0,
                  "%s {%s} {%s}: \"%s\", not \"%s\"", given->kind, given->spec, given->status, said,
                  expected);
    reading_free(&run);
}

START_TEST(each_example_gets_its_verdict)
{
    for (const example *it = examples; it < examples + KSETTLE__COUNT(examples); it++) {
        assert_verdict(it, KSETTLE_DETAIL_STATUS, "", ksettle_judge, it->verdict);
        assert_verdict(it, KSETTLE_DETAIL_WHOLE, "", ksettle_judge, it->verdict);
    }
    for (size_t i = 0; i < KSETTLE__COUNT(updated_examples); i++)
        assert_verdict(&updated_examples[i], KSETTLE_DETAIL_STATUS, "", ksettle_judge_updated,
                       updated_examples[i].verdict);
}
END_TEST

START_TEST(deletion_comes_before_everything)
{
    for (const example *it = examples; it < examples + KSETTLE__COUNT(examples); it++) {
        if (!strstr(it->verdict, "Undecodable"))
            assert_verdict(it, KSETTLE_DETAIL_STATUS, ",'deletionTimestamp':'1970-01-01T00:00:00Z'",
                           ksettle_judge_updated, "terminating");
    }
    ksettle_verdict verdict;
    ksettle_judge(NULL, &verdict);
    ck_assert_int_eq(verdict.state, KSETTLE_STATE_MISSING);
}
END_TEST

START_TEST(metadata_is_enough_only_where_judge_detail_says_so)
{
    for (const example *it = examples; it < examples + KSETTLE__COUNT(examples); it++) {
        const char *slash = strchr(it->api_version, '/');
        const char *group =
            textf("%.*s", slash ? (int)(slash - it->api_version) : 0, it->api_version);
        const bool enough = strcmp(it->kind, "ConfigMap") == 0 ||
                            strcmp(it->kind, "Namespace") == 0 || strcmp(it->kind, "Workload") == 0;
        ck_assert_int_eq(ksettle__judge_detail(group, it->kind),
                         enough ? KSETTLE_DETAIL_METADATA : KSETTLE_DETAIL_STATUS);
        assert_verdict(it, KSETTLE_DETAIL_METADATA, "", ksettle_judge,
                       enough ? "ready" : "unknown MetadataOnly");
    }
}
END_TEST

static void assert_sound(const ksettle__field *fields)
{
    for (const ksettle__field *field = fields; field && field->name; field++) {
        ck_assert_int_lt(field - fields, KSETTLE__MAX_FIELDS);
        for (const ksettle__field *other = fields; other < field; other++)
            ck_assert_msg(!field->number || field->number != other->number, "%s", field->name);
        assert_sound(field->fields);
    }
}

START_TEST(tables_fit_their_limits)
{
    for (size_t i = 0; i < KSETTLE__COUNT(examples); i++) {
        if (i > 0 && strcmp(examples[i].kind, examples[i - 1].kind) == 0)
            continue;
        ksettle__decoder *decoder =
            ksettle__decoder_new(examples[i].api_version, examples[i].kind, KSETTLE_DETAIL_STATUS);
        ck_assert_uint_le(decoder->kind->kept_size, KSETTLE__BODY_SIZE);
        assert_sound(decoder->fields);
        ksettle__decoder_release(decoder);
    }
}
END_TEST

START_TEST(a_verdict_may_be_set_from_its_own_text)
{
    ksettle_verdict verdict = {.reason = "First", .message = "one", .warning = "kept"};
    ksettle_verdict_set(&verdict, KSETTLE_STATE_FAILED, verdict.reason, "two, %s", verdict.message);
    ck_assert_str_eq(textf("%s %s %s", verdict.reason, verdict.message, verdict.warning),
                     "First two, one kept");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, each_example_gets_its_verdict);
    tcase_add_test(tests, deletion_comes_before_everything);
    tcase_add_test(tests, metadata_is_enough_only_where_judge_detail_says_so);
    tcase_add_test(tests, tables_fit_their_limits);
    tcase_add_test(tests, a_verdict_may_be_set_from_its_own_text);
}
