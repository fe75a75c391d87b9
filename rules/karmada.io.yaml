# Karmada. The health of a kind that it has no interpreter for is Unknown.
version: 1
rules:
  - group: work.karmada.io
    kind: [ResourceBinding, ClusterResourceBinding]
    ready:
      all:
        - condition=FullyApplied
        - not: status.schedulerObservedGeneration<metadata.generation
        - all(status.aggregatedStatus[*].applied)==true
        - not: any(status.aggregatedStatus[*].health)==Unhealthy
    message: status.conditions[?(@.status=="False")].message

  - group: policy.karmada.io
    kind: ["*PropagationPolicy", "*OverridePolicy"]
    ready: true
