/* Which kind has which tables and verdict. */
#include "base/macros.h"
#include "base/text.h"
#include "object/kinds/conditions.h"
#include "object/kinds/kind.h"
#include "object/object.h"

#include <string.h>

#define ADMISSION "admissionregistration.k8s.io"
#define CERTIFICATES "certificates.k8s.io"
#define FLOW_CONTROL "flowcontrol.apiserver.k8s.io"
#define NETWORKING "networking.k8s.io"
#define RBAC "rbac.authorization.k8s.io"
#define STORAGE "storage.k8s.io"

/* Built-in kinds with nothing to wait for. */

static void judge_plain(const ksettle_object *object, ksettle_verdict *verdict)
{
    (void)object;
    ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "Exists", "it exists");
}

const ksettle__kind ksettle__plain = {.exists_is_ready = true, .judge = judge_plain};

static const ksettle__kind plain_with_conditions = {
    .status = ksettle__conditions_only,
    .json_only = true,
    .exists_is_ready = true,
    .judge = judge_plain,
};

/*
 * A kind that is not listed, in a group that cannot hold custom resources. It is most likely
 * misspelt, and by the rule for those a "deployment" would be ready in the middle of a rollout.
 */

static void judge_unlisted(const ksettle_object *object, ksettle_verdict *verdict);

static const ksettle__kind unlisted = {
    .status = ksettle__conditions_only,
    .json_only = true,
    .lenient = true,
    .judge = judge_unlisted,
};

/* The first match wins. Without a version, the field numbers are those of v1 and its betas. */
static const struct {
    const char *group;
    const char *version;
    const char *name;
    const ksettle__kind *kind;
} kinds[] = {
    {"apps", NULL, "Deployment", &ksettle__deployment},
    {"apps", NULL, "StatefulSet", &ksettle__stateful_set},
    {"apps", NULL, "DaemonSet", &ksettle__daemon_set},
    {"apps", NULL, "ReplicaSet", &ksettle__replica_set},
    {"extensions", NULL, "Deployment", &ksettle__deployment},
    {"extensions", NULL, "DaemonSet", &ksettle__daemon_set},
    {"extensions", NULL, "ReplicaSet", &ksettle__replica_set},
    {"extensions", NULL, "Ingress", &ksettle__ingress},
    {"autoscaling", "v1", "HorizontalPodAutoscaler", &ksettle__autoscaler_v1},
    {"autoscaling", "v2", "HorizontalPodAutoscaler", &ksettle__autoscaler_v2},
    {"autoscaling", NULL, "HorizontalPodAutoscaler", &ksettle__autoscaler_v2},
    {"apiextensions.k8s.io", NULL, "CustomResourceDefinition", &ksettle__crd},
    {"apiregistration.k8s.io", NULL, "APIService", &ksettle__api_service},
    {"batch", NULL, "Job", &ksettle__job},
    {CERTIFICATES, NULL, "CertificateSigningRequest", &ksettle__certificate_request},
    {CERTIFICATES, NULL, "PodCertificateRequest", &ksettle__certificate_request},
    {"internal.apiserver.k8s.io", NULL, "StorageVersion", &ksettle__by_conditions},
    {"lifecycle.k8s.io", NULL, "Eviction", &ksettle__by_conditions},
    {"lifecycle.k8s.io", NULL, "EvictionRequest", &ksettle__by_conditions},
    {"resource.k8s.io", NULL, "ResourcePoolStatusRequest", &ksettle__by_conditions},
    {"scheduling.k8s.io", NULL, "CompositePodGroup", &ksettle__by_conditions},
    {"scheduling.k8s.io", NULL, "PodGroup", &ksettle__by_conditions},
    {"storagemigration.k8s.io", NULL, "StorageVersionMigration", &ksettle__by_conditions},
    {"resource.k8s.io", NULL, "ResourceClaim", &ksettle__resource_claim},
    {STORAGE, NULL, "VolumeAttachment", &ksettle__volume_attachment},
    {"policy", NULL, "PodDisruptionBudget", &ksettle__disruption_budget},
    {NETWORKING, NULL, "Ingress", &ksettle__ingress},
    {"", NULL, "ComponentStatus", &ksettle__component_status},
    {"", NULL, "Node", &ksettle__node},
    {"", NULL, "PersistentVolume", &ksettle__persistent_volume},
    {"", NULL, "PersistentVolumeClaim", &ksettle__persistent_volume_claim},
    {"", NULL, "Pod", &ksettle__pod},
    {"", NULL, "ReplicationController", &ksettle__replica_set},
    {"", NULL, "Service", &ksettle__service},

    {"", NULL, "ConfigMap", &ksettle__plain},
    {"", NULL, "Endpoints", &ksettle__plain},
    {"", NULL, "Event", &ksettle__plain},
    {"", NULL, "LimitRange", &ksettle__plain},
    {"", NULL, "Namespace", &plain_with_conditions},
    {"", NULL, "PodTemplate", &ksettle__plain},
    {"", NULL, "ResourceQuota", &ksettle__plain},
    {"", NULL, "Secret", &ksettle__plain},
    {"", NULL, "ServiceAccount", &ksettle__plain},
    {"apps", NULL, "ControllerRevision", &ksettle__plain},
    {"batch", NULL, "CronJob", &ksettle__plain},
    {CERTIFICATES, NULL, "ClusterTrustBundle", &ksettle__plain},
    {"coordination.k8s.io", NULL, "Lease", &ksettle__plain},
    {"coordination.k8s.io", NULL, "LeaseCandidate", &ksettle__plain},
    {"discovery.k8s.io", NULL, "EndpointSlice", &ksettle__plain},
    {"events.k8s.io", NULL, "Event", &ksettle__plain},
    {"extensions", NULL, "NetworkPolicy", &ksettle__plain},
    {"extensions", NULL, "PodSecurityPolicy", &ksettle__plain},
    {"node.k8s.io", NULL, "RuntimeClass", &ksettle__plain},
    {"policy", NULL, "PodSecurityPolicy", &ksettle__plain},
    {"resource.k8s.io", NULL, "DeviceClass", &ksettle__plain},
    {"resource.k8s.io", NULL, "DeviceTaintRule", &ksettle__plain},
    {"resource.k8s.io", NULL, "ResourceClaimTemplate", &ksettle__plain},
    {"resource.k8s.io", NULL, "ResourceSlice", &ksettle__plain},
    {"scheduling.k8s.io", NULL, "PriorityClass", &ksettle__plain},
    {"scheduling.k8s.io", NULL, "Workload", &ksettle__plain},
    {ADMISSION, NULL, "MutatingAdmissionPolicy", &ksettle__plain},
    {ADMISSION, NULL, "MutatingAdmissionPolicyBinding", &ksettle__plain},
    {ADMISSION, NULL, "MutatingWebhookConfiguration", &ksettle__plain},
    {ADMISSION, NULL, "ValidatingAdmissionPolicy", &plain_with_conditions},
    {ADMISSION, NULL, "ValidatingAdmissionPolicyBinding", &ksettle__plain},
    {ADMISSION, NULL, "ValidatingWebhookConfiguration", &ksettle__plain},
    {FLOW_CONTROL, NULL, "FlowSchema", &plain_with_conditions},
    {FLOW_CONTROL, NULL, "PriorityLevelConfiguration", &plain_with_conditions},
    {NETWORKING, NULL, "IPAddress", &ksettle__plain},
    {NETWORKING, NULL, "IngressClass", &ksettle__plain},
    {NETWORKING, NULL, "NetworkPolicy", &ksettle__plain},
    {RBAC, NULL, "ClusterRole", &ksettle__plain},
    {RBAC, NULL, "ClusterRoleBinding", &ksettle__plain},
    {RBAC, NULL, "Role", &ksettle__plain},
    {RBAC, NULL, "RoleBinding", &ksettle__plain},
    {STORAGE, NULL, "CSIDriver", &ksettle__plain},
    {STORAGE, NULL, "CSINode", &ksettle__plain},
    {STORAGE, NULL, "CSIStorageCapacity", &ksettle__plain},
    {STORAGE, NULL, "StorageClass", &ksettle__plain},
    {STORAGE, NULL, "VolumeAttributesClass", &ksettle__plain},
};

