/* Knowing these spares most programs the round trip, and the parsing, of discovery. */
#include "base/macros.h"
#include "client/kube/resource.h"

#define NAMESPACED true
#define CLUSTER false

#define CORE(plural, kind, aliases, scope)                                                         \
    {                                                                                              \
        plural ".v1.", "", "v1", "v1", plural, kind, aliases, scope                                \
    }
#define GROUP(group, version, plural, kind, aliases, scope)                                        \
    {                                                                                              \
        plural "." version "." group, group, version, group "/" version, plural, kind, aliases,    \
            scope                                                                                  \
    }

#define ADMISSION "admissionregistration.k8s.io"
#define NETWORKING "networking.k8s.io"
#define RBAC "rbac.authorization.k8s.io"
#define STORAGE "storage.k8s.io"

static const ksettle_resource builtins[] = {
    CORE("configmaps", "ConfigMap", "cm", NAMESPACED),
    CORE("endpoints", "Endpoints", "ep", NAMESPACED),
    CORE("events", "Event", "ev", NAMESPACED),
    CORE("limitranges", "LimitRange", "limits", NAMESPACED),
    CORE("namespaces", "Namespace", "ns", CLUSTER),
    CORE("nodes", "Node", "no", CLUSTER),
    CORE("persistentvolumeclaims", "PersistentVolumeClaim", "pvc", NAMESPACED),
    CORE("persistentvolumes", "PersistentVolume", "pv", CLUSTER),
    CORE("pods", "Pod", "po", NAMESPACED),
    CORE("podtemplates", "PodTemplate", "", NAMESPACED),
    CORE("replicationcontrollers", "ReplicationController", "rc", NAMESPACED),
    CORE("resourcequotas", "ResourceQuota", "quota", NAMESPACED),
    CORE("secrets", "Secret", "", NAMESPACED),
    CORE("serviceaccounts", "ServiceAccount", "sa", NAMESPACED),
    CORE("services", "Service", "svc", NAMESPACED),
    GROUP("apps", "v1", "deployments", "Deployment", "deploy", NAMESPACED),
    GROUP("apps", "v1", "statefulsets", "StatefulSet", "sts", NAMESPACED),
    GROUP("apps", "v1", "daemonsets", "DaemonSet", "ds", NAMESPACED),
    GROUP("apps", "v1", "replicasets", "ReplicaSet", "rs", NAMESPACED),
    GROUP("apps", "v1", "controllerrevisions", "ControllerRevision", "", NAMESPACED),
    GROUP("autoscaling", "v2", "horizontalpodautoscalers", "HorizontalPodAutoscaler", "hpa",
          NAMESPACED),
    GROUP("autoscaling", "v1", "horizontalpodautoscalers", "HorizontalPodAutoscaler", "hpa",
          NAMESPACED),
    GROUP("batch", "v1", "jobs", "Job", "", NAMESPACED),
    GROUP("batch", "v1", "cronjobs", "CronJob", "cj", NAMESPACED),
    GROUP("policy", "v1", "poddisruptionbudgets", "PodDisruptionBudget", "pdb", NAMESPACED),
    GROUP("apiextensions.k8s.io", "v1", "customresourcedefinitions", "CustomResourceDefinition",
          "crd crds", CLUSTER),
    GROUP("apiregistration.k8s.io", "v1", "apiservices", "APIService", "", CLUSTER),
    GROUP("certificates.k8s.io", "v1", "certificatesigningrequests", "CertificateSigningRequest",
          "csr", CLUSTER),
    GROUP("coordination.k8s.io", "v1", "leases", "Lease", "", NAMESPACED),
    GROUP("discovery.k8s.io", "v1", "endpointslices", "EndpointSlice", "", NAMESPACED),
    GROUP("events.k8s.io", "v1", "events", "Event", "ev", NAMESPACED),
    GROUP("node.k8s.io", "v1", "runtimeclasses", "RuntimeClass", "", CLUSTER),
    GROUP("scheduling.k8s.io", "v1", "priorityclasses", "PriorityClass", "pc", CLUSTER),
    GROUP(ADMISSION, "v1", "mutatingwebhookconfigurations", "MutatingWebhookConfiguration", "",
          CLUSTER),
    GROUP(ADMISSION, "v1", "validatingwebhookconfigurations", "ValidatingWebhookConfiguration", "",
          CLUSTER),
    GROUP(NETWORKING, "v1", "ingresses", "Ingress", "ing", NAMESPACED),
    GROUP(NETWORKING, "v1", "ingressclasses", "IngressClass", "", CLUSTER),
    GROUP(NETWORKING, "v1", "networkpolicies", "NetworkPolicy", "netpol", NAMESPACED),
    GROUP(RBAC, "v1", "roles", "Role", "", NAMESPACED),
    GROUP(RBAC, "v1", "rolebindings", "RoleBinding", "", NAMESPACED),
    GROUP(RBAC, "v1", "clusterroles", "ClusterRole", "", CLUSTER),
    GROUP(RBAC, "v1", "clusterrolebindings", "ClusterRoleBinding", "", CLUSTER),
    GROUP(STORAGE, "v1", "storageclasses", "StorageClass", "sc", CLUSTER),
    GROUP(STORAGE, "v1", "csidrivers", "CSIDriver", "", CLUSTER),
};

const ksettle_resource *ksettle__builtin_at(size_t index)
{
    return index < KSETTLE__COUNT(builtins) ? &builtins[index] : NULL;
}
