/* The shipped rules for databases, queues, backups and telemetry, in each state. Objects are at
 * generation 2. */
#include "support/shipped_rules.h"

START_TEST(cloudnative_pg)
{
#define HEALTHY                                                                                    \
    STATUS_WITH("phase: Cluster in healthy state, readyInstances: 3, image: 'pg:17'",              \
                IS(Ready, True))
    ABOUT("postgresql.cnpg.io/v1", "Cluster");
    progressing("status: {phase: Setting up primary}");
    progressing("spec: {instances: 2}, " HEALTHY);
    progressing("spec: {instances: 3, imageName: 'pg:18'}, " HEALTHY);
#define DATA(image, major)                                                                         \
    STATUS_WITH("phase: Cluster in healthy state, readyInstances: 3, image: 'pg:17', "             \
                "pgDataImageInfo: {image: '" image "', majorVersion: " #major "}",                 \
                IS(Ready, True))
    progressing("spec: {instances: 3, imageName: 'pg:17'}, " DATA("pg:16", 16));
    progressing("spec: {instances: 3, imageCatalogRef: {major: 18}}, " DATA("pg:17", 17));
    ready("spec: {instances: 3, imageCatalogRef: {major: 17}}, " DATA("pg:17", 17));
    degraded_saying("why", "status: {phase: Failing over, phaseReason: why}");
    failed("status: {phase: Cluster is unrecoverable and needs manual intervention}");
    paused("status: {phase: Waiting for user action}");
    paused(ANNOTATED("cnpg.io/hibernation: 'on'") "spec: {instances: 3}, " HEALTHY);
    ready("spec: {instances: 3}, " HEALTHY);
    ready("spec: {instances: 3, imageName: 'pg:17'}, " HEALTHY);

    ABOUT("postgresql.cnpg.io/v1", "Backup");
    progressing("status: {phase: running}");
    degraded("status: {phase: walArchivingFailing}");
    failed("status: {phase: failed}");
    ready("status: {phase: completed}");

    ABOUT("postgresql.cnpg.io/v1", "Pooler");
    progressing("spec: {instances: 2}, status: {instances: 1}");
    progressing("spec: {instances: 2}, status: {instances: 2, phase: inactive}");
    degraded("status: {phase: failed}");
    paused("status: {phase: paused}");
    ready("spec: {instances: 2}, status: {instances: 2}");
    ready("spec: {instances: 0}, status: {phase: active}");

    ABOUT("postgresql.cnpg.io/v1", "Database", "DatabaseRole", "Publication", "Subscription");
    progressing("");
    degraded_saying("why", "status: {applied: false, message: why}");
    ready("status: {applied: true, observedGeneration: 2}");
    ABOUT("postgresql.cnpg.io/v1", "ScheduledBackup", "ImageCatalog", "ClusterImageCatalog");
    ready("");
}
END_TEST

START_TEST(strimzi)
{
    ABOUT("kafka.strimzi.io/v1", "Kafka", "KafkaBridge", "KafkaConnect", "KafkaConnector",
          "KafkaMirrorMaker", "KafkaMirrorMaker2", "KafkaTopic", "KafkaUser");
    follows_condition("Ready");
    progressing(STATUS(BECAUSE(NotReady, True, Creating)));
    degraded(STATUS(BECAUSE(NotReady, True, TimeoutException)));
    paused(STATUS(IS(ReconciliationPaused, True)));
    ready(STATUS(IS(Warning, True) IS(Ready, True)));

    ABOUT("kafka.strimzi.io/v1", "KafkaNodePool");
    progressing("spec: {replicas: 3}");
    progressing("spec: {replicas: 3}, status: {observedGeneration: 2, replicas: 5}");
    ready("spec: {replicas: 3}, status: {observedGeneration: 2, replicas: 3, conditions: []}");

    ABOUT("kafka.strimzi.io/v1", "KafkaRebalance");
    progressing(STATUS(IS(Rebalancing, True)));
    progressing(ANNOTATED("strimzi.io/rebalance-auto-approval: 'true'")
                    STATUS(IS(ProposalReady, True)));
    paused(STATUS(IS(ProposalReady, True)));
    paused(STATUS(IS(Stopped, True)));
    failed(STATUS(IS(NotReady, True)));
    ready(READY);
    ready(ANNOTATED("strimzi.io/rebalance-template: 'true'"));

    ABOUT("core.strimzi.io/v1", "StrimziPodSet");
    progressing("spec: {pods: [{}, {}]}, status: {pods: 2, currentPods: 1, readyPods: 2}");
    progressing("spec: {pods: [{}, {}]}, status: {pods: 1, currentPods: 1, readyPods: 1}");
    ready("spec: {pods: [{}, {}]}, status: {pods: 2, currentPods: 2, readyPods: 2}");
}
END_TEST

START_TEST(other_databases)
{
    ABOUT("acid.zalan.do/v1", "postgresql");
    progressing("status: {PostgresClusterStatus: Updating}");
    degraded("status: {PostgresClusterStatus: SyncFailed}");
    failed("status: {PostgresClusterStatus: Invalid}");
    ready("status: {PostgresClusterStatus: Running}");

#define SET(counts) "spec: {instances: [{replicas: 2}]}, status: {instances: [{" counts "}]}"
    ABOUT("postgres-operator.crunchydata.com/v1beta1", "PostgresCluster");
    progressing(SET(""));
    progressing(SET("replicas: 1, readyReplicas: 1, updatedReplicas: 1"));
    progressing(SET("replicas: 2, readyReplicas: 2"));
    paused("spec: {shutdown: true}");
    ready(SET("replicas: 2, readyReplicas: 2, updatedReplicas: 2"));

    ABOUT("pxc.percona.com/v1", "PerconaXtraDBCluster");
    progressing("status: {state: initializing}");
    progressing("status: {state: ready, ready: 2, size: 3}");
    degraded("status: {state: error}");
    paused("status: {state: paused}");
    ready(STATUS_WITH("state: ready", IS(error, True) IS(ready, True)));
}
END_TEST

