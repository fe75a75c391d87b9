# AWS Controllers for Kubernetes. Terminal lasts until the spec is changed.
version: 1
rules:
  - group: "*.services.k8s.aws"
    kind: "*"
    failed: condition=ACK.Terminal
    degraded: condition=ACK.Recoverable
    ready: condition=ACK.ResourceSynced
