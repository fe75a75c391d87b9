# Flux. Stalled means that it has stopped retrying.
version: 1
rules:
  - group: "*.toolkit.fluxcd.io"
    kind: "*"
    failed: condition=Stalled
    paused: spec.suspend==true
    # Ready is False on the way, too, with these reasons, or while a source is being fetched.
    degraded: &degraded
      all:
        - condition=Ready=False
        - not: status.conditions[Ready].reason in (DependencyNotReady, SourceNotReady, NoSourceArtifact, Progressing)
        - any:
            - status.conditions[Ready].reason!=ArtifactFailed
            - not: status.conditions[Ready].message contains "artifact not found"
    ready: &reconciled
      all:
        - condition=Ready
        - not: condition=Reconciling
        - not: status.conditions[Ready].reason==Progressing

  # One of type oci only holds an address, and gets no status.
  - group: source.toolkit.fluxcd.io
    kind: HelmRepository
    failed: condition=Stalled
    paused:
      all:
        - spec.suspend==true
        - not: spec.type==oci
    degraded: *degraded
    ready:
      any:
        - *reconciled
        - spec.type==oci

  # These lost their status in v1beta3.
  - group: notification.toolkit.fluxcd.io
    kind: [Alert, Provider]
    failed: condition=Stalled
    degraded: *degraded
    ready:
      any:
        - *reconciled
        - all:
            - .apiVersion!="notification.toolkit.fluxcd.io/v1beta1"
            - .apiVersion!="notification.toolkit.fluxcd.io/v1beta2"
