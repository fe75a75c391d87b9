# Google Cloud's Config Connector. It retries every failure, and waits for what an object refers to.
version: 1
rules:
  - group: "*.cnrm.cloud.google.com"
    kind: "*"
    degraded:
      all:
        - condition=Ready=False
        - any:
            - status.conditions[Ready].reason contains Failed
            - status.conditions[Ready].reason in (DependencyInvalid, ManagementConflict)
    ready:
      any: [condition=Ready, status.healthy==true]
    message: ["status.conditions[Ready].message", "status.errors[0]"]
