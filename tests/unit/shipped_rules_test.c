/* The shipped rules for platforms and their add-ons, in each state. Objects are at generation 2. */
#include "support/shipped_rules.h"

START_TEST(cert_manager)
{
    ABOUT("cert-manager.io/v1", "Certificate");
    progressing(STATUS(BECAUSE(Ready, False, DoesNotExist) IS(Issuing, True)));
    progressing(STATUS(IS(Ready, False) BECAUSE(Issuing, False, Issued)));
    progressing(STATUS(WAS(Ready, True)));
    degraded(STATUS(IS(Ready, False) BECAUSE(Issuing, False, Failed)));
    ready(STATUS(IS(Ready, True) BECAUSE(Issuing, False, Failed)));
    ready(READY);

    ABOUT("cert-manager.io/v1", "CertificateRequest");
    progressing(STATUS(IS(Approved, True) BECAUSE(Ready, False, Pending)));
    failed(STATUS(BECAUSE(Ready, False, Failed)));
    failed(STATUS(IS(Denied, True)));
    failed(STATUS(IS(InvalidRequest, True)));
    ready(READY);

    ABOUT("cert-manager.io/v1", "Issuer", "ClusterIssuer");
    follows_condition("Ready");
    ABOUT("trust.cert-manager.io/v1alpha1", "Bundle");
    follows_condition("Synced");

    ABOUT("acme.cert-manager.io/v1", "Order", "Challenge");
    progressing("status: {state: ready}");
    failed("status: {state: invalid}");
    failed("status: {state: errored}");
    failed("status: {state: expired}");
    ready("status: {state: valid}");
}
END_TEST

static void follows_flux(void)
{
    progressing("status: {observedGeneration: -1}");
    progressing(STATUS(IS(Ready, True) IS(Reconciling, True)));
    progressing(STATUS(BECAUSE(Ready, False, DependencyNotReady)));
    degraded(STATUS(BECAUSE(Ready, False, BuildFailed) IS(Reconciling, True)));
    failed(STATUS(IS(Ready, False) IS(Stalled, True)));
#define TRIED(type, status, more)                                                                  \
    STATUS_WITH("observedGeneration: -1", IS_WITH(type, status, "observedGeneration: 2, " more))
    degraded_saying("why", TRIED(Ready, False, "reason: BuildFailed, message: why"));
    degraded(TRIED(Ready, False, "reason: ArtifactFailed, message: digest differs"));
    progressing(TRIED(Ready, False, "reason: ArtifactFailed, message: Source artifact not found"));
    progressing(TRIED(Ready, True, "reason: Succeeded"));
    failed(TRIED(Stalled, True, "reason: InvalidPath"));
    ready(READY);
}

START_TEST(flux)
{
    ABOUT("helm.toolkit.fluxcd.io/v2", "HelmRelease");
    follows_flux();
    paused("spec: {suspend: true}, " READY);
    progressing(STATUS(BECAUSE(Ready, True, Progressing)));

    ABOUT("source.toolkit.fluxcd.io/v1", "OCIRepository", "HelmRepository");
    follows_flux();
    paused("spec: {suspend: true}");
    ABOUT("source.toolkit.fluxcd.io/v1", "HelmRepository");
    ready("spec: {type: oci, suspend: true}, status: {}");
    progressing("spec: {type: default}");

    ABOUT("notification.toolkit.fluxcd.io/v1beta2", "Alert", "Provider");
    follows_flux();
    progressing("");
    ABOUT("notification.toolkit.fluxcd.io/v1beta3", "Alert", "Provider");
    ready("");
}
END_TEST

START_TEST(knative)
{
    ABOUT("serving.knative.dev/v1", "Service", "Configuration", "Revision", "Route",
          "DomainMapping");
    follows_condition("Ready");
    progressing(STATUS_WITH("observedGeneration: 1", IS(Ready, True)));
    ABOUT("eventing.knative.dev/v1", "Broker", "Trigger");
    follows_condition("Ready");
    ABOUT("messaging.knative.dev/v1", "Channel");
    follows_condition("Ready");
    ABOUT("sources.knative.dev/v1", "PingSource");
    follows_condition("Ready");
    ABOUT("flows.knative.dev/v1", "Sequence");
    follows_condition("Ready");
}
END_TEST

