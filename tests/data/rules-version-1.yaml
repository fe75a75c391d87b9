# Every feature of version 1. Users have files like this one, so never edit it to mend a test.
version: 1
rules:
  - group: example.com
    kind: [Widget, gadget]
    failed:
      any:
        - condition=Stalled
        - jsonpath={.status.phase}=Broken
    paused: spec.suspend==true
    degraded:
      all:
        - status.conditions[Synced].reason!="Pending"
        - count(status.parts[?(@.ok==false)]) > 0
    ready: &ready
      all:
        - condition=Ready=True
        - >
          status.size >= spec.size
        - not: int(status.revision)<metadata.generation
    message:
      - status.error
      - status.conditions[Synced].message

  - group: "*.example.com"
    kind: "*"
    ready: *ready
    message: status.error
---
version: 1
rules:
  - group: static.example.com
    kind: Template
    ready: true

  - group: ""
    kind: ConfigMap
    ready: jsonpath={.data['ca\.crt']}
