/* The shipped rules for delivery, workloads and clouds, in each state. Objects are at generation 2.
 */
#include "support/shipped_rules.h"

#include <ksettle/rules.h>

START_TEST(argo_rollouts)
{
#define PHASE(phase) "status: {observedGeneration: '2', phase: " #phase
#define STEPS(steps) "spec: {strategy: {canary: {steps: [{setWeight: 20}, " steps "]}}}, "
#define BORROWED                                                                                   \
    ANNOTATED("rollout.argoproj.io/workload-generation: '10'") "spec: {workloadRef: {}}, "
    ABOUT("argoproj.io/v1alpha1", "Rollout");
    ready(PHASE(Healthy) "}");
    progressing("status: {observedGeneration: '1', phase: Healthy}");
    progressing("status: {phase: Healthy}");
    progressing(PHASE(Progressing) ", " CONDITIONS(IS(Available, True)) "}");
    progressing(BORROWED PHASE(Healthy) ", workloadObservedGeneration: '9'}");
    ready(BORROWED PHASE(Healthy) ", workloadObservedGeneration: '10'}");
    shipped_check(__LINE__, KSETTLE_STATE_FAILED, PHASE(Degraded) ", message: aborted}", "aborted");
    progressing(BORROWED PHASE(Healthy) ", workloadObservedGeneration: '11'}");
    degraded(PHASE(Degraded) ", " CONDITIONS(IS(InvalidSpec, True)) "}");
    progressing(STEPS("{pause: {duration: 1m}}, {pause: {}}")
                    PHASE(Paused) ", currentStepIndex: 1}");
    paused(STEPS("{pause: {duration: 1m}}, {pause: {}}") PHASE(Paused) ", currentStepIndex: 2}");
    progressing(PHASE(Degraded) ", abort: false, abortedAt: '2027-01-01T00:00:00Z'}");
    progressing("spec: {strategy: {blueGreen: {autoPromotionEnabled: false}}}, " PHASE(
        Paused) ", controllerPause: true}");
    paused("spec: {paused: true}, " PHASE(Paused) "}");
    paused("spec: {strategy: {blueGreen: {autoPromotionEnabled: false}}}, " PHASE(Paused) "}");
    paused(PHASE(Paused) ", pauseConditions: [{reason: InconclusiveAnalysisRun}]}");

    ABOUT("argoproj.io/v1alpha1", "AnalysisRun", "Experiment");
    progressing("status: {phase: Running}");
    failed("status: {phase: Failed}");
    failed("status: {phase: Error}");
    paused("status: {phase: Inconclusive}");
    ready("status: {phase: Successful}");

    ABOUT("argoproj.io/v1alpha1", "AnalysisTemplate", "ClusterAnalysisTemplate");
    ready("");
}
END_TEST

START_TEST(argo_cd)
{
#define APP(sync, health, more)                                                                    \
    "status: {sync: {status: " #sync                                                               \
    ", revision: b, comparedTo: {source: {targetRevision: v1}}}, health: {status: " #health        \
    "}, " more "}"
#define OPERATION(phase, revision)                                                                 \
    "operationState: {phase: " #phase ", message: why, syncResult: {revision: " #revision "}}"
    ABOUT("argoproj.io/v1alpha1", "Application");
    progressing("");
    progressing(APP(OutOfSync, Healthy, ""));
    progressing(APP(Synced, Progressing, ""));
    progressing(APP(Synced, Healthy, OPERATION(Running, b)));
    progressing("operation: {sync: {}}, " APP(Synced, Healthy, OPERATION(Failed, b)));
    progressing("spec: {source: {targetRevision: v2}}, " APP(Synced, Healthy, ""));
    degraded(APP(Synced, Degraded, ""));
    shipped_check(__LINE__, KSETTLE_STATE_FAILED, APP(Synced, Healthy, OPERATION(Failed, b)),
                  "why");
    degraded(APP(OutOfSync, Healthy, "operationState: {phase: Running, retryCount: 2}"));
    progressing("spec: {source: {targetRevision: v1, kustomize: {images: [a]}}}, " APP(
        Synced, Healthy, ""));
    ready("spec: {source: {targetRevision: v1, directory: {recurse: false}}}, " APP(Synced, Healthy,
                                                                                    ""));
    ready("status: {sync: {status: Synced, revisions: [a, b]}, health: {status: Healthy},"
          " operationState: {phase: Failed, syncResult: {revision: '', revisions: [a, c]}}}");
    degraded_saying("why",
                    APP(Unknown, Healthy, "conditions: [{type: ComparisonError, message: why}]"));
    paused(APP(Synced, Suspended, ""));
    ready("spec: {source: {targetRevision: v1}}, " APP(Synced, Healthy, OPERATION(Failed, a)));

    ABOUT("argoproj.io/v1alpha1", "ApplicationSet");
    follows_condition("ResourcesUpToDate");
    progressing(STATUS(IS(ResourcesUpToDate, True) IS(RolloutProgressing, True)));
}
END_TEST

