# Flux. Stalled means that it has stopped retrying.
version: 1
rules:
  - group: "*.toolkit.fluxcd.io"
    kind: "*"
    failed: &stalled
      all:
        - condition=Stalled
        # `flux reconcile` asks for another try with this annotation.
        - &handled
          any:
            - status.lastHandledReconcileAt==metadata.annotations['reconcile.fluxcd.io/requestedAt']
            - count(metadata.annotations['reconcile.fluxcd.io/requestedAt'])==0
    paused: spec.suspend==true
    # Ready is False on the way, too, with these reasons, or while a source is being fetched.
    degraded: &degraded
      all:
        - condition=Ready=False
        - not: status.conditions[Ready].reason in (DependencyNotReady, NoSourceArtifact, Progressing, HealthCheckCanceled)
        - not:
            all:
              - status.conditions[Ready].reason in (ArtifactFailed, SourceNotReady)
              - any:
                  - status.conditions[Ready].message contains "artifact not found"
                  - status.conditions[Ready].message contains "does not have an artifact"
                  - status.conditions[Ready].message contains "no artifact available"
                  - status.conditions[Ready].message contains "has not been reconciled"
    ready:
      all:
        - &reconciled
          all:
            - condition=Ready
            - not: condition=Reconciling
            - not: status.conditions[Ready].reason==Progressing
        - *handled
    observesOnSuccess: true
    message: status.conditions[?(@.status=="False")].message

  # One of type oci only holds an address, and gets no status.
  - group: source.toolkit.fluxcd.io
    kind: HelmRepository
    failed: *stalled
    paused:
      all:
        - spec.suspend==true
        - not: spec.type==oci
    degraded: *degraded
    ready:
      any:
        - all: [*reconciled, *handled]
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
