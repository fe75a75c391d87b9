# OpenKruise. A partition or a pause holds a rollout until the spec is changed.
version: 1
rules:
  - group: apps.kruise.io
    kind: [CloneSet, StatefulSet]
    paused:
      any:
        - spec.updateStrategy.paused==true
        - spec.updateStrategy.rollingUpdate.paused==true
        - all:
            - status.updatedReplicas<spec.replicas
            - status.readyReplicas==spec.replicas
            - status.updatedReadyReplicas>=status.expectedUpdatedReplicas
    degraded:
      any: [condition=FailedScale, condition=FailedUpdate, condition=FailedCreatePod]
    ready:
      all:
        - &observed status.observedGeneration>=metadata.generation
        - status.replicas==spec.replicas
        - any:
            - status.updatedAvailableReplicas>=spec.replicas
            - all: [status.updatedReplicas>=spec.replicas, status.availableReplicas>=spec.replicas]

  - group: apps.kruise.io
    kind: DaemonSet
    paused: spec.updateStrategy.rollingUpdate.paused==true
    ready:
      all:
        - *observed
        - status.updatedNumberScheduled>=status.desiredNumberScheduled
        - any:
            - status.numberAvailable>=status.desiredNumberScheduled
            - status.desiredNumberScheduled==0
