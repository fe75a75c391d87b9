# Knative. Ready is Unknown on the way, and False after an error that may yet clear.
version: 1
rules:
  - group: serving.knative.dev
    kind: [Service, Configuration, Revision, Route, DomainMapping]
    degraded: condition=Ready=False
    ready: condition=Ready

  - group: eventing.knative.dev
    kind: [Broker, Trigger]
    degraded: condition=Ready=False
    ready: condition=Ready

  - group: messaging.knative.dev
    kind: "*"
    degraded: condition=Ready=False
    ready: condition=Ready

  - group: sources.knative.dev
    kind: "*"
    degraded: condition=Ready=False
    ready: condition=Ready

  - group: flows.knative.dev
    kind: "*"
    degraded: condition=Ready=False
    ready: condition=Ready
