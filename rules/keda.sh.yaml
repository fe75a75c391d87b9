# KEDA. Active only says whether there is work, and does not matter here.
version: 1
rules:
  - group: keda.sh
    kind: [ScaledObject, ScaledJob]
    paused: condition=Paused
    degraded:
      any:
        - condition=Ready=False
        - condition=Fallback
        - status.conditions[Ready].reason==PartialTriggerError
        # Ready stays True when the autoscaler cannot scale. At zero replicas, none is expected to.
        - all:
            - &inactive
              all:
                - condition=HPAActive=False
                - not: status.conditions[HPAActive].reason==ScalingDisabled
            - not: status.conditions[HPAActive].message contains "did not receive metrics"
            - not: status.conditions[HPAActive].message contains "no metrics returned from resource"
    ready:
      all: [condition=Ready, not: *inactive]

  - group: keda.sh
    kind: [TriggerAuthentication, ClusterTriggerAuthentication]
    ready: true
