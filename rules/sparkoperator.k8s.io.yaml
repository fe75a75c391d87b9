# Kubeflow's Spark operator. An application that is always restarted is a service, and never ends.
version: 1
rules:
  - group: sparkoperator.k8s.io
    kind: SparkApplication
    failed: status.applicationState.state==FAILED
    paused: status.applicationState.state==SUSPENDED
    degraded: status.applicationState.state==SUBMISSION_FAILED
    ready:
      any:
        - status.applicationState.state==COMPLETED
        - all: [status.applicationState.state==RUNNING, spec.restartPolicy.type==Always]
    message: status.applicationState.errorMessage

  - group: sparkoperator.k8s.io
    kind: ScheduledSparkApplication
    failed: status.scheduleState==FailedValidation
    ready: status.scheduleState==Scheduled
    message: status.reason