#define HALTED ANNOTATED("crossplane.io/paused: 'true'")

START_TEST(crossplane_managed_resources)
{
    const char *group = _i ? "s3.aws.upbound.io/v1beta1" : "helm.crossplane.io/v1beta1";
    ABOUT(group, "Thing");
    progressing("");
    progressing(STATUS(BECAUSE(Ready, False, Creating) IS(Synced, True)));
    progressing(STATUS(IS(Ready, True) WAS(Synced, True)));
    degraded(STATUS(IS(Ready, True) IS(Synced, False)));
    progressing(STATUS(IS_WITH(Synced, False, "message: cannot resolve references to it")));
    degraded(STATUS(IS(Ready, True) IS(Synced, True) IS(LastAsyncOperation, False)));
    paused(HALTED STATUS(IS(Ready, True) IS(Synced, False)));
    ready(STATUS(IS(Ready, True) IS(Synced, True)));
    ready(READY);
    ABOUT(group, "ProviderConfig", "ClusterProviderConfig", "ProviderConfigUsage", "StoreConfig");
    ready("");
}
END_TEST

START_TEST(crossplane_itself)
{
#define INSTALLED(package, healthy)                                                                \
    "spec: {package: 'p:2'}, " STATUS_WITH("currentIdentifier: '" package "'",                     \
                                           IS(Installed, True) IS(Healthy, healthy))
    ABOUT("pkg.crossplane.io/v1", "Provider", "Configuration", "Function");
    progressing(INSTALLED("p:2", False));
    progressing(INSTALLED("p:1", True));
    paused(HALTED INSTALLED("p:2", True));
    ready(INSTALLED("p:2", True));

    ABOUT("pkg.crossplane.io/v1", "ProviderRevision", "FunctionRevision");
    progressing(STATUS(IS(RevisionHealthy, True) IS(RuntimeHealthy, False) IS(Healthy, True)));
    ready(STATUS(IS(RevisionHealthy, True) IS(RuntimeHealthy, True)));
    ready(STATUS(IS(Healthy, True)));
    ready("spec: {desiredState: Inactive}");
    ABOUT("pkg.crossplane.io/v1", "ConfigurationRevision");
    ready(STATUS(IS(RevisionHealthy, True)));

    ABOUT("apiextensions.crossplane.io/v1", "CompositeResourceDefinition");
    progressing("");
    progressing("spec: {claimNames: {kind: A}}, " STATUS(IS(Established, True)));
    ready("spec: {claimNames: {kind: A}}, " STATUS(IS(Established, True) IS(Offered, True)));
    ready(STATUS(IS(Established, True)));
    ABOUT("apiextensions.crossplane.io/v1alpha1", "ManagedResourceDefinition");
    progressing("spec: {state: Active}");
    ready("spec: {state: Inactive}");
    ready(STATUS(IS(Established, True)));
    ABOUT("apiextensions.crossplane.io/v1alpha1", "ManagedResourceActivationPolicy");
    follows_condition("Healthy");

    ABOUT("ops.crossplane.io/v1alpha1", "Operation");
    progressing(STATUS(IS(Succeeded, Unknown)));
    degraded(STATUS(IS(Synced, False)));
    failed(STATUS(IS(Succeeded, False)));
    ready(STATUS(IS(Succeeded, True)));
    ABOUT("ops.crossplane.io/v1alpha1", "CronOperation", "WatchOperation");
    follows_condition("Synced");

    ABOUT("apiextensions.crossplane.io/v1", "Composition", "CompositionRevision",
          "EnvironmentConfig");
    ready("");
    ABOUT("pkg.crossplane.io/v1beta1", "DeploymentRuntimeConfig", "ControllerConfig", "ImageConfig",
          "Lock");
    ready("");
}
END_TEST

#define ENTRY(conditions) "{" CONDITIONS(conditions) "},"
#define ACCEPTED ENTRY(IS(Accepted, True) IS(ResolvedRefs, True))
#define REFUSED ENTRY(IS_WITH(Accepted, False, "message: why"))
#define DANGLING ENTRY(IS(Accepted, True) IS_WITH(ResolvedRefs, False, "message: why"))

