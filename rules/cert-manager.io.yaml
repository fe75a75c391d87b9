# cert-manager and trust-manager.
version: 1
rules:
  # A failed issuance is retried with back-off. It matters only while there is no good certificate.
  - group: cert-manager.io
    kind: Certificate
    degraded:
      all:
        - condition=Issuing=False
        - status.conditions[Issuing].reason!=Issued
        - not: condition=Ready
    ready: condition=Ready

  # A request is made once, and never retried.
  - group: cert-manager.io
    kind: CertificateRequest
    failed:
      any:
        - condition=Denied
        - condition=InvalidRequest
        - all:
            - condition=Ready=False
            - status.conditions[Ready].reason==Failed
    ready: condition=Ready

  - group: cert-manager.io
    kind: [Issuer, ClusterIssuer]
    degraded: condition=Ready=False
    ready: condition=Ready

  - group: acme.cert-manager.io
    kind: [Order, Challenge]
    failed:
      any:
        - status.state==invalid
        - status.state==errored
        - status.state==expired
    ready: status.state==valid
    message: status.reason

  - group: trust.cert-manager.io
    kind: Bundle
    degraded: condition=Synced=False
    ready: condition=Synced
