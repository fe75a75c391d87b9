# Apache Flink's operator. Older versions have no lifecycleState.
version: 1
rules:
  - group: flink.apache.org
    kind: [FlinkDeployment, FlinkSessionJob]
    failed: status.lifecycleState==ROLLED_BACK
    paused:
      any: [status.lifecycleState==SUSPENDED, status.jobStatus.state==SUSPENDED]
    degraded:
      any:
        - status.lifecycleState==FAILED
        - status.jobStatus.state==FAILED
        - status.jobManagerDeploymentStatus==ERROR
    ready:
      all:
        - not: status.lifecycleState!=STABLE
        - not: status.reconciliationStatus.state!=DEPLOYED
        - any:
            - status.jobStatus.state==FINISHED
            - all: [status.jobStatus.state==RUNNING, not: status.jobManagerDeploymentStatus!=READY]
            # A session cluster has no job of its own.
            - all: [status.jobManagerDeploymentStatus==READY, count(spec.job)==0]
    message: status.error