START_TEST(gateway_api)
{
#define SERVING ENTRY(IS(Programmed, True) IS(Conflicted, False))
#define LISTENERS(list)                                                                            \
    "spec: {listeners: [{}, {}]}, " STATUS_WITH("listeners: [" list "]",                           \
                                                IS(Accepted, True) IS(Programmed, True))
#define PARENTS(list) "spec: {parentRefs: [{name: a}, {name: b}]}, status: {parents: [" list "]}"
    ABOUT("gateway.networking.k8s.io/v1", "GatewayClass");
    follows_condition("Accepted");

    ABOUT("gateway.networking.k8s.io/v1", "Gateway", "ListenerSet");
    progressing(STATUS(IS(Accepted, True) BECAUSE(Programmed, False, AddressNotAssigned)));
    progressing(LISTENERS(SERVING));
    progressing(LISTENERS(SERVING ENTRY(WAS(Programmed, True))));
    degraded(STATUS(BECAUSE(Accepted, False, InvalidParameters)));
    degraded_saying("why", LISTENERS(SERVING DANGLING));
    degraded(LISTENERS(SERVING REFUSED));
    degraded(LISTENERS(SERVING ENTRY(IS(Conflicted, True))));
    degraded("spec: {listeners: [{}]}, " STATUS_WITH("listeners: [" SERVING "]",
                                                     IS(Accepted, True) IS(Programmed, True)
                                                         IS(ResolvedRefs, False)));
    ready(LISTENERS(SERVING SERVING));

    ABOUT("gateway.networking.k8s.io/v1", "HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute",
          "UDPRoute");
    progressing("");
    progressing(PARENTS(ACCEPTED));
    progressing(PARENTS(ACCEPTED ENTRY(WAS(Accepted, True))));
    degraded_saying("why", PARENTS(ACCEPTED REFUSED));
    degraded_saying("why", PARENTS(ACCEPTED DANGLING));
    degraded(PARENTS(ACCEPTED ENTRY(IS(Accepted, True) IS(PartiallyInvalid, True))));
    progressing(PARENTS(ACCEPTED ENTRY(IS(Accepted, True) IS(Programmed, Unknown))));
    ready(PARENTS(ACCEPTED ENTRY(IS(Accepted, True) IS(Programmed, True))));
    ready(PARENTS(ACCEPTED ACCEPTED));
    ready(PARENTS(ACCEPTED ACCEPTED ENTRY(WAS(Accepted, False))));

    ABOUT("gateway.networking.k8s.io/v1", "BackendTLSPolicy", "BackendLBPolicy");
    progressing("status: {ancestors: []}");
    progressing("status: {ancestors: [" ACCEPTED ENTRY(WAS(Accepted, True)) "]}");
    degraded("status: {ancestors: [" ACCEPTED REFUSED "]}");
    degraded("status: {ancestors: [" DANGLING "]}");
    ready("status: {ancestors: [" ACCEPTED "]}");

    ABOUT("gateway.networking.k8s.io/v1beta1", "ReferenceGrant");
    ready("");
}
END_TEST

START_TEST(external_secrets)
{
#define SYNCED(version) STATUS_WITH("syncedResourceVersion: " version, IS(Ready, True))
    ABOUT("external-secrets.io/v1", "ExternalSecret", "PushSecret");
    progressing("");
    progressing("spec: {refreshInterval: 1h}, " SYNCED("1-9f2c"));
    progressing("spec: {refreshPolicy: OnChange, refreshInterval: 0s}, " SYNCED("1-9f2c"));
    degraded(STATUS_WITH("syncedResourceVersion: 1-9f2c", IS(Ready, False)));
    ready(SYNCED("2-9f2c"));
    ABOUT("external-secrets.io/v1", "PushSecret");
    progressing("spec: {refreshInterval: 0s}, " SYNCED("1-9f2c"));
    ABOUT("external-secrets.io/v1", "ExternalSecret");
    degraded(STATUS_WITH("syncedResourceVersion: 2-9f2c", BECAUSE(Ready, True, SecretMissing)));
    degraded(STATUS_WITH("syncedResourceVersion: 2-9f2c", BECAUSE(Ready, True, SecretDeleted)));
    ready("spec: {refreshPolicy: CreatedOnce}, " SYNCED("1-9f2c"));
    ready("spec: {refreshInterval: 0s}, " SYNCED("1-9f2c"));

    ABOUT("external-secrets.io/v1", "SecretStore", "ClusterSecretStore", "ClusterExternalSecret",
          "ClusterPushSecret");
    follows_condition("Ready");
    ABOUT("generators.external-secrets.io/v1alpha1", "Password");
    ready("");
}
END_TEST