const ksettle__kind *ksettle__kind_find(ksettle__span group, const char *version, const char *name,
                                        bool *protobuf)
{
    /* The group of a custom resource always has a dot. */
    const ksettle__kind *kind = &unlisted;
    if (group.size > 0 && memchr(group.data, '.', group.size))
        kind = &ksettle__custom;
    bool numbers_hold = false;
    for (size_t i = 0; i < KSETTLE__COUNT(kinds); i++) {
        if (strcmp(kinds[i].name, name) == 0 && ksettle__span_is(group, kinds[i].group) &&
            (!kinds[i].version || strcmp(kinds[i].version, version) == 0)) {
            kind = kinds[i].kind;
            numbers_hold = kinds[i].version || ksettle__text_starts_with(version, "v1");
            break;
        }
    }
    if (protobuf)
        *protobuf = numbers_hold && !kind->json_only;
    return kind;
}

ksettle_detail ksettle__judge_detail(const char *group, const char *kind)
{
    const ksettle__span span = {group, strlen(group)};
    if (ksettle__kind_find(span, "", kind, NULL)->exists_is_ready)
        return KSETTLE_DETAIL_METADATA;
    return KSETTLE_DETAIL_STATUS;
}

static void judge_unlisted(const ksettle_object *object, ksettle_verdict *verdict)
{
    const char *kind = ksettle_object_kind(object);
    const char *nearest = kind;
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; i < KSETTLE__COUNT(kinds); i++) {
        const size_t edits = ksettle__text_distance(kind, kinds[i].name);
        if (edits < fewest) {
            fewest = edits;
            nearest = kinds[i].name;
        }
    }
    ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "UnknownKind",
                        "no kind \"%s\" is known in %s", kind, ksettle_object_api_version(object));
    if (strcmp(nearest, kind) != 0)
        ksettle_verdict_set(verdict, verdict->state, verdict->reason, "%s; did you mean %s?",
                            verdict->message, nearest);
}