START_TEST(argo_workflows_and_promoter)
{
    ABOUT("argoproj.io/v1alpha1", "Workflow");
    progressing("status: {phase: Running}");
    paused("spec: {suspend: true}, status: {phase: Running}");
    failed(STATUS_WITH("phase: Error", IS(Completed, True)));
    ready("status: {phase: Succeeded}");
    ABOUT("argoproj.io/v1alpha1", "CronWorkflow");
    degraded(STATUS(IS(SpecError, True)));
    ready("");

#define ENVIRONMENT(fields) STATUS_WITH("environments: [{" fields "}]", IS(Ready, True))
    ABOUT("promoter.argoproj.io/v1alpha1", "GitCommitStatus", "TimedCommitStatus");
    progressing(ENVIRONMENT("phase: pending"));
    degraded(ENVIRONMENT("phase: failure"));
    ready(ENVIRONMENT("phase: success"));
    ABOUT("promoter.argoproj.io/v1alpha1", "PromotionStrategy");
    progressing(ENVIRONMENT("active: {dry: {sha: a}}, proposed: {dry: {sha: b}}"));
    progressing(ENVIRONMENT("active: {commitStatuses: [{phase: pending}]}"));
    ready(ENVIRONMENT("active: {dry: {sha: b}}, proposed: {dry: {sha: b}}"));
}
END_TEST

START_TEST(tekton_and_flagger)
{
    ABOUT("tekton.dev/v1", "PipelineRun", "TaskRun");
    progressing(STATUS(IS(Succeeded, Unknown)));
    failed(STATUS(IS(Succeeded, False)));
    paused("spec: {status: PipelineRunPending}");
    ready(STATUS(IS(Succeeded, True)));
    ABOUT("tekton.dev/v1", "Pipeline", "Task");
    ready("");

    ABOUT("flagger.app/v1beta1", "Canary");
    progressing("status: {phase: Promoting}");
    paused("status: {phase: WaitingPromotion}");
    failed("status: {phase: Failed}");
    ready("status: {phase: Initialized}");
}
END_TEST

START_TEST(istio_and_gloo)
{
    ABOUT("networking.istio.io/v1", "VirtualService");
    degraded_saying("Why", "status: {validationMessages: [{level: ERROR, type: {name: Why}}]}");
    ready("status: {validationMessages: [{level: WARNING}]}");
    ABOUT("security.istio.io/v1", "AuthorizationPolicy");
    ready("");

    ABOUT("gateway.solo.io/v1", "VirtualService", "MatchableHttpGateway");
    progressing("");
    progressing("status: {statuses: {a: {state: Accepted}, b: {}}}");
    degraded_saying("why", "status: {statuses: {a: {state: Rejected, reason: why}}}");
    ready("status: {statuses: {a: {state: Accepted}}}");
    ABOUT("gloo.solo.io/v1", "Upstream");
    degraded("status: {state: 2}");
    ready("status: {state: 1}");
}
END_TEST