START_TEST(keda)
{
    ABOUT("keda.sh/v1alpha1", "ScaledObject", "ScaledJob");
    follows_condition("Ready");
    degraded(STATUS(IS(Ready, True) IS(Fallback, True)));
    degraded(STATUS(BECAUSE(Ready, Unknown, PartialTriggerError)));
    degraded(STATUS(IS(Ready, True) BECAUSE(HPAActive, False, FailedGetExternalMetric)));
    progressing(
        STATUS(IS(Ready, True) IS_WITH(HPAActive, False, "message: did not receive metrics")));
    ready(STATUS(IS(Ready, True) BECAUSE(HPAActive, False, ScalingDisabled)));
    paused(STATUS(IS(Ready, True) IS(Paused, True)));
    ready(STATUS(IS(Ready, True) IS(Active, False) IS(Fallback, Unknown) IS(Paused, Unknown)));
    ABOUT("keda.sh/v1alpha1", "TriggerAuthentication", "ClusterTriggerAuthentication");
    ready("");
}
END_TEST

START_TEST(prometheus_operator)
{
#define PODS(updated, conditions)                                                                  \
    "spec: {replicas: 2}, " STATUS_WITH("replicas: 2, updatedReplicas: " #updated, conditions)
    ABOUT("monitoring.coreos.com/v1", "Prometheus", "PrometheusAgent", "Alertmanager",
          "ThanosRuler");
    progressing(PODS(2, IS(Available, Degraded) IS(Reconciled, True)));
    progressing(PODS(1, IS(Available, True) IS(Reconciled, True)));
    progressing(PODS(2, IS(Available, True) WAS(Reconciled, True)));
    degraded(PODS(2, IS(Available, True) IS(Reconciled, False)));
#define SHARDS(spec, list)                                                                         \
    "spec: {" spec "}, " STATUS_WITH("replicas: 4, updatedReplicas: 4, shardStatuses: [" list "]", \
                                     IS(Available, True) IS(Reconciled, True))
    progressing(SHARDS("replicas: 1", "{replicas: 4}"));
    progressing(SHARDS("replicas: 1, shards: 2", "{replicas: 2}, {replicas: 2}"));
    ready(SHARDS("replicas: 2, shards: 2", "{replicas: 2}, {replicas: 2}"));
    paused("spec: {paused: true}");
    ready(PODS(2, IS(Available, True) IS(Reconciled, True)));

    ABOUT("monitoring.coreos.com/v1", "ServiceMonitor", "PodMonitor", "Probe", "ScrapeConfig",
          "PrometheusRule", "AlertmanagerConfig");
    ready("");
    ready("status: {bindings: [" ACCEPTED "]}");
    degraded_saying("why", "status: {bindings: [" ACCEPTED REFUSED "]}");
}
END_TEST

static void follows_cluster_api(void)
{
    progressing("");
    shipped_check(__LINE__, KSETTLE_STATE_FAILED, "status: {failureReason: A, failureMessage: why}",
                  "why");
    failed("status: {phase: Failed}");
    paused(STATUS(IS(Paused, True)));
    paused(ANNOTATED("cluster.x-k8s.io/paused: ''"));
    degraded_saying("why", STATUS(IS_WITH(Ready, False, "severity: Error, message: why")));
    progressing(STATUS(IS_WITH(Ready, False, "severity: Info")));
}

#define MACHINES(counts)                                                                           \
    "spec: {replicas: 3}, " STATUS_WITH("observedGeneration: 2, phase: Running, " counts,          \
                                        IS(Available, True))
#define ALL_UP "replicas: 3, readyReplicas: 3, availableReplicas: 3"

START_TEST(cluster_api)
{
    const char *version = _i ? "cluster.x-k8s.io/v1beta2" : "cluster.x-k8s.io/v1beta1";
    const char *updated = _i ? "upToDateReplicas" : "updatedReplicas";
    ABOUT(version, "Cluster", "Machine", "MachineDeployment", "MachineSet", "MachinePool");
    follows_cluster_api();

    ABOUT(version, "Cluster");
    ready(_i ? STATUS(IS(Available, True) IS(RollingOut, False) IS(Paused, False)) : READY);
    progressing(
        _i ? STATUS(IS(Available, True) IS(RollingOut, True))
           : STATUS_WITH("v1beta2: {" CONDITIONS(IS(RollingOut, True)) "}", IS(Ready, True)));
    progressing(STATUS(IS(Ready, True) IS(Available, True) IS(TopologyReconciled, False)));
    progressing(STATUS(IS(Available, True) WAS(TopologyReconciled, True)));
    progressing(STATUS(IS(Available, True) WAS(RollingOut, False)));
    progressing("spec: {topology: {}}, " READY);
    progressing(STATUS_WITH("v1beta2: {" CONDITIONS(IS(Available, False)) "}", IS(Ready, True)));
    progressing("status: {phase: Provisioned}");

    ABOUT(version, "Machine");
    progressing(STATUS_WITH("phase: Provisioned", IS(Ready, True)));
    progressing(STATUS_WITH("phase: Running", IS(Ready, True) IS(NodeHealthy, False)));
    ready(STATUS_WITH("phase: Running", IS(Ready, True)));

    ABOUT(version, "MachineSet", "MachinePool");
    progressing(MACHINES("replicas: 3, readyReplicas: 2, availableReplicas: 2"));
    ready(MACHINES(ALL_UP));
    ready("spec: {replicas: 0}, status: {observedGeneration: 2, phase: Running}");

    for (int control_plane = 0; control_plane < 2; control_plane++) {
        ABOUT(control_plane ? textf("controlplane.%s", version) : version,
              control_plane ? "KubeadmControlPlane" : "MachineDeployment");
        follows_cluster_api();
        progressing(textf(MACHINES(ALL_UP ", %s: 2"), updated));
        progressing(
            textf(MACHINES("replicas: 4, readyReplicas: 3, availableReplicas: 3, %s: 3"), updated));
        progressing(textf(MACHINES("replicas: 3, %s: 3"), updated));
        progressing(textf(MACHINES(ALL_UP ", %s: 3, deprecated: {v1beta1: {updatedReplicas: 0}}"),
                          updated));
        ready(textf(MACHINES(ALL_UP ", %s: 3"), updated));
    }

    ABOUT(version, "MachineHealthCheck");
    follows_condition("RemediationAllowed");
    progressing(
        STATUS_WITH("currentHealthy: 1, expectedMachines: 3", IS(RemediationAllowed, True)));
    ABOUT(version, "ClusterClass");
    follows_condition(_i ? "VariablesReady" : "VariablesReconciled");
    ABOUT(textf("addons.%s", version), "ClusterResourceSet");
    progressing("");
    degraded(STATUS(IS(ResourcesApplied, False)));
    ready("status: {observedGeneration: 2}");
    ready(STATUS_WITH("observedGeneration: 2", IS(ResourcesApplied, True)));
    ABOUT(textf("bootstrap.%s", version), "KubeadmConfigTemplate", "TalosConfigTemplate");
    ready("");
    ABOUT(textf("infrastructure.%s", version), "AWSMachine", "TemplateMachine", "VM");
    shipped_check(__LINE__, KSETTLE_STATE_UNKNOWN, "", "");
    ABOUT(version, "MachineDrainRule");
    ready("");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, shipped_set_up, shipped_tear_down);
    tcase_add_test(tests, cert_manager);
    tcase_add_test(tests, flux);
    tcase_add_test(tests, knative);
    tcase_add_loop_test(tests, crossplane_managed_resources, 0, 2);
    tcase_add_test(tests, crossplane_itself);
    tcase_add_test(tests, gateway_api);
    tcase_add_test(tests, external_secrets);
    tcase_add_test(tests, keda);
    tcase_add_test(tests, prometheus_operator);
    tcase_add_loop_test(tests, cluster_api, 0, 2);
}
