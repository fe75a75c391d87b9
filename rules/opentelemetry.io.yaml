# OpenTelemetry's operator.
version: 1
rules:
  # statusReplicas is "READY/ALL". A sidecar has no pods of its own.
  - group: opentelemetry.io
    kind: OpenTelemetryCollector
    ready:
      any:
        - all:
            - int(status.scale.statusReplicas)==status.scale.replicas
            - status.scale.replicas>0
            - any:
                - not: status.scale.replicas<spec.replicas
                - spec.mode==daemonset
        - spec.mode==sidecar

  - group: opentelemetry.io
    kind: Instrumentation
    ready: true
