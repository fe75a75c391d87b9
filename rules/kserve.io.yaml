# KServe. A service stays Ready on its old model while the new one loads, or fails to.
version: 1
rules:
  - group: serving.kserve.io
    kind: InferenceService
    degraded: status.modelStatus.transitionStatus in (BlockedByFailedLoad, InvalidSpec)
    ready:
      all:
        - condition=Ready
        - not: status.modelStatus.transitionStatus==InProgress
    message: status.modelStatus.lastFailureInfo.message
