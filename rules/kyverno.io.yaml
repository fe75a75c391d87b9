# Kyverno. A policy is not ready until its webhooks are configured.
version: 1
rules:
  - group: kyverno.io
    kind: [Policy, ClusterPolicy]
    ready:
      any:
        - condition=Ready
        - all: [status.ready==true, "count(status.conditions[Ready])==0"]

  - group: kyverno.io
    kind: [PolicyException, CleanupPolicy, ClusterCleanupPolicy]
    ready: true

  - group: policies.kyverno.io
    kind: ["*ValidatingPolicy", "*MutatingPolicy"]
    ready: status.conditionStatus.ready==true
    message: status.conditionStatus.conditions[?(@.status=="False")].message

  - group: policies.kyverno.io
    kind: PolicyException
    ready: true