START_TEST(policies_and_secrets)
{
    ABOUT("kyverno.io/v1", "Policy", "ClusterPolicy");
    progressing(STATUS_WITH("ready: true", IS(Ready, False)));
    ready("status: {ready: true}");
    ready(READY);
    ABOUT("policies.kyverno.io/v1", "ValidatingPolicy", "NamespacedMutatingPolicy");
    progressing("status: {conditionStatus: {ready: false}}");
    ready("status: {conditionStatus: {ready: true}}");

    ABOUT("bitnami.com/v1alpha1", "SealedSecret");
    follows_condition("Synced");

    ABOUT("policy.open-cluster-management.io/v1", "Policy", "ConfigurationPolicy");
    progressing("status: {compliant: NonCompliant}");
    progressing("status: {compliant: Compliant, lastEvaluatedGeneration: 1}");
    paused("spec: {disabled: true}");
    ready("status: {compliant: Compliant}");

#define MEMBER(fields)                                                                             \
    STATUS_WITH("aggregatedStatus: [{applied: true}, {" fields "}]", IS(FullyApplied, True))
    ABOUT("work.karmada.io/v1alpha2", "ResourceBinding");
    progressing(MEMBER(""));
    progressing(MEMBER("applied: true, health: Unhealthy"));
    ready(MEMBER("applied: true, health: Healthy"));
}
END_TEST

START_TEST(clouds)
{
    ABOUT("s3.services.k8s.aws/v1alpha1", "Bucket");
    progressing(STATUS(IS(ACK.ResourceSynced, False)));
    degraded(STATUS(IS(ACK.Recoverable, True)));
    failed(STATUS(IS(ACK.Terminal, True)));
    ready(STATUS(IS(ACK.ResourceSynced, True)));

    ABOUT("sql.cnrm.cloud.google.com/v1beta1", "SQLInstance");
    progressing(STATUS(BECAUSE(Ready, False, DependencyNotReady)));
    degraded(STATUS(BECAUSE(Ready, False, UpdateFailed)));
    ready(READY);
    ABOUT("core.cnrm.cloud.google.com/v1beta1", "ConfigConnector");
    ready("status: {healthy: true}");
}
END_TEST

START_TEST(openshift)
{
#define ROLLED(reason, available)                                                                  \
    "spec: {replicas: 2}, " STATUS_WITH("replicas: 2, availableReplicas: " #available,             \
                                        BECAUSE(Progressing, True, reason))
    ABOUT("apps.openshift.io/v1", "DeploymentConfig");
    progressing(ROLLED(ReplicationControllerUpdated, 2));
    progressing(ROLLED(NewReplicationControllerAvailable, 1));
    failed(ROLLED(ProgressDeadlineExceeded, 2));
    ready(ROLLED(NewReplicationControllerAvailable, 2));

#define ROUTERS(second)                                                                            \
    "status: {ingress: [{" CONDITIONS(IS(Admitted, True)) "}, {" CONDITIONS(second) "}]}"
    ABOUT("route.openshift.io/v1", "Route");
    progressing("");
    progressing(ROUTERS(""));
    degraded(ROUTERS(IS(Admitted, False)));
    ready(ROUTERS(IS(Admitted, True)));

    ABOUT("build.openshift.io/v1", "Build");
    progressing("status: {phase: New}");
    failed("status: {phase: Cancelled}");
    ready("status: {phase: Complete}");
    ABOUT("image.openshift.io/v1", "ImageStream");
    degraded("status: {tags: [{" CONDITIONS(IS(ImportSuccess, False)) "}]}");
    ready("");

#define AT_VERSION                                                                                 \
    STATUS_WITH("history: [{state: Completed, version: a}]",                                       \
                IS(Available, True) IS(Progressing, False))
    ABOUT("config.openshift.io/v1", "ClusterOperator", "ClusterVersion");
    progressing(STATUS(IS(Available, True) BECAUSE(Progressing, True, OperandAvailable)));
    progressing("spec: {desiredUpdate: {version: b}}, " AT_VERSION);
    degraded(STATUS(IS(Available, True) IS(Degraded, True)));
    ready(AT_VERSION);

#define POOL(ready) STATUS_WITH("machineCount: 3, readyMachineCount: " #ready, IS(Updated, True))
    ABOUT("machineconfiguration.openshift.io/v1", "MachineConfigPool");
    progressing(POOL(2));
    paused("spec: {paused: true}");
    ready("spec: {paused: true}, " POOL(3));
}
END_TEST