START_TEST(elastic)
{
#define NODES(count) "spec: {version: b, nodeSets: [{count: " #count "}]}, "
#define SEARCH(phase, health, version)                                                             \
    "status: {availableNodes: 3, phase: " #phase ", health: " #health ", version: " #version "}"
    ABOUT("elasticsearch.k8s.elastic.co/v1", "Elasticsearch");
    progressing(NODES(3) SEARCH(ApplyingChanges, green, b));
    progressing(NODES(3) SEARCH(Ready, yellow, b));
    progressing(NODES(3) SEARCH(Ready, green, a));
    progressing(NODES(5) SEARCH(Ready, green, b));
    degraded(NODES(3) SEARCH(Ready, red, b));
    failed(NODES(3) SEARCH(Invalid, green, b));
    ready(NODES(3) SEARCH(Ready, green, b));

    ABOUT("kibana.k8s.elastic.co/v1", "Kibana");
    progressing("status: {health: red}");
    progressing("spec: {count: 2}, status: {health: green, availableNodes: 1}");
    ready("spec: {count: 2}, status: {health: green, availableNodes: 2}");
}
END_TEST

START_TEST(rabbitmq_minio_and_velero)
{
#define BROKERS(all)                                                                               \
    STATUS(IS(ReconcileSuccess, True) IS(ClusterAvailable, True) IS(AllReplicasReady, all))
    ABOUT("rabbitmq.com/v1beta1", "RabbitmqCluster");
    progressing(BROKERS(False));
    degraded(STATUS(IS(ReconcileSuccess, False)));
    ready(BROKERS(True));

    ABOUT("minio.min.io/v2", "Tenant");
    progressing("status: {currentState: Initialized, healthStatus: red}");
    degraded("status: {currentState: Tenant credentials are not set properly}");
    ready("status: {currentState: Initialized, healthStatus: green}");

    ABOUT("velero.io/v1", "Backup", "Restore");
    progressing("status: {phase: FinalizingPartiallyFailed}");
    failed("status: {phase: PartiallyFailed}");
    ready("status: {phase: Completed}");
    ABOUT("velero.io/v1", "Schedule");
    failed("status: {phase: FailedValidation}");
    ready("status: {phase: Enabled}");
    ABOUT("velero.io/v1", "BackupStorageLocation");
    degraded_saying("why", "status: {phase: Unavailable, message: why}");
    ready("status: {phase: Available}");
}
END_TEST

START_TEST(flink_and_spark)
{
#define FLINK(lifecycle, job)                                                                      \
    "spec: {job: {}}, status: {jobManagerDeploymentStatus: READY, lifecycleState: " #lifecycle     \
    ", jobStatus: {state: " #job "}}"
    ABOUT("flink.apache.org/v1beta1", "FlinkDeployment");
    progressing("");
    progressing(FLINK(DEPLOYED, RUNNING));
    progressing(FLINK(STABLE, RESTARTING));
    degraded(FLINK(FAILED, FAILED));
    failed(FLINK(ROLLED_BACK, RUNNING));
    paused(FLINK(SUSPENDED, FINISHED));
    ready(FLINK(STABLE, RUNNING));

#define SPARK(word) "status: {applicationState: {state: " #word "}}"
    ABOUT("sparkoperator.k8s.io/v1beta2", "SparkApplication");
    progressing(SPARK(RUNNING));
    degraded(SPARK(SUBMISSION_FAILED));
    failed(SPARK(FAILED));
    ready(SPARK(COMPLETED));
    ready("spec: {restartPolicy: {type: Always}}, " SPARK(RUNNING));
}
END_TEST

START_TEST(grafana_and_opentelemetry)
{
    ABOUT("grafana.integreatly.org/v1beta1", "Grafana");
    progressing("status: {stage: deployment, stageStatus: success}");
    progressing(STATUS_WITH("stage: complete, stageStatus: success", WAS(GrafanaReady, True)));
    degraded_saying("why", "status: {stageStatus: failed, lastMessage: why}");
    ready("status: {stage: complete, stageStatus: success}");

    ABOUT("opentelemetry.io/v1beta1", "OpenTelemetryCollector");
    progressing("status: {scale: {replicas: 0, statusReplicas: 0/0}}");
    progressing("status: {scale: {replicas: 2, statusReplicas: 1/2}}");
    progressing("spec: {replicas: 3}, status: {scale: {replicas: 2, statusReplicas: 2/2}}");
    ready("spec: {replicas: 2}, status: {scale: {replicas: 2, statusReplicas: 2/2}}");
    ready("spec: {mode: sidecar}");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, shipped_set_up, shipped_tear_down);
    tcase_add_test(tests, cloudnative_pg);
    tcase_add_test(tests, strimzi);
    tcase_add_test(tests, other_databases);
    tcase_add_test(tests, elastic);
    tcase_add_test(tests, rabbitmq_minio_and_velero);
    tcase_add_test(tests, flink_and_spark);
    tcase_add_test(tests, grafana_and_opentelemetry);
}
