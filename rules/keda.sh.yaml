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
    ready: condition=Ready

  - group: keda.sh
    kind: [TriggerAuthentication, ClusterTriggerAuthentication]
    ready: true
