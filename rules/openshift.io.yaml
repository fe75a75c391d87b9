# OpenShift.
version: 1
rules:
  - group: apps.openshift.io
    kind: DeploymentConfig
    failed: status.conditions[Progressing].reason in (ProgressDeadlineExceeded, RolloutCancelled)
    paused: spec.paused==true
    degraded: condition=ReplicaFailure
    ready:
      all:
        - status.conditions[Progressing].reason==NewReplicationControllerAvailable
        - status.replicas==spec.replicas
        - status.availableReplicas>=spec.replicas
    message: status.conditions[Progressing].message

  # Each router that selects a route has an entry.
  - group: route.openshift.io
    kind: Route
    degraded: any(status.ingress[*].conditions[Admitted].status)==False
    ready: all(status.ingress[*].conditions[Admitted].status)==True
    message: status.ingress[*].conditions[?(@.status=="False")].message

  - group: build.openshift.io
    kind: Build
    failed: status.phase in (Failed, Error, Cancelled)
    ready: status.phase==Complete
    message: status.message

  - group: build.openshift.io
    kind: BuildConfig
    ready: true

  - group: image.openshift.io
    kind: ImageStream
    degraded: any(status.tags[*].conditions[ImportSuccess].status)==False
    ready: true
    message: status.tags[*].conditions[ImportSuccess].message

  # Both are Available all through an upgrade.
  - group: config.openshift.io
    kind: [ClusterOperator, ClusterVersion]
    degraded:
      any: [condition=Degraded, condition=Failing]
    ready:
      all:
        - condition=Available
        - condition=Progressing=False
        - not: status.history[0].state==Partial
        - any:
            - not: status.history[0].version!=spec.desiredUpdate.version
            - spec.desiredUpdate.version==""

  - group: machineconfiguration.openshift.io
    kind: MachineConfigPool
    paused:
      all: [spec.paused==true, not: condition=Updated]
    degraded: condition=Degraded
    ready:
      all:
        - condition=Updated
        - status.readyMachineCount==status.machineCount
        - not: status.configuration.name!=spec.configuration.name
