# Prometheus Operator.
version: 1
rules:
  # Available counts pods of any revision, and is False or Degraded during every normal start.
  - group: monitoring.coreos.com
    kind: [Prometheus, PrometheusAgent, Alertmanager, ThanosRuler]
    paused: spec.paused==true
    degraded: condition=Reconciled=False
    ready:
      all:
        - condition=Available
        - condition=Reconciled
        - status.updatedReplicas>=status.replicas
        # Available asks only for enough pods, and spec.replicas is for each shard.
        - any:
            - status.replicas==spec.replicas
            - spec.mode==DaemonSet
            - all:
                - spec.shards>1
                - count(status.shardStatuses)>=spec.shards
                - not: any(status.shardStatuses[*].replicas)!=spec.replicas
    # The status stays as it was until the operator has begun to replace the pods. With either of
    # these fields, it puts a tag or a digest of its own on the image.
    podImage: spec.image
    podImageUnless:
      any: [count(spec.tag)>0, count(spec.sha)>0]

  # These have no status, unless a feature gate makes each workload that selects them report.
  - group: monitoring.coreos.com
    kind: [ServiceMonitor, PodMonitor, Probe, ScrapeConfig, PrometheusRule, AlertmanagerConfig]
    degraded: count(status.bindings[?(@.conditions[Accepted].status=="False")])>0
    ready: true
    message: status.bindings[*].conditions[?(@.status=="False")].message
