# MinIO's operator.
version: 1
rules:
  - group: minio.min.io
    kind: Tenant
    degraded:
      any:
        - status.currentState contains "not controlled by operator"
        - status.currentState contains "already exists"
        - status.currentState contains "not set properly"
        - status.currentState contains "Different versions"
        - status.currentState contains "Not Allowed"
    ready:
      all:
        - status.currentState==Initialized
        - not: status.healthStatus in (red, yellow)
    message: status.healthMessage