START_TEST(operator_lifecycle_manager)
{
#define LATEST(installed, conditions)                                                              \
    STATUS_WITH("state: AtLatestKnown, currentCSV: b, installedCSV: " #installed, conditions)
    ABOUT("operators.coreos.com/v1alpha1", "Subscription");
    progressing(LATEST(a, ""));
    paused(LATEST(a, BECAUSE(InstallPlanPending, True, RequiresApproval)));
    degraded(LATEST(b, IS(ResolutionFailed, True)));
    ready(LATEST(b, IS(CatalogSourcesUnhealthy, False)));
    ABOUT("operators.coreos.com/v1alpha1", "ClusterServiceVersion");
    progressing("status: {phase: InstallReady}");
    degraded("status: {phase: Failed}");
    ready("status: {phase: Succeeded}");
    ABOUT("operators.coreos.com/v1alpha1", "InstallPlan");
    paused("status: {phase: RequiresApproval}");
    failed("status: {phase: Failed}");
    ready("status: {phase: Complete}");
    ABOUT("operators.coreos.com/v1alpha1", "CatalogSource");
    progressing("status: {connectionState: {lastObservedState: CONNECTING}}");
    ready("status: {connectionState: {lastObservedState: READY}}");
}
END_TEST

START_TEST(kruise_kubevirt_and_kserve)
{
#define THREE_PODS(counts)                                                                         \
    "spec: {replicas: 3}, status: {observedGeneration: 2, replicas: 3, readyReplicas: 3, "         \
    "availableReplicas: 3, " counts "}"
    ABOUT("apps.kruise.io/v1alpha1", "CloneSet", "StatefulSet");
    progressing(THREE_PODS("updatedReplicas: 1"));
    paused(THREE_PODS("updatedReplicas: 1, updatedReadyReplicas: 1, expectedUpdatedReplicas: 1"));
    degraded(STATUS(IS(FailedUpdate, True)));
    ready(THREE_PODS("updatedReplicas: 3"));
#define TWO_NODES(counts) "status: {observedGeneration: 2, desiredNumberScheduled: 2, " counts "}"
    ABOUT("apps.kruise.io/v1alpha1", "DaemonSet");
    progressing(TWO_NODES("updatedNumberScheduled: 2"));
    progressing(TWO_NODES("updatedNumberScheduled: 1, numberAvailable: 2"));
    ready(TWO_NODES("updatedNumberScheduled: 2, numberAvailable: 2"));

    ABOUT("kubevirt.io/v1", "VirtualMachine");
    progressing("spec: {runStrategy: Always}, status: {printableStatus: Stopped}");
    paused("spec: {runStrategy: Halted}, status: {printableStatus: Stopped}");
    paused(STATUS(IS(Ready, True) IS(RestartRequired, True)));
    degraded("status: {printableStatus: ErrorUnschedulable}");
    ready(READY);

#define MODEL(state) STATUS_WITH("modelStatus: {transitionStatus: " #state "}", IS(Ready, True))
    ABOUT("serving.kserve.io/v1beta1", "InferenceService");
    progressing(MODEL(InProgress));
    degraded(MODEL(BlockedByFailedLoad));
    ready(MODEL(UpToDate));
}
END_TEST

START_TEST(policies_and_training)
{
#define POD(generation, more) "{observedGeneration: " #generation ", " more "}"
    ABOUT("templates.gatekeeper.sh/v1", "ConstraintTemplate");
    progressing("");
    progressing("status: {created: true, byPod: [" POD(2, "") ", " POD(1, "") "]}");
    progressing("status: {byPod: [" POD(1, "errors: [{message: old}]") "]}");
    degraded_saying("why", "status: {byPod: [" POD(2, "errors: [{message: why}]") "]}");
    ready("status: {created: true, byPod: [" POD(2, "") "]}");

    ABOUT("constraints.gatekeeper.sh/v1beta1", "K8sRequiredLabels");
    progressing("status: {byPod: [" POD(2, "enforced: true") ", " POD(2, "") "]}");
    ready("status: {totalViolations: 3, byPod: [" POD(2, "enforced: true") "]}");

    ABOUT("kubeflow.org/v1", "PyTorchJob", "MPIJob");
    progressing("status: {" CONDITIONS(IS(Running, True)) "}");
    failed("status: {" CONDITIONS(IS(Failed, True)) "}");
    ready("status: {" CONDITIONS(IS(Succeeded, True)) "}");

    ABOUT("trainer.kubeflow.org/v1alpha1", "TrainJob");
    paused("status: {" CONDITIONS(IS(Suspended, True)) "}");
    ready("status: {" CONDITIONS(IS(Complete, True)) "}");
}
END_TEST

START_TEST(trouble_or_a_pause_shows_through_a_status_that_is_behind)
{
    ABOUT("postgresql.cnpg.io/v1", "Database");
    degraded_saying("why", "status: {observedGeneration: 1, applied: false, message: why}");
    progressing("status: {observedGeneration: 1, applied: true}");

    ABOUT("helm.toolkit.fluxcd.io/v2", "HelmRelease");
    paused("spec: {suspend: true}, status: {observedGeneration: -1}");
    degraded_saying("no such version",
                    "status: {observedGeneration: 1, conditions: [{type: Ready, status: 'False',"
                    " observedGeneration: 2, reason: SourceNotReady, message: no such version}]}");
}
END_TEST

static int judge_as_annotated(json_t *manifest, void *arg, ksettle_error **error)
{
    const char *text = scratch_keep(json_dumps(manifest, 0));
    const ksettle_object *object;
    ksettle_rules *rules;
    ksettle_verdict verdict;
    ck_assert(!ksettle_rules_new(&rules, error));
    ck_assert(!ksettle_object_parse(text, strlen(text), &object, error));
    ksettle_rules_judge(rules, object, &verdict);
    ck_assert_str_eq(ksettle_state_name(verdict.state),
                     ksettle_object_annotation(object, "expect"));
    assert_lacks(verdict.message, "count(");
    assert_lacks(verdict.message, "does not hold");
    ksettle_object_unref(object);
    ksettle_rules_unref(rules);
    ++*(int *)arg;
    return 0;
}

START_TEST(objects_between_two_states_are_judged_and_put_in_plain_words)
{
    const char *text = file_text(TEST_SOURCE_DIR "/tests/gitops/in-between.yaml");
    int count = 0;
    ck_assert(!ksettle_manifest_each(text, strlen(text), NULL, judge_as_annotated, &count, NULL));
    ck_assert_int_eq(count, 8);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, objects_between_two_states_are_judged_and_put_in_plain_words);
    tcase_add_test(tests, policies_and_training);
    tcase_add_test(tests, trouble_or_a_pause_shows_through_a_status_that_is_behind);
    tcase_add_checked_fixture(tests, shipped_set_up, shipped_tear_down);
    tcase_add_test(tests, argo_rollouts);
    tcase_add_test(tests, argo_cd);
    tcase_add_test(tests, argo_workflows_and_promoter);
    tcase_add_test(tests, tekton_and_flagger);
    tcase_add_test(tests, istio_and_gloo);
    tcase_add_test(tests, policies_and_secrets);
    tcase_add_test(tests, clouds);
    tcase_add_test(tests, openshift);
    tcase_add_test(tests, operator_lifecycle_manager);
    tcase_add_test(tests, kruise_kubevirt_and_kserve);
}
