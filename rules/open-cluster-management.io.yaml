# Open Cluster Management's policies. One that is enforced is NonCompliant until it has been.
version: 1
rules:
  - group: policy.open-cluster-management.io
    kind: [Policy, ConfigurationPolicy, CertificatePolicy, OperatorPolicy]
    paused: spec.disabled==true
    ready:
      all:
        - status.compliant==Compliant
        - not: status.lastEvaluatedGeneration<metadata.generation
        - any: [.kind!=OperatorPolicy, condition=Compliant]
